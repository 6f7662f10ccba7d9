package vector

import (
	"fmt"
	"slices"
	"strings"

	"flightd/internal/names"
)

// Kind is a family of SQL types.
type Kind uint8

// The kinds. Numbers are contiguous, integers first.
const (
	KindNull Kind = iota // a NULL of no known type
	KindBool
	KindInt8
	KindInt16
	KindInt32
	KindInt64
	KindUint8
	KindUint16
	KindUint32
	KindUint64
	KindFloat32
	KindFloat64
	KindDecimal
	KindText
	KindBlob
	KindUUID      // 16 bytes, in the order in which they print
	KindDate      // days since 1970-01-01
	KindTime      // units since midnight
	KindTimestamp // units since 1970-01-01, in UTC if zoned
	KindInterval
	KindVariant // a value of any shape, as a VariantValue
	KindList
	KindStruct
	KindMap
)

// Unit is the number of decimal digits in the fraction of a second.
type Unit uint8

// The units of times and timestamps.
const (
	Second Unit = 0
	Milli  Unit = 3
	Micro  Unit = 6
	Nano   Unit = 9
)

// PerSecond returns how many of the unit make a second.
func (u Unit) PerSecond() int64 { return int64(Pow10(int(u)).Lo) }

// The most digits of a decimal that is held in 64 and in 128 bits.
const (
	MaxShortPrecision = 18
	MaxPrecision      = 38
)

// Type is a SQL type. Every value may be NULL. Types never change once made;
// compare them with Equal.
type Type struct {
	Kind             Kind
	Precision, Scale int  // of a decimal
	Unit             Unit // of a time or timestamp
	Zoned            bool // a timestamp that is an instant
	IsJSON           bool // text that holds a JSON document
	// Fields are a list's element, a map's key and value, or a struct's fields.
	Fields []Field
}

// Field is a named type: a table's column or a part of a nested type.
type Field struct {
	Name string
	Type *Type
}

// The types without parameters.
var (
	Null         = &Type{Kind: KindNull}
	Bool         = &Type{Kind: KindBool}
	Int8         = &Type{Kind: KindInt8}
	Int16        = &Type{Kind: KindInt16}
	Int32        = &Type{Kind: KindInt32}
	Int64        = &Type{Kind: KindInt64}
	Uint8        = &Type{Kind: KindUint8}
	Uint16       = &Type{Kind: KindUint16}
	Uint32       = &Type{Kind: KindUint32}
	Uint64       = &Type{Kind: KindUint64}
	Float32      = &Type{Kind: KindFloat32}
	Float64      = &Type{Kind: KindFloat64}
	Text         = &Type{Kind: KindText}
	JSON         = &Type{Kind: KindText, IsJSON: true}
	Blob         = &Type{Kind: KindBlob}
	UUID         = &Type{Kind: KindUUID}
	Date         = &Type{Kind: KindDate}
	Time         = TimeOf(Micro)
	Timestamp    = TimestampOf(Micro, false)
	TimestampTZ  = TimestampOf(Micro, true)
	IntervalType = &Type{Kind: KindInterval}
	Variant      = &Type{Kind: KindVariant}
)

// DecimalOf returns DECIMAL(precision, scale).
func DecimalOf(precision, scale int) *Type {
	return &Type{Kind: KindDecimal, Precision: precision, Scale: scale}
}

// TimeOf returns the time of day in a unit.
func TimeOf(unit Unit) *Type { return &Type{Kind: KindTime, Unit: unit} }

// TimestampOf returns the timestamp in a unit.
func TimestampOf(unit Unit, zoned bool) *Type {
	return &Type{Kind: KindTimestamp, Unit: unit, Zoned: zoned}
}

// ListOf returns element[].
func ListOf(element *Type) *Type {
	return &Type{Kind: KindList, Fields: []Field{{"element", element}}}
}

// MapOf returns MAP(key, value).
func MapOf(key, value *Type) *Type {
	return &Type{Kind: KindMap, Fields: []Field{{"key", key}, {"value", value}}}
}

// StructOf returns STRUCT(fields...).
func StructOf(fields ...Field) *Type { return &Type{Kind: KindStruct, Fields: fields} }

// Element returns the type of a list's elements or of a map's values.
func (t *Type) Element() *Type { return t.Fields[len(t.Fields)-1].Type }

// Key returns the type of a map's keys.
func (t *Type) Key() *Type { return t.Fields[0].Type }

// FindField returns the index of the field with that name, or -1.
func FindField(fields []Field, name string) int {
	return names.Find(fields, name, func(f Field) string { return f.Name })
}

// IsInteger reports whether t is a signed or unsigned integer.
func (t *Type) IsInteger() bool { return t.Kind >= KindInt8 && t.Kind <= KindUint64 }

// IsUnsigned reports whether t is an unsigned integer.
func (t *Type) IsUnsigned() bool { return t.Kind >= KindUint8 && t.Kind <= KindUint64 }

// IsFloat reports whether t is FLOAT or DOUBLE.
func (t *Type) IsFloat() bool { return t.Kind == KindFloat32 || t.Kind == KindFloat64 }

// IsNumber reports whether t is an integer, a float or a decimal.
func (t *Type) IsNumber() bool { return t.Kind >= KindInt8 && t.Kind <= KindDecimal }

// IsNested reports whether t is a list, a struct or a map.
func (t *Type) IsNested() bool { return t.Kind >= KindList }

// HasParts reports whether a path can lead into a value of type t.
func (t *Type) HasParts() bool { return t.IsNested() || t.Kind == KindVariant }

// Equal reports whether two types are the same, field names included.
func (t *Type) Equal(u *Type) bool {
	return t == u || t.Kind == u.Kind && t.Precision == u.Precision && t.Scale == u.Scale &&
		t.Unit == u.Unit && t.Zoned == u.Zoned && t.IsJSON == u.IsJSON &&
		slices.EqualFunc(t.Fields, u.Fields, func(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

var kindNames = [...]string{
	KindNull: "NULL", KindBool: "BOOLEAN",
	KindInt8: "TINYINT", KindInt16: "SMALLINT", KindInt32: "INTEGER", KindInt64: "BIGINT",
	KindUint8: "UTINYINT", KindUint16: "USMALLINT", KindUint32: "UINTEGER", KindUint64: "UBIGINT",
	KindFloat32: "FLOAT", KindFloat64: "DOUBLE", KindDecimal: "DECIMAL",
	KindText: "VARCHAR", KindBlob: "BLOB", KindUUID: "UUID",
	KindDate: "DATE", KindTime: "TIME", KindTimestamp: "TIMESTAMP", KindInterval: "INTERVAL",
	KindVariant: "VARIANT", KindList: "LIST", KindStruct: "STRUCT", KindMap: "MAP",
}

var unitSuffixes = [...]string{Second: "_S", Milli: "_MS", Micro: "", Nano: "_NS"}

func (k Kind) String() string { return kindNames[k] }

// String spells the type as SQL does.
func (t *Type) String() string {
	switch {
	case t.IsJSON:
		return "JSON"
	case t.Kind == KindDecimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case t.Zoned && t.Unit == Micro:
		return "TIMESTAMP WITH TIME ZONE"
	case t.Zoned:
		return "TIMESTAMPTZ" + unitSuffixes[t.Unit]
	case t.Kind == KindTime || t.Kind == KindTimestamp:
		return t.Kind.String() + unitSuffixes[t.Unit]
	case t.Kind == KindList:
		return t.Element().String() + "[]"
	case t.Kind == KindMap:
		return fmt.Sprintf("MAP(%s, %s)", t.Key(), t.Element())
	case t.Kind == KindStruct:
		fields := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = names.Quote(f.Name) + " " + f.Type.String()
		}
		return "STRUCT(" + strings.Join(fields, ", ") + ")"
	}
	return t.Kind.String()
}
