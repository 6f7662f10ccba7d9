package vector

import (
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"flightd/internal/fault"
)

var arrowTypes = map[Kind]arrow.DataType{
	KindBool: arrow.FixedWidthTypes.Boolean,
	KindInt8: arrow.PrimitiveTypes.Int8, KindInt16: arrow.PrimitiveTypes.Int16,
	KindInt32: arrow.PrimitiveTypes.Int32, KindInt64: arrow.PrimitiveTypes.Int64,
	KindUint8: arrow.PrimitiveTypes.Uint8, KindUint16: arrow.PrimitiveTypes.Uint16,
	KindUint32: arrow.PrimitiveTypes.Uint32, KindUint64: arrow.PrimitiveTypes.Uint64,
	KindFloat32: arrow.PrimitiveTypes.Float32, KindFloat64: arrow.PrimitiveTypes.Float64,
	KindText: arrow.BinaryTypes.String, KindBlob: arrow.BinaryTypes.Binary,
	KindDate: arrow.FixedWidthTypes.Date32, KindInterval: arrow.FixedWidthTypes.MonthDayNanoInterval,
	// Not every driver reads Arrow's own types for these.
	KindNull: arrow.PrimitiveTypes.Int32, KindUUID: arrow.BinaryTypes.String, KindVariant: arrow.BinaryTypes.String,
}

// Arrow returns the type in which t's values go to a client.
func (t *Type) Arrow() arrow.DataType {
	switch t.Kind {
	case KindDecimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case KindTime:
		return &arrow.Time64Type{Unit: arrow.TimeUnit(max(t.Unit, Micro) / 3)}
	case KindTimestamp:
		timestamp := &arrow.TimestampType{Unit: arrow.TimeUnit(t.Unit / 3)}
		if t.Zoned {
			timestamp.TimeZone = "UTC"
		}
		return timestamp
	case KindList:
		return arrow.ListOf(t.Element().Arrow())
	case KindMap:
		return arrow.MapOf(t.Key().Arrow(), t.Element().Arrow())
	case KindStruct:
		fields := arrowFields(t.Fields)
		for i := range fields {
			if fields[i].Name == "" {
				fields[i].Name = "element" + strconv.Itoa(i+1)
			}
		}
		return arrow.StructOf(fields...)
	}
	return arrowTypes[t.Kind]
}

// ArrowSchema returns the schema of a result. Every field is nullable, so that
// no rule can change it.
func ArrowSchema(fields []Field) *arrow.Schema { return arrow.NewSchema(arrowFields(fields), nil) }

func arrowFields(fields []Field) []arrow.Field {
	converted := make([]arrow.Field, len(fields))
	for i, field := range fields {
		converted[i] = arrow.Field{Name: field.Name, Type: field.Type.Arrow(), Nullable: true}
	}
	return converted
}

var typesFromArrow = map[arrow.Type]*Type{
	arrow.NULL: Null, arrow.BOOL: Bool,
	arrow.INT8: Int8, arrow.INT16: Int16, arrow.INT32: Int32, arrow.INT64: Int64,
	arrow.UINT8: Uint8, arrow.UINT16: Uint16, arrow.UINT32: Uint32, arrow.UINT64: Uint64,
	arrow.FLOAT16: Float32, arrow.FLOAT32: Float32, arrow.FLOAT64: Float64,
	arrow.STRING: Text, arrow.LARGE_STRING: Text, arrow.STRING_VIEW: Text,
	arrow.BINARY: Blob, arrow.LARGE_BINARY: Blob, arrow.BINARY_VIEW: Blob, arrow.FIXED_SIZE_BINARY: Blob,
	arrow.DATE32: Date, arrow.DATE64: Date,
	arrow.DURATION: IntervalType, arrow.INTERVAL_MONTHS: IntervalType,
	arrow.INTERVAL_DAY_TIME: IntervalType, arrow.INTERVAL_MONTH_DAY_NANO: IntervalType,
}

var typesFromExtension = map[string]*Type{"arrow.uuid": UUID, "arrow.json": JSON}

// TypeFromArrow returns the type that holds the values of an Arrow type.
func TypeFromArrow(from arrow.DataType) (*Type, error) {
	if t, ok := typesFromArrow[from.ID()]; ok {
		return t, nil
	}
	switch from := from.(type) {
	case arrow.ExtensionType:
		if t, ok := typesFromExtension[from.ExtensionName()]; ok {
			return t, nil
		}
		return TypeFromArrow(from.StorageType())
	case arrow.DecimalType:
		precision, scale := int(from.GetPrecision()), int(from.GetScale())
		if precision >= 1 && precision <= MaxPrecision && scale >= 0 && scale <= precision {
			return DecimalOf(precision, scale), nil
		}
	case *arrow.Time32Type:
		return Time, nil
	case *arrow.Time64Type:
		return TimeOf(unitFromArrow(from.Unit)), nil
	case *arrow.TimestampType:
		return TimestampOf(unitFromArrow(from.Unit), from.TimeZone != ""), nil
	case *arrow.DictionaryType:
		return TypeFromArrow(from.ValueType)
	case *arrow.MapType:
		return nestedFromArrow(from.Elem().(*arrow.StructType), func(f ...Field) *Type { return MapOf(f[0].Type, f[1].Type) })
	case arrow.ListLikeType:
		return nestedFromArrow(arrow.ListOf(from.Elem()), func(f ...Field) *Type { return ListOf(f[0].Type) })
	case *arrow.StructType:
		return nestedFromArrow(from, StructOf)
	}
	return nil, fault.Unsupportedf("the Arrow type %s", from)
}

func nestedFromArrow(from arrow.NestedType, build func(...Field) *Type) (*Type, error) {
	fields := make([]Field, from.NumFields())
	for i, field := range from.Fields() {
		t, err := TypeFromArrow(field.Type)
		if err != nil {
			return nil, err
		}
		fields[i] = Field{field.Name, t}
	}
	return build(fields...), nil
}

func unitFromArrow(unit arrow.TimeUnit) Unit { return Unit(unit) * 3 }
