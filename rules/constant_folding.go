package rules

import (
	"flightd/internal/plan"
	"flightd/rules/internal/simplify"
)

var constantFolding = rule{name: "constant_folding", apply: foldConstants}

// foldConstants computes once what is the same for every row.
//
//	Filter d < DATE '1995-01-01' + INTERVAL 1 YEAR   =>   Filter d < '1996-01-01'
//
// A constant that fails stays as it is, to fail only if a row reaches it. So
// does one that may be huge, such as range(n), and one that is volatile.
func foldConstants(o *optimizer) bool {
	return o.rewriteExprs(func(e plan.Expr) plan.Expr { return simplify.Fold(e, o.env) })
}
