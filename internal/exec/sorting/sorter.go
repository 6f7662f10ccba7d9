package sorting

import (
	"sort"
	"sync/atomic"

	"flightd/internal/exec/pipeline"
	"flightd/internal/exec/spill"
	"flightd/internal/exec/table"
	"flightd/internal/memory"
	"flightd/internal/vector"
)

// batchesPerMorsel is how much of the sorted rows a lane gathers at a time.
const batchesPerMorsel = 8

// Layout describes the rows of a sort.
type Layout struct {
	Types []*vector.Type
	Order []Key
	// Emitted is how many of the first columns are output.
	Emitted int
	// Grouped asks that rows which tie on the first GroupKeys keys leave in one
	// batch, however long. With no such keys, all rows do.
	Grouped   bool
	GroupKeys int
	// Serial makes one lane emit every row.
	Serial bool
}

// Sorter is a sink that gives its rows back in order.
type Sorter struct {
	Layout
	query *pipeline.Query
	file  *spill.File
	lanes pipeline.Local[share]
	held  atomic.Int64 // rows in the tables of all lanes
}

// share is what one lane has collected.
type share struct {
	rows   *table.Pile
	blocks []*spill.Block // of sorted runs
	firsts *table.Pile    // the first row of each block
}

// NewSorter returns an empty sorter, which must be closed.
func NewSorter(q *pipeline.Query, layout Layout, folder *spill.Folder) *Sorter {
	return &Sorter{Layout: layout, query: q, file: folder.NewFile(q), lanes: pipeline.NewLocal(q, func() (*share, error) {
		return &share{rows: table.NewPile(layout.Types, q.Memory), firsts: table.NewPile(layout.Types, q.Memory)}, nil
	})}
}

// Push copies a batch.
func (s *Sorter) Push(lane *pipeline.Lane, batch *vector.Batch) error {
	mine, err := s.lanes.Of(lane)
	if err != nil {
		return err
	}
	if err := mine.rows.Append(batch); err != nil {
		return err
	}
	held, size := s.held.Add(int64(batch.Len)), mine.rows.Size()
	if rowSize := size / int64(max(mine.rows.Len, 1)); held > table.MaxRows || s.query.ShouldSpill(size, s.workspace(held, held*rowSize)) {
		return s.writeRun(lane, mine)
	}
	return nil
}

// Flush does nothing.
func (s *Sorter) Flush(*pipeline.Lane) error { return nil }

// Drain pushes all the rows into a sink, in order.
func (s *Sorter) Drain(sink pipeline.Sink) error {
	var piles []*table.Pile
	for _, mine := range s.lanes.All() {
		if len(mine.blocks) > 0 {
			return s.mergeRuns(sink)
		}
		piles = append(piles, mine.rows)
	}
	if len(piles) == 0 {
		return nil
	}
	rows, err := table.Merge(s.query, piles...)
	if err != nil {
		return err
	}
	defer rows.Close()
	order, err := Order(s.query, s.query.Memory, &rows.Batch, s.Order)
	if err != nil {
		return err
	}
	defer memory.Free(s.query.Memory, order)
	return s.emit(&rows.Batch, order, sink)
}

// emit gathers the given rows in parallel.
func (s *Sorter) emit(rows *vector.Batch, order []int32, sink pipeline.Sink) error {
	q := s.query
	var morsels [][]int32
	for len(order) > 0 {
		n := len(order)
		if !s.Serial {
			n = s.cut(rows, order, batchesPerMorsel*q.BatchRows)
		}
		morsels, order = append(morsels, order[:n]), order[n:]
	}
	emitted := &vector.Batch{Columns: rows.Columns[:s.Emitted], Len: rows.Len}
	pickers := make([]pipeline.Picker, q.Width())
	return q.Feed(len(morsels), sink, func(lane *pipeline.Lane, morsel int) error {
		for rest := morsels[morsel]; len(rest) > 0; {
			n := s.cut(rows, rest, q.BatchRows)
			if err := pushGathered(lane, &pickers[lane.Index], emitted, rest[:n], sink); err != nil {
				return err
			}
			rest = rest[n:]
		}
		return nil
	})
}

// pushGathered charges the query for a group that is longer than a batch.
func pushGathered(lane *pipeline.Lane, picker *pipeline.Picker, src *vector.Batch, rows []int32, sink pipeline.Sink) error {
	if len(rows) > batchesPerMorsel*vector.BatchRows {
		var size int64
		for _, column := range src.Columns {
			size += int64(len(rows) * column.Type.Width())
		}
		if err := lane.Query.Memory.Reserve(size); err != nil {
			return err
		}
		defer lane.Query.Memory.Release(size)
		picker = &pipeline.Picker{}
	}
	if err := sink.Push(lane, picker.Take(src, rows)); err != nil {
		return err
	}
	return lane.Yield()
}

// cut returns how many of the ordered rows make the next piece: the given
// number, and the rest of the last one's group.
func (s *Sorter) cut(rows *vector.Batch, order []int32, n int) int {
	if n = min(n, len(order)); !s.Grouped {
		return n
	}
	last := int(order[n-1])
	return n + sort.Search(len(order)-n, func(i int) bool {
		return Compare(s.Order[:s.GroupKeys], rows, last, rows, int(order[n+i])) != 0
	})
}

// Close frees the memory and the file.
func (s *Sorter) Close() {
	s.lanes.Close(func(mine *share) {
		mine.rows.Close()
		mine.firsts.Close()
	})
	s.file.Close()
}
