package standard

import (
	"cmp"
	"math"
	"strings"

	"flightd/internal/function/arithmetic"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

// Signum gives -1, 0 or 1 in its argument's type, and NaN for NaN.
const Signum = "signum"

// IEEE names the form of a function on floats that keeps a FLOAT a FLOAT, where
// SQL's gives a DOUBLE.
func IEEE(name string) string { return "ieee_" + name }

func init() {
	for name := range strings.FieldsSeq("sqrt exp ln log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh radians degrees") {
		define(IEEE(name), unary(arithmetic.OfOneDouble[name])...)
	}
	define(IEEE("log1p"), unary(math.Log1p)...)
	for name, f := range map[string]func(a, b float64) float64{"power": math.Pow, "atan2": math.Atan2} {
		define(IEEE(name), binary[float64](vector.Float64, f), binary[float32](vector.Float32, f))
	}
	define(Signum, unary(signum)...)
	define(Signum, registry.For(registry.Integers, func(t *vector.Type) registry.Overload { return fn(t, t).Runs(prepareExactSign) })...)
	define(Signum, fn(vector.Int8, registry.AnyDecimal).Runs(prepareExactSign))
}

func unary(f func(float64) float64) []registry.Overload {
	return registry.For(registry.Floats, func(t *vector.Type) registry.Overload { return fn(t, t).Runs(arithmetic.MapFloats(f)) })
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
