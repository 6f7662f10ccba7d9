package arithmetic

import (
	"math"
	"math/big"

	"flightd/internal/function/cast"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Short names for the definitions of this package.
var (
	fn     = registry.Fn
	double = vector.Float64
	bigint = vector.Int64
)

type row = kernel.Row

// OfOneDouble has functions by their SQL names. Outside their domains they give
// NaN or infinity, as in IEEE 754.
var OfOneDouble = map[string]func(float64) float64{
	"sqrt": math.Sqrt, "cbrt": math.Cbrt, "exp": math.Exp, "ln": math.Log, "log2": math.Log2, "log10": log10, "log": log10,
	"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
	"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
	"gamma":   math.Gamma,
	"cot":     func(x float64) float64 { return 1 / math.Tan(x) },
	"degrees": func(x float64) float64 { return x * (180 / math.Pi) },
	"radians": func(x float64) float64 { return x * (math.Pi / 180) },
	"even":    func(x float64) float64 { return math.Copysign(2*math.Ceil(math.Abs(x)/2), x) },
	"lgamma": func(x float64) float64 {
		result, _ := math.Lgamma(x)
		if math.IsInf(x, 0) {
			return math.Inf(1)
		}
		return result
	},
}

var ofTwoDoubles = map[string]func(x, y float64) float64{
	"pow power ^ **": math.Pow, "atan2": math.Atan2, "nextafter": math.Nextafter,
	"log":  func(base, x float64) float64 { return log10(x) / log10(base) },
	"fdiv": func(x, y float64) float64 { return math.Floor(x / y) },
	"fmod": func(x, y float64) float64 { return x - float64(y*math.Floor(x/y)) },
}

var floatTests = map[string]func(float64) bool{
	"isnan": math.IsNaN, "signbit": math.Signbit,
	"isinf":    func(x float64) bool { return math.IsInf(x, 0) },
	"isfinite": func(x float64) bool { return math.Abs(x) <= math.MaxFloat64 },
}

func init() {
	for name, f := range OfOneDouble {
		registry.Define(name, fn(double, double).RunsBlind(MapFloats(f)))
	}
	for names, f := range ofTwoDoubles {
		registry.Define(names, fn(double, double, double).Runs(kernel.Scalars(func(r *row) float64 { return f(r.Float(0), r.Float(1)) })))
	}
	for name, test := range floatTests {
		registry.Define(name, fn(vector.Bool, double).RunsBlind(kernel.Scalars(func(r *row) bool { return test(r.Float(0)) })))
	}
	registry.Define("nextafter", fn(vector.Float32, vector.Float32, vector.Float32).Runs(kernel.Scalars(func(r *row) float32 {
		return math.Nextafter32(float32(r.Value(0).Float), float32(r.Value(1).Float))
	})))
	registry.Define("pi", fn(double).Means(func([]plan.Expr) (plan.Expr, error) { return plan.Constant(vector.DoubleValue(math.Pi)), nil }))
	registry.Define("sign", fn(vector.Int8, double).RunsBlind(kernel.Scalars(func(r *row) int8 {
		return int8(kernel.Bit(r.Float(0) > 0) - kernel.Bit(r.Float(0) < 0))
	})))
	defineExact("gcd greatest_common_divisor", fn(bigint, bigint, bigint), func(a, b *big.Int) *big.Int { return a.GCD(nil, nil, a, b) })
	defineExact("lcm least_common_multiple", fn(bigint, bigint, bigint), leastCommonMultiple)
	defineExact("factorial !", fn(cast.HugeInt, bigint), factorial)
	defineExact("binom", fn(cast.HugeInt, bigint, bigint), binomial)
}

// log10 is exact for powers of ten, so that floor(log10(x)) counts digits.
func log10(x float64) float64 {
	result := math.Log10(x)
	if nearest := math.Round(result); math.Abs(result-nearest) < 1e-9 && math.Pow10(int(nearest)) == x {
		return nearest
	}
	return result
}

// MapFloats prepares a function of a FLOAT or a DOUBLE, whose result has the same type.
func MapFloats(f func(float64) float64) kernel.Prepare {
	return kernel.Stateless(func(args []*vector.Vector, out *vector.Vector) error {
		if out.Type.Kind == vector.KindFloat32 {
			applyToFloats(f, vector.Values[float32](args[0]), vector.Values[float32](out))
		} else {
			applyToFloats(f, vector.Values[float64](args[0]), vector.Values[float64](out))
		}
		return nil
	})
}

func applyToFloats[T vector.Float](f func(float64) float64, values, results []T) {
	for i, x := range values {
		results[i] = T(f(float64(x)))
	}
}

// defineExact defines a function of one or two integers, which returns nil if it has no result.
func defineExact(names string, overload registry.Overload, f func(a, b *big.Int) *big.Int) {
	bounds := kernel.BoundsOf(overload.Result)
	registry.Define(names, overload.MayFail().Runs(kernel.Boxed(func(r *row) vector.Value {
		if exact := f(big.NewInt(r.Int(0)), big.NewInt(r.Int(len(r.Args)-1))); exact != nil {
			if result, ok := vector.Int128FromBig(exact); ok && bounds.Contain(result) {
				return vector.DecimalValue(overload.Result, result)
			}
		}
		r.OutOfRange()
		return vector.Value{}
	})))
}

func leastCommonMultiple(a, b *big.Int) *big.Int {
	if a.Sign() == 0 {
		return a
	}
	divisor := new(big.Int).GCD(nil, nil, a, b)
	return a.Abs(a.Mul(a, b.Quo(b, divisor)))
}

// mostFactors is more than any product that fits 128 bits can have.
const mostFactors = 128

func factorial(n, _ *big.Int) *big.Int {
	if n.Sign() < 0 || n.Int64() > mostFactors {
		return nil
	}
	return n.MulRange(1, n.Int64())
}

func binomial(n, k *big.Int) *big.Int {
	if n.Sign() < 0 || k.Sign() < 0 || min(k.Int64(), n.Int64()-k.Int64()) > mostFactors {
		return nil
	}
	return n.Binomial(n.Int64(), k.Int64())
}
