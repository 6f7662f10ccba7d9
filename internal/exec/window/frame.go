package window

import (
	"context"
	"sort"

	"flightd/internal/fault"
	"flightd/internal/function/kernel"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// frames returns each row's frame, before any exclusion.
func (c *Calculator) frames(ctx context.Context, frame plan.Frame) ([]span, error) {
	start, err := c.edge(ctx, frame.Unit, frame.Start, false)
	if err != nil {
		return nil, err
	}
	end, err := c.edge(ctx, frame.Unit, frame.End, true)
	if err != nil {
		return nil, err
	}
	frames := make([]span, c.rows.Len)
	for row := range frames {
		if row%vector.BatchRows == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		frames[row].start = start(row)
		frames[row].end = max(frames[row].start, end(row))
	}
	return frames, nil
}

// edge returns the function that finds where a row's frame starts or ends.
func (c *Calculator) edge(ctx context.Context, unit plan.FrameUnit, bound plan.Bound, isEnd bool) (func(row int) int32, error) {
	side := func(s span) int32 {
		if isEnd {
			return s.end
		}
		return s.start
	}
	switch {
	case bound.Kind == plan.Unbounded:
		return func(row int) int32 { return side(c.partitions.around(row)) }, nil
	case bound.Kind == plan.CurrentRow && unit == plan.FrameRows:
		return func(row int) int32 { return side(span{int32(row), int32(row + 1)}) }, nil
	case bound.Kind == plan.CurrentRow:
		return func(row int) int32 { return side(c.peers.around(row)) }, nil
	}
	values, err := c.evaluate(ctx, bound.Value)
	if err != nil {
		return nil, err
	}
	direction := 1
	if bound.Kind == plan.Preceding {
		direction = -1
	}
	if unit == plan.FrameRange {
		return c.rangeEdge(values, direction, int(side(span{0, 1})))
	}
	for row := range values.Len {
		if values.IsNull(row) || kernel.At[int64](values, row) < 0 {
			return nil, fault.Invalidf("a window frame's offset must not be NULL or negative, and is %s", values.Value(row))
		}
	}
	return func(row int) int32 {
		partition := c.partitions.around(row)
		steps := direction*int(min(kernel.At[int64](values, row), int64(c.rows.Len))) + int(side(span{0, 1}))
		position := row + steps
		if unit == plan.FrameGroups {
			position = int(c.peers.starts[min(max(int(c.peers.index[row])+steps, 0), len(c.peers.starts)-1)])
		}
		return int32(min(max(position, int(partition.start)), int(partition.end)))
	}, nil
}

// rangeEdge finds the first row whose key compares with the bound as at least
// threshold: 0 for a frame's start, and 1 for its end.
func (c *Calculator) rangeEdge(bounds *vector.Vector, direction, threshold int) (func(row int) int32, error) {
	key, order := c.order[0], c.node.Order[0]
	compare := func(keyRow, boundRow int) int { return order.Compare(key, keyRow, bounds, boundRow) }
	for row := range key.Len {
		if key.IsNull(row) != bounds.IsNull(row) || compare(row, row) == direction {
			return nil, fault.Invalidf("a window frame's offset must not be NULL or negative: it leads from %s to %s", key.Value(row), bounds.Value(row))
		}
	}
	return func(row int) int32 {
		partition := c.partitions.around(row)
		return partition.start + int32(sort.Search(partition.len(), func(i int) bool {
			return compare(int(partition.start)+i, row) >= threshold
		}))
	}, nil
}

// pieces are the parts of a frame that its exclusion leaves, in order.
type pieces [3]span

func (c *Calculator) cut(frame span, row int, exclude plan.Exclusion) pieces {
	if exclude == plan.ExcludeNothing {
		return pieces{frame}
	}
	current := span{int32(row), int32(row + 1)}
	hole, kept := c.peers.around(row), span{}
	if exclude == plan.ExcludeCurrentRow {
		hole = current
	} else if exclude == plan.ExcludeTies && frame.start <= current.start && current.end <= frame.end {
		kept = current
	}
	return pieces{{frame.start, min(frame.end, hole.start)}, kept, {max(frame.start, hole.end), frame.end}}
}
