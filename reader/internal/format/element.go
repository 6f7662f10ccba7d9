package format

import (
	"flightd/internal/fault"
	"flightd/internal/vector"
	"flightd/reader/internal/thrift"
)

// Logical is what an annotation says a stored value means. The numbers are the
// field ids of the format's LogicalType.
type Logical uint8

// The annotations that change how a value is read.
const (
	NoLogical        Logical = 0
	LogicalString    Logical = 1
	LogicalMap       Logical = 2
	LogicalList      Logical = 3
	LogicalEnum      Logical = 4
	LogicalDecimal   Logical = 5
	LogicalDate      Logical = 6
	LogicalTime      Logical = 7
	LogicalTimestamp Logical = 8
	LogicalInterval  Logical = 9
	LogicalInteger   Logical = 10
	LogicalNull      Logical = 11
	LogicalJSON      Logical = 12
	LogicalBSON      Logical = 13
	LogicalUUID      Logical = 14
	LogicalFloat16   Logical = 15
	LogicalVariant   Logical = 16
	logicalUnknown   Logical = 255
)

// Annotation is a logical type with its parameters.
type Annotation struct {
	Logical          Logical
	Precision, Scale int
	Unit             vector.Unit
	Zoned            bool
	Bits             int
	Unsigned         bool
}

// convertedTypes spells the older annotations as logical types.
var convertedTypes = [...]Annotation{
	{Logical: LogicalString},
	{Logical: LogicalMap},
	{Logical: LogicalMap}, // MAP_KEY_VALUE, which some writers put in MAP's place
	{Logical: LogicalList},
	{Logical: LogicalEnum},
	{Logical: LogicalDecimal},
	{Logical: LogicalDate},
	{Logical: LogicalTime, Unit: vector.Milli},
	{Logical: LogicalTime, Unit: vector.Micro},
	{Logical: LogicalTimestamp, Unit: vector.Milli},
	{Logical: LogicalTimestamp, Unit: vector.Micro},
	{Logical: LogicalInteger, Bits: 8, Unsigned: true},
	{Logical: LogicalInteger, Bits: 16, Unsigned: true},
	{Logical: LogicalInteger, Bits: 32, Unsigned: true},
	{Logical: LogicalInteger, Bits: 64, Unsigned: true},
	{Logical: LogicalInteger, Bits: 8},
	{Logical: LogicalInteger, Bits: 16},
	{Logical: LogicalInteger, Bits: 32},
	{Logical: LogicalInteger, Bits: 64},
	{Logical: LogicalJSON},
	{Logical: LogicalBSON},
	{Logical: LogicalInterval},
}

const (
	required = iota
	optional
	repeated
)

// element is a node of the schema as the file has it.
type element struct {
	Annotation
	name       string
	id         int32
	hasID      bool
	repetition int32
	physical   Physical
	isTyped    bool
	length     int
	childCount int
	children   []*element
}

func (e *element) isLeaf() bool { return e.isTyped && e.childCount == 0 }

func readElement(r *thrift.Reader) *element {
	e := &element{}
	var converted Annotation
	var precision, scale int
	for id := range r.Fields() {
		switch id {
		case 1:
			e.physical, e.isTyped = Physical(r.Int32()), true
		case 2:
			e.length = int(r.Int32())
		case 3:
			e.repetition = r.Int32()
		case 4:
			e.name = string(r.Bytes())
		case 5:
			e.childCount = int(r.Int32())
		case 6:
			if n := uint64(r.Int()); n < uint64(len(convertedTypes)) {
				converted = convertedTypes[n]
			}
		case 7:
			scale = int(r.Int32())
		case 8:
			precision = int(r.Int32())
		case 9:
			e.id, e.hasID = r.Int32(), true
		case 10:
			e.Annotation = readAnnotation(r)
		}
	}
	if converted.Logical == LogicalDecimal {
		converted.Precision, converted.Scale = precision, scale
	}
	if e.Logical == NoLogical {
		e.Annotation = converted
	}
	return e
}

func readAnnotation(r *thrift.Reader) (a Annotation) {
	for kind := range r.Fields() {
		if a.Logical = logicalUnknown; kind > 0 && kind <= int(LogicalVariant) {
			a.Logical = Logical(kind)
		}
		for id := range r.Fields() {
			isTime := a.Logical == LogicalTime || a.Logical == LogicalTimestamp
			switch {
			case a.Logical == LogicalDecimal && id == 1:
				a.Scale = int(r.Int32())
			case a.Logical == LogicalDecimal && id == 2:
				a.Precision = int(r.Int32())
			case a.Logical == LogicalInteger && id == 1:
				a.Bits = int(r.Int32())
			case a.Logical == LogicalInteger && id == 2:
				a.Unsigned = !r.Bool()
			case isTime && id == 1:
				a.Zoned = r.Bool()
			case isTime && id == 2:
				for unit := range r.Fields() {
					a.Unit = timeUnits[unit]
				}
			}
		}
	}
	return a
}

var timeUnits = map[int]vector.Unit{1: vector.Milli, 2: vector.Micro, 3: vector.Nano}

var (
	physicalTypes = [...]*vector.Type{
		Boolean: vector.Bool, Int32: vector.Int32, Int64: vector.Int64, Int96: vector.Timestamp,
		Float: vector.Float32, Double: vector.Float64, ByteArray: vector.Blob, FixedByteArray: vector.Blob,
	}
	signedTypes   = map[int]*vector.Type{8: vector.Int8, 16: vector.Int16, 32: vector.Int32, 64: vector.Int64}
	unsignedTypes = map[int]*vector.Type{8: vector.Uint8, 16: vector.Uint16, 32: vector.Uint32, 64: vector.Uint64}
)

// leafType returns a leaf's SQL type. It drops an annotation that does not suit
// the physical type, as the format asks of readers.
func (e *element) leafType() (*vector.Type, error) {
	switch {
	case e.physical < 0 || e.physical > FixedByteArray:
		return nil, fault.Corruptf("column %q has physical type %s", e.name, e.physical)
	case e.physical == FixedByteArray && e.length <= 0:
		return nil, fault.Corruptf("column %q has values of %d bytes", e.name, e.length)
	}
	if t := e.annotatedType(); t != nil {
		return t, nil
	}
	if e.Logical != NoLogical && e.Logical != LogicalBSON {
		e.Annotation = Annotation{Logical: logicalUnknown}
	}
	return physicalTypes[e.physical], nil
}

func (e *element) annotatedType() *vector.Type {
	isBytes := e.physical == ByteArray || e.physical == FixedByteArray
	isInteger := e.physical == Int32 || e.physical == Int64
	hasLength := func(n int) bool { return e.physical == FixedByteArray && e.length == n }
	switch logical := e.Logical; {
	case logical == LogicalNull:
		return vector.Null
	case isBytes && (logical == LogicalString || logical == LogicalEnum):
		return vector.Text
	case isBytes && logical == LogicalJSON:
		return vector.JSON
	case (isBytes || isInteger) && logical == LogicalDecimal:
		return e.decimalType()
	case isInteger && logical == LogicalInteger && e.Unsigned:
		return unsignedTypes[e.Bits]
	case isInteger && logical == LogicalInteger:
		return signedTypes[e.Bits]
	case e.physical == Int32 && logical == LogicalDate:
		return vector.Date
	case isInteger && logical == LogicalTime && e.Unit != 0:
		return vector.TimeOf(max(e.Unit, vector.Micro))
	case e.physical == Int64 && logical == LogicalTimestamp && e.Unit != 0:
		return vector.TimestampOf(max(e.Unit, vector.Micro), e.Zoned)
	case hasLength(16) && logical == LogicalUUID:
		return vector.UUID
	case hasLength(12) && logical == LogicalInterval:
		return vector.IntervalType
	case hasLength(2) && logical == LogicalFloat16:
		return vector.Float32
	}
	return nil
}

func (e *element) decimalType() *vector.Type {
	switch {
	case e.Precision < 1 || e.Scale < 0 || e.Scale > e.Precision:
		return nil
	case e.Precision > vector.MaxPrecision:
		return vector.Float64
	}
	return vector.DecimalOf(e.Precision, e.Scale)
}
