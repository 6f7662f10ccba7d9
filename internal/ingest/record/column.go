package record

import (
	"strings"

	"flightd/internal/function/calendar"
	"flightd/internal/names"
	"flightd/internal/vector"
)

// Column collects the values of a field, or of a part of one. A row is NULL
// until it is set, so a missing field costs no work.
type Column struct {
	Type *vector.Type
	// Need is nil for a column that is not decoded, and then has no rows.
	Need *Need
	// Children match Type.Fields.
	Children []*Column
	// Elements is the number of rows that a list's or map's children have.
	Elements int

	// These are the rows, as each layout that has a fast path.
	Ints  []int64
	Views []vector.View
	Spans []vector.Span
	Valid vector.Bitmap

	assembler *Assembler
	parent    *Column
	name      string
	byName    map[string]*Column
	// The rows that the column and a list's or map's children have room for.
	capacity, capacityOfElements int
	// values holds the rows and copied strings, and out shows them.
	values, out vector.Vector
	shown       []*vector.Vector
	cast        func(text string, out *vector.Vector, row int) bool
	clock       *calendar.Clock
}

func (a *Assembler) newColumn(parent *Column, field vector.Field, need *Need) *Column {
	c := &Column{Type: field.Type, Need: need, assembler: a, parent: parent, name: field.Name}
	if need == nil {
		return c
	}
	for i, part := range c.Type.Fields {
		partNeed := need.Elements()
		if c.Type.Kind == vector.KindStruct {
			partNeed = need.Field(part.Name)
		} else if c.Type.Kind == vector.KindMap && i == 0 {
			partNeed = Everything
		}
		c.Children = append(c.Children, a.newColumn(c, part, partNeed))
	}
	return c
}

// Find returns a struct's field in any letter case, or nil.
func (c *Column) Find(name []byte) *Column {
	if c.byName == nil {
		c.byName = make(map[string]*Column, 2*len(c.Children))
		for _, child := range c.Children {
			c.byName[strings.ToLower(child.name)] = child
		}
		for _, child := range c.Children {
			c.byName[child.name] = child
		}
	}
	if child := c.byName[string(name)]; child != nil {
		return child
	}
	return c.byName[strings.ToLower(string(name))]
}

// Path spells the column for a message, such as items[].sku.
func (c *Column) Path() string {
	switch {
	case c.parent == nil:
		return ""
	case c.parent.Type.Kind != vector.KindStruct:
		return c.parent.Path() + "[]"
	}
	return c.parent.PathTo(c.name)
}

// PathTo spells a field of a struct.
func (c *Column) PathTo(name string) string {
	return strings.TrimPrefix(c.Path()+"."+names.Quote(shortened(name)), ".")
}

// NextElement adds a row to the children of a list or map. It is negative if
// the record has grown past MaxDecodedBytes.
func (c *Column) NextElement() int {
	row := c.Elements
	if row == c.capacityOfElements && !c.growElements() {
		return -1
	}
	c.Elements++
	return row
}

const firstCapacity = 256

func (c *Column) growElements() bool {
	capacity := max(firstCapacity, 2*c.capacityOfElements)
	growth := 0
	for _, child := range c.Children {
		growth += (capacity - c.capacityOfElements) * child.rowWidth()
	}
	if c.assembler.allocated+growth > MaxDecodedBytes {
		return false
	}
	c.assembler.allocated += growth
	c.capacityOfElements = capacity
	for _, child := range c.Children {
		child.grow(capacity)
	}
	return true
}

// rowWidth is the bytes that grow takes for a row.
func (c *Column) rowWidth() int {
	if c.Need == nil {
		return 0
	}
	width := 1 + c.Type.Width()
	if c.Type.Kind == vector.KindStruct {
		for _, child := range c.Children {
			width += child.rowWidth()
		}
	}
	return width
}

func (c *Column) grow(capacity int) {
	if c.Need == nil {
		return
	}
	c.Valid = append(c.Valid, make(vector.Bitmap, vector.Words(capacity)-len(c.Valid))...)
	if c.Type.Kind == vector.KindStruct {
		for _, child := range c.Children {
			child.grow(capacity)
		}
	} else {
		c.values.Extend(capacity - c.capacity)
		c.Ints, c.Views, c.Spans = vector.Values[int64](&c.values), vector.Values[vector.View](&c.values), vector.Values[vector.Span](&c.values)
	}
	c.capacity = capacity
}

// reset makes every row NULL, and lets views point into text as buffer 0.
func (c *Column) reset(text []byte) {
	if c.Need == nil {
		return
	}
	clear(c.Valid)
	c.Elements = 0
	for _, child := range c.Children {
		child.reset(text)
	}
	switch c.Type.Layout() {
	case vector.LayoutStruct:
	case vector.LayoutSpan:
		c.values.Reset(vector.Int64, c.capacity)
	default:
		c.values.Reset(c.Type, c.capacity)
		c.values.AddBuffer(text)
	}
}

// show returns the first rows, until the next reset.
func (c *Column) show(rows int) *vector.Vector {
	out := &c.out
	switch {
	case rows == 0:
		out.Reset(c.Type, 0)
		return out
	case c.Need == nil:
		out.ResetConstant(vector.NullValue(c.Type), rows)
		return out
	}
	out.Type, out.Form, out.Len, out.Valid = c.Type, vector.Flat, rows, nil
	out.Data, out.Buffers = c.values.Data[:rows*c.Type.Width()], c.values.Buffers
	if c.Valid.Count(rows) < rows {
		out.Valid = c.Valid[:vector.Words(rows)]
	}
	if c.Type.Kind != vector.KindStruct {
		rows = c.Elements
	}
	c.shown = c.shown[:0]
	for _, child := range c.Children {
		c.shown = append(c.shown, child.show(rows))
	}
	out.Children = c.shown
	return out
}
