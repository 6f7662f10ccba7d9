package values

import (
	"encoding/binary"
	"math"

	"flightd/internal/scan"
	"flightd/internal/vector"
	"flightd/reader/internal/format"
)

// Bounds returns what statistics promise of so many slots.
func (d *Decoder) Bounds(s *format.Statistics, slots int64) scan.Bounds {
	bounds := scan.Bounds{
		NoNulls: s.Nulls == 0,
		AllNull: s.Nulls == slots && !s.HasRange,
		NoNaN:   s.NoNaN || !d.Leaf.Type.IsFloat(),
	}
	if s.HasRange {
		low, lowOK := d.value([]byte(s.Min))
		high, highOK := d.value([]byte(s.Max))
		if lowOK && highOK && !math.IsNaN(low.Float) && !math.IsNaN(high.Float) && low.Compare(high) <= 0 {
			bounds.Min, bounds.Max = low, high
		}
	}
	return bounds
}

// value decodes one value as statistics spell it.
func (d *Decoder) value(stored []byte) (vector.Value, bool) {
	if d.Type.Layout() == vector.LayoutView {
		return vector.Value{Type: d.Type, Bytes: string(stored)}, d.Type.Kind != vector.KindUUID || len(stored) == uuidSize
	}
	one := Array{data: stored, width: d.storedWidth(), offsets: []uint32{0, uint32(len(stored))}}
	if one.width != 0 && one.width != len(stored) {
		return vector.Value{}, false
	}
	for _, step := range d.steps {
		converted := make([]byte, step.width)
		if step.run(converted, &one) != nil {
			return vector.Value{}, false
		}
		one.data, one.width = converted, step.width
	}
	return (&vector.Vector{Type: d.Type, Len: 1, Data: one.data}).Value(0), true
}

// Stored returns the only bytes that the file can hold for a value, as a bloom
// filter hashes them. It reports false if there might be others.
func (d *Decoder) Stored(x vector.Value) ([]byte, bool) {
	var stored []byte
	switch physical := d.Leaf.Physical; {
	case d.Type.Layout() == vector.LayoutView:
		return []byte(x.Bytes), true
	case d.Type.IsFloat() && (x.Float == 0 || math.IsNaN(x.Float)):
		return nil, false
	case physical == format.Float:
		stored = binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(x.Float)))
	case physical == format.Double:
		stored = binary.LittleEndian.AppendUint64(nil, math.Float64bits(x.Float))
	case d.isStoredAsInteger() && !d.Type.IsFloat() && d.digitsGained() >= 0:
		n, _ := x.Unscaled().QuoRem(vector.Pow10(d.digitsGained()))
		stored = binary.LittleEndian.AppendUint64(nil, n.Lo)[:d.storedWidth()]
	default:
		return nil, false
	}
	back, ok := d.value(stored)
	return stored, ok && back.Compare(x) == 0
}
