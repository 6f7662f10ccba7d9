package join

import (
	"strings"

	"flightd/internal/exec/keys"
	"flightd/internal/exec/pipeline"
	"flightd/internal/exec/table"
	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// A probe row with manyCandidates is postponed, and later shared among the
// lanes. Otherwise one morsel with a popular key could keep one lane busy long
// after the others have finished.
const (
	manyCandidates         = 1 << 10
	mostPostponed          = 32 << 10
	mostPostponedPerMorsel = 64
)

// prober joins the batches of one lane with a table.
type prober struct {
	*hashTable
	lane      *pipeline.Lane
	next      pipeline.Sink
	primary   *matcher
	searchers map[passKey]*searcher
	output    *assembler

	verdicts           []verdict // of the rows at hand
	partners, selected []int32
	postponed          *table.Table
}

func (t *hashTable) newProber(primary *matcher, next pipeline.Sink) *prober {
	return &prober{hashTable: t, next: next, primary: primary, searchers: map[passKey]*searcher{}, output: t.newAssembler(t.outputs)}
}

func (p *prober) searcherOf(key passKey) (s *searcher, err error) {
	if s = p.searchers[key]; s != nil {
		return s, nil
	}
	m := p.primary
	if key != (passKey{}) {
		if m, err = p.matcherOf(p.lane, key); err != nil {
			return nil, err
		}
	}
	p.searchers[key], err = p.newSearcher(p.lane, m)
	return p.searchers[key], err
}

func (p *prober) push(lane *pipeline.Lane, batch *vector.Batch) error {
	p.lane = lane
	tracked := p.tracked[p.build.Other()]
	if tracked {
		p.verdicts = vector.Resized(p.verdicts, batch.Len)
		clear(p.verdicts)
	}
	var err error
	switch {
	case !p.pairs:
		err = p.judgeAll(batch)
	case tracked && (p.primary.unique || p.asOf != nil || p.kind == plan.SingleJoin):
		return p.align(batch)
	default:
		err = p.emitPairs(batch)
	}
	if err != nil || !tracked {
		return err
	}
	return p.emitJudged(batch, vector.Rows(batch.Len))
}

// note records a verdict for the tracked rows of some pairs.
func (p *prober) note(probeRows, buildRows []int32, v verdict) {
	if p.tracked[p.build.Other()] {
		for _, row := range probeRows {
			p.verdicts[row] = v
		}
	}
	if found := p.found[v]; found != nil {
		for _, row := range buildRows {
			found.set(row)
		}
	}
}

func (p *prober) emitPairs(batch *vector.Batch) error {
	s, err := p.searcherOf(passKey{})
	if err != nil {
		return err
	}
	p.selected, s.postpone = p.selected[:0], nil
	if p.hasRoomToPostpone() {
		s.postpone = p.postponeHeavy
	}
	err = s.search(batch, vector.Rows(batch.Len), p.asOf != nil, func(probeRows, buildRows []int32) error {
		if p.kind == plan.SingleJoin {
			for i, row := range buildRows {
				if !p.found[matched].set(row) {
					return p.secondRowError(batch, probeRows[i])
				}
			}
		}
		p.note(probeRows, buildRows, matched)
		return p.next.Push(p.lane, p.output.pairs(batch, probeRows, buildRows))
	})
	if err != nil || len(p.selected) == 0 {
		return err
	}
	if p.postponed == nil {
		p.postponed = table.New(p.types(p.build.Other()), p.query.Memory)
	}
	p.note(p.selected, nil, matched) // they get their verdicts later
	return p.postponed.Append(batch, p.selected)
}

func (p *prober) hasRoomToPostpone() bool {
	return p.mayPostpone && (p.postponed == nil || p.postponed.Len < mostPostponed && p.postponed.Size() < p.query.Allowance())
}

func (p *prober) postponeHeavy(cursors []cursor) []cursor {
	light := cursors[:0]
	for _, c := range cursors {
		if c.end-c.at >= manyCandidates {
			p.selected = append(p.selected, c.row)
		} else {
			light = append(light, c)
		}
	}
	return light
}

// align outputs every probe row once, with its only partner or with NULLs. The
// probe columns pass through untouched, and keep their order.
func (p *prober) align(batch *vector.Batch) error {
	s, err := p.searcherOf(passKey{})
	if err != nil {
		return err
	}
	p.partners = vector.Resized(p.partners, batch.Len)
	for i := range p.partners {
		p.partners[i] = keys.None
	}
	err = s.search(batch, vector.Rows(batch.Len), p.asOf != nil, func(probeRows, buildRows []int32) error {
		for i, row := range probeRows {
			if p.partners[row] != keys.None {
				return p.secondRowError(&p.rows.Batch, buildRows[i])
			}
			p.partners[row] = buildRows[i]
		}
		p.note(nil, buildRows, matched)
		return nil
	})
	if err != nil {
		return err
	}
	return p.next.Push(p.lane, p.output.aligned(batch, p.partners))
}

func (p *prober) secondRowError(right *vector.Batch, row int32) error {
	var values []string
	for _, column := range p.outputs {
		if side, position := p.locate(column); side == Right {
			values = append(values, right.Columns[position].Value(int(row)).String())
		}
	}
	detail := ""
	if len(values) > 0 {
		detail = ": the second is " + strings.Join(values, ", ")
	}
	return fault.Invalidf("more than one row returned by a subquery used as an expression%s", detail)
}

func (p *prober) judgeAll(batch *vector.Batch) error {
	rows := vector.Rows(batch.Len)
	if err := p.judge(passKey{}, batch, rows, matched); err != nil || !p.isThreeValued() {
		return err
	}
	if p.tracked[p.build.Other()] {
		rows = p.rowsWith(lonely, rows)
	}
	return p.judgeUnknown(batch, rows)
}

// judge gives a verdict to the tracked rows that have a partner in one pass.
func (p *prober) judge(key passKey, batch *vector.Batch, rows []int32, v verdict) error {
	s, err := p.searcherOf(key)
	if err != nil {
		return err
	}
	return s.search(batch, rows, !p.tracked[p.build], func(probeRows, buildRows []int32) error {
		p.note(probeRows, buildRows, v)
		return nil
	})
}

// rowsWith returns those of the rows at hand that have a verdict.
func (p *prober) rowsWith(v verdict, rows []int32) []int32 {
	p.selected = vector.Resized(p.selected, len(rows))
	selected, n := p.selected, 0
	for i, verdict := range p.verdicts[:len(rows)] {
		selected[n] = rows[i]
		if verdict == v {
			n++
		}
	}
	return selected[:n]
}

// emitJudged outputs those of the rows at hand that the kind of join asks for.
// They belong to a probe batch, or to the table if that is nil.
func (p *prober) emitJudged(probe *vector.Batch, rows []int32) error {
	if p.kind == plan.SemiJoin {
		rows = p.rowsWith(matched, rows)
	} else if p.kind != plan.MarkJoin {
		rows = p.rowsWith(lonely, rows)
	}
	if len(rows) == 0 {
		return nil
	}
	var out *vector.Batch
	if probe != nil {
		out = p.output.pairs(probe, rows, nil)
	} else {
		out = p.output.pairs(nil, nil, rows)
	}
	p.output.setMarks(p.verdicts)
	return p.next.Push(p.lane, out)
}

func (p *prober) close() {
	for _, s := range p.searchers {
		s.memo.Close()
	}
	if p.postponed != nil {
		p.postponed.Close()
	}
}
