package aggregate

import (
	"errors"
	"slices"
	"strings"
	"time"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// binder casts args in place and returns the result's type, or errNoOverload.
type binder func(args []plan.Expr) (*vector.Type, error)

var errNoOverload = errors.New("no overload")

func bindWith(bind binder, name string, args []plan.Expr) (plan.Measure, error) {
	bound := slices.Clone(args)
	result, err := bind(bound)
	if errors.Is(err, errNoOverload) {
		texts, types := make([]string, len(args)), make([]string, len(args))
		for i, arg := range args {
			texts[i], types[i] = plan.FormatExpr(arg), arg.Type().String()
		}
		err = fault.Invalidf("%s(%s): %s does not take (%s)", name, strings.Join(texts, ", "), name, strings.Join(types, ", "))
	}
	if err != nil {
		return plan.Measure{}, err
	}
	return plan.Measure{Column: plan.NewColumn(name, result), Name: name, Args: bound}, nil
}

func cast(arg *plan.Expr, to *vector.Type) (err error) {
	*arg, err = function.Cast(*arg, to, false)
	return err
}

// castNumber converts a number, or what has no fixed type yet.
func castNumber(arg *plan.Expr, to *vector.Type) error {
	literal, isLiteral := (*arg).(*plan.Literal)
	if t := (*arg).Type(); t.IsNumber() || t.Kind == vector.KindNull || isLiteral && literal.Loose {
		return cast(arg, to)
	}
	return errNoOverload
}

// constant replaces an argument with its value, which must not be NULL.
func constant(arg *plan.Expr, to *vector.Type, what string) (vector.Value, error) {
	if len(plan.Uses(*arg)) > 0 || plan.IsVolatile(*arg) {
		return vector.Value{}, fault.Invalidf("%s must be a constant, not %s", what, plan.FormatExpr(*arg))
	}
	if err := cast(arg, to); err != nil {
		return vector.Value{}, err
	}
	if plan.Contains(*arg, func(e plan.Expr) bool { _, ok := e.(*plan.Parameter); return ok }) {
		return vector.NullValue(to), nil // the statement is only being described
	}
	value, err := function.Constant(*arg, &function.Env{Zone: time.UTC})
	if err == nil && value.Null {
		err = fault.Invalidf("%s must not be NULL", what)
	}
	*arg = plan.Constant(value)
	return value, err
}

// constantArg returns an argument that constant has replaced.
func constantArg(m plan.Measure, index int) vector.Value { return m.Args[index].(*plan.Literal).Value }

// doubles binds n numbers as DOUBLE.
func doubles(n int, result *vector.Type) binder {
	return func(args []plan.Expr) (*vector.Type, error) {
		if len(args) != n {
			return nil, errNoOverload
		}
		for i := range args {
			if err := castNumber(&args[i], vector.Float64); err != nil {
				return nil, err
			}
		}
		return result, nil
	}
}

// anyOne binds one argument of any type.
func anyOne(result func(*vector.Type) *vector.Type) binder {
	return func(args []plan.Expr) (*vector.Type, error) {
		if len(args) != 1 {
			return nil, errNoOverload
		}
		return result(args[0].Type()), nil
	}
}

func sameType(t *vector.Type) *vector.Type { return t }

func always(result *vector.Type) func(*vector.Type) *vector.Type {
	return func(*vector.Type) *vector.Type { return result }
}

// oneAs binds one argument, cast to a type.
func oneAs(t, result *vector.Type) binder {
	return func(args []plan.Expr) (*vector.Type, error) {
		if len(args) != 1 {
			return nil, errNoOverload
		}
		return result, cast(&args[0], t)
	}
}
