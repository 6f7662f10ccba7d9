package sql

import (
	"maps"
	"slices"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/names"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

var hugeint = vector.DecimalOf(vector.MaxPrecision, 0)

// plainTypes are the types without parameters, by each of their names.
var plainTypes = func() map[string]*vector.Type {
	types := map[string]*vector.Type{}
	for spellings, t := range map[string]*vector.Type{
		"boolean,bool,logical":                     vector.Bool,
		"tinyint,int1":                             vector.Int8,
		"smallint,int2,short,int16":                vector.Int16,
		"integer,int,int4,signed,int32,integral":   vector.Int32,
		"bigint,int8,long,int64,oid":               vector.Int64,
		"hugeint,int128":                           hugeint,
		"utinyint,uint8":                           vector.Uint8,
		"usmallint,uint16":                         vector.Uint16,
		"uinteger,uint32":                          vector.Uint32,
		"ubigint,uint64":                           vector.Uint64,
		"float,real,float4":                        vector.Float32,
		"double,float8":                            vector.Float64,
		"varchar,text,string,char,bpchar,nvarchar": vector.Text,
		"json":                                 vector.JSON,
		"blob,bytea,binary,varbinary":          vector.Blob,
		"variant":                              vector.Variant,
		"uuid,guid":                            vector.UUID,
		"date":                                 vector.Date,
		"time":                                 vector.Time,
		"time_ns":                              vector.TimeOf(vector.Nano),
		"timestamp,datetime,timestamp_us":      vector.Timestamp,
		"timestamp_s":                          vector.TimestampOf(vector.Second, false),
		"timestamp_ms":                         vector.TimestampOf(vector.Milli, false),
		"timestamp_ns":                         vector.TimestampOf(vector.Nano, false),
		"timestamptz,timestamp with time zone": vector.TimestampTZ,
		"timestamptz_ns":                       vector.TimestampOf(vector.Nano, true),
		"interval":                             vector.IntervalType,
		"null":                                 vector.Null,
	} {
		for name := range strings.SplitSeq(spellings, ",") {
			types[name] = t
		}
	}
	return types
}()

var missingTypes = []string{
	"bit", "bitstring", "bignum", "varint", "uhugeint", "uint128", "timetz", "time with time zone",
	"enum", "union", "geometry", "array",
}

func typeOf(e *ast.TypeExpression) (*vector.Type, error) {
	name := fold(e.TypeName)
	var parts []vector.Field
	var sizes []int
	for _, arg := range e.Args {
		switch arg := arg.(type) {
		case *ast.TypeExpression:
			t, err := typeOf(arg)
			if err != nil {
				return nil, err
			}
			parts = append(parts, vector.Field{Name: arg.Alias, Type: t})
		case *ast.ConstantExpression:
			sizes = append(sizes, int(arg.Value.Int64))
		}
	}
	switch {
	case name == "list" && len(parts) == 1:
		return vector.ListOf(parts[0].Type), nil
	case name == "map" && len(parts) == 2:
		return vector.MapOf(parts[0].Type, parts[1].Type), nil
	case (name == "struct" || name == "tuple") && len(parts) > 0:
		return vector.StructOf(parts...), nil
	case name == "decimal" || name == "numeric" || name == "dec":
		return decimalType(sizes)
	case name == "float" && len(sizes) == 1 && sizes[0] > 24:
		return vector.Float64, nil
	case plainTypes[name] != nil:
		return plainTypes[name], nil
	case slices.Contains(missingTypes, name):
		return nil, fault.Unsupportedf("the type %s", strings.ToUpper(name))
	}
	return nil, fault.Invalidf("unknown type %q%s", e.TypeName, names.Hint(name, slices.Collect(maps.Keys(plainTypes))))
}

func decimalType(sizes []int) (*vector.Type, error) {
	if len(sizes) == 0 {
		return vector.DecimalOf(18, 3), nil
	}
	precision, scale := sizes[0], append(sizes, 0)[1]
	if len(sizes) > 2 || precision < 1 || precision > vector.MaxPrecision || scale < 0 || scale > precision {
		return nil, fault.Invalidf("a DECIMAL has 1 to %d digits, and a scale from 0 to that number", vector.MaxPrecision)
	}
	return vector.DecimalOf(precision, scale), nil
}

func literal(e *ast.ConstantExpression) (plan.Expr, error) {
	v := e.Value
	digits := vector.Int128From(v.Int64)
	if v.Kind == ast.ValueHugeint {
		digits = vector.Int128{Lo: v.Hugeint.Lower, Hi: v.Hugeint.Upper}
	}
	switch t := plainTypes[fold(v.Type.ID)]; {
	case v.IsNull && e.Literal.IsNumeric():
		return nil, fault.Invalidf("%s is no number", e.Literal.Text)
	case v.IsNull:
		return null, nil
	case v.Type.ID == "DECIMAL":
		return plan.Constant(vector.DecimalValue(vector.DecimalOf(v.Type.Width, v.Type.Scale), digits)), nil
	case t == hugeint && digits.Fits(vector.MaxPrecision):
		return plan.Constant(vector.DecimalValue(t, digits)), nil
	case v.Kind == ast.ValueHugeint:
		return nil, fault.Unsupportedf("integers of more than %d digits", vector.MaxPrecision)
	case t == vector.Bool:
		return plan.Constant(vector.BoolValue(v.Bool)), nil
	case t != nil:
		value := vector.Value{Type: t, Int: v.Int64, Float: v.Float64, Bytes: v.Str}
		return &plan.Literal{Value: value, Loose: t == vector.Text || t.IsInteger()}, nil
	}
	return nil, fault.Unsupportedf("the type %s", v.Type.ID)
}

// orText is the type of a value about which nothing else is known.
func orText(t *vector.Type) *vector.Type {
	if t.Kind == vector.KindNull {
		return vector.Text
	}
	return t
}

// unionType is the type of a column that holds values of two types. Unlike in
// a comparison, text takes in any other type.
func unionType(a, b *vector.Type) (*vector.Type, error) {
	if a.Equal(b) {
		return a, nil
	}
	common, err := function.CommonType(plan.NewColumn("", a), plan.NewColumn("", b))
	switch {
	case err == nil:
		return common, nil
	case a.Kind == vector.KindText || b.Kind == vector.KindText:
		return vector.Text, nil
	case a.Kind == vector.KindBool && b.IsNumber():
		return b, nil
	case b.Kind == vector.KindBool && a.IsNumber():
		return a, nil
	case a.Kind != b.Kind || !a.IsNested() || len(a.Fields) != len(b.Fields):
		return nil, err
	}
	merged := &vector.Type{Kind: a.Kind, Fields: slices.Clone(a.Fields)}
	for i, f := range merged.Fields {
		if merged.Fields[i].Type, err = unionType(f.Type, b.Fields[i].Type); err != nil {
			return nil, err
		}
	}
	return merged, nil
}
