package rules

import (
	"slices"

	"flightd/internal/plan"
	"flightd/rules/internal/facts"
	"flightd/rules/internal/simplify"
)

var cteFilterPushdown = rule{name: "cte_filter_pushdown", apply: filterCTEs, needs: hasWith}

// filterCTEs has a shared definition keep only the rows that some reference wants.
//
//	With c                    With c
//	  Aggregate by y            Filter y IN (1, 2)
//	  Join                        Aggregate by y
//	    Filter y = 1       =>   Join
//	      Reference c             (as before)
//	    Filter y = 2
//	      Reference c
//
// One reference without a filter wants every row.
func filterCTEs(o *optimizer) bool {
	type use struct {
		reference *plan.Reference
		condition plan.Expr
	}
	uses := map[*plan.Shared][]use{}
	conditions := map[plan.Node]plan.Expr{}
	plan.Walk(o.query.Node, func(n plan.Node) {
		switch n := n.(type) {
		case *plan.Filter:
			conditions[n.Input] = n.Condition
		case *plan.Reference:
			uses[n.Shared] = append(uses[n.Shared], use{n, conditions[n]})
		}
	})
	return o.rewriteNodes(func(n plan.Node) plan.Node {
		with, ok := n.(*plan.With)
		if !ok || len(uses[with.Shared]) == 0 {
			return nil
		}
		var wanted []plan.Expr
		for _, u := range uses[with.Shared] {
			movable := slices.DeleteFunc(plan.Conjuncts(u.condition), func(e plan.Expr) bool { return !plan.IsMovable(e) })
			wanted = append(wanted, plan.Substitute(plan.And(movable...), facts.Renaming(u.reference.Columns, with.Definition.Columns)))
		}
		filters := plan.Conjuncts(simplify.AnyOf(wanted))
		if len(filters) == 0 {
			return nil
		}
		with.Definition.Node = plan.Where(with.Definition.Node, withColumnFilters(filters)...)
		return with
	})
}

// withColumnFilters adds what each OR over several columns says of one alone,
// since that may pass an aggregate or reach a scan where the whole cannot.
func withColumnFilters(conditions []plan.Expr) (all []plan.Expr) {
	for _, condition := range conditions {
		if uses := plan.Uses(condition); len(uses) > 1 {
			for _, column := range uses.Sorted() {
				all = append(all, simplify.Implied(condition, func(e plan.Expr) bool { return plan.Uses(e).Within(plan.SetOf(column)) }))
			}
		}
	}
	return append(all, conditions...)
}
