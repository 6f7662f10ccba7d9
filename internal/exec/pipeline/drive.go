package pipeline

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"flightd/internal/fault"
)

// Morsel pushes some rows into its pipeline's sink. The context ends early
// when the sink has had enough.
type Morsel func(ctx context.Context, lane *Lane) error

// Drive runs a pipeline whose morsels come from next, which returns nil after
// the last. Calls of next do not overlap, and may block.
func (q *Query) Drive(next func(context.Context) (Morsel, error), sink Sink) error {
	return (&driver{query: q, next: next, sink: sink, width: q.Width(), blocks: true}).run()
}

// Feed runs a pipeline of a known number of morsels.
func (q *Query) Feed(morsels int, sink Sink, work func(lane *Lane, morsel int) error) error {
	taken := 0
	next := func(context.Context) (Morsel, error) {
		if taken == morsels {
			return nil, nil
		}
		morsel := taken
		taken++
		return func(_ context.Context, lane *Lane) error { return work(lane, morsel) }, nil
	}
	return (&driver{query: q, next: next, sink: sink, width: min(morsels, q.Width())}).run()
}

// Each runs tasks that produce no rows, in parallel.
func (q *Query) Each(tasks int, work func(lane *Lane, task int) error) error {
	return q.Feed(tasks, Into(nil), work)
}

// driver is one running pipeline.
type driver struct {
	query  *Query
	next   func(context.Context) (Morsel, error)
	sink   Sink
	width  int
	blocks bool
	meter  *Meter

	source    context.Context
	interrupt context.CancelFunc // nil unless the source blocks
	enough    atomic.Pointer[Enough]
	helpers   sync.WaitGroup
	helping   atomic.Int32

	mu      sync.Mutex // held around next
	lanes   int
	drained bool
}

func (d *driver) run() error {
	q := d.query
	main := q.Main()
	if d.source = q.Context; d.blocks {
		d.source, d.interrupt = context.WithCancel(q.Context)
		defer d.interrupt()
	}
	d.lanes, d.meter, main.Alone = 1, main.Meter(), d.width <= 1

	d.work(main)
	if d.helping.Load() > 0 {
		main.Wait(d.helpers.Wait)
	}
	if err := q.Err(); err != nil {
		return err
	}
	if enough := d.enough.Load(); enough != nil {
		return enough
	}
	return nil
}

func (d *driver) help(lane *Lane) {
	defer d.helpers.Done()
	defer d.helping.Add(-1)
	defer d.query.scheduler.release(lane)
	if !d.blocks { // else it gets its slot with its first morsel
		d.query.scheduler.acquire(lane)
	}
	lane.Charge(d.meter)
	d.work(lane)
	lane.Charge(nil)
}

func (d *driver) work(lane *Lane) {
	if err := d.runMorsels(lane); err != nil {
		d.query.Fail(err)
	}
	lane.Retire()
}

func (d *driver) runMorsels(lane *Lane) (err error) {
	defer fault.Recover(&err)
	for {
		var morsel Morsel
		if d.blocks {
			lane.Wait(func() { morsel, err = d.take(lane) })
		} else {
			morsel, err = d.take(lane)
		}
		if morsel == nil || err != nil {
			return d.absorb(err)
		}
		if err := lane.Yield(); err != nil {
			return err
		}
		if err := d.absorb(morsel(d.source, lane)); err != nil {
			return err
		}
		if err := d.absorb(d.sink.Flush(lane)); err != nil {
			return err
		}
		lane.Retire()
	}
}

// take numbers the next morsel, and starts a lane for the one after it.
func (d *driver) take(lane *Lane) (Morsel, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.drained || d.enough.Load() != nil || d.source.Err() != nil {
		return nil, nil
	}
	d.drained = true // stays so if next fails or panics
	morsel, err := d.next(d.source)
	if morsel == nil || err != nil {
		return nil, err
	}
	d.drained = false
	q := d.query
	lane.morsel.Store(q.morsels)
	q.morsels++
	if d.lanes < d.width && q.scheduler.hasRoom(d.lanes) {
		d.helpers.Add(1)
		d.helping.Add(1)
		go d.help(&q.lanes[d.lanes])
		d.lanes++
	}
	return morsel, nil
}

// absorb turns Enough, and the cancellations that it causes, into a quiet end.
func (d *driver) absorb(err error) error {
	if enough, ok := errors.AsType[*Enough](err); ok {
		if d.enough.Store(enough); d.blocks {
			d.interrupt()
		}
		return nil
	}
	if errors.Is(err, context.Canceled) && d.enough.Load() != nil {
		return nil
	}
	return err
}
