package table

import "flightd/internal/vector"

// Weigh returns about how many bytes a copy of n rows from first on would take.
func Weigh(batch *vector.Batch, first, n int) int {
	size := 0
	for _, column := range batch.Columns {
		size += weigh(column, first, n)
	}
	return size
}

// offsetBytes is what Arrow spends on each string, list or map besides its contents.
const offsetBytes = 4

func weigh(v *vector.Vector, first, n int) int {
	layout := v.Type.Layout()
	switch {
	case n == 0 || layout < vector.LayoutView:
		return n * v.Type.Width()
	case v.Form == vector.Constant:
		return n * weighValues(v, 0, 1)
	case v.Form == vector.Flat:
		return weighValues(v, first, n)
	case layout == vector.LayoutView:
		return weighCodes(v.Dict, v.Codes[first:first+n])
	}
	size := 0
	for _, code := range v.Codes[first : first+n] {
		size += weighValues(v.Dict, int(code), 1)
	}
	return size
}

func weighCodes(dict *vector.Vector, codes []uint32) int {
	size, views := offsetBytes*len(codes), vector.Values[vector.View](dict)
	if dict.Valid == nil {
		for _, code := range codes {
			size += int(views[code].Len)
		}
		return size
	}
	for _, code := range codes {
		size += int(views[code].Len) & -int(dict.Valid[code>>6]>>(code&63)&1)
	}
	return size
}

// weighValues weighs each run of values that are not NULL.
func weighValues(v *vector.Vector, first, n int) int {
	size, end := offsetBytes*n, first+n
	if v.Valid == nil {
		return size + weighRun(v, first, end)
	}
	if v.Type.Layout() == vector.LayoutView {
		for i, view := range vector.Values[vector.View](v)[first:end] {
			size += int(view.Len) & -int(v.Valid[(first+i)>>6]>>((first+i)&63)&1)
		}
		return size
	}
	for row := first; row < end; row++ {
		if !v.Valid.Get(row) {
			size += weighRun(v, first, row)
			first = row + 1
		}
	}
	return size + weighRun(v, first, end)
}

func weighRun(v *vector.Vector, from, to int) int {
	size := 0
	switch v.Type.Layout() {
	case vector.LayoutView:
		for _, view := range vector.Values[vector.View](v)[from:to] {
			size += int(view.Len)
		}
	case vector.LayoutSpan:
		var joined vector.Span
		for _, span := range vector.Values[vector.Span](v)[from:to] {
			if span.Offset != joined.End() {
				size += weighChildren(v, joined)
				joined = vector.Span{Offset: span.Offset}
			}
			joined.Len += span.Len
		}
		size += weighChildren(v, joined)
	default:
		size = weighChildren(v, vector.Span{Offset: int32(from), Len: int32(to - from)})
	}
	return size
}

func weighChildren(v *vector.Vector, span vector.Span) int {
	return Weigh(&vector.Batch{Columns: v.Children}, int(span.Offset), int(span.Len))
}
