package exec

import (
	"slices"

	"flightd/internal/exec/compute"
	"flightd/internal/exec/pipeline"
	"flightd/internal/exec/sorting"
	"flightd/internal/exec/window"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func (e *executor) window(node *plan.Window, want demand, sink pipeline.Sink) error {
	isUnordered := len(node.Partition)+len(node.Order) == 0
	if isUnordered && !slices.ContainsFunc(node.Calls, func(call plan.WindowCall) bool { return call.Name != "row_number" || len(call.Order) > 0 }) {
		return e.rowNumbers(node, want, sink)
	}
	made := plan.Defined(node)
	node, inputs, columns := computeKeys(node, except(want.columns, made...))
	keys := make([]plan.SortKey, len(node.Partition))
	for i, key := range node.Partition {
		keys[i].Expr = key
	}
	keys = append(keys, node.Order...)
	source := node.Input
	if isUnordered {
		arrival := withArrival(source)
		source, keys = arrival, []plan.SortKey{{Expr: arrival.column}}
	}
	sorted := operandsOf(columns)
	layout := sorting.Layout{Order: sorted.addOrder(keys), Emitted: len(columns), Grouped: true, GroupKeys: len(node.Partition)}
	layout.Types = plan.Types(sorted.exprs)
	sorter := sorting.NewSorter(e.query, layout, e.Spill)
	defer sorter.Close()

	passed := want.hints.fixed().where(func(h hint) bool { return slices.Contains(node.Partition, plan.Expr(h.column)) })
	if err := e.evaluate(source, append(inputs, sorted.exprs[len(columns):]...), demand{hints: passed}, sorter); err != nil {
		return err
	}
	calculators := pipeline.NewLocal(e.query, func() (*window.Calculator, error) { return window.Compile(node, columns, e.Env, e.Memory) })
	defer calculators.Close((*window.Calculator).Close)
	return sorter.Drain(e.enforced(passed, columns, calculate(calculators, e.arranged(slices.Concat(columns, made), want, sink))))
}

// computeKeys returns a window whose keys are columns, so that sorting and
// calculating see the same values. It also returns the columns that the window
// needs, and the expression for each.
func computeKeys(original *plan.Window, passed []*plan.Column) (node *plan.Window, exprs []plan.Expr, columns []*plan.Column) {
	node = &plan.Window{Input: original.Input, Partition: slices.Clone(original.Partition), Order: slices.Clone(original.Order), Calls: original.Calls}
	definitions := map[*plan.Column]plan.Expr{}
	for i, slot := range node.Exprs() {
		if _, isColumn := (*slot).(*plan.Column); !isColumn && i < len(node.Partition)+len(node.Order) {
			key := plan.Assign("key", *slot)
			*slot, definitions[key.Column] = key.Column, key.Expr
		}
		exprs = append(exprs, *slot)
	}
	columns = compute.With(passed, exprs...)
	exprs = plan.AsExprs(columns)
	for i, column := range columns {
		if definition := definitions[column]; definition != nil {
			exprs[i] = definition
		}
	}
	return node, exprs, columns
}

// calculate takes batches of whole partitions, and adds the calls' columns.
func calculate(calculators pipeline.Local[window.Calculator], next pipeline.Sink) pipeline.Sink {
	return calculators.Stage(next, func(calculator *window.Calculator, lane *pipeline.Lane, batch *vector.Batch) error {
		defer calculator.Close()
		results, err := calculator.Run(lane.Context(), batch)
		if err != nil {
			return err
		}
		var slicer pipeline.Slicer
		return slicer.Push(lane, &vector.Batch{Columns: slices.Concat(batch.Columns, results), Len: batch.Len}, 0, batch.Len, next)
	})
}
