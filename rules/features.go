package rules

import "flightd/internal/plan"

// features is a set of things that occur in a plan. Most plans have few, and
// skip most passes.
type features uint16

const (
	hasSubquery features = 1 << iota
	hasDependentJoin
	hasJoin
	hasSemiJoin  // or an anti or mark join
	hasOuterJoin // or a single join
	hasAggregate
	hasLimit
	hasUnion
	hasWith
	hasNested // a table has a list, a struct or a map
)

func featuresOf(root plan.Node) (has features) {
	plan.Walk(root, func(n plan.Node) {
		has |= featuresOfNode(n)
		for _, e := range n.Exprs() {
			plan.Contains(*e, func(part plan.Expr) bool {
				if _, ok := part.(*plan.Subquery); ok {
					has |= hasSubquery
				}
				return false
			})
		}
	})
	return has
}

func featuresOfNode(n plan.Node) features {
	switch n := n.(type) {
	case *plan.Join:
		has := hasJoin
		if n.Dependent {
			has |= hasDependentJoin
		}
		if !n.Kind.KeepsRight() {
			return has | hasSemiJoin
		}
		if n.Kind != plan.InnerJoin {
			return has | hasOuterJoin
		}
		return has
	case *plan.Aggregate:
		return hasAggregate
	case *plan.Limit:
		return hasLimit
	case *plan.Union:
		return hasUnion
	case *plan.With:
		return hasWith
	case *plan.Read:
		for _, column := range n.Columns {
			if column.Column.Type().HasParts() {
				return hasNested
			}
		}
	}
	return 0
}
