package writer

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"flightd/internal/fault"
	"flightd/internal/vector"
)

// variantFields are how a variant is stored: unshredded, and with both required.
var variantFields = []vector.Field{{Name: "metadata", Type: vector.Blob}, {Name: "value", Type: vector.Blob}}

const variantVersion = 1

var variantAnnotation = annotation{logical: logicalVariant, parameters: func(t *thrift) { t.int8(1, variantVersion) }}

// The low two bits of an encoded value's first byte.
const (
	basicPrimitive = iota
	basicShortString
	basicObject
	basicArray
)

// The other six bits of a primitive. Wider integers and decimals follow the narrowest.
const (
	variantNull     = 0
	variantTrue     = 1
	variantFalse    = 2
	variantInt8     = 3
	variantDouble   = 7
	variantDecimal4 = 8
	variantDate     = 11
	variantInstant  = 12 // and then without a zone
	variantFloat    = 14
	variantBinary   = 15
	variantString   = 16
	variantTime     = 17
	variantNanos    = 18 // likewise
	variantUUID     = 20

	maxShortString = 63
)

// variantEncoder spells variants in the format's binary encoding.
type variantEncoder struct {
	ids       map[string]int
	keys      []byte // of the value so far, by id
	keyEnds   []int
	value     []byte
	header    []byte
	stored    vector.Vector
	positions []int32
}

// encode returns a struct of variantFields with a row for each position, and those rows.
func (e *variantEncoder) encode(v *vector.Vector, positions []int32) (*vector.Vector, []int32, error) {
	e.stored.Reset(vector.StructOf(variantFields...), len(positions))
	e.positions = vector.Resized(e.positions, len(positions))
	countFrom(e.positions, 0)
	for row, position := range positions {
		clear(e.ids)
		e.keys, e.keyEnds, e.value = e.keys[:0], e.keyEnds[:0], e.value[:0]
		if err := e.add(vector.VariantOf(vector.Values[vector.View](v)[position].Bytes(v.Buffers))); err != nil {
			return nil, nil, err
		}
		width := widthOf(max(len(e.keys), len(e.keyEnds)))
		e.header = appendNumbers(append(e.header[:0], variantVersion|byte(width-1)<<6), width, len(e.keyEnds), 0)
		e.header = append(appendNumbers(e.header, width, e.keyEnds...), e.keys...)
		e.stored.Children[0].SetBytes(row, e.header)
		e.stored.Children[1].SetBytes(row, e.value)
	}
	return &e.stored, e.positions, nil
}

func widthOf(most int) int { return max((bits.Len(uint(most))+7)/8, 1) }

func appendNumbers(out []byte, width int, numbers ...int) []byte {
	for _, n := range numbers {
		out = binary.LittleEndian.AppendUint64(out, uint64(n))[:len(out)+width]
	}
	return out
}

// add recurses as deep as the variant is, which whatever made it has bounded.
func (e *variantEncoder) add(v vector.VariantValue) (err error) {
	if !v.IsArray() && !v.IsObject() {
		e.value, err = appendPrimitive(e.value, v.Open())
		return err
	}
	var ids, ends []int
	start := len(e.value)
	for key, item := range v.Items() {
		if v.IsObject() {
			ids = append(ids, e.id(key))
		}
		if err := e.add(item); err != nil {
			return err
		}
		ends = append(ends, len(e.value)-start)
	}
	idWidth, offsetWidth, countWidth, isLarge := widthOf(len(e.keyEnds)), widthOf(len(e.value)-start), 1, 0
	if len(ends) > math.MaxUint8 {
		countWidth, isLarge = 4, 1
	}
	first := basicArray | (offsetWidth-1)<<2 | isLarge<<4
	if v.IsObject() {
		first = basicObject | (offsetWidth-1)<<2 | (idWidth-1)<<4 | isLarge<<6
	}
	e.header = appendNumbers(appendNumbers(append(e.header[:0], byte(first)), countWidth, len(ends)), idWidth, ids...)
	e.header = appendNumbers(appendNumbers(e.header, offsetWidth, 0), offsetWidth, ends...)
	e.value = slices.Insert(e.value, start, e.header...)
	return nil
}

func (e *variantEncoder) id(key string) int {
	id, isKnown := e.ids[key]
	if !isKnown {
		id, e.keys = len(e.keyEnds), append(e.keys, key...)
		e.ids[key], e.keyEnds = id, append(e.keyEnds, len(e.keys))
	}
	return id
}

func appendPrimitive(out []byte, x vector.Value) ([]byte, error) {
	begin := func(primitive int) []byte { return append(out, basicPrimitive|byte(primitive)<<2) }
	switch t := x.Type; t.Kind {
	case vector.KindBool:
		return begin(variantFalse - int(x.Int)*(variantFalse-variantTrue)), nil
	case vector.KindInt64:
		doublings := bits.Len(uint(bits.Len64(uint64(x.Int^x.Int>>63))) / 8)
		return appendNumbers(begin(variantInt8+doublings), 1<<doublings, int(x.Int)), nil
	case vector.KindFloat32:
		return binary.LittleEndian.AppendUint32(begin(variantFloat), math.Float32bits(float32(x.Float))), nil
	case vector.KindFloat64:
		return binary.LittleEndian.AppendUint64(begin(variantDouble), math.Float64bits(x.Float)), nil
	case vector.KindDecimal:
		if t.Layout() == vector.LayoutInt128 {
			return appendNumbers(append(begin(variantDecimal4+2), byte(t.Scale)), 8, int(x.Wide.Lo), int(x.Wide.Hi)), nil
		}
		return appendNumbers(append(begin(variantDecimal4+1), byte(t.Scale)), 8, int(x.Int)), nil
	case vector.KindDate:
		return appendNumbers(begin(variantDate), 4, int(x.Int)), nil
	case vector.KindUUID:
		return append(begin(variantUUID), x.Bytes...), nil
	case vector.KindBlob:
		return append(appendNumbers(begin(variantBinary), 4, len(x.Bytes)), x.Bytes...), nil
	case vector.KindText:
		if len(x.Bytes) <= maxShortString {
			return append(append(out, basicShortString|byte(len(x.Bytes))<<2), x.Bytes...), nil
		}
		return append(appendNumbers(begin(variantString), 4, len(x.Bytes)), x.Bytes...), nil
	case vector.KindTime, vector.KindTimestamp:
		primitive, count, err := variantMoment(x)
		return appendNumbers(begin(primitive), 8, int(count)), err
	}
	return begin(variantNull), nil
}

// variantMoment returns the primitive that holds a time or a timestamp, and its count.
func variantMoment(x vector.Value) (primitive int, count int64, err error) {
	t, withoutZone := x.Type, 1
	if t.Zoned {
		withoutZone = 0
	}
	if t.Kind == vector.KindTimestamp && t.Unit == vector.Nano {
		return variantNanos + withoutZone, x.Int, nil
	}
	micros, rest := vector.Mul64(x.Int, vector.Micro.PerSecond()).QuoRem(vector.Int128From(t.Unit.PerSecond()))
	count, fits := micros.Int64()
	switch {
	case !fits || rest != vector.Int128{}:
		return 0, 0, fault.Invalidf("a Parquet variant cannot hold the %s %s", t, x)
	case t.Kind == vector.KindTime:
		return variantTime, count, nil
	}
	return variantInstant + withoutZone, count, nil
}
