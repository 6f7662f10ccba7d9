package rules

import (
	"flightd/internal/plan"
	"flightd/rules/internal/simplify"
)

var castUnwrapping = rule{name: "cast_unwrapping", apply: unwrapCasts}

// unwrapCasts compares a column itself with a constant, and not a cast of it,
// so that a scan's statistics apply.
//
//	Filter CAST(n AS DECIMAL) > 2.5   =>   Filter n >= 3
//
// It leaves a cast that could make two values one, such as BIGINT to DOUBLE. The
// exception is a timestamp's date, which becomes a range.
func unwrapCasts(o *optimizer) bool {
	return o.rewriteExprs(func(e plan.Expr) plan.Expr { return simplify.UnwrapCasts(e, o.env) })
}
