// Package function binds and evaluates scalar expressions, with DuckDB's
// semantics and result types.
//
// The kernels are in sub-packages, one for each family, which enter them in
// package registry. This package is their face, and holds the evaluator.
package function

import (
	"flightd/internal/function/cast"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"

	// The families of functions.
	_ "flightd/internal/function/arithmetic"
	_ "flightd/internal/function/compare"
	_ "flightd/internal/function/json"
	"flightd/internal/function/nested"
	_ "flightd/internal/function/pattern"
	_ "flightd/internal/function/system"
	_ "flightd/internal/function/temporal"
	_ "flightd/internal/function/text"
	_ "flightd/internal/function/variant"
)

// Env is what a query knows of its session.
type Env = kernel.Env

// Bind calls a kernel: it picks the overload and casts the arguments. Binding
// a call's own name and arguments again gives the same call, casts aside.
func Bind(name string, args ...plan.Expr) (plan.Expr, error) { return registry.Bind(name, args...) }

// BindSQL is Bind for DuckDB's names of functions and operators.
func BindSQL(name string, args ...plan.Expr) (plan.Expr, error) {
	return registry.BindSQL(name, args...)
}

// Names returns the names that BindSQL takes, in order.
func Names() []string { return registry.SQLNames() }

// Exists reports whether BindSQL knows a name.
func Exists(sqlName string) bool { return registry.Overloads(sqlName) != nil }

// Cast converts e to a type, and gives an open parameter that type. With try,
// a value that does not convert becomes NULL.
func Cast(e plan.Expr, to *vector.Type, try bool) (plan.Expr, error) { return cast.To(e, to, try) }

// CommonType returns the type that holds the values of all the expressions.
func CommonType(exprs ...plan.Expr) (*vector.Type, error) { return cast.Common(exprs...) }

// ComparableType is CommonType for a comparison, in which text is read as the other type.
func ComparableType(exprs ...plan.Expr) (*vector.Type, error) { return cast.Comparable(exprs...) }

// StructOf builds a struct of named values. With no names it builds a tuple.
func StructOf(names []string, args []plan.Expr) (plan.Expr, error) {
	return nested.StructOf(names, args)
}

// LambdaParams returns the types of the count parameters of a lambda that
// follows args, and false if the function takes no such lambda.
func LambdaParams(sqlName string, args []plan.Expr, count int) ([]*vector.Type, bool) {
	for _, overload := range registry.Overloads(sqlName) {
		if overload.LambdaParams != nil && len(args) > 0 {
			if types := overload.LambdaParams(args); count <= len(types) {
				return types[:count], true
			}
		}
	}
	return nil, false
}

// Constant evaluates an expression that uses no column.
func Constant(e plan.Expr, env *Env) (vector.Value, error) {
	if literal, ok := e.(*plan.Literal); ok {
		return literal.Value, nil
	}
	evaluator, err := Compile(e, nil, env)
	if err != nil {
		return vector.Value{}, err
	}
	result, err := evaluator.Eval(&vector.Batch{Len: 1})
	if err != nil {
		return vector.Value{}, err
	}
	if !kernel.CanBox(result, 0) {
		return vector.Value{}, kernel.TooLarge("a constant expression")
	}
	return result.Value(0), nil
}
