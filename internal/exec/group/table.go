package group

import (
	"slices"

	"flightd/internal/exec/keys"
	"flightd/internal/exec/pipeline"
	"flightd/internal/function/aggregate"
	"flightd/internal/vector"
)

// What is assumed of states, which do not tell their size.
const (
	bytesPerState   = 32
	bytesPerKeptRow = 32
)

// groupTable is groups and their states, for one lane at a time.
//
// Unfinished groups travel between tables as partial rows: the keys, their
// hash, and the exported state of each measure.
type groupTable struct {
	*aggregator
	groups *keys.Groups
	memo   *keys.Memo
	states []aggregate.States
	widths []int // how many partial columns each measure has
	rows   int   // since the last reset

	prober   keys.Prober
	numbers  []int32
	exported vector.Batch
	finished vector.Batch
	hashes   vector.Vector
	slicer   pipeline.Slicer
	out      vector.Batch
}

// newTable returns a table that must be closed, even after an error.
func (a *aggregator) newTable() (*groupTable, error) {
	account := a.query.Memory
	t := &groupTable{aggregator: a, groups: keys.NewGroups(a.keyTypes, account), memo: keys.NewMemo(account, a.query.Allowance())}
	if err := t.openStates(); err != nil {
		return t, err
	}
	for _, states := range t.states {
		t.widths = append(t.widths, len(states.PartialTypes()))
	}
	return t, nil
}

func (t *groupTable) openStates() error {
	for _, m := range t.measures {
		states, err := aggregate.New(m.Measure, t.query.Memory)
		if err != nil {
			return err
		}
		t.states = append(t.states, states)
	}
	return t.grow(t.len())
}

func (t *groupTable) partialTypes() []*vector.Type {
	types := append(slices.Clip(t.keyTypes), vector.Uint64)
	for _, states := range t.states {
		types = append(types, states.PartialTypes()...)
	}
	return types
}

// len returns the number of groups. Without keys there is always one.
func (t *groupTable) len() int {
	if len(t.keyTypes) == 0 {
		return 1
	}
	return t.groups.Keys.Len
}

func (t *groupTable) size() int64 {
	size := t.groups.Size() + int64(t.len()*len(t.states)*bytesPerState)
	for _, states := range t.states {
		if aggregate.KeepsRows(states) {
			size += int64(t.rows * bytesPerKeptRow)
		}
	}
	return size
}

func (t *groupTable) grow(groups int) error {
	for _, states := range t.states {
		if err := states.Grow(groups); err != nil {
			return err
		}
	}
	return nil
}

// assign returns the group of each row. Its hashes are given if they are known.
func (t *groupTable) assign(batch *vector.Batch, hashes []uint64) (_ []uint32, err error) {
	t.rows += batch.Len
	t.numbers = vector.Resized(t.numbers, batch.Len)
	switch all := vector.Rows(batch.Len); {
	case len(t.keyTypes) == 0: // the numbers stay zero
	case hashes != nil:
		err = t.groups.Assign(&t.prober, batch, all, hashes, t.numbers)
	default:
		err = t.memo.Resolve(batch.Columns, all, t.numbers, func(rows, numbers []int32) error {
			return t.groups.Assign(&t.prober, batch, rows, t.prober.Hash(batch.Columns, rows), numbers)
		})
	}
	if err != nil {
		return nil, err
	}
	return vector.Reinterpret[uint32](t.numbers), t.grow(t.len())
}

func (t *groupTable) update(measure int, groups []uint32, operands []*vector.Vector) error {
	switch {
	case len(groups) == 0:
		return nil
	case len(t.keyTypes) == 0:
		return t.states[measure].UpdateOne(len(groups), operands)
	}
	return t.states[measure].Update(groups, operands)
}

// split takes partial rows apart.
func (a *aggregator) split(partial *vector.Batch) (keys *vector.Batch, hashes []uint64, states []*vector.Vector) {
	n := len(a.keyTypes)
	return &vector.Batch{Columns: partial.Columns[:n], Len: partial.Len}, vector.Values[uint64](partial.Columns[n]), partial.Columns[n+1:]
}

// merge adds partial rows.
func (t *groupTable) merge(_ *pipeline.Lane, partial *vector.Batch) error {
	keys, hashes, states := t.split(partial)
	groups, err := t.assign(keys, hashes)
	if err != nil {
		return err
	}
	return t.importStates(groups, states)
}

func (t *groupTable) importStates(groups []uint32, columns []*vector.Vector) error {
	for i, states := range t.states {
		if err := states.Import(groups, columns[:t.widths[i]]); err != nil {
			return err
		}
		columns = columns[t.widths[i]:]
	}
	return nil
}

// export passes every group on as a partial row.
func (t *groupTable) export(lane *pipeline.Lane, into pipeline.Into) error {
	return pipeline.EachRange(lane, t.len(), t.query.BatchRows, func(_ *pipeline.Lane, from, to int) error {
		var hashes []uint64
		if len(t.keyTypes) > 0 {
			hashes = t.groups.Hashes[from:to]
		}
		partial, err := t.partialRows(t.keysOf(from, to), hashes, from)
		if err != nil {
			return err
		}
		return into(lane, partial)
	})
}

func (t *groupTable) keysOf(from, to int) *vector.Batch {
	return t.slicer.Slice(&t.groups.Keys.Batch, from, to-from)
}

// partialRows joins keys with the states of the groups from first on.
func (t *groupTable) partialRows(groupKeys *vector.Batch, hashes []uint64, first int) (*vector.Batch, error) {
	total := 0
	for _, width := range t.widths {
		total += width
	}
	pipeline.Widen(&t.exported, total)
	t.numbers = vector.Resized(t.numbers, groupKeys.Len)
	groups, columns := keys.Count(t.numbers, first), t.exported.Columns
	for i, states := range t.states {
		if err := states.Export(groups, columns[:t.widths[i]]); err != nil {
			return nil, err
		}
		columns = columns[t.widths[i]:]
	}
	t.hashes.Reset(vector.Uint64, groupKeys.Len)
	copy(vector.Values[uint64](&t.hashes), hashes)
	t.out.Columns = append(append(append(t.out.Columns[:0], groupKeys.Columns...), &t.hashes), t.exported.Columns...)
	t.out.Len = groupKeys.Len
	return &t.out, nil
}

// finish pushes the result of every group.
func (t *groupTable) finish(lane *pipeline.Lane, sink pipeline.Sink) error {
	if t.unfinished {
		return t.export(lane, sink.Push)
	}
	pipeline.Widen(&t.finished, len(t.states))
	return pipeline.EachRange(lane, t.len(), t.query.BatchRows, func(_ *pipeline.Lane, from, to int) error {
		for i, states := range t.states {
			if err := states.Finish(from, to-from, t.finished.Columns[i]); err != nil {
				return err
			}
		}
		t.out.Columns = append(append(t.out.Columns[:0], t.keysOf(from, to).Columns...), t.finished.Columns...)
		t.out.Len = to - from
		return sink.Push(lane, &t.out)
	})
}

// reset forgets every group.
func (t *groupTable) reset() error {
	t.close()
	return t.openStates()
}

func (t *groupTable) close() {
	for _, states := range t.states {
		states.Close()
	}
	t.groups.Close()
	t.memo.Close()
	t.states, t.rows = t.states[:0], 0
}
