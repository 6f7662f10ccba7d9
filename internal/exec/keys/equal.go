package keys

import (
	"bytes"
	"slices"

	"flightd/internal/exec/table"
	"flightd/internal/vector"
)

// pairs are rows of two vectors to compare. Each pair belongs to an owner,
// which differs if any of its pairs does.
type pairs struct{ a, b, owners []int32 }

func (p *pairs) reset() { p.a, p.b, p.owners = p.a[:0], p.b[:0], p.owners[:0] }

func (p *pairs) add(a, b, owner int32) {
	p.a, p.b, p.owners = append(p.a, a), append(p.b, b), append(p.owners, owner)
}

// comparer finds unequal values. It has a successor for each level of nesting.
type comparer struct {
	aPositions, bPositions []int32
	aWords, bWords         Integers
	present, elements      pairs
	views                  []vector.View
	inner                  *comparer
}

// compare sets differs[owner] for each unequal pair of the given columns.
func (c *comparer) compare(a, b []*vector.Vector, p pairs, differs []bool) {
	for i := range a {
		c.compareColumn(a[i], b[i], p, differs)
	}
}

func (c *comparer) compareColumn(a, b *vector.Vector, p pairs, differs []bool) {
	a, p.a = locate(a, p.a, &c.aPositions)
	b, p.b = locate(b, p.b, &c.bPositions)
	if a.Valid != nil || b.Valid != nil {
		p = c.compareNulls(a.Valid, b.Valid, p, differs)
	}
	switch a.Type.Layout() {
	case vector.LayoutInt64, vector.LayoutUint64:
		compareValues(vector.Values[int64](a), vector.Values[int64](b), p, differs)
	case vector.LayoutInt32, vector.LayoutUint32:
		compareValues(vector.Values[int32](a), vector.Values[int32](b), p, differs)
	case vector.LayoutInt128:
		compareValues(vector.Values[vector.Int128](a), vector.Values[vector.Int128](b), p, differs)
	case vector.LayoutView:
		c.compareStrings(a, b, p, differs)
	case vector.LayoutSpan, vector.LayoutStruct:
		c.compareNested(a, b, p, differs)
	case vector.LayoutInterval:
		for i, owner := range p.owners {
			differs[owner] = differs[owner] || vector.Compare(a, int(p.a[i]), b, int(p.b[i])) != 0
		}
	default:
		all := vector.Rows(len(p.owners))
		compareValues(c.aWords.Of(a, p.a), c.bWords.Of(b, p.b), pairs{all, all, p.owners}, differs)
	}
}

// compareNulls settles the pairs that hold a NULL, and returns the others.
func (c *comparer) compareNulls(a, b vector.Bitmap, p pairs, differs []bool) pairs {
	if allSet(a, p.a) && allSet(b, p.b) {
		return p
	}
	c.present.reset()
	for i, owner := range p.owners {
		hasA, hasB := a == nil || a.Get(int(p.a[i])), b == nil || b.Get(int(p.b[i]))
		if hasA != hasB {
			differs[owner] = true
		} else if hasA {
			c.present.add(p.a[i], p.b[i], owner)
		}
	}
	return c.present
}

func allSet(valid vector.Bitmap, rows []int32) bool {
	return valid == nil || !slices.ContainsFunc(rows, func(row int32) bool { return !valid.Get(int(row)) })
}

func compareValues[T comparable](a, b []T, p pairs, differs []bool) {
	bRows := p.b[:len(p.a)]
	for i, row := range p.a {
		if a[row] != b[bRows[i]] {
			differs[p.owners[i]] = true
		}
	}
}

func (c *comparer) compareStrings(a, b *vector.Vector, p pairs, differs []bool) {
	c.views = vector.Resized(c.views, len(p.b))
	vector.Gather(c.views, vector.Values[vector.View](b), p.b)
	table.Warm(c.views, b.Buffers)
	aViews, bViews := vector.Values[vector.View](a), c.views[:len(p.a)]
	for i, row := range p.a {
		x, y := &aViews[row], &bViews[i]
		if x.Len <= vector.MaxInline && *x == *y {
			continue
		}
		if !bytes.Equal(x.Bytes(a.Buffers), y.Bytes(b.Buffers)) {
			differs[p.owners[i]] = true
		}
	}
}

func (c *comparer) compareNested(a, b *vector.Vector, p pairs, differs []bool) {
	c.elements.reset()
	for i, owner := range p.owners {
		x, y := span(a, p.a[i]), span(b, p.b[i])
		if x.Len != y.Len {
			differs[owner] = true
			continue
		}
		for element := range x.Len {
			c.elements.add(x.Offset+element, y.Offset+element, owner)
		}
	}
	if c.inner == nil {
		c.inner = &comparer{}
	}
	c.inner.compare(a.Children, b.Children, c.elements, differs)
}
