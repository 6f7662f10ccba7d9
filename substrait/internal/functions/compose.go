package functions

import (
	"slices"
	"strings"

	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/substrait/internal/types"
)

// Composer builds an expression of several calls. After an error, which it
// keeps, every call gives NULL.
type Composer struct{ Err error }

func (x *Composer) keep(build func() (plan.Expr, error)) plan.Expr {
	if x.Err == nil {
		var e plan.Expr
		if e, x.Err = build(); x.Err == nil {
			return e
		}
	}
	return null
}

func (x *Composer) fail(err error) plan.Expr {
	return x.keep(func() (plan.Expr, error) { return nil, err })
}

// Kernel calls a kernel.
func (x *Composer) Kernel(name string, args ...plan.Expr) plan.Expr {
	return x.keep(func() (plan.Expr, error) { return function.Bind(name, args...) })
}

// SQL calls a function or an operator of SQL.
func (x *Composer) SQL(name string, args ...plan.Expr) plan.Expr {
	return x.keep(func() (plan.Expr, error) { return function.BindSQL(name, args...) })
}

// Cast is Convert.
func (x *Composer) Cast(e plan.Expr, t *vector.Type) plan.Expr {
	return x.keep(func() (plan.Expr, error) { return Convert(e, t) })
}

// when is CASE WHEN condition THEN then ELSE otherwise END.
func (x *Composer) when(condition, then, otherwise plan.Expr) plan.Expr {
	return x.Kernel(plan.FuncCase, condition, then, otherwise)
}

// unlessNull is e, or NULL if any of the arguments is.
func (x *Composer) unlessNull(e plan.Expr, args ...plan.Expr) plan.Expr {
	missing := make([]plan.Expr, len(args))
	for i, arg := range args {
		missing[i] = plan.Predicate(plan.FuncIsNull, arg)
	}
	return x.when(Or(missing...), null, e)
}

var null = plan.Constant(vector.NullValue(vector.Null))

func integer(n int64) plan.Expr  { return plan.Constant(vector.IntValue(vector.Int64, n)) }
func small(n int) plan.Expr      { return plan.Constant(vector.IntValue(vector.Int32, int64(n))) }
func double(f float64) plan.Expr { return plan.Constant(vector.DoubleValue(f)) }
func text(s string) plan.Expr    { return plan.Constant(vector.TextValue(s)) }

// constantOf returns e's value if it is a literal other than NULL.
func constantOf(e plan.Expr) (vector.Value, bool) {
	if literal, ok := e.(*plan.Literal); ok {
		return literal.Value, !literal.Value.Null
	}
	return vector.Value{}, false
}

// Or joins conditions. Of none it is FALSE.
func Or(conditions ...plan.Expr) plan.Expr {
	switch len(conditions) {
	case 0:
		return plan.False
	case 1:
		return conditions[0]
	}
	return plan.Predicate(plan.FuncOr, conditions...)
}

// Convert returns e in exactly type t. As everywhere in Substrait, the fields of
// structs match by position, whatever their names.
func Convert(e plan.Expr, t *vector.Type) (plan.Expr, error) {
	from := e.Type()
	if from.IsNested() && !slices.EqualFunc(types.FieldNames(from), types.FieldNames(t), strings.EqualFold) {
		var err error
		if e, err = function.Cast(e, types.Unnamed(from), false); err != nil {
			return nil, err
		}
	}
	return function.Cast(e, t, false)
}

// Cast converts e to a type that has no field names. Structs keep theirs.
func Cast(e plan.Expr, t *vector.Type, try bool) (plan.Expr, error) {
	if types.Alike(e.Type(), t) {
		return e, nil
	}
	if product, ok := asPlainProduct(e, t); ok && !try {
		return product, nil
	}
	if names := types.FieldNames(e.Type()); len(names) > 0 && len(names) == len(types.FieldNames(t)) {
		cast, err := function.Cast(e, t, try)
		if err != nil {
			return nil, err
		}
		return function.Cast(cast, types.Named(t, names), false)
	}
	return function.Cast(e, t, try)
}

// ListOf builds a list.
func ListOf(elements ...plan.Expr) (plan.Expr, error) {
	return function.BindSQL("list_value", elements...)
}

// MapOf builds a map.
func MapOf(keys, values []plan.Expr) (plan.Expr, error) {
	var x Composer
	e := x.SQL("map", x.SQL("list_value", keys...), x.SQL("list_value", values...))
	return e, x.Err
}
