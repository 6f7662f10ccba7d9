package rules

import (
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/rules/internal/facts"
)

// What several rules do with columns.

// renamed outputs a relation under other columns.
func renamed(relation plan.Relation, columns []*plan.Column) plan.Node {
	items := make([]plan.Assignment, len(columns))
	for i, column := range columns {
		items[i] = plan.Assignment{Column: column, Expr: relation.Columns[i]}
	}
	return &plan.Project{Input: relation.Node, Items: items}
}

// withNulls adds columns that are NULL in every row.
func withNulls(input plan.Node, columns []*plan.Column) plan.Node {
	items := make([]plan.Assignment, len(columns))
	for i, column := range columns {
		items[i] = plan.Assignment{Column: column, Expr: plan.Constant(vector.NullValue(column.Type()))}
	}
	return plan.Extend(input, items...)
}

// pick returns the items at some positions.
func pick[T any](items []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = items[position]
	}
	return picked
}

// translation restates a condition on a node's output as one on its input.
type translation func(plan.Expr) (_ plan.Expr, ok bool)

// maxInlinedSize bounds what a condition may gain by taking in the definitions
// of its columns. Without it a chain of projections would double it each time.
const maxInlinedSize = 256

// inliner replaces the columns that items define, and refuses any other column.
func inliner(items []plan.Assignment) translation {
	definitions := facts.Definitions(items)
	return func(e plan.Expr) (plan.Expr, bool) {
		for column := range plan.Uses(e) {
			if definitions[column] == nil {
				return e, false
			}
		}
		inlined := plan.Substitute(e, definitions)
		size := facts.Size(inlined)
		return inlined, size <= maxInlinedSize || size <= facts.Size(e)+facts.Size(e)/8
	}
}
