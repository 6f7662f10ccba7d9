package decorrelate

import (
	"math"
	"slices"

	"flightd/internal/plan"
	"flightd/internal/vector"
)

// limitEach applies a limit to each partition of its input, by numbering the
// rows. The result is sorted by that number, for whatever relies on the order.
func limitEach(limit *plan.Limit, partition []plan.Expr) plan.Node {
	input, order := takeOrder(limit.Input)
	window, number := plan.NumberRows(input, "row_number")
	window.Partition, window.Order = partition, order
	compare := func(name string, bound int64) plan.Expr {
		return plan.Predicate(name, number, plan.Constant(vector.IntValue(vector.Int64, bound)))
	}
	var bounds []plan.Expr
	if limit.Offset > 0 {
		bounds = append(bounds, compare(plan.FuncGreater, limit.Offset))
	}
	if limit.Count != plan.NoLimit && limit.Count <= math.MaxInt64-limit.Offset {
		bounds = append(bounds, compare(plan.FuncLessEqual, limit.Offset+limit.Count))
	}
	result := plan.Where(window, bounds...)
	if limit.Count == 1 || len(window.Order) == 0 {
		return result
	}
	return &plan.Sort{Input: result, Keys: []plan.SortKey{{Expr: number}}}
}

// takeOrder removes the sort that gives n its order, if there is one, and
// returns its keys as expressions over the result.
func takeOrder(n plan.Node) (plan.Node, []plan.SortKey) {
	var keys []plan.SortKey
	switch n := n.(type) {
	case *plan.Sort:
		return n.Input, slices.Clone(n.Keys)
	case *plan.Filter:
		n.Input, keys = takeOrder(n.Input)
	case *plan.Project:
		n.Input, keys = takeOrder(n.Input)
		for i, key := range keys {
			item := plan.Assign("order", key.Expr)
			n.Items, keys[i].Expr = append(n.Items, item), item.Column
		}
	}
	return n, keys
}
