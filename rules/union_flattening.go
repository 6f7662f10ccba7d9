package rules

import "flightd/internal/plan"

var unionFlattening = rule{name: "union_flattening", apply: flattenUnions, needs: hasUnion}

// flattenUnions makes one union of a union of unions.
//
//	Union             Union
//	  Union      =>     Scan a
//	    Scan a          Scan b
//	    Scan b          Scan c
//	  Scan c
//
// It stops at any node between the two, such as the DISTINCT of a plain UNION.
func flattenUnions(o *optimizer) (changed bool) {
	plan.Walk(o.query.Node, func(n plan.Node) {
		if union, ok := n.(*plan.Union); ok {
			var branches []plan.Relation
			for _, branch := range union.Branches {
				branches = appendBranches(branches, branch)
			}
			changed = changed || len(branches) != len(union.Branches)
			union.Branches = branches
		}
	})
	return changed
}

func appendBranches(branches []plan.Relation, relation plan.Relation) []plan.Relation {
	union, ok := relation.Node.(*plan.Union)
	if !ok {
		return append(branches, relation)
	}
	positionOf := plan.Positions(union.Columns)
	positions := make([]int, len(relation.Columns))
	for i, column := range relation.Columns {
		positions[i] = positionOf[column]
	}
	for _, branch := range union.Branches {
		branches = appendBranches(branches, plan.Relation{Node: branch.Node, Columns: pick(branch.Columns, positions)})
	}
	return branches
}
