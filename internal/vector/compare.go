package vector

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// CompareFloats is SQL's order of floats: NaN equals itself and is above every
// number, and the two zeros are equal.
func CompareFloats[T Float](a, b T) int { return cmp.Compare(-b, -a) }

// Compare orders two rows of vectors of one type and any form. NULL equals
// NULL and is above every value, inside nested values too.
func Compare(a *Vector, i int, b *Vector, j int) int {
	if aNull, bNull := a.IsNull(i), b.IsNull(j); aNull || bNull {
		return compareNulls(aNull, bNull)
	}
	a, i = a.Locate(i)
	b, j = b.Locate(j)
	switch a.Type.Layout() {
	case LayoutUint64:
		return cmp.Compare(Values[uint64](a)[i], Values[uint64](b)[j])
	case LayoutFloat32, LayoutFloat64:
		return CompareFloats(a.float(i), b.float(j))
	case LayoutInt128:
		return Values[Int128](a)[i].Cmp(Values[Int128](b)[j])
	case LayoutInterval:
		return Values[Interval](a)[i].Length().Cmp(Values[Interval](b)[j].Length())
	case LayoutView:
		return bytes.Compare(a.Bytes(i), b.Bytes(j))
	case LayoutSpan, LayoutStruct:
		return compareSpans(a.Children, a.span(i), b.Children, b.span(j))
	}
	return cmp.Compare(a.integer(i), b.integer(j))
}

func compareSpans(a []*Vector, aSpan Span, b []*Vector, bSpan Span) int {
	for i := range min(aSpan.Len, bSpan.Len) {
		for child := range a {
			if order := Compare(a[child], int(aSpan.Offset+i), b[child], int(bSpan.Offset+i)); order != 0 {
				return order
			}
		}
	}
	return cmp.Compare(aSpan.Len, bSpan.Len)
}

func compareNulls(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// Compare orders two values of one type as the function Compare orders rows.
func (x Value) Compare(y Value) int {
	if x.Null || y.Null {
		return compareNulls(x.Null, y.Null)
	}
	switch x.Type.Layout() {
	case LayoutFloat32, LayoutFloat64:
		return CompareFloats(x.Float, y.Float)
	case LayoutInterval:
		return x.Interval.Length().Cmp(y.Interval.Length())
	case LayoutView:
		return strings.Compare(x.Bytes, y.Bytes)
	case LayoutSpan, LayoutStruct:
		return slices.CompareFunc(x.Items, y.Items, Value.Compare)
	}
	return x.Unscaled().Cmp(y.Unscaled())
}
