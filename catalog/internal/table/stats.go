package table

import (
	"encoding/binary"
	"math"
	"strings"
	"unsafe"

	"flightd/internal/scan"
	"flightd/internal/vector"
)

// longestBound is how many bytes of a text bound are kept.
const longestBound = 64

// Leaf names a field, or a part of it that only struct fields lead to.
type Leaf struct {
	Field int
	Path  string // each struct field's name, after a NUL
}

// Child returns the leaf of a struct's field.
func (l Leaf) Child(name string) Leaf { return Leaf{l.Field, l.Path + "\x00" + name} }

// Slot is the place of a leaf in Stats, and the type that it has there.
type Slot struct {
	Index int
	Type  *vector.Type
}

// Stats are the bounds of one file's leaves, in a tenth of the space of as many
// scan.Bounds. The zero value knows nothing.
type Stats struct {
	slots []packedBounds
	bytes string
}

// packedBounds holds each end as its bits, or as an offset and a length in Stats.bytes.
type packedBounds struct {
	min, max                uint64
	hasMin, hasMax          bool
	noNulls, allNull, noNaN bool
}

// Pack makes the Stats whose slots hold the given bounds.
func Pack(bounds []scan.Bounds) Stats {
	slots := make([]packedBounds, len(bounds))
	var bytes strings.Builder
	for i := range bounds {
		b, slot := &bounds[i], &slots[i]
		slot.noNulls, slot.allNull, slot.noNaN = b.NoNulls, b.AllNull, b.NoNaN
		lowest := b.Min
		lowest.Bytes = lowest.Bytes[:min(len(lowest.Bytes), longestBound)]
		slot.min, slot.hasMin = pack(&lowest, &bytes)
		if len(b.Max.Bytes) <= longestBound {
			slot.max, slot.hasMax = pack(&b.Max, &bytes)
		}
	}
	return Stats{slots, bytes.String()}
}

func pack(x *vector.Value, bytes *strings.Builder) (uint64, bool) {
	if x.Type == nil || x.Null || x.Type.IsNested() || x.Type.Kind == vector.KindInterval {
		return 0, false
	}
	offset := bytes.Len()
	switch x.Type.Layout() {
	case vector.LayoutFloat32, vector.LayoutFloat64:
		return math.Float64bits(x.Float), !math.IsNaN(x.Float)
	case vector.LayoutView:
		bytes.WriteString(x.Bytes)
	case vector.LayoutInt128:
		bytes.Write(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, x.Wide.Lo), uint64(x.Wide.Hi)))
	default:
		return uint64(x.Int), true
	}
	return uint64(offset)<<32 | uint64(bytes.Len()-offset), true
}

// Bounds returns a slot's bounds in the type that the table gives the leaf.
func (s *Stats) Bounds(slot Slot, t *vector.Type) scan.Bounds {
	if slot.Type == nil || slot.Index >= len(s.slots) {
		return scan.Bounds{}
	}
	packed := &s.slots[slot.Index]
	bounds := scan.Bounds{NoNulls: packed.noNulls, AllNull: packed.allNull, NoNaN: packed.noNaN}
	if packed.hasMin {
		bounds.Min = Widen(s.unpack(packed.min, slot.Type), t)
	}
	if packed.hasMax {
		bounds.Max = Widen(s.unpack(packed.max, slot.Type), t)
	}
	return bounds
}

func (s *Stats) unpack(bits uint64, t *vector.Type) vector.Value {
	x := vector.Value{Type: t}
	switch t.Layout() {
	case vector.LayoutFloat32, vector.LayoutFloat64:
		x.Float = math.Float64frombits(bits)
	case vector.LayoutView:
		x.Bytes = s.bytes[bits>>32:][:uint32(bits)]
	case vector.LayoutInt128:
		wide := []byte(s.bytes[bits>>32:][:16])
		x.Wide = vector.Int128{Lo: binary.LittleEndian.Uint64(wide), Hi: int64(binary.LittleEndian.Uint64(wide[8:]))}
	default:
		x.Int = int64(bits)
	}
	return x
}

// Size returns the bytes that the statistics hold.
func (s *Stats) Size() int64 {
	return int64(len(s.slots))*int64(unsafe.Sizeof(packedBounds{})) + int64(len(s.bytes))
}

// Widen returns x in a type that holds all of its own type's values. The result
// has no Type where that takes more than a change of label.
func Widen(x vector.Value, to *vector.Type) vector.Value {
	from := x.Type
	switch {
	case from == to || from.Equal(to):
		return x
	case from.Kind == vector.KindDecimal && to.Kind == vector.KindDecimal && from.Scale == to.Scale:
		return vector.DecimalValue(to, x.Unscaled())
	case from.IsInteger() && to.IsInteger(), from.IsFloat() && to.IsFloat(), from.Kind == vector.KindText && to.Kind == from.Kind:
		x.Type = to
		return x
	}
	return vector.Value{}
}
