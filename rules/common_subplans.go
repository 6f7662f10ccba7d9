package rules

import (
	"slices"

	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

var commonSubplans = rule{name: "common_subplans", apply: shareSubplans, needs: hasAggregate}

// shareSubplans computes once an aggregate that a plan has twice, as plans do
// in which a producer has expanded a view.
//
//	Join                         With common
//	  Aggregate sum(x) by k        Aggregate sum(x) by k
//	  Aggregate max(s)        =>   Join
//	    Aggregate sum(x) by k        Reference common
//	                                 Aggregate max(s)
//	                                   Reference common
//
// The two must be alike down to their tables, in all but their columns' names,
// and have nothing volatile.
func shareSubplans(o *optimizer) bool {
	var prints facts.Fingerprints
	copies := map[int]int{}
	var aggregates []*plan.Aggregate
	plan.Walk(o.query.Node, func(n plan.Node) {
		if aggregate, ok := n.(*plan.Aggregate); ok {
			aggregates = append(aggregates, aggregate)
		}
	})
	if len(aggregates) < 2 {
		return false
	}
	for _, aggregate := range aggregates {
		copies[prints.Of(aggregate)]++
	}
	// Only the outermost of nested repetitions is shared.
	var groups [][]*plan.Node
	positions := map[int]int{}
	var collect func(slot *plan.Node)
	collect = func(slot *plan.Node) {
		if _, ok := (*slot).(*plan.Aggregate); ok && copies[prints.Of(*slot)] > 1 {
			number := prints.Of(*slot)
			if _, ok := positions[number]; !ok {
				positions[number], groups = len(groups), append(groups, nil)
			}
			groups[positions[number]] = append(groups[positions[number]], slot)
			return
		}
		for _, input := range (*slot).Inputs() {
			collect(input)
		}
	}
	collect(&o.query.Node)
	groups = slices.DeleteFunc(groups, func(slots []*plan.Node) bool { return len(slots) < 2 })
	for _, slots := range groups {
		o.query.Node = shareCopies(slots, o.query.Node)
	}
	return len(groups) > 0
}

// shareCopies defines above root the plan that each of the slots holds.
func shareCopies(slots []*plan.Node, root plan.Node) plan.Node {
	first := *slots[0]
	with := &plan.With{
		Shared:     &plan.Shared{Name: "common"},
		Definition: plan.Clone(plan.Relation{Node: first, Columns: first.Outputs()}),
		Body:       root,
	}
	for _, slot := range slots {
		*slot = &plan.Reference{Shared: with.Shared, Columns: (*slot).Outputs()}
	}
	return with
}
