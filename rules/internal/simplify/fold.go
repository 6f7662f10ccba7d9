// Package simplify rewrites expressions into cheaper ones with the same value.
// Each function returns its argument itself if it has nothing to change.
package simplify

import (
	"flightd/internal/function"
	"flightd/internal/plan"
)

// Fold replaces each part of e that uses no column by its value. A part that
// fails stays, to fail only if a row reaches it.
func Fold(e plan.Expr, env *function.Env) plan.Expr {
	return plan.Transform(e, func(part plan.Expr) plan.Expr {
		call, ok := part.(*plan.Call)
		if !ok || !hasConstantArgs(call) {
			return part
		}
		value, err := function.Constant(call, env)
		if err != nil {
			return part
		}
		value.Type = call.Result
		return plan.Constant(value)
	})
}

func hasConstantArgs(call *plan.Call) bool {
	for _, arg := range call.Args {
		switch arg := arg.(type) {
		case *plan.Literal:
		case *plan.Lambda:
			if len(plan.Uses(arg)) > 0 || plan.IsVolatile(arg) || plan.Contains(arg, isUnknown) {
				return false
			}
		default:
			return false
		}
	}
	return !call.Volatile
}

func isUnknown(e plan.Expr) bool {
	switch e.(type) {
	case *plan.Subquery, *plan.Parameter:
		return true
	}
	return false
}
