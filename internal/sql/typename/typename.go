// Package typename turns the names of types, as SQL spells them, into types and back.
package typename

import (
	"maps"
	"slices"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/names"
	"flightd/internal/vector"
)

// Hugeint stands in for DuckDB's integer of 128 bits.
var Hugeint = vector.DecimalOf(vector.MaxPrecision, 0)

// plainTypes are the types without parameters, by each of their names.
var plainTypes = func() map[string]*vector.Type {
	types := map[string]*vector.Type{}
	for spellings, t := range map[string]*vector.Type{
		"boolean,bool,logical":                     vector.Bool,
		"tinyint,int1":                             vector.Int8,
		"smallint,int2,short,int16":                vector.Int16,
		"integer,int,int4,signed,int32,integral":   vector.Int32,
		"bigint,int8,long,int64,oid":               vector.Int64,
		"hugeint,int128":                           Hugeint,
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

// Plain returns the type without parameters that has a name, or nil.
func Plain(name string) *vector.Type { return plainTypes[strings.ToLower(name)] }

// Resolve returns the type that a query spells.
func Resolve(e *ast.TypeExpression) (*vector.Type, error) {
	name := strings.ToLower(e.TypeName)
	var parts []vector.Field
	var sizes []int
	for _, arg := range e.Args {
		switch arg := arg.(type) {
		case *ast.TypeExpression:
			t, err := Resolve(arg)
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
