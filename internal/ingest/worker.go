package ingest

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"flightd/internal/fault"
	"flightd/internal/ingest/record"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// crew is the workers of a round, from one change of schema to the next. After
// a failure they finish the chunks that they have, so that the earliest in the
// source is the one reported.
type crew struct {
	*round
	reading context.Context
	halt    context.CancelFunc

	mu       sync.Mutex
	err      error
	failedAt int // the number of the task
}

func (r *round) runWorkers(ctx context.Context) error {
	c := &crew{round: r}
	c.reading, c.halt = context.WithCancel(r.open)
	defer c.halt()
	var workers sync.WaitGroup
	for range r.config.Threads {
		workers.Go(func() { (&worker{crew: c}).run(ctx) })
	}
	workers.Wait()
	return c.err
}

func (c *crew) fail(number int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// A task that only pauses for a new schema must not hide one that has failed for good.
	pauses, paused := c.isStream() && errors.Is(err, record.ErrReshape), c.isStream() && errors.Is(c.err, record.ErrReshape)
	if c.err == nil || paused && !pauses || paused == pauses && number < c.failedAt {
		c.err, c.failedAt = err, number
	}
	c.halt()
}

func (c *crew) hasFailed() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err != nil
}

type worker struct {
	*crew
	assembler *record.Assembler
}

func (w *worker) run(ctx context.Context) {
	for !w.hasFailed() && ctx.Err() == nil {
		if number, more, err := w.step(ctx); err != nil {
			w.fail(number, err)
		} else if !more {
			return
		}
	}
}

func (w *worker) step(ctx context.Context) (number int, more bool, err error) {
	defer fault.Recover(&err)
	t, err := w.feed.take(w.reading)
	if t == nil {
		return math.MaxInt, false, err
	}
	if w.assembler == nil {
		w.assembler = record.NewAssembler(w.shape)
	}
	w.assembler.Emit = func(batch *record.Batch) error { return w.consume(ctx, t, batch) }
	if err := t.chunk.Decode(ctx, w.assembler); err != nil {
		w.feed.hold(t)
		return t.number, false, err
	}
	if limit := w.config.CommitBytes; limit > 0 && w.tx.Bytes() >= limit {
		w.close()
	}
	return t.number, true, w.ledger.settle(t)
}

// consume transforms and writes a batch. Rows that are written cannot be taken
// back, so if bad records are to be set aside, a trial run finds them first.
func (w *worker) consume(ctx context.Context, t *task, batch *record.Batch) error {
	rows, bad := batch.Good, batch.Bad
	if w.shape.KeepsGoing && len(rows) > 0 {
		culprits, err := w.culprits(ctx, batch, rows, math.MaxInt)
		if err != nil {
			return err
		}
		rows, bad = without(rows, culprits), append(bad, culprits...)
	}
	if t.note(batch, len(rows), bad); len(rows) == 0 {
		return nil
	}
	made, barren, err := w.transform.Run(ctx, batch.Columns, rows, w.write)
	t.counts.add(Counts{Rows: int64(made), Barren: int64(barren)})
	if fault.KindOf(err) == fault.Invalid {
		if first, _ := w.culprits(ctx, batch, rows, 1); len(first) > 0 {
			return fault.Invalidf("%w", first[0])
		}
	}
	return err
}

// culprits returns up to so many of the records for which the transform or the
// table fails, found by halving.
func (w *worker) culprits(ctx context.Context, batch *record.Batch, rows []int32, most int) (found []*record.Bad, _ error) {
	try := func(rows []int32) error {
		_, _, err := w.transform.Run(ctx, batch.Columns, rows, func(result *vector.Batch, _ scan.Waiter) error { return w.tx.Check(result) })
		return err
	}
	var search func(part []int32) error
	search = func(part []int32) error {
		if len(found) == most {
			return nil
		}
		err := try(part)
		if fault.KindOf(err) != fault.Invalid {
			return err
		} else if len(part) == len(rows) && try(nil) != nil {
			return err // it is no record's fault
		} else if len(part) == 1 {
			found = append(found, batch.Blame(part[0], record.Failed, err.Error()))
			return nil
		} else if err := search(part[:len(part)/2]); err != nil {
			return err
		}
		return search(part[len(part)/2:])
	}
	err := search(rows)
	return found, err
}

// without takes both in ascending order.
func without(rows []int32, bad []*record.Bad) []int32 {
	if len(bad) == 0 {
		return rows
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row int32) bool {
		isBad := len(bad) > 0 && bad[0].Index == row
		if isBad {
			bad = bad[1:]
		}
		return isBad
	})
}
