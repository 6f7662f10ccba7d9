package plan

// Union outputs all rows of its branches, one branch after another. Each
// branch has the types of Columns.
type Union struct {
	plain
	Branches []Relation
	Columns  []*Column
}

// UnionAll joins relations of the same types, under the first one's names.
func UnionAll(branches ...Relation) Relation {
	union := &Union{Branches: branches, Columns: FreshColumns(branches[0].Columns)}
	return Relation{union, union.Columns}
}

func (u *Union) Outputs() []*Column { return u.Columns }

func (u *Union) Inputs() []*Node {
	inputs := make([]*Node, len(u.Branches))
	for i := range u.Branches {
		inputs[i] = &u.Branches[i].Node
	}
	return inputs
}

// Intersect is INTERSECT or INTERSECT ALL of relations of the same types.
func Intersect(left, right Relation, all bool) Relation { return matchRows(SemiJoin, left, right, all) }

// Except is EXCEPT or EXCEPT ALL of relations of the same types.
func Except(left, right Relation, all bool) Relation { return matchRows(AntiJoin, left, right, all) }

func matchRows(kind JoinKind, left, right Relation, all bool) Relation {
	columns := left.Columns
	if all {
		left, right = numberDuplicates(left), numberDuplicates(right)
	}
	same := make([]Expr, len(left.Columns))
	for i, column := range left.Columns {
		same[i] = Predicate(FuncNotDistinct, column, right.Columns[i])
	}
	join := &Join{Kind: kind, Left: left.Node, Right: right.Node, Condition: And(same...)}
	if all {
		return Relation{join, columns}
	}
	return Relation{Distinct(join, columns), columns}
}

// numberDuplicates makes equal rows differ, so that each finds one partner at most.
func numberDuplicates(r Relation) Relation {
	window, number := NumberRows(r.Node, "duplicate")
	window.Partition = AsExprs(r.Columns)
	return Relation{window, withOptional(r.Columns, number)}
}

// Shared names rows that are computed once and read by each Reference to it.
// Its pointer is its identity.
type Shared struct{ Name string }

// With computes Definition, then outputs Body, in which Shared stands for it.
type With struct {
	plain
	Shared     *Shared
	Definition Relation
	Body       Node
}

func (w *With) Outputs() []*Column { return w.Body.Outputs() }
func (w *With) Inputs() []*Node    { return []*Node{&w.Definition.Node, &w.Body} }

// Reference reads the rows of an enclosing With or Recursive. Columns has a
// column of its own for each of theirs.
type Reference struct {
	leaf
	plain
	Shared  *Shared
	Columns []*Column
}

func (r *Reference) Outputs() []*Column { return r.Columns }

// Recursive outputs Anchor, then runs Step until it gives no rows. In Step,
// Shared stands for the rows of the round before.
type Recursive struct {
	plain
	Shared       *Shared
	Anchor, Step Relation
	Columns      []*Column
	// Distinct drops rows that were output before.
	Distinct bool
}

func (r *Recursive) Outputs() []*Column { return r.Columns }
func (r *Recursive) Inputs() []*Node    { return []*Node{&r.Anchor.Node, &r.Step.Node} }
