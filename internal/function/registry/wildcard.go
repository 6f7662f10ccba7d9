package registry

import (
	"flightd/internal/function/cast"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Wildcards are parameters that take a family of types. They are told apart by identity.
var (
	Any        = &vector.Type{}
	AnyLambda  = &vector.Type{}
	AnyDecimal = vector.DecimalOf(vector.MaxShortPrecision, 3)
	AnyList    = vector.ListOf(vector.Null)
	AnyMap     = vector.MapOf(vector.Null, vector.Null)
	AnyStruct  = vector.StructOf()
	// AnyTimestamp is a timestamp in any unit, with or without a zone. A date becomes one.
	AnyTimestamp = vector.TimestampOf(vector.Micro, false)
	// FineTimestamp is AnyTimestamp, with coarser units cast to microseconds.
	FineTimestamp = vector.TimestampOf(vector.Micro, false)
)

// Families of types, for For.
var (
	Integers = []*vector.Type{vector.Int64, vector.Int32, vector.Int16, vector.Int8, vector.Uint64, vector.Uint32, vector.Uint16, vector.Uint8}
	Floats   = []*vector.Type{vector.Float64, vector.Float32}
)

var wildcardNames = map[*vector.Type]string{
	Any: "ANY", AnyLambda: "LAMBDA", AnyDecimal: "DECIMAL", AnyList: "LIST", AnyMap: "MAP", AnyStruct: "STRUCT",
	AnyTimestamp: "TIMESTAMP", FineTimestamp: "TIMESTAMP",
}

// TypeName spells a parameter's type or wildcard.
func TypeName(t *vector.Type) string {
	if name, ok := wildcardNames[t]; ok {
		return name
	}
	return t.String()
}

// anyCost lets an exact match win over Any, and Any over a cast.
const anyCost = 5

// match returns the type that an argument takes for a parameter, and at what cost.
func match(arg plan.Expr, param *vector.Type) (_ *vector.Type, cost int, ok bool) {
	t := arg.Type()
	if _, isLambda := arg.(*plan.Lambda); isLambda || param == AnyLambda {
		return t, 0, isLambda && param == AnyLambda
	}
	switch _, isWildcard := wildcardNames[param]; {
	case !isWildcard:
	case param == Any:
		return t, anyCost, true
	case param == FineTimestamp && t.Kind == param.Kind:
		return vector.TimestampOf(max(t.Unit, vector.Micro), t.Zoned), 0, true
	case t.Kind == param.Kind:
		return t, 0, true
	case param == AnyDecimal && t.IsInteger():
		param = cast.AsDecimal(t)
	case cast.IsLooseText(arg) && (param == AnyDecimal || param.IsNested()):
		return nil, 0, false
	default:
		param = new(*param)
	}
	cost, ok = cast.Cost(arg, param)
	return param, cost, ok
}
