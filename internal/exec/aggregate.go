package exec

import (
	"slices"

	"flightd/internal/exec/compute"
	"flightd/internal/exec/group"
	"flightd/internal/exec/pipeline"
	"flightd/internal/function/aggregate"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func (e *executor) aggregate(node *plan.Aggregate, want demand, sink pipeline.Sink) error {
	inputs, wanted := operandsOf(nil), plan.SetOf(want.columns...)
	keys := make([]int, len(node.Keys))
	for i, key := range node.Keys {
		keys[i] = inputs.add(key.Expr)
	}
	var measures []group.Measure
	var input demand
	for _, m := range node.Measures {
		if wanted[m.Column] {
			measures = append(measures, measureOf(m, inputs))
			input.serial = input.serial || aggregate.IsOrdered(m.Name) && len(m.Order) == 0
		}
	}
	sets, passed := node.Sets, hints(nil)
	if sets == nil {
		definitions := definitionsOf(node.Keys)
		passed = want.hints.fixed().where(func(h hint) bool { _, ok := definitions[h.column].(*plan.Column); return ok })
		input.hints = passed.through(func(column *plan.Column) plan.Expr { return definitions[column] })
		sets = [][]int{make([]int, len(keys))}
		for i := range keys {
			sets[0][i] = i
		}
	}
	keySets := make([][]int, len(sets))
	for i, set := range sets {
		keySets[i] = pick(keys, set)
	}
	groups := group.NewSets(e.query, e.Spill, plan.Types(inputs.exprs), keySets, measures)
	defer groups.Close()
	if err := e.evaluate(node.Input, inputs.exprs, input, groups); err != nil {
		return err
	}
	sink = e.enforced(passed, want.columns, sink)
	return groups.Drain(func(set int) pipeline.Sink {
		return e.completeSet(node, set, pick(plan.Assigned(node.Keys), sets[set]), measures, want, sink)
	})
}

func pick[T any](items []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = items[position]
	}
	return picked
}

func measureOf(m plan.Measure, inputs *operands) group.Measure {
	measure := group.Measure{Measure: m, Condition: group.NoFilter}
	if m.Filter != nil {
		measure.Condition = inputs.add(m.Filter)
	}
	operands := slices.Clone(m.Args)
	for _, key := range m.Order {
		operands = append(operands, key.Expr)
	}
	for _, operand := range operands {
		// An operand must not fail on a row that is filtered out.
		if m.Filter != nil && !plan.IsMovable(operand) && !plan.IsVolatile(m.Filter) {
			null := plan.Constant(vector.NullValue(operand.Type()))
			operand = &plan.Call{Name: plan.FuncCase, Args: []plan.Expr{m.Filter, operand, null}, Result: operand.Type()}
		}
		measure.Operands = append(measure.Operands, inputs.add(operand))
	}
	return measure
}

// completeSet takes the keys of one grouping set and the measures, and adds the
// set's number, and NULL for the other keys.
func (e *executor) completeSet(node *plan.Aggregate, set int, columns []*plan.Column, measures []group.Measure, want demand, sink pipeline.Sink) pipeline.Sink {
	for _, m := range measures {
		columns = append(columns, m.Column)
	}
	if slices.Equal(columns, want.columns) {
		return sink
	}
	scope, exprs := compute.NewScope(e.Env, columns), plan.AsExprs(want.columns)
	for i, column := range want.columns {
		if column == node.SetIndex {
			exprs[i] = plan.Constant(vector.IntValue(vector.Int32, int64(set)))
		} else if _, ok := scope.Positions[column]; !ok {
			exprs[i] = plan.Constant(vector.NullValue(column.Type()))
		}
	}
	return scope.Project(e.query, exprs)(sink)
}
