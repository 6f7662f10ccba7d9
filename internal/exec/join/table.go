package join

import (
	"slices"

	"flightd/internal/exec/keys"
	"flightd/internal/exec/pipeline"
	"flightd/internal/exec/table"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// mostDictionaryRows is the longest build side whose columns leave the join as
// codes into it, so that operators above work once per build row.
const mostDictionaryRows = 64 << 10

// hashTable is a build side in memory, with its indexes.
type hashTable struct {
	*Join
	role
	rows         *table.Table
	dictionaries []*vector.Vector
	passes       passes
	mayPostpone  bool
	// found has, for each verdict but lonely, the tracked build rows that got it.
	found [matched + 1]flags
}

// newHashTable takes over the rows. It must be closed, even after an error.
func (j *Join) newHashTable(r role, rows *table.Table) (*hashTable, error) {
	t := &hashTable{Join: j, role: r, rows: rows, dictionaries: make([]*vector.Vector, len(rows.Columns))}
	t.offerDictionaries()
	t.findPatterns()
	m, err := t.newMatcher(j.query, t.conditionOf(passKey{}))
	t.passes.matchers = map[passKey]*matcher{{}: m}
	for v := unknown; v <= matched && err == nil && r.tracked[r.build]; v++ {
		err = t.found[v].open(j.query.Memory, rows.Len)
	}
	return t, err
}

// offerDictionaries pays only if strings are output. The other columns then go
// along, so that a grouping by several of them sees a single code.
func (t *hashTable) offerDictionaries() {
	hasStrings := slices.ContainsFunc(t.outputs, func(column *plan.Column) bool {
		return t.SideOf(column) == t.build && column.Type().Layout() == vector.LayoutView
	})
	if !hasStrings || t.rows.Len > mostDictionaryRows {
		return
	}
	for i, column := range t.rows.Columns {
		if !column.Type.IsNested() {
			t.dictionaries[i] = &vector.Vector{}
			t.dictionaries[i].Alias(column)
			t.dictionaries[i].ID = vector.NewID()
		}
	}
}

func (t *hashTable) isThreeValued() bool { return len(t.tests) > 0 || t.opaque != nil }

// probe joins the table with a relation. It may be called again with another.
func (t *hashTable) probe(input pipeline.Relation, sink pipeline.Sink) error {
	for _, m := range t.passes.matchers {
		clear(m.claimed)
	}
	for _, found := range t.found {
		clear(found)
	}
	primary := t.passes.matchers[passKey{}]
	probers := pipeline.NewLocal(t.query, func() (*prober, error) { return t.newProber(primary, sink), nil })
	defer probers.Close((*prober).close)

	hopeless := t.rows.Len == 0 || primary.rows == 0 && !t.isThreeValued()
	if !hopeless || !t.dropsLonely(t.role, t.build.Other()) {
		if err := t.probeAll(input, probers, sink); err != nil {
			return err
		}
	}
	if !t.tracked[t.build] {
		return nil
	}
	return t.emitBuilt(probers, sink)
}

func (t *hashTable) probeAll(input pipeline.Relation, probers pipeline.Local[prober], sink pipeline.Sink) error {
	probing := probers.Stage(sink, (*prober).push)
	t.mayPostpone = t.query.Width() > 1
	if err := input(probing); err != nil {
		return err
	}
	t.mayPostpone = false
	for _, p := range probers.All() {
		if err := t.probePostponed(p.postponed, probing); err != nil {
			return err
		}
	}
	return nil
}

// probePostponed shares rows with many partners among the lanes, a few at a time.
func (t *hashTable) probePostponed(rows *table.Table, probing pipeline.Sink) error {
	if rows == nil {
		return nil
	}
	size := min(max(1, rows.Len/(8*t.query.Width())), mostPostponedPerMorsel)
	return t.query.Feed(pipeline.Pieces(rows.Len, size), probing, func(lane *pipeline.Lane, morsel int) error {
		var slicer pipeline.Slicer
		return slicer.Push(lane, &rows.Batch, morsel*size, min(rows.Len, (morsel+1)*size), probing)
	})
}

// emitBuilt outputs the build rows that their verdicts call for.
func (t *hashTable) emitBuilt(probers pipeline.Local[prober], sink pipeline.Sink) error {
	q := t.query
	return q.Feed(pipeline.Pieces(t.rows.Len, rowsPerTask), sink, func(lane *pipeline.Lane, morsel int) error {
		p, err := probers.Of(lane)
		if err != nil {
			return err
		}
		p.lane = lane
		first := morsel * rowsPerTask
		return pipeline.EachRange(lane, min(rowsPerTask, t.rows.Len-first), q.BatchRows, func(_ *pipeline.Lane, from, to int) error {
			p.partners = keys.Count(vector.Resized(p.partners, to-from), first+from)
			p.verdicts = vector.Resized(p.verdicts, to-from)
			for i, row := range p.partners {
				if p.verdicts[i] = lonely; t.found[matched].has(row) {
					p.verdicts[i] = matched
				} else if t.found[unknown].has(row) {
					p.verdicts[i] = unknown
				}
			}
			return p.emitJudged(nil, p.partners)
		})
	})
}

func (t *hashTable) close() {
	for _, m := range t.passes.matchers {
		m.close()
	}
	for _, found := range t.found {
		found.close(t.query.Memory)
	}
	t.rows.Close()
}
