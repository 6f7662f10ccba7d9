package function

import (
	"flightd/internal/function/compare"
	"flightd/internal/function/kernel"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// subject is the argument of a test. A column is tested where it lies, and
// anything else is computed for the selected rows first.
type subject struct {
	arg      node
	computed bool
	flat     vector.Vector
}

// values returns a vector, and the positions in it that stand for the rows.
func (s *subject) values(batch *vector.Batch, rows []int32, flat bool) (*vector.Vector, []int32, error) {
	if column, ok := s.arg.(*column); ok {
		if v := batch.Columns[column.index]; !flat || v.Form == vector.Flat {
			s.computed = false
			return v, rows, nil
		}
	}
	v, err := s.arg.eval(batch, rows)
	if err == nil && flat {
		v = v.Flatten(&s.flat)
	}
	s.computed = len(rows) < batch.Len
	return v, vector.Rows(len(rows)), err
}

// rowsAt turns positions back into rows, in place.
func (s *subject) rowsAt(positions, rows []int32) []int32 {
	if s.computed {
		vector.Gather(positions, rows, positions)
	}
	return positions
}

// nullTest is IS NULL or IS NOT NULL.
type nullTest struct {
	subject
	null   bool
	passed []int32
	out    vector.Vector
}

func (t *nullTest) negate() { t.null = !t.null }

func (t *nullTest) eval(batch *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := t.arg.eval(batch, rows)
	if err != nil {
		return nil, err
	}
	t.passed = byValidity(t.passed, v, vector.Rows(v.Len), t.null)
	t.out.Reset(vector.Bool, v.Len)
	clear(t.out.Data)
	for _, position := range t.passed {
		t.out.Data[position] = 1
	}
	return &t.out, nil
}

func (t *nullTest) selectRows(batch *vector.Batch, rows []int32) ([]int32, error) {
	v, positions, err := t.values(batch, rows, false)
	if err != nil {
		return nil, err
	}
	t.passed = byValidity(t.passed, v, positions, t.null)
	return t.rowsAt(t.passed, rows), nil
}

// valueTest compares one argument with constants, on the selection itself.
type valueTest struct {
	subject
	test    kernel.Test
	negated bool

	valid, passed, failed []int32
	out                   vector.Vector
}

func newValueTest(arg node, test kernel.Test) *valueTest {
	return &valueTest{subject: subject{arg: arg}, test: test}
}

func (t *valueTest) negate() { t.negated = !t.negated }

func (t *valueTest) passing(v *vector.Vector, positions []int32) []int32 {
	if v.Valid != nil {
		t.valid = byValidity(t.valid, v, positions, false)
		positions = t.valid
	}
	t.passed = vector.Resized(t.passed, len(positions))
	passed := t.passed[:t.test(v, positions, t.passed)]
	if !t.negated {
		return passed
	}
	t.failed = without(t.failed, positions, passed)
	return t.failed
}

func (t *valueTest) eval(batch *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := t.arg.eval(batch, rows)
	if err != nil {
		return nil, err
	}
	v = v.Flatten(&t.flat)
	t.out.Reset(vector.Bool, v.Len)
	t.out.Valid = v.Valid
	clear(t.out.Data)
	for _, position := range t.passing(v, vector.Rows(v.Len)) {
		t.out.Data[position] = 1
	}
	return &t.out, nil
}

func (t *valueTest) selectRows(batch *vector.Batch, rows []int32) ([]int32, error) {
	v, positions, err := t.values(batch, rows, true)
	if err != nil {
		return nil, err
	}
	return t.rowsAt(t.passing(v, positions), rows), nil
}

// fuseRanges turns neighbouring bounds on one value, as of BETWEEN, into one test.
func fuseRanges(terms []plan.Expr, nodes []node) []node {
	var fused []node
	for i := 0; i < len(terms); i++ {
		fused = append(fused, nodes[i])
		lower := nodes[i]
		if memo, ok := lower.(*perEntry); ok {
			lower = memo.body
		}
		bound, isTest := lower.(*valueTest)
		if !isTest || i+1 == len(terms) {
			continue
		}
		if test := compare.Between(terms[i], terms[i+1]); test != nil {
			bound.test = test
			i++
		}
	}
	return fused
}
