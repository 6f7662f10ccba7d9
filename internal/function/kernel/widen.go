package kernel

import "flightd/internal/vector"

// Convert sets each of dst to its src, as Go converts numbers.
func Convert[To, From vector.Number](dst []To, src []From) {
	dst = dst[:len(src)]
	for i, x := range src {
		dst[i] = To(x)
	}
}

// Widened lets one loop serve every width of integer and decimal. What its
// methods return is read-only, and valid until the next call.
type Widened struct {
	ints []int64
	wide []vector.Int128
}

// Int64s returns the values of a flat vector of an integer or boolean layout.
func (w *Widened) Int64s(v *vector.Vector) []int64 {
	if v.Type.Width() == 8 {
		return vector.Values[int64](v)
	}
	w.ints = vector.Resized(w.ints, v.Len)
	switch v.Type.Layout() {
	case vector.LayoutInt8:
		Convert(w.ints, vector.Values[int8](v))
	case vector.LayoutInt16:
		Convert(w.ints, vector.Values[int16](v))
	case vector.LayoutInt32:
		Convert(w.ints, vector.Values[int32](v))
	case vector.LayoutUint16:
		Convert(w.ints, vector.Values[uint16](v))
	case vector.LayoutUint32:
		Convert(w.ints, vector.Values[uint32](v))
	default:
		Convert(w.ints, v.Data)
	}
	return w.ints
}

// Int128s returns the values of a flat vector of integers or decimals.
func (w *Widened) Int128s(v *vector.Vector) []vector.Int128 {
	if v.Type.Layout() == vector.LayoutInt128 {
		return vector.Values[vector.Int128](v)
	}
	w.wide = vector.Resized(w.wide, v.Len)
	Widen(w.wide, w.Int64s(v), v.Type.IsUnsigned())
	return w.wide
}

// Widen extends integers to 128 bits.
func Widen(dst []vector.Int128, src []int64, unsigned bool) {
	dst = dst[:len(src)]
	signed := int64(Bit(unsigned) - 1)
	for i, x := range src {
		dst[i] = vector.Int128{Lo: uint64(x), Hi: x >> 63 & signed}
	}
}

// Narrow stores integers in a flat vector of an integer layout, dropping high bits.
func Narrow(out *vector.Vector, src []int64) {
	switch out.Type.Width() {
	case 1:
		Convert(vector.Values[int8](out), src)
	case 2:
		Convert(vector.Values[int16](out), src)
	case 4:
		Convert(vector.Values[int32](out), src)
	default:
		copy(vector.Values[int64](out), src)
	}
}

// SetUnscaled stores an integer, or a decimal's digits, which must fit out's type.
func SetUnscaled(out *vector.Vector, row int, x vector.Int128) {
	switch out.Type.Width() {
	case 1:
		out.Data[row] = byte(x.Lo)
	case 2:
		vector.Values[uint16](out)[row] = uint16(x.Lo)
	case 4:
		vector.Values[uint32](out)[row] = uint32(x.Lo)
	case 8:
		vector.Values[uint64](out)[row] = x.Lo
	default:
		vector.Values[vector.Int128](out)[row] = x
	}
}

// Bounds are the least and the greatest unscaled value of a type.
type Bounds struct{ Min, Max vector.Int128 }

// BoundsOf returns the bounds of a boolean, an integer or a decimal.
func BoundsOf(t *vector.Type) Bounds {
	bits := 8 * t.Width()
	switch {
	case t.Kind == vector.KindBool:
		return Bounds{Max: vector.Int128From(1)}
	case t.Kind == vector.KindDecimal:
		most, _ := vector.Pow10(t.Precision).Sub(vector.Int128From(1))
		return Bounds{most.Neg(), most}
	case t.IsUnsigned():
		return Bounds{Max: vector.Int128{Lo: 1<<bits - 1}}
	}
	return Bounds{vector.Int128From(-1 << (bits - 1)), vector.Int128{Lo: 1<<(bits-1) - 1}}
}

// Contain reports whether x is within the bounds.
func (b Bounds) Contain(x vector.Int128) bool {
	return (x.Hi > b.Min.Hi || x.Hi == b.Min.Hi && x.Lo >= b.Min.Lo) &&
		(x.Hi < b.Max.Hi || x.Hi == b.Max.Hi && x.Lo <= b.Max.Lo)
}

// ContainAll reports whether every value is within the bounds.
func (b Bounds) ContainAll(values []vector.Int128) bool {
	for _, x := range values {
		if !b.Contain(x) {
			return false
		}
	}
	return true
}
