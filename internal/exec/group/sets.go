package group

import (
	"slices"

	"flightd/internal/exec/compute"
	"flightd/internal/exec/pipeline"
	"flightd/internal/exec/spill"
	"flightd/internal/function/aggregate"
	"flightd/internal/vector"
)

// Sets is a sink that aggregates by one or more sets of keys.
type Sets struct {
	sets []*grouper
	// finest, unless nil, groups the input by the keys of all sets, and the sets
	// then merge its groups. Each row is hashed once instead of once for each set.
	finest *grouper
}

// NewSets takes batches of the given types, in which each set lists its keys'
// positions. It must be closed.
func NewSets(q *pipeline.Query, folder *spill.Folder, types []*vector.Type, sets [][]int, measures []Measure) *Sets {
	s := &Sets{}
	for _, keys := range sets {
		s.sets = append(s.sets, newGrouper(q, folder, types, keys, measures))
	}
	if len(sets) > 2 && !slices.ContainsFunc(measures, func(m Measure) bool { return m.Distinct || aggregate.IsOrdered(m.Name) }) {
		s.finest = newGrouper(q, folder, types, slices.Compact(slices.Sorted(slices.Values(slices.Concat(sets...)))), measures)
		s.finest.main.unfinished = true
	}
	return s
}

// Push aggregates a batch.
func (s *Sets) Push(lane *pipeline.Lane, batch *vector.Batch) error {
	if s.finest != nil {
		return s.finest.push(lane, batch)
	}
	return lane.Each(len(s.sets), func(_ *pipeline.Lane, i int) error { return s.sets[i].push(lane, batch) })
}

// Flush does nothing.
func (s *Sets) Flush(*pipeline.Lane) error { return nil }

// Drain pushes the groups of each set into its sink: their keys, then the measures.
func (s *Sets) Drain(sinkOf func(set int) pipeline.Sink) error {
	if s.finest != nil {
		if err := s.finest.drain(s.coarsen()); err != nil {
			return err
		}
		s.finest.close()
	}
	for i, set := range s.sets {
		if err := set.drain(sinkOf(i)); err != nil {
			return err
		}
		set.close()
	}
	return nil
}

func (s *Sets) coarsen() pipeline.Into {
	positions := make([][]int, len(s.sets))
	for i, set := range s.sets {
		for _, key := range set.keys {
			positions[i] = append(positions[i], slices.Index(s.finest.keys, key))
		}
	}
	return func(lane *pipeline.Lane, partial *vector.Batch) error {
		_, _, states := s.finest.main.split(partial)
		return lane.Each(len(s.sets), func(_ *pipeline.Lane, i int) error {
			keys := compute.Arrange(&s.sets[i].lanes[lane.Index].keys, partial, positions[i])
			return s.sets[i].main.add(lane, keys, nil, func(t *groupTable, groups []uint32) error { return t.importStates(groups, states) })
		})
	}
}

// Close frees the memory and the files.
func (s *Sets) Close() {
	for _, set := range s.sets {
		set.close()
	}
	if s.finest != nil {
		s.finest.close()
	}
}
