package standard

import (
	"math/big"

	"flightd/internal/fault"
	"flightd/internal/function/cast"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

// Bitwise kernels on decimals without a fraction.
const (
	DecimalAnd = "decimal_bitwise_and"
	DecimalOr  = "decimal_bitwise_or"
	DecimalXor = "decimal_bitwise_xor"
)

// Decimal names the form of add, subtract, multiply, divide or modulo whose
// exact result is rounded, half away from zero, to a given type. It takes two
// decimals and three constants: the precision, the scale, and whether to
// saturate instead of failing.
func Decimal(name string) string { return "decimal_" + name }

// decimalOperation returns an exact result as a numerator over a denominator, given
// the arguments' digits and their powers of ten.
type decimalOperation func(a, aUnit, b, bUnit *big.Int) (numerator, denominator *big.Int)

func times(a, b *big.Int) *big.Int { return new(big.Int).Mul(a, b) }

// onCommonScale adapts an operation that needs its arguments in one unit.
func onCommonScale(operation func(z, x, y *big.Int) *big.Int) decimalOperation {
	return func(a, aUnit, b, bUnit *big.Int) (*big.Int, *big.Int) {
		return operation(new(big.Int), times(a, bUnit), times(b, aUnit)), times(aUnit, bUnit)
	}
}

var decimalOperations = map[string]decimalOperation{
	"add": onCommonScale((*big.Int).Add), "subtract": onCommonScale((*big.Int).Sub), "modulo": onCommonScale((*big.Int).Rem),
	"multiply": func(a, aUnit, b, bUnit *big.Int) (*big.Int, *big.Int) { return times(a, b), times(aUnit, bUnit) },
	"divide":   func(a, aUnit, b, bUnit *big.Int) (*big.Int, *big.Int) { return times(a, bUnit), times(b, aUnit) },
}

func init() {
	decimal := registry.AnyDecimal
	for name := range decimalOperations {
		define(Decimal(name), fn(nil, decimal, decimal, vector.Int32, vector.Int32, vector.Bool).
			Refined(func(s *registry.Signature) error { return decimalSignature(s, name) }).
			Runs(func(site *kernel.Site) (kernel.Func, error) { return newDecimalLoop(name, site).run, nil }))
	}
	defineBitwise(DecimalAnd, func(a, b uint64) uint64 { return a & b })
	defineBitwise(DecimalOr, func(a, b uint64) uint64 { return a | b })
	defineBitwise(DecimalXor, func(a, b uint64) uint64 { return a ^ b })
}

func decimalSignature(s *registry.Signature, name string) error {
	precision, hasPrecision := s.Literal(2)
	scale, hasScale := s.Literal(3)
	if _, hasMode := s.Literal(4); !hasPrecision || !hasScale || !hasMode ||
		precision.Int < 1 || precision.Int > vector.MaxPrecision || scale.Int < 0 || scale.Int > precision.Int {
		return fault.Invalidf("the result's precision and scale must be valid constants")
	}
	a, b := s.Params[0], s.Params[1]
	s.Result = vector.DecimalOf(int(precision.Int), int(scale.Int))
	s.Fallible = name != "multiply" || s.Result.Scale != a.Scale+b.Scale || s.Result.Precision < a.Precision+b.Precision
	return nil
}

type decimalLoop struct {
	name        string
	a, b, t     *vector.Type
	bounds      kernel.Bounds
	saturating  bool
	left, right kernel.Widened
}

func newDecimalLoop(name string, site *kernel.Site) *decimalLoop {
	saturating, _ := site.Constant(4)
	t := site.Call.Result
	return &decimalLoop{name: name, a: site.Type(0), b: site.Type(1), t: t, bounds: kernel.BoundsOf(t), saturating: saturating.Int != 0}
}

func (l *decimalLoop) run(args []*vector.Vector, out *vector.Vector) error {
	if l.widens() && l.multiplyShort(args, out) {
		return nil
	}
	a, b := l.left.Int128s(args[0]), l.right.Int128s(args[1])
	divides := l.name == "divide" || l.name == "modulo"
	quick := l.quick()
	for i := range out.Len {
		if divides && b[i] == (vector.Int128{}) {
			return fault.Invalidf("division by zero in %s(%s, 0)", l.name, args[0].Value(i))
		}
		result, fits := quick(a[i], b[i])
		if !fits {
			result = l.exact(a[i], b[i])
		}
		if !l.bounds.Contain(result) {
			if !l.saturating {
				return fault.Invalidf("overflow in %s(%s, %s): the result is out of range for %s", l.name, args[0].Value(i), args[1].Value(i), l.t)
			}
			result = nearest(l.bounds, result.Hi < 0)
		}
		kernel.SetUnscaled(out, i, result)
	}
	return nil
}

// widens reports whether this is an exact product of two 64-bit decimals in 128 bits, as most plans have.
func (l *decimalLoop) widens() bool {
	return l.name == "multiply" && l.t.Scale == l.a.Scale+l.b.Scale &&
		max(l.a.Precision, l.b.Precision) <= vector.MaxShortPrecision && l.t.Precision > vector.MaxShortPrecision
}

// multiplyShort reports whether every product is within bounds.
func (l *decimalLoop) multiplyShort(args []*vector.Vector, out *vector.Vector) bool {
	a, b, products := l.left.Int64s(args[0]), l.right.Int64s(args[1]), vector.Values[vector.Int128](out)[:out.Len]
	for i := range products {
		products[i] = vector.Mul64(a[i], b[i])
	}
	return l.bounds.ContainAll(products)
}

// quick returns the operation in 128 bits, which gives up where those are too few.
func (l *decimalLoop) quick() func(a, b vector.Int128) (vector.Int128, bool) {
	up, down := l.t.Scale+l.b.Scale-l.a.Scale, l.a.Scale+l.b.Scale-l.t.Scale
	switch sameScales := l.a.Scale == l.t.Scale && l.b.Scale == l.t.Scale; {
	case l.name == "add" && sameScales:
		return vector.Int128.Add
	case l.name == "subtract" && sameScales:
		return vector.Int128.Sub
	case l.name == "multiply" && down == 0:
		return product
	case l.name == "multiply" && down > 0 && down <= vector.MaxPrecision:
		return func(a, b vector.Int128) (vector.Int128, bool) {
			exact, fits := product(a, b)
			return exact.QuoRound(vector.Pow10(down)), fits
		}
	case l.name == "divide" && up >= 0 && up <= vector.MaxPrecision:
		return func(a, b vector.Int128) (vector.Int128, bool) {
			scaled, fits := product(a, vector.Pow10(up))
			return scaled.QuoRound(b), fits
		}
	}
	return func(a, _ vector.Int128) (vector.Int128, bool) { return a, false }
}

func product(a, b vector.Int128) (vector.Int128, bool) {
	x, xIsShort := a.Int64()
	if y, yIsShort := b.Int64(); xIsShort && yIsShort {
		return vector.Mul64(x, y), true
	}
	return a.Mul(b)
}

// exact returns the rounded result, or a number of its sign that no decimal holds.
func (l *decimalLoop) exact(a, b vector.Int128) vector.Int128 {
	unit := func(t *vector.Type) *big.Int { return vector.Pow10(t.Scale).Big() }
	numerator, denominator := decimalOperations[l.name](a.Big(), unit(l.a), b.Big(), unit(l.b))
	rounded := roundQuotient(times(numerator, unit(l.t)), denominator, tieAwayFromZero)
	if rounded.CmpAbs(vector.Pow10(vector.MaxPrecision).Big()) > 0 {
		rounded = times(vector.Pow10(vector.MaxPrecision).Big(), big.NewInt(int64(rounded.Sign())))
	}
	result, _ := vector.Int128FromBig(rounded)
	return result
}

func defineBitwise(name string, operation func(a, b uint64) uint64) {
	define(name, fn(nil, registry.AnyDecimal, registry.AnyDecimal).MayFail().Refined(func(s *registry.Signature) error {
		t, err := s.Unify(cast.Common)
		if err == nil && (t.Kind != vector.KindDecimal || t.Scale != 0) {
			return fault.Invalidf("the values must have no fraction")
		}
		return err
	}).Runs(func(site *kernel.Site) (kernel.Func, error) {
		bounds := kernel.BoundsOf(site.Call.Result)
		return kernel.Each(site, func(r *kernel.Row, out *vector.Vector) {
			a, b := r.Value(0).Unscaled(), r.Value(1).Unscaled()
			setExact(r, out, bounds, vector.Int128{Lo: operation(a.Lo, b.Lo), Hi: int64(operation(uint64(a.Hi), uint64(b.Hi)))})
		}), nil
	}))
}

// setExact stores a row's integer or decimal, which must be within its type's bounds.
func setExact(r *kernel.Row, out *vector.Vector, bounds kernel.Bounds, result vector.Int128) {
	if !bounds.Contain(result) {
		r.Failf("overflow in %s of %s: the result is out of range for %s", r.Call.Name, r.Value(0), out.Type)
		return
	}
	kernel.SetUnscaled(out, r.Index, result)
}
