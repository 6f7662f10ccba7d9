package arithmetic

import (
	"math"

	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

// rounding is a way to drop digits.
type rounding struct {
	float func(float64) float64
	// away reports whether a quotient that was cut short moves one away from
	// zero. half compares what was cut with one half.
	away func(half int, negative, odd bool) bool
}

func init() {
	for names, mode := range map[string]rounding{
		"round":                   {math.Round, func(half int, _, _ bool) bool { return half >= 0 }},
		"round_even roundbankers": {math.RoundToEven, func(half int, _, odd bool) bool { return half > 0 || half == 0 && odd }},
		"trunc":                   {math.Trunc, func(int, bool, bool) bool { return false }},
	} {
		mode.define(names)
		for _, t := range registry.Floats {
			registry.Define(names, fn(t, t, bigint).RunsBlind(kernel.Stateless(mode.floatsToDigits)))
		}
		registry.Define(names, fn(nil, registry.AnyDecimal, bigint).Refined(roundedType).RunsBlind(mode.prepareExact))
		for _, t := range registry.Integers {
			registry.Define(names, fn(t, t).Means(itself), fn(t, t, bigint).Refined(roundedType).RunsBlind(mode.prepareExact))
		}
	}
	for names, mode := range map[string]rounding{
		"ceil ceiling": {math.Ceil, func(_ int, negative, _ bool) bool { return !negative }},
		"floor":        {math.Floor, func(_ int, negative, _ bool) bool { return negative }},
	} {
		mode.define(names)
		for _, t := range registry.Integers {
			registry.Define(names, fn(double, t).Means(itself).Refined(asDouble))
		}
	}
}

func asDouble(s *registry.Signature) error {
	s.Params[0] = double
	return nil
}

func (mode rounding) define(names string) {
	for _, t := range registry.Floats {
		registry.Define(names, fn(t, t).RunsBlind(MapFloats(mode.float)))
	}
	registry.Define(names, fn(nil, registry.AnyDecimal).Refined(roundedType).RunsBlind(mode.prepareExact))
}

// roundedType lowers a decimal's scale, unless the digits are not known yet.
func roundedType(s *registry.Signature) error {
	digits, known := s.Literal(1)
	known = known && digits.Type.IsInteger() || len(s.Args) == 1
	s.Fallible = !known || digits.Int < 0
	if t := s.Params[0]; known && t.Kind == vector.KindDecimal {
		carry := kernel.Bit(digits.Int < 0 && t.Scale == 0 && t.Precision < vector.MaxPrecision)
		s.Result = vector.DecimalOf(t.Precision+carry, int(max(0, min(digits.Int, int64(t.Scale)))))
	}
	return nil
}

func (mode rounding) floatsToDigits(args []*vector.Vector, out *vector.Vector) error {
	digits := vector.Values[int64](args[1])
	if out.Type.Kind == vector.KindFloat32 {
		roundFloats(mode.float, vector.Values[float32](args[0]), digits, vector.Values[float32](out))
	} else {
		roundFloats(mode.float, vector.Values[float64](args[0]), digits, vector.Values[float64](out))
	}
	return nil
}

func roundFloats[T vector.Float](round func(float64) float64, values []T, digits []int64, results []T) {
	for i, x := range values {
		var result float64
		if digits[i] >= 0 {
			factor := math.Pow10(int(digits[i]))
			result = round(float64(x)*factor) / factor
		} else {
			factor := math.Pow10(-int(digits[i]))
			result = round(float64(x)/factor) * factor
		}
		if results[i] = T(result); math.IsInf(result, 0) || math.IsNaN(result) {
			results[i] = x
			if digits[i] < 0 && math.Abs(float64(x)) <= math.MaxFloat64 {
				results[i] = 0
			}
		}
	}
}

// drop removes so many last digits from x.
func (mode rounding) drop(x vector.Int128, digits int) vector.Int128 {
	if digits > vector.MaxPrecision {
		return vector.Int128{}
	}
	unit := vector.Pow10(digits)
	quotient, cut := x.QuoRem(unit)
	rest, _ := unit.Sub(cut.Abs())
	if cut != (vector.Int128{}) && mode.away(cut.Abs().Cmp(rest), x.Hi < 0, quotient.Lo&1 != 0) {
		quotient, _ = quotient.Add(vector.Int128From(x.Hi>>63 | 1))
	}
	return quotient
}

func (mode rounding) prepareExact(site *kernel.Site) (kernel.Func, error) {
	from, to, bounds := site.Type(0).Scale, site.Call.Result.Scale, kernel.BoundsOf(site.Call.Result)
	var widened kernel.Widened
	return func(args []*vector.Vector, out *vector.Vector) error {
		for i, x := range widened.Int128s(args[0]) {
			digits := 0
			if len(args) > 1 {
				digits = int(max(-vector.MaxPrecision-1, min(vector.Values[int64](args[1])[i], int64(to))))
			}
			x, ok := mode.drop(x, from-digits).Mul(vector.Pow10(min(to-digits, vector.MaxPrecision)))
			if kernel.SetUnscaled(out, i, x); !ok || !bounds.Contain(x) {
				return site.RangeError(args, i)
			}
		}
		return nil
	}, nil
}
