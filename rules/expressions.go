package rules

import (
	"flightd/internal/plan"
	"flightd/rules/internal/simplify"
)

// foldConstants computes once what is the same for every row.
//
//	Filter d < DATE '1995-01-01' + INTERVAL 1 YEAR   =>   Filter d < '1996-01-01'
//
// A constant that fails stays as it is, to fail only if a row reaches it.
// Volatile functions are never constant.
func foldConstants(o *optimizer) bool {
	return o.rewriteExprs(func(e plan.Expr) plan.Expr { return simplify.Fold(e, o.env) })
}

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

// factorOrs takes what every branch of an OR has out of it, where it can become
// a join's key or reach a scan.
//
//	Filter (a = b AND x = 1) OR (a = b AND y = 2)   =>   Filter a = b AND (x = 1 OR y = 2)
//
// A shared condition that can fail stays inside, behind its guards.
func factorOrs(o *optimizer) bool { return o.rewriteExprs(simplify.Factor) }

// rewriteExprs offers each expression of each node to rewrite.
func (o *optimizer) rewriteExprs(rewrite func(plan.Expr) plan.Expr) (changed bool) {
	plan.Walk(o.query.Node, func(n plan.Node) {
		for _, e := range n.Exprs() {
			if _, isCall := (*e).(*plan.Call); isCall && replace(e, rewrite) {
				changed = true
			}
		}
	})
	return changed
}

func replace(slot *plan.Expr, rewrite func(plan.Expr) plan.Expr) (changed bool) {
	before := *slot
	*slot = rewrite(before)
	return *slot != before
}
