package paimon

import (
	"encoding/binary"
	"math"
	"time"

	"flightd/catalog/internal/table"
	"flightd/internal/vector"
)

// binaryRow is a tuple in Paimon's own format:
//
//	fields u32 BE | kind u8, a NULL bit for each field, padded to 8 bytes | 8 bytes for each field | long values
//	              '-- offsets count from here
//
// The 8 bytes are a little-endian value, or an offset above a length, or up to
// 7 bytes under a top byte of 0x80 plus their length.
type binaryRow []byte

// compactDigits of a timestamp's fraction fit a field's 8 bytes.
const compactDigits = 3

// value returns the ith field. The result has no Type if the row lacks it or is damaged.
func (r binaryRow) value(i int, f *field) vector.Value {
	if len(r) < 4 {
		return vector.Value{}
	}
	count, body := int(binary.BigEndian.Uint32(r)), r[4:]
	slot := (count+71)/64*8 + 8*i
	if i >= count || slot+8 > len(body) {
		return vector.Value{}
	} else if body[1+i/8]>>(i%8)&1 != 0 {
		return vector.NullValue(f.Type)
	}
	word := binary.LittleEndian.Uint64(body[slot:])
	x := vector.Value{Type: f.Type}
	switch t := f.Type; {
	case t.HasParts():
		return vector.Value{}
	case t.Kind == vector.KindTimestamp:
		return body.timestamp(word, f)
	case t.Kind == vector.KindTime:
		x.Int = int64(int32(word)) * 1000
	case t.Kind == vector.KindFloat32:
		x.Float = float64(math.Float32frombits(uint32(word)))
	case t.Kind == vector.KindFloat64:
		x.Float = math.Float64frombits(word)
	case t.Layout() == vector.LayoutView || t.Layout() == vector.LayoutInt128:
		return body.bytes(slot, word, t)
	default:
		unused := 64 - 8*t.Width()
		x.Int = int64(word) << unused >> unused
	}
	return x
}

func (r binaryRow) span(offset, length uint64) ([]byte, bool) {
	if offset+length > uint64(len(r)) {
		return nil, false
	}
	return r[offset:][:length], true
}

func (r binaryRow) bytes(slot int, word uint64, t *vector.Type) vector.Value {
	data, ok := r.span(word>>32, word&math.MaxUint32)
	if isInline := word>>63 != 0; isInline {
		data, ok = r.span(uint64(slot), word>>56&7)
	}
	switch {
	case !ok:
		return vector.Value{}
	case t.Kind == vector.KindDecimal:
		return table.Decimal(data, t)
	}
	return vector.Value{Type: t, Bytes: string(data)}
}

// timestamp is milliseconds, or their offset above the nanoseconds within the last.
func (r binaryRow) timestamp(word uint64, f *field) vector.Value {
	if f.length <= compactDigits {
		return table.Instant(time.UnixMilli(int64(word)), f.Type)
	}
	millis, ok := r.span(word>>32, 8)
	if !ok {
		return vector.Value{}
	}
	return table.Instant(time.UnixMilli(int64(binary.LittleEndian.Uint64(millis))).Add(time.Duration(uint32(word))), f.Type)
}
