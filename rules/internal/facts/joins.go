package facts

import "flightd/internal/plan"

// Side tells which inputs of a join an expression uses.
type Side uint8

// The sides. Both is Left|Right.
const (
	Neither Side = iota
	Left
	Right
	Both
)

// Sides is the columns of a join's right input, and its mark. Every other
// column counts as the left's, which keeps work on a long chain of joins linear.
type Sides plan.ColumnSet

// SidesOf prepares to tell the sides of a join apart.
func SidesOf(join *plan.Join) Sides {
	right := OutputSet(join.Right)
	if join.Mark != nil {
		right[join.Mark] = true
	}
	return Sides(right)
}

// Of returns the inputs that e uses.
func (s Sides) Of(e plan.Expr) (side Side) {
	for column := range plan.Uses(e) {
		if s[column] {
			side |= Right
		} else {
			side |= Left
		}
	}
	return side
}

// Equality is a comparison that a hash join can use as a key.
type Equality struct {
	Left, Right plan.Expr
	// MatchesNulls is set for IS NOT DISTINCT FROM.
	MatchesNulls bool
}

// AsEquality recognizes = and IS NOT DISTINCT FROM.
func AsEquality(e plan.Expr) (Equality, bool) {
	call, ok := e.(*plan.Call)
	if !ok || call.Name != plan.FuncEqual && call.Name != plan.FuncNotDistinct {
		return Equality{}, false
	}
	return Equality{call.Args[0], call.Args[1], call.Name == plan.FuncNotDistinct}, true
}

// Swapped returns the equality with its sides exchanged.
func (q Equality) Swapped() Equality { return Equality{q.Right, q.Left, q.MatchesNulls} }

// Expr undoes AsEquality.
func (q Equality) Expr() plan.Expr {
	if q.MatchesNulls {
		return plan.Predicate(plan.FuncNotDistinct, q.Left, q.Right)
	}
	return plan.Predicate(plan.FuncEqual, q.Left, q.Right)
}

// Keys separates the conjuncts that equate a left with a right value from the rest.
func (s Sides) Keys(condition plan.Expr) (keys []Equality, rest []plan.Expr) {
	for _, e := range plan.Conjuncts(condition) {
		key, ok := AsEquality(e)
		if ok && s.Of(key.Left) == Right {
			key = key.Swapped()
		}
		if ok && s.Of(key.Left) == Left && s.Of(key.Right) == Right && !plan.IsVolatile(e) {
			keys = append(keys, key)
		} else {
			rest = append(rest, e)
		}
	}
	return keys, rest
}

// IsPlainInner reports whether a join is no more than a filtered cross product.
func IsPlainInner(join *plan.Join) bool {
	return join.Kind == plan.InnerJoin && join.AsOf == nil && !join.Dependent
}

// MatchesAtMostOne reports whether no left row can have two partners.
func MatchesAtMostOne(join *plan.Join) bool {
	if join.AsOf != nil {
		return true
	}
	keys, _ := SidesOf(join).Keys(join.Condition)
	fixed := plan.ColumnSet{}
	for _, key := range keys {
		if column, ok := key.Right.(*plan.Column); ok {
			fixed[column] = true
		}
	}
	return UniqueOn(join.Right, fixed)
}

// KeepsEveryLeftRow reports whether a join outputs each left row at least once,
// and no row without one.
func KeepsEveryLeftRow(join *plan.Join) bool {
	return join.Kind == plan.LeftJoin || join.Kind == plan.SingleJoin || join.Kind == plan.MarkJoin
}
