package compute

import (
	"maps"

	"flightd/internal/exec/pipeline"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// mostShared bounds the search for repeated expressions, which is quadratic.
const mostShared = 64

// Projection evaluates a list of expressions. One that repeats an earlier one,
// or contains it, reuses its result.
type Projection struct {
	exprs  []*Expression
	inputs int
	all    vector.Batch // the input's columns, then the results
	out    vector.Batch
}

// Projection compiles a list of expressions.
func (s Scope) Projection(exprs []plan.Expr) (p *Projection, err error) {
	p = &Projection{exprs: make([]*Expression, len(exprs))}
	for _, position := range s.Positions {
		p.inputs = max(p.inputs, position+1)
	}
	var earlier []plan.Assignment
	for i, e := range exprs {
		if p.exprs[i], err = s.Compile(reuse(e, earlier)); err != nil {
			return nil, err
		}
		if _, isCall := e.(*plan.Call); isCall && i+1 < len(exprs) && len(earlier) < mostShared && !plan.IsVolatile(e) {
			if len(earlier) == 0 {
				s.Positions = maps.Clone(s.Positions)
			}
			result := plan.Assign("", e)
			earlier, s.Positions[result.Column] = append(earlier, result), p.inputs+i
		}
	}
	return p, nil
}

func reuse(e plan.Expr, earlier []plan.Assignment) plan.Expr {
	if _, isCall := e.(*plan.Call); !isCall || len(earlier) == 0 {
		return e
	}
	for _, result := range earlier {
		if plan.Equal(e, result.Expr) {
			return result.Column
		}
	}
	return plan.MapParts(e, func(part plan.Expr) plan.Expr { return reuse(part, earlier) })
}

// Eval returns a column for each expression, valid until the next call.
func (p *Projection) Eval(batch *vector.Batch) (*vector.Batch, error) {
	p.all = vector.Batch{Columns: append(p.all.Columns[:0], batch.Columns[:p.inputs]...), Len: batch.Len}
	for _, e := range p.exprs {
		result, err := e.Eval(&p.all)
		if err != nil {
			return nil, err
		}
		p.all.Columns = append(p.all.Columns, result)
	}
	p.out = vector.Batch{Columns: p.all.Columns[p.inputs:], Len: batch.Len}
	return &p.out, nil
}

// Project passes on a column for each expression.
func (s Scope) Project(q *pipeline.Query, exprs []plan.Expr) Stage {
	lanes := pipeline.NewLocal(q, func() (*Projection, error) { return s.Projection(exprs) })
	return func(next pipeline.Sink) pipeline.Sink {
		return lanes.Stage(next, func(projection *Projection, lane *pipeline.Lane, batch *vector.Batch) error {
			results, err := projection.Eval(batch)
			if err != nil {
				return err
			}
			return next.Push(lane, results)
		})
	}
}
