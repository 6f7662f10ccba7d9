package reader

import (
	"cmp"
	"slices"

	"flightd/reader/internal/column"
	"flightd/reader/internal/nest"
)

// A row group is split into parts of about so many bytes, uncompressed. Where
// cores would be left idle it is split further, down to the smallest.
var partSizes = struct{ usual, smallest int64 }{12 << 20, 1 << 20}

// usefulIndex is the size above which a remote row group is only split if it has
// an offset index: else each part would fetch all that lies before it.
const usefulIndex = 32 << 20

// span is the rows of a group from first to end.
type span struct{ first, end int64 }

// countParts returns how many parts to make of a row group of some size, which
// has so many before and after it in the scan.
func countParts(size int64, lanes, before, after int) int64 {
	const mostParts = 1 << 12
	// A short scan wants two parts for each lane. In a long one, the groups that
	// are left over after the last full round are shared out.
	total, shares := before+1+after, 1
	if total < 2*lanes {
		shares = min((2*lanes+total-1)/total, lanes)
	} else if leftOver := total % lanes; after < leftOver {
		shares = (lanes + leftOver - 1) / leftOver
	}
	each := max((size/int64(shares)+partSizes.usual/2)/partSizes.usual, 1)
	return max(min(each*int64(shares), size/partSizes.smallest, mostParts), 1)
}

// spansOf returns the rows of one part. The parts have about as many rows each,
// and meet where the largest leaf begins a page.
func (g *group) spansOf(part int) []span {
	if g.parts == 1 {
		return g.spans
	}
	return intersect(g.spans, []span{{g.cut(part), g.cut(part + 1)}})
}

// cut returns the first row of a part.
func (g *group) cut(part int) int64 {
	if part == 0 {
		return 0
	}
	skipped, row := int64(float64(rowsIn(g.spans))*float64(part)/float64(g.parts)), g.meta.Rows
	for _, s := range g.spans {
		if part < g.parts && skipped < s.end-s.first {
			row = s.first + skipped
			break
		}
		skipped -= s.end - s.first
	}
	var largest *column.Chunk
	for leaf, c := range g.Chunks {
		if g.needs[leaf] != nest.Never && (largest == nil || c.Meta.Length > largest.Meta.Length) {
			largest = c
		}
	}
	if row == g.meta.Rows || largest == nil || len(largest.Index) < g.parts {
		return row
	}
	page := largest.Index[largest.Index.PageOf(row)]
	if row-page.FirstRow <= page.EndRow-row {
		return page.FirstRow
	}
	return page.EndRow
}

func rowsIn(spans []span) (rows int64) {
	for _, s := range spans {
		rows += s.end - s.first
	}
	return rows
}

// union returns the rows of either of two ascending lists of spans.
func union(a, b []span) (either []span) {
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(s, t span) int { return cmp.Compare(s.first, t.first) })
	for _, s := range all {
		either = extend(either, s)
	}
	return either
}

// extend adds a span that begins no earlier than the others.
func extend(spans []span, s span) []span {
	if n := len(spans); n > 0 && spans[n-1].end >= s.first {
		spans[n-1].end = max(spans[n-1].end, s.end)
		return spans
	}
	return append(spans, s)
}

// intersect returns the rows that two ascending lists of spans share.
func intersect(a, b []span) (both []span) {
	for len(a) > 0 && len(b) > 0 {
		if s := (span{max(a[0].first, b[0].first), min(a[0].end, b[0].end)}); s.first < s.end {
			both = append(both, s)
		}
		if a[0].end < b[0].end {
			a = a[1:]
		} else {
			b = b[1:]
		}
	}
	return both
}
