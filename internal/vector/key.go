package vector

import (
	"bytes"
	"encoding/binary"
	"math"
)

// The first byte of a key, and of each part of a nested one.
const (
	keyEnd   = 0 // after the last element of a list or map
	keyValue = 1
	keyNull  = 2
)

// AppendKey appends bytes that order, and are equal, as Compare has it. No key
// is a prefix of another of its type, so keys can be joined, and inverted for
// a descending order.
func AppendKey(key []byte, v *Vector, row int) []byte {
	if v.IsNull(row) {
		return append(key, keyNull)
	}
	key = append(key, keyValue)
	v, row = v.Locate(row)
	switch v.Type.Layout() {
	case LayoutUint64:
		return binary.BigEndian.AppendUint64(key, Values[uint64](v)[row])
	case LayoutFloat32, LayoutFloat64:
		return binary.BigEndian.AppendUint64(key, FloatKey(v.float(row)))
	case LayoutInt128:
		return appendWideKey(key, Values[Int128](v)[row])
	case LayoutInterval:
		return appendWideKey(key, Values[Interval](v)[row].Length())
	case LayoutView:
		return appendStringKey(key, v.Bytes(row))
	case LayoutSpan, LayoutStruct:
		for span, i := v.span(row), int32(0); i < span.Len; i++ {
			for _, child := range v.Children {
				key = AppendKey(key, child, int(span.Offset+i))
			}
		}
		return append(key, keyEnd)
	}
	return binary.BigEndian.AppendUint64(key, uint64(v.integer(row))^1<<63)
}

// FloatKey returns an integer that orders as CompareFloats does.
func FloatKey(f float64) uint64 {
	switch {
	case math.IsNaN(f):
		return math.MaxUint64
	case f < 0:
		return ^math.Float64bits(f)
	}
	return math.Float64bits(f) | 1<<63
}

func appendWideKey(key []byte, n Int128) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(key, uint64(n.Hi)^1<<63), n.Lo)
}

// appendStringKey ends a string with 00 00, and writes a zero within it as 00 FF.
func appendStringKey(key, s []byte) []byte {
	for {
		zero := bytes.IndexByte(s, 0)
		if zero < 0 {
			return append(append(key, s...), 0, 0)
		}
		key, s = append(append(key, s[:zero]...), 0, 0xff), s[zero+1:]
	}
}
