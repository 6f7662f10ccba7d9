package rules

import (
	"slices"

	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

var emptyRelations = rule{name: "empty_relations", apply: foldEmptyRelations}

// foldEmptyRelations removes work that can give no rows.
//
//	Join
//	  Scan a          =>   Values rows=0
//	  Filter FALSE
//	    Scan b
//
// It stops at an aggregate without keys, which has a row all the same.
func foldEmptyRelations(o *optimizer) bool {
	return o.rewriteNodes(func(n plan.Node) plan.Node {
		if givesNoRows(n) {
			return &plan.Values{Columns: facts.Outputs(n)}
		}
		switch n := n.(type) {
		case *plan.Join:
			return withoutEmptyInput(n)
		case *plan.Union:
			return withoutEmptyBranches(n)
		}
		return nil
	})
}

func isNeverTrue(condition plan.Expr) bool {
	return slices.ContainsFunc(plan.Conjuncts(condition), func(e plan.Expr) bool {
		_, isLiteral := e.(*plan.Literal)
		return isLiteral
	})
}

func givesNoRows(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Filter:
		return facts.IsEmpty(n.Input) || isNeverTrue(n.Condition)
	case *plan.Limit:
		return facts.IsEmpty(n.Input) || n.Count == 0
	case *plan.Project, *plan.Sort, *plan.Window, *plan.Unnest:
		return facts.IsEmpty(*n.Inputs()[0])
	case *plan.Aggregate:
		hasTotal := len(n.Keys) == 0 || slices.ContainsFunc(n.Sets, func(set []int) bool { return len(set) == 0 })
		return facts.IsEmpty(n.Input) && !hasTotal
	case *plan.With:
		return facts.IsEmpty(n.Body)
	case *plan.Union:
		return !slices.ContainsFunc(n.Branches, func(branch plan.Relation) bool { return !facts.IsEmpty(branch.Node) })
	case *plan.Join:
		noLeft, noRight := facts.IsEmpty(n.Left), facts.IsEmpty(n.Right)
		switch n.Kind {
		case plan.InnerJoin, plan.SemiJoin:
			return noLeft || noRight || isNeverTrue(n.Condition)
		case plan.RightJoin:
			return noRight
		case plan.FullJoin:
			return noLeft && noRight
		}
		return noLeft
	}
	return false
}

func withoutEmptyInput(join *plan.Join) plan.Node {
	keepsRight := join.Kind == plan.RightJoin || join.Kind == plan.FullJoin
	switch {
	case keepsRight && facts.IsEmpty(join.Left):
		return withNulls(join.Right, facts.Outputs(join.Left))
	case !facts.IsEmpty(join.Right) && (keepsRight || !isNeverTrue(join.Condition)):
		return nil
	case join.Kind == plan.AntiJoin:
		return join.Left
	case join.Kind == plan.MarkJoin:
		return plan.Extend(join.Left, plan.Assignment{Column: join.Mark, Expr: plan.False})
	}
	return withNulls(join.Left, facts.Outputs(join.Right))
}

func withoutEmptyBranches(union *plan.Union) plan.Node {
	before := len(union.Branches)
	union.Branches = slices.DeleteFunc(union.Branches, func(branch plan.Relation) bool { return facts.IsEmpty(branch.Node) })
	switch len(union.Branches) {
	case 1:
		return renamed(union.Branches[0], union.Columns)
	case before:
		return nil
	}
	return union
}
