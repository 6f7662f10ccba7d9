package decorrelate

import (
	"context"

	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

// RemoveDependentJoins makes each join of a query independent, the innermost first.
func RemoveDependentJoins(ctx context.Context, query *plan.Query) {
	r := remover{current: map[*plan.Column]plan.Expr{}, original: map[*plan.Column]*plan.Column{}}
	r.visit(ctx, &query.Node)
	query.Columns = facts.RenameList(query.Columns, r.current)
}

// remover tracks the columns that a domain's With has hidden. The nodes above,
// which it has yet to visit, know them by their original columns.
type remover struct {
	current  map[*plan.Column]plan.Expr
	original map[*plan.Column]*plan.Column
}

func (r *remover) visit(ctx context.Context, slot *plan.Node) {
	for _, input := range (*slot).Inputs() {
		r.visit(ctx, input)
	}
	facts.Rename(*slot, r.current)
	join, ok := (*slot).(*plan.Join)
	if !ok || !join.Dependent || ctx.Err() != nil {
		return
	}
	left := join.Left
	join.Dependent = false
	*slot = independent(join)
	// A With, if one was made, is below whatever was hoisted over the join.
	var hoisted []plan.Node
	for n := *slot; n != left && n != plan.Node(join); n = *n.Inputs()[0] {
		if with, ok := n.(*plan.With); ok {
			r.readThroughReference(with, hoisted)
			return
		}
		hoisted = append(hoisted, n)
	}
}

// readThroughReference gives a domain's join its left input back, as a
// reference with columns of its own.
func (r *remover) readThroughReference(with *plan.With, above []plan.Node) {
	hidden := with.Definition.Columns
	reference := &plan.Reference{Shared: with.Shared, Columns: plan.FreshColumns(hidden)}
	with.Body.(*plan.Join).Left = reference
	renaming := facts.Renaming(hidden, reference.Columns)
	plan.Walk(with.Body, func(n plan.Node) { above = append(above, n) })
	for _, n := range above {
		facts.Rename(n, renaming)
	}
	for i, column := range hidden {
		if original := r.original[column]; original != nil {
			column = original
		}
		r.current[column], r.original[reference.Columns[i]] = reference.Columns[i], column
	}
}
