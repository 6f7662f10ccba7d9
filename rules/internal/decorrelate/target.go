package decorrelate

import (
	"slices"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/rules/internal/facts"
)

// target is an input to which subqueries are joined.
type target struct {
	*lifter
	input *plan.Node
}

// lift returns e with a column in place of each subquery. guards are the
// conditions under which a row reaches e.
func (t *target) lift(e plan.Expr, guards []plan.Expr) plan.Expr {
	switch e := e.(type) {
	case *plan.Subquery:
		return t.subquery(e, guards)
	case *plan.Lambda:
		params := plan.SetOf(e.Params...)
		if plan.Contains(e.Body, func(part plan.Expr) bool { return isSubquery(part) && plan.Uses(part).Meets(params) }) {
			t.err = fault.Unsupportedf("a subquery that uses a lambda's parameter")
		}
		return plan.MapParts(e, func(body plan.Expr) plan.Expr { return t.liftUnder(body, guards) })
	case *plan.Call:
		if hasSubquery(e) {
			return t.call(e, guards)
		}
	}
	return e
}

// liftUnder is lift for a lambda's body, whose own conditions cannot be guards.
func (t *target) liftUnder(body plan.Expr, guards []plan.Expr) plan.Expr {
	if _, isCall := body.(*plan.Call); !isCall {
		return t.lift(body, guards)
	}
	return plan.MapParts(body, func(part plan.Expr) plan.Expr { return t.liftUnder(part, guards) })
}

func (t *target) call(call *plan.Call, guards []plan.Expr) plan.Expr {
	lifted := *call
	lifted.Args = slices.Clone(call.Args)
	guards = slices.Clip(guards)
	for i, arg := range call.Args {
		if call.Name == plan.FuncCase && i%2 == 1 {
			lifted.Args[i] = t.lift(arg, append(slices.Clip(guards), lifted.Args[i-1]))
			guards = append(guards, isNot(lifted.Args[i-1], plan.True))
			continue
		}
		lifted.Args[i] = t.lift(arg, guards)
		switch call.Name {
		case plan.FuncAnd:
			guards = append(guards, isNot(lifted.Args[i], plan.False))
		case plan.FuncOr:
			guards = append(guards, isNot(lifted.Args[i], plan.True))
		case plan.FuncCoalesce:
			guards = append(guards, isNull(lifted.Args[i]))
		}
	}
	return &lifted
}

func (t *target) subquery(subquery *plan.Subquery, guards []plan.Expr) plan.Expr {
	if t.joined++; t.joined > maxJoined {
		t.err = fault.Errorf(fault.Exhausted, "a SELECT and those around it have more than %d subqueries", maxJoined)
		return null(subquery.Type())
	}
	join := &plan.Join{Kind: plan.MarkJoin, Right: subquery.Plan, Condition: plan.True}
	var result *plan.Column
	switch subquery.Kind {
	case plan.Scalar:
		value := plan.Assign("subquery", subquery.Value)
		join.Kind, result = plan.SingleJoin, value.Column
		join.Right = &plan.Project{Input: subquery.Plan, Items: []plan.Assignment{value}}
	case plan.Any:
		join.Test = subquery.Value
		fallthrough
	case plan.Exists:
		result = plan.NewColumn("mark", vector.Bool)
		join.Mark = result
	}
	outer := correlation(*t.input, join.Right)
	join.Dependent = len(outer) > 0
	if len(guards) > 0 && !slices.ContainsFunc(guards, plan.IsVolatile) && canFail(join) {
		t.guard(join, plan.And(guards...), outer)
	}
	join.Left, *t.input = *t.input, join
	return result
}

// canFail reports whether joining a subquery may raise an error that depends
// on the row for which it is joined.
func canFail(join *plan.Join) bool {
	fails := join.Kind == plan.SingleJoin && !facts.UniqueOn(join.Right, nil) || !plan.IsMovable(join.Test)
	if join.Dependent {
		plan.Walk(join.Right, func(n plan.Node) { fails = fails || !facts.IsMovable(n) })
	}
	return fails
}

// guard keeps a subquery from the rows that do not reach it: they find no
// partner, and it sees NULL for their columns.
func (t *target) guard(join *plan.Join, condition plan.Expr, outer []*plan.Column) {
	reached := plan.Assign("reached", condition)
	*t.input, join.Condition = plan.Extend(*t.input, reached), reached.Column
	masked := make([]plan.Assignment, len(outer))
	for i, column := range outer {
		masked[i] = plan.Assign(column.Name, when(reached.Column, column, null(column.Type())))
	}
	if len(masked) > 0 {
		*t.input = plan.Extend(*t.input, masked...)
		renaming := facts.Renaming(outer, plan.Assigned(masked))
		plan.RewriteExprs(join.Right, func(e plan.Expr) plan.Expr { return substituteDeeply(e, renaming) })
	}
	if test, ok := join.Test.(*plan.Call); ok && !plan.IsMovable(test) {
		right := facts.OutputSet(join.Right)
		join.Test = plan.MapParts(test, func(operand plan.Expr) plan.Expr {
			if plan.Uses(operand).Meets(right) {
				return operand
			}
			return when(reached.Column, operand, null(operand.Type()))
		})
	}
}

// substituteDeeply is plan.Substitute that also enters subqueries.
func substituteDeeply(e plan.Expr, with map[*plan.Column]plan.Expr) plan.Expr {
	return plan.Transform(plan.Substitute(e, with), func(part plan.Expr) plan.Expr {
		if subquery, ok := part.(*plan.Subquery); ok {
			plan.RewriteExprs(subquery.Plan, func(e plan.Expr) plan.Expr { return substituteDeeply(e, with) })
			subquery.Value = substituteDeeply(subquery.Value, with)
		}
		return part
	})
}

// correlation returns the columns of left that right uses.
func correlation(left, right plan.Node) []*plan.Column {
	outer := plan.OuterColumns(right)
	if len(outer) == 0 {
		return nil
	}
	return slices.DeleteFunc(facts.Outputs(left), func(column *plan.Column) bool { return !outer[column] })
}
