package joinorder

import (
	"slices"

	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

// flatten returns the inputs and the conditions of a group of joins, and reports
// each join to visit by the range of inputs that it covers.
func flatten(n plan.Node, inputs []plan.Node, conditions []plan.Expr, visit func(first, end int)) ([]plan.Node, []plan.Expr) {
	join, ok := isReorderable(n)
	if !ok {
		return append(inputs, n), conditions
	}
	first := len(inputs)
	inputs, conditions = flatten(join.Left, inputs, conditions, visit)
	inputs, conditions = flatten(join.Right, inputs, conditions, visit)
	visit(first, len(inputs))
	return inputs, append(conditions, plan.Conjuncts(join.Condition)...)
}

// inputsByColumn tells which input has each column.
func inputsByColumn(inputs []plan.Node) map[*plan.Column]int {
	inputOf := map[*plan.Column]int{}
	for i, input := range inputs {
		for _, column := range facts.Outputs(input) {
			inputOf[column] = i
		}
	}
	return inputOf
}

// chain joins more inputs than a graph holds, without regard to cost: one after
// another, each with one that it shares a condition with, if there is one.
func chain(inputs []plan.Node, conditions []plan.Expr) plan.Node {
	inputOf := inputsByColumn(inputs)
	uses, neighbours := make([][]int, len(conditions)), make([][]int, len(inputs))
	for c, condition := range conditions {
		for _, column := range plan.Uses(condition).Sorted() {
			uses[c] = append(uses[c], inputOf[column])
		}
		for _, input := range uses[c] {
			neighbours[input] = append(neighbours[input], uses[c]...)
		}
	}
	order, places := breadthFirst(neighbours)
	at := make([][]plan.Expr, len(inputs))
	for c, condition := range conditions {
		place := 0
		for _, input := range uses[c] {
			place = max(place, places[input])
		}
		if !plan.IsMovable(condition) {
			place = len(inputs) - 1
		}
		at[place] = append(at[place], condition)
	}
	result := plan.Where(inputs[order[0]], at[0]...)
	for place := 1; place < len(order); place++ {
		result = &plan.Join{Left: result, Right: inputs[order[place]], Condition: plan.True}
		for _, condition := range at[place] {
			result = guardedBy(result, condition)
		}
	}
	return result
}

// breadthFirst orders the vertices of a graph, and returns each one's place too.
func breadthFirst(neighbours [][]int) (order, places []int) {
	places = slices.Repeat([]int{-1}, len(neighbours))
	reach := func(vertex int) {
		if places[vertex] < 0 {
			places[vertex], order = len(order), append(order, vertex)
		}
	}
	next := 0
	for start := range neighbours {
		for reach(start); next < len(order); next++ {
			for _, vertex := range neighbours[order[next]] {
				reach(vertex)
			}
		}
	}
	return order, places
}
