package json

import (
	"fmt"
	"strings"

	"flightd/internal/fault"
	"flightd/internal/function/cast"
	"flightd/internal/function/jsontext"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func init() {
	registry.Define("json_structure", ofDocuments(vector.JSON, 1).Runs(kernel.Strings(func(r *row, dst []byte) []byte {
		return appendStructure(dst, []jsontext.Value{document(r, 0)})
	})))
	registry.Define("json_transform from_json", fn(nil, anything, varchar).Means(transform(true)))
	registry.Define("json_transform_strict from_json_strict", fn(nil, anything, varchar).Means(transform(false)))
}

// appendStructure describes what some values have in common, with names of types for leaves.
func appendStructure(dst []byte, values []jsontext.Value) []byte {
	common := "NULL"
	var keys []string
	items := map[string][]jsontext.Value{}
	for _, v := range values {
		if v != "" && v != jsontext.Null {
			common = commonName(common, typeName(v))
		}
		for key, item := range v.Items() {
			if items[key.Text()] == nil {
				keys = append(keys, key.Text())
			}
			items[key.Text()] = append(items[key.Text()], item)
		}
	}
	switch {
	case common == "ARRAY":
		return append(appendStructure(append(dst, '['), items[""]), ']')
	case common == "OBJECT" && keys == nil:
		common = "JSON"
	case common == "OBJECT":
		dst = append(dst, '{')
		for _, key := range keys {
			dst = append(appendStructure(append(jsontext.AppendString(dst, key), ':'), items[key]), ',')
		}
		return jsontext.Close(dst, '}')
	}
	return jsontext.AppendString(dst, common)
}

func commonName(a, b string) string {
	isNumber := func(name string) bool { return strings.HasSuffix(name, "INT") || name == "DOUBLE" }
	switch {
	case a == b || a == "NULL":
		return b
	case !isNumber(a) || !isNumber(b):
		return "JSON"
	case a == "DOUBLE" || b == "DOUBLE":
		return "DOUBLE"
	}
	return "HUGEINT"
}

// transform is a cast to the type that a literal structure describes.
func transform(try bool) func([]plan.Expr) (plan.Expr, error) {
	return registry.Macro(func(b *registry.Builder, args []plan.Expr) plan.Expr {
		literal, ok := args[1].(*plan.Literal)
		if !ok {
			return b.Keep(nil, fault.Invalidf("the structure of json_transform must be a literal"))
		}
		structure, err := jsontext.Parse(literal.Value.Bytes)
		if err != nil {
			return b.Keep(nil, err)
		}
		t, err := described(structure)
		if err != nil {
			return b.Keep(nil, err)
		}
		if t.Equal(varchar) {
			return b.Call("json_extract_string", args[0], registry.Text("$"))
		}
		return b.Keep(cast.To(b.Cast(args[0], vector.JSON), t, try))
	})
}

func described(structure jsontext.Value) (*vector.Type, error) {
	var fields []vector.Field
	for key, item := range structure.Items() {
		t, err := described(item)
		if err != nil {
			return nil, err
		}
		fields = append(fields, vector.Field{Name: key.Text(), Type: t})
	}
	switch {
	case structure.IsArray() && len(fields) == 1:
		return vector.ListOf(fields[0].Type), nil
	case structure.IsObject() && len(fields) > 0:
		return vector.StructOf(fields...), nil
	}
	if t := namedType(strings.ToUpper(structure.Text())); t != nil {
		return t, nil
	}
	return nil, fault.Invalidf("%.100s describes no type in a JSON structure", structure)
}

var typesByName = func() map[string]*vector.Type {
	types := map[string]*vector.Type{
		"INT": vector.Int32, "TEXT": varchar, "STRING": varchar, "BOOL": vector.Bool, "NULL": vector.JSON,
		"HUGEINT": cast.HugeInt, "TIMESTAMPTZ": vector.TimestampTZ, "DECIMAL": vector.DecimalOf(18, 3),
	}
	others := []*vector.Type{vector.Bool, varchar, vector.JSON, vector.Blob, vector.UUID, vector.Date, vector.Time, vector.Timestamp, vector.IntervalType}
	for _, t := range append(append(others, registry.Integers...), registry.Floats...) {
		types[t.String()] = t
	}
	return types
}()

func namedType(name string) *vector.Type {
	var precision, scale int
	_, err := fmt.Sscanf(strings.ReplaceAll(name, " ", ""), "DECIMAL(%d,%d)", &precision, &scale)
	if err == nil && scale >= 0 && max(scale, 1) <= precision && precision <= vector.MaxPrecision {
		return vector.DecimalOf(precision, scale)
	}
	if element, isList := strings.CutSuffix(name, "[]"); isList && typesByName[element] != nil {
		return vector.ListOf(typesByName[element])
	}
	return typesByName[name]
}
