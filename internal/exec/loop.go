package exec

import (
	"cmp"
	"slices"

	"flightd/internal/exec/compute"
	"flightd/internal/exec/join"
	"flightd/internal/plan"
)

// loop is what a recursion keeps from round to round: compiled expressions, and
// the hash tables of inputs that do not change. A nil loop keeps nothing.
type loop struct {
	varies map[plan.Node]bool
	builds map[*plan.Join]*join.Built
	stages map[compiledKey]compiled
}

// compiledKey names a filter, or the projection of a node's rows for its consumer.
type compiledKey struct{ filter, above plan.Node }

type compiled struct {
	inputs []*plan.Column
	stage  compute.Stage
}

func (l *loop) compiled(key compiledKey, compile func() compiled) compiled {
	if l == nil {
		return compile()
	}
	if _, isInPlan := l.varies[cmp.Or(key.filter, key.above)]; !isInPlan {
		return compile()
	}
	if l.stages[key].stage == nil {
		l.stages[key] = compile()
	}
	return l.stages[key]
}

func (e *executor) newLoop(step plan.Node) *loop {
	l := &loop{varies: map[plan.Node]bool{}, builds: map[*plan.Join]*join.Built{}, stages: map[compiledKey]compiled{}}
	var visit func(plan.Node) bool
	visit = func(node plan.Node) bool {
		reference, isReference := node.(*plan.Reference)
		varies := isReference && e.shared[reference.Shared] == nil ||
			slices.ContainsFunc(node.Exprs(), func(expr *plan.Expr) bool { return plan.IsVolatile(*expr) })
		for _, input := range node.Inputs() {
			varies = visit(*input) || varies
		}
		l.varies[node] = varies
		return varies
	}
	visit(step)
	return l
}

// enter makes a loop the current one until the returned function is called.
func (e *executor) enter(l *loop) (leave func()) {
	outer := e.loop
	e.loop = l
	return func() { e.loop = outer }
}

// fixedSide returns the input of a join that stays the same while the other changes.
func (l *loop) fixedSide(node *plan.Join) (join.Side, bool) {
	if l == nil || l.varies[node.Left] == l.varies[node.Right] {
		return 0, false
	}
	if l.varies[node.Left] {
		return join.Right, true
	}
	return join.Left, true
}

func (l *loop) close() {
	for _, built := range l.builds {
		built.Close()
	}
}
