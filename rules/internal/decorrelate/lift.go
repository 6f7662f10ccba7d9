// Package decorrelate removes subqueries. Lift turns each into a join, which is
// dependent if the subquery is correlated, and RemoveDependentJoins makes
// those joins ordinary ones.
package decorrelate

import (
	"slices"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

// Lift returns a plan without any plan.Subquery.
func Lift(root plan.Node) (plan.Node, error) {
	var l lifter
	root = l.node(root)
	return root, l.err
}

// maxJoined bounds the subqueries that are joined one above another. Each join
// carries the columns of all below it, so the plan grows with their square.
const maxJoined = 1000

type lifter struct {
	joined int // subqueries of the present node and of those above it
	err    error
}

func isSubquery(e plan.Expr) bool {
	_, ok := e.(*plan.Subquery)
	return ok
}

func hasSubquery(e plan.Expr) bool { return plan.Contains(e, isSubquery) }

// liftsWhole reports whether e is a subquery, or a lambda that holds one.
func liftsWhole(e plan.Expr) bool {
	_, isLambda := e.(*plan.Lambda)
	return isSubquery(e) || isLambda && hasSubquery(e)
}

func (l *lifter) node(n plan.Node) plan.Node {
	if slices.ContainsFunc(n.Exprs(), func(e *plan.Expr) bool { return hasSubquery(*e) }) {
		above := l.joined
		// The subqueries' plans become inputs, and may have subqueries of their own.
		n = l.node(l.liftOwn(n))
		l.joined = above
		return n
	}
	for _, input := range n.Inputs() {
		*input = l.node(*input)
	}
	return n
}

// liftOwn returns n without subqueries in its own expressions.
func (l *lifter) liftOwn(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Filter:
		return l.filter(n)
	case *plan.Join:
		return l.join(n)
	case *plan.Values:
		return valuesAsUnion(n)
	}
	onto := &target{lifter: l, input: n.Inputs()[0]}
	for _, e := range n.Exprs() {
		*e = onto.lift(*e, nil)
	}
	return n
}

// filter applies the conditions without subqueries first, so that the joins see
// fewer rows, unless one can fail and follows a subquery.
func (l *lifter) filter(filter *plan.Filter) plan.Node {
	var early, late []plan.Expr
	for _, condition := range plan.Conjuncts(filter.Condition) {
		if plan.IsMovable(condition) || len(late) == 0 && !hasSubquery(condition) {
			early = append(early, condition)
		} else {
			late = append(late, condition)
		}
	}
	result := plan.Where(filter.Input, early...)
	onto := &target{lifter: l, input: &result}
	for _, condition := range late {
		condition = onto.lift(condition, nil)
		result = plan.Where(result, condition)
	}
	return result
}

func (l *lifter) join(join *plan.Join) plan.Node {
	if join.Kind == plan.InnerJoin && join.AsOf == nil {
		filter := &plan.Filter{Input: join, Condition: join.Condition}
		join.Condition = plan.True
		return filter
	}
	if join.Kind == plan.RightJoin && join.AsOf == nil && !join.Dependent {
		join.Kind, join.Left, join.Right = plan.LeftJoin, join.Right, join.Left
	}
	left, right := facts.OutputSet(join.Left), facts.OutputSet(join.Right)
	if join.Kind == plan.FullJoin && join.AsOf == nil && !join.Dependent && needsPairs(join.Condition, left, right) {
		return fullJoinByPairs(join)
	}
	ontoLeft, ontoRight := &target{lifter: l, input: &join.Left}, &target{lifter: l, input: &join.Right}
	var lift func(e plan.Expr) plan.Expr
	lift = func(e plan.Expr) plan.Expr {
		if !liftsWhole(e) {
			return plan.MapParts(e, lift)
		}
		uses := plan.Uses(e)
		if !uses.Meets(right) {
			return ontoLeft.lift(e, nil)
		}
		if uses.Meets(left) {
			join.Dependent = true
			if join.Kind == plan.FullJoin || join.Kind == plan.RightJoin {
				l.err = fault.Unsupportedf("a subquery that uses both inputs of an ASOF RIGHT or ASOF FULL JOIN")
			}
		}
		return ontoRight.lift(e, nil)
	}
	for _, e := range join.Exprs() {
		*e = lift(*e)
	}
	return join
}

// needsPairs reports whether a subquery in the condition uses both inputs of a join.
func needsPairs(condition plan.Expr, left, right plan.ColumnSet) bool {
	return plan.Contains(condition, func(e plan.Expr) bool {
		if !liftsWhole(e) {
			return false
		}
		uses := plan.Uses(e)
		return uses.Meets(left) && uses.Meets(right)
	})
}

// valuesAsUnion gives each row an input, to which something can be joined.
func valuesAsUnion(values *plan.Values) plan.Node {
	if len(values.Rows) == 1 {
		return projectRow(values.Columns, values.Rows[0])
	}
	union := &plan.Union{Columns: values.Columns}
	for _, row := range values.Rows {
		columns := plan.FreshColumns(values.Columns)
		union.Branches = append(union.Branches, plan.Relation{Node: projectRow(columns, row), Columns: columns})
	}
	return union
}

func projectRow(columns []*plan.Column, row []plan.Expr) *plan.Project {
	project := &plan.Project{Input: plan.OneRow()}
	for i, column := range columns {
		project.Items = append(project.Items, plan.Assignment{Column: column, Expr: row[i]})
	}
	return project
}
