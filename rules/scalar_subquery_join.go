package rules

import (
	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

var scalarSubqueryJoin = rule{name: "scalar_subquery_join", apply: joinScalarSubqueries, needs: hasOuterJoin}

// joinScalarSubqueries makes an uncorrelated scalar subquery in a filter a table
// of one row, which is then ordered with the other joins and may come first.
//
//	Filter c.land = v        Filter c.land = v
//	  SingleJoin               CrossJoin
//	    Join (o, c)       =>     Join (o, c)
//	    Scan r                   SingleJoin
//	                               Values rows=1
//	                               Scan r
//
// A second row is then an error even if the other joins give none. So it leaves
// a subquery that has a guard, and one without a join to go ahead of.
func joinScalarSubqueries(o *optimizer) bool {
	return o.rewriteNodes(func(n plan.Node) plan.Node {
		filter, ok := n.(*plan.Filter)
		if !ok {
			return nil
		}
		join, ok := filter.Input.(*plan.Join)
		if !ok || join.Kind != plan.SingleJoin || !plan.IsTrue(join.Condition) || !isInnerJoin(join.Left) {
			return nil
		}
		join.Kind = plan.InnerJoin
		join.Right = &plan.Join{Kind: plan.SingleJoin, Left: plan.OneRow(), Right: join.Right, Condition: plan.True}
		return filter
	})
}

// isInnerJoin reports whether n is an inner join, perhaps under filters.
func isInnerJoin(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Filter:
		return isInnerJoin(n.Input)
	case *plan.Join:
		return facts.IsPlainInner(n)
	}
	return false
}
