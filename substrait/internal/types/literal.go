package types

import (
	"encoding/binary"
	"math"
	"strconv"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/internal/vector"
)

const (
	decimalBytes    = 16
	uuidBytes       = 16
	microsPerSecond = 1_000_000
	monthsPerYear   = 12
)

// Literal returns a literal's value.
func (r *Reader) Literal(literal *pb.Expression_Literal) (vector.Value, error) {
	value, err := r.baseLiteral(literal)
	if err != nil || value.Null {
		return value, err
	}
	_, oldTimestamp := literal.GetLiteralType().(*pb.Expression_Literal_Timestamp)
	if value.Type, err = r.vary(value.Type, literal.GetTypeVariationReference(), oldTimestamp); err != nil || !value.Type.IsInteger() {
		return value, err
	}
	spare := 64 - 8*value.Type.Width()
	if value.Type.IsUnsigned() { // its bits travel as a signed integer
		value.Int = int64(uint64(value.Int) << spare >> spare)
	} else if value.Int != value.Int<<spare>>spare {
		return value, fault.Invalidf("the literal %d does not fit %s", value.Int, value.Type)
	}
	return value, nil
}

//nolint:staticcheck // old plans use the deprecated literals
func (r *Reader) baseLiteral(literal *pb.Expression_Literal) (vector.Value, error) {
	switch l := literal.GetLiteralType().(type) {
	case *pb.Expression_Literal_Boolean:
		return vector.BoolValue(l.Boolean), nil
	case *pb.Expression_Literal_I8:
		return vector.IntValue(vector.Int8, int64(l.I8)), nil
	case *pb.Expression_Literal_I16:
		return vector.IntValue(vector.Int16, int64(l.I16)), nil
	case *pb.Expression_Literal_I32:
		return vector.IntValue(vector.Int32, int64(l.I32)), nil
	case *pb.Expression_Literal_I64:
		return vector.IntValue(vector.Int64, l.I64), nil
	case *pb.Expression_Literal_Fp32:
		return vector.Value{Type: vector.Float32, Float: float64(l.Fp32)}, nil
	case *pb.Expression_Literal_Fp64:
		return vector.DoubleValue(l.Fp64), nil
	case *pb.Expression_Literal_Decimal_:
		return decimal(l.Decimal)
	case *pb.Expression_Literal_String_:
		return vector.TextValue(l.String_), nil
	case *pb.Expression_Literal_FixedChar:
		return vector.TextValue(l.FixedChar), nil
	case *pb.Expression_Literal_VarChar_:
		return vector.TextValue(l.VarChar.GetValue()), nil
	case *pb.Expression_Literal_Binary:
		return vector.Value{Type: vector.Blob, Bytes: string(l.Binary)}, nil
	case *pb.Expression_Literal_FixedBinary:
		return vector.Value{Type: vector.Blob, Bytes: string(l.FixedBinary)}, nil
	case *pb.Expression_Literal_Uuid:
		if len(l.Uuid) != uuidBytes {
			return vector.Value{}, fault.Invalidf("a UUID literal has %d bytes, not %d", len(l.Uuid), uuidBytes)
		}
		return vector.Value{Type: vector.UUID, Bytes: string(l.Uuid)}, nil
	case *pb.Expression_Literal_Date:
		return vector.IntValue(vector.Date, int64(l.Date)), nil
	case *pb.Expression_Literal_Time:
		return timeOfDay(int32(vector.Micro), l.Time)
	case *pb.Expression_Literal_PrecisionTime_:
		return timeOfDay(l.PrecisionTime.GetPrecision(), l.PrecisionTime.GetValue())
	case *pb.Expression_Literal_Timestamp:
		return vector.IntValue(vector.Timestamp, l.Timestamp), nil
	case *pb.Expression_Literal_TimestampTz:
		return vector.IntValue(vector.TimestampTZ, l.TimestampTz), nil
	case *pb.Expression_Literal_PrecisionTimestamp_:
		return timestamp(l.PrecisionTimestamp, false)
	case *pb.Expression_Literal_PrecisionTimestampTz:
		return timestamp(l.PrecisionTimestampTz, true)
	case *pb.Expression_Literal_IntervalYearToMonth_:
		return interval(l.IntervalYearToMonth, nil)
	case *pb.Expression_Literal_IntervalDayToSecond_:
		return interval(nil, l.IntervalDayToSecond)
	case *pb.Expression_Literal_IntervalCompound_:
		return interval(l.IntervalCompound.GetIntervalYearToMonth(), l.IntervalCompound.GetIntervalDayToSecond())
	case *pb.Expression_Literal_Null:
		return r.null(l.Null)
	case *pb.Expression_Literal_Struct_:
		return r.structure(l.Struct)
	case *pb.Expression_Literal_List_:
		return r.collection(vector.ListOf(vector.Null), l.List.GetValues())
	case *pb.Expression_Literal_Map_:
		var items []*pb.Expression_Literal
		for _, entry := range l.Map.GetKeyValues() {
			items = append(items, entry.GetKey(), entry.GetValue())
		}
		return r.collection(vector.MapOf(vector.Null, vector.Null), items)
	case *pb.Expression_Literal_EmptyList:
		t, err := r.Type(&pb.Type{Kind: &pb.Type_List_{List: l.EmptyList}})
		return vector.Value{Type: t}, err
	case *pb.Expression_Literal_EmptyMap:
		t, err := r.Type(&pb.Type{Kind: &pb.Type_Map_{Map: l.EmptyMap}})
		return vector.Value{Type: t}, err
	case *pb.Expression_Literal_UserDefined_:
		return r.userLiteral(l.UserDefined)
	}
	return vector.Value{}, fault.Invalidf("a literal has no value")
}

func (r *Reader) null(t *pb.Type) (vector.Value, error) {
	if t.GetKind() == nil || t.GetFunc() != nil {
		return vector.NullValue(vector.Null), nil
	}
	converted, err := r.Type(t)
	return vector.NullValue(converted), err
}

func decimal(literal *pb.Expression_Literal_Decimal) (vector.Value, error) {
	t, err := decimalOf(literal.GetPrecision(), literal.GetScale())
	if err != nil {
		return vector.Value{}, err
	}
	bytes := literal.GetValue()
	if len(bytes) != decimalBytes {
		return vector.Value{}, fault.Invalidf("a decimal literal has %d bytes, not %d", len(bytes), decimalBytes)
	}
	digits := vector.Int128{Lo: binary.LittleEndian.Uint64(bytes), Hi: int64(binary.LittleEndian.Uint64(bytes[8:]))}
	if !digits.Fits(t.Precision) {
		return vector.Value{}, fault.Invalidf("the digits %s do not fit a literal of %s", digits, t)
	}
	return vector.DecimalValue(t, digits), nil
}

// inUnit converts a number of 10^-precision seconds.
func inUnit(precision int32, n int64) (vector.Unit, int64, error) {
	unit, err := UnitOf(precision)
	if err != nil {
		return 0, 0, err
	}
	scaled, fits := vector.Mul64(n, int64(vector.Pow10(int(unit)-int(precision)).Lo)).Int64()
	if !fits {
		return 0, 0, fault.Invalidf("the time %d of precision %d is out of range", n, precision)
	}
	return unit, scaled, nil
}

func timeOfDay(precision int32, n int64) (vector.Value, error) {
	unit, n, err := inUnit(precision, n)
	if err == nil && (n < 0 || n > unit.PerSecond()*(vector.MicrosPerDay/microsPerSecond)) {
		err = fault.Invalidf("the time literal %d is not within a day", n)
	}
	return vector.IntValue(vector.TimeOf(unit), n), err
}

func timestamp(literal *pb.Expression_Literal_PrecisionTimestamp, zoned bool) (vector.Value, error) {
	unit, n, err := inUnit(literal.GetPrecision(), literal.GetValue())
	return vector.IntValue(vector.TimestampOf(unit, zoned), n), err
}

func interval(long *pb.Expression_Literal_IntervalYearToMonth, short *pb.Expression_Literal_IntervalDayToSecond) (vector.Value, error) {
	const finestPrecision = 12
	precision := int(short.GetPrecision())
	if precision < 0 || precision > finestPrecision {
		return vector.Value{}, fault.Invalidf("an interval literal has precision %d", precision)
	}
	fraction, lost := vector.Mul64(short.GetSubseconds(), microsPerSecond).QuoRem(vector.Pow10(precision))
	if lost != (vector.Int128{}) {
		return vector.Value{}, fault.Unsupportedf("an interval finer than microseconds")
	}
	whole := int64(short.GetSeconds())*microsPerSecond + int64(short.GetMicroseconds()) //nolint:staticcheck // old plans use it
	sum, _ := fraction.Add(vector.Int128From(whole))
	micros, fits := sum.Int64()
	months := int64(long.GetYears())*monthsPerYear + int64(long.GetMonths())
	if !fits || months < math.MinInt32 || months > math.MaxInt32 {
		return vector.Value{}, fault.Invalidf("an interval literal is out of range")
	}
	return vector.Value{Type: vector.IntervalType, Interval: vector.Interval{Months: int32(months), Days: short.GetDays(), Micros: micros}}, nil
}

func (r *Reader) literals(literals []*pb.Expression_Literal) ([]vector.Value, error) {
	values := make([]vector.Value, len(literals))
	for i, literal := range literals {
		var err error
		if values[i], err = r.Literal(literal); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (r *Reader) structure(literal *pb.Expression_Literal_Struct) (vector.Value, error) {
	items, err := r.literals(literal.GetFields())
	if err != nil {
		return vector.Value{}, err
	}
	fields := make([]*vector.Type, len(items))
	for i, item := range items {
		fields[i] = item.Type
	}
	t := Tuple(fields)
	return vector.Value{Type: t, Items: items}, CheckSize(t)
}

// collection reads a list or map, and fills in the parts of its new type t.
func (r *Reader) collection(t *vector.Type, literals []*pb.Expression_Literal) (vector.Value, error) {
	items, err := r.literals(literals)
	if err != nil {
		return vector.Value{}, err
	}
	for i, item := range items {
		part := &t.Fields[i%len(t.Fields)]
		switch {
		case i < len(t.Fields):
			part.Type = item.Type
		case !item.Type.Equal(part.Type):
			return vector.Value{}, fault.Invalidf("a %s literal mixes %s and %s", t.Kind, part.Type, item.Type)
		}
		if t.Kind == vector.KindMap && i%2 == 0 && item.Null {
			return vector.Value{}, fault.Invalidf("a map literal has a null key")
		}
	}
	return vector.Value{Type: t, Items: items}, CheckSize(t)
}

// userLiteral reads a type whose structure is one string, or a variant.
func (r *Reader) userLiteral(literal *pb.Expression_Literal_UserDefined) (vector.Value, error) {
	resolve, anchor := r.userType, literal.GetTypeReference()
	if alias, ok := literal.GetTypeAnchorType().(*pb.Expression_Literal_UserDefined_TypeAliasReference); ok {
		resolve, anchor = r.alias, alias.TypeAliasReference
	}
	t, err := resolve(anchor)
	if err != nil {
		return vector.Value{}, err
	}
	var text string
	fields := literal.GetStruct().GetFields()
	ok := len(fields) == 1
	if ok && t.Kind == vector.KindVariant {
		return r.variant(fields[0])
	}
	if ok {
		text = fields[0].GetString_()
		_, ok = fields[0].GetLiteralType().(*pb.Expression_Literal_String_)
	}
	switch {
	case ok && t.IsJSON:
		return vector.Value{Type: t, Bytes: text}, nil
	case ok && t.IsUnsigned():
		n, err := strconv.ParseUint(text, 10, 8*t.Width())
		if err != nil {
			return vector.Value{}, fault.Invalidf("the literal %q does not fit %s", text, t)
		}
		return vector.IntValue(t, int64(n)), nil
	}
	return vector.Value{}, fault.Unsupportedf("this encoding of a user-defined literal of %s", t)
}

// variant reads a scalar, or a list or map of further variants.
func (r *Reader) variant(literal *pb.Expression_Literal) (vector.Value, error) {
	x, err := r.Literal(literal)
	if err != nil {
		return x, err
	}
	if t := x.Type; t.Kind == vector.KindInterval || t.IsJSON || t.IsNested() && !t.Equal(vector.VariantArray) && !t.Equal(vector.VariantObject) {
		return x, fault.Invalidf("a variant literal cannot hold %s", t)
	}
	return x.AsVariant(), nil
}
