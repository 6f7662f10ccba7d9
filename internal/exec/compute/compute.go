// Package compute evaluates a plan's expressions on the batches of one lane.
package compute

import (
	"slices"

	"flightd/internal/exec/pipeline"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Scope says where the columns of a batch stand.
type Scope struct {
	Env       *function.Env
	Positions map[*plan.Column]int
}

// NewScope returns the scope of batches with the given columns.
func NewScope(env *function.Env, columns []*plan.Column) Scope {
	return Scope{env, plan.Positions(columns)}
}

// With returns the columns followed by those that only the expressions use.
func With(columns []*plan.Column, exprs ...plan.Expr) []*plan.Column {
	used := plan.Uses(exprs...)
	for _, column := range columns {
		delete(used, column)
	}
	return append(slices.Clip(columns), used.Sorted()...)
}

// Expression is one compiled expression. It sees only the columns that it
// uses, so the cost of compiling it does not grow with the width of the batch.
type Expression struct {
	evaluator *function.Evaluator // nil for a bare column
	positions []int
	inputs    vector.Batch
}

// Compile compiles an expression for Eval.
func (s Scope) Compile(e plan.Expr) (*Expression, error) {
	if column, ok := e.(*plan.Column); ok {
		return &Expression{positions: []int{s.Positions[column]}}, nil
	}
	return s.Condition(e)
}

// Condition compiles an expression for Eval and Select.
func (s Scope) Condition(e plan.Expr) (compiled *Expression, err error) {
	used := plan.Uses(e).Sorted()
	compiled = &Expression{positions: s.Find(used)}
	compiled.inputs.Columns = make([]*vector.Vector, len(used))
	compiled.evaluator, err = function.Compile(e, used, s.Env)
	return compiled, err
}

// Find returns the position of each column.
func (s Scope) Find(columns []*plan.Column) []int {
	positions := make([]int, len(columns))
	for i, column := range columns {
		positions[i] = s.Positions[column]
	}
	return positions
}

// Eval returns the value for each row, valid until the next call.
func (e *Expression) Eval(batch *vector.Batch) (*vector.Vector, error) {
	if e.evaluator == nil {
		return batch.Columns[e.positions[0]], nil
	}
	return e.evaluator.Eval(Arrange(&e.inputs, batch, e.positions))
}

// Select returns the rows for which a condition is true, valid until the next call.
func (e *Expression) Select(batch *vector.Batch) ([]int32, error) {
	return e.evaluator.Select(Arrange(&e.inputs, batch, e.positions), vector.Rows(batch.Len))
}

// Arrange makes dst show the columns of src at the given positions.
func Arrange(dst, src *vector.Batch, positions []int) *vector.Batch {
	dst.Columns, dst.Len = vector.Resized(dst.Columns, len(positions)), src.Len
	for i, position := range positions {
		dst.Columns[i] = src.Columns[position]
	}
	return dst
}

// Stage puts an operator in front of a sink. It keeps what it has compiled, and
// may serve one sink after another.
type Stage func(next pipeline.Sink) pipeline.Sink

// Filter passes on the first columns of the rows for which the condition is true.
func (s Scope) Filter(q *pipeline.Query, condition plan.Expr, columns int) Stage {
	type filter struct {
		condition *Expression
		front     vector.Batch
		picker    pipeline.Picker
	}
	lanes := pipeline.NewLocal(q, func() (*filter, error) {
		compiled, err := s.Condition(condition)
		return &filter{condition: compiled}, err
	})
	return func(next pipeline.Sink) pipeline.Sink {
		return lanes.Stage(next, func(f *filter, lane *pipeline.Lane, batch *vector.Batch) error {
			rows, err := f.condition.Select(batch)
			if len(rows) == 0 || err != nil {
				return err
			}
			f.front = vector.Batch{Columns: batch.Columns[:columns], Len: batch.Len}
			return next.Push(lane, f.picker.Select(&f.front, rows))
		})
	}
}
