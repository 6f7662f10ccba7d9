// Package cast converts values between types, and decides which conversions
// happen without being asked for.
package cast

import (
	"slices"

	"flightd/internal/fault"
	"flightd/internal/function/kernel"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// To returns e as a value of another type. With try, a value that does not
// convert becomes NULL. A literal is converted at once if it can be, and an
// open parameter takes the type.
func To(e plan.Expr, to *vector.Type, try bool) (plan.Expr, error) {
	if IsOpen(e) && to.Kind != vector.KindNull {
		e.(*plan.Parameter).Inferred = to
	}
	from := e.Type()
	literal, isLiteral := e.(*plan.Literal)
	if from.Equal(to) {
		if isLiteral && literal.Loose {
			return plan.Constant(literal.Value), nil
		}
		return e, nil
	}
	conversion, ok := find(route{from: from, to: to, try: try})
	switch {
	case !ok && try || isLiteral && literal.Value.Null:
		return plan.Constant(vector.NullValue(to)), nil
	case !ok:
		return nil, fault.Invalidf("cannot cast %s to %s", from, to)
	case isLiteral && !needsZone(from, to):
		if value, err := Value(literal.Value, to, nil); err == nil {
			return plan.Constant(value), nil
		}
	}
	if try && conversion.fallible {
		return &plan.Call{Name: plan.FuncTryCast, Args: []plan.Expr{e}, Result: to}, nil
	}
	return &plan.Call{Name: plan.FuncCast, Args: []plan.Expr{e}, Result: to, Fallible: conversion.fallible}, nil
}

func needsZone(from, to *vector.Type) bool {
	return (hasZone(from) || hasZone(to)) && (!from.Zoned || !to.Zoned) && to.Kind != vector.KindVariant
}

// hasZone is true of a variant, which may hold an instant.
func hasZone(t *vector.Type) bool {
	return t.Zoned || t.Kind == vector.KindVariant || slices.ContainsFunc(t.Fields, func(f vector.Field) bool { return hasZone(f.Type) })
}

// Value converts one value. env may be nil.
func Value(x vector.Value, to *vector.Type, env *kernel.Env) (vector.Value, error) {
	caller, err := NewCaller(x.Type, to, false, env)
	if err != nil {
		return x, err
	}
	result, err := caller.Call([]*vector.Vector{vector.FromValues(x.Type, x)}, 1)
	if err != nil {
		return x, err
	}
	return result.Value(0), nil
}

// NewCaller returns the kernel of a cast, for one lane.
func NewCaller(from, to *vector.Type, try bool, env *kernel.Env) (*kernel.Caller, error) {
	conversion, ok := find(route{from: from, to: to, try: try, env: env})
	if !ok {
		return nil, fault.Invalidf("cannot cast %s to %s", from, to)
	}
	return conversion.caller(to), nil
}

// route is a cast that is asked for.
type route struct {
	from, to *vector.Type
	try      bool
	env      *kernel.Env
	// inDocument is set for the parts of a JSON document, whose strings lose their quotes.
	inDocument bool
}

// conversion is the way to do a cast.
type conversion struct {
	run      kernel.Func
	input    kernel.Input
	fallible bool
}

func (c conversion) caller(to *vector.Type) *kernel.Caller {
	return kernel.NewCaller(c.run, c.input, to, 1)
}

func (r route) between(from, to *vector.Type) route {
	r.from, r.to = from, to
	return r
}

// reject deals with a row that does not convert.
func (r route) reject(in, out *vector.Vector, row int) error {
	if r.try {
		out.SetNull(row)
		return nil
	}
	return r.failure(in.Value(row))
}

func (r route) failure(x vector.Value) error {
	if r.from.IsNumber() && r.to.IsNumber() {
		return fault.Invalidf("cannot cast %s %s to %s: it is out of range", r.from, kernel.Show(x), r.to)
	}
	return fault.Invalidf("cannot cast %s to %s", kernel.Show(x), r.to)
}

// each converts row by row, with a function that reports whether it could.
func (r route) each(fallible bool, convert func(in, out *vector.Vector, row int) bool) conversion {
	nested := r.from.IsNested() // and so boxed by convert
	return conversion{fallible: fallible, run: func(args []*vector.Vector, out *vector.Vector) error {
		for row := range out.Len {
			if nested && (!kernel.CanBox(args[0], row) || out.Size() > kernel.MaxCopy) {
				return kernel.TooLarge("a cast")
			}
			if !convert(args[0], out, row) {
				if err := r.reject(args[0], out, row); err != nil {
					return err
				}
			}
		}
		return nil
	}}
}

func find(r route) (conversion, bool) {
	from, to := r.from, r.to
	switch {
	case from.Kind == vector.KindNull || from.Equal(to) || from.IsJSON && to.Equal(vector.Text) && !r.inDocument:
		return conversion{run: relabel}, true
	case from.Kind == vector.KindVariant:
		return r.fromVariant()
	case to.Kind == vector.KindVariant:
		return r.toVariant()
	case to.IsJSON:
		return r.toJSON(), true
	case from.IsJSON:
		return r.fromJSON()
	case from.Kind == vector.KindText && to.IsNested():
		return r.unpacking(vector.Text, splitText)
	case from.Kind == vector.KindText:
		return r.fromText()
	case to.Kind == vector.KindText:
		return r.toText(), true
	case isNumeric(from) && isNumeric(to):
		return r.number(), true
	case from.IsNested() && to.IsNested():
		return r.nested()
	case from.Kind == vector.KindUUID && to.Kind == vector.KindBlob:
		return conversion{run: relabel}, true
	case from.Kind == vector.KindBlob && to.Kind == vector.KindUUID:
		return r.each(true, func(in, out *vector.Vector, row int) bool {
			out.SetBytes(row, in.Bytes(row))
			return len(in.Bytes(row)) == uuidBytes
		}), true
	}
	return r.temporal()
}

func isNumeric(t *vector.Type) bool { return t.IsNumber() || t.Kind == vector.KindBool }

// relabel is the cast between types that hold their values alike.
func relabel(args []*vector.Vector, out *vector.Vector) error {
	to := out.Type
	out.Alias(args[0])
	out.Type, out.ID = to, 0
	return nil
}
