package rules

import (
	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

var singleToLeftJoin = rule{name: "single_to_left_join", apply: convertSingleJoins, needs: hasOuterJoin}

// convertSingleJoins drops the check for a scalar subquery's second row where
// there can be none, which frees the join to move.
//
//	SingleJoin o.c = k            LeftJoin o.c = k
//	  Scan o                 =>     Scan o
//	  Aggregate by k                Aggregate by k
//
// The proof must come from the plan. Statistics are never enough.
func convertSingleJoins(o *optimizer) bool {
	return o.rewriteJoins(func(join *plan.Join) plan.Node {
		switch {
		case join.Kind != plan.SingleJoin || !facts.MatchesAtMostOne(join):
			return nil
		case facts.IsOrdered(join.Left): // other joins may lose the order
			return nil
		case plan.IsTrue(join.Condition) && facts.ExactlyOneRow(join.Right):
			join.Kind = plan.InnerJoin
		default:
			join.Kind = plan.LeftJoin
		}
		return join
	})
}
