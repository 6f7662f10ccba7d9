package kernel

import "flightd/internal/vector"

// Elements lists the elements of a vector's lists or maps. A vector's children
// may hold others too, which no function may be shown.
type Elements struct {
	Rows   []int32       // in the children
	Owners []int32       // the row that each belongs to
	Spans  []vector.Span // of each row, in Rows; empty for NULL
}

// List fills e from a flat vector.
func (e *Elements) List(v *vector.Vector) error {
	e.Spans = vector.Resized(e.Spans, v.Len)
	spans, total := vector.Values[vector.Span](v), 0
	for i, span := range spans {
		if v.Valid != nil && !v.Valid.Get(i) {
			span.Len = 0
		}
		e.Spans[i] = vector.Span{Offset: int32(total), Len: span.Len}
		total += int(span.Len)
	}
	if total > max(MaxElements, v.Children[0].Len) {
		return TooLarge("a function of lists")
	}
	e.Rows, e.Owners = vector.Resized(e.Rows, total), vector.Resized(e.Owners, total)
	for i, span := range e.Spans {
		for j := range span.Len {
			e.Rows[span.Offset+j], e.Owners[span.Offset+j] = spans[i].Offset+j, int32(i)
		}
	}
	return nil
}

// SliceRange turns the bounds of x[first:last], which count from 1 or from -1
// backwards, into a range from 0 within count items.
func SliceRange(count, first, last int64) (from, to int64) {
	if from = first - 1; first < 0 {
		from = count + first
	}
	if to = last; last < 0 {
		to = count + last + 1
	}
	from = max(0, min(from, count))
	return from, max(from, min(to, count))
}

// Lists prepares a function that appends its list's elements to a vector.
func Lists(f func(r *Row, elements *vector.Vector)) Prepare {
	return func(site *Site) (Func, error) {
		return Each(site, func(r *Row, out *vector.Vector) {
			elements := out.Children[0]
			first := elements.Len
			f(r, elements)
			vector.Values[vector.Span](out)[r.Index] = vector.Span{Offset: int32(first), Len: int32(elements.Len - first)}
			if r.Holds(int64(elements.Len)) {
				r.Keeps(elements)
			}
		}), nil
	}
}
