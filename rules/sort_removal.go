package rules

import (
	"slices"

	"flightd/internal/plan"
)

var sortRemoval = rule{name: "sort_removal", apply: removeSorts, needs: hasJoin | hasAggregate}

// removeSorts drops a sort whose order nothing can see.
//
//	Join                 Join
//	  Scan o        =>     Scan o
//	  Sort name            Scan c
//	    Scan c
//
// It looks at a join's right input, and at the input of a grand total that only
// counts, sums and compares. A sort below a limit stays: it decides the rows.
func removeSorts(o *optimizer) bool {
	return o.rewriteNodes(func(n plan.Node) plan.Node {
		switch n := n.(type) {
		case *plan.Join:
			if n.AsOf == nil && removeSort(&n.Right) {
				return n
			}
		case *plan.Aggregate:
			if len(n.Keys) == 0 && !slices.ContainsFunc(n.Measures, seesOrder) && removeSort(&n.Input) {
				return n
			}
		}
		return nil
	})
}

func seesOrder(m plan.Measure) bool {
	return !slices.Contains([]string{"count", "sum", "avg", "min", "max"}, m.Name)
}

func removeSort(slot *plan.Node) bool {
	switch n := (*slot).(type) {
	case *plan.Sort:
		*slot = n.Input
		removeSort(slot)
		return true
	case *plan.Filter, *plan.Project:
		return removeSort(n.Inputs()[0])
	}
	return false
}
