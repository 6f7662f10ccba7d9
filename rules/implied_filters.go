package rules

import (
	"flightd/internal/plan"
	"flightd/rules/internal/facts"
	"flightd/rules/internal/simplify"
)

var impliedFilters = rule{name: "implied_filters", apply: addImpliedFilters, needs: hasJoin}

// addImpliedFilters finds what an OR over several inputs of a join says about
// each of them alone.
//
//	Join (a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4)      Join (the same)
//	  Scan a                                             =>    Filter a.x IN (1, 3)
//	  Scan b                                                     Scan a
//	                                                           Filter b.y IN (2, 4)
//	                                                             Scan b
//
// It adds nothing for an input that one branch does not mention, nor below an
// outer or anti join, whose unmatched rows count.
func addImpliedFilters(o *optimizer) bool {
	return o.rewriteJoins(func(join *plan.Join) plan.Node {
		if !facts.IsPlainInner(join) && join.Kind != plan.SemiJoin {
			return nil
		}
		changed := false
		for _, condition := range plan.Conjuncts(join.Condition) {
			if _, ok := plan.AsCall(condition, plan.FuncOr); ok {
				changed = filterInputs(&join.Left, condition) || changed
				changed = filterInputs(&join.Right, condition) || changed
			}
		}
		if changed {
			return join
		}
		return nil
	})
}

// filterInputs filters each input of a group of inner joins by what a condition implies.
func filterInputs(slot *plan.Node, condition plan.Expr) (changed bool) {
	if join, ok := (*slot).(*plan.Join); ok && facts.IsPlainInner(join) {
		changed = filterInputs(&join.Left, condition)
		return filterInputs(&join.Right, condition) || changed
	}
	columns := facts.OutputSet(*slot)
	implied := simplify.Implied(condition, func(e plan.Expr) bool { return plan.IsMovable(e) && plan.Uses(e).Within(columns) })
	if !facts.UsesAny(implied, columns) {
		return false
	}
	*slot = plan.Where(*slot, implied)
	return true
}
