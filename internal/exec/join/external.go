package join

import (
	"sync/atomic"

	"flightd/internal/exec/compute"
	"flightd/internal/exec/keys"
	"flightd/internal/exec/pipeline"
	"flightd/internal/exec/spill"
	"flightd/internal/exec/table"
	"flightd/internal/vector"
)

// collector is the sink of a build side. Lanes fill piles of their own until
// memory runs short, and partitions from then on.
type collector struct {
	*Built
	piles      pipeline.Local[table.Pile]
	scatter    pipeline.Sink
	rows       atomic.Int64
	overflowed atomic.Bool
}

func (b *Built) newCollector() *collector {
	types := b.types(b.Build)
	b.partitions = b.file.NewPartitions(b.query, types, b.depth)
	piles := pipeline.NewLocal(b.query, func() (*table.Pile, error) { return table.NewPile(types, b.query.Memory), nil })
	return &collector{Built: b, piles: piles, scatter: b.scatterer(b.Build, b.partitions)}
}

func (c *collector) Push(lane *pipeline.Lane, batch *vector.Batch) error {
	mine, err := c.piles.Of(lane)
	if err != nil {
		return err
	}
	if c.overflowed.Load() {
		if err := c.partition(lane, mine); err != nil {
			return err
		}
		return c.scatter.Push(lane, batch)
	}
	if err := mine.Append(batch); err != nil {
		return err
	}
	rows := c.rows.Add(int64(batch.Len))
	forcedBefore := c.query.ForceSpill && c.depth > 0
	if rows > table.MaxRows || !forcedBefore && c.query.ShouldSpill(mine.Size(), rows*indexBytesPerRow) {
		c.overflowed.Store(true)
	}
	return nil
}

func (c *collector) Flush(*pipeline.Lane) error { return nil }

func (c *collector) partition(lane *pipeline.Lane, pile *table.Pile) error {
	defer pile.Close()
	var slicer pipeline.Slicer
	for _, rows := range pile.Tables {
		if err := slicer.Push(lane, &rows.Batch, 0, rows.Len, c.scatter); err != nil {
			return err
		}
		rows.Close()
	}
	return nil
}

func (c *collector) partitionRest() error {
	piles := c.piles.All()
	if err := c.query.Each(len(piles), func(lane *pipeline.Lane, i int) error { return c.partition(lane, piles[i]) }); err != nil {
		return err
	}
	return c.partitions.Spill(c.query)
}

// scatterer returns a sink that partitions the rows of a side by their keys.
func (j *Join) scatterer(side Side, partitions *spill.Partitions) pipeline.Sink {
	type scratch struct {
		hasher keys.Hasher
		keys   vector.Batch
	}
	positions, lanes := j.keyPositions(side), make([]scratch, j.query.Width())
	return pipeline.Into(func(lane *pipeline.Lane, batch *vector.Batch) error {
		s := &lanes[lane.Index]
		hashes := s.hasher.Hash(compute.Arrange(&s.keys, batch, positions).Columns, vector.Rows(batch.Len))
		return partitions.Add(lane, batch, hashes)
	})
}

// probePartitions partitions the probe side like the build side, and joins each
// pair of partitions by itself.
func (b *Built) probePartitions(input pipeline.Relation, sink pipeline.Sink) error {
	q, probe := b.query, b.Build.Other()
	file := b.folder.NewFile(q)
	defer file.Close()
	probed := file.NewPartitions(q, b.types(probe), b.depth)
	defer probed.Close()
	if err := input(b.scatterer(probe, probed)); err != nil {
		return err
	}
	if err := probed.Spill(q); err != nil {
		return err
	}
	total := 0
	for partition := range spill.Fanout {
		rows, _ := b.partitions.Rows(partition).Count()
		total += rows
	}
	for partition := range spill.Fanout {
		var inputs [2]spill.Rows
		inputs[b.Build], inputs[probe] = b.partitions.Rows(partition), probed.Rows(partition)
		if err := b.joinPartition(inputs, total, sink); err != nil {
			return err
		}
	}
	return nil
}

func (b *Built) joinPartition(inputs [2]spill.Rows, total int, sink pipeline.Sink) error {
	r := b.role(b.Build)
	for side, input := range inputs {
		if len(input.Blocks) == 0 && b.dropsLonely(r, Side(side).Other()) {
			return nil
		}
	}
	rows, size := inputs[b.Build].Count()
	fits := !b.query.ForceSpill && footprint(rows, size) < b.room()
	if !fits && (rows > total/2 || b.depth == spill.MaxDepth) {
		return b.joinInChunks(inputs, sink)
	}
	inner, err := b.collect(inputs[b.Build].Relation(b.query), b.depth+1)
	if err != nil {
		return err
	}
	defer inner.Close()
	return inner.Probe(inputs[b.Build.Other()].Relation(b.query), sink)
}

func footprint(rows int, size int64) int64 { return size + int64(rows)*indexBytesPerRow }

// room returns the bytes that one table of a join that has spilled may take.
func (j *Join) room() int64 { return j.query.Budget() / 4 }

// joinInChunks joins rows that hashing cannot separate, because they share a
// key or have none. It reads the probe side once for each chunk of the build
// side, so only the build side can be the one that is tracked.
func (j *Join) joinInChunks(inputs [2]spill.Rows, sink pipeline.Sink) error {
	r := j.role(j.Build)
	if j.asOf != nil { // the nearest row could be in any chunk
		return j.joinChunk(r, inputs[r.build], inputs[r.build.Other()], sink)
	}
	passes := []role{r}
	switch {
	case r.tracked[Left] && r.tracked[Right]:
		passes = []role{{Left, true, [2]bool{Left: true}}, {Right, false, [2]bool{Right: true}}}
	case r.tracked[r.build.Other()]:
		passes[0].build = r.build.Other()
	}
	for _, r := range passes {
		all, _ := inputs[r.build].Count()
		chunks := inputs[r.build].Split(func(rows int, size int64) bool {
			return footprint(rows, size) >= j.room() || rows >= table.MaxRows || j.query.ForceSpill && 2*rows >= all
		})
		for _, chunk := range chunks {
			if err := j.joinChunk(r, chunk, inputs[r.build.Other()], sink); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *Join) joinChunk(r role, build, probe spill.Rows, sink pipeline.Sink) error {
	rows := table.NewPile(build.Types, j.query.Memory)
	defer rows.Close()
	err := build.Push(j.query.Main(), pipeline.Into(func(_ *pipeline.Lane, batch *vector.Batch) error { return rows.Append(batch) }))
	if err != nil {
		return err
	}
	t, err := j.index(r, rows)
	if err != nil {
		return err
	}
	defer t.close()
	return t.probe(probe.Relation(j.query), sink)
}
