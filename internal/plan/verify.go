package plan

import (
	"fmt"
	"maps"
	"slices"

	"flightd/internal/fault"
	"flightd/internal/vector"
)

// Verify checks what every stage may assume: each column is defined once and
// used where it is in scope, types agree, and no node has two parents.
func Verify(q *Query) error {
	v := verifier{defined: ColumnSet{}, seen: map[Node]bool{}, shared: map[*Shared][]*Column{}}
	v.node(q.Node, nil)
	v.relation(q.Relation, q.Columns)
	v.check(len(q.Names) == len(q.Columns), "%d names for %d result columns", len(q.Names), len(q.Columns))
	if v.problem != "" {
		return fault.Internalf("bad plan: %s\n%s", v.problem, Format(q))
	}
	return nil
}

type verifier struct {
	defined ColumnSet
	seen    map[Node]bool
	shared  map[*Shared][]*Column
	problem string
}

func (v *verifier) check(ok bool, format string, args ...any) {
	if !ok && v.problem == "" {
		v.problem = fmt.Sprintf(format, args...)
	}
}

func widened(scope ColumnSet, columns []*Column) ColumnSet {
	wider := SetOf(columns...)
	maps.Copy(wider, scope)
	return wider
}

func (v *verifier) node(n Node, outer ColumnSet) {
	v.check(!v.seen[n], "a %T has two parents", n)
	v.seen[n] = true
	v.inputs(n, outer)
	scope := widened(outer, nil)
	for _, input := range n.Inputs() {
		maps.Copy(scope, SetOf((*input).Outputs()...))
	}
	for _, e := range n.Exprs() {
		v.expr(*e, scope)
	}
	for _, column := range Defined(n) {
		v.check(!v.defined[column], "column %s is defined twice", column.Name)
		v.defined[column] = true
	}
	v.check(len(Unique(n.Outputs())) == len(n.Outputs()), "a %T outputs a column twice", n)
	v.shape(n)
}

func (v *verifier) inputs(n Node, outer ColumnSet) {
	switch n := n.(type) {
	case *With:
		v.node(n.Definition.Node, outer)
		v.relation(n.Definition, n.Definition.Columns)
		v.sharing(n.Shared, n.Definition.Columns, n.Body, outer)
	case *Recursive:
		v.node(n.Anchor.Node, outer)
		v.sharing(n.Shared, n.Columns, n.Step.Node, outer)
	case *Join:
		v.node(n.Left, outer)
		if n.Dependent {
			outer = widened(outer, n.Left.Outputs())
		}
		v.node(n.Right, outer)
	default:
		for _, input := range n.Inputs() {
			v.node(*input, outer)
		}
	}
}

func (v *verifier) sharing(shared *Shared, columns []*Column, body Node, outer ColumnSet) {
	v.shared[shared] = columns
	v.node(body, outer)
	delete(v.shared, shared)
}

func (v *verifier) shape(n Node) {
	switch n := n.(type) {
	case *Read:
		for _, c := range n.Columns {
			v.typed(c.Column, n.Table.Fields()[c.Field].Type)
		}
	case *Values:
		for _, row := range n.Rows {
			v.check(slices.EqualFunc(Types(row), Types(n.Columns), (*vector.Type).Equal), "a row of Values has other types than its columns")
		}
	case *Filter:
		v.typed(n.Condition, vector.Bool)
	case *Project:
		v.assignments(n.Items)
	case *Aggregate:
		v.assignments(n.Keys)
	case *Unnest:
		for _, item := range n.Lists {
			v.typed(item.Expr, vector.ListOf(item.Column.Type()))
		}
	case *Join:
		v.check(n.Condition != nil, "a join has no condition")
		v.typed(n.Condition, vector.Bool)
		v.typed(n.Test, vector.Bool)
		v.check((n.Mark != nil) == (n.Kind == MarkJoin), "a %s is wrong about its mark", n.Kind)
		v.check(n.Test == nil || !n.Kind.KeepsRight(), "a %s has a test", n.Kind)
	case *Union, *Recursive:
		for _, branch := range Relations(n) {
			v.relation(*branch, n.Outputs())
		}
	case *Reference:
		columns, ok := v.shared[n.Shared]
		v.check(ok, "%s is referred to outside its definition", n.Shared.Name)
		v.relation(Relation{n, n.Columns}, columns)
	}
}

func (v *verifier) assignments(items []Assignment) {
	for _, item := range items {
		v.typed(item.Expr, item.Column.Type())
	}
}

func (v *verifier) relation(r Relation, like []*Column) {
	v.check(SetOf(r.Columns...).Within(SetOf(r.Node.Outputs()...)), "a %T lacks a column that is read from it by position", r.Node)
	v.check(slices.EqualFunc(Types(r.Columns), Types(like), (*vector.Type).Equal), "a %T gives %s for %s", r.Node, Types(r.Columns), Types(like))
}

func (v *verifier) typed(e Expr, want *vector.Type) {
	if e != nil && !e.Type().Equal(want) {
		v.check(false, "%s is %s, not %s", FormatExpr(e), e.Type(), want)
	}
}

func (v *verifier) expr(e Expr, scope ColumnSet) {
	switch e := e.(type) {
	case *Column:
		v.check(scope[e], "column %s is out of scope", e.Name)
	case *Call:
		for _, arg := range e.Args {
			v.expr(arg, scope)
		}
		if _, isComparison := Mirror(e.Name); isComparison {
			v.typed(e.Args[1], e.Args[0].Type())
		}
	case *Lambda:
		v.expr(e.Body, widened(scope, e.Params))
	case *Subquery:
		v.node(e.Plan, scope)
		v.expr(e.Value, widened(scope, e.Plan.Outputs()))
	}
}
