package rules

import "slices"

// rule is one pass over a plan.
type rule struct {
	name  string
	apply func(*optimizer) (changed bool)
	// needs, unless zero, skips the pass for a plan with none of these features.
	needs features
	// mandatory marks a pass without which the plan cannot run.
	mandatory bool
}

// pipeline lists the passes in order. A rule runs again where another may have
// made new work for it; nothing loops, so planning time is bounded.
var pipeline = slices.Concat(
	[]rule{
		{name: "subquery_lifting", apply: liftSubqueries, needs: hasSubquery, mandatory: true},
		constantFolding, simplification, orFactoring, keyWidening, markToSemiJoin,
		// Filters go first, so that a domain holds only the rows that pass them.
		filterPushdown.onlyWith(hasDependentJoin),
		{name: "decorrelation", apply: removeDependentJoins, needs: hasDependentJoin, mandatory: true},
	},
	// Bring the plan into one form, however it was written.
	[]rule{
		cteInlining, projectionMerging, unionFlattening, sortRemoval, singleToLeftJoin,
		scalarSubqueryJoin, outerToInnerJoin, filterPushdown,
		constantFolding, simplification, castUnwrapping, emptyRelations, markToSemiJoin, outerToAntiJoin,
	},
	// Derive further filters.
	[]rule{
		cteInlining, impliedFilters, predicateInference, cteFilterPushdown, filterPushdown.onlyWith(hasJoin | hasWith),
		constantFolding.onlyWith(hasWith), simplification.onlyWith(hasWith), emptyRelations.onlyWith(hasWith),
		duplicateMeasures, columnPruning, projectionMerging, limitPushdown, commonSubplans,
	},
	// Arrange the joins by cost. A semi join that has sunk changes the best order.
	[]rule{joinOrdering, semiJoinPushdown, joinOrdering.onlyWith(hasSemiJoin), semiJoinReduction},
	// Decide what each node reads and carries.
	[]rule{commonSubexpressions, subfieldPruning, {name: columnPruning.name, apply: pruneColumnsAndNarrow}, buildSide},
)

// onlyWith returns the rule for a run that matters only to plans with some features.
func (r rule) onlyWith(needs features) rule {
	r.needs = needs
	return r
}
