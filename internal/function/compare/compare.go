// Package compare holds the comparisons, IN, and the functions that pick among
// values by comparing them.
package compare

import (
	"bytes"
	"math"
	"math/bits"

	"flightd/internal/function/cast"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// outcomes is the set of orders for which a comparison holds.
type outcomes uint8

const (
	below outcomes = 1 << iota
	same
	above
)

var comparisons = map[string]outcomes{
	plan.FuncEqual: same, plan.FuncNotEqual: below | above,
	plan.FuncLess: below, plan.FuncLessEqual: below | same,
	plan.FuncGreater: above, plan.FuncGreaterEqual: above | same,
}

// admit returns 1 if the comparison holds for an order of -1, 0 or 1, and else 0.
func (o outcomes) admit(order int) byte { return byte(o>>(uint(order+1)&7)) & 1 }

func init() {
	predicate := registry.Fn(vector.Bool, registry.Any, registry.Any).Refined(operands)
	for name, holds := range comparisons {
		overload := predicate
		if holds != same && holds != below|above {
			overload = overload.Refined(orderedOperands)
		}
		registry.DefineKernel(name, overload.RunsRaw(holds.prepare).Tests(holds.test))
	}
	for name, kernelName := range map[string]string{
		"= ==": plan.FuncEqual, "<> !=": plan.FuncNotEqual, "<": plan.FuncLess, "<=": plan.FuncLessEqual,
		">": plan.FuncGreater, ">=": plan.FuncGreaterEqual,
	} {
		registry.Alias(name, kernelName)
	}
	registry.DefineKernel(plan.FuncNotDistinct, predicate.RunsRaw(prepareNotDistinct))
}

// operands picks the type of a comparison. Literals take the type of the one
// other argument if they can, so that a column is compared as it is stored.
func operands(s *registry.Signature) error {
	subject := s.Args[0]
	if _, isLiteral := subject.(*plan.Literal); isLiteral && len(s.Args) == 2 {
		subject = s.Args[1]
	}
	narrowed := make([]plan.Expr, len(s.Args))
	for i, arg := range s.Args {
		if narrowed[i] = arg; !arg.Type().Equal(subject.Type()) {
			if literal, ok := cast.Exactly(arg, subject.Type()); ok {
				narrowed[i] = literal
			}
		}
	}
	s.Args = narrowed
	_, err := s.Unify(cast.Comparable)
	return err
}

// orderedOperands does not round text to the type of the number that it meets: '1.4' > 1.
func orderedOperands(s *registry.Signature) error {
	const digitsOfDouble, wideScale = 15, 18
	text, number := s.Args[0], s.Args[1].Type()
	if number.Kind == vector.KindText {
		text, number = s.Args[1], s.Args[0].Type()
	}
	if text.Type().Kind != vector.KindText || cast.IsLooseText(text) || !number.IsNumber() {
		return operands(s)
	}
	common := vector.Float64
	if !number.IsFloat() {
		if exact := cast.AsDecimal(number); exact.Precision > digitsOfDouble {
			room := vector.MaxPrecision - (exact.Precision - exact.Scale)
			common = vector.DecimalOf(vector.MaxPrecision, max(exact.Scale, min(wideScale, room)))
		}
	}
	s.Params[0], s.Params[1] = common, common
	return nil
}

func (o outcomes) caller(t *vector.Type) *kernel.Caller {
	input := kernel.Blind
	if t.Layout() >= vector.LayoutView {
		input = kernel.Strict
	}
	return kernel.NewCaller(o.run, input, vector.Bool, 2)
}

func (o outcomes) prepare(site *kernel.Site) (kernel.Func, error) {
	caller := o.caller(site.Type(0))
	return func(args []*vector.Vector, out *vector.Vector) error {
		result, err := caller.Call(args, out.Len)
		if err == nil {
			out.Alias(result)
		}
		return err
	}, nil
}

func (o outcomes) run(args []*vector.Vector, out *vector.Vector) error {
	a, b, results := args[0], args[1], out.Data
	switch a.Type.Layout() {
	case vector.LayoutInt32:
		integers(o, vector.Values[int32](a), vector.Values[int32](b), results)
	case vector.LayoutInt64:
		integers(o, vector.Values[int64](a), vector.Values[int64](b), results)
	case vector.LayoutUint64:
		integers(o, vector.Values[uint64](a), vector.Values[uint64](b), results)
	case vector.LayoutInt16:
		integers(o, vector.Values[int16](a), vector.Values[int16](b), results)
	case vector.LayoutBool, vector.LayoutUint8:
		integers(o, a.Data, b.Data, results)
	case vector.LayoutFloat64:
		floats(o, vector.Values[float64](a), vector.Values[float64](b), results)
	case vector.LayoutFloat32:
		floats(o, vector.Values[float32](a), vector.Values[float32](b), results)
	case vector.LayoutInt128:
		y := vector.Values[vector.Int128](b)
		for i, x := range vector.Values[vector.Int128](a) {
			results[i] = o.admit(x.Cmp(y[i]))
		}
	case vector.LayoutView:
		o.views(a, b, results)
	default:
		for i := range results {
			results[i] = o.admit(vector.Compare(a, i, b, i))
		}
	}
	return nil
}

func integers[T vector.Integer](o outcomes, a, b []T, results []byte) {
	if o == above || o == below|same {
		a, b = b, a
	}
	a, b = a[:len(results)], b[:len(results)]
	flip := byte(bits.OnesCount8(uint8(o)) - 1)
	if o == same || o == below|above {
		for i := range results {
			results[i] = byte(kernel.Bit(a[i] == b[i])) ^ flip
		}
		return
	}
	for i := range results {
		results[i] = byte(kernel.Bit(a[i] < b[i])) ^ flip
	}
}

func floats[T vector.Float](o outcomes, a, b []T, results []byte) {
	a, b = a[:len(results)], b[:len(results)]
	for i := range results {
		x, y := a[i], b[i]
		order := kernel.Bit(x > y) - kernel.Bit(x < y)
		if math.IsNaN(float64(x + y)) {
			order = vector.CompareFloats(x, y)
		}
		results[i] = o.admit(order)
	}
}

func (o outcomes) views(a, b *vector.Vector, results []byte) {
	x, y := vector.Values[vector.View](a), vector.Values[vector.View](b)
	if o == same || o == below|above {
		for i := range results {
			results[i] = byte(kernel.Bit(vector.EqualViews(&x[i], a.Buffers, &y[i], b.Buffers) == (o == same)))
		}
		return
	}
	for i := range results {
		results[i] = o.admit(orderViews(&x[i], a.Buffers, &y[i], b.Buffers))
	}
}

func orderViews(a *vector.View, aBuffers [][]byte, b *vector.View, bBuffers [][]byte) int {
	if a.Prefix != b.Prefix {
		return 2*kernel.Bit(bits.ReverseBytes32(a.Prefix) > bits.ReverseBytes32(b.Prefix)) - 1
	}
	return bytes.Compare(a.Bytes(aBuffers), b.Bytes(bBuffers))
}

func prepareNotDistinct(site *kernel.Site) (kernel.Func, error) {
	equal := same.caller(site.Type(0))
	var flat vector.Vector
	return func(args []*vector.Vector, out *vector.Vector) error {
		result, err := equal.Call(args, out.Len)
		if err != nil {
			return err
		}
		result = result.Flatten(&flat)
		copy(out.Data, result.Data)
		for i := 0; result.Valid != nil && i < out.Len; i++ {
			if !result.Valid.Get(i) {
				out.Data[i] = byte(kernel.Bit(args[0].IsNull(i) && args[1].IsNull(i)))
			}
		}
		return nil
	}, nil
}
