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

var (
	buildSide            = rule{name: "build_side", apply: chooseBuildSides, needs: hasJoin}
	castUnwrapping       = rule{name: "cast_unwrapping", apply: unwrapCasts}
	columnPruning        = rule{name: "column_pruning", apply: pruneColumns}
	commonSubplans       = rule{name: "common_subplans", apply: shareSubplans, needs: hasAggregate}
	commonSubexpressions = rule{name: "common_subexpressions", apply: shareSubexpressions}
	constantFolding      = rule{name: "constant_folding", apply: foldConstants}
	cteFilterPushdown    = rule{name: "cte_filter_pushdown", apply: filterCTEs, needs: hasWith}
	cteInlining          = rule{name: "cte_inlining", apply: inlineCTEs, needs: hasWith}
	duplicateMeasures    = rule{name: "duplicate_measures", apply: mergeMeasures, needs: hasAggregate}
	emptyRelations       = rule{name: "empty_relations", apply: foldEmptyRelations}
	filterPushdown       = rule{name: "filter_pushdown", apply: pushFilters}
	impliedFilters       = rule{name: "implied_filters", apply: addImpliedFilters, needs: hasJoin}
	joinOrdering         = rule{name: "join_ordering", apply: orderJoins, needs: hasJoin}
	keyWidening          = rule{name: "key_widening", apply: widenKeys, needs: hasJoin}
	limitPushdown        = rule{name: "limit_pushdown", apply: pushLimits, needs: hasLimit | hasSemiJoin}
	markToSemiJoin       = rule{name: "mark_to_semi_join", apply: convertMarkJoins, needs: hasSemiJoin}
	orFactoring          = rule{name: "or_factoring", apply: factorOrs}
	outerToAntiJoin      = rule{name: "outer_to_anti_join", apply: convertUnmatchedRows, needs: hasOuterJoin}
	outerToInnerJoin     = rule{name: "outer_to_inner_join", apply: strengthenOuterJoins, needs: hasOuterJoin}
	predicateInference   = rule{name: "predicate_inference", apply: inferPredicates, needs: hasJoin}
	projectionMerging    = rule{name: "projection_merging", apply: mergeProjections}
	scalarSubqueryJoin   = rule{name: "scalar_subquery_join", apply: joinScalarSubqueries, needs: hasOuterJoin}
	semiJoinPushdown     = rule{name: "semi_join_pushdown", apply: pushSemiJoins, needs: hasSemiJoin | hasOuterJoin}
	semiJoinReduction    = rule{name: "semi_join_reduction", apply: reduceBySemiJoins, needs: hasJoin}
	simplification       = rule{name: "simplification", apply: simplifyExpressions}
	singleToLeftJoin     = rule{name: "single_to_left_join", apply: convertSingleJoins, needs: hasOuterJoin}
	sortRemoval          = rule{name: "sort_removal", apply: removeSorts, needs: hasJoin | hasAggregate}
	subfieldPruning      = rule{name: "subfield_pruning", apply: pruneSubfields, needs: hasNested}
	unionFlattening      = rule{name: "union_flattening", apply: flattenUnions, needs: hasUnion}
)

// onlyWith returns the rule for a run that matters only to plans with some features.
func (r rule) onlyWith(needs features) rule {
	r.needs = needs
	return r
}
