package joinorder

import (
	"cmp"
	"slices"

	"flightd/internal/plan"
	"flightd/rules/internal/cost"
	"flightd/rules/internal/facts"
)

// Order reorders each group of inner joins in a plan.
func Order(root plan.Node, model *cost.Model) (_ plan.Node, changed bool) {
	top, above := root, plan.Expr(nil)
	if filter, ok := root.(*plan.Filter); ok {
		top, above = filter.Input, filter.Condition
	}
	g := &graph{model: model}
	var conditions []plan.Expr
	if _, ok := isReorderable(top); ok {
		g.written = map[set]bool{}
		g.inputs, conditions = flatten(top, nil, nil, func(first, end int) { g.written[set(1)<<end-set(1)<<first] = true })
	}
	if len(g.inputs) < 3 {
		for _, input := range root.Inputs() {
			ordered, inputChanged := Order(*input, model)
			*input, changed = ordered, changed || inputChanged
		}
		return root, changed
	}
	for i, input := range g.inputs {
		ordered, inputChanged := Order(input, model)
		g.inputs[i], changed = ordered, changed || inputChanged
	}
	conditions = append(conditions, plan.Conjuncts(above)...)
	if len(g.inputs) > maxInputs {
		return chain(g.inputs, conditions), true
	}
	g.connect(conditions)
	b := builder{graph: g}
	result := b.build()
	return result, changed || b.changed
}

// builder makes the nodes of the chosen order.
type builder struct {
	*graph
	// parts are what has been joined so far, the largest first.
	parts   []*part
	changed bool
}

type part struct {
	members set
	rows    float64
	node    plan.Node
}

// build joins each component by itself. Then it applies the conditions that can
// fail, each after all that guarded it, and joins components as they need.
func (b *builder) build() plan.Node {
	for _, component := range b.components() {
		best := b.search(component)
		b.parts = append(b.parts, &part{component, best.rows, b.nodeOf(best)})
	}
	slices.SortStableFunc(b.parts, func(p, q *part) int { return cmp.Compare(q.rows, p.rows) })
	for _, filter := range b.filters {
		b.cover(filter.uses)
	}
	everything := ^set(0)
	for _, condition := range b.guarded {
		if condition.uses == 0 || plan.IsVolatile(condition.expr) {
			condition.uses = everything
		}
		p := b.cover(condition.uses)
		p.node = guardedBy(p.node, condition.expr)
	}
	return b.cover(everything).node
}

func (b *builder) nodeOf(t *tree) plan.Node {
	if t.left == nil {
		return b.inputs[t.members.first()]
	}
	return b.join(b.nodeOf(t.left), b.nodeOf(t.right), t.left.members, t.right.members)
}

func (b *builder) join(left, right plan.Node, leftMembers, rightMembers set) plan.Node {
	var conditions []plan.Expr
	for _, key := range b.keysBetween(leftMembers, rightMembers) {
		conditions = append(conditions, key.Expr())
	}
	for _, filter := range b.filters {
		if filter.spans(leftMembers, rightMembers) {
			conditions = append(conditions, filter.expr)
		}
	}
	b.changed = b.changed || !b.written[leftMembers|rightMembers]
	return &plan.Join{Left: left, Right: right, Condition: plan.And(conditions...)}
}

// cover joins the parts that hold any of some inputs into one.
func (b *builder) cover(inputs set) (whole *part) {
	b.parts = slices.DeleteFunc(b.parts, func(p *part) bool {
		if p.members&inputs == 0 {
			return false
		}
		if whole == nil {
			whole = p
			return false
		}
		whole.node = b.join(whole.node, p.node, whole.members, p.members)
		whole.members |= p.members
		return true
	})
	return whole
}

// guardedBy applies a condition to n's rows, as a part of its join if it can be.
func guardedBy(n plan.Node, condition plan.Expr) plan.Node {
	if filter, ok := n.(*plan.Filter); ok {
		return plan.Where(filter.Input, filter.Condition, condition)
	}
	if join, ok := isReorderable(n); ok && !plan.IsVolatile(condition) && facts.SidesOf(join).Of(condition) == facts.Both {
		join.Condition = plan.And(join.Condition, condition)
		return join
	}
	return plan.Where(n, condition)
}
