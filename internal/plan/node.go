// Package plan describes a query as a tree of relations over expressions.
//
// Nodes find their inputs' columns by identity, never by position, so a rule
// may reorder or narrow what a node outputs. Where position matters, a Relation
// spells it out. Rules change nodes in place; a plan that runs is read-only.
package plan

import "flightd/internal/vector"

// Node is a relation. A node has one parent; With shares one.
type Node interface {
	// Outputs lists the node's columns, each once. The slice is read-only.
	Outputs() []*Column
	// Inputs points to the node's children, so that a rule can replace them.
	Inputs() []*Node
	// Exprs points to the node's own expressions, none of them nil.
	Exprs() []*Expr
}

// Relation is some of a node's columns, in order. A column may repeat.
type Relation struct {
	Node    Node
	Columns []*Column
}

// Query is a whole plan: its result, and the name of each result column.
type Query struct {
	Relation
	Names []string
}

// Fields returns the result's schema.
func (q *Query) Fields() []vector.Field {
	fields := make([]vector.Field, len(q.Columns))
	for i, column := range q.Columns {
		fields[i] = vector.Field{Name: q.Names[i], Type: column.Type()}
	}
	return fields
}

// Assignment defines a column. If Expr is Column, it passes through.
type Assignment struct {
	Column *Column
	Expr   Expr
}

// Assign defines a new column as e.
func Assign(name string, e Expr) Assignment { return Assignment{NewColumn(name, e.Type()), e} }

// Keep passes columns through.
func Keep(columns ...*Column) []Assignment {
	items := make([]Assignment, len(columns))
	for i, column := range columns {
		items[i] = Assignment{column, column}
	}
	return items
}

// Assigned returns the columns that the items define.
func Assigned(items []Assignment) []*Column {
	columns := make([]*Column, len(items))
	for i, item := range items {
		columns[i] = item.Column
	}
	return columns
}

// Types returns the type of each column or expression.
func Types[E Expr](exprs []E) []*vector.Type {
	types := make([]*vector.Type, len(exprs))
	for i, e := range exprs {
		types[i] = e.Type()
	}
	return types
}

// SortKey is one expression of an ordering.
type SortKey struct {
	Expr Expr
	vector.Direction
}

// slots collects what Node.Exprs returns.
type slots []*Expr

func (s slots) add(exprs ...*Expr) slots {
	for _, e := range exprs {
		if *e != nil {
			s = append(s, e)
		}
	}
	return s
}

func (s slots) list(exprs []Expr) slots {
	for i := range exprs {
		s = append(s, &exprs[i])
	}
	return s
}

func (s slots) assignments(items []Assignment) slots {
	for i := range items {
		s = append(s, &items[i].Expr)
	}
	return s
}

func (s slots) keys(keys []SortKey) slots {
	for i := range keys {
		s = append(s, &keys[i].Expr)
	}
	return s
}

// leaf is embedded in nodes without inputs.
type leaf struct{}

func (leaf) Inputs() []*Node { return nil }

// plain is embedded in nodes without expressions.
type plain struct{}

func (plain) Exprs() []*Expr { return nil }
