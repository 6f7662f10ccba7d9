package rules

import (
	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

var commonSubexpressions = rule{name: "common_subexpressions", apply: shareSubexpressions}

// shareSubexpressions computes once what a projection or an aggregate would
// compute several times.
//
//	Aggregate sum(p * d), sum(p * d * t)        Aggregate sum(x), sum(x * t)
//	  Scan l                               =>     Project p * d AS x, t
//	                                                Scan l
//
// It leaves what is guarded by CASE, AND, OR, COALESCE or FILTER, unless every
// row computes it anyway; and what is volatile, or inside a lambda.
func shareSubexpressions(o *optimizer) bool {
	return o.rewriteNodes(func(n plan.Node) plan.Node {
		if !share(n) {
			return nil
		}
		return n
	})
}

func share(n plan.Node) bool {
	slots := computedForEveryRow(n)
	if len(slots) == 0 {
		return false
	}
	s := sharing{counts: map[int]int{}, certain: map[int]bool{}, columns: map[int]*plan.Column{}}
	for _, e := range slots {
		s.count(*e, false)
	}
	for _, e := range slots {
		*e = s.replace(*e)
	}
	if len(s.items) == 0 {
		return false
	}
	input := n.Inputs()[0]
	project := plan.Extend(*input, s.items...)
	*input = project
	share(project) // the shared parts may have parts in common
	return true
}

func computedForEveryRow(n plan.Node) (slots []*plan.Expr) {
	add := func(e *plan.Expr) {
		if !isCheap(*e) {
			slots = append(slots, e)
		}
	}
	switch n := n.(type) {
	case *plan.Project:
		for _, e := range n.Exprs() {
			add(e)
		}
	case *plan.Aggregate:
		for i := range n.Keys {
			add(&n.Keys[i].Expr)
		}
		for _, measure := range n.Measures {
			for i := range measure.Args {
				if measure.Filter == nil {
					add(&measure.Args[i])
				}
			}
		}
	}
	return slots
}

type sharing struct {
	numbers facts.Numbering
	counts  map[int]int
	// certain marks the expressions that every row computes.
	certain map[int]bool
	columns map[int]*plan.Column
	items   []plan.Assignment
}

func (s *sharing) count(e plan.Expr, guarded bool) {
	call, ok := e.(*plan.Call)
	if !ok || isCheap(call) {
		return
	}
	number := s.numbers.Of(call)
	s.certain[number] = s.certain[number] || !guarded
	if s.counts[number]++; s.counts[number] > 1 {
		return
	}
	for i, arg := range call.Args {
		s.count(arg, guarded || guardsArgument(call, i))
	}
}

// isCheap reports whether e is a path or a cast that only widens one.
func isCheap(e plan.Expr) bool {
	if cast, ok := plan.AsCall(e, plan.FuncCast); ok && !cast.Fallible && cast.Result.IsNumber() {
		e = cast.Args[0]
	}
	_, _, isPath := plan.PathOf(e)
	return isPath
}

func guardsArgument(call *plan.Call, position int) bool {
	switch call.Name {
	case plan.FuncCase, plan.FuncAnd, plan.FuncOr, plan.FuncCoalesce:
		return position > 0
	}
	return call.Name == facts.FuncTry
}

func (s *sharing) replace(e plan.Expr) plan.Expr {
	if _, ok := e.(*plan.Call); !ok {
		return e
	}
	number := s.numbers.Of(e)
	if s.counts[number] < 2 || !s.certain[number] || plan.IsVolatile(e) {
		return plan.MapParts(e, s.replace)
	}
	if s.columns[number] == nil {
		item := plan.Assign("common", e)
		s.columns[number], s.items = item.Column, append(s.items, item)
	}
	return s.columns[number]
}
