package plan

import (
	"sync/atomic"

	"flightd/internal/vector"
)

// Expr is a typed expression. Expressions never change once made, so plans
// share them freely. The exceptions are Subquery, which owns its plan, and
// Parameter.
type Expr interface {
	Type() *vector.Type
}

// Column is a value that one node defines and the nodes above it use. Its
// pointer is its identity; its name is for people.
type Column struct {
	ID   int64 // unique, and ascending in order of creation
	Name string
	// Hidden keeps a table's column out of SELECT *.
	Hidden bool
	typ    *vector.Type
}

var lastColumnID atomic.Int64

// NewColumn returns a column that differs from every other.
func NewColumn(name string, t *vector.Type) *Column {
	return &Column{ID: lastColumnID.Add(1), Name: name, typ: t}
}

// Fresh returns a new column with c's name and type.
func (c *Column) Fresh() *Column { return NewColumn(c.Name, c.typ) }

// Literal is a constant.
type Literal struct {
	Value vector.Value
	// Loose marks a bare SQL string or integer, which takes the type that its
	// context needs.
	Loose bool
}

// Parameter is a placeholder of a statement that is being prepared. A plan that
// runs has literals in their places.
type Parameter struct {
	Index int // from 0
	// Inferred is nil until the parameter is first cast, which sets it.
	Inferred *vector.Type
}

// IsUntyped reports whether e is a placeholder whose type is not inferred yet.
func IsUntyped(e Expr) bool {
	parameter, ok := e.(*Parameter)
	return ok && parameter.Inferred == nil
}

// Call applies one kernel of package function to arguments that have exactly
// the types it takes.
type Call struct {
	Name   string
	Args   []Expr
	Result *vector.Type
	// Fallible marks a kernel that can raise an error, and Volatile one whose
	// result differs from call to call. Neither may move ahead of a filter,
	// join or CASE that guards it.
	Fallible, Volatile bool
}

// Lambda is a function as an argument of a call. Its body may use any column
// that the call could.
type Lambda struct {
	Params []*Column
	Body   Expr
}

// SubqueryKind is how a subquery's rows become one value.
type SubqueryKind uint8

// The kinds of subquery. NOT IN and ALL are negations of Any.
const (
	Scalar SubqueryKind = iota // Value of the only row; NULL without one; an error with two
	Exists                     // whether there is a row
	Any                        // Value of every row, joined by SQL's three-valued OR
)

// Subquery is a plan inside an expression. The plan and Value may use the
// columns of every enclosing query. Rules turn it into a join; it never runs.
type Subquery struct {
	Kind  SubqueryKind
	Plan  Node
	Value Expr // nil for Exists
}

// Type returns the column's type.
func (c *Column) Type() *vector.Type { return c.typ }

// Type returns the value's type.
func (l *Literal) Type() *vector.Type { return l.Value.Type }

// Type returns the kernel's result type.
func (c *Call) Type() *vector.Type { return c.Result }

// Type returns the body's type.
func (l *Lambda) Type() *vector.Type { return l.Body.Type() }

// Type returns the inferred type, or NULL's.
func (p *Parameter) Type() *vector.Type {
	if p.Inferred == nil {
		return vector.Null
	}
	return p.Inferred
}

// Type returns Value's type for a scalar subquery, and else BOOLEAN.
func (s *Subquery) Type() *vector.Type {
	if s.Kind == Scalar {
		return s.Value.Type()
	}
	return vector.Bool
}
