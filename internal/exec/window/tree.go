package window

import (
	"context"
	"slices"

	"flightd/internal/function/aggregate"
	"flightd/internal/vector"
)

// leafRows is how many rows a leaf of the tree covers.
const leafRows = 8

// tree is a segment tree of partial states, which makes a frame cost the
// logarithm of its size. Node i covers nodes 2i and 2i+1; the leaves start at
// node number leaves.
type tree struct {
	states  aggregate.States
	leaves  int
	partial *vector.Batch

	groups []uint32
	nodes  []int32
}

// buildTree leaves a.tree nil if the aggregate keeps its rows, since its states
// would be as large as what they cover.
func (a *aggregation) buildTree(ctx context.Context) error {
	states, err := aggregate.New(a.measure, a.account)
	if err != nil {
		return err
	}
	if aggregate.KeepsRows(states) {
		states.Close()
		return nil
	}
	t := &tree{states: states, leaves: a.args.Len / leafRows, partial: vector.NewBatch(states.PartialTypes())}
	if err := a.fillTree(ctx, t); err != nil {
		t.close()
		return err
	}
	a.tree = t
	return nil
}

func (a *aggregation) fillTree(ctx context.Context, t *tree) error {
	if err := t.states.Grow(2 * t.leaves); err != nil {
		return err
	}
	for leaf := range t.leaves {
		a.queue(t.leaves+leaf, span{int32(leaf * leafRows), int32((leaf + 1) * leafRows)}, 0)
		if len(a.rows) >= vector.BatchRows || leaf == t.leaves-1 {
			if err := a.update(ctx, t.states); err != nil {
				return err
			}
		}
	}
	// Each step fills nodes whose children are all complete.
	for end := t.leaves; end > 1; {
		start := max((end+1)/2, end-vector.BatchRows)
		for node := start; node < end; node++ {
			t.groups, t.nodes = append(t.groups, uint32(node), uint32(node)), append(t.nodes, int32(2*node), int32(2*node+1))
		}
		if err := t.mergeInto(t.states); err != nil {
			return err
		}
		end = start
	}
	return nil
}

func (t *tree) close() {
	if t != nil {
		t.states.Close()
	}
}

// queue notes, from left to right, the fewest nodes that cover some whole leaves.
func (t *tree) queue(group int, rows span) {
	var right [32]int32
	rights, before := right[:0], len(t.nodes)
	for low, high := int32(t.leaves)+rows.start/leafRows, int32(t.leaves)+rows.end/leafRows; low < high; low, high = (low+1)/2, high/2 {
		if low%2 == 1 {
			t.nodes = append(t.nodes, low)
		}
		if high%2 == 1 {
			rights = append(rights, high-1)
		}
	}
	slices.Reverse(rights)
	t.nodes = append(t.nodes, rights...)
	for range len(t.nodes) - before {
		t.groups = append(t.groups, uint32(group))
	}
}

func (t *tree) mergeInto(states aggregate.States) error {
	groups, nodes := t.groups, t.nodes
	t.groups, t.nodes = groups[:0], nodes[:0]
	if len(nodes) == 0 {
		return nil
	}
	if err := t.states.Export(nodes, t.partial.Columns); err != nil {
		return err
	}
	return states.Import(groups, t.partial.Columns)
}

// wholeLeaves returns the part of a piece that leaves cover exactly. If there
// is none, it is empty and at the piece's end.
func wholeLeaves(piece span) span {
	middle := span{(piece.start + leafRows - 1) / leafRows * leafRows, piece.end / leafRows * leafRows}
	if middle.len() == 0 {
		return span{piece.end, piece.end}
	}
	return middle
}

// feedFromTree keeps each frame's order: loose rows, whole leaves, loose rows.
func (a *aggregation) feedFromTree(ctx context.Context, states aggregate.States, frames []pieces) error {
	for piece := range len(pieces{}) {
		for group, frame := range frames {
			middle := wholeLeaves(frame[piece])
			a.queue(group, span{frame[piece].start, middle.start}, 0)
			a.tree.queue(group, middle)
		}
		if err := a.update(ctx, states); err != nil {
			return err
		}
		if err := a.tree.mergeInto(states); err != nil {
			return err
		}
		for group, frame := range frames {
			a.queue(group, span{wholeLeaves(frame[piece]).end, frame[piece].end}, 0)
		}
	}
	return a.update(ctx, states)
}
