package variant

import "flightd/internal/scan"

// EncodedBounds returns what the bounds of encoded values say of the variants.
func EncodedBounds(encoded scan.Bounds) scan.Bounds {
	return scan.Bounds{AllNull: encoded.AllNull, NoNaN: true}
}

// TypedBounds makes variants of the bounds of typed values. It drops those of
// floats, which leave NaN out.
func TypedBounds(typed scan.Bounds) scan.Bounds {
	bounds := EncodedBounds(typed)
	if typed.Min.Type != nil && !typed.Min.Type.IsFloat() {
		bounds.Min, bounds.Max = typed.Min.AsVariant(), typed.Max.AsVariant()
	}
	return bounds
}
