package infer

import (
	"slices"
	"strings"

	"flightd/internal/fault"
	"flightd/internal/vector"
	"flightd/reader"
)

// Fields returns known with the fields that the records add to it, at any
// depth, and with a type for those that had none. A field that was NULL
// throughout has NULL's type. An object is a map or a struct as its namesake
// among the hints is.
func (n *Node) Fields(known, hints []vector.Field) ([]vector.Field, error) {
	if n.values != nil {
		return nil, fault.Errorf(fault.Exhausted, "the records have more than %d different fields; name the wanted ones with --schema and --transform", MaxFields)
	}
	keep := func(old, _ *vector.Type) *vector.Type { return old }
	before := vector.StructOf(known...)
	return merge(before, n.structType(merge(before, vector.StructOf(hints...), keep)), keep).Fields, nil
}

// typeLike returns the node's type. It is nested in the way of like, as far as that goes.
func (n *Node) typeLike(like *vector.Type) *vector.Type {
	is := func(class Class, kind vector.Kind) bool {
		return n.seen == class || n.seen&class != 0 && like.Kind == kind
	}
	switch {
	case n.declared != nil:
		return n.declared
	case is(list, vector.KindList):
		return vector.ListOf(n.element.typeLike(elementOf(like)))
	case n.seen&object != 0 && like.Kind == vector.KindStruct:
		if t := n.structType(like); len(t.Fields) > 0 {
			return t
		}
		return like
	case is(object, vector.KindMap):
		if like.Kind == vector.KindMap || n.isMap() {
			return vector.MapOf(vector.Text, n.allValues().typeLike(elementOf(like)))
		}
		return n.structType(vector.Null)
	}
	return scalarType(n.seen)
}

// Mixed returns the paths of the fields that are text only because their values differ in sort.
func (n *Node) Mixed() (paths [][]string) {
	if n.element != nil {
		paths = n.element.Mixed()
	}
	for _, m := range n.members {
		if m.seen&^(Text|Missing|NonFinite) != 0 && m.seen != list && m.seen != object && scalarType(m.seen) == vector.Text {
			paths = append(paths, []string{m.name})
		}
		for _, below := range m.Mixed() {
			paths = append(paths, append([]string{m.name}, below...))
		}
	}
	return paths
}

func scalarType(seen Class) *vector.Type {
	if seen != 0 && seen&^(Missing|NonFinite) == 0 {
		return vector.Text
	}
	for _, candidate := range scalarTypes {
		if seen&^(candidate.covers|Missing) == 0 {
			return candidate.t
		}
	}
	return vector.Text
}

func elementOf(t *vector.Type) *vector.Type {
	if t.Kind == vector.KindList || t.Kind == vector.KindMap {
		return t.Element()
	}
	return vector.Null
}

func (n *Node) structType(like *vector.Type) *vector.Type {
	var fields []vector.Field
	for _, m := range n.members {
		known := vector.Null
		if at := vector.FindField(like.Fields, m.name); at >= 0 {
			known = like.Fields[at].Type
		}
		if m.name != "" { // no column can have that name
			fields = append(fields, vector.Field{Name: m.name, Type: m.typeLike(known)})
		}
	}
	return vector.StructOf(fields...)
}

const (
	// maxStructFields is the most keys of an object that is taken for a struct.
	maxStructFields = 512
	// So many keys make a map, if an object has half of them or fewer, and their
	// values are alike, or else scalars.
	sparseAlikeKeys, sparseScalarKeys = 4, 32
)

// isMap reports whether the keys of the objects are data, and not names of fields.
func (n *Node) isMap() bool {
	if len(n.members) == 0 || n.byName[""] != nil {
		return true
	}
	var seen Class
	entries, sorts, dataKeys := 0, map[Class]bool{}, 0
	for _, m := range n.members {
		seen, entries = seen|m.seen, entries+m.count
		if m.seen != 0 {
			sorts[sortOf(m.seen)] = true
		}
		if m.name[0]-'0' <= 9 || strings.ContainsAny(m.name, "./:") {
			dataKeys++
		}
	}
	keys := len(n.members)
	isSparse := 2*entries <= keys*n.objects
	if len(sorts) > 1 {
		return isSparse && keys >= sparseScalarKeys && seen&(list|object) == 0
	}
	return isSparse && keys >= sparseAlikeKeys || 2*dataKeys > keys
}

// sortOf takes all numbers for alike, and all text.
func sortOf(seen Class) Class {
	switch t := scalarType(seen); {
	case seen == list || seen == object || seen == Bool:
		return seen
	case t.IsNumber():
		return Float
	}
	return Text
}

// merge unites the parts of two nested types, and leaves the rest to leaf.
func merge(a, b *vector.Type, leaf func(a, b *vector.Type) *vector.Type) *vector.Type {
	switch {
	case a.Kind == vector.KindNull:
		return b
	case a.Kind != b.Kind || !a.IsNested():
		return leaf(a, b)
	}
	merged := &vector.Type{Kind: a.Kind, Fields: slices.Clone(a.Fields)}
	for _, field := range b.Fields {
		if at := vector.FindField(merged.Fields, field.Name); at >= 0 {
			merged.Fields[at].Type = merge(merged.Fields[at].Type, field.Type, leaf)
		} else {
			merged.Fields = append(merged.Fields, field)
		}
	}
	return merged
}

func widen(a, b *vector.Type) *vector.Type {
	if a.IsNested() || b.IsNested() {
		return a
	}
	if wide, ok := reader.Widen(a, b); ok {
		return wide
	}
	return vector.Text
}
