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
	groupers, types := make([]*group.Grouper, len(sets)), plan.Types(inputs.exprs)
	for i, set := range sets {
		groupers[i] = group.New(e.query, e.Spill, types, pick(keys, set), measures)
		defer groupers[i].Close()
	}
	if err := e.evaluate(node.Input, inputs.exprs, input, pushToAll(groupers)); err != nil {
		return err
	}
	sink = e.enforced(passed, want.columns, sink)
	for i, set := range sets {
		if err := groupers[i].Drain(e.completeSet(node, i, pick(plan.Assigned(node.Keys), set), measures, want, sink)); err != nil {
			return err
		}
		groupers[i].Close()
	}
	return nil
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
		if m.Filter != nil && !plan.IsMovable(operand) { // it must not fail on a row that is filtered out
			null := plan.Constant(vector.NullValue(operand.Type()))
			operand = &plan.Call{Name: plan.FuncCase, Args: []plan.Expr{m.Filter, operand, null}, Result: operand.Type()}
		}
		measure.Operands = append(measure.Operands, inputs.add(operand))
	}
	return measure
}

func pushToAll(groupers []*group.Grouper) pipeline.Into {
	return func(lane *pipeline.Lane, batch *vector.Batch) error {
		for _, grouper := range groupers {
			if err := grouper.Push(lane, batch); err != nil {
				return err
			}
			if err := lane.Yield(); err != nil {
				return err
			}
		}
		return nil
	}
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
	scope, exprs := compute.NewScope(e.Env, columns), compute.Exprs(want.columns)
	for i, column := range want.columns {
		if column == node.SetIndex {
			exprs[i] = plan.Constant(vector.IntValue(vector.Int32, int64(set)))
		} else if _, ok := scope.Positions[column]; !ok {
			exprs[i] = plan.Constant(vector.NullValue(column.Type()))
		}
	}
	return scope.Project(e.query, exprs, sink)
}
