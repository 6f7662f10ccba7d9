package kernel

import (
	"unsafe"

	"flightd/internal/vector"
)

// Weight returns the bytes of a deep copy of v's first rows, or some number
// above MaxCopy. Rows may share strings and elements, so that this can be far
// more than v takes.
func Weight(v *vector.Vector, rows int) int64 { return scale{}.weigh(v, 0, rows) }

// WeightOf is Weight for any rows.
func WeightOf(v *vector.Vector, rows []int32) (bytes int64) {
	for i := 0; i < len(rows) && bytes <= MaxCopy; i++ {
		bytes += scale{}.weigh(v, int(rows[i]), 1)
	}
	return bytes
}

// CanBox reports whether a row's vector.Value takes at most MaxCopy bytes.
func CanBox(v *vector.Vector, row int) bool {
	return !v.Type.IsNested() || scale{perValue: int64(unsafe.Sizeof(vector.Value{}))}.weigh(v, row, 1) <= MaxCopy
}

// scale weighs values. It stops once they pass MaxCopy, which bounds its time too.
type scale struct {
	perValue int64 // on top of its data
}

func (s scale) weigh(v *vector.Vector, first, n int) (bytes int64) {
	switch {
	case n == 0:
		return 0
	case v.Form == vector.Constant:
		return int64(n) * min(s.stored(v, 0, 1), MaxCopy+1)
	case v.Form == vector.Dictionary:
		for i := first; i < first+n && bytes <= MaxCopy; i++ {
			bytes += s.stored(v.Dict, int(v.Codes[i]), 1)
		}
		return bytes
	}
	return s.stored(v, first, n)
}

// stored weighs a range of the values that v itself holds.
func (s scale) stored(v *vector.Vector, first, n int) int64 {
	bytes := int64(n) * (s.perValue + int64(max(1, v.Type.Width())))
	layout := v.Type.Layout()
	if layout != vector.LayoutView && !v.Type.IsNested() {
		return bytes
	}
	if layout == vector.LayoutStruct && v.Valid == nil {
		return bytes + s.children(v, first, n)
	}
	for i := first; i < first+n && bytes <= MaxCopy; i++ {
		switch {
		case v.Valid != nil && !v.Valid.Get(i):
		case layout == vector.LayoutView:
			bytes += int64(vector.Values[vector.View](v)[i].Len)
		case layout == vector.LayoutStruct:
			bytes += s.children(v, i, 1)
		default:
			span := vector.Values[vector.Span](v)[i]
			bytes += s.children(v, int(span.Offset), int(span.Len))
		}
	}
	return bytes
}

func (s scale) children(v *vector.Vector, first, n int) (bytes int64) {
	for i := 0; i < len(v.Children) && bytes <= MaxCopy; i++ {
		bytes += s.weigh(v.Children[i], first, n)
	}
	return bytes
}
