// Package fit puts incoming rows into a table's columns. Columns and struct
// fields match by name, what is absent is NULL, and nothing is lost in silence.
package fit

import (
	"fmt"
	"slices"
	"strings"

	"flightd/internal/fault"
	"flightd/internal/names"
	"flightd/internal/vector"
)

// Addition returns the type under which a table gains a column or a struct's
// field, or an error if it may not.
type Addition func(t *vector.Type) (*vector.Type, error)

// Widen returns a table's fields with those that only the incoming rows have,
// at any depth. What the table has keeps its place, its name and its type.
func Widen(table, incoming []vector.Field, add Addition) ([]vector.Field, error) {
	if err := checkNames(incoming); err != nil {
		return nil, err
	}
	widened, known := slices.Clone(table), positions(table)
	for _, field := range incoming {
		var err error
		if i, ok := known[strings.ToLower(field.Name)]; ok {
			widened[i].Type, err = widenType(table[i].Type, field.Type, add)
		} else if field.Type, err = add(field.Type); err == nil {
			widened = append(widened, field)
		}
		if err != nil {
			return nil, inColumn(field.Name, err)
		}
	}
	return widened, nil
}

func widenType(table, incoming *vector.Type, add Addition) (_ *vector.Type, err error) {
	if table.Kind != incoming.Kind || !table.IsNested() || isTuple(table) || isTuple(incoming) {
		return table, nil
	}
	widened := &vector.Type{Kind: table.Kind}
	widened.Fields, err = Widen(table.Fields, incoming.Fields, add)
	return widened, err
}

func isTuple(t *vector.Type) bool { return len(t.Fields) > 0 && t.Fields[0].Name == "" }

// positions finds fields by their names in lower case.
func positions(fields []vector.Field) map[string]int {
	found := make(map[string]int, len(fields))
	for i, field := range fields {
		found[strings.ToLower(field.Name)] = i
	}
	return found
}

func checkNames(fields []vector.Field) error {
	last := positions(fields)
	for i, field := range fields {
		if field.Name == "" {
			return fault.Invalidf("column %d has no name", i+1)
		} else if other := last[strings.ToLower(field.Name)]; other != i {
			return fault.Invalidf("the columns %q and %q have the same name to a table, which ignores letter case", field.Name, fields[other].Name)
		}
	}
	return nil
}

func inColumn(name string, err error) error {
	return fmt.Errorf("column %s: %w", names.Quote(name), err)
}

// Same reports whether two lists of fields have the same names and types, in order.
func Same(a, b []vector.Field) bool { return vector.StructOf(a...).Equal(vector.StructOf(b...)) }

// Holds reports whether a table reads files of the given fields as they are.
func Holds(table, stored []vector.Field) bool {
	known := positions(table)
	return !slices.ContainsFunc(stored, func(field vector.Field) bool {
		i, ok := known[strings.ToLower(field.Name)]
		if !ok || table[i].Name != field.Name || table[i].Type.Kind != field.Type.Kind {
			return true
		}
		if field.Type.IsNested() {
			return !Holds(table[i].Type.Fields, field.Type.Fields)
		}
		return !table[i].Type.Equal(field.Type)
	})
}
