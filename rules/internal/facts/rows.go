package facts

import (
	"slices"

	"flightd/internal/plan"
)

// ExactlyOneRow reports whether n has one row, whatever its inputs hold.
func ExactlyOneRow(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Values:
		return len(n.Rows) == 1
	case *plan.Aggregate:
		return len(n.Keys) == 0 && n.Sets == nil
	case *plan.Project:
		return ExactlyOneRow(n.Input)
	case *plan.Sort:
		return ExactlyOneRow(n.Input)
	case *plan.With:
		return ExactlyOneRow(n.Body)
	case *plan.Join:
		if n.Kind == plan.SingleJoin || n.Kind == plan.MarkJoin {
			return ExactlyOneRow(n.Left)
		}
		return n.Kind == plan.InnerJoin && n.AsOf == nil && plan.IsTrue(n.Condition) &&
			ExactlyOneRow(n.Left) && ExactlyOneRow(n.Right)
	}
	return false
}

// IsEmpty reports whether n is the relation without rows.
func IsEmpty(n plan.Node) bool {
	values, ok := n.(*plan.Values)
	return ok && len(values.Rows) == 0
}

// UniqueOn reports whether no two rows of n agree on all of the columns. With
// no columns, that is whether n has one row at most.
func UniqueOn(n plan.Node, columns plan.ColumnSet) bool {
	switch n := n.(type) {
	case *plan.Values:
		return len(n.Rows) <= 1
	case *plan.Series:
		return n.Count <= 1 || n.Step != 0 && columns[n.Column]
	case *plan.Aggregate:
		return n.Sets == nil && !slices.ContainsFunc(n.Keys, func(key plan.Assignment) bool { return !columns[key.Column] })
	case *plan.Limit:
		return n.Count == 0 || n.Count == 1 || UniqueOn(n.Input, columns)
	case *plan.Filter, *plan.Sort, *plan.Window:
		return UniqueOn(*n.Inputs()[0], columns)
	case *plan.With:
		return UniqueOn(n.Body, columns)
	case *plan.Project:
		sources := plan.ColumnSet{}
		for _, item := range n.Items {
			if source, ok := item.Expr.(*plan.Column); ok && columns[item.Column] {
				sources[source] = true
			}
		}
		return UniqueOn(n.Input, sources)
	case *plan.Join:
		if n.Kind == plan.InnerJoin || n.Kind == plan.LeftJoin {
			return MatchesAtMostOne(n) && UniqueOn(n.Left, columns)
		}
		return n.Kind >= plan.SingleJoin && UniqueOn(n.Left, columns)
	}
	return false
}

// IsOrdered reports whether n's rows come in an order that a sort gave them.
func IsOrdered(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Sort:
		return true
	case *plan.Filter, *plan.Project, *plan.Limit, *plan.Unnest:
		return IsOrdered(*n.Inputs()[0])
	case *plan.With:
		return IsOrdered(n.Body)
	case *plan.Join:
		return n.Kind >= plan.SingleJoin && IsOrdered(n.Left)
	}
	return false
}

// IsScan reports whether n only filters, projects and unites tables and
// constants, in a way that gives the same rows each time.
func IsScan(n plan.Node) bool {
	switch n.(type) {
	case *plan.Read, *plan.Values, *plan.Series, *plan.Filter, *plan.Project, *plan.Union:
		return !HasVolatile(n) && !slices.ContainsFunc(n.Inputs(), func(input *plan.Node) bool { return !IsScan(*input) })
	}
	return false
}

// HasVolatile reports whether one of n's own expressions is volatile.
func HasVolatile(n plan.Node) bool {
	return slices.ContainsFunc(n.Exprs(), func(e *plan.Expr) bool { return plan.IsVolatile(*e) })
}

// IsMovable reports whether all of n's own expressions may run on further rows.
func IsMovable(n plan.Node) bool {
	return !slices.ContainsFunc(n.Exprs(), func(e *plan.Expr) bool { return !plan.IsMovable(*e) })
}
