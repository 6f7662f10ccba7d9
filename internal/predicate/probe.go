package predicate

import (
	"sync"

	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// probe evaluates an expression on single rows, for any number of goroutines.
// It compiles on first use, which for most probes is never.
type probe struct {
	compile func() (*function.Evaluator, error)

	mu  sync.Mutex
	row *vector.Batch
}

func (a analysis) newProbe(e plan.Expr, inputs ...*plan.Column) *probe {
	p := &probe{}
	p.compile = sync.OnceValues(func() (*function.Evaluator, error) {
		types := make([]*vector.Type, len(inputs))
		for i, input := range inputs {
			types[i] = input.Type()
		}
		p.row = vector.NewBatch(types)
		return function.Compile(e, inputs, a.env)
	})
	return p
}

// value is false if the expression fails on the row. A bound need not occur in
// the data, so that failure is nobody's error.
func (p *probe) value(row ...vector.Value) (vector.Value, bool) {
	evaluator, err := p.compile()
	if err != nil {
		return vector.Value{}, false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.row.Clear()
	for i, x := range row {
		p.row.Columns[i].AppendValue(x)
	}
	p.row.Len = 1
	result, err := evaluator.Eval(p.row)
	if err != nil {
		return vector.Value{}, false
	}
	return result.Value(0), true
}

func (p *probe) truth(row ...vector.Value) outcomes {
	x, ok := p.value(row...)
	switch {
	case !ok:
		return anything
	case x.Null:
		return isNull
	}
	return possible(x.Int != 0, x.Int == 0)
}
