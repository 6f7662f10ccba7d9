package rules

import (
	"flightd/internal/plan"
	"flightd/rules/internal/simplify"
)

var simplification = rule{name: "simplification", apply: simplifyExpressions}

// simplifyExpressions applies identities of logic, of CASE and of nested values.
//
//	Filter NOT (a <> 1) AND (b = 2 OR b = 3) AND TRUE   =>   Filter a = 1 AND b IN (2, 3)
//
// It treats NULL as FALSE only at the top of a condition, never below NOT.
func simplifyExpressions(o *optimizer) bool {
	changed := o.rewriteExprs(simplify.Expr)
	return o.rewriteNodes(func(n plan.Node) plan.Node {
		switch n := n.(type) {
		case *plan.Filter:
			if replace(&n.Condition, simplify.Condition) || plan.IsTrue(n.Condition) {
				return plan.Where(n.Input, n.Condition)
			}
		case *plan.Join:
			if replace(&n.Condition, simplify.Condition) {
				return n
			}
		}
		return nil
	}) || changed
}
