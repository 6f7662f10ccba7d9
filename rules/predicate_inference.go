package rules

import (
	"slices"

	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

var predicateInference = rule{name: "predicate_inference", apply: inferPredicates, needs: hasJoin}

// inferPredicates carries a comparison with constants across a join's equalities.
//
//	Join a.k = b.k        Join a.k = b.k
//	  Filter a.k < 5  =>    Filter a.k < 5
//	    Scan a                Scan a
//	  Scan b                Filter b.k < 5
//	                          Scan b
//
// It never filters an input whose unmatched rows are output, as those of a left
// join's left input are.
func inferPredicates(o *optimizer) bool {
	i := inference{classes: map[int]*equalTerms{}}
	return o.rewriteNodes(func(n plan.Node) plan.Node {
		switch n := n.(type) {
		case *plan.Filter:
			i.learn(n.Condition)
		case *plan.Join:
			if i.carryAcross(n) {
				return n
			}
		}
		return nil
	})
}

// inference works from the scans up. A column is defined once, so what a filter
// says of it holds everywhere above, unless an outer join has made it NULL; and
// NULL equals nothing.
type inference struct {
	numbers facts.Numbering
	classes map[int]*equalTerms
}

// equalTerms is columns, or paths into columns, that are equal.
type equalTerms struct {
	terms []plan.Expr
	// known are comparisons of one of the terms with constants.
	known []*plan.Call
}

// maxKnown bounds the comparisons that are carried for one value.
const maxKnown = 16

// classOf returns nil for an expression that might not be NULL when its column is.
func (i *inference) classOf(term plan.Expr) *equalTerms {
	_, path, ok := plan.PathOf(term)
	if !ok || len(path) > 0 && path[len(path)-1].Kind == plan.PresenceStep {
		return nil
	}
	number := i.numbers.Of(term)
	if i.classes[number] == nil {
		i.classes[number] = &equalTerms{terms: []plan.Expr{term}}
	}
	return i.classes[number]
}

func (i *inference) learn(condition plan.Expr) {
	for _, e := range plan.Conjuncts(condition) {
		if call, ok := e.(*plan.Call); ok && facts.ComparesWithConstants(call) {
			if class := i.classOf(call.Args[0]); class != nil {
				class.add(call)
			}
		}
	}
}

func (c *equalTerms) add(comparison *plan.Call) (isNew bool) {
	same := func(known *plan.Call) bool {
		return known.Name == comparison.Name && slices.EqualFunc(known.Args[1:], comparison.Args[1:], plan.Equal)
	}
	if len(c.known) >= maxKnown || slices.ContainsFunc(c.known, same) {
		return false
	}
	c.known = append(c.known, comparison)
	return true
}

func (i *inference) carryAcross(join *plan.Join) (changed bool) {
	toLeft := join.Kind == plan.InnerJoin || join.Kind == plan.SemiJoin || join.Kind == plan.RightJoin
	toRight := join.Kind != plan.RightJoin && join.Kind != plan.FullJoin
	keys, _ := facts.SidesOf(join).Keys(join.Condition)
	for _, key := range keys {
		left, right := i.classOf(key.Left), i.classOf(key.Right)
		if key.MatchesNulls || left == nil || right == nil || left == right {
			continue
		}
		changed = toRight && right.takeFrom(left, &join.Right) || changed
		changed = toLeft && left.takeFrom(right, &join.Left) || changed
		if join.Kind == plan.InnerJoin {
			for _, term := range right.terms {
				i.classes[i.numbers.Of(term)] = left
			}
			left.terms = append(left.terms, right.terms...)
		}
	}
	return changed
}

// takeFrom filters the input that has c's terms by what only other knows.
func (c *equalTerms) takeFrom(other *equalTerms, input *plan.Node) bool {
	var conditions []plan.Expr
	for _, comparison := range other.known {
		if !c.add(comparison) {
			continue
		}
		available := facts.OutputSet(*input)
		for _, term := range c.terms {
			if facts.UsesAny(term, available) {
				conditions = append(conditions, plan.Predicate(comparison.Name, append([]plan.Expr{term}, comparison.Args[1:]...)...))
			}
		}
	}
	*input = plan.Where(*input, conditions...)
	return len(conditions) > 0
}
