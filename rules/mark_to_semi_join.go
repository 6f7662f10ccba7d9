package rules

import (
	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

var markToSemiJoin = rule{name: "mark_to_semi_join", apply: convertMarkJoins, needs: hasSemiJoin}

// convertMarkJoins turns a mark join whose mark is filtered on into a semi or
// an anti join, which can move and can filter a scan.
//
//	Filter NOT mark               AntiJoin o.id = r.id
//	  MarkJoin o.id = r.id   =>     Scan o
//	    Scan o                      Scan r
//	    Scan r
//
// A mark inside OR or CASE stays. NOT IN keeps its test apart from the
// condition, since one NULL on the right leaves no rows at all.
func convertMarkJoins(o *optimizer) bool {
	var uses map[*plan.Column]int
	return o.rewriteNodes(func(n plan.Node) plan.Node {
		switch n := n.(type) {
		case *plan.Join:
			if mergeTest(n) {
				return n
			}
		case *plan.Filter:
			if join, ok := n.Input.(*plan.Join); ok && join.Kind == plan.MarkJoin {
				if uses == nil {
					uses = facts.CountUses(o.query)
				}
				return convertMarkJoin(n, join, uses[join.Mark] > 1)
			}
		}
		return nil
	})
}

func convertMarkJoin(filter *plan.Filter, join *plan.Join, markIsUsed bool) plan.Node {
	mark, conditions := join.Mark, plan.Conjuncts(filter.Condition)
	for i, condition := range conditions {
		value := plan.True
		switch {
		case condition == plan.Expr(mark):
			join.Kind = plan.SemiJoin
		case plan.Not(condition) == plan.Expr(mark):
			join.Kind, value = plan.AntiJoin, plan.False
		default:
			continue
		}
		join.Mark = nil
		mergeTest(join)
		var result plan.Node = join
		if markIsUsed {
			result = plan.Extend(join, plan.Assignment{Column: mark, Expr: value})
		}
		return plan.Where(result, append(conditions[:i], conditions[i+1:]...)...)
	}
	return nil
}

// mergeTest makes a semi join's test part of its condition: there, NULL and
// FALSE both drop the row.
func mergeTest(join *plan.Join) bool {
	if join.Kind != plan.SemiJoin || join.Test == nil {
		return false
	}
	join.Condition, join.Test = plan.And(join.Condition, join.Test), nil
	return true
}
