package rules

import (
	"context"

	"flightd/internal/function"
	"flightd/internal/plan"
)

// optimizer is what the rules share while they work on one query.
type optimizer struct {
	ctx   context.Context
	query *plan.Query
	env   *function.Env
	has   features
	// err is set by a mandatory pass that cannot do its work.
	err error
}

// rewriteNodes offers each node to rewrite, inputs first. rewrite returns what
// takes the node's place, which may be the node itself, or nil for no change.
func (o *optimizer) rewriteNodes(rewrite func(plan.Node) plan.Node) (changed bool) {
	var visit func(slot *plan.Node)
	visit = func(slot *plan.Node) {
		for _, input := range (*slot).Inputs() {
			visit(input)
		}
		if o.ctx.Err() != nil {
			return
		}
		if replacement := rewrite(*slot); replacement != nil {
			*slot, changed = replacement, true
		}
	}
	visit(&o.query.Node)
	return changed
}

// rewriteJoins is rewriteNodes for joins alone.
func (o *optimizer) rewriteJoins(rewrite func(*plan.Join) plan.Node) (changed bool) {
	return o.rewriteNodes(func(n plan.Node) plan.Node {
		if join, ok := n.(*plan.Join); ok {
			return rewrite(join)
		}
		return nil
	})
}

// rewriteExprs offers each expression of each node to rewrite.
func (o *optimizer) rewriteExprs(rewrite func(plan.Expr) plan.Expr) (changed bool) {
	plan.Walk(o.query.Node, func(n plan.Node) {
		for _, e := range n.Exprs() {
			if _, isCall := (*e).(*plan.Call); isCall && replace(e, rewrite) {
				changed = true
			}
		}
	})
	return changed
}

// replace rewrites the expression in a slot.
func replace(slot *plan.Expr, rewrite func(plan.Expr) plan.Expr) (changed bool) {
	before := *slot
	*slot = rewrite(before)
	return *slot != before
}
