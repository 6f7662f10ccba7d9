package decorrelate

import (
	"slices"

	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

// shape is what kind of conditions can be pulled out of a plan, to leave it
// uncorrelated. The shape of several conditions is the greatest of theirs.
type shape uint8

const (
	uncorrelated shape = iota
	equalities         // each equates an inner with an outer value
	general
	blocked // the correlation cannot be pulled out
)

// puller moves correlated conditions to the top of a plan. The nodes that they
// pass then see the rows of every outer value, and of none, so none of those
// nodes may be able to fail.
type puller struct{ outer plan.ColumnSet }

func (p puller) isCorrelated(e plan.Expr) bool { return facts.UsesAny(e, p.outer) }

func (p puller) hasCorrelated(n plan.Node) bool {
	return slices.ContainsFunc(n.Exprs(), func(e *plan.Expr) bool { return p.isCorrelated(*e) })
}

// asEquality returns a condition as one of an inner value, on the left, and an outer one.
func (p puller) asEquality(e plan.Expr) (facts.Equality, bool) {
	equality, ok := facts.AsEquality(e)
	if ok && p.isCorrelated(equality.Left) {
		equality = equality.Swapped()
	}
	return equality, ok && !p.isCorrelated(equality.Left) && plan.Uses(equality.Right).Within(p.outer) &&
		plan.IsMovable(equality.Left) && !plan.IsVolatile(equality.Right)
}

// split separates the conjuncts that must be pulled: the correlated ones, and
// those that can fail once something that guards them is gone.
func (p puller) split(condition plan.Expr, guardIsGone bool) (kept, pulled []plan.Expr) {
	for _, e := range plan.Conjuncts(condition) {
		if p.isCorrelated(e) || (guardIsGone || len(pulled) > 0) && !plan.IsMovable(e) {
			pulled = append(pulled, e)
		} else {
			kept = append(kept, e)
		}
	}
	return kept, pulled
}

func (p puller) shapeOfCondition(condition plan.Expr, below shape) shape {
	_, pulled := p.split(condition, below != uncorrelated)
	for _, e := range pulled {
		if _, ok := p.asEquality(e); ok && p.isCorrelated(e) {
			below = max(below, equalities)
		} else {
			below = max(below, general)
		}
	}
	return below
}

func (p puller) shapeOf(n plan.Node) shape {
	switch n := n.(type) {
	case *plan.Filter:
		return p.shapeOfCondition(n.Condition, p.shapeOf(n.Input))
	case *plan.Join:
		return p.shapeOfJoin(n)
	case *plan.Project, *plan.Sort, *plan.Unnest:
		return p.shapeAbove(n, p.shapeOf(*n.Inputs()[0]))
	case *plan.Window, *plan.Limit:
		return p.shapeOfGrouped(n)
	case *plan.Aggregate:
		if len(n.Keys) > 0 && n.Sets == nil {
			return p.shapeOfGrouped(n)
		}
	}
	if plan.OuterColumns(n).Meets(p.outer) {
		return blocked
	}
	return uncorrelated
}

// shapeAbove returns the shape of a node that hands on the conditions below it.
func (p puller) shapeAbove(n plan.Node, below shape) shape {
	if p.hasCorrelated(n) || below != uncorrelated && !facts.IsMovable(n) {
		return blocked
	}
	return below
}

// shapeOfGrouped returns the shape of a node that looks at many rows at once.
// It can do so for each outer value if equalities tell the rows apart.
func (p puller) shapeOfGrouped(n plan.Node) shape {
	if below := p.shapeOf(*n.Inputs()[0]); below <= equalities {
		return p.shapeAbove(n, below)
	}
	return blocked
}

func (p puller) shapeOfJoin(join *plan.Join) shape {
	left, right := p.shapeOf(join.Left), p.shapeOf(join.Right)
	switch {
	case facts.IsPlainInner(join):
		return p.shapeOfCondition(join.Condition, max(left, right))
	case right != uncorrelated, left != uncorrelated && !passesLeft(join):
		return blocked
	}
	return p.shapeAbove(join, left)
}

// passesLeft reports whether a filter on the left input may as well follow the join.
func passesLeft(join *plan.Join) bool {
	return join.Kind != plan.RightJoin && join.Kind != plan.FullJoin && join.Kind != plan.SingleJoin
}

// pullInto makes right, whose shape is not blocked, the join's right input, and
// its correlation the join's condition.
func (p puller) pullInto(join *plan.Join, right plan.Node) {
	right, conditions := p.pull(right)
	join.Right, join.Condition = right, plan.And(append(conditions, join.Condition)...)
}

// pull returns n without its correlated conditions, and with their columns.
func (p puller) pull(n plan.Node) (_ plan.Node, pulled []plan.Expr) {
	for _, input := range n.Inputs() {
		var conditions []plan.Expr
		*input, conditions = p.pull(*input)
		pulled = append(pulled, conditions...)
	}
	switch n := n.(type) {
	case *plan.Filter:
		kept, own := p.split(n.Condition, len(pulled) > 0)
		return plan.Where(n.Input, kept...), append(pulled, own...)
	case *plan.Join:
		if facts.IsPlainInner(n) {
			kept, own := p.split(n.Condition, len(pulled) > 0)
			n.Condition, pulled = plan.And(kept...), append(pulled, own...)
		}
	}
	if len(pulled) == 0 {
		return n, nil
	}
	switch n := n.(type) {
	case *plan.Project:
		used, has := plan.Uses(pulled...), plan.SetOf(n.Outputs()...)
		for _, column := range facts.Outputs(n.Input) {
			if used[column] && !has[column] {
				n.Items = append(n.Items, plan.Keep(column)...)
			}
		}
	case *plan.Aggregate:
		p.groupBy(n, pulled)
	case *plan.Window:
		n.Partition = append(p.innerValues(pulled), n.Partition...)
	case *plan.Limit:
		return limitEach(n, p.innerValues(pulled)), pulled
	}
	return n, pulled
}

func (p puller) innerValues(conditions []plan.Expr) []plan.Expr {
	values := make([]plan.Expr, len(conditions))
	for i, condition := range conditions {
		equality, _ := p.asEquality(condition)
		values[i] = equality.Left
	}
	return values
}

// groupBy adds the inner value of each equality to the keys, and restates the
// equality on that key.
func (p puller) groupBy(aggregate *plan.Aggregate, conditions []plan.Expr) {
	for i, condition := range conditions {
		equality, _ := p.asEquality(condition)
		at := slices.IndexFunc(aggregate.Keys, func(key plan.Assignment) bool { return plan.Equal(key.Expr, equality.Left) })
		if at < 0 {
			key := plan.Assign("key", equality.Left)
			if column, ok := equality.Left.(*plan.Column); ok {
				key.Column.Name = column.Name
			}
			at, aggregate.Keys = len(aggregate.Keys), append(aggregate.Keys, key)
		}
		equality.Left = aggregate.Keys[at].Column
		conditions[i] = equality.Expr()
	}
}
