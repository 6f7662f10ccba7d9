// Package keys hashes, compares and numbers the keys of groups and joins, a
// batch at a time. Keys are equal as vector.Compare has it: NULL equals NULL.
package keys

import (
	"math"

	"flightd/internal/exec/table"
	"flightd/internal/vector"
)

// IsInteger reports whether the type's values are held as integers of at most 64 bits.
func IsInteger(t *vector.Type) bool { return t.Layout() <= vector.LayoutUint64 }

// IsWord reports whether Integers can stand for the type's values.
func IsWord(t *vector.Type) bool { return t.Layout() <= vector.LayoutFloat64 }

// Integers turns values into int64s that compare as they do. The zero value is ready.
type Integers struct{ scratch []int64 }

// Of returns an integer for each of the rows of a vector of any form. That of
// a NULL is arbitrary. The result is read-only, and valid until the next call.
func (s *Integers) Of(v *vector.Vector, rows []int32) []int64 {
	layout := v.Type.Layout()
	if layout == vector.LayoutInt64 && v.Form == vector.Flat && table.IsIdentity(rows) {
		return vector.Values[int64](v)[:len(rows)]
	}
	s.scratch = vector.Resized(s.scratch, len(rows))
	out := s.scratch
	switch layout {
	case vector.LayoutInt8:
		widen[int8](out, v, rows)
	case vector.LayoutBool, vector.LayoutUint8:
		widen[uint8](out, v, rows)
	case vector.LayoutInt16:
		widen[int16](out, v, rows)
	case vector.LayoutUint16:
		widen[uint16](out, v, rows)
	case vector.LayoutInt32:
		widen[int32](out, v, rows)
	case vector.LayoutUint32, vector.LayoutFloat32:
		widen[uint32](out, v, rows)
	default:
		widen[int64](out, v, rows)
	}
	if layout >= vector.LayoutUint64 {
		reorder(out, layout)
	}
	return out
}

func widen[T vector.Integer](out []int64, v *vector.Vector, rows []int32) {
	out = out[:len(rows)]
	switch {
	case v.Form == vector.Constant:
		value := int64(vector.Values[T](v)[0])
		for i := range out {
			out[i] = value
		}
	case v.Form == vector.Dictionary:
		values, codes := vector.Values[T](v.Dict), v.Codes
		for i, row := range rows {
			out[i] = int64(values[codes[row]])
		}
	case table.IsIdentity(rows):
		for i, value := range vector.Values[T](v)[:len(out)] {
			out[i] = int64(value)
		}
	default:
		values := vector.Values[T](v)
		for i, row := range rows {
			out[i] = int64(values[row])
		}
	}
}

// reorder turns the bits of unsigned and floating-point values into signed order.
func reorder(words []int64, layout vector.Layout) {
	for i, word := range words {
		switch layout {
		case vector.LayoutFloat32:
			word = int64(vector.FloatKey(float64(math.Float32frombits(uint32(word)))))
		case vector.LayoutFloat64:
			word = int64(vector.FloatKey(math.Float64frombits(uint64(word))))
		}
		words[i] = word ^ math.MinInt64
	}
}

// Range is the integers from Min to Max. It is empty if Min > Max.
type Range struct{ Min, Max int64 }

// noRange is the empty range.
var noRange = Range{math.MaxInt64, math.MinInt64}

// With returns the least range that holds r and the values.
func (r Range) With(values []int64) Range {
	for _, value := range values {
		r.Min, r.Max = min(r.Min, value), max(r.Max, value)
	}
	return r
}

// Union returns the least range that holds both.
func (r Range) Union(other Range) Range { return Range{min(r.Min, other.Min), max(r.Max, other.Max)} }

// Span returns Max - Min, or zero for an empty range.
func (r Range) Span() uint64 {
	if r.Min > r.Max {
		return 0
	}
	return uint64(r.Max - r.Min)
}

// Present returns those of the rows that are not NULL. It returns rows itself
// if that is all of them, and else uses *scratch, which may hold rows.
func Present(v *vector.Vector, rows []int32, scratch *[]int32) []int32 {
	if !v.MayHaveNulls() {
		return rows
	}
	*scratch = vector.Resized(*scratch, len(rows))
	present, n := *scratch, 0
	for _, row := range rows {
		present[n] = row
		if !v.IsNull(int(row)) {
			n++
		}
	}
	if n == len(rows) {
		return rows
	}
	return present[:n]
}

// Chunks calls visit with the rows of a long vector that are not NULL, a batch at a time.
func Chunks(v *vector.Vector, visit func(rows []int32)) {
	chunk := make([]int32, min(v.Len, vector.BatchRows))
	for first := 0; first < v.Len; first += vector.BatchRows {
		rows := Count(chunk[:min(len(chunk), v.Len-first)], first)
		visit(Present(v, rows, &rows))
	}
}

// RangeOf returns the range of the Integers of a long vector, NULL aside.
func RangeOf(v *vector.Vector) Range {
	if v.Form == vector.Flat && v.Valid == nil && v.Type.Layout() == vector.LayoutInt64 {
		return noRange.With(vector.Values[int64](v)[:v.Len])
	}
	var integers Integers
	r := noRange
	Chunks(v, func(rows []int32) { r = r.With(integers.Of(v, rows)) })
	return r
}

// Count fills rows with first, first+1 and so on, and returns it.
func Count(rows []int32, first int) []int32 {
	for i := range rows {
		rows[i] = int32(first + i)
	}
	return rows
}

// locate returns the vector that holds the values of v, and the position in it
// of each of the rows.
func locate(v *vector.Vector, rows []int32, scratch *[]int32) (*vector.Vector, []int32) {
	if v.Form == vector.Flat {
		return v, rows
	}
	*scratch = vector.Resized(*scratch, len(rows))
	if v.Form == vector.Constant {
		clear(*scratch)
		return v, *scratch
	}
	vector.Gather(*scratch, vector.Reinterpret[int32](v.Codes), rows)
	return v.Dict, *scratch
}

// span returns the rows of the children that make up a nested value.
func span(v *vector.Vector, position int32) vector.Span {
	if v.Type.Kind == vector.KindStruct {
		return vector.Span{Offset: position, Len: 1}
	}
	return vector.Values[vector.Span](v)[position]
}

func appendElements(elements []int32, of vector.Span) []int32 {
	for element := of.Offset; element < of.End(); element++ {
		elements = append(elements, element)
	}
	return elements
}
