package group

import (
	"slices"
	"sync"

	"flightd/internal/exec/pipeline"
	"flightd/internal/exec/spill"
	"flightd/internal/function/aggregate"
	"flightd/internal/vector"
)

const (
	// fewGroups is the most groups, in all lanes together, that one lane merges.
	fewGroups = 16 << 10
	// mostReserved bounds the guess that a partition has a group for each row.
	mostReserved = 1 << 20
	// growthOfPartition is about how much larger a table is than its partial rows.
	growthOfPartition = 3
)

// aggregator is a parallel hash aggregation.
type aggregator struct {
	query    *pipeline.Query
	folder   *spill.Folder
	keyTypes []*vector.Type
	measures []Measure
	depth    int
	// unfinished makes the output partial rows.
	unfinished bool
	lanes      pipeline.Local[partial]

	file       *spill.File
	once       sync.Once
	partitions *spill.Partitions // nil until a table is first emptied
}

func newAggregator(q *pipeline.Query, folder *spill.Folder, keyTypes []*vector.Type, measures []Measure, depth int) *aggregator {
	a := &aggregator{query: q, folder: folder, keyTypes: keyTypes, measures: measures, depth: depth, file: folder.NewFile(q)}
	a.lanes = pipeline.NewLocal(q, func() (*partial, error) {
		t, err := a.newTable()
		return &partial{groupTable: t, capacity: firstCapacity}, err
	})
	return a
}

// updater applies a batch to the states of a table, given each row's group.
type updater func(t *groupTable, groups []uint32) error

// add finds the groups of some keys, whose hashes may be known, and updates them.
func (a *aggregator) add(lane *pipeline.Lane, keys *vector.Batch, hashes []uint64, update updater) error {
	p, err := a.lanes.Of(lane)
	if err != nil || keys.Len == 0 {
		return err
	}
	return p.add(lane, keys, hashes, update)
}

func (a *aggregator) drain(sink pipeline.Sink) error {
	q := a.query
	if len(a.lanes.All()) == 0 {
		if _, err := a.lanes.Of(q.Main()); err != nil {
			return err
		}
	}
	partials, groups := a.lanes.All(), 0
	for _, p := range partials {
		groups += p.len()
	}
	if a.partitions == nil && (groups <= fewGroups || len(partials) == 1) {
		return q.Feed(1, sink, func(lane *pipeline.Lane, _ int) error { return mergeAndFinish(lane, partials, sink) })
	}
	if err := q.Each(len(partials), func(lane *pipeline.Lane, i int) error { return partials[i].empty(lane) }); err != nil {
		return err
	}
	if a.partitions.HasSpilled() {
		if err := a.partitions.Spill(q); err != nil {
			return err
		}
	}
	return a.finishPartitions(sink)
}

func mergeAndFinish(lane *pipeline.Lane, partials []*partial, sink pipeline.Sink) error {
	for _, other := range partials[1:] {
		if err := other.export(lane, partials[0].merge); err != nil {
			return err
		}
		other.close()
	}
	return partials[0].finish(lane, sink)
}

func (a *aggregator) finishPartitions(sink pipeline.Sink) error {
	q := a.query
	var fitting, large []spill.Rows
	for i := range spill.Fanout {
		partition := a.partitions.Rows(i)
		switch rows, size := partition.Count(); {
		case rows == 0:
		case a.depth < spill.MaxDepth && rows > spill.Fanout && growthOfPartition*size > q.Budget()/2/int64(q.Width()):
			large = append(large, partition)
		default:
			fitting = append(fitting, partition)
		}
	}
	err := q.Feed(len(fitting), sink, func(lane *pipeline.Lane, i int) error { return a.finishPartition(lane, fitting[i], sink) })
	for ; err == nil && len(large) > 0; large = large[1:] {
		err = a.aggregateAgain(large[0], sink)
	}
	return err
}

func (a *aggregator) finishPartition(lane *pipeline.Lane, partition spill.Rows, sink pipeline.Sink) error {
	p, err := a.lanes.Of(lane)
	if err != nil {
		return err
	}
	rows, _ := partition.Count()
	if err := p.groups.Reserve(min(rows, mostReserved)); err != nil {
		return err
	}
	if err := partition.Push(lane, pipeline.Into(p.merge)); err != nil {
		return err
	}
	partition.Close()
	if err := p.finish(lane, sink); err != nil {
		return err
	}
	return p.reset()
}

// aggregateAgain splits a partition that one lane could not hold.
func (a *aggregator) aggregateAgain(partition spill.Rows, sink pipeline.Sink) error {
	inner := newAggregator(a.query, a.folder, a.keyTypes, a.measures, a.depth+1)
	defer inner.close()
	inner.unfinished = a.unfinished
	merge := pipeline.Into(func(lane *pipeline.Lane, partial *vector.Batch) error {
		keys, hashes, states := inner.split(partial)
		return inner.add(lane, keys, hashes, func(t *groupTable, groups []uint32) error { return t.importStates(groups, states) })
	})
	var err error
	if slices.ContainsFunc(a.measures, func(m Measure) bool { return aggregate.IsOrdered(m.Name) }) {
		err = partition.Push(a.query.Main(), merge)
	} else {
		err = partition.Relation(a.query)(merge)
	}
	if partition.Close(); err != nil {
		return err
	}
	return inner.drain(sink)
}

func (a *aggregator) close() {
	a.lanes.Close(func(p *partial) { p.close() })
	if a.partitions != nil {
		a.partitions.Close()
	}
	a.file.Close()
}
