package exec

import (
	"flightd/internal/exec/pipeline"
	"flightd/internal/exec/sorting"
	"flightd/internal/plan"
)

// mostWinners is the largest N for which a top-N beats a full sort.
const mostWinners = 1 << 18

func (e *executor) sort(node *plan.Sort, want demand, sink pipeline.Sink) error {
	inputs := operandsOf(want.columns)
	order := inputs.addOrder(node.Keys)
	layout := sorting.Layout{Types: plan.Types(inputs.exprs), Order: order, Emitted: len(want.columns), Serial: want.serial}
	sorter := sorting.NewSorter(e.query, layout, e.Spill)
	defer sorter.Close()
	var err error
	if want.rows > 0 && want.rows <= mostWinners && len(order) > 0 {
		err = e.topN(node, inputs.exprs, want.rows, sorter)
	} else {
		err = e.evaluate(node.Input, inputs.exprs, demand{hints: want.hints.fixed()}, sorter)
	}
	if err != nil {
		return err
	}
	return sorter.Drain(sink)
}

func (e *executor) topN(node *plan.Sort, inputs []plan.Expr, n int64, sorter *sorting.Sorter) error {
	top := sorting.NewTop(sorter, int(n))
	defer top.Close()
	var want demand
	if column, ok := node.Keys[0].Expr.(*plan.Column); ok && e.RuntimeFilters && !column.Type().IsNested() {
		want.hints = hints{{column: column, sieve: top.Threshold, used: new(bool), top: top.Threshold, winners: n}}
	}
	if err := e.evaluate(node.Input, inputs, want, top); err != nil {
		return err
	}
	return top.Finish()
}

// isSorted reports whether a node's rows come in an order that a Sort has set.
func isSorted(node plan.Node) bool {
	switch node := node.(type) {
	case *plan.Sort:
		return true
	case *plan.Filter, *plan.Project, *plan.Limit, *plan.Unnest:
		return isSorted(*node.Inputs()[0])
	case *plan.With:
		return isSorted(node.Body)
	case *plan.Join:
		return keepsLeftOrder(node) && isSorted(node.Left)
	}
	return false
}
