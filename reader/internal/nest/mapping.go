package nest

import (
	"cmp"
	"slices"

	"flightd/internal/fault"
	"flightd/internal/names"
	"flightd/internal/vector"
	"flightd/reader/internal/format"
	"flightd/reader/internal/values"
)

// Mapping tells where a file keeps a field of the table, or a part of one. The
// zero value finds the field by the table's name for it, without regard to case.
type Mapping struct {
	// Name, unless empty, is the field's name in the file.
	Name string
	// Aliases are names to try after that one.
	Aliases []string
	// ID finds the field if HasID is set, unless none of the fields beside it in
	// the file has an id.
	ID    int32
	HasID bool
	// Missing says that the file lacks the field, whatever names it has.
	Missing bool
	// Default, if it has a Type, stands in for NULL where the file lacks the field.
	Default vector.Value
	// Position makes a top-level BIGINT field each row's position in the file, from 0.
	Position bool
	// Children, unless nil, match the Fields of the type. A list's element and
	// a map's key and value are found by position.
	Children []Mapping

	// Convert, unless nil, makes the values of a leaf from those that are read as
	// the type Stored. It must be safe for concurrent use. Statistics go unused.
	Convert func(*vector.Vector) (*vector.Vector, error)
	Stored  *vector.Type
}

// field is a field of the table, or a part of one, with its place in a file.
type field struct {
	typ  *vector.Type
	node *format.Node // nil if the file lacks it
	// children are a struct's fields, or the one element of a list or map. A
	// map's is a struct of its key and value.
	children []*field
	decoder  *values.Decoder // of a leaf
	mapping  Mapping
	// shredded takes the place of children, if the file holds a map that way.
	shredded *shredded
	variant  *storedVariant
}

// FindChild returns the child of a file's struct that holds a field, or nil.
func FindChild(parent *format.Node, name string, m Mapping) *format.Node {
	children := parent.Children
	at := -1
	switch {
	case m.Missing || m.Position:
	case m.HasID && slices.ContainsFunc(children, func(n *format.Node) bool { return n.HasID }):
		at = slices.IndexFunc(children, func(n *format.Node) bool { return n.HasID && n.ID == m.ID })
	default:
		for _, name := range append([]string{cmp.Or(m.Name, name)}, m.Aliases...) {
			if at < 0 {
				at = names.Find(children, name, func(n *format.Node) string { return n.Name })
			}
		}
	}
	if at < 0 {
		return nil
	}
	return children[at]
}

// findField returns where a file's struct keeps the field at a position. A
// column that has exactly the name of another field belongs to that one.
func findField(parent *format.Node, fields []vector.Field, mappings []Mapping, i int) *format.Node {
	m := mappingAt(mappings, i)
	if i < len(parent.Children) && parent.Children[i].Name == fields[i].Name && m.Name == "" && !m.HasID && !m.Missing && !m.Position {
		return parent.Children[i] // the usual case, which spares a wide table the search
	}
	child := FindChild(parent, fields[i].Name, m)
	if child != nil && !m.HasID && m.Name == "" && child.Name != fields[i].Name &&
		slices.ContainsFunc(fields, func(f vector.Field) bool { return f.Name == child.Name }) {
		return nil
	}
	return child
}

func mappingAt(mappings []Mapping, i int) Mapping {
	if i < len(mappings) {
		return mappings[i]
	}
	return Mapping{}
}

// bind matches a type of the table with a node of the file, which may be nil.
func bind(t *vector.Type, node *format.Node, m Mapping) (f *field, err error) {
	if node != nil && node.Type.Kind == vector.KindNull {
		node, m.Default = nil, vector.Value{}
	}
	f = &field{typ: t, node: node, mapping: m}
	switch {
	case node == nil:
	case node.Shredding != nil:
		f.shredded, err = bindShredded(f)
	case t.Kind == vector.KindVariant:
		err = f.bindVariant()
	case node.IsLeaf() && m.Convert != nil:
		f.decoder, err = values.NewDecoder(node, m.Stored)
	case node.IsLeaf():
		f.decoder, err = values.NewDecoder(node, t)
	case !t.IsNested() || !node.Type.IsNested() || (t.Kind == vector.KindStruct) != (node.Type.Kind == vector.KindStruct),
		t.Kind == vector.KindMap && !isPair(node.Children[0].Type):
		err = f.errType()
	case t.Kind == vector.KindStruct:
		err = f.bindChildren(func(i int) *format.Node { return findField(node, t.Fields, m.Children, i) })
	case t.Kind == vector.KindList:
		err = f.bindChildren(func(int) *format.Node { return node.Children[0] })
	default:
		entry := &field{typ: vector.StructOf(t.Fields...), node: node.Children[0], mapping: m}
		f.children = []*field{entry}
		err = entry.bindChildren(func(i int) *format.Node { return entry.node.Children[i] })
	}
	return f, err
}

func (f *field) errType() error {
	return fault.Invalidf("column %s is %s, which cannot be read as the table's %s", f.node.Name, f.node.Type, f.typ)
}

func isPair(t *vector.Type) bool { return t.Kind == vector.KindStruct && len(t.Fields) == 2 }

func (f *field) bindChildren(nodeOf func(i int) *format.Node) error {
	for i, part := range f.typ.Fields {
		child, err := bind(part.Type, nodeOf(i), mappingAt(f.mapping.Children, i))
		if err != nil {
			return err
		}
		f.children = append(f.children, child)
	}
	return nil
}
