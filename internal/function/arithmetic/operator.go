// Package arithmetic holds the operators and functions on numbers.
package arithmetic

import (
	"math"

	"flightd/internal/fault"
	"flightd/internal/function/cast"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// operator is one of the binary operators, as its symbol.
type operator byte

const (
	add      operator = '+'
	subtract operator = '-'
	multiply operator = '*'
	divide   operator = '/'
	modulo   operator = '%'
)

func init() {
	for names, op := range map[string]operator{"add +": add, "subtract -": subtract, "multiply *": multiply, "modulo % mod": modulo} {
		registry.Define(names, op.overloads()...)
		registry.Define(names, registry.Fn(nil, registry.AnyDecimal, registry.AnyDecimal).Refined(op.decimalSignature).RunsBlind(op.prepareDecimal))
	}
	// divide is SQL's //, which truncates integers and refuses zero. SQL's / is fraction.
	registry.Define("divide //", divide.overloads()...)
	registry.Define("divide", registry.Fn(nil, cast.HugeInt, cast.HugeInt).MayFail().RunsBlind(divide.prepareDecimal).Refined(hugeOnly))
	registry.DefineKernel("fraction", registry.For(registry.Floats, func(t *vector.Type) registry.Overload {
		return registry.Fn(t, t, t).RunsBlind(kernel.Stateless(divide.floats))
	})...)
	registry.Alias("/", "fraction")

	numbers := append(append([]*vector.Type{registry.AnyDecimal}, registry.Integers...), registry.Floats...)
	registry.DefineKernel("negate", registry.For(numbers, func(t *vector.Type) registry.Overload {
		o := registry.Fn(nil, t).RunsBlind(prepareSignChange(false))
		o.Fallible = t.IsInteger()
		return o
	})...)
	registry.Alias("- negate subtract", "negate")
	registry.Define("abs @", registry.For(numbers, func(t *vector.Type) registry.Overload {
		o := registry.Fn(nil, t).RunsBlind(prepareSignChange(true))
		o.Fallible = t.IsInteger() && !t.IsUnsigned()
		return o
	})...)
	registry.Define("add", registry.For(numbers, func(t *vector.Type) registry.Overload { return registry.Fn(nil, t).Means(itself) })...)
}

func itself(args []plan.Expr) (plan.Expr, error) { return args[0], nil }

// hugeOnly sends decimals with a fraction on to the overload for doubles.
func hugeOnly(s *registry.Signature) error {
	if s.Args[0].Type().Scale != 0 || s.Args[1].Type().Scale != 0 {
		s.Params[0], s.Params[1] = vector.Float64, vector.Float64
	}
	return nil
}

func (op operator) overloads() []registry.Overload {
	integers := registry.For(registry.Integers, func(t *vector.Type) registry.Overload {
		return registry.Fn(t, t, t).Refined(op.integerSignature).RunsBlind(kernel.Stateless(op.integers))
	})
	return append(integers, registry.For(registry.Floats, func(t *vector.Type) registry.Overload {
		if op == divide {
			return registry.Fn(t, t, t).MayFail().Runs(kernel.Stateless(divideFloatsChecked))
		}
		return registry.Fn(t, t, t).RunsBlind(kernel.Stateless(op.floats))
	})...)
}

// integerSignature clears Fallible where the ranges of the arguments rule out an error.
func (op operator) integerSignature(s *registry.Signature) error {
	if op == divide || op == modulo {
		divisor, ok := s.Literal(1)
		s.Fallible = !ok || !divisor.Type.IsInteger() || divisor.Int == 0 || divisor.Int == -1
		return nil
	}
	a, b, result := rangeOf(s.Args[0], s.Result), rangeOf(s.Args[1], s.Result), kernel.BoundsOf(s.Result)
	for _, x := range [...]vector.Int128{a.Min, a.Max} {
		for _, y := range [...]vector.Int128{b.Min, b.Max} {
			if extreme, ok := op.wide(x, y); !ok || !result.Contain(extreme) {
				s.Fallible = true
			}
		}
	}
	return nil
}

// rangeOf returns bounds on an integer expression that is about to become a t.
func rangeOf(e plan.Expr, t *vector.Type) kernel.Bounds {
	if widening, ok := plan.AsCall(e, plan.FuncCast); ok && !widening.Fallible && widening.Args[0].Type().IsInteger() {
		e = widening.Args[0]
	}
	if !e.Type().IsInteger() {
		return kernel.BoundsOf(t)
	}
	if literal, ok := e.(*plan.Literal); ok {
		return kernel.Bounds{Min: literal.Value.Unscaled(), Max: literal.Value.Unscaled()}
	}
	return kernel.BoundsOf(e.Type())
}

// failure returns the error of the row at which a loop stopped, or nil for -1.
func (op operator) failure(args []*vector.Vector, out *vector.Vector, row int) error {
	if row < 0 {
		return nil
	}
	a, b := args[0].Value(row), args[1].Value(row)
	if (op == divide || op == modulo) && b.Float == 0 && b.Unscaled() == (vector.Int128{}) {
		return fault.Invalidf("division by zero in %s %c %s", a, op, b)
	}
	return fault.Invalidf("overflow in %s %c %s: the result is out of range for %s", a, op, b, out.Type)
}

func (op operator) floats(args []*vector.Vector, out *vector.Vector) error {
	if out.Type.Kind == vector.KindFloat32 {
		floatLoop[float32](op, args, out)
	} else {
		floatLoop[float64](op, args, out)
	}
	return nil
}

func operandsOf[T any](args []*vector.Vector, out *vector.Vector) (a, b, results []T) {
	results = vector.Values[T](out)
	return vector.Values[T](args[0])[:len(results)], vector.Values[T](args[1])[:len(results)], results
}

func floatLoop[T vector.Float](op operator, args []*vector.Vector, out *vector.Vector) {
	a, b, results := operandsOf[T](args, out)
	switch op {
	case divide:
		for i := range results {
			results[i] = a[i] / b[i]
		}
	case modulo:
		for i := range results {
			results[i] = T(math.Mod(float64(a[i]), float64(b[i])))
		}
	default:
		unchecked(op, a, b, results)
	}
}

func unchecked[T int64 | vector.Float](op operator, a, b, results []T) {
	a, b = a[:len(results)], b[:len(results)]
	switch op {
	case add:
		for i := range results {
			results[i] = a[i] + b[i]
		}
	case subtract:
		for i := range results {
			results[i] = a[i] - b[i]
		}
	default:
		for i := range results {
			results[i] = a[i] * b[i]
		}
	}
}

func divideFloatsChecked(args []*vector.Vector, out *vector.Vector) error {
	for row := range out.Len {
		if args[1].Value(row).Float == 0 {
			return divide.failure(args, out, row)
		}
	}
	return divide.floats(args, out)
}

// prepareSignChange prepares negation, or the absolute value.
func prepareSignChange(absolute bool) kernel.Prepare {
	return func(site *kernel.Site) (kernel.Func, error) {
		t := site.Call.Result
		if t.IsFloat() {
			return kernel.Stateless(changeFloatSigns(absolute))(site)
		}
		var widened kernel.Widened
		bounds := kernel.BoundsOf(t)
		return func(args []*vector.Vector, out *vector.Vector) error {
			for row, x := range widened.Int128s(args[0]) {
				if !absolute || x.Hi < 0 {
					x = x.Neg()
				}
				if kernel.SetUnscaled(out, row, x); !bounds.Contain(x) {
					return fault.Invalidf("overflow in %s(%s): the result is out of range for %s", site.Call.Name, args[0].Value(row), t)
				}
			}
			return nil
		}, nil
	}
}

func changeFloatSigns(absolute bool) kernel.Func {
	return func(args []*vector.Vector, out *vector.Vector) error {
		copy(out.Data, args[0].Data)
		keep, width := byte(0xff>>kernel.Bit(absolute)), out.Type.Width()
		for last := width - 1; last < len(out.Data); last += width {
			out.Data[last] = (out.Data[last] ^ 0x80) & keep
		}
		return nil
	}
}
