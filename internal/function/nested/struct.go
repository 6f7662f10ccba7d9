// Package nested holds the functions on structs, lists and maps.
package nested

import (
	"strings"

	"flightd/internal/fault"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/names"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// FuncStruct builds a struct. Its arguments are the fields' names, as text
// literals, and their values in turns.
const FuncStruct = "named_struct"

// Short names for the definitions of this package.
var (
	fn        = registry.Fn
	anything  = registry.Any
	anyList   = registry.AnyList
	anyMap    = registry.AnyMap
	anyStruct = registry.AnyStruct
)

type (
	row     = kernel.Row
	builder = registry.Builder
)

func init() {
	registry.Define(FuncStruct, fn(nil, anything).Repeating().Refined(structSignature).RunsRaw(kernel.Stateless(packStruct)))
	registry.Define("row", fn(nil, anything).Repeating().Means(func(args []plan.Expr) (plan.Expr, error) { return StructOf(nil, args) }))
	registry.DefineKernel(plan.FuncField, fn(nil, anyStruct, vector.Int32).Refined(fieldSignature).RunsRaw(prepareField))
	registry.Define("struct_extract", fn(nil, anyStruct, anything).Means(extractField))
	registry.Alias("array_extract struct_extract_at", "struct_extract")
	defineMacro("struct_keys", fn(nil, anyStruct), func(b *builder, args []plan.Expr) plan.Expr {
		keys := vector.Value{Type: vector.ListOf(vector.Text)}
		for _, name := range fieldNames(args[0].Type()) {
			keys.Items = append(keys.Items, vector.TextValue(name))
		}
		return b.UnlessNull(args[0], plan.Constant(keys))
	})
	defineMacro("struct_values", fn(nil, anyStruct), func(b *builder, args []plan.Expr) plan.Expr {
		return b.UnlessNull(args[0], b.Keep(StructOf(nil, fieldsOf(args[0]))))
	})
	registry.Define("struct_concat", fn(nil, anyStruct, anyStruct).Repeating().Means(concatStructs))
}

// StructOf builds a struct of named values. With no names it builds a tuple.
func StructOf(fieldNames []string, values []plan.Expr) (plan.Expr, error) {
	args := make([]plan.Expr, 0, 2*len(values))
	for i, value := range values {
		name := ""
		if i < len(fieldNames) {
			name = fieldNames[i]
		}
		args = append(args, registry.Text(name), value)
	}
	return registry.Bind(FuncStruct, args...)
}

func structSignature(s *registry.Signature) error {
	var fields []vector.Field
	seen := map[string]bool{}
	for i := 0; i < len(s.Args); i += 2 {
		name, ok := s.Literal(i)
		if !ok || name.Type.Kind != vector.KindText || i+1 == len(s.Args) {
			return fault.Invalidf("each field needs a constant name and a value")
		}
		folded := strings.ToLower(name.Bytes)
		if seen[folded] {
			return fault.Invalidf("the struct has two fields named %q", name.Bytes)
		}
		seen[folded] = folded != ""
		fields = append(fields, vector.Field{Name: name.Bytes, Type: s.Params[i+1]})
	}
	s.Result = vector.StructOf(fields...)
	return nil
}

func packStruct(args []*vector.Vector, out *vector.Vector) error {
	for i := range out.Children {
		out.Children[i] = args[2*i+1]
	}
	return nil
}

func fieldSignature(s *registry.Signature) error {
	position, ok := s.Literal(1)
	if fields := s.Params[0].Fields; ok && position.Int >= 0 && position.Int < int64(len(fields)) {
		s.Result = fields[position.Int].Type
		return nil
	}
	return fault.Invalidf("the struct has no field at that position")
}

func prepareField(site *kernel.Site) (kernel.Func, error) {
	position, _ := site.Constant(1)
	var flat vector.Vector
	var picker kernel.Picker
	var rows []int32
	return func(args []*vector.Vector, out *vector.Vector) error {
		structs := args[0].Flatten(&flat)
		if structs.Valid == nil {
			out.Alias(structs.Children[position.Int])
			return nil
		}
		rows = presentRows(rows, structs)
		picker.Pick(out, structs.Children[position.Int], rows)
		return nil
	}, nil
}

// extractField finds a field by its name, or by its position from 1.
func extractField(args []plan.Expr) (plan.Expr, error) {
	t := args[0].Type()
	key, ok := args[1].(*plan.Literal)
	switch {
	case !ok || key.Value.Null:
		return nil, fault.Invalidf("a field of %s must be named by a constant", t)
	case key.Type().IsInteger() && key.Value.Int >= 1 && key.Value.Int <= int64(len(t.Fields)):
		return plan.Field(args[0], int(key.Value.Int-1)), nil
	}
	if index := vector.FindField(t.Fields, key.Value.String()); index >= 0 {
		return plan.Field(args[0], index), nil
	}
	return nil, fault.Invalidf("%s has no field %q%s", t, key.Value, names.Hint(key.Value.String(), fieldNames(t)))
}

func fieldNames(t *vector.Type) []string {
	all := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		all[i] = field.Name
	}
	return all
}

func fieldsOf(e plan.Expr) []plan.Expr {
	fields := make([]plan.Expr, len(e.Type().Fields))
	for i := range fields {
		fields[i] = plan.Field(e, i)
	}
	return fields
}

func concatStructs(args []plan.Expr) (plan.Expr, error) {
	var labels []string
	var values []plan.Expr
	for _, arg := range args {
		labels, values = append(labels, fieldNames(arg.Type())...), append(values, fieldsOf(arg)...)
	}
	return StructOf(labels, values)
}
