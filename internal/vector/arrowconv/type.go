// Package arrowconv turns types, vectors and batches into Arrow's, and back.
// The way out, through a Packer, is the hot path of every result.
package arrowconv

import (
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"flightd/internal/fault"
	"flightd/internal/vector"
)

var arrowTypes = map[vector.Kind]arrow.DataType{
	vector.KindBool: arrow.FixedWidthTypes.Boolean,
	vector.KindInt8: arrow.PrimitiveTypes.Int8, vector.KindInt16: arrow.PrimitiveTypes.Int16,
	vector.KindInt32: arrow.PrimitiveTypes.Int32, vector.KindInt64: arrow.PrimitiveTypes.Int64,
	vector.KindUint8: arrow.PrimitiveTypes.Uint8, vector.KindUint16: arrow.PrimitiveTypes.Uint16,
	vector.KindUint32: arrow.PrimitiveTypes.Uint32, vector.KindUint64: arrow.PrimitiveTypes.Uint64,
	vector.KindFloat32: arrow.PrimitiveTypes.Float32, vector.KindFloat64: arrow.PrimitiveTypes.Float64,
	vector.KindText: arrow.BinaryTypes.String, vector.KindBlob: arrow.BinaryTypes.Binary,
	vector.KindDate: arrow.FixedWidthTypes.Date32, vector.KindInterval: arrow.FixedWidthTypes.MonthDayNanoInterval,
	// Not every driver reads Arrow's own types for these.
	vector.KindNull: arrow.PrimitiveTypes.Int32, vector.KindUUID: arrow.BinaryTypes.String, vector.KindVariant: arrow.BinaryTypes.String,
}

// DataType returns the type in which t's values go to a client.
func DataType(t *vector.Type) arrow.DataType {
	switch t.Kind {
	case vector.KindDecimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case vector.KindTime:
		return &arrow.Time64Type{Unit: arrow.TimeUnit(max(t.Unit, vector.Micro) / 3)}
	case vector.KindTimestamp:
		timestamp := &arrow.TimestampType{Unit: arrow.TimeUnit(t.Unit / 3)}
		if t.Zoned {
			timestamp.TimeZone = "UTC"
		}
		return timestamp
	case vector.KindList:
		return arrow.ListOf(DataType(t.Element()))
	case vector.KindMap:
		return arrow.MapOf(DataType(t.Key()), DataType(t.Element()))
	case vector.KindStruct:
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

// Schema returns the schema of a result. Every field is nullable, so that
// no rule can change it.
func Schema(fields []vector.Field) *arrow.Schema { return arrow.NewSchema(arrowFields(fields), nil) }

func arrowFields(fields []vector.Field) []arrow.Field {
	converted := make([]arrow.Field, len(fields))
	for i, field := range fields {
		converted[i] = arrow.Field{Name: field.Name, Type: DataType(field.Type), Nullable: true}
	}
	return converted
}

var typesFromArrow = map[arrow.Type]*vector.Type{
	arrow.NULL: vector.Null, arrow.BOOL: vector.Bool,
	arrow.INT8: vector.Int8, arrow.INT16: vector.Int16, arrow.INT32: vector.Int32, arrow.INT64: vector.Int64,
	arrow.UINT8: vector.Uint8, arrow.UINT16: vector.Uint16, arrow.UINT32: vector.Uint32, arrow.UINT64: vector.Uint64,
	arrow.FLOAT16: vector.Float32, arrow.FLOAT32: vector.Float32, arrow.FLOAT64: vector.Float64,
	arrow.STRING: vector.Text, arrow.LARGE_STRING: vector.Text, arrow.STRING_VIEW: vector.Text,
	arrow.BINARY: vector.Blob, arrow.LARGE_BINARY: vector.Blob, arrow.BINARY_VIEW: vector.Blob, arrow.FIXED_SIZE_BINARY: vector.Blob,
	arrow.DATE32: vector.Date, arrow.DATE64: vector.Date,
	arrow.DURATION: vector.IntervalType, arrow.INTERVAL_MONTHS: vector.IntervalType,
	arrow.INTERVAL_DAY_TIME: vector.IntervalType, arrow.INTERVAL_MONTH_DAY_NANO: vector.IntervalType,
}

var typesFromExtension = map[string]*vector.Type{"arrow.uuid": vector.UUID, "arrow.json": vector.JSON}

// TypeOf returns the type that holds the values of an Arrow type.
func TypeOf(from arrow.DataType) (*vector.Type, error) {
	if t, ok := typesFromArrow[from.ID()]; ok {
		return t, nil
	}
	switch from := from.(type) {
	case arrow.ExtensionType:
		if t, ok := typesFromExtension[from.ExtensionName()]; ok {
			return t, nil
		}
		return TypeOf(from.StorageType())
	case arrow.DecimalType:
		precision, scale := int(from.GetPrecision()), int(from.GetScale())
		if precision >= 1 && precision <= vector.MaxPrecision && scale >= 0 && scale <= precision {
			return vector.DecimalOf(precision, scale), nil
		}
	case *arrow.Time32Type:
		return vector.Time, nil
	case *arrow.Time64Type:
		return vector.TimeOf(unitFromArrow(from.Unit)), nil
	case *arrow.TimestampType:
		return vector.TimestampOf(unitFromArrow(from.Unit), from.TimeZone != ""), nil
	case *arrow.DictionaryType:
		return TypeOf(from.ValueType)
	case *arrow.MapType:
		return nestedFromArrow(from.Elem().(*arrow.StructType), func(f ...vector.Field) *vector.Type { return vector.MapOf(f[0].Type, f[1].Type) })
	case arrow.ListLikeType:
		return nestedFromArrow(arrow.ListOf(from.Elem()), func(f ...vector.Field) *vector.Type { return vector.ListOf(f[0].Type) })
	case *arrow.StructType:
		return nestedFromArrow(from, vector.StructOf)
	}
	return nil, fault.Unsupportedf("the Arrow type %s", from)
}

func nestedFromArrow(from arrow.NestedType, build func(...vector.Field) *vector.Type) (*vector.Type, error) {
	fields := make([]vector.Field, from.NumFields())
	for i, field := range from.Fields() {
		t, err := TypeOf(field.Type)
		if err != nil {
			return nil, err
		}
		fields[i] = vector.Field{Name: field.Name, Type: t}
	}
	return build(fields...), nil
}

func unitFromArrow(unit arrow.TimeUnit) vector.Unit { return vector.Unit(unit) * 3 }
