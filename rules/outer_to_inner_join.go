package rules

import (
	"slices"

	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

var outerToInnerJoin = rule{name: "outer_to_inner_join", apply: strengthenOuterJoins, needs: hasOuterJoin}

// strengthenOuterJoins stops a join from padding rows with NULLs that a
// condition above would only drop again.
//
//	Filter c.n > 0         Filter c.n > 0
//	  LeftJoin        =>     Join
//	    Scan o                 Scan o
//	    Scan c                 Scan c
//
// It leaves the join if the condition can accept NULL, as IS NULL and COALESCE
// can, or if a limit or a window stands between them.
func strengthenOuterJoins(o *optimizer) bool { return strengthen(o.query.Node, nil) }

// strengthen is given conditions without which a row of n cannot matter.
func strengthen(n plan.Node, required []plan.Expr) (changed bool) {
	switch n := n.(type) {
	case *plan.Join:
		return strengthenJoin(n, required)
	case *plan.Filter:
		required = append(plan.Conjuncts(n.Condition), required...)
	case *plan.Project:
		required = translated(required, n.Items)
	case *plan.Aggregate:
		required = translated(required, facts.KeysOfEverySet(n))
	case *plan.Sort, *plan.Unnest:
	default:
		required = nil
	}
	for _, input := range n.Inputs() {
		changed = strengthen(*input, required) || changed
	}
	return changed
}

func translated(conditions []plan.Expr, items []plan.Assignment) (below []plan.Expr) {
	if len(conditions) == 0 {
		return nil
	}
	translate := inliner(items)
	for _, condition := range conditions {
		if e, ok := translate(condition); ok {
			below = append(below, e)
		}
	}
	return below
}

func strengthenJoin(join *plan.Join, required []plan.Expr) bool {
	rejects := func(input plan.Node) bool {
		columns := facts.OutputSet(input)
		return slices.ContainsFunc(required, func(e plan.Expr) bool { return facts.RejectsNulls(e, columns) })
	}
	before := join.Kind
	if (join.Kind == plan.LeftJoin || join.Kind == plan.FullJoin) && rejects(join.Right) {
		join.Kind = map[plan.JoinKind]plan.JoinKind{plan.LeftJoin: plan.InnerJoin, plan.FullJoin: plan.RightJoin}[join.Kind]
	}
	if (join.Kind == plan.RightJoin || join.Kind == plan.FullJoin) && rejects(join.Left) {
		join.Kind = map[plan.JoinKind]plan.JoinKind{plan.RightJoin: plan.InnerJoin, plan.FullJoin: plan.LeftJoin}[join.Kind]
	}
	changed := join.Kind != before
	if join.Kind == plan.RightJoin && join.AsOf == nil {
		// The other rules then have one kind fewer to know.
		join.Kind, join.Left, join.Right, changed = plan.LeftJoin, join.Right, join.Left, true
	}
	own := plan.Conjuncts(join.Condition)
	left, right := required, own
	switch {
	case join.Kind == plan.FullJoin || join.AsOf != nil:
		left, right = nil, nil
	case join.Kind == plan.InnerJoin || join.Kind == plan.SemiJoin:
		left = slices.Concat(own, required)
		right = left
	}
	changed = strengthen(join.Left, left) || changed
	return strengthen(join.Right, right) || changed
}
