// Package joinorder finds a cheap order for a group of inner joins.
package joinorder

import (
	"cmp"
	"math/bits"
	"slices"

	"flightd/internal/plan"
	"flightd/rules/internal/cost"
	"flightd/rules/internal/facts"
)

const (
	// maxExact is the most connected inputs for which every order is tried.
	maxExact = 11
	// maxInputs is the most inputs that are ordered by cost.
	maxInputs = 64
)

// set is some of a graph's inputs, a bit for each.
type set uint64

func (s set) within(other set) bool { return s&^other == 0 }
func (s set) count() int            { return bits.OnesCount64(uint64(s)) }
func (s set) first() int            { return bits.TrailingZeros64(uint64(s)) }

// term is an expression, and the inputs that it uses.
type term struct {
	expr plan.Expr
	uses set
}

// class is values that must all be equal, each of one input, the largest input first.
type class struct {
	terms        []term
	matchesNulls bool
}

// graph is a group of joins taken apart.
type graph struct {
	model   *cost.Model
	inputs  []plan.Node
	inputOf map[*plan.Column]int
	classes []*class
	// filters are the other conditions that can move, each with its selectivity.
	filters []term
	shares  []float64
	// guarded are the conditions that can fail, in order. They come last.
	guarded []term
	// keyed and linked are each input's neighbours: by an equality, and by any condition.
	keyed, linked []set
	// written is the groups of inputs that the plan joined before.
	written map[set]bool
}

// isReorderable reports whether n is an inner join that may be taken apart.
func isReorderable(n plan.Node) (*plan.Join, bool) {
	join, ok := n.(*plan.Join)
	return join, ok && facts.IsPlainInner(join) && !plan.IsVolatile(join.Condition)
}

func (g *graph) termOf(e plan.Expr) term {
	t := term{expr: e}
	facts.EachUse(e, func(column *plan.Column) {
		if input, ok := g.inputOf[column]; ok {
			t.uses |= 1 << input
		}
	})
	return t
}

// connect sorts the conditions into classes, filters and guarded ones.
func (g *graph) connect(conditions []plan.Expr) {
	g.inputOf = inputsByColumn(g.inputs)
	g.keyed, g.linked = make([]set, len(g.inputs)), make([]set, len(g.inputs))
	var equalities []facts.Equality
	for _, e := range conditions {
		t := g.termOf(e)
		equality, isEquality := facts.AsEquality(e)
		switch {
		case !plan.IsMovable(e):
			g.guarded = append(g.guarded, t)
		case t.uses.count() < 2:
			input := &g.inputs[max(t.uses, 1).first()]
			*input = plan.Where(*input, e)
		case isEquality && g.termOf(equality.Left).uses.count() == 1 && g.termOf(equality.Right).uses.count() == 1:
			equalities = append(equalities, equality)
		default:
			g.filters, g.shares = append(g.filters, t), append(g.shares, g.model.Selectivity(e))
			if t.uses.count() == 2 {
				link(g.linked, t.uses)
			}
		}
	}
	g.formClasses(equalities)
	for _, c := range g.classes {
		members := g.orderTerms(c)
		link(g.keyed, members)
		link(g.linked, members)
	}
}

func link(neighbours []set, members set) {
	for rest := members; rest != 0; rest &= rest - 1 {
		neighbours[rest.first()] |= members
	}
}

// formClasses follows chains of equalities: with a = b and b = c, a can join c.
func (g *graph) formClasses(equalities []facts.Equality) {
	var numbers facts.Numbering
	classOf := map[int]*class{}
	find := func(e plan.Expr) *class {
		number := numbers.Of(e)
		if classOf[number] == nil {
			classOf[number] = &class{terms: []term{g.termOf(e)}}
			g.classes = append(g.classes, classOf[number])
		}
		return classOf[number]
	}
	for _, equality := range equalities {
		if equality.MatchesNulls {
			g.classes = append(g.classes, &class{[]term{g.termOf(equality.Left), g.termOf(equality.Right)}, true})
			continue
		}
		if into, from := find(equality.Left), find(equality.Right); into != from {
			for _, t := range from.terms {
				classOf[numbers.Of(t.expr)] = into
			}
			into.terms, from.terms = append(into.terms, from.terms...), nil
		}
	}
	g.classes = slices.DeleteFunc(g.classes, func(c *class) bool { return c.terms == nil })
}

// orderTerms puts a class's largest input first, and leaves each input one term:
// that two of its own are equal becomes a filter on it.
func (g *graph) orderTerms(c *class) (members set) {
	var kept []term
	for _, t := range c.terms {
		if at := slices.IndexFunc(kept, func(k term) bool { return k.uses == t.uses }); at >= 0 {
			input := &g.inputs[t.uses.first()]
			*input = plan.Where(*input, plan.Predicate(plan.FuncEqual, kept[at].expr, t.expr))
		} else {
			kept, members = append(kept, t), members|t.uses
		}
	}
	slices.SortStableFunc(kept, func(a, b term) int {
		return cmp.Compare(g.model.SourceRows(b.expr), g.model.SourceRows(a.expr))
	})
	c.terms = kept
	return members
}

// keysBetween returns the equalities of a join of two groups of inputs.
func (g *graph) keysBetween(left, right set) (keys []facts.Equality) {
	for _, c := range g.classes {
		l := slices.IndexFunc(c.terms, func(t term) bool { return t.uses.within(left) })
		r := slices.IndexFunc(c.terms, func(t term) bool { return t.uses.within(right) })
		if l >= 0 && r >= 0 {
			keys = append(keys, facts.Equality{Left: c.terms[l].expr, Right: c.terms[r].expr, MatchesNulls: c.matchesNulls})
		}
	}
	return keys
}

// spans reports whether a term first has all its inputs when two groups join.
func (t term) spans(left, right set) bool {
	return t.uses.within(left|right) && !t.uses.within(left) && !t.uses.within(right)
}

// components returns the groups of inputs that conditions connect.
func (g *graph) components() (components []set) {
	var seen set
	for i := range g.inputs {
		if set(1 << i).within(seen) {
			continue
		}
		component := set(1) << i
		for visited := set(0); visited != component; {
			next := (component &^ visited).first()
			visited, component = visited|1<<next, component|g.linked[next]
		}
		components, seen = append(components, component), seen|component
	}
	return components
}
