package plan

import (
	"cmp"
	"maps"
	"slices"
)

// ColumnSet is a set of columns.
type ColumnSet map[*Column]bool

// SetOf returns the set of the given columns.
func SetOf(columns ...*Column) ColumnSet {
	set := make(ColumnSet, len(columns))
	for _, column := range columns {
		set[column] = true
	}
	return set
}

// Sorted lists the set in order of creation, which keeps plans repeatable.
func (s ColumnSet) Sorted() []*Column {
	return slices.SortedFunc(maps.Keys(s), func(a, b *Column) int { return cmp.Compare(a.ID, b.ID) })
}

// Within reports whether other has every column of s.
func (s ColumnSet) Within(other ColumnSet) bool {
	for column := range s {
		if !other[column] {
			return false
		}
	}
	return true
}

// Meets reports whether the two sets share a column.
func (s ColumnSet) Meets(other ColumnSet) bool {
	for column := range s {
		if other[column] {
			return true
		}
	}
	return false
}

// Unique returns the columns without their repetitions.
func Unique(columns []*Column) []*Column {
	seen := ColumnSet{}
	return slices.DeleteFunc(slices.Clone(columns), func(column *Column) bool {
		repeated := seen[column]
		seen[column] = true
		return repeated
	})
}

// FreshColumns returns a new column like each of the given ones.
func FreshColumns(columns []*Column) []*Column {
	fresh := make([]*Column, len(columns))
	for i, column := range columns {
		fresh[i] = column.Fresh()
	}
	return fresh
}

// AsExprs returns columns as a list of expressions.
func AsExprs(columns []*Column) []Expr {
	exprs := make([]Expr, len(columns))
	for i, column := range columns {
		exprs[i] = column
	}
	return exprs
}

// Positions returns where each column stands in the list.
func Positions(columns []*Column) map[*Column]int {
	positions := make(map[*Column]int, len(columns))
	for i, column := range columns {
		positions[column] = i
	}
	return positions
}

// Uses returns the columns that the expressions need from outside themselves.
func Uses(exprs ...Expr) ColumnSet {
	set := ColumnSet{}
	for _, e := range exprs {
		set.AddUses(e)
	}
	return set
}

// AddUses adds Uses(e) to the set.
func (s ColumnSet) AddUses(e Expr) {
	switch e := e.(type) {
	case *Column:
		s[e] = true
	case *Call:
		for _, arg := range e.Args {
			s.AddUses(arg)
		}
	case *Lambda:
		s.AddUses(e.Body)
		s.remove(e.Params)
	case *Subquery:
		s.AddUses(e.Value)
		s.remove(e.Plan.Outputs())
		maps.Copy(s, OuterColumns(e.Plan))
	}
}

func (s ColumnSet) remove(columns []*Column) {
	for _, column := range columns {
		delete(s, column)
	}
}

// OuterColumns returns the columns that a plan uses and does not define: those
// by which it is correlated.
func OuterColumns(root Node) ColumnSet {
	used, defined := ColumnSet{}, []*Column(nil)
	Walk(root, func(n Node) {
		for _, e := range n.Exprs() {
			used.AddUses(*e)
		}
		defined = append(defined, Defined(n)...)
	})
	used.remove(defined)
	return used
}

// Defined returns the columns that n itself brings into being.
func Defined(n Node) []*Column {
	var columns []*Column
	for _, slot := range definitions(n) {
		columns = append(columns, *slot)
	}
	return columns
}

// definitions points to the columns that Defined returns.
func definitions(n Node) (found []**Column) {
	add := func(slot **Column) {
		if *slot != nil {
			found = append(found, slot)
		}
	}
	list := func(columns []*Column) {
		for i := range columns {
			add(&columns[i])
		}
	}
	assigned := func(items []Assignment) {
		for i, item := range items {
			if item.Expr != Expr(item.Column) {
				add(&items[i].Column)
			}
		}
	}
	switch n := n.(type) {
	case *Read:
		for i := range n.Columns {
			add(&n.Columns[i].Column)
		}
	case *Values:
		list(n.Columns)
	case *Series:
		add(&n.Column)
	case *Project:
		assigned(n.Items)
	case *Unnest:
		assigned(n.Lists)
		add(&n.Ordinal)
	case *Join:
		add(&n.Mark)
	case *Aggregate:
		assigned(n.Keys)
		for i := range n.Measures {
			add(&n.Measures[i].Column)
		}
		add(&n.SetIndex)
	case *Window:
		for i := range n.Calls {
			add(&n.Calls[i].Column)
		}
	case *Union:
		list(n.Columns)
	case *Reference:
		list(n.Columns)
	case *Recursive:
		list(n.Columns)
	}
	return found
}

// Relations points to the inputs that n reads by position.
func Relations(n Node) []*Relation {
	switch n := n.(type) {
	case *Union:
		relations := make([]*Relation, len(n.Branches))
		for i := range n.Branches {
			relations[i] = &n.Branches[i]
		}
		return relations
	case *With:
		return []*Relation{&n.Definition}
	case *Recursive:
		return []*Relation{&n.Anchor, &n.Step}
	}
	return nil
}
