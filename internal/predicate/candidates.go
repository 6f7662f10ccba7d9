package predicate

import (
	"slices"

	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// candidates returns the only values of e's one column that can make it true,
// or nil if they are not a known few.
func (a analysis) candidates(e plan.Expr) []vector.Value {
	call, ok := e.(*plan.Call)
	if !ok {
		return nil
	}
	switch call.Name {
	case plan.FuncAnd:
		for _, term := range call.Args {
			if values := a.candidates(term); values != nil {
				return values
			}
		}
	case plan.FuncOr:
		union := []vector.Value{}
		for _, term := range call.Args {
			values := a.candidates(term)
			if values == nil {
				return nil
			}
			union = append(union, values...)
		}
		return union
	case plan.FuncEqual, plan.FuncNotDistinct:
		if allLiterals(call.Args[:1]) {
			return a.equalTo(call.Name, call.Args[1], call.Args[:1])
		}
		return a.equalTo(call.Name, call.Args[0], call.Args[1:])
	case plan.FuncIn:
		return a.equalTo(call.Name, call.Args[0], call.Args[1:])
	}
	return nil
}

func (a analysis) equalTo(comparison string, subject plan.Expr, items []plan.Expr) []vector.Value {
	if !allLiterals(items) {
		return nil
	}
	values, hasNull := distinctValues(items)
	if hasNull && comparison == plan.FuncNotDistinct {
		return nil
	}
	if cast, ok := plan.AsCall(subject, plan.FuncCast); ok && cast.Result.IsInteger() && cast.Args[0].Type().IsInteger() {
		subject = cast.Args[0]
		values = a.narrowed(values, cast.Result, subject.Type())
	}
	_, isColumn := subject.(*plan.Column)
	if !isColumn || slices.ContainsFunc(values, func(x vector.Value) bool { return !hasOneForm(x) }) {
		return nil
	}
	return values
}

// narrowed returns those of the integers that fit another type, or nil on failure.
func (a analysis) narrowed(values []vector.Value, from, to *vector.Type) []vector.Value {
	input := plan.NewColumn("item", from)
	cast, err := function.Cast(input, to, true)
	if err != nil {
		return nil
	}
	point, fitting := a.newProbe(cast, input), []vector.Value{}
	for _, x := range values {
		narrow, ok := point.value(x)
		if !ok {
			return nil
		}
		if !narrow.Null {
			fitting = append(fitting, narrow)
		}
	}
	return fitting
}
