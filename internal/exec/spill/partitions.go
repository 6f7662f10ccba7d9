package spill

import (
	"flightd/internal/exec/pipeline"
	"flightd/internal/vector"
)

const (
	fanoutBits = 6
	// Fanout is the number of partitions.
	Fanout = 1 << fanoutBits
	// MaxDepth is how often a partition may be partitioned again. Rows that
	// still stay together have equal keys.
	MaxDepth = 3
)

// Partitions splits the rows of all lanes by the hashes of their keys, and
// spills them when memory is short. Each depth splits differently.
type Partitions struct {
	types []*vector.Type
	depth int
	lanes pipeline.Local[scatterer]
}

type scatterer struct {
	buffers    [Fanout]*Buffer
	selections []int32
}

// NewPartitions returns empty partitions, which must be closed.
func (f *File) NewPartitions(q *pipeline.Query, types []*vector.Type, depth int) *Partitions {
	return &Partitions{types, depth, pipeline.NewLocal(q, func() (*scatterer, error) {
		s := &scatterer{}
		for i := range s.buffers {
			s.buffers[i] = f.NewBuffer(types)
		}
		return s, nil
	})}
}

// Add copies each row of a batch to the partition of its hash.
func (p *Partitions) Add(lane *pipeline.Lane, batch *vector.Batch, hashes []uint64) error {
	s, err := p.lanes.Of(lane)
	if err != nil {
		return err
	}
	// Multiplying mixes all bits, so the hashes of a partition still differ in
	// those that a hash table looks at.
	factor := 0xd6e8feb86659fd93 * uint64(2*p.depth*0x9e3779b9+1)
	var next [Fanout]int32
	for _, hash := range hashes {
		next[hash*factor>>(64-fanoutBits)]++
	}
	var start int32
	for i, count := range next {
		next[i], start = start, start+count
	}
	s.selections = vector.Resized(s.selections, len(hashes))
	for row, hash := range hashes {
		place := &next[hash*factor>>(64-fanoutBits)]
		s.selections[*place] = int32(row)
		*place++
	}
	start = 0
	for i, end := range next {
		if end == start {
			continue
		}
		if err := s.buffers[i].Append(lane, batch, s.selections[start:end]); err != nil {
			return err
		}
		start = end
	}
	return s.relieve(lane)
}

func (s *scatterer) relieve(lane *pipeline.Lane) error {
	var held int64
	for _, buffer := range s.buffers {
		held += buffer.Held()
	}
	if !lane.Query.ShouldSpill(held, 0) {
		return nil
	}
	return s.spill(lane)
}

func (s *scatterer) spill(lane *pipeline.Lane) error {
	for _, buffer := range s.buffers {
		if err := buffer.Spill(lane); err != nil {
			return err
		}
	}
	return nil
}

// Spill moves the rows of all lanes to the file. No pipeline may be running.
func (p *Partitions) Spill(q *pipeline.Query) error {
	all := p.lanes.All()
	return q.Each(len(all), func(lane *pipeline.Lane, i int) error { return all[i].spill(lane) })
}

// HasSpilled reports whether some rows are in the file. Adding must be over.
func (p *Partitions) HasSpilled() bool {
	for _, s := range p.lanes.All() {
		for _, buffer := range s.buffers {
			if buffer.spilled > 0 {
				return true
			}
		}
	}
	return false
}

// Rows returns one partition. Adding must be over.
func (p *Partitions) Rows(partition int) Rows {
	rows := Rows{Types: p.types}
	for _, s := range p.lanes.All() {
		rows.Blocks = append(rows.Blocks, s.buffers[partition].Blocks...)
	}
	return rows
}

// Close frees the memory of every partition.
func (p *Partitions) Close() {
	p.lanes.Close(func(s *scatterer) {
		for _, buffer := range s.buffers {
			buffer.Close()
		}
	})
}
