package subfield

import (
	"slices"

	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Declare sets the subfields of each read's columns to what the query needs.
// It returns the columns of which a client has declared less than that: what
// the query sees of those is not what the table holds.
func Declare(query *plan.Query) (changed bool, restricted plan.ColumnSet) {
	a := analysis{needs: map[*plan.Column]*need{}, wantedKeys: map[*plan.Unnest][]vector.Value{}, restricted: plan.ColumnSet{}}
	for _, column := range query.Columns {
		a.require(column, whole)
	}
	a.visit(query.Node)
	return a.changed, a.restricted
}

// analysis carries needs from the root down, so that a column's need is
// complete by the time that the node which defines it is visited.
type analysis struct {
	needs      map[*plan.Column]*need
	references map[*plan.Shared][]*plan.Reference
	// wantedKeys are the only keys that pass a filter on an unnested entry.
	wantedKeys map[*plan.Unnest][]vector.Value
	restricted plan.ColumnSet
	changed    bool
}

func (a *analysis) visit(n plan.Node) {
	switch n := n.(type) {
	case *plan.Read:
		for i := range n.Columns {
			a.declare(&n.Columns[i])
		}
	case *plan.Project:
		for _, item := range n.Items {
			if item.Expr != plan.Expr(item.Column) {
				a.require(item.Expr, a.needOf(item.Column))
			}
		}
	case *plan.Unnest:
		a.visitUnnest(n)
	case *plan.Union:
		for _, branch := range n.Branches {
			a.passOn(n.Columns, branch.Columns)
		}
	case *plan.Reference:
		if a.references == nil {
			a.references = map[*plan.Shared][]*plan.Reference{}
		}
		a.references[n.Shared] = append(a.references[n.Shared], n)
	case *plan.With:
		a.visit(n.Body)
		for _, reference := range a.references[n.Shared] {
			a.passOn(reference.Columns, n.Definition.Columns)
		}
		a.visit(n.Definition.Node)
		return
	case *plan.Filter:
		if unnest, ok := n.Input.(*plan.Unnest); ok {
			a.wantedKeys[unnest] = wantedKeys(n.Condition, unnest)
		}
		a.require(n.Condition, whole)
	default:
		a.visitOther(n)
	}
	for _, input := range n.Inputs() {
		a.visit(*input)
	}
}

// needOf is never nil: a column that nothing uses is computed all the same.
func (a *analysis) needOf(column *plan.Column) *need {
	if n := a.needs[column]; n != nil {
		return n
	}
	return presence
}

func (a *analysis) passOn(outputs, inputs []*plan.Column) {
	for i, output := range outputs {
		a.require(inputs[i], a.needs[output])
	}
}

// visitOther needs a node's expressions whole, but for the first argument of a
// measure that only counts it or hands it on.
func (a *analysis) visitOther(n plan.Node) {
	partly := map[*plan.Expr]*need{}
	note := func(m *plan.Measure) {
		if len(m.Args) > 0 && m.Args[0].Type().HasParts() {
			partly[&m.Args[0]] = a.needOfArgument(m)
		}
	}
	switch n := n.(type) {
	case *plan.Aggregate:
		for i := range n.Measures {
			note(&n.Measures[i])
		}
	case *plan.Window:
		for i := range n.Calls {
			note(&n.Calls[i].Measure)
		}
	}
	for _, e := range n.Exprs() {
		if wanted := partly[e]; wanted != nil {
			a.require(*e, wanted)
		} else {
			a.require(*e, whole)
		}
	}
	for _, relation := range plan.Relations(n) {
		for _, column := range relation.Columns {
			a.require(column, whole)
		}
	}
}

func (a *analysis) needOfArgument(m *plan.Measure) *need {
	if m.Distinct {
		return whole
	}
	switch m.Name {
	case "count":
		return presence
	case "any_value", "first", "last", "arg_min", "arg_max", "first_value", "last_value", "nth_value", "lag", "lead":
		return a.needOf(m.Column)
	case "list":
		return merge(&need{}, a.needOf(m.Column).element())
	}
	return whole
}

func (a *analysis) visitUnnest(unnest *plan.Unnest) {
	for _, list := range unnest.Lists {
		element := a.needs[list.Column]
		if !list.Column.Type().HasParts() {
			element = whole
		}
		if wanted := a.wantedKeys[unnest]; wanted != nil {
			a.requireEntries(list.Expr.(*plan.Call), wanted, element)
		} else {
			a.require(list.Expr, everyElement(element))
		}
	}
}

func (a *analysis) declare(column *plan.ReadColumn) {
	needed := a.needs[column.Column]
	if needed == nil {
		return
	}
	needed = needed.normalized(column.Column.Type())
	if column.Subfields != nil && !needOfPaths(column.Subfields).covers(needed) {
		a.restricted[column.Column] = true
		return
	}
	if needed.whole {
		return
	}
	paths := needed.appendPaths(nil, nil)
	same := func(p, q plan.Path) bool { return len(p) == len(q) && p.HasPrefix(q) }
	if !slices.EqualFunc(paths, column.Subfields, same) {
		column.Subfields, a.changed = paths, true
	}
}
