package sql

import (
	"context"
	"errors"
	"fmt"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/sql/shape"
	"flightd/internal/sql/syntax"
	"flightd/internal/vector"
)

// Aliases, stars and common table expressions let a short text stand for a
// large plan, so the plan has limits of its own.
const (
	maxDepth    = 2_000
	maxParts    = 1_000_000
	maxTypeSize = 100_000
)

// binder is the state of binding one statement.
type binder struct {
	ctx        context.Context
	options    Options
	text       string
	parameters []plan.Expr
	shapes     *shape.Cache

	depth, parts int
	hasSubquery  bool
}

// enter counts one level of recursion, which leave ends.
func (b *binder) enter() error {
	if b.depth++; b.depth > maxDepth {
		return fault.Errorf(fault.Exhausted, "the query is more than %d expressions, joins and subqueries deep", maxDepth)
	}
	return b.spend(1)
}

func (b *binder) leave() { b.depth-- }

// spend counts parts of the plan, and notices cancellation.
func (b *binder) spend(parts int) error {
	if b.parts += parts; b.parts > maxParts {
		return fault.Errorf(fault.Exhausted, "the query expands to more than %d expressions and columns", maxParts)
	}
	return b.ctx.Err()
}

// placedError is an error that says where in the text it arose.
type placedError struct{ error }

func (e placedError) Unwrap() error { return e.error }

// at adds a node's place to an error, unless an inner node has done so.
func (b *binder) at(node ast.Node, err error) error {
	if _, placed := errors.AsType[placedError](err); err == nil || placed || node.Pos() < 0 || b.ctx.Err() != nil {
		return err
	}
	return placedError{fmt.Errorf("%s: %w", syntax.Place(b.text, node.Pos()), err)}
}

// builder makes expressions. It keeps the first error and goes on with NULL,
// so that a formula needs one check at its end.
type builder struct{ err error }

var null = plan.Constant(vector.NullValue(vector.Null))

func (b *builder) keep(e plan.Expr, err error) plan.Expr {
	if b.err == nil {
		b.err = err
	}
	if b.err != nil {
		return null
	}
	return e
}

// call applies a function or operator by its SQL name.
func (b *builder) call(name string, args ...plan.Expr) plan.Expr {
	return b.keep(function.BindSQL(name, args...))
}

// kernel applies a function by its name in plans.
func (b *builder) kernel(name string, args ...plan.Expr) plan.Expr {
	return b.keep(function.Bind(name, args...))
}

func (b *builder) cast(e plan.Expr, to *vector.Type) plan.Expr {
	return b.keep(function.Cast(e, to, false))
}

func (b *builder) done(e plan.Expr) (plan.Expr, error) { return e, b.err }

func isNull(e plan.Expr) plan.Expr { return plan.Predicate(plan.FuncIsNull, e) }

func bigint(n int64) plan.Expr { return plan.Constant(vector.IntValue(vector.Int64, n)) }

func varchar(text string) plan.Expr { return plan.Constant(vector.TextValue(text)) }

// mapEach converts each item, up to the first error.
func mapEach[A, B any](items []A, convert func(A) (B, error)) ([]B, error) {
	converted := make([]B, len(items))
	for i, item := range items {
		var err error
		if converted[i], err = convert(item); err != nil {
			return nil, err
		}
	}
	return converted, nil
}
