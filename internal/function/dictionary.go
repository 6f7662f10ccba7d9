package function

import (
	"flightd/internal/function/kernel"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Dictionaries with more entries are decoded instead: their rows seldom repeat
// within a chunk. Work on numbers is cheap, so it pays only for few entries.
const (
	mostTextEntries     = 1 << 18
	mostNumberEntries   = 1 << 13
	mostRememberedBytes = 8 << 20
)

// perEntry is an expression of one source. When the source is a dictionary, it
// runs once for each entry that a selected row uses, and never for the others.
type perEntry struct {
	source node
	body   node // over a batch of the source alone
	filter filter
	call   *plan.Call
	charge *kernel.Charge

	batch   vector.Batch
	columns [1]*vector.Vector
	entries vector.Vector
	// places holds one more than each entry's row in results.
	places   memo[uint32]
	verdicts memo[uint8]
	results  vector.Vector

	passed    []int32
	flat, out vector.Vector
}

// memo is what is known about the entries of one dictionary. Zero is nothing.
type memo[T uint8 | uint32] struct {
	id    uint64
	of    []T
	known []int32
}

// use turns to a dictionary, and reports whether it is a new one.
func (m *memo[T]) use(dict *vector.Vector) bool {
	if m.id == dict.ID {
		return false
	}
	m.forget(0)
	m.id, m.of = dict.ID, vector.Resized(m.of, dict.Len)
	return true
}

// forget drops all but the entries that were learned first.
func (m *memo[T]) forget(keep int) {
	for _, entry := range m.known[keep:] {
		m.of[entry] = 0
	}
	m.known = m.known[:keep]
}

func (c *compiler) perEntry(e *plan.Call, source plan.Expr) (_ node, err error) {
	p := &perEntry{call: e, charge: c.charge()}
	if p.source, err = c.compile(source); err != nil {
		return nil, err
	}
	inner := &compiler{env: c.env, uses: c.uses, meter: c.meter, source: source}
	if p.body, err = inner.call(e); err != nil {
		return nil, err
	}
	p.filter, p.batch.Columns = filterOf(p.body), p.columns[:]
	return p, nil
}

func pays(v *vector.Vector) bool {
	if v.Form != vector.Dictionary || v.Dict.ID == 0 {
		return false
	}
	return v.Dict.Len <= mostNumberEntries || v.Dict.Len <= mostTextEntries && v.Type.Layout() == vector.LayoutView
}

func (p *perEntry) over(v *vector.Vector) *vector.Batch {
	p.columns[0], p.batch.Len = v, v.Len
	return &p.batch
}

func (p *perEntry) evalEntries(dict *vector.Vector, entries []int32) (*vector.Vector, error) {
	p.entries.Take(dict, entries)
	return p.body.eval(p.over(&p.entries), vector.Rows(len(entries)))
}

func (p *perEntry) eval(batch *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := p.source.eval(batch, rows)
	switch {
	case err != nil:
		return nil, err
	case v.Form == vector.Constant:
		one, err := p.evalEntries(v, vector.Rows(1))
		if err != nil {
			return nil, err
		}
		return repeated(&p.out, one.Flatten(&p.flat), v.Len), nil
	case pays(v):
		return p.evalDictionary(v)
	}
	return p.body.eval(p.over(v), vector.Rows(v.Len))
}

func (p *perEntry) evalDictionary(v *vector.Vector) (*vector.Vector, error) {
	m := &p.places
	if m.use(v.Dict) || p.results.Size() > mostRememberedBytes {
		m.forget(0)
		if p.results.Size() > mostRememberedBytes {
			p.results = vector.Vector{}
		}
		p.results.Reset(p.call.Result, 0)
	}
	before, places := len(m.known), m.of
	codes := p.out.ResetDictionary(&p.results, v.Len)
	for i, entry := range v.Codes[:len(codes)] {
		if places[entry] == 0 {
			m.known = append(m.known, int32(entry))
			places[entry] = uint32(len(m.known))
		}
		codes[i] = places[entry] - 1
	}
	if fresh := m.known[before:]; len(fresh) > 0 {
		values, err := p.evalEntries(v.Dict, fresh)
		if err == nil {
			err = p.makeRoom(values)
		}
		if err != nil {
			m.forget(before)
			return nil, err
		}
		p.results.Append(values, vector.Rows(len(fresh)))
		p.results.ID = vector.NewID()
	}
	return &p.out, nil
}

// makeRoom charges for the values that are about to be remembered.
func (p *perEntry) makeRoom(values *vector.Vector) error {
	bytes := kernel.Weight(values, values.Len)
	if bytes > kernel.MaxCopy {
		return kernel.TooLarge(p.call.Name)
	}
	return p.charge.Cover(int64(p.results.Size()) + bytes)
}

// The verdicts on an entry: the low bit counts rows, and the high one tells it is known.
const (
	rejected = 2
	accepted = 3
)

func (p *perEntry) selectRows(batch *vector.Batch, rows []int32) ([]int32, error) {
	source := subject{arg: p.source}
	v, positions, err := source.values(batch, rows, false)
	if err != nil {
		return nil, err
	}
	var passed []int32
	switch {
	case v.Form == vector.Constant:
		passed, err = p.filter.selectRows(p.over(v), positions[:1])
		return rows[:len(rows)*len(passed)], err
	case pays(v):
		passed, err = p.selectDictionary(v, positions)
	default:
		passed, err = p.filter.selectRows(p.over(v), positions)
	}
	if err != nil || !source.computed {
		return passed, err
	}
	p.passed = append(p.passed[:0], passed...)
	return source.rowsAt(p.passed, rows), nil
}

func (p *perEntry) selectDictionary(v *vector.Vector, rows []int32) ([]int32, error) {
	p.verdicts.use(v.Dict)
	p.passed = vector.Resized(p.passed, len(rows))
	n, complete := selectByVerdict(p.verdicts.of, v.Codes, rows, p.passed)
	if !complete {
		if err := p.judge(v, rows); err != nil {
			return nil, err
		}
		n, _ = selectByVerdict(p.verdicts.of, v.Codes, rows, p.passed)
	}
	return p.passed[:n], nil
}

// selectByVerdict gives up at an entry without a verdict.
func selectByVerdict(verdicts []uint8, codes []uint32, rows, passed []int32) (n int, complete bool) {
	for _, row := range rows {
		verdict := verdicts[codes[row]]
		if verdict == 0 {
			return 0, false
		}
		passed[n] = row
		n += int(verdict & 1)
	}
	return n, true
}

// judge finds the missing verdicts on the entries that the rows use.
func (p *perEntry) judge(v *vector.Vector, rows []int32) error {
	m := &p.verdicts
	before := len(m.known)
	for _, row := range rows {
		if entry := v.Codes[row]; m.of[entry] == 0 {
			m.of[entry], m.known = rejected, append(m.known, int32(entry))
		}
	}
	fresh := m.known[before:]
	p.entries.Take(v.Dict, fresh)
	passed, err := p.filter.selectRows(p.over(&p.entries), vector.Rows(len(fresh)))
	if err != nil {
		m.forget(before)
		return err
	}
	for _, position := range passed {
		m.of[fresh[position]] = accepted
	}
	return nil
}
