package decorrelate

import (
	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

// fullJoinByPairs restates a full join whose condition needs a subquery for each
// pair of rows. An inner join, which can hold any subquery, finds the numbers
// of the rows that match, and two outer joins on those numbers do the padding:
//
//	(left LEFT JOIN pairs ON left.row = pairs.left) FULL JOIN right ON right.row = pairs.right
func fullJoinByPairs(join *plan.Join) plan.Node {
	withLeft, left, leftRow := shareNumbered("left", join.Left)
	withRight, right, rightRow := shareNumbered("right", join.Right)
	matches := &plan.Join{Kind: plan.InnerJoin, Left: left, Right: right, Condition: join.Condition}
	pairs := plan.Clone(plan.Relation{
		Node:    &plan.Project{Input: matches, Items: plan.Keep(leftRow, rightRow)},
		Columns: []*plan.Column{leftRow, rightRow},
	})
	padded := &plan.Join{Kind: plan.LeftJoin, Left: left, Right: pairs.Node, Condition: plan.Predicate(plan.FuncEqual, leftRow, pairs.Columns[0])}
	withRight.Body = &plan.Join{Kind: plan.FullJoin, Left: padded, Right: right, Condition: plan.Predicate(plan.FuncEqual, pairs.Columns[1], rightRow)}
	withLeft.Body = withRight
	return withLeft
}

// shareNumbered returns a With, still without a body, that numbers the input's
// rows, and a reference to it that has the input's own columns and the number.
func shareNumbered(name string, input plan.Node) (*plan.With, *plan.Reference, *plan.Column) {
	numbered, number := plan.NumberRows(input, "row")
	columns := facts.Outputs(numbered)
	with := &plan.With{Shared: &plan.Shared{Name: name}, Definition: plan.Clone(plan.Relation{Node: numbered, Columns: columns})}
	return with, &plan.Reference{Shared: with.Shared, Columns: columns}, number
}
