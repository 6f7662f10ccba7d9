package nest

import (
	"math"
	"slices"

	"flightd/internal/fault"
	"flightd/internal/vector"
	"flightd/reader/internal/column"
)

// extents finds where lists or maps begin and end.
type extents struct {
	*field
	leader       *column.Cursor
	spans        []vector.Span
	bounds, ends column.Items
}

// measure gives each list the range of its elements, numbered from the base
// that it returns. An empty or NULL list has one, which stands for none.
func (e *extents) measure(lists column.Items, spans []vector.Span) (base int64, err error) {
	bounds := e.bounds.At[:0]
	for i, list := range lists.At {
		if i == 0 || list != lists.At[i-1]+1 {
			bounds = append(bounds, list)
		}
		bounds = append(bounds, list+1)
	}
	e.bounds = column.Items{Base: lists.Base, At: bounds}
	if err := e.leader.Edges(e.node.Depth, e.bounds, &e.ends); err != nil {
		return 0, err
	}
	edge := 0
	for i, list := range lists.At {
		if bounds[edge] != list {
			edge++
		}
		spans[i] = vector.Span{Offset: e.ends.At[edge], Len: e.ends.At[edge+1] - e.ends.At[edge]}
		edge++
	}
	return e.ends.Base, nil
}

// shape reads the elements that keep the same parts.
type shape struct {
	kept     *kept
	parts    nodes
	out      vector.Vector
	elements []int32
}

// listNode reads lists or maps: whole, or only some parts of some elements.
type listNode struct {
	extents
	env *column.Env
	out *vector.Vector

	// longest is how many elements of each list are kept. If it is zero, those
	// are kept that the search finds.
	longest int32
	search  *search // nil if no key is named
	// isCounted says that only the lengths are wanted, and no element is read.
	isCounted bool

	// Elements have the first shape, unless their key or index names another.
	shapes       []*shape
	shapeOfKey   []int32
	shapeOfIndex map[int32]int32

	elements, shapeOf []int32
	joined, entries   vector.Vector
}

func (n *listNode) read(lists column.Items) error {
	if err := n.env.Claim(int64(len(lists.At) * n.typ.Width())); err != nil {
		return err
	}
	n.out.Reset(n.typ, len(lists.At))
	spans := vector.Values[vector.Span](n.out)
	if err := n.leader.Undefined(n.node.Depth, lists, n.node.Defined, n.out.SetNull); err != nil {
		return err
	}
	hits := &column.Hits{}
	var err error
	if n.search != nil {
		if hits, err = n.search.find(lists); err != nil {
			return err
		}
	}
	elements := hits.Slots
	if n.longest == 0 {
		spansOfHits(spans, hits.Maps)
	} else if elements, err = n.list(lists, spans); err != nil {
		return err
	}
	if n.isCounted || len(elements.At) == 0 {
		return nil
	}
	entries, err := n.readElements(elements, spans, hits)
	if err != nil {
		return err
	}
	if n.typ.Kind == vector.KindList {
		n.out.Children[0] = entries
		return nil
	}
	copy(n.out.Children, entries.Children)
	return n.checkKeys(spans)
}

func spansOfHits(spans []vector.Span, owners []int32) {
	clear(spans)
	for _, owner := range owners {
		spans[owner].Len++
	}
	for i := 1; i < len(spans); i++ {
		spans[i].Offset = spans[i-1].End()
	}
}

// list returns the elements that are kept, and their spans, without gaps.
func (n *listNode) list(lists column.Items, spans []vector.Span) (column.Items, error) {
	base, err := n.measure(lists, spans)
	if err == nil {
		err = n.leader.Undefined(n.node.Depth, lists, n.node.Defined+1, func(i int) { spans[i].Len = 0 })
	}
	if err != nil || n.isCounted {
		return column.Items{}, err
	}
	first, total := spans[0].Offset, int32(0)
	for i := range spans {
		spans[i].Len = min(spans[i].Len, n.longest)
		total += spans[i].Len
	}
	if err := n.env.Claim(4 * int64(total)); err != nil {
		return column.Items{}, err
	}
	elements := n.env.Counting(int(total))
	if spans[len(spans)-1].End()-first != total {
		n.elements = vector.Resized(n.elements, int(total))
		elements = n.elements
		listElements(elements, spans, first)
	}
	next := int32(0)
	for i := range spans {
		spans[i].Offset, next = next, next+spans[i].Len
	}
	isComplete := n.longest == math.MaxInt32 && (lists.IsComplete || lists.IsDense())
	return column.Items{Base: base + int64(first), At: elements, IsComplete: isComplete}, nil
}

func listElements(elements []int32, spans []vector.Span, first int32) {
	for _, span := range spans {
		for i := range elements[:span.Len] {
			elements[i] = span.Offset - first + int32(i)
		}
		elements = elements[span.Len:]
	}
}

// readElements reads each shape's elements, and puts them back in order.
func (n *listNode) readElements(elements column.Items, spans []vector.Span, hits *column.Hits) (*vector.Vector, error) {
	if only := n.shapes[0]; len(n.shapes) == 1 {
		return &only.out, only.parts.read(elements)
	}
	n.assignShapes(elements, spans, hits)
	n.joined.Reset(n.children[0].typ, 0)
	next := make([]int32, len(n.shapes))
	for i, s := range n.shapes {
		if next[i] = int32(n.joined.Len); len(s.elements) > 0 {
			if err := s.parts.read(column.Items{Base: elements.Base, At: s.elements}); err != nil {
				return nil, err
			}
			n.joined.Append(&s.out, n.env.Counting(s.out.Len))
		}
	}
	rows := n.shapeOf
	for i, s := range n.shapeOf {
		rows[i] = next[s]
		next[s]++
	}
	n.entries.Take(&n.joined, rows)
	return &n.entries, nil
}

func (n *listNode) assignShapes(elements column.Items, spans []vector.Span, hits *column.Hits) {
	n.shapeOf = vector.Resized(n.shapeOf, len(elements.At))
	clear(n.shapeOf)
	for i, slot := range hits.Slots.At {
		if at, ok := slices.BinarySearch(elements.At, int32(hits.Slots.Base+int64(slot)-elements.Base)); ok {
			n.shapeOf[at] = n.shapeOfKey[hits.Keys[i]]
		}
	}
	for index, s := range n.shapeOfIndex {
		for _, span := range spans {
			if index <= span.Len {
				n.shapeOf[span.Offset+index-1] = s
			}
		}
	}
	for _, s := range n.shapes {
		s.elements = s.elements[:0]
	}
	for i, s := range n.shapeOf {
		n.shapes[s].elements = append(n.shapes[s].elements, elements.At[i])
	}
}

// checkKeys refuses a NULL key, which the optional keys of some writers allow.
func (n *listNode) checkKeys(spans []vector.Span) error {
	entry, keys := n.node.Children[0], n.out.Children[0]
	if entry.Children[0].Defined == n.node.Defined+1 || !keys.MayHaveNulls() {
		return nil
	}
	for row := range spans[len(spans)-1].End() {
		if keys.IsNull(int(row)) {
			return fault.Corruptf("column %s: a map has a NULL key", n.node.Name)
		}
	}
	return nil
}
