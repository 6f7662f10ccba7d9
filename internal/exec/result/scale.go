package result

import "flightd/internal/vector"

const (
	// offsetBytes is what Arrow spends on each string, list or map besides its contents.
	offsetBytes = 4
	// mostRemembered is how many dictionaries a scale knows at a time.
	mostRemembered = 256
	// entriesPerCode is how much longer than a batch a dictionary may be for a
	// pass over it to pay.
	entriesPerCode = 16
)

// scale tells how large rows would be once packed. The zero value is ready.
type scale struct {
	// rough counts each string of a dictionary as its longest. That is an upper
	// bound, and nearly free.
	rough   bool
	longest map[uint64]int // by dictionary ID
}

// exceeds reports whether a batch would take more than about so many bytes.
func (s *scale) exceeds(batch *vector.Batch, limit int) bool {
	if s.rough = true; s.columns(batch.Columns, 0, batch.Len) <= limit {
		return false
	}
	s.rough = false
	return s.columns(batch.Columns, 0, batch.Len) > limit
}

func (s *scale) columns(columns []*vector.Vector, first, n int) (size int) {
	for _, column := range columns {
		size += s.rows(column, first, n)
	}
	return size
}

func (s *scale) rows(v *vector.Vector, first, n int) (size int) {
	layout := v.Type.Layout()
	switch {
	case n == 0 || layout < vector.LayoutView:
		return n * v.Type.Width()
	case v.Form == vector.Constant:
		return n * s.values(v, 0, 1)
	case v.Form == vector.Flat:
		return s.values(v, first, n)
	case layout == vector.LayoutView:
		return offsetBytes*n + s.entries(v.Dict, v.Codes[first:first+n])
	}
	for _, code := range v.Codes[first : first+n] {
		size += s.values(v.Dict, int(code), 1)
	}
	return size
}

func (s *scale) entries(dict *vector.Vector, codes []uint32) (size int) {
	views := vector.Values[vector.View](dict)
	longest, known := s.longest[dict.ID]
	if !known && dict.ID != 0 && dict.Len <= entriesPerCode*len(codes) {
		for entry := range dict.Len {
			longest = max(longest, lengthAt(views, dict.Valid, entry))
		}
		if s.longest == nil || len(s.longest) == mostRemembered {
			s.longest = map[uint64]int{}
		}
		s.longest[dict.ID], known = longest, true
	}
	if known && s.rough {
		return longest * len(codes)
	}
	for _, code := range codes {
		size += lengthAt(views, dict.Valid, int(code))
	}
	return size
}

func lengthAt(views []vector.View, valid vector.Bitmap, i int) int {
	if valid == nil {
		return int(views[i].Len)
	}
	return int(views[i].Len) & -int(valid[i>>6]>>(i&63)&1)
}

// values weighs each run of values that are not NULL.
func (s *scale) values(v *vector.Vector, first, n int) int {
	size, end := offsetBytes*n, first+n
	switch {
	case v.Valid == nil:
	case v.Type.Layout() == vector.LayoutView:
		views := vector.Values[vector.View](v)
		for ; first < end; first++ {
			size += lengthAt(views, v.Valid, first)
		}
	default:
		for row := first; row < end; row++ {
			if !v.Valid.Get(row) {
				size += s.run(v, first, row)
				first = row + 1
			}
		}
	}
	return size + s.run(v, first, end)
}

func (s *scale) run(v *vector.Vector, from, to int) (size int) {
	switch v.Type.Layout() {
	case vector.LayoutView:
		views := vector.Values[vector.View](v)[from:to]
		for i := range views {
			size += int(views[i].Len)
		}
	case vector.LayoutSpan:
		var joined vector.Span
		for _, span := range vector.Values[vector.Span](v)[from:to] {
			if span.Offset != joined.End() {
				size += s.columns(v.Children, int(joined.Offset), int(joined.Len))
				joined = vector.Span{Offset: span.Offset}
			}
			joined.Len += span.Len
		}
		size += s.columns(v.Children, int(joined.Offset), int(joined.Len))
	default:
		size = s.columns(v.Children, from, to-from)
	}
	return size
}
