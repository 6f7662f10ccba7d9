package sql

import (
	"context"
	"fmt"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

const maxParameters = 100_000

func countParameters(params []ast.NamedParam) (count int) {
	for _, param := range params {
		count = max(count, param.Index)
	}
	return count
}

// bindParameters binds twice: first to learn from its context the type of each
// placeholder, then with those types or with the values.
func (s *Statement) bindParameters(ctx context.Context, options Options) (*Bound, error) {
	values := options.Parameters
	if values != nil && len(values) != s.parameters {
		return nil, fault.Invalidf("the statement has %d parameters, but %d values are bound", s.parameters, len(values))
	}
	exprs := make([]plan.Expr, s.parameters)
	for i := range exprs {
		exprs[i] = &plan.Parameter{Index: i}
	}
	first, err := s.bindWith(ctx, options, exprs)
	if err != nil && values == nil {
		return nil, err
	}
	types := make([]*vector.Type, len(exprs))
	for i, inferred := range plan.Types(exprs) {
		types[i] = orText(inferred)
		if values == nil {
			exprs[i] = &plan.Parameter{Index: i, Inferred: types[i]}
		} else if exprs[i], err = boundValue(values[i], inferred, options.Env); err != nil {
			return nil, fmt.Errorf("parameter %d: %w", i+1, err)
		}
	}
	bound, err := s.bindWith(ctx, options, exprs)
	if err != nil && untypeNulls(exprs, values) {
		bound, err = s.bindWith(ctx, options, exprs)
	}
	if err != nil && values != nil {
		return nil, err
	}
	if err != nil { // VARCHAR was a wrong guess, but a value may yet fit.
		bound = first
	}
	bound.ParameterTypes = types
	return bound, nil
}

// untypeNulls takes back the guess that a NULL is text, and reports whether there was one.
func untypeNulls(exprs []plan.Expr, values []vector.Value) (changed bool) {
	for i, value := range values {
		if value.Null && exprs[i].Type().Kind == vector.KindText {
			exprs[i], changed = plan.Constant(vector.NullValue(vector.Null)), true
		}
	}
	return changed
}

// boundValue gives a value its placeholder's type, unless that would lose a part of it.
func boundValue(value vector.Value, inferred *vector.Type, env *function.Env) (plan.Expr, error) {
	isText := value.Type.Kind == vector.KindText
	switch {
	case value.Null:
		return plan.Constant(vector.NullValue(orText(inferred))), nil
	case inferred.Kind == vector.KindNull:
		return &plan.Literal{Value: value, Loose: isText}, nil
	case value.Type.Equal(inferred) || !isText && holdsText(inferred) && !holdsText(value.Type):
		return plan.Constant(value), nil
	}
	converted, err := convert(value, inferred, env)
	if isText {
		return plan.Constant(converted), err
	}
	if err == nil {
		if back, err := convert(converted, value.Type, env); err == nil && back.Compare(value) == 0 {
			return plan.Constant(converted), nil
		}
	}
	return plan.Constant(value), nil
}

func holdsText(t *vector.Type) bool {
	return t.Kind == vector.KindText || t.Kind == vector.KindList && holdsText(t.Element())
}

func convert(value vector.Value, to *vector.Type, env *function.Env) (vector.Value, error) {
	cast, err := function.Cast(plan.Constant(value), to, false)
	if err != nil {
		return value, err
	}
	return function.Constant(cast, env)
}

func isParameter(e plan.Expr) bool {
	_, ok := e.(*plan.Parameter)
	return ok
}
