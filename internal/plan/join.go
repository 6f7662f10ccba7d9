package plan

import "slices"

// JoinKind says which rows a join outputs.
type JoinKind uint8

// The kinds of join. A right semi or anti join is written with its inputs swapped.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
	SingleJoin // a left join in which a second match is an error
	SemiJoin   // the left rows whose mark is true
	AntiJoin   // the left rows whose mark is false
	MarkJoin   // every left row, and its mark
)

// KeepsRight reports whether the right input's columns are output.
func (k JoinKind) KeepsRight() bool { return k < SemiJoin }

// Join pairs the rows for which Condition is true. A cross product's is TRUE.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	Condition   Expr

	// Test gives a semi, anti or mark join the NULL rules of IN: a left row's
	// mark is the three-valued OR of Test over its pairs. If Test is nil, the
	// mark says whether there is a pair.
	Test Expr
	// Mark is the BOOLEAN that a mark join adds.
	Mark *Column
	// AsOf, unless nil, is an inequality of a left and a right value, in that
	// order. Of a left row's pairs that satisfy it, only the nearest counts.
	AsOf Expr

	// Dependent lets Right use Left's columns. Rules remove it; it never runs.
	Dependent bool
	// BuildLeft asks for the hash table on the left input. It changes no answer.
	BuildLeft bool
}

func (j *Join) Inputs() []*Node { return []*Node{&j.Left, &j.Right} }
func (j *Join) Exprs() []*Expr  { return slots{}.add(&j.Condition, &j.Test, &j.AsOf) }

func (j *Join) Outputs() []*Column {
	if j.Kind.KeepsRight() {
		return slices.Concat(j.Left.Outputs(), j.Right.Outputs())
	}
	return withOptional(j.Left.Outputs(), j.Mark)
}
