package standard

import (
	"flightd/internal/fault"
	"flightd/internal/function/cast"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

// Kernels on integers. A shift counts modulo the width, as in Java.
const (
	IntegerPower       = "integer_power"
	ShiftLeft          = "wrapping_shift_left"
	ShiftRight         = "wrapping_shift_right"
	ShiftRightUnsigned = "wrapping_shift_right_unsigned"
	// ListProduct multiplies a list of BIGINTs. NULLs count as 1, and so does a NULL list.
	ListProduct = "integer_list_product"
)

// Saturating names the form of add, subtract, multiply, divide or power that
// gives the nearest value where the result does not fit.
func Saturating(name string) string { return "saturating_" + name }

// Wrapping names the form that gives the result's low bits instead.
func Wrapping(name string) string { return "wrapping_" + name }

// integerOperation gives a result's low 64 bits, and the result itself or else
// a number of its sign that is beyond every integer type.
type integerOperation func(a, b vector.Int128) (low uint64, result vector.Int128, err error)

var integerOperations = map[string]integerOperation{
	"add": func(a, b vector.Int128) (uint64, vector.Int128, error) {
		sum, _ := a.Add(b)
		return sum.Lo, sum, nil
	},
	"subtract": func(a, b vector.Int128) (uint64, vector.Int128, error) {
		difference, _ := a.Sub(b)
		return difference.Lo, difference, nil
	},
	"multiply": func(a, b vector.Int128) (uint64, vector.Int128, error) { return a.Lo * b.Lo, clampedProduct(a, b), nil },
	"divide": func(a, b vector.Int128) (uint64, vector.Int128, error) {
		if b == (vector.Int128{}) {
			return 0, b, fault.Invalidf("division by zero in %s / 0", a)
		}
		quotient, _ := a.QuoRem(b)
		return quotient.Lo, quotient, nil
	},
	"power": integerPower,
}

func clampedProduct(a, b vector.Int128) vector.Int128 {
	if product, fits := a.Mul(b); fits {
		return product
	}
	return nearest(kernel.BoundsOf(cast.HugeInt), a.Hi^b.Hi < 0)
}

// integerPower truncates the fraction that a negative exponent gives.
func integerPower(base, exponent vector.Int128) (uint64, vector.Int128, error) {
	one := vector.Int128From(1)
	if exponent.Hi < 0 && base == (vector.Int128{}) {
		return 0, base, fault.Invalidf("division by zero in power(0, %s)", exponent)
	}
	if exponent.Hi < 0 && base.Abs() != one {
		return 0, vector.Int128{}, nil
	}
	low, lowBase, result := uint64(1), base.Lo, one
	for n := exponent.Abs().Lo; n > 0; n >>= 1 {
		if n&1 == 1 {
			low, result = low*lowBase, clampedProduct(result, base)
		}
		lowBase, base = lowBase*lowBase, clampedProduct(base, base)
	}
	return low, result, nil
}

type overflow uint8

const (
	raising overflow = iota
	saturating
	wrapping
)

func init() {
	for name, operation := range integerOperations {
		define(Saturating(name), operation.overloads(name, saturating)...)
		define(Wrapping(name), operation.overloads(name, wrapping)...)
	}
	define(IntegerPower, integerOperations["power"].overloads("power", raising)...)

	defineShift(ShiftLeft, func(x int64, by, _ int) int64 { return x << by })
	defineShift(ShiftRight, func(x int64, by, _ int) int64 { return x >> by })
	defineShift(ShiftRightUnsigned, func(x int64, by, bits int) int64 { return int64(uint64(x) << (64 - bits) >> (64 - bits) >> by) })
	define(ListProduct, fn(vector.Int64, vector.ListOf(vector.Int64)).MayFail().RunsRaw(kernel.Scalars(listProduct)))
}

func (operation integerOperation) overloads(name string, onOverflow overflow) []registry.Overload {
	return registry.For(registry.Integers, func(t *vector.Type) registry.Overload {
		overload := fn(t, t, t).Runs(func(*kernel.Site) (kernel.Func, error) {
			return operation.loop(name, onOverflow, kernel.BoundsOf(t)), nil
		})
		overload.Fallible = name == "divide" || name == "power"
		return overload
	})
}

func (operation integerOperation) loop(name string, onOverflow overflow, bounds kernel.Bounds) kernel.Func {
	var left, right kernel.Widened
	var results []int64
	return func(args []*vector.Vector, out *vector.Vector) error {
		a, b := left.Int128s(args[0]), right.Int128s(args[1])
		results = vector.Resized(results, out.Len)
		for i := range results {
			low, result, err := operation(a[i], b[i])
			switch {
			case err != nil:
				return err
			case onOverflow == wrapping || bounds.Contain(result):
			case onOverflow == raising:
				return fault.Invalidf("overflow in %s(%s, %s): the result is out of range for %s", name, a[i], b[i], out.Type)
			default:
				low = nearest(bounds, result.Hi < 0).Lo
			}
			results[i] = int64(low)
		}
		kernel.Narrow(out, results)
		return nil
	}
}

// nearest returns the bound that an overflow went past.
func nearest(bounds kernel.Bounds, negative bool) vector.Int128 {
	if negative {
		return bounds.Min
	}
	return bounds.Max
}

func defineShift(name string, shift func(x int64, by, bits int) int64) {
	define(name,
		fn(vector.Int64, vector.Int64, vector.Int64).Runs(kernel.Scalars(func(r *kernel.Row) int64 {
			return shift(r.Int(0), int(r.Int(1)&63), 64)
		})),
		fn(vector.Int32, vector.Int32, vector.Int64).Runs(kernel.Scalars(func(r *kernel.Row) int32 {
			return int32(shift(r.Int(0), int(r.Int(1)&31), 32))
		})))
}

func listProduct(r *kernel.Row) int64 {
	if r.IsNull(0) {
		return 1
	}
	product := vector.Int128From(1)
	span, children := r.Span(0)
	for i := int(span.Offset); i < int(span.Offset+span.Len); i++ {
		if !children[0].IsNull(i) {
			product = clampedProduct(product, vector.Int128From(kernel.At[int64](children[0], i)))
		}
	}
	result, fits := product.Int64()
	if !fits {
		r.Failf("overflow in a product: the result is out of range for BIGINT")
	}
	return result
}
