package decorrelate

import (
	"slices"

	"flightd/internal/function/aggregate"
	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

// independent returns a plan that does what a join does, although its right
// input uses columns of its left. The inputs must have no dependent joins.
//
// It tries three ways, cheapest first: to move the top of the right input above
// the join, to turn the correlation into the join's condition, and to join the
// right input with a domain.
func independent(join *plan.Join) plan.Node {
	outer := plan.SetOf(correlation(join.Left, join.Right)...)
	if len(outer) == 0 {
		return join
	}
	if hoisted := hoist(join, outer); hoisted != nil {
		return hoisted
	}
	if p := (puller{outer}); p.shapeOf(join.Right) != blocked {
		p.pullInto(join, join.Right)
		return join
	}
	return joinWithDomain(join)
}

// hoist takes the right input's top node out of the way, or returns nil.
func hoist(join *plan.Join, outer plan.ColumnSet) plan.Node {
	if join.AsOf != nil {
		return nil
	}
	switch join.Kind {
	case plan.InnerJoin:
		return hoistOverInner(join, outer)
	case plan.LeftJoin, plan.SingleJoin:
		return hoistOverLeft(join, outer)
	case plan.SemiJoin, plan.AntiJoin, plan.MarkJoin:
		if !absorb(join) {
			return nil
		}
		return independent(join)
	}
	return nil
}

func hoistOverInner(join *plan.Join, outer plan.ColumnSet) plan.Node {
	condition, left := join.Condition, facts.Outputs(join.Left)
	below := func(right plan.Node) plan.Node {
		join.Right, join.Condition = right, plan.True
		if values, ok := right.(*plan.Values); ok && len(values.Rows) == 1 && len(values.Columns) == 0 {
			return join.Left
		}
		return independent(join)
	}
	var result plan.Node
	switch right := join.Right.(type) {
	case *plan.Project:
		result = &plan.Project{Input: below(right.Input), Items: append(plan.Keep(left...), right.Items...)}
	case *plan.Filter:
		result = &plan.Filter{Input: below(right.Input), Condition: right.Condition}
	case *plan.Unnest:
		right.Input = below(right.Input)
		result = right
	case *plan.Values:
		if len(right.Rows) != 1 {
			return nil
		}
		result = below(valuesAsUnion(right))
	case *plan.Aggregate:
		if !facts.ExactlyOneRow(right) || (puller{outer}).shapeOfGrouped(right) == blocked {
			return nil
		}
		result = joinTotals(join, right, outer)
	default:
		return nil
	}
	return plan.Where(result, condition)
}

// joinTotals joins an aggregate without keys as one that is grouped by the
// correlation. A left row without a group gets the measures of no rows.
func joinTotals(join *plan.Join, totals *plan.Aggregate, outer plan.ColumnSet) plan.Node {
	items := plan.Keep(facts.Outputs(join.Left)...)
	join.Kind, join.Condition = plan.LeftJoin, plan.True
	puller{outer}.pullInto(join, totals)
	return &plan.Project{Input: join, Items: append(items, defaultMeasures(totals)...)}
}

// defaultMeasures prepares an aggregate for the padded side of an outer join.
// The items, above that join, define its measures, with their values for no
// rows in place of the padding. Without them count(*) would be NULL.
func defaultMeasures(totals *plan.Aggregate) (items []plan.Assignment) {
	for i, measure := range totals.Measures {
		item := plan.Assignment{Column: measure.Column, Expr: measure.Column}
		if empty := aggregate.OfNoRows(measure); !empty.Null {
			totals.Measures[i].Column = measure.Column.Fresh()
			item.Expr = coalesce(totals.Measures[i].Column, plan.Constant(empty))
		}
		items = append(items, item)
	}
	return items
}

func hoistOverLeft(join *plan.Join, outer plan.ColumnSet) plan.Node {
	if filterList(join, outer); !plan.IsTrue(join.Condition) {
		return nil
	}
	if facts.ExactlyOneRow(join.Right) {
		join.Kind = plan.InnerJoin
		return independent(join)
	}
	switch right := join.Right.(type) {
	case *plan.Sort:
		join.Right = right.Input
		return independent(join)
	case *plan.Unnest:
		if join.Kind == plan.LeftJoin && facts.ExactlyOneRow(right.Input) {
			join.Right = right.Input
			right.Input, right.Outer = independent(join), true
			return right
		}
	case *plan.Project:
		return hoistProjection(join, right, outer)
	}
	return nil
}

// filterList moves the conditions of a left join with an unnested list into
// the list, which lets the join become an outer unnest.
func filterList(join *plan.Join, outer plan.ColumnSet) {
	right, condition := join.Right, join.Condition
	if filter, ok := right.(*plan.Filter); ok {
		right, condition = filter.Input, plan.And(filter.Condition, condition)
	}
	unnest, ok := right.(*plan.Unnest)
	if !ok || join.Kind != plan.LeftJoin || plan.IsTrue(condition) ||
		len(unnest.Lists) != 1 || unnest.Ordinal != nil || unnest.Outer || !facts.ExactlyOneRow(unnest.Input) {
		return
	}
	list := &unnest.Lists[0]
	if !facts.UsesAny(list.Expr, outer) {
		return
	}
	element := list.Column.Fresh()
	passes := &plan.Lambda{Params: []*plan.Column{element}, Body: plan.Substitute(condition, map[*plan.Column]plan.Expr{list.Column: element})}
	list.Expr = &plan.Call{Name: facts.FuncFilter, Args: []plan.Expr{list.Expr, passes}, Result: list.Expr.Type()}
	join.Right, join.Condition = unnest, plan.True
}

// hoistProjection computes a projection above a left join, for the rows that
// found a partner.
func hoistProjection(join *plan.Join, project *plan.Project, outer plan.ColumnSet) plan.Node {
	inner := facts.OutputSet(project.Input)
	computes := func(item plan.Assignment) bool {
		column, ok := item.Expr.(*plan.Column)
		return !ok || !inner[column]
	}
	items := plan.Keep(facts.Outputs(join.Left)...)
	if !slices.ContainsFunc(project.Items, computes) {
		join.Right = project.Input
		return &plan.Project{Input: independent(join), Items: append(items, project.Items...)}
	}
	p := puller{outer}
	if p.shapeOf(project) != blocked || p.shapeOf(project.Input) == blocked {
		return nil
	}
	present := plan.Assign("present", plan.True)
	for _, item := range project.Items {
		if computes(item) {
			item.Expr = when(present.Column, item.Expr, null(item.Column.Type()))
		}
		items = append(items, item)
	}
	p.pullInto(join, plan.Extend(project.Input, present))
	return &plan.Project{Input: join, Items: items}
}

// absorb removes a top node of the right input that cannot change which left
// rows have a partner.
func absorb(join *plan.Join) bool {
	switch right := join.Right.(type) {
	case *plan.Sort:
		join.Right = right.Input
	case *plan.Limit:
		sides := facts.SidesOf(join)
		if right.Offset > 0 || right.Count == 0 || (sides.Of(join.Condition)|sides.Of(join.Test))&facts.Right != 0 {
			return false
		}
		join.Right = right.Input
	case *plan.Project:
		return inline(join, right, right.Items)
	case *plan.Aggregate:
		return len(right.Keys) > 0 && len(right.Measures) == 0 && right.Sets == nil && inline(join, right, right.Keys)
	default:
		return false
	}
	return true
}

// inline skips a node that only computes items, by writing them into the join.
func inline(join *plan.Join, n plan.Node, items []plan.Assignment) bool {
	used := plan.Uses(join.Condition, join.Test)
	if slices.ContainsFunc(items, func(item plan.Assignment) bool { return used[item.Column] && !plan.IsMovable(item.Expr) }) {
		return false
	}
	definitions := facts.Definitions(items)
	for _, e := range join.Exprs() {
		*e = plan.Substitute(*e, definitions)
	}
	join.Right = *n.Inputs()[0]
	return true
}
