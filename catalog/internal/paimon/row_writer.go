package paimon

import (
	"encoding/binary"
	"math"

	"flightd/internal/vector"
)

// newBinaryRow encodes values that are not nested. One without a Type is NULL.
func newBinaryRow(values []vector.Value) []byte {
	first := (len(values) + 71) / 64 * 8
	body := make(binaryRow, first+8*len(values))
	for i, x := range values {
		if x.Type == nil || x.Null {
			body[1+i/8] |= 1 << (i % 8)
		}
		word := body.encode(x)
		binary.LittleEndian.PutUint64(body[first+8*i:], word)
	}
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(values))), body...)
}

// encode returns a field's 8 bytes, and appends what does not fit them.
func (r *binaryRow) encode(x vector.Value) uint64 {
	switch t := x.Type; {
	case t != nil && x.Null && t.Kind == vector.KindTimestamp:
		return r.extend(make([]byte, 8)) // as Java does, which compares partitions by their bytes
	case t == nil || x.Null:
		return 0
	case t.Kind == vector.KindFloat32:
		return uint64(math.Float32bits(float32(x.Float)))
	case t.Kind == vector.KindFloat64:
		return math.Float64bits(x.Float)
	case t.Kind == vector.KindTimestamp:
		at := vector.TimeFrom(x.Int, t.Unit)
		return r.extend(binary.LittleEndian.AppendUint64(nil, uint64(at.UnixMilli()))) | uint64(at.Nanosecond()%1e6)
	case t.Layout() == vector.LayoutInt128:
		digits := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(x.Wide.Hi)), x.Wide.Lo)
		return r.extend(digits) | uint64(len(digits))
	case t.Layout() == vector.LayoutView && len(x.Bytes) >= 8:
		return r.extend([]byte(x.Bytes)) | uint64(len(x.Bytes))
	case t.Layout() == vector.LayoutView:
		inline := [8]byte{7: 0x80 | byte(len(x.Bytes))}
		copy(inline[:], x.Bytes)
		return binary.LittleEndian.Uint64(inline[:])
	}
	return uint64(x.Int) & (math.MaxUint64 >> (64 - 8*x.Type.Width()))
}

// extend appends data, padded to whole words, and returns its offset in the upper half.
func (r *binaryRow) extend(data []byte) uint64 {
	offset := len(*r)
	*r = append(append(*r, data...), make([]byte, -len(data)&7)...)
	return uint64(offset) << 32
}
