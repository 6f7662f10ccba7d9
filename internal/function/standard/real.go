package standard

import (
	"cmp"
	"math"

	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

// Signum gives -1, 0 or 1 in its argument's type, and NaN for NaN.
const Signum = "signum"

// IEEE names the form of a function on floats that gives NaN or an infinity
// where SQL's raises an error.
func IEEE(name string) string { return "ieee_" + name }

var realFunctions = map[string]func(float64) float64{
	"sqrt": math.Sqrt, "exp": math.Exp, "ln": math.Log, "log2": math.Log2, "log10": log10, "log1p": math.Log1p,
	"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
	"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
	"radians": func(x float64) float64 { return x * (math.Pi / 180) },
	"degrees": func(x float64) float64 { return x * (180 / math.Pi) },
}

// log10 is exact for powers of ten, which math.Log10 is not.
func log10(x float64) float64 {
	logarithm := math.Log10(x)
	if whole := math.Round(logarithm); math.Abs(whole) < 400 && math.Pow10(int(whole)) == x {
		return whole
	}
	return logarithm
}

func init() {
	for name, f := range realFunctions {
		define(IEEE(name), unary[float64](vector.Float64, f), unary[float32](vector.Float32, f))
	}
	for name, f := range map[string]func(a, b float64) float64{"power": math.Pow, "atan2": math.Atan2} {
		define(IEEE(name), binary[float64](vector.Float64, f), binary[float32](vector.Float32, f))
	}
	define(Signum, unary[float64](vector.Float64, signum), unary[float32](vector.Float32, signum))
	define(Signum, registry.For(registry.Integers, func(t *vector.Type) registry.Overload { return fn(t, t).Runs(prepareExactSign) })...)
	define(Signum, fn(vector.Int8, registry.AnyDecimal).Runs(prepareExactSign))
}

func unary[T vector.Float](t *vector.Type, f func(float64) float64) registry.Overload {
	return fn(t, t).Runs(kernel.Stateless(func(args []*vector.Vector, out *vector.Vector) error {
		results, xs := vector.Values[T](out), vector.Values[T](args[0])
		for i := range results {
			results[i] = T(f(float64(xs[i])))
		}
		return nil
	}))
}

func binary[T vector.Float](t *vector.Type, f func(a, b float64) float64) registry.Overload {
	return fn(t, t, t).Runs(kernel.Scalars(func(r *kernel.Row) T {
		return T(f(float64(kernel.At[T](r.Args[0], r.Index)), float64(kernel.At[T](r.Args[1], r.Index))))
	}))
}

func signum(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	return float64(cmp.Compare(x, 0))
}

func prepareExactSign(*kernel.Site) (kernel.Func, error) {
	var widened kernel.Widened
	return func(args []*vector.Vector, out *vector.Vector) error {
		for row, x := range widened.Int128s(args[0])[:out.Len] {
			kernel.SetUnscaled(out, row, vector.Int128From(x.Hi>>63|int64(kernel.Bit(x != vector.Int128{}))))
		}
		return nil
	}, nil
}
