package rules

import (
	"maps"
	"slices"

	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

var filterPushdown = rule{name: "filter_pushdown", apply: pushFilters}

// pushFilters moves each condition as near to the scans as it can go. One that
// needs both inputs of an inner join becomes that join's condition.
//
//	Filter o.c = c.id AND c.n = 1      Join o.c = c.id
//	  CrossJoin                    =>    Scan o
//	    Scan o                           Filter c.n = 1
//	    Scan c                             Scan c
//
// It stops at a limit, and at the side of an outer join that is padded with
// NULLs. A condition that can fail never passes another condition, a join or
// anything else that keeps rows from it; a volatile one does not move.
func pushFilters(o *optimizer) bool {
	var p filterPusher
	o.query.Node = p.push(o.query.Node, nil)
	return p.changed
}

type filterPusher struct {
	changed bool
	// outer is what the enclosing dependent joins supply. Conditions that use
	// it stay where they are, for decorrelation to find.
	outer plan.ColumnSet
}

// push returns n filtered by conditions, each guarded by those before it.
func (p *filterPusher) push(n plan.Node, conditions []plan.Expr) plan.Node {
	var below, above []plan.Expr
	switch n := n.(type) {
	case *plan.Filter:
		p.changed = p.changed || len(conditions) > 0
		return p.push(n.Input, append(plan.Conjuncts(n.Condition), conditions...))
	case *plan.Join:
		return p.pushIntoJoin(n, conditions)
	case *plan.Union:
		return p.pushIntoUnion(n, conditions)
	case *plan.With:
		n.Definition.Node = p.push(n.Definition.Node, nil)
		below, above = p.split(conditions, keepsRows, unchanged)
		n.Body = p.push(n.Body, below)
		return plan.Where(n, above...)
	}
	if len(conditions) > 0 {
		below, above = p.splitAt(n, conditions)
	}
	for _, input := range n.Inputs() {
		*input = p.push(*input, below)
	}
	return plan.Where(n, above...)
}

// splitAt tells which conditions can pass a node with one input.
func (p *filterPusher) splitAt(n plan.Node, conditions []plan.Expr) (below, above []plan.Expr) {
	switch n := n.(type) {
	case *plan.Sort:
		return p.split(conditions, keepsRows, unchanged)
	case *plan.Project:
		return p.split(conditions, keepsRows, inliner(n.Items))
	case *plan.Aggregate:
		keys := facts.KeysOfEverySet(n)
		if len(keys) == 0 {
			break
		}
		return p.split(conditions, keepsRows, inliner(keys))
	case *plan.Window:
		return p.split(conditions, keepsRows, func(e plan.Expr) (plan.Expr, bool) {
			return e, facts.DeterminedBy(e, n.Partition)
		})
	case *plan.Unnest:
		added := plan.SetOf(plan.Defined(n)...)
		return p.split(conditions, rowEffect(n.Outer), func(e plan.Expr) (plan.Expr, bool) {
			return e, !facts.UsesAny(e, added)
		})
	}
	return nil, conditions
}

// rowEffect tells whether every value that enters a node also leaves it. If
// not, the node guards what is above it.
type rowEffect bool

const keepsRows rowEffect = true

func unchanged(e plan.Expr) (plan.Expr, bool) { return e, true }

// split separates the conditions that may pass a node, translated, from the rest.
func (p *filterPusher) split(conditions []plan.Expr, effect rowEffect, translate translation) (below, above []plan.Expr) {
	for _, condition := range conditions {
		translated, ok := translate(condition)
		if ok && p.mayMove(translated, effect != keepsRows || len(above) > 0) {
			below, p.changed = append(below, translated), true
		} else {
			above = append(above, condition)
		}
	}
	return below, above
}

// mayMove reports whether a condition may go down, given whether that takes it
// past something that guards it.
func (p *filterPusher) mayMove(e plan.Expr, passesGuard bool) bool {
	if facts.UsesAny(e, p.outer) {
		return false
	}
	return plan.IsMovable(e) || !passesGuard && !plan.IsVolatile(e)
}

func (p *filterPusher) pushIntoUnion(union *plan.Union, conditions []plan.Expr) plan.Node {
	below, above := p.split(conditions, keepsRows, unchanged)
	for i := range union.Branches {
		branch := &union.Branches[i]
		var renamed []plan.Expr
		if len(below) > 0 {
			renamed = plan.Conjuncts(plan.Substitute(plan.And(below...), facts.Renaming(union.Columns, branch.Columns)))
		}
		branch.Node = p.push(branch.Node, renamed)
	}
	return plan.Where(union, above...)
}

// joinConditions is where the conditions of and above a join end up.
type joinConditions struct{ left, right, join, above []plan.Expr }

func (p *filterPusher) pushIntoJoin(join *plan.Join, conditions []plan.Expr) plan.Node {
	sides := facts.SidesOf(join)
	var to joinConditions
	if facts.IsPlainInner(join) {
		to = p.routeInner(join, sides, conditions)
	} else {
		to = p.routeOther(join, sides, conditions)
	}
	join.Condition = plan.And(to.join...)
	join.Left = p.push(join.Left, to.left)
	enclosing := p.outer
	if join.Dependent {
		p.outer = facts.OutputSet(join.Left)
		maps.Copy(p.outer, enclosing)
	}
	join.Right = p.push(join.Right, to.right)
	p.outer = enclosing
	return plan.Where(join, to.above...)
}

// routeInner treats an inner join as a filter on a cross product.
func (p *filterPusher) routeInner(join *plan.Join, sides facts.Sides, conditions []plan.Expr) (to joinConditions) {
	own := plan.Conjuncts(join.Condition)
	for i, e := range slices.Concat(own, conditions) {
		side, isOwn := sides.Of(e), i < len(own)
		switch {
		case side <= facts.Left && p.mayMove(e, len(to.left) < i):
			to.left = append(to.left, e)
		case side == facts.Right && p.mayMove(e, len(to.right) < i):
			to.right = append(to.right, e)
		case isOwn:
			to.join = append(to.join, e)
			continue
		case side == facts.Both && p.mayMove(e, len(to.above) > 0):
			to.join = append(to.join, e)
		default:
			to.above = append(to.above, e)
			continue
		}
		p.changed = true
	}
	return to
}

// routeOther moves filters to an input whose rows pass through as they are,
// and the join's own conditions to an input whose unmatched rows do not matter.
func (p *filterPusher) routeOther(join *plan.Join, sides facts.Sides, conditions []plan.Expr) (to joinConditions) {
	kind := join.Kind
	switch {
	case kind == plan.FullJoin || kind == plan.RightJoin && join.AsOf != nil:
		to.above = conditions
	case kind == plan.RightJoin:
		to.right, to.above = p.split(conditions, rowEffect(!join.Dependent), func(e plan.Expr) (plan.Expr, bool) {
			return e, sides.Of(e) == facts.Right
		})
	default:
		to.left, to.above = p.split(conditions, rowEffect(facts.KeepsEveryLeftRow(join)), func(e plan.Expr) (plan.Expr, bool) {
			return e, sides.Of(e) <= facts.Left
		})
	}
	dropsLeft := kind == plan.InnerJoin || kind == plan.RightJoin || kind == plan.SemiJoin
	dropsRight := kind != plan.RightJoin && kind != plan.FullJoin
	for _, e := range plan.Conjuncts(join.Condition) {
		side := sides.Of(e)
		switch {
		case side == facts.Left && dropsLeft && p.mayMove(e, true):
			to.left, p.changed = append(to.left, e), true
		case side&facts.Left == 0 && dropsRight && p.mayMove(e, true):
			to.right, p.changed = append(to.right, e), true
		default:
			to.join = append(to.join, e)
		}
	}
	return to
}
