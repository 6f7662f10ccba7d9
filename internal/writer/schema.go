package writer

import (
	"cmp"
	"slices"
	"strconv"

	"flightd/internal/fault"
	"flightd/internal/vector"
)

// maxNesting is how deep the groups of a schema may nest. It keeps every level
// within a byte, and is what package reader accepts.
const maxNesting = 200

// The repetitions of a schema element.
const (
	required = iota
	optional
	repeated
)

// node is a field at any depth. Every field is optional but a map's key and
// the parts of a variant.
type node struct {
	place
	name     string
	typ      *vector.Type
	id       *FieldID
	children []*node
	column   *column // of a leaf
	variants *variantEncoder

	nulls             int64 // slots of the open row group without a value
	located           []int32
	present, elements slots
}

// place is where a node stands in the schema.
type place struct {
	path       []string
	isRequired bool
	depth      uint8 // the lists and maps around the node
	defined    uint8 // the least definition level at which the node is not NULL
}

func idOf(ids []FieldID, i int) *FieldID {
	if ids == nil {
		return nil
	}
	return &ids[i]
}

// newNode builds the node for a field that stands inside the given place.
func newNode(field vector.Field, at place, id *FieldID, shared *workspace) (*node, error) {
	if len(at.path) >= maxNesting {
		return nil, fault.Unsupportedf("a Parquet schema nested more than %d deep", maxNesting)
	}
	at.path = append(slices.Clip(at.path), field.Name)
	if !at.isRequired {
		at.defined++
	}
	n := &node{place: at, name: field.Name, typ: field.Type, id: id}
	if !n.typ.HasParts() {
		stored, err := storageOf(n.typ)
		n.column = &column{workspace: shared, place: at, storage: stored}
		n.column.reset()
		return n, err
	}
	fields := n.typ.Fields
	if n.typ.Kind == vector.KindVariant {
		fields, n.variants = variantFields, &variantEncoder{ids: map[string]int{}}
	}
	if len(fields) == 0 {
		return nil, fault.Unsupportedf("a struct without fields in a Parquet file")
	}
	if wrapper, ok := wrappers[n.typ.Kind]; ok {
		at.path = append(slices.Clip(at.path), wrapper.name)
		at.depth, at.defined = at.depth+1, at.defined+1
	}
	var ids []FieldID
	if id != nil {
		ids = id.Fields
	}
	for i, inner := range fields {
		inner.Name = cmp.Or(inner.Name, "element"+strconv.Itoa(i+1))
		at.isRequired = n.typ.Kind == vector.KindMap && i == 0 || n.variants != nil
		child, err := newNode(inner, at, idOf(ids, i), shared)
		if err != nil {
			return nil, err
		}
		n.children = append(n.children, child)
	}
	return n, nil
}

// wrappers describes the repeated group inside a list or a map.
var wrappers = map[vector.Kind]struct {
	name       string
	annotation annotation
}{
	vector.KindList: {"list", plainAnnotation(logicalList, convertedList)},
	vector.KindMap:  {"key_value", plainAnnotation(logicalMap, convertedMap)},
}

func (n *node) appendColumns(columns []*column) []*column {
	if n.column != nil {
		return append(columns, n.column)
	}
	for _, child := range n.children {
		columns = child.appendColumns(columns)
	}
	return columns
}

func (n *node) reset() {
	n.nulls = 0
	if n.column != nil {
		n.column.reset()
	}
	for _, child := range n.children {
		child.reset()
	}
}

// element is an entry of the footer's depth-first list of fields.
type element struct {
	name       string
	repetition int
	children   int
	id         *FieldID
	annotation annotation
	leaf       *storage
}

func (n *node) appendElements(elements []element) []element {
	self := element{name: n.name, repetition: optional, children: len(n.children), id: n.id}
	if n.isRequired {
		self.repetition = required
	}
	if n.column != nil {
		self.leaf, self.annotation = &n.column.storage, n.column.annotation
	} else if n.variants != nil {
		self.annotation = variantAnnotation
	}
	if wrapper, ok := wrappers[n.typ.Kind]; ok {
		self.children, self.annotation = 1, wrapper.annotation
		elements = append(elements, self)
		self = element{name: wrapper.name, repetition: repeated, children: len(n.children)}
	}
	elements = append(elements, self)
	for _, child := range n.children {
		elements = child.appendElements(elements)
	}
	return elements
}

func (e element) encode(t *thrift) {
	if e.leaf != nil {
		t.int32(1, int(e.leaf.physical))
		if e.leaf.physical == physicalFixed {
			t.int32(2, e.leaf.width)
		}
	}
	t.int32(3, e.repetition)
	t.string(4, e.name)
	if e.leaf == nil {
		t.int32(5, e.children)
	}
	if e.annotation.converted != convertedNone {
		t.int32(6, int(e.annotation.converted)-1)
	}
	if e.annotation.converted == convertedDecimal {
		t.int32(7, e.leaf.typ.Scale)
		t.int32(8, e.leaf.typ.Precision)
	}
	if e.id != nil {
		t.int32(9, int(e.id.ID))
	}
	if e.annotation.logical != 0 {
		t.structure(10, func() { t.structure(e.annotation.logical, func() { e.annotation.parameters(t) }) })
	}
}
