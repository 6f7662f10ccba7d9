// Package facts proves things about plans and expressions for the rules. A
// fact is certain; guesses are package cost's.
package facts

import (
	"slices"

	"flightd/internal/plan"
)

// Outputs is n.Outputs in a slice of the caller's own, in time linear in the
// number of joins below n.
func Outputs(n plan.Node) []*plan.Column { return appendOutputs(nil, n) }

func appendOutputs(columns []*plan.Column, n plan.Node) []*plan.Column {
	switch n := n.(type) {
	case *plan.Filter:
		return appendOutputs(columns, n.Input)
	case *plan.Join:
		columns = appendOutputs(columns, n.Left)
		if n.Kind.KeepsRight() {
			return appendOutputs(columns, n.Right)
		}
		return append(columns, plan.Defined(n)...)
	}
	return append(columns, n.Outputs()...)
}

// OutputSet returns n's columns as a set.
func OutputSet(n plan.Node) plan.ColumnSet { return plan.SetOf(Outputs(n)...) }

// UsesAny reports whether e uses one of the columns.
func UsesAny(e plan.Expr, columns plan.ColumnSet) bool {
	return len(columns) > 0 && plan.Contains(e, func(part plan.Expr) bool {
		column, ok := part.(*plan.Column)
		return ok && columns[column]
	})
}

// EachUse visits every mention of a column in e.
func EachUse(e plan.Expr, visit func(*plan.Column)) {
	plan.Contains(e, func(part plan.Expr) bool {
		if column, ok := part.(*plan.Column); ok {
			visit(column)
		}
		return false
	})
}

// CountUses returns how often a query mentions each column.
func CountUses(query *plan.Query) map[*plan.Column]int {
	uses := map[*plan.Column]int{}
	count := func(column *plan.Column) { uses[column]++ }
	for _, column := range query.Columns {
		count(column)
	}
	plan.Walk(query.Node, func(n plan.Node) {
		for _, e := range n.Exprs() {
			EachUse(*e, count)
		}
		for _, relation := range plan.Relations(n) {
			for _, column := range relation.Columns {
				count(column)
			}
		}
	})
	return uses
}

// Definitions returns what each of the items' columns stands for.
func Definitions(items []plan.Assignment) map[*plan.Column]plan.Expr {
	definitions := make(map[*plan.Column]plan.Expr, len(items))
	for _, item := range items {
		definitions[item.Column] = item.Expr
	}
	return definitions
}

// Renaming pairs columns with their replacements, for plan.Substitute.
func Renaming[E plan.Expr](from []*plan.Column, to []E) map[*plan.Column]plan.Expr {
	renaming := make(map[*plan.Column]plan.Expr, len(from))
	for i, column := range from {
		renaming[column] = to[i]
	}
	return renaming
}

// PassesThrough reports whether an item only hands on a column of the input.
func PassesThrough(item plan.Assignment) bool { return item.Expr == plan.Expr(item.Column) }

// KeysOfEverySet returns the keys that no grouping set replaces with NULL.
func KeysOfEverySet(aggregate *plan.Aggregate) []plan.Assignment {
	if aggregate.Sets == nil {
		return aggregate.Keys
	}
	var keys []plan.Assignment
	for i, key := range aggregate.Keys {
		if !slices.ContainsFunc(aggregate.Sets, func(set []int) bool { return !slices.Contains(set, i) }) {
			keys = append(keys, key)
		}
	}
	return keys
}

// DeterminedBy reports whether e uses columns only by way of the given expressions.
func DeterminedBy(e plan.Expr, exprs []plan.Expr) bool {
	if slices.ContainsFunc(exprs, func(known plan.Expr) bool { return plan.Equal(e, known) }) {
		return true
	}
	if call, ok := e.(*plan.Call); ok {
		return !slices.ContainsFunc(call.Args, func(arg plan.Expr) bool { return !DeterminedBy(arg, exprs) })
	}
	return len(plan.Uses(e)) == 0
}

// Size counts the parts of an expression.
func Size(e plan.Expr) (size int) {
	plan.Contains(e, func(plan.Expr) bool {
		size++
		return false
	})
	return size
}

// Rename has a node use other columns. Those that it passed through, it still does.
func Rename(n plan.Node, renaming map[*plan.Column]plan.Expr) {
	if len(renaming) == 0 {
		return
	}
	var items []plan.Assignment
	switch n := n.(type) {
	case *plan.Project:
		items = n.Items
	case *plan.Aggregate:
		items = n.Keys
	}
	for i, item := range items {
		if column, ok := renaming[item.Column].(*plan.Column); ok && PassesThrough(item) {
			items[i].Column = column
		}
	}
	for _, e := range n.Exprs() {
		*e = plan.Substitute(*e, renaming)
	}
	for _, relation := range plan.Relations(n) {
		relation.Columns = RenameList(relation.Columns, renaming)
	}
}

// RenameList returns a list of columns, renamed.
func RenameList(columns []*plan.Column, renaming map[*plan.Column]plan.Expr) []*plan.Column {
	renamed := slices.Clone(columns)
	for i, column := range columns {
		if other, ok := renaming[column].(*plan.Column); ok {
			renamed[i] = other
		}
	}
	return renamed
}
