package vector

import (
	"encoding/binary"
	"slices"
	"strings"
	"unsafe"
)

// A variant is held as tokens that each begin with a tag:
//
//	number   | tag | exponent | digits | 00 | form |    inverted if it is negative
//	text     | tag | bytes, with 00 as 00 FF | 00 00 |
//	moment   | tag | seconds | nanoseconds | form |
//	array    | tag | value ... | end |
//	object   | tag | text value ... | end |             in the order of the keys
//
// Unlike Parquet's encoding it needs no dictionary and has one spelling for a
// value, so variants are hashed and sorted as plain bytes. The form remembers a
// scale or a unit. None of this is ever stored or sent.
const (
	tagEnd = iota
	tagFalse
	tagTrue
	tagLeast // minus infinity
	tagNegative
	tagZero
	tagPositive
	tagGreatest
	tagNaN
	tagText
	tagBlob
	tagUUID
	tagMoment
	tagInstant
	tagTime
	tagArray
	tagObject
	tagNull
)

const (
	formDate       = 0xff // other moments have their unit
	momentSize     = 14
	variantUUIDLen = 16
)

// VariantWriter is a variant in the making. Its methods add a value each.
type VariantWriter struct{ Bytes []byte }

// AsVariant returns the variant of a value that VariantWriter.Value takes.
func (x Value) AsVariant() Value {
	var w VariantWriter
	w.Value(x)
	return Value{Type: Variant, Null: x.Null, Bytes: string(w.Bytes)}
}

// Null adds a NULL, which stands only inside an array or object.
func (w *VariantWriter) Null() { w.Bytes = append(w.Bytes, tagNull) }

// Text adds a VARCHAR. In an object, one comes before each value as its key.
func (w *VariantWriter) Text(s []byte) { w.Bytes = appendStringKey(append(w.Bytes, tagText), s) }

// Blob adds a BLOB.
func (w *VariantWriter) Blob(s []byte) { w.Bytes = appendStringKey(append(w.Bytes, tagBlob), s) }

// UUID adds the 16 bytes of a UUID.
func (w *VariantWriter) UUID(id []byte) { w.Bytes = append(append(w.Bytes, tagUUID), id...) }

// BeginArray opens an array.
func (w *VariantWriter) BeginArray() { w.Bytes = append(w.Bytes, tagArray) }

// BeginObject opens an object, whose keys must ascend.
func (w *VariantWriter) BeginObject() { w.Bytes = append(w.Bytes, tagObject) }

// End closes an array or object.
func (w *VariantWriter) End() { w.Bytes = append(w.Bytes, tagEnd) }

// Row adds a row of a vector, without boxing a string.
func (w *VariantWriter) Row(v *Vector, row int) {
	if v.Type.Layout() == LayoutView && !v.IsNull(row) {
		w.bytes(v.Type, v.Bytes(row))
	} else {
		w.Value(v.Value(row))
	}
}

func (w *VariantWriter) bytes(t *Type, s []byte) {
	switch t.Kind {
	case KindText:
		w.Text(s)
	case KindBlob:
		w.Blob(s)
	case KindUUID:
		w.UUID(s)
	default:
		w.Bytes = append(w.Bytes, s...)
	}
}

// Value adds a value of any type but INTERVAL. A map's keys must be text.
func (w *VariantWriter) Value(x Value) {
	switch t := x.Type; {
	case x.Null:
		w.Null()
	case t.Kind == KindBool:
		w.Bytes = append(w.Bytes, tagFalse+byte(x.Int))
	case t.IsFloat():
		w.float(x.Float, t)
	case t.IsNumber():
		w.Exact(x.Unscaled(), t.Scale)
	case t.Layout() == LayoutView:
		w.bytes(t, unsafe.Slice(unsafe.StringData(x.Bytes), len(x.Bytes)))
	case t.Kind == KindList:
		w.BeginArray()
		for _, item := range x.Items {
			w.Value(item)
		}
		w.End()
	case t.IsNested():
		w.object(x)
	default:
		w.moment(x)
	}
}

// object keeps the first of equal keys.
func (w *VariantWriter) object(x Value) {
	type member struct {
		key   string
		value *Value
	}
	var members []member
	for i := range x.Items {
		if x.Type.Kind == KindStruct {
			members = append(members, member{x.Type.Fields[i].Name, &x.Items[i]})
		} else if i%2 == 1 {
			members = append(members, member{x.Items[i-1].Bytes, &x.Items[i]})
		}
	}
	slices.SortStableFunc(members, func(a, b member) int { return strings.Compare(a.key, b.key) })
	w.BeginObject()
	for _, m := range slices.CompactFunc(members, func(a, b member) bool { return a.key == b.key }) {
		w.Text([]byte(m.key))
		w.Value(*m.value)
	}
	w.End()
}

func (w *VariantWriter) moment(x Value) {
	t := x.Type
	tag, form, seconds, nanos := byte(tagMoment), byte(formDate), x.Int*secondsPerDay, int64(0)
	if t.Kind != KindDate {
		perSecond := t.Unit.PerSecond()
		form, seconds = byte(t.Unit), x.Int/perSecond+x.Int%perSecond>>63
		nanos = (x.Int - seconds*perSecond) * (Nano - t.Unit).PerSecond()
	}
	if t.Zoned {
		tag = tagInstant
	} else if t.Kind == KindTime {
		tag = tagTime
	}
	w.Bytes = binary.BigEndian.AppendUint64(append(w.Bytes, tag), uint64(seconds)^1<<63)
	w.Bytes = append(binary.BigEndian.AppendUint32(w.Bytes, uint32(nanos)), form)
}
