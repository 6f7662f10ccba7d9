package window

import (
	"context"
	"math/bits"
	"slices"

	"flightd/internal/function/aggregate"
	"flightd/internal/vector"
)

// slide computes quantiles by moving from frame to frame, so that a row costs
// a logarithm when it enters and when it leaves.
func (a *aggregation) slide(ctx context.Context, results *vector.Vector, frames []pieces, quantiles func(aggregate.Ranked) vector.Value) error {
	values := a.args.Columns[0].Flatten(&vector.Vector{})
	set := newRankedSet(values, a.included)
	nth := func(rank int) vector.Value { return values.Value(int(set.nth(rank))) }
	var previous pieces
	for i, frame := range frames {
		if i%vector.BatchRows == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		for p, piece := range frame {
			set.addDifference(previous[p], piece, -1)
			set.addDifference(piece, previous[p], +1)
		}
		if previous = frame; set.len == 0 {
			results.AppendNulls(1)
		} else {
			results.AppendValue(quantiles(aggregate.Ranked{Len: set.len, Nth: nth}))
		}
	}
	return nil
}

// rankedSet is a set of rows that finds its nth least value: a Fenwick tree of
// counts over the rows in order of value.
type rankedSet struct {
	sorted []int32
	place  []int32 // by row: its position in sorted from 1, or 0 if it never counts
	counts []int32
	len    int
}

func newRankedSet(values *vector.Vector, included []bool) *rankedSet {
	s := &rankedSet{place: make([]int32, values.Len)}
	for row := range values.Len {
		if !values.IsNull(row) && (included == nil || included[row]) {
			s.sorted = append(s.sorted, int32(row))
		}
	}
	slices.SortFunc(s.sorted, aggregate.Comparer(values))
	for i, row := range s.sorted {
		s.place[row] = int32(i + 1)
	}
	s.counts = make([]int32, len(s.sorted)+1)
	return s
}

// addDifference adds or removes the rows that are in a and not in b.
func (s *rankedSet) addDifference(a, b span, change int32) {
	if b.len() == 0 {
		b = span{}
	}
	for _, part := range [...]span{{a.start, min(a.end, b.start)}, {max(a.start, b.end), a.end}} {
		for row := part.start; row < part.end; row++ {
			if s.place[row] == 0 {
				continue
			}
			s.len += int(change)
			for i := int(s.place[row]); i < len(s.counts); i += i & -i {
				s.counts[i] += change
			}
		}
	}
}

func (s *rankedSet) nth(rank int) int32 {
	position := 0
	for step := 1 << bits.Len(uint(len(s.sorted))); step > 0; step /= 2 {
		if next := position + step; next < len(s.counts) && int(s.counts[next]) <= rank {
			position, rank = next, rank-int(s.counts[next])
		}
	}
	return s.sorted[position]
}
