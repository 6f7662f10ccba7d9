// Package group runs aggregation and DISTINCT.
//
// Each lane aggregates into a table of its own. If the tables stay small, they
// are merged at the end. A table that grows large is emptied into partitions by
// hash, which spill when memory is short, and the lanes then finish one
// partition each at a time, in tables that fit their caches.
package group

import (
	"fmt"
	"slices"

	"flightd/internal/exec/compute"
	"flightd/internal/exec/pipeline"
	"flightd/internal/exec/spill"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// NoFilter is the Condition of a measure that sees every row.
const NoFilter = -1

// Measure is an aggregate whose operands are columns of the input.
type Measure struct {
	plan.Measure
	// Operands are the positions of its arguments, then of its ordering.
	Operands []int
	// Condition is the position of a BOOLEAN, or NoFilter.
	Condition int
}

// grouper aggregates by one set of keys. Its output is the keys, then the measures.
type grouper struct {
	main     *aggregator
	keys     []int
	plain    []int // the measures without DISTINCT
	distinct []*distinctInput
	// feedsMain is set unless the distinct inputs bring every group anyway.
	feedsMain bool
	lanes     []scratch
}

// distinctInput finds the different operands of each group for the measures
// that share them. It is an aggregation itself, so one huge group still spreads
// over all lanes, and can spill.
type distinctInput struct {
	*aggregator
	columns   []int // the keys, then the operands
	condition int
	measures  []int
}

type scratch struct {
	keys, operands vector.Batch
	picker         pipeline.Picker
	flat           vector.Vector
	rows           []int32
	groups         []uint32
}

func newGrouper(q *pipeline.Query, folder *spill.Folder, types []*vector.Type, keys []int, measures []Measure) *grouper {
	typesAt := func(positions []int) []*vector.Type {
		picked := make([]*vector.Type, len(positions))
		for i, position := range positions {
			picked[i] = types[position]
		}
		return picked
	}
	g := &grouper{keys: keys, lanes: make([]scratch, q.Width())}
	g.main = newAggregator(q, folder, typesAt(keys), measures, 0)
	shared := map[string]*distinctInput{}
	for i, m := range measures {
		if !m.Distinct {
			g.plain = append(g.plain, i)
			continue
		}
		name := fmt.Sprint(m.Operands, m.Condition)
		if shared[name] == nil {
			columns := slices.Concat(keys, m.Operands)
			shared[name] = &distinctInput{newAggregator(q, folder, typesAt(columns), nil, 0), columns, m.Condition, nil}
			g.distinct = append(g.distinct, shared[name])
		}
		shared[name].measures = append(shared[name].measures, i)
	}
	g.feedsMain = len(g.plain) > 0 || !slices.ContainsFunc(g.distinct, func(d *distinctInput) bool { return d.condition == NoFilter })
	return g
}

func (g *grouper) push(lane *pipeline.Lane, batch *vector.Batch) error {
	s := &g.lanes[lane.Index]
	for _, d := range g.distinct {
		rows := compute.Arrange(&s.keys, batch, d.columns)
		if d.condition != NoFilter {
			rows = s.picker.Select(rows, s.whereTrue(batch.Columns[d.condition]))
		}
		if err := d.add(lane, rows, nil, func(*groupTable, []uint32) error { return nil }); err != nil {
			return err
		}
	}
	if !g.feedsMain {
		return nil
	}
	return g.main.add(lane, compute.Arrange(&s.keys, batch, g.keys), nil, func(t *groupTable, groups []uint32) error {
		for _, i := range g.plain {
			m := &g.main.measures[i]
			operands, groups := compute.Arrange(&s.operands, batch, m.Operands), groups
			if m.Condition != NoFilter {
				operands, groups = s.filter(operands, groups, batch.Columns[m.Condition])
			}
			if err := t.update(i, groups, operands.Columns); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *scratch) filter(operands *vector.Batch, groups []uint32, condition *vector.Vector) (*vector.Batch, []uint32) {
	rows := s.whereTrue(condition)
	s.groups = vector.Resized(s.groups, len(rows))
	vector.Gather(s.groups, groups, rows)
	return s.picker.Select(operands, rows), s.groups
}

func (s *scratch) whereTrue(condition *vector.Vector) []int32 {
	condition = condition.Flatten(&s.flat)
	s.rows = vector.Resized(s.rows, condition.Len)
	rows, n := s.rows, 0
	for row, truth := range condition.Data[:condition.Len] {
		rows[n] = int32(row)
		if condition.Valid == nil || condition.Valid.Get(row) {
			n += int(truth & 1)
		}
	}
	return rows[:n]
}

func (g *grouper) drain(sink pipeline.Sink) error {
	for _, d := range g.distinct {
		if err := d.drain(g.afterDistinct(d)); err != nil {
			return err
		}
		d.close()
	}
	return g.main.drain(sink)
}

func (g *grouper) afterDistinct(d *distinctInput) pipeline.Into {
	return func(lane *pipeline.Lane, batch *vector.Batch) error {
		keys := &vector.Batch{Columns: batch.Columns[:len(g.keys)], Len: batch.Len}
		return g.main.add(lane, keys, nil, func(t *groupTable, groups []uint32) error {
			for _, i := range d.measures {
				if err := t.update(i, groups, batch.Columns[len(g.keys):]); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

func (g *grouper) close() {
	for _, d := range g.distinct {
		d.close()
	}
	g.main.close()
}
