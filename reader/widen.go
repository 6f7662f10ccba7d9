package reader

import (
	"flightd/internal/vector"
	"flightd/reader/internal/values"
)

// Widen returns the narrowest type as which leaves of both types can be read,
// or false if there is none. It is for the engine alone.
func Widen(a, b *vector.Type) (*vector.Type, bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	wide := b
	switch {
	case a.Kind == vector.KindNull || a.Equal(b):
		return b, true
	case a.IsInteger() && b.IsInteger() && a.IsUnsigned() != b.IsUnsigned():
		wide = widenMixedSigns(a, b)
	case a.IsInteger() && b.Kind == vector.KindFloat32 && a.Width() > 2, a.IsFloat() && b.Kind == vector.KindDecimal:
		wide = vector.Float64
	case a.IsNumber() && b.Kind == vector.KindDecimal:
		wide = widenDecimals(a, b)
	case a.Kind == vector.KindText && b.Kind == vector.KindText:
		wide = vector.Text
	case a.Kind == vector.KindBlob:
		wide = vector.Blob
	case a.Kind == b.Kind:
		wide = &vector.Type{Kind: a.Kind, Unit: max(a.Unit, b.Unit), Zoned: a.Zoned || b.Zoned}
	}
	return wide, values.CanRead(a, wide) && values.CanRead(b, wide)
}

func widenMixedSigns(signed, unsigned *vector.Type) *vector.Type {
	for _, t := range []*vector.Type{vector.Int16, vector.Int32, vector.Int64} {
		if t.Width() >= signed.Width() && t.Width() > unsigned.Width() {
			return t
		}
	}
	return widenDecimals(signed, unsigned)
}

// integerDigits has the digits of an integer of each width in bytes.
var integerDigits = [...]int{1: 3, 2: 5, 4: 10, 8: 20}

func widenDecimals(a, b *vector.Type) *vector.Type {
	whole := func(t *vector.Type) int {
		if t.IsInteger() {
			return integerDigits[t.Width()]
		}
		return t.Precision - t.Scale
	}
	scale := max(a.Scale, b.Scale)
	if precision := max(whole(a), whole(b)) + scale; precision <= vector.MaxPrecision {
		return vector.DecimalOf(precision, scale)
	}
	return vector.Float64
}
