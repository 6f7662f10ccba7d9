// Package predicate turns a condition into a scan.Filter, which selects rows
// and also tells from statistics alone that no row can pass.
package predicate

import (
	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

type filter struct {
	condition  plan.Expr
	env        *function.Env
	inputs     []*plan.Column
	positions  []int
	guarded    bool
	judge      judge
	candidates []vector.Value
}

// New returns the filter that passes the rows where a condition is true.
// positions holds the place in scan.Request.Columns of each column it uses.
func New(condition plan.Expr, positions map[*plan.Column]int, env *function.Env) (scan.Filter, error) {
	if kind := condition.Type().Kind; kind != vector.KindBool && kind != vector.KindNull {
		return nil, fault.Internalf("a filter has type %s", condition.Type())
	}
	f := &filter{condition: condition, env: env, guarded: !plan.IsMovable(condition)}
	a := analysis{env: env, slots: map[*plan.Column]int{}}
	visitColumns(condition, func(column *plan.Column) {
		position, isInput := positions[column]
		if _, seen := a.slots[column]; isInput && !seen {
			a.slots[column] = len(f.inputs)
			f.inputs, f.positions = append(f.inputs, column), append(f.positions, position)
		}
	})
	folded := a.fold(condition)
	f.judge = a.judgeOf(folded)
	if len(f.inputs) == 1 {
		f.candidates = a.candidates(folded)
	}
	return f, nil
}

func visitColumns(e plan.Expr, visit func(*plan.Column)) {
	plan.Contains(e, func(part plan.Expr) bool {
		if column, ok := part.(*plan.Column); ok {
			visit(column)
		}
		return false
	})
}

func (f *filter) Columns() []int             { return f.positions }
func (f *filter) Guarded() bool              { return f.guarded }
func (f *filter) Optional() bool             { return false }
func (f *filter) Candidates() []vector.Value { return f.candidates }

func (f *filter) MayMatch(bounds []scan.Bounds) bool { return f.judge(bounds)&isTrue != 0 }

func (f *filter) NewSelector() (scan.Selector, error) {
	evaluator, err := function.Compile(f.condition, f.inputs, f.env)
	if err != nil {
		return nil, err
	}
	return evaluator, nil
}

// analysis holds what the parts of one condition share.
type analysis struct {
	env   *function.Env
	slots map[*plan.Column]int // where each column's bounds are
}

// fold replaces calls on constants, such as now() - INTERVAL 1 HOUR, by their values.
func (a analysis) fold(e plan.Expr) plan.Expr {
	return plan.Transform(e, func(part plan.Expr) plan.Expr {
		call, ok := part.(*plan.Call)
		if !ok || call.Volatile || !allLiterals(call.Args) {
			return part
		}
		value, err := function.Constant(call, a.env)
		if err != nil {
			return part // the error belongs to the first row that reaches the call
		}
		return plan.Constant(value)
	})
}

func allLiterals(exprs []plan.Expr) bool {
	for _, e := range exprs {
		if _, ok := e.(*plan.Literal); !ok {
			return false
		}
	}
	return true
}
