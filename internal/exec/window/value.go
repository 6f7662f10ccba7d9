package window

import (
	"context"

	"flightd/internal/function/kernel"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// noRow is the position of a value that does not exist.
const noRow = -1

// candidates are the rows that a call may pick: all, or with IGNORE NULLS those with a value.
type candidates struct {
	rows   []int32
	before []int32 // by row: how many candidates precede it
}

func candidatesOf(values *vector.Vector, ignoreNulls bool) candidates {
	if !ignoreNulls || !values.MayHaveNulls() {
		return candidates{vector.Rows(values.Len), vector.Rows(values.Len + 1)}
	}
	c := candidates{before: make([]int32, values.Len+1)}
	for row := range values.Len {
		if !values.IsNull(row) {
			c.rows = append(c.rows, int32(row))
		}
		c.before[row+1] = int32(len(c.rows))
	}
	return c
}

// nth counts through the pieces from 1, or from -1 backwards.
func (c candidates) nth(within pieces, n int64) int32 {
	if n < 0 {
		within[0], within[2] = within[2], within[0]
	}
	for _, piece := range within {
		if piece.len() == 0 || n == 0 {
			continue
		}
		rows := c.rows[c.before[piece.start]:c.before[piece.end]]
		switch count := int64(len(rows)); {
		case n > count:
			n -= count
		case n < -count:
			n += count
		case n > 0:
			return rows[n-1]
		default:
			return rows[count+n]
		}
	}
	return noRow
}

// locator says how a value function finds its row.
type locator struct {
	// direction is 1 to count forwards and -1 to count backwards.
	direction int64
	// fromRow counts away from the current row, and not through its frame.
	fromRow bool
}

var locators = map[string]locator{
	"first_value": {direction: 1}, "nth_value": {direction: 1}, "last_value": {direction: -1},
	"lead": {direction: 1, fromRow: true}, "lag": {direction: -1, fromRow: true},
}

// pick computes a function whose arguments are a value, a count and a default.
func (c *Calculator) pick(ctx context.Context, call *plan.WindowCall, args []*vector.Vector, l locator) (_ *vector.Vector, err error) {
	var frames []span
	if !l.fromRow {
		if frames, err = c.frames(ctx, call.Frame); err != nil {
			return nil, err
		}
	}
	// The sources are the values, then a NULL, then the defaults.
	n, sources := c.rows.Len, args[0].Clone()
	sources.AppendNulls(1)
	if len(args) > 2 {
		sources.Append(args[2], vector.Rows(n))
	}
	picked, from := make([]int32, n), candidatesOf(args[0], call.IgnoreNulls)
	for row := range picked {
		count, found := int64(1), int32(noRow)
		if len(args) > 1 {
			count = kernel.At[int64](args[1], row)
		}
		switch {
		case len(args) > 1 && args[1].IsNull(row):
			found = int32(n)
		case l.fromRow:
			found = c.shifted(from, row, count*l.direction)
		case count > 0:
			found = from.nth(c.cut(frames[row], row, call.Frame.Exclude), count*l.direction)
		}
		if picked[row] = found; found == noRow {
			picked[row] = int32(min(n+1+row, sources.Len-1))
		}
	}
	result := &vector.Vector{}
	result.Take(sources, picked)
	return result, c.charge(sources.Size())
}

func (c *Calculator) shifted(from candidates, row int, distance int64) int32 {
	partition := c.partitions.around(row)
	switch {
	case distance > 0:
		return from.nth(pieces{{int32(row + 1), partition.end}}, distance)
	case distance < 0:
		return from.nth(pieces{{partition.start, int32(row)}}, distance)
	}
	return int32(row)
}
