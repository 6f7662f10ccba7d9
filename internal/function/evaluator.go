package function

import (
	"flightd/internal/function/kernel"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Evaluator computes one expression for batch after batch. It serves one lane.
type Evaluator struct {
	root   node
	filter filter
	result *vector.Type
}

// Compile prepares an expression for batches that hold the given columns.
func Compile(e plan.Expr, inputs []*plan.Column, env *Env) (*Evaluator, error) {
	if env == nil {
		env = &Env{}
	}
	c := &compiler{env: env, inputs: inputs, uses: map[plan.Expr]usage{}, meter: kernel.NewMeter(env)}
	root, err := c.compile(e)
	if err != nil {
		return nil, err
	}
	return &Evaluator{root: root, result: e.Type()}, nil
}

// Eval returns the value of every row, in any form. It is valid until the next
// call, and no longer than the batch.
func (e *Evaluator) Eval(batch *vector.Batch) (*vector.Vector, error) {
	if batch.Len == 0 {
		return vector.New(e.result, 0), nil
	}
	return e.root.eval(batch, vector.Rows(batch.Len))
}

// Select returns those of the ascending rows for which the expression is true.
// rows is not written, and the result is valid until the next call.
func (e *Evaluator) Select(batch *vector.Batch, rows []int32) ([]int32, error) {
	if len(rows) == 0 {
		return rows, nil
	}
	if e.filter == nil {
		e.filter = filterOf(e.root)
	}
	return e.filter.selectRows(batch, rows)
}

// node is a compiled expression. Its methods are given ascending rows of a
// batch, at least one, and touch no other row. What they return is read-only,
// and valid until the node's next call.
type node interface {
	// eval returns a vector with one value for each of the rows.
	eval(batch *vector.Batch, rows []int32) (*vector.Vector, error)
}

// filter is a condition that narrows a selection.
type filter interface {
	selectRows(batch *vector.Batch, rows []int32) ([]int32, error)
}

func filterOf(n node) filter {
	if direct, ok := n.(filter); ok {
		return direct
	}
	return &truthFilter{condition: n}
}

// truthFilter selects by a condition's values.
type truthFilter struct {
	condition node
	flat      vector.Vector
	passed    []int32
}

func (f *truthFilter) selectRows(batch *vector.Batch, rows []int32) ([]int32, error) {
	truth, err := f.condition.eval(batch, rows)
	if err != nil {
		return nil, err
	}
	if truth.Form == vector.Constant {
		return rows[:len(rows)*kernel.Bit(!truth.IsNull(0) && truth.Data[0] != 0)], nil
	}
	truth = truth.Flatten(&f.flat)
	f.passed = vector.Resized(f.passed, len(rows))
	passed, values, n := f.passed, truth.Data[:len(rows)], 0
	if truth.Valid == nil {
		for i, row := range rows {
			passed[n] = row
			n += int(values[i] & 1)
		}
		return passed[:n], nil
	}
	for i, row := range rows {
		passed[n] = row
		n += int(values[i]) & kernel.Bit(truth.Valid.Get(i))
	}
	return passed[:n], nil
}

// without sets dst to the rows that are not in part, which is some of them.
// dst may share its memory with rows.
func without(dst, rows, part []int32) []int32 {
	dst = vector.Resized(dst, len(rows))
	n, i := 0, 0
	for next := 0; next < len(part); i++ {
		row := rows[i]
		found := kernel.Bit(row == part[next])
		dst[n] = row
		n, next = n+1-found, next+found
	}
	return dst[:n+copy(dst[n:], rows[i:])]
}

// byValidity sets dst to the rows of v that are NULL, or to those that are not.
func byValidity(dst []int32, v *vector.Vector, rows []int32, null bool) []int32 {
	dst = vector.Resized(dst, len(rows))
	n, flip := 0, kernel.Bit(null)
	switch {
	case v.Form == vector.Constant || !v.MayHaveNulls():
		if v.IsNull(int(rows[0])) == null {
			n = copy(dst, rows)
		}
	case v.Form == vector.Dictionary:
		for _, row := range rows {
			dst[n] = row
			n += kernel.Bit(v.Dict.Valid.Get(int(v.Codes[row]))) ^ flip
		}
	default:
		for _, row := range rows {
			dst[n] = row
			n += kernel.Bit(v.Valid.Get(int(row))) ^ flip
		}
	}
	return dst[:n]
}
