package format

import (
	"flightd/internal/fault"
	"flightd/internal/shredding"
	"flightd/internal/vector"
)

// MaxNesting is how deep the groups of a schema may nest. It keeps every level
// within a byte.
const MaxNesting = 200

// Schema is a file's columns, with every older spelling of a list or map
// brought into the one standard shape.
type Schema struct {
	Root   *Node
	Leaves []*Node // in the order of a row group's chunks
}

// Node is a leaf, a struct, a variant, a list or a map. A list has one child, its element.
// So has a map: a struct of its key and its value.
type Node struct {
	Name     string
	ID       int32
	HasID    bool
	Type     *vector.Type
	Children []*Node

	// Depth counts the lists and maps around the node.
	Depth int
	// Defined is the least definition level at which the node is not NULL. A
	// list or map has elements from the level after.
	Defined int
	// Shredding is set for a map that is stored as a struct, whose fields are
	// then the node's children.
	Shredding *shredding.Layout
	// Storage is set for a variant. It is the struct whose fields are the children.
	Storage *vector.Type

	// The rest describes a leaf.
	Annotation
	Column   int // in Schema.Leaves
	Path     string
	Physical Physical
	Length   int // of a FixedByteArray
}

// IsLeaf reports whether the node has pages of its own.
func (n *Node) IsLeaf() bool { return !n.Type.HasParts() }

// Shallowest returns the first of the least repeated leaves at or below n.
func (n *Node) Shallowest() *Node {
	best := n
	for _, child := range n.Children {
		if leaf := child.Shallowest(); best == n || leaf.Depth < best.Depth {
			best = leaf
		}
	}
	return best
}

// Columns returns the range of the leaves at or below n.
func (n *Node) Columns() (first, end int) {
	low, high := n, n
	for len(low.Children) > 0 {
		low = low.Children[0]
	}
	for len(high.Children) > 0 {
		high = high.Children[len(high.Children)-1]
	}
	return low.Column, high.Column + 1
}

// place is where a node stands in the schema.
type place struct {
	depth, defined int
	path           string
}

// enter returns the place of an element's own value.
func (p place) enter(e *element) place {
	if e.repetition != required {
		p.defined++
	}
	if e.repetition == repeated {
		p.depth++
	}
	if p.path != "" {
		p.path += "."
	}
	p.path += e.name
	return p
}

func newSchema(elements []*element) (*Schema, error) {
	if len(elements) == 0 {
		return nil, fault.Corruptf("the footer has no schema")
	}
	rest, err := link(elements[0], elements[1:], 0)
	if err != nil {
		return nil, err
	}
	if len(rest) > 0 {
		return nil, fault.Corruptf("the schema has %d fields without a parent", len(rest))
	}
	s := &Schema{}
	s.Root, err = s.structOf(elements[0], place{})
	return s, err
}

// link gives parent its children from the front of a depth-first list, and
// returns the rest. It drops groups without a leaf, for which nothing is stored.
func link(parent *element, elements []*element, nesting int) ([]*element, error) {
	if nesting > MaxNesting {
		return nil, fault.Unsupportedf("a schema nested more than %d deep", MaxNesting)
	}
	for range parent.childCount {
		if len(elements) == 0 {
			return nil, fault.Corruptf("group %q lacks some of its %d fields", parent.name, parent.childCount)
		}
		child := elements[0]
		if child.repetition < required || child.repetition > repeated {
			return nil, fault.Corruptf("field %q has repetition %d", child.name, child.repetition)
		}
		var err error
		if elements, err = link(child, elements[1:], nesting+1); err != nil {
			return nil, err
		}
		if child.isLeaf() || len(child.children) > 0 {
			parent.children = append(parent.children, child)
		}
	}
	return elements, nil
}

func newNode(e *element, at place) *Node {
	return &Node{Name: e.name, ID: e.id, HasID: e.hasID, Depth: at.depth, Defined: at.defined}
}

// fieldOf converts a group's child. One that repeats by itself is a list.
func (s *Schema) fieldOf(e *element, parent place) (*Node, error) {
	value, err := s.valueOf(e, parent.enter(e))
	if err != nil || e.repetition != repeated {
		return value, err
	}
	list := newNode(e, parent)
	list.Type, list.Children = vector.ListOf(value.Type), []*Node{value}
	return list, nil
}

// valueOf converts an element, leaving its repetition to the caller.
func (s *Schema) valueOf(e *element, at place) (*Node, error) {
	if e.isLeaf() {
		return s.leafOf(e, at)
	}
	isCollection := e.Logical == LogicalList || e.Logical == LogicalMap
	if !isCollection || len(e.children) != 1 || e.children[0].repetition != repeated {
		return s.structOf(e, at)
	}
	node, inner := newNode(e, at), e.children[0]
	isMap := e.Logical == LogicalMap && len(inner.children) == 2
	var child *Node
	var err error
	switch at = at.enter(inner); {
	case isMap:
		child, err = s.structOf(inner, at)
	case isWrapper(e, inner):
		child, err = s.fieldOf(inner.children[0], at)
	default:
		child, err = s.valueOf(inner, at)
	}
	if err != nil {
		return nil, err
	}
	node.Type, node.Children = vector.ListOf(child.Type), []*Node{child}
	if isMap {
		node.Type = vector.MapOf(child.Children[0].Type, child.Children[1].Type)
	}
	return node, nil
}

// isWrapper reports whether a list's repeated group only wraps the element. In
// the older two-level lists it is the element.
func isWrapper(list, inner *element) bool {
	return len(inner.children) == 1 && inner.children[0].repetition != repeated &&
		inner.name != "array" && inner.name != list.name+"_tuple"
}

func (s *Schema) structOf(e *element, at place) (*Node, error) {
	node := newNode(e, at)
	fields := make([]vector.Field, len(e.children))
	for i, field := range e.children {
		child, err := s.fieldOf(field, at)
		if err != nil {
			return nil, err
		}
		node.Children, fields[i] = append(node.Children, child), vector.Field{Name: child.Name, Type: child.Type}
	}
	if node.Type = vector.StructOf(fields...); e.Logical == LogicalVariant && at.path != "" {
		node.Type, node.Storage = vector.Variant, node.Type
	}
	return node, nil
}

func (s *Schema) leafOf(e *element, at place) (*Node, error) {
	t, err := e.leafType()
	if err != nil {
		return nil, err
	}
	leaf := newNode(e, at)
	leaf.Type, leaf.Annotation, leaf.Physical, leaf.Length = t, e.Annotation, e.physical, e.length
	leaf.Column, leaf.Path = len(s.Leaves), at.path
	s.Leaves = append(s.Leaves, leaf)
	return leaf, nil
}
