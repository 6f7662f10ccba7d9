package types

import (
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/internal/vector"
)

// Aliases and expressions can double a type with each few bytes of a plan.
const (
	// maxDepth bounds the nesting of a type.
	maxDepth = 100
	// maxParts bounds the number of types within one.
	maxParts = 100_000
)

func tooDeep() error {
	return fault.Errorf(fault.Exhausted, "a type is nested more than %d deep", maxDepth)
}

// CheckSize enforces maxDepth and maxParts.
func CheckSize(t *vector.Type) error {
	parts := 0
	return checkSize(t, 0, &parts)
}

func checkSize(t *vector.Type, depth int, parts *int) error {
	if depth > maxDepth {
		return tooDeep()
	}
	if *parts++; *parts > maxParts {
		return fault.Errorf(fault.Exhausted, "a type has more than %d parts", maxParts)
	}
	for _, field := range t.Fields {
		if err := checkSize(field.Type, depth+1, parts); err != nil {
			return err
		}
	}
	return nil
}

// Tuple returns a struct whose fields have no names.
func Tuple(types []*vector.Type) *vector.Type {
	fields := make([]vector.Field, len(types))
	for i, t := range types {
		fields[i].Type = t
	}
	return vector.StructOf(fields...)
}

// Alike reports whether two types are the same to Substrait: equal but for
// their field names.
func Alike(a, b *vector.Type) bool {
	if !a.IsNested() || a == b {
		return a.Equal(b)
	}
	return a.Kind == b.Kind && slices.EqualFunc(a.Fields, b.Fields, func(x, y vector.Field) bool { return Alike(x.Type, y.Type) })
}

// FieldNames lists the names of all struct fields within t, depth first.
func FieldNames(t *vector.Type) []string { return appendNames(nil, t) }

func appendNames(names []string, t *vector.Type) []string {
	for _, field := range t.Fields {
		if t.Kind == vector.KindStruct {
			names = append(names, field.Name)
		}
		names = appendNames(names, field.Type)
	}
	return names
}

// Named returns t with the given FieldNames, of which there must be enough.
func Named(t *vector.Type, names []string) *vector.Type { return takeNames(t, &names) }

// Unnamed returns t without field names.
func Unnamed(t *vector.Type) *vector.Type { return Named(t, make([]string, len(FieldNames(t)))) }

func takeNames(t *vector.Type, names *[]string) *vector.Type {
	if !t.IsNested() {
		return t
	}
	named := &vector.Type{Kind: t.Kind, Fields: slices.Clone(t.Fields)}
	for i := range named.Fields {
		field := &named.Fields[i]
		if t.Kind == vector.KindStruct {
			field.Name, *names = (*names)[0], (*names)[1:]
		}
		field.Type = takeNames(field.Type, names)
	}
	return named
}

// NameColumns gives names to columns. They go depth first through nested
// fields, or else, as some producers have it, one to a column.
func NameColumns(columns []*vector.Type, names []string) ([]vector.Field, bool) {
	row := Tuple(columns)
	if len(names) == len(FieldNames(row)) {
		return Named(row, names).Fields, true
	}
	if len(names) != len(columns) {
		return nil, false
	}
	for i, name := range names {
		row.Fields[i].Name = name
	}
	return row.Fields, true
}

// Schema returns a schema's columns. Their types are nil if it has only names,
// as older DataFusion writes it.
func (r *Reader) Schema(schema *pb.NamedStruct) ([]vector.Field, error) {
	names := schema.GetNames()
	if len(schema.GetStruct().GetTypes()) == 0 {
		fields := make([]vector.Field, len(names))
		for i, name := range names {
			fields[i].Name = name
		}
		return fields, nil
	}
	columns, err := r.Types(schema.GetStruct().GetTypes()...)
	if err != nil {
		return nil, err
	}
	if err := CheckSize(Tuple(columns)); err != nil {
		return nil, err
	}
	fields, ok := NameColumns(columns, names)
	if !ok {
		return nil, fault.Invalidf("base_schema has %d names for %d fields", len(names), len(FieldNames(Tuple(columns))))
	}
	return fields, nil
}
