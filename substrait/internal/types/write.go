package types

import (
	"encoding/binary"
	"math"
	"strconv"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/vector"
)

// Writer writes types and literals. All of them are nullable, but for map keys.
type Writer struct {
	// Declare returns the anchor of a user-defined type.
	Declare func(urn, name string) uint32
}

// Type returns Substrait's type for t.
func (w Writer) Type(t *vector.Type) *pb.Type { return w.typeOf(t, pb.Type_NULLABILITY_NULLABLE) }

// Struct returns the type of a row.
func (w Writer) Struct(fields []vector.Field) *pb.Type_Struct {
	return w.typeOf(vector.StructOf(fields...), pb.Type_NULLABILITY_REQUIRED).GetStruct()
}

// Schema returns the named type of a row.
func (w Writer) Schema(fields []vector.Field) *pb.NamedStruct {
	return &pb.NamedStruct{Names: FieldNames(vector.StructOf(fields...)), Struct: w.Struct(fields)}
}

func userTypeOf(t *vector.Type) (userType, bool) {
	for _, known := range userTypes {
		if known.typ.Equal(t) {
			return known, true
		}
	}
	return userType{}, false
}

func (w Writer) typeOf(t *vector.Type, n pb.Type_Nullability) *pb.Type {
	out := &pb.Type{}
	if user, ok := userTypeOf(t); ok {
		out.Kind = &pb.Type_UserDefined_{UserDefined: &pb.Type_UserDefined{TypeReference: w.Declare(user.urn, user.name), Nullability: n}}
		return out
	}
	switch precision := int32(t.Unit); t.Kind {
	case vector.KindBool:
		out.Kind = &pb.Type_Bool{Bool: &pb.Type_Boolean{Nullability: n}}
	case vector.KindInt8:
		out.Kind = &pb.Type_I8_{I8: &pb.Type_I8{Nullability: n}}
	case vector.KindInt16:
		out.Kind = &pb.Type_I16_{I16: &pb.Type_I16{Nullability: n}}
	case vector.KindInt32:
		out.Kind = &pb.Type_I32_{I32: &pb.Type_I32{Nullability: n}}
	case vector.KindInt64:
		out.Kind = &pb.Type_I64_{I64: &pb.Type_I64{Nullability: n}}
	case vector.KindFloat32:
		out.Kind = &pb.Type_Fp32{Fp32: &pb.Type_FP32{Nullability: n}}
	case vector.KindFloat64:
		out.Kind = &pb.Type_Fp64{Fp64: &pb.Type_FP64{Nullability: n}}
	case vector.KindDecimal:
		out.Kind = &pb.Type_Decimal_{Decimal: &pb.Type_Decimal{Precision: int32(t.Precision), Scale: int32(t.Scale), Nullability: n}}
	case vector.KindText:
		out.Kind = &pb.Type_String_{String_: &pb.Type_String{Nullability: n}}
	case vector.KindBlob:
		out.Kind = &pb.Type_Binary_{Binary: &pb.Type_Binary{Nullability: n}}
	case vector.KindUUID:
		out.Kind = &pb.Type_Uuid{Uuid: &pb.Type_UUID{Nullability: n}}
	case vector.KindDate:
		out.Kind = &pb.Type_Date_{Date: &pb.Type_Date{Nullability: n}}
	case vector.KindTime:
		out.Kind = &pb.Type_PrecisionTime_{PrecisionTime: &pb.Type_PrecisionTime{Precision: precision, Nullability: n}}
	case vector.KindTimestamp:
		out.Kind = &pb.Type_PrecisionTimestamp_{PrecisionTimestamp: &pb.Type_PrecisionTimestamp{Precision: precision, Nullability: n}}
		if t.Zoned {
			out.Kind = &pb.Type_PrecisionTimestampTz{PrecisionTimestampTz: &pb.Type_PrecisionTimestampTZ{Precision: precision, Nullability: n}}
		}
	case vector.KindInterval:
		out.Kind = &pb.Type_IntervalCompound_{IntervalCompound: &pb.Type_IntervalCompound{Precision: int32(vector.Micro), Nullability: n}}
	case vector.KindList:
		out.Kind = &pb.Type_List_{List: &pb.Type_List{Type: w.Type(t.Element()), Nullability: n}}
	case vector.KindMap:
		key := w.typeOf(t.Key(), pb.Type_NULLABILITY_REQUIRED)
		out.Kind = &pb.Type_Map_{Map: &pb.Type_Map{Key: key, Value: w.Type(t.Element()), Nullability: n}}
	default:
		fields := make([]*pb.Type, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = w.Type(field.Type)
		}
		out.Kind = &pb.Type_Struct_{Struct: &pb.Type_Struct{Types: fields, Nullability: n}}
	}
	return out
}

// Key returns the literal of a map key.
func (w Writer) Key(value vector.Value) *pb.Expression_Literal {
	key := w.Literal(value)
	key.Nullable = false
	return key
}

// Literal returns the literal of a value.
func (w Writer) Literal(value vector.Value) *pb.Expression_Literal {
	out, t := &pb.Expression_Literal{Nullable: true}, value.Type
	if value.Null {
		out.LiteralType = &pb.Expression_Literal_Null{Null: w.Type(t)}
		return out
	}
	if user, ok := userTypeOf(t); ok {
		out.LiteralType = &pb.Expression_Literal_UserDefined_{UserDefined: w.userLiteral(user, value)}
		return out
	}
	switch t.Kind {
	case vector.KindBool:
		out.LiteralType = &pb.Expression_Literal_Boolean{Boolean: value.Int != 0}
	case vector.KindInt8:
		out.LiteralType = &pb.Expression_Literal_I8{I8: int32(value.Int)}
	case vector.KindInt16:
		out.LiteralType = &pb.Expression_Literal_I16{I16: int32(value.Int)}
	case vector.KindInt32:
		out.LiteralType = &pb.Expression_Literal_I32{I32: int32(value.Int)}
	case vector.KindInt64:
		out.LiteralType = &pb.Expression_Literal_I64{I64: value.Int}
	case vector.KindFloat32:
		out.LiteralType = &pb.Expression_Literal_Fp32{Fp32: float32(value.Float)}
	case vector.KindFloat64:
		out.LiteralType = &pb.Expression_Literal_Fp64{Fp64: value.Float}
	case vector.KindDecimal:
		digits := value.Unscaled()
		bytes := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, digits.Lo), uint64(digits.Hi))
		out.LiteralType = &pb.Expression_Literal_Decimal_{Decimal: &pb.Expression_Literal_Decimal{Value: bytes, Precision: int32(t.Precision), Scale: int32(t.Scale)}}
	case vector.KindText:
		out.LiteralType = &pb.Expression_Literal_String_{String_: value.Bytes}
	case vector.KindBlob:
		out.LiteralType = &pb.Expression_Literal_Binary{Binary: []byte(value.Bytes)}
	case vector.KindUUID:
		out.LiteralType = &pb.Expression_Literal_Uuid{Uuid: []byte(value.Bytes)}
	case vector.KindDate:
		out.LiteralType = &pb.Expression_Literal_Date{Date: int32(value.Int)}
	case vector.KindTime:
		out.LiteralType = &pb.Expression_Literal_PrecisionTime_{PrecisionTime: &pb.Expression_Literal_PrecisionTime{Precision: int32(t.Unit), Value: value.Int}}
	case vector.KindTimestamp:
		instant := &pb.Expression_Literal_PrecisionTimestamp{Precision: int32(t.Unit), Value: value.Int}
		out.LiteralType = &pb.Expression_Literal_PrecisionTimestamp_{PrecisionTimestamp: instant}
		if t.Zoned {
			out.LiteralType = &pb.Expression_Literal_PrecisionTimestampTz{PrecisionTimestampTz: instant}
		}
	case vector.KindInterval:
		out.LiteralType = &pb.Expression_Literal_IntervalCompound_{IntervalCompound: compound(value.Interval)}
	default:
		w.nestedLiteral(out, value)
	}
	return out
}

func (w Writer) userLiteral(user userType, value vector.Value) *pb.Expression_Literal_UserDefined {
	inner := vector.TextValue(value.Bytes)
	if value.Type.IsUnsigned() {
		inner.Bytes = strconv.FormatUint(uint64(value.Int), 10)
	} else if value.Type.Kind == vector.KindVariant {
		inner = vector.VariantValue(value.Bytes).Open()
	}
	structure := &pb.Expression_Literal_Struct{Fields: []*pb.Expression_Literal{w.Key(inner)}}
	return &pb.Expression_Literal_UserDefined{
		TypeAnchorType: &pb.Expression_Literal_UserDefined_TypeReference{TypeReference: w.Declare(user.urn, user.name)},
		Val:            &pb.Expression_Literal_UserDefined_Struct{Struct: structure},
	}
}

func compound(interval vector.Interval) *pb.Expression_Literal_IntervalCompound {
	seconds := min(max(interval.Micros/microsPerSecond, math.MinInt32), math.MaxInt32)
	return &pb.Expression_Literal_IntervalCompound{
		IntervalYearToMonth: &pb.Expression_Literal_IntervalYearToMonth{Years: interval.Months / monthsPerYear, Months: interval.Months % monthsPerYear},
		IntervalDayToSecond: &pb.Expression_Literal_IntervalDayToSecond{
			Days: interval.Days, Seconds: int32(seconds), Subseconds: interval.Micros - seconds*microsPerSecond,
			PrecisionMode: &pb.Expression_Literal_IntervalDayToSecond_Precision{Precision: int32(vector.Micro)},
		},
	}
}

func (w Writer) nestedLiteral(out *pb.Expression_Literal, value vector.Value) {
	items := make([]*pb.Expression_Literal, len(value.Items))
	for i, item := range value.Items {
		item.Type = value.Type.Fields[i%len(value.Type.Fields)].Type
		items[i] = w.Literal(item)
	}
	switch kind := value.Type.Kind; {
	case kind == vector.KindStruct:
		out.LiteralType = &pb.Expression_Literal_Struct_{Struct: &pb.Expression_Literal_Struct{Fields: items}}
	case kind == vector.KindList && len(items) == 0:
		out.LiteralType = &pb.Expression_Literal_EmptyList{EmptyList: w.Type(value.Type).GetList()}
	case kind == vector.KindList:
		out.LiteralType = &pb.Expression_Literal_List_{List: &pb.Expression_Literal_List{Values: items}}
	case len(items) == 0:
		out.LiteralType = &pb.Expression_Literal_EmptyMap{EmptyMap: w.Type(value.Type).GetMap()}
	default:
		entries := &pb.Expression_Literal_Map{}
		for i := 0; i < len(items); i += 2 {
			items[i].Nullable = false
			entries.KeyValues = append(entries.KeyValues, &pb.Expression_Literal_Map_KeyValue{Key: items[i], Value: items[i+1]})
		}
		out.LiteralType = &pb.Expression_Literal_Map_{Map: entries}
	}
}

var signatureNames = [...]string{
	vector.KindBool: "bool", vector.KindInt8: "i8", vector.KindInt16: "i16", vector.KindInt32: "i32", vector.KindInt64: "i64",
	vector.KindFloat32: "fp32", vector.KindFloat64: "fp64", vector.KindDecimal: "dec",
	vector.KindText: "str", vector.KindBlob: "vbin", vector.KindUUID: "uuid",
	vector.KindDate: "date", vector.KindTime: "pt", vector.KindTimestamp: "pts", vector.KindInterval: "icompound",
	vector.KindList: "list", vector.KindStruct: "struct", vector.KindMap: "map",
}

// Signature returns t's short name, as a function's signature spells it.
func Signature(t *vector.Type) string {
	if user, ok := userTypeOf(t); ok {
		return "u!" + user.name
	}
	if t.Zoned {
		return "ptstz"
	}
	return signatureNames[t.Kind]
}
