package sorting

import (
	"flightd/internal/exec/pipeline"
	"flightd/internal/exec/sieve"
	"flightd/internal/exec/table"
	"flightd/internal/memory"
	"flightd/internal/vector"
)

// Top is a sink that passes on to a sorter only rows that may be among its
// first n. Each lane keeps its own best, and all share the threshold that a row
// must reach.
type Top struct {
	// Threshold is on the first key.
	Threshold *sieve.Threshold

	sorter *Sorter
	n      int
	lanes  pipeline.Local[contenders]
}

type contenders struct {
	rows, spare *table.Table
	test        sieve.Tester
	picker      pipeline.Picker
	unjudged    int // rows since the last trim
}

// NewTop returns a sink in front of a sorter. It must be closed.
func NewTop(sorter *Sorter, n int) *Top {
	q, first := sorter.query, sorter.Order[0]
	threshold := &sieve.Threshold{Direction: first.Direction, Strict: len(sorter.Order) == 1}
	return &Top{threshold, sorter, n, pipeline.NewLocal(q, func() (*contenders, error) {
		return &contenders{rows: table.New(sorter.Types, q.Memory), spare: table.New(sorter.Types, q.Memory), test: threshold.NewTester()}, nil
	})}
}

// Push keeps the rows of a batch that may win.
func (t *Top) Push(lane *pipeline.Lane, batch *vector.Batch) error {
	c, err := t.lanes.Of(lane)
	if err != nil {
		return err
	}
	rows := c.test(batch.Columns[t.sorter.Order[0].Column], vector.Rows(batch.Len))
	if len(rows) > t.n {
		err = t.keepBest(lane, c.picker.Select(batch, rows), c.rows)
	} else {
		err = c.rows.Append(batch, rows)
	}
	switch c.unjudged += min(len(rows), t.n); {
	case err != nil || len(rows) == 0:
		return err
	case lane.Query.ShouldSpill(c.rows.Size(), c.rows.Size()):
		return t.handOver(lane, c)
	case c.unjudged >= t.n:
		return t.trim(lane, c)
	}
	return nil
}

// Flush tightens the threshold before the lane chooses its next morsel.
func (t *Top) Flush(lane *pipeline.Lane) error {
	if c := t.lanes.Opened(lane); c != nil && c.unjudged > t.n/8 {
		return t.trim(lane, c)
	}
	return nil
}

func (t *Top) trim(lane *pipeline.Lane, c *contenders) error {
	if c.rows.Len < t.n {
		return nil
	}
	err := t.keepBest(lane, &c.rows.Batch, c.spare)
	c.rows.Close()
	c.rows, c.spare, c.unjudged = c.spare, c.rows, 0
	return err
}

// keepBest copies the first n of at least as many rows.
func (t *Top) keepBest(lane *pipeline.Lane, batch *vector.Batch, into *table.Table) error {
	order, err := Order(lane, lane.Query.Memory, batch, t.sorter.Order)
	if err != nil {
		return err
	}
	defer memory.Free(lane.Query.Memory, order)
	t.Threshold.Tighten(batch.Columns[t.sorter.Order[0].Column].Value(int(order[t.n-1])))
	return into.Append(batch, order[:t.n])
}

func (t *Top) handOver(lane *pipeline.Lane, c *contenders) error {
	defer c.rows.Close()
	c.unjudged = 0
	var slicer pipeline.Slicer
	return slicer.Push(lane, &c.rows.Batch, 0, c.rows.Len, t.sorter)
}

// Finish moves what the lanes have kept to the sorter.
func (t *Top) Finish() error {
	for _, c := range t.lanes.All() {
		if err := t.handOver(t.sorter.query.Main(), c); err != nil {
			return err
		}
	}
	return nil
}

// Close frees the memory.
func (t *Top) Close() {
	t.lanes.Close(func(c *contenders) {
		c.rows.Close()
		c.spare.Close()
	})
}
