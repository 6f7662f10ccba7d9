package facts

import (
	"slices"

	"flightd/internal/plan"
)

// RejectsNulls reports whether a condition cannot be true if all of the columns are NULL.
func RejectsNulls(condition plan.Expr, columns plan.ColumnSet) bool {
	rejects := func(e plan.Expr) bool { return RejectsNulls(e, columns) }
	if call, ok := condition.(*plan.Call); ok {
		switch call.Name {
		case plan.FuncAnd:
			return slices.ContainsFunc(call.Args, rejects)
		case plan.FuncOr:
			return all(call.Args, rejects)
		case plan.FuncNot:
			if test, ok := plan.AsCall(call.Args[0], plan.FuncIsNull); ok {
				return isNullIf(test.Args[0], columns)
			}
		}
	}
	return isNullIf(condition, columns)
}

// isNullIf reports whether e is NULL if all of the columns are.
func isNullIf(e plan.Expr, columns plan.ColumnSet) bool {
	isNull := func(arg plan.Expr) bool { return isNullIf(arg, columns) }
	switch e := e.(type) {
	case *plan.Column:
		return columns[e]
	case *plan.Call:
		switch e.Name {
		case plan.FuncIn:
			return isNull(e.Args[0])
		case plan.FuncCoalesce, plan.FuncAnd, plan.FuncOr:
			return all(e.Args, isNull)
		}
		return strict[e.Name] && slices.ContainsFunc(e.Args, isNull)
	}
	return false
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

// ComparesWithConstants reports whether a call is a comparison or an IN of a
// flat value, which can neither fail nor vary, with literals.
func ComparesWithConstants(call *plan.Call) bool {
	if _, isComparison := plan.Mirror(call.Name); !isComparison && call.Name != plan.FuncIn {
		return false
	}
	return !call.Args[0].Type().IsNested() && plan.IsMovable(call.Args[0]) && all(call.Args[1:], func(arg plan.Expr) bool {
		_, isLiteral := arg.(*plan.Literal)
		return isLiteral
	})
}
