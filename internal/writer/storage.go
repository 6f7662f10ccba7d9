package writer

import (
	"math/bits"

	"flightd/internal/fault"
	"flightd/internal/vector"
)

// physical is how a leaf's values are stored.
type physical int

const (
	physicalBool   physical = 0
	physicalInt32  physical = 1
	physicalInt64  physical = 2
	physicalFloat  physical = 4
	physicalDouble physical = 5
	physicalBytes  physical = 6
	physicalFixed  physical = 7
)

// The field ids of the format's LogicalType.
const (
	logicalString    = 1
	logicalMap       = 2
	logicalList      = 3
	logicalDecimal   = 5
	logicalDate      = 6
	logicalTime      = 7
	logicalTimestamp = 8
	logicalInteger   = 10
	logicalNull      = 11
	logicalJSON      = 12
	logicalUUID      = 14
	logicalVariant   = 16
)

// converted is one more than the format's ConvertedType, which older readers need.
type converted int

const (
	convertedNone            converted = 0
	convertedString          converted = 1
	convertedMap             converted = 2
	convertedList            converted = 4
	convertedDecimal         converted = 6
	convertedDate            converted = 7
	convertedTimestampMillis converted = 10
	convertedTimestampMicros converted = 11
	convertedUint8           converted = 12 // then the wider ones
	convertedInt8            converted = 16 // likewise
	convertedJSON            converted = 20
	convertedInterval        converted = 22
)

// annotation says what stored values mean.
type annotation struct {
	logical    int
	converted  converted
	parameters func(*thrift)
}

func plainAnnotation(logical int, older converted) annotation {
	return annotation{logical, older, func(*thrift) {}}
}

// storage is how the values of one type are written.
type storage struct {
	typ        *vector.Type
	physical   physical
	width      int // of a PLAIN value; zero if each starts with its length
	encode     plainEncoder
	order      order // nil if the values have none
	annotation annotation
}

var storages = map[vector.Kind]storage{
	vector.KindNull:     {physical: physicalInt32, width: 4, encode: convert[uint8, int32], annotation: plainAnnotation(logicalNull, convertedNone)},
	vector.KindBool:     {physical: physicalBool, width: 1, encode: convert[uint8, uint8], order: integerOrder[uint8]{}},
	vector.KindInt8:     integers[int8, int32](),
	vector.KindInt16:    integers[int16, int32](),
	vector.KindInt32:    integers[int32, int32](),
	vector.KindInt64:    integers[int64, int64](),
	vector.KindUint8:    integers[uint8, uint32](),
	vector.KindUint16:   integers[uint16, uint32](),
	vector.KindUint32:   integers[uint32, uint32](),
	vector.KindUint64:   integers[uint64, uint64](),
	vector.KindFloat32:  {physical: physicalFloat, width: 4, encode: convert[uint32, uint32], order: floatOrder[float32]{}},
	vector.KindFloat64:  {physical: physicalDouble, width: 8, encode: convert[uint64, uint64], order: floatOrder[float64]{}},
	vector.KindText:     {physical: physicalBytes, encode: appendStrings, order: stringOrder{}, annotation: plainAnnotation(logicalString, convertedString)},
	vector.KindBlob:     {physical: physicalBytes, encode: appendStrings, order: stringOrder{}},
	vector.KindUUID:     {physical: physicalFixed, width: wideWidth, encode: appendUUIDs, order: wideOrder{}, annotation: plainAnnotation(logicalUUID, convertedNone)},
	vector.KindInterval: {physical: physicalFixed, width: intervalWidth, encode: appendIntervals, annotation: annotation{converted: convertedInterval}},
}

func integers[From, To vector.Integer]() storage {
	s := storage{physical: physicalInt32, width: sizeOf[To](), encode: convert[From, To], order: integerOrder[To]{}}
	if s.width == 8 {
		s.physical = physicalInt64
	}
	return s
}

func storageOf(t *vector.Type) (storage, error) {
	s, known := storages[t.Kind]
	switch {
	case t.IsJSON:
		s.annotation = plainAnnotation(logicalJSON, convertedJSON)
	case t.IsInteger() && t.Kind != vector.KindInt32 && t.Kind != vector.KindInt64:
		s.annotation = integerAnnotation(t)
	case t.Kind == vector.KindDate:
		s = integers[int32, int32]()
		s.annotation = plainAnnotation(logicalDate, convertedDate)
	case t.Kind == vector.KindDecimal:
		s = decimalStorage(t)
	case t.Kind == vector.KindTime || t.Kind == vector.KindTimestamp:
		s = clockStorage(t)
	case !known:
		return s, fault.Unsupportedf("writing %s to a Parquet file", t)
	}
	s.typ = t
	return s, nil
}

func integerAnnotation(t *vector.Type) annotation {
	older := convertedInt8
	if t.IsUnsigned() {
		older = convertedUint8
	}
	return annotation{logicalInteger, older + converted(bits.TrailingZeros(uint(t.Width()))), func(out *thrift) {
		out.int8(1, 8*t.Width())
		out.bool(2, !t.IsUnsigned())
	}}
}

// maxInt32Precision is the most digits of a decimal that is stored in 32 bits.
const maxInt32Precision = 9

func decimalStorage(t *vector.Type) storage {
	s := storage{physical: physicalFixed, width: wideWidth, encode: appendWideDecimals, order: wideOrder{signed: true}}
	if t.Precision <= maxInt32Precision {
		s = integers[int64, int32]()
	} else if t.Precision <= vector.MaxShortPrecision {
		s = integers[int64, int64]()
	}
	s.annotation = annotation{logicalDecimal, convertedDecimal, func(out *thrift) {
		out.int32(1, t.Scale)
		out.int32(2, t.Precision)
	}}
	return s
}

// storedUnit is the unit in which a time or timestamp is written. The format
// has no seconds, and holds times in milliseconds in another width.
func storedUnit(t *vector.Type) vector.Unit {
	if t.Kind == vector.KindTimestamp && t.Unit == vector.Milli {
		return vector.Milli
	}
	return max(t.Unit, vector.Micro)
}

func clockStorage(t *vector.Type) storage {
	s, unit := integers[int64, int64](), storedUnit(t)
	if unit != t.Unit {
		factor := unit.PerSecond() / t.Unit.PerSecond()
		s.encode, s.order = scaleBy(factor), scaledOrder{factor: factor}
	}
	s.annotation = annotation{logical: logicalTime, parameters: func(out *thrift) {
		out.bool(1, t.Zoned)
		out.structure(2, func() { out.structure(int(unit/3), func() {}) })
	}}
	if t.Kind == vector.KindTimestamp {
		older := map[vector.Unit]converted{vector.Milli: convertedTimestampMillis, vector.Micro: convertedTimestampMicros}
		s.annotation.logical, s.annotation.converted = logicalTimestamp, older[unit]
	}
	return s
}
