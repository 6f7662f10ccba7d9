package arithmetic

import (
	"flightd/internal/fault"
	"flightd/internal/function/cast"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

// decimalSignature gives DuckDB's result types. Arguments keep their own
// precision, which tells the kernel whether it must check for overflow.
func (op operator) decimalSignature(s *registry.Signature) error {
	if s.Args[0].Type().IsInteger() && s.Args[1].Type().IsInteger() {
		s.Params[0], s.Params[1] = cast.HugeInt, cast.HugeInt
	}
	a, b := s.Params[0], s.Params[1]
	if op == multiply {
		return productSignature(s, a, b)
	}
	scale := max(a.Scale, b.Scale)
	digits := max(a.Precision-a.Scale, b.Precision-b.Scale) + scale
	for i, t := range s.Params {
		s.Params[i] = vector.DecimalOf(min(t.Precision-t.Scale+scale, vector.MaxPrecision), scale)
	}
	if op != modulo {
		s.Result, s.Fallible = vector.DecimalOf(min(digits+1, vector.MaxPrecision), scale), digits >= vector.MaxPrecision
		return nil
	}
	divisor, ok := s.Literal(1)
	s.Result, s.Fallible = vector.DecimalOf(digits, scale), !ok || divisor.Unscaled() == vector.Int128{}
	if digits > vector.MaxPrecision {
		s.Params[0], s.Params[1], s.Result, s.Fallible = vector.Float64, vector.Float64, vector.Float64, false
	}
	return nil
}

// productSignature keeps the product of two short decimals short, at the risk of overflow.
func productSignature(s *registry.Signature, a, b *vector.Type) error {
	digits, scale := a.Precision+b.Precision, a.Scale+b.Scale
	if scale > vector.MaxPrecision {
		return fault.Invalidf("the product needs %d digits after the point, and a decimal has at most %d; cast to DOUBLE or to a lower scale", scale, vector.MaxPrecision)
	}
	most := vector.MaxPrecision
	if max(a.Precision, b.Precision) <= vector.MaxShortPrecision && scale < vector.MaxShortPrecision {
		most = vector.MaxShortPrecision
	}
	s.Result, s.Fallible = vector.DecimalOf(min(digits, most), scale), digits > most
	return nil
}

func (op operator) prepareDecimal(site *kernel.Site) (kernel.Func, error) {
	isShort := func(t *vector.Type) bool { return t.Layout() == vector.LayoutInt64 }
	a, b, result := site.Type(0), site.Type(1), site.Call.Result
	switch {
	case !isShort(a) || !isShort(b):
	case isShort(result):
		return op.shortDecimals(op == multiply && a.Precision+b.Precision > result.Precision), nil
	case op == multiply && a.Precision+b.Precision <= result.Precision:
		return wideProducts, nil
	}
	return op.wideDecimals(kernel.BoundsOf(result)), nil
}

func (op operator) shortDecimals(checked bool) kernel.Func {
	return func(args []*vector.Vector, out *vector.Vector) error {
		a, b, results := operandsOf[int64](args, out)
		switch {
		case op == modulo:
			return op.failure(args, out, divideIntegers(op, a, b, results))
		case checked:
			return op.failure(args, out, boundedProducts(a, b, results, int64(vector.Pow10(out.Type.Precision).Lo)))
		}
		unchecked(op, a, b, results)
		return nil
	}
}

// boundedProducts first multiplies without a check, while noting how many bits
// the factors have: money and rates are far from the limit.
func boundedProducts(a, b, results []int64, limit int64) int {
	a, b = a[:len(results)], b[:len(results)]
	var aBits, bBits int64
	for i := range results {
		x, y := a[i], b[i]
		results[i] = x * y
		aBits, bBits = aBits|(x^x>>63), bBits|(y^y>>63)
	}
	if (float64(aBits)+1)*(float64(bBits)+1) < float64(limit)/2 {
		return -1
	}
	for i := range results {
		if product, fits := vector.Mul64(a[i], b[i]).Int64(); !fits || product >= limit || product <= -limit {
			return i
		}
	}
	return -1
}

func wideProducts(args []*vector.Vector, out *vector.Vector) error {
	results := vector.Values[vector.Int128](out)
	a, b := vector.Values[int64](args[0])[:len(results)], vector.Values[int64](args[1])[:len(results)]
	for i := range results {
		results[i] = vector.Mul64(a[i], b[i])
	}
	return nil
}

func (op operator) wideDecimals(bounds kernel.Bounds) kernel.Func {
	var left, right kernel.Widened
	return func(args []*vector.Vector, out *vector.Vector) error {
		results := vector.Values[vector.Int128](out)
		a, b := left.Int128s(args[0])[:len(results)], right.Int128s(args[1])[:len(results)]
		first := 0
		if op == multiply && out.Type.Precision == vector.MaxPrecision {
			first = smallProducts(a, b, results)
		}
		for i := first; i < len(results); i++ {
			x, y, ok := a[i], b[i], true
			switch {
			case op == add:
				x, ok = x.Add(y)
			case op == subtract:
				x, ok = x.Sub(y)
			case op == multiply && x.Hi == int64(x.Lo)>>63 && y.Hi == int64(y.Lo)>>63:
				x = vector.Mul64(int64(x.Lo), int64(y.Lo))
			default:
				x, ok = op.wide(x, y)
			}
			if results[i] = x; !ok || !bounds.Contain(x) {
				return op.failure(args, out, i)
			}
		}
		return nil
	}
}

// smallProducts multiplies as long as the factors fit 64 bits, whose product
// fits 38 digits. It returns how many rows that was.
func smallProducts(a, b, results []vector.Int128) int {
	a, b = a[:len(results)], b[:len(results)]
	for i := range results {
		x, y := int64(a[i].Lo), int64(b[i].Lo)
		if (a[i].Hi^x>>63)|(b[i].Hi^y>>63) != 0 {
			return i
		}
		results[i] = vector.Mul64(x, y)
	}
	return len(results)
}

func (op operator) wide(a, b vector.Int128) (vector.Int128, bool) {
	switch {
	case op == add:
		return a.Add(b)
	case op == subtract:
		return a.Sub(b)
	case op == multiply:
		return a.Mul(b)
	case b == vector.Int128{}:
		return b, false
	}
	quotient, remainder := a.QuoRem(b)
	if op == modulo {
		return remainder, true
	}
	return quotient, true
}
