package format

import (
	"testing"

	"flightd/internal/fault"
	"flightd/internal/vector"
)

func TestRangesAreTrustedOnlyInOurOrder(t *testing.T) {
	text := Node{Physical: ByteArray, Type: vector.Text, Annotation: Annotation{Logical: LogicalString}}
	decimal := Node{Physical: FixedByteArray, Type: vector.DecimalOf(20, 0), Annotation: Annotation{Logical: LogicalDecimal}}
	for name, c := range map[string]struct {
		leaf         Node
		orders       []int
		writer       string
		legacy, want bool
	}{
		"signed, legacy":     {leaf: Node{Physical: Int32, Type: vector.Int32}, legacy: true, want: true},
		"unsigned, legacy":   {leaf: Node{Physical: Int32, Type: vector.Uint32, Annotation: Annotation{Unsigned: true}}, orders: []int{1}, legacy: true},
		"text":               {leaf: text, orders: []int{1}, want: true},
		"text, legacy":       {leaf: text, orders: []int{1}, legacy: true},
		"text without order": {leaf: text},
		"an unknown order":   {leaf: Node{Physical: Int64, Type: vector.Int64}, orders: []int{9}},
		"floats in total":    {leaf: Node{Physical: Double, Type: vector.Float64}, orders: []int{2}, want: true},
		"INT96":              {leaf: Node{Physical: Int96, Type: vector.Timestamp}, orders: []int{1}},
		"decimal":            {leaf: decimal, orders: []int{1}, writer: "parquet-cpp-arrow version 4.0.0", want: true},
		"old decimal":        {leaf: decimal, orders: []int{1}, writer: "parquet-cpp version 1.5.1-SNAPSHOT"},
	} {
		p := footerParser{File: File{Schema: &Schema{Leaves: []*Node{&c.leaf}}}, orders: c.orders, writer: c.writer}
		if got := p.isOrdered(&c.leaf, c.legacy); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func group(name string, repetition int32, logical Logical, children int) *element {
	return &element{name: name, repetition: repetition, childCount: children, Annotation: Annotation{Logical: logical}}
}

func integer(name string, repetition int32) *element {
	return &element{name: name, repetition: repetition, physical: Int32, isTyped: true}
}

// The cases are the specification's rules for backward compatibility.
func TestOlderListsAndMaps(t *testing.T) {
	list := func() *element { return group("l", optional, LogicalList, 1) }
	for _, c := range []struct {
		want     string
		elements []*element
	}{
		{"INTEGER[]", []*element{list(), group("bag", repeated, 0, 1), integer("e", optional)}},
		{"INTEGER[]", []*element{list(), integer("e", repeated)}},
		{"INTEGER[]", []*element{integer("l", repeated)}},
		{"STRUCT(a INTEGER, b INTEGER)[]", []*element{list(), group("e", repeated, 0, 2), integer("a", required), integer("b", required)}},
		{"STRUCT(a INTEGER)[]", []*element{list(), group("array", repeated, 0, 1), integer("a", required)}},
		{"STRUCT(a INTEGER)[]", []*element{list(), group("l_tuple", repeated, 0, 1), integer("a", required)}},
		{"INTEGER[][]", []*element{list(), group("array", repeated, LogicalList, 1), integer("array", repeated)}},
		{"MAP(INTEGER, INTEGER)", []*element{group("m", optional, LogicalMap, 1), group("map", repeated, LogicalMap, 2), integer("k", optional), integer("v", optional)}},
	} {
		schema, err := newSchema(append([]*element{group("root", required, 0, 1)}, c.elements...))
		if err != nil {
			t.Fatal(err)
		}
		if got := schema.Root.Children[0].Type.String(); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestNestingIsLimited(t *testing.T) {
	var elements []*element
	for range 100_000 {
		elements = append(elements, group("g", optional, 0, 1))
	}
	if _, err := newSchema(append(elements, integer("x", required))); fault.KindOf(err) != fault.Unsupported {
		t.Errorf("got %v", err)
	}
}
