// Package types converts types and literals between Substrait and the engine.
//
// Substrait's structs have no field names, except in a schema. A struct that is
// read here has empty names until Named gives it some.
package types

import (
	"fmt"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/internal/vector"
)

// The extensions that declare types.
const (
	OurURN      = "extension:flightd:flightd"
	unsignedURN = "extension:io.substrait:unsigned_integers"
)

type userType struct {
	urn, name string
	typ       *vector.Type
}

// userTypes are the engine's types that Substrait does not have built in.
var userTypes = []userType{
	{unsignedURN, "u8", vector.Uint8}, {unsignedURN, "u16", vector.Uint16},
	{unsignedURN, "u32", vector.Uint32}, {unsignedURN, "u64", vector.Uint64},
	{OurURN, "json", vector.JSON}, {OurURN, "variant", vector.Variant}, {OurURN, "null", vector.Null},
}

// physicalVariations are the standard variations, which change no value.
var physicalVariations = map[string]bool{"dict2": true, "dict4": true, "bigoffset": true, "avro": true, "cstruct": true}

// Reader reads the types and literals of one plan.
type Reader struct {
	userTypes, variations map[uint32]string
	aliases               map[uint32]*pb.Type
	// resolved holds nil for an alias that is being resolved.
	resolved   map[uint32]*vector.Type
	aliasDepth int
	// arrowVariations reads undeclared variations as DataFusion means them.
	arrowVariations bool
}

// NewReader collects a plan's declarations.
func NewReader(plan *pb.Plan, fromDataFusion bool) *Reader {
	r := &Reader{
		userTypes: map[uint32]string{}, variations: map[uint32]string{},
		aliases: map[uint32]*pb.Type{}, resolved: map[uint32]*vector.Type{},
		arrowVariations: fromDataFusion,
	}
	for _, declaration := range plan.GetExtensions() {
		if t := declaration.GetExtensionType(); t != nil {
			r.userTypes[t.GetTypeAnchor()] = t.GetName()
		}
		if v := declaration.GetExtensionTypeVariation(); v != nil {
			r.variations[v.GetTypeVariationAnchor()] = v.GetName()
		}
	}
	for _, alias := range plan.GetTypeAliases() {
		r.aliases[alias.GetTypeAliasAnchor()] = alias.GetType()
	}
	return r
}

type varied interface{ GetTypeVariationReference() uint32 }

// Type returns the engine's type for t.
func (r *Reader) Type(t *pb.Type) (*vector.Type, error) {
	base, message, err := r.baseType(t)
	if err != nil || message == nil {
		return base, err
	}
	return r.vary(base, message.GetTypeVariationReference(), t.GetTimestamp() != nil) //nolint:staticcheck // old plans use it
}

// Types returns the engine's type for each of ts.
func (r *Reader) Types(ts ...*pb.Type) ([]*vector.Type, error) {
	converted := make([]*vector.Type, len(ts))
	for i, t := range ts {
		var err error
		if converted[i], err = r.Type(t); err != nil {
			return nil, err
		}
	}
	return converted, nil
}

//nolint:staticcheck // old plans use the deprecated types
func (r *Reader) baseType(t *pb.Type) (base *vector.Type, message varied, err error) {
	switch k := t.GetKind().(type) {
	case *pb.Type_Bool:
		return vector.Bool, k.Bool, nil
	case *pb.Type_I8_:
		return vector.Int8, k.I8, nil
	case *pb.Type_I16_:
		return vector.Int16, k.I16, nil
	case *pb.Type_I32_:
		return vector.Int32, k.I32, nil
	case *pb.Type_I64_:
		return vector.Int64, k.I64, nil
	case *pb.Type_Fp32:
		return vector.Float32, k.Fp32, nil
	case *pb.Type_Fp64:
		return vector.Float64, k.Fp64, nil
	case *pb.Type_String_:
		return vector.Text, k.String_, nil
	case *pb.Type_Varchar:
		return vector.Text, k.Varchar, nil
	case *pb.Type_FixedChar_:
		return vector.Text, k.FixedChar, nil
	case *pb.Type_Binary_:
		return vector.Blob, k.Binary, nil
	case *pb.Type_FixedBinary_:
		return vector.Blob, k.FixedBinary, nil
	case *pb.Type_Uuid:
		return vector.UUID, k.Uuid, nil
	case *pb.Type_Date_:
		return vector.Date, k.Date, nil
	case *pb.Type_Time_:
		return vector.Time, k.Time, nil
	case *pb.Type_Timestamp_:
		return vector.Timestamp, k.Timestamp, nil
	case *pb.Type_TimestampTz:
		return vector.TimestampTZ, k.TimestampTz, nil
	case *pb.Type_IntervalYear_:
		return vector.IntervalType, k.IntervalYear, nil
	case *pb.Type_IntervalDay_:
		return vector.IntervalType, k.IntervalDay, nil
	case *pb.Type_IntervalCompound_:
		return vector.IntervalType, k.IntervalCompound, nil
	case *pb.Type_PrecisionTime_:
		unit, err := UnitOf(k.PrecisionTime.GetPrecision())
		return vector.TimeOf(unit), k.PrecisionTime, err
	case *pb.Type_PrecisionTimestamp_:
		unit, err := UnitOf(k.PrecisionTimestamp.GetPrecision())
		return vector.TimestampOf(unit, false), k.PrecisionTimestamp, err
	case *pb.Type_PrecisionTimestampTz:
		unit, err := UnitOf(k.PrecisionTimestampTz.GetPrecision())
		return vector.TimestampOf(unit, true), k.PrecisionTimestampTz, err
	case *pb.Type_Decimal_:
		base, err = decimalOf(k.Decimal.GetPrecision(), k.Decimal.GetScale())
		return base, k.Decimal, err
	case *pb.Type_Struct_:
		base, err = r.nested(Tuple, k.Struct.GetTypes()...)
		return base, k.Struct, err
	case *pb.Type_List_:
		base, err = r.nested(func(t []*vector.Type) *vector.Type { return vector.ListOf(t[0]) }, k.List.GetType())
		return base, k.List, err
	case *pb.Type_Map_:
		base, err = r.nested(func(t []*vector.Type) *vector.Type { return vector.MapOf(t[0], t[1]) }, k.Map.GetKey(), k.Map.GetValue())
		return base, k.Map, err
	case *pb.Type_UserDefined_:
		base, err = r.userType(k.UserDefined.GetTypeReference())
		return base, k.UserDefined, err
	case *pb.Type_UserDefinedTypeReference:
		base, err = r.userType(k.UserDefinedTypeReference)
	case *pb.Type_Alias:
		base, err = r.alias(k.Alias.GetTypeAliasReference())
	case *pb.Type_Func_:
		err = fault.Unsupportedf("a value of a function type")
	default:
		err = fault.Invalidf("a type is missing or unbound")
	}
	return base, nil, err
}

func (r *Reader) nested(build func([]*vector.Type) *vector.Type, parts ...*pb.Type) (*vector.Type, error) {
	converted, err := r.Types(parts...)
	if err != nil {
		return nil, err
	}
	t := build(converted)
	return t, CheckSize(t)
}

func (r *Reader) userType(anchor uint32) (*vector.Type, error) {
	name, declared := r.userTypes[anchor]
	if !declared {
		return nil, fault.Invalidf("type anchor %d is not declared", anchor)
	}
	for _, known := range userTypes {
		if known.name == name {
			return known.typ, nil
		}
	}
	return nil, fault.Unsupportedf("user-defined type %q", name)
}

func (r *Reader) alias(anchor uint32) (*vector.Type, error) {
	t, started := r.resolved[anchor]
	switch {
	case t != nil:
		return t, nil
	case started:
		return nil, fault.Invalidf("type alias %d contains itself", anchor)
	case r.aliases[anchor] == nil:
		return nil, fault.Invalidf("type alias %d is not declared", anchor)
	case r.aliasDepth >= maxDepth:
		return nil, tooDeep()
	}
	r.resolved[anchor] = nil
	r.aliasDepth++
	t, err := r.Type(r.aliases[anchor])
	r.aliasDepth--
	r.resolved[anchor] = t
	return t, err
}

// vary applies a type variation.
func (r *Reader) vary(t *vector.Type, variation uint32, oldTimestamp bool) (*vector.Type, error) {
	name, declared := r.variations[variation]
	switch {
	case r.arrowVariations && !declared:
		return arrowVariation(t, variation, oldTimestamp)
	case variation == 0 || physicalVariations[name]:
		return t, nil
	case !declared:
		name = fmt.Sprint(variation)
	}
	return nil, fault.Unsupportedf("type variation %s of %s", name, t)
}

var unsigned = map[vector.Kind]*vector.Type{
	vector.KindInt8: vector.Uint8, vector.KindInt16: vector.Uint16, vector.KindInt32: vector.Uint32, vector.KindInt64: vector.Uint64,
}

// arrowVariation knows the numbers by which DataFusion tells Arrow's types apart.
func arrowVariation(t *vector.Type, variation uint32, oldTimestamp bool) (*vector.Type, error) {
	switch {
	case oldTimestamp && variation <= 3:
		return vector.TimestampOf(vector.Unit(3*variation), false), nil
	case variation == 1 && t.IsInteger() && !t.IsUnsigned():
		return unsigned[t.Kind], nil
	case variation == 1 && t.Kind == vector.KindMap: // a dictionary
		return t.Element(), nil
	case variation <= 2: // wider offsets or values, or views
		return t, nil
	}
	return nil, fault.Unsupportedf("type variation %d of %s", variation, t)
}

// UnitOf returns the coarsest unit that has a number of fractional digits.
func UnitOf(precision int32) (vector.Unit, error) {
	if precision < 0 || precision > int32(vector.Nano) {
		return 0, fault.Unsupportedf("time precision %d; the finest is 9", precision)
	}
	return vector.Unit((precision + 2) / 3 * 3), nil
}

func decimalOf(precision, scale int32) (*vector.Type, error) {
	if precision < 1 || precision > vector.MaxPrecision || scale < 0 || scale > precision {
		return nil, fault.Unsupportedf("type decimal<%d,%d>", precision, scale)
	}
	return vector.DecimalOf(int(precision), int(scale)), nil
}
