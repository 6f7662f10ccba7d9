package vector

import (
	"encoding/binary"
	"iter"
	"strings"
	"unsafe"
)

// VariantValue is one value, as a VariantWriter made it. The empty one stands
// for a part that is missing. In a vector, both it and a null are NULL rows.
type VariantValue string

// VariantOf views a vector's bytes as a variant, which is valid as long as they are.
func VariantOf(s []byte) VariantValue {
	return VariantValue(unsafe.String(unsafe.SliceData(s), len(s)))
}

// Bytes views the variant as a vector holds it. They must not be written.
func (v VariantValue) Bytes() []byte { return unsafe.Slice(unsafe.StringData(string(v)), len(v)) }

// IsNull reports whether v is null or missing.
func (v VariantValue) IsNull() bool { return v == "" || v[0] == tagNull }

// IsArray reports whether v is an array.
func (v VariantValue) IsArray() bool { return v != "" && v[0] == tagArray }

// IsObject reports whether v is an object.
func (v VariantValue) IsObject() bool { return v != "" && v[0] == tagObject }

// SetVariant stores a copy of a variant in a row of a flat vector.
func (v *Vector) SetVariant(row int, x VariantValue) {
	if x.IsNull() {
		v.SetNull(row)
	} else {
		v.SetBytes(row, x.Bytes())
	}
}

// token returns the length of the token that v begins with.
func (v VariantValue) token() int {
	switch v[0] {
	case tagLeast, tagZero, tagGreatest, tagNaN:
		return 2
	case tagNegative, tagPositive:
		return 3 + strings.IndexByte(string(v[3:]), v.inversion()) + 2
	case tagText, tagBlob:
		return strings.Index(string(v), "\x00\x00") + 2
	case tagUUID:
		return 1 + variantUUIDLen
	case tagMoment, tagInstant, tagTime:
		return momentSize
	}
	return 1
}

// cut splits off the value that v begins with.
func (v VariantValue) cut() (first, rest VariantValue) {
	for at, depth := 0, 0; ; {
		switch v[at] {
		case tagArray, tagObject:
			depth++
		case tagEnd:
			depth--
		}
		if at += v[at:].token(); depth == 0 {
			return v[:at], v[at:]
		}
	}
}

// Items yields an object's keys and values, or an array's elements without keys.
func (v VariantValue) Items() iter.Seq2[string, VariantValue] {
	return func(yield func(string, VariantValue) bool) {
		if !v.IsArray() && !v.IsObject() {
			return
		}
		for rest := v[1:]; rest[0] != tagEnd; {
			var key string
			var item VariantValue
			if v.IsObject() {
				item, rest = rest.cut()
				key = item.text()
			}
			if item, rest = rest.cut(); !yield(key, item) {
				return
			}
		}
	}
}

// Member returns an object's value for a key.
func (v VariantValue) Member(key string) VariantValue {
	for name, value := range v.Items() {
		if !v.IsObject() || name > key {
			break
		} else if name == key {
			return value
		}
	}
	return ""
}

// Element returns an array's element at a position from 1.
func (v VariantValue) Element(position int64) VariantValue {
	for _, value := range v.Items() {
		if position--; position == 0 && v.IsArray() {
			return value
		}
	}
	return ""
}

// The types as which Open returns arrays and objects.
var (
	VariantArray  = ListOf(Variant)
	VariantObject = MapOf(Text, Variant)
)

// Open returns the value in a type of its own, which is one of a few pointers.
// It borrows from v. Integers are BIGINTs, and parts stay variants.
func (v VariantValue) Open() Value {
	if v.IsNull() {
		return NullValue(Null)
	}
	switch v[0] {
	case tagFalse, tagTrue:
		return BoolValue(v[0] == tagTrue)
	case tagText:
		return TextValue(v.text())
	case tagBlob:
		return Value{Type: Blob, Bytes: v.text()}
	case tagUUID:
		return Value{Type: UUID, Bytes: string(v[1:])}
	case tagMoment, tagInstant, tagTime:
		return v.moment()
	case tagArray, tagObject:
		return v.container()
	}
	return v.number()
}

func (v VariantValue) text() string {
	return strings.ReplaceAll(string(v[1:len(v)-2]), "\x00\xff", "\x00")
}

func (v VariantValue) container() Value {
	x := Value{Type: VariantArray}
	if v.IsObject() {
		x.Type = VariantObject
	}
	for key, item := range v.Items() {
		if v.IsObject() {
			x.Items = append(x.Items, TextValue(key))
		}
		x.Items = append(x.Items, Value{Type: Variant, Null: item.IsNull(), Bytes: string(item)})
	}
	return x
}

// momentTypes has the types of tagMoment and the next two tags, by unit.
var momentTypes = func() (types [3][Nano + 1]*Type) {
	for _, unit := range []Unit{Second, Milli, Micro, Nano} {
		types[0][unit], types[1][unit], types[2][unit] = TimestampOf(unit, false), TimestampOf(unit, true), TimeOf(unit)
	}
	return types
}()

func (v VariantValue) moment() Value {
	seconds, nanos := int64(binary.BigEndian.Uint64(v[1:].Bytes())^1<<63), int64(binary.BigEndian.Uint32(v[9:].Bytes()))
	if v[momentSize-1] == formDate {
		return IntValue(Date, seconds/secondsPerDay)
	}
	unit := Unit(v[momentSize-1])
	return IntValue(momentTypes[v[0]-tagMoment][unit], seconds*unit.PerSecond()+nanos/(Nano-unit).PerSecond())
}

// AppendComparable appends bytes that order as v does, and are equal for equal
// numbers and moments of different types.
func (v VariantValue) AppendComparable(key []byte) []byte {
	for v != "" {
		n, tag := v.token(), v[0]
		if tag >= tagLeast && tag <= tagNaN || tag >= tagMoment && tag <= tagTime {
			key = append(key, v[:n-1]...) // without the form
		} else {
			key = append(key, v[:n]...)
		}
		v = v[n:]
	}
	return key
}
