package rules

import (
	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

// maxCopiedNodes bounds the nodes that inlining one definition may add.
const maxCopiedNodes = 64

var cteInlining = rule{name: "cte_inlining", apply: inlineCTEs, needs: hasWith}

// inlineCTEs puts a definition in the place of each reference to it, if there
// is only one, or if it only scans: reading again, with each reference's own
// filters and columns, is cheaper than keeping the rows.
//
//	With c                Filter x = 1
//	  Scan t         =>     Scan t
//	  Filter x = 1
//	    Reference c
//
// A definition with several references is computed once if it joins, groups,
// sorts, limits or is volatile. So is one that a recursion would run each round.
func inlineCTEs(o *optimizer) bool {
	i := cteInliner{references: map[*plan.Shared][]*plan.Node{}, repeated: map[*plan.Shared]bool{}, depths: map[*plan.Shared]int{}}
	i.findReferences(&o.query.Node, 0)
	i.inline(&o.query.Node)
	return i.changed
}

type cteInliner struct {
	references map[*plan.Shared][]*plan.Node
	// depths counts the recursions around each definition. One that is referred
	// to from a deeper recursion is repeated.
	depths   map[*plan.Shared]int
	repeated map[*plan.Shared]bool
	changed  bool
}

func (i *cteInliner) findReferences(slot *plan.Node, depth int) {
	switch n := (*slot).(type) {
	case *plan.With:
		i.depths[n.Shared] = depth
	case *plan.Recursive:
		i.findReferences(&n.Anchor.Node, depth)
		i.findReferences(&n.Step.Node, depth+1)
		return
	case *plan.Reference:
		i.references[n.Shared] = append(i.references[n.Shared], slot)
		i.repeated[n.Shared] = i.repeated[n.Shared] || depth > i.depths[n.Shared]
	}
	for _, input := range (*slot).Inputs() {
		i.findReferences(input, depth)
	}
}

// inline works from the outside in, so that a definition is judged with the
// earlier ones that it refers to already in place.
func (i *cteInliner) inline(slot *plan.Node) {
	for {
		with, ok := (*slot).(*plan.With)
		if !ok || !i.isCheaperInline(with) {
			break
		}
		references := i.references[with.Shared]
		for _, reference := range references {
			definition := with.Definition
			if len(references) > 1 {
				definition = plan.Clone(definition)
			}
			*reference = renamed(definition, (*reference).Outputs())
		}
		*slot, i.changed = with.Body, true
	}
	for _, input := range (*slot).Inputs() {
		i.inline(input)
	}
}

func (i *cteInliner) isCheaperInline(with *plan.With) bool {
	copies := len(i.references[with.Shared]) - 1
	if copies <= 0 || i.repeated[with.Shared] {
		return !i.repeated[with.Shared]
	}
	if !facts.IsScan(with.Definition.Node) {
		return false
	}
	nodes := 0
	plan.Walk(with.Definition.Node, func(plan.Node) { nodes++ })
	return copies*nodes <= maxCopiedNodes
}
