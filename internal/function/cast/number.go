package cast

import (
	"math"

	"flightd/internal/function/calendar"
	"flightd/internal/function/kernel"
	"flightd/internal/vector"
)

// number converts between booleans, integers, decimals and floats. An integer
// is a decimal of scale zero with other bounds.
func (r route) number() conversion {
	var c conversion
	switch {
	case r.to.Kind == vector.KindBool:
		c = r.each(false, func(in, out *vector.Vector, row int) bool {
			x := in.Value(row)
			out.Data[row] = byte(kernel.Bit(x.Int != 0 || x.Float != 0 || x.Wide != vector.Int128{}))
			return true
		})
	case r.from.IsFloat() && r.to.IsFloat():
		c = r.floatToFloat()
	case r.from.IsFloat():
		c = r.each(true, r.floatToExact())
	case r.to.Kind == vector.KindFloat32:
		c.run = exactToFloat[float32](r.from, 1<<24)
	case r.to.Kind == vector.KindFloat64:
		c.run = exactToFloat[float64](r.from, 1<<53)
	default:
		c = r.exact()
	}
	c.input = kernel.Blind
	return c
}

func (r route) floatToFloat() conversion {
	if r.to.Kind == vector.KindFloat64 {
		return conversion{run: func(args []*vector.Vector, out *vector.Vector) error {
			kernel.Convert(vector.Values[float64](out), vector.Values[float32](args[0]))
			return nil
		}}
	}
	return r.each(true, func(in, out *vector.Vector, row int) bool {
		x := vector.Values[float64](in)[row]
		vector.Values[float32](out)[row] = float32(x)
		return math.IsInf(x, 0) || !math.IsInf(float64(float32(x)), 0)
	})
}

// floatToExact rounds halves to even for an integer, and away from zero for a decimal.
func (r route) floatToExact() func(in, out *vector.Vector, row int) bool {
	bounds, factor, round := kernel.BoundsOf(r.to), math.Pow10(r.to.Scale), math.RoundToEven
	if r.to.Kind == vector.KindDecimal {
		round = math.Round
	}
	return func(in, out *vector.Vector, row int) bool {
		var x float64
		if in.Type.Kind == vector.KindFloat32 {
			x = float64(vector.Values[float32](in)[row])
		} else {
			x = vector.Values[float64](in)[row]
		}
		n, ok := wholeFloat(round(x * factor))
		kernel.SetUnscaled(out, row, n)
		return ok && bounds.Contain(n)
	}
}

func wholeFloat(x float64) (vector.Int128, bool) {
	size := math.Abs(x)
	if size < 1<<63 {
		return vector.Int128From(int64(x)), true
	}
	n := vector.Int128{Lo: uint64(math.Mod(size, 1<<64)), Hi: int64(size / (1 << 64))}
	if x < 0 {
		n = n.Neg()
	}
	return n, size < 1<<127
}

// exactToFloat converts the whole part and the fraction apart when the digits
// are more than an F holds exactly.
func exactToFloat[F vector.Float](from *vector.Type, exact int64) kernel.Func {
	var widened kernel.Widened
	divisor, unit := F(math.Pow10(from.Scale)), vector.Pow10(from.Scale)
	split := func(x vector.Int128) F {
		whole, fraction := x.QuoRem(unit)
		return F(whole.Float64()) + F(fraction.Float64())/divisor
	}
	return func(args []*vector.Vector, out *vector.Vector) error {
		results := vector.Values[F](out)
		switch {
		case !fitsInt64(from):
			for i, x := range widened.Int128s(args[0]) {
				if n, fits := x.Int64(); fits && n >= -exact && n <= exact {
					results[i] = F(n) / divisor
				} else {
					results[i] = split(x)
				}
			}
		case from.Scale == 0:
			kernel.Convert(results, widened.Int64s(args[0]))
		default:
			for i, x := range widened.Int64s(args[0]) {
				if results[i] = F(x) / divisor; x < -exact || x > exact {
					results[i] = split(vector.Int128From(x))
				}
			}
		}
		return nil
	}
}

func fitsInt64(t *vector.Type) bool {
	return t.Layout() != vector.LayoutInt128 && t.Kind != vector.KindUint64
}

// rescale multiplies by a power of ten, which may be negative.
func rescale(x vector.Int128, digits int) (vector.Int128, bool) {
	if digits >= 0 {
		return x.Mul(vector.Pow10(digits))
	}
	if n, fits := x.Int64(); fits && -digits <= vector.MaxShortPrecision {
		return vector.Int128From(calendar.RoundDiv(n, int64(vector.Pow10(-digits).Lo))), true
	}
	return x.QuoRound(vector.Pow10(-digits)), true
}

func (r route) exact() conversion {
	digits, source, target := r.to.Scale-r.from.Scale, kernel.BoundsOf(r.from), kernel.BoundsOf(r.to)
	convert := func(x vector.Int128) (vector.Int128, bool) {
		x, ok := rescale(x, digits)
		return x, ok && target.Contain(x)
	}
	_, leastFits := convert(source.Min)
	_, greatestFits := convert(source.Max)
	c := conversion{fallible: !leastFits || !greatestFits}
	var widened kernel.Widened
	c.run = func(args []*vector.Vector, out *vector.Vector) error {
		for row, x := range widened.Int128s(args[0]) {
			x, ok := convert(x)
			if kernel.SetUnscaled(out, row, x); !ok {
				if err := r.reject(args[0], out, row); err != nil {
					return err
				}
			}
		}
		return nil
	}
	switch {
	case !c.fallible && digits == 0 && r.from.Width() == r.to.Width():
		c.run = relabel
	case digits == 0 && r.from.Layout() == vector.LayoutInt128 && r.to.Layout() == vector.LayoutInt128:
		c.run = relabelWithin(target, c.run)
	case !fitsInt64(r.from) || digits < 0 || digits > vector.MaxShortPrecision:
	case fitsInt64(r.to):
		c.run = scaleUp(int64(vector.Pow10(digits).Lo), target, c)
	case !c.fallible && r.to.Kind == vector.KindDecimal:
		c.run = scaleUpToWide(int64(vector.Pow10(digits).Lo))
	}
	return c
}

// relabelWithin keeps wide digits as they are. It leaves a batch with a value out of bounds to general.
func relabelWithin(target kernel.Bounds, general kernel.Func) kernel.Func {
	return func(args []*vector.Vector, out *vector.Vector) error {
		if !target.ContainAll(vector.Values[vector.Int128](args[0])[:out.Len]) {
			return general(args, out)
		}
		return relabel(args, out)
	}
}

// scaleUp stays within 64 bits. It leaves a batch with a value out of bounds to general.
func scaleUp(factor int64, target kernel.Bounds, general conversion) kernel.Func {
	var widened kernel.Widened
	var scaled []int64
	least, greatest := int64(target.Min.Lo)/factor, int64(target.Max.Lo)/factor
	return func(args []*vector.Vector, out *vector.Vector) error {
		values := widened.Int64s(args[0])
		if general.fallible {
			for _, x := range values {
				if x < least || x > greatest {
					return general.run(args, out)
				}
			}
		}
		if factor != 1 {
			scaled = vector.Resized(scaled, len(values))
			for i, x := range values {
				scaled[i] = x * factor
			}
			values = scaled
		}
		if out.Type.Width() == 8 {
			out.Data = vector.Reinterpret[byte](values)
		} else {
			kernel.Narrow(out, values)
		}
		return nil
	}
}

func scaleUpToWide(factor int64) kernel.Func {
	var widened kernel.Widened
	return func(args []*vector.Vector, out *vector.Vector) error {
		values, results := widened.Int64s(args[0]), vector.Values[vector.Int128](out)
		if factor == 1 {
			kernel.Widen(results, values, false)
			return nil
		}
		for i, x := range values {
			results[i] = vector.Mul64(x, factor)
		}
		return nil
	}
}
