package table

import (
	"iter"

	"flightd/internal/vector"
	"flightd/reader"
)

// MaxNesting is how deep the types of a table format's schema may nest.
const MaxNesting = 100

// Column is a field of a table format's schema, or a part of one.
type Column struct {
	Name string
	Type *vector.Type
	// Children match Type.Fields.
	Children []Column
	// Found says how to find the column in a file. Its own Children are unused.
	Found reader.Mapping
}

// Layout is what the files with one schema share.
type Layout struct {
	// Mapping is nil if columns are found by the table's names.
	Mapping []reader.Mapping
	Slots   map[Leaf]Slot
}

// Nest returns the list, map or struct that has the given parts.
func Nest(kind vector.Kind, children ...Column) Column {
	t := vector.StructOf(Fields(children)...)
	switch kind {
	case vector.KindList:
		t = vector.ListOf(children[0].Type)
	case vector.KindMap:
		t = vector.MapOf(children[0].Type, children[1].Type)
	}
	return Column{Type: t, Children: children}
}

// Fields returns the columns' names and types.
func Fields(columns []Column) []vector.Field {
	fields := make([]vector.Field, len(columns))
	for i, column := range columns {
		fields[i] = vector.Field{Name: column.Name, Type: column.Type}
	}
	return fields
}

// Mappings returns how to find the columns and all their parts.
func Mappings(columns []Column) []reader.Mapping {
	if len(columns) == 0 {
		return nil
	}
	mappings := make([]reader.Mapping, len(columns))
	for i, column := range columns {
		mappings[i] = column.Found
		mappings[i].Children = Mappings(column.Children)
	}
	return mappings
}

// Leaves yields the columns that can have statistics. Each comes last in a
// slice of the structs that lead to it, valid until the next.
func Leaves(columns []Column) iter.Seq2[Leaf, []*Column] {
	return func(yield func(Leaf, []*Column) bool) {
		for i := range columns {
			if !yieldLeaves(Leaf{Field: i}, []*Column{&columns[i]}, yield) {
				return
			}
		}
	}
}

func yieldLeaves(leaf Leaf, path []*Column, yield func(Leaf, []*Column) bool) bool {
	column := path[len(path)-1]
	if column.Type.Kind != vector.KindStruct {
		return column.Type.IsNested() || yield(leaf, path)
	}
	for i := range column.Children {
		child := &column.Children[i]
		if !yieldLeaves(leaf.Child(child.Name), append(path, child), yield) {
			return false
		}
	}
	return true
}
