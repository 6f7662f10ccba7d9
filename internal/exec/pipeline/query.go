// Package pipeline runs the work of queries on shared CPU slots.
//
// A query is a series of pipelines, one at a time. A pipeline's source is cut
// into morsels; each of the query's lanes takes the next morsel and pushes its
// batches through a chain of sinks. The query's own goroutine is lane 0, so a
// query without a second morsel never starts another.
package pipeline

import (
	"context"
	"sync"

	"flightd/internal/memory"
	"flightd/internal/vector"
)

// bytesPerLane is the least part of the memory limit that earns a query a lane.
const bytesPerLane = 32 << 20

// Settings tune one query.
type Settings struct {
	Memory    *memory.Account
	BatchRows int
	// Ordered makes results and limits follow the order of morsels.
	Ordered bool
	// ForceSpill makes operators spill whatever their size.
	ForceSpill bool
}

// Query is the lanes of one running query. Its methods that run pipelines
// belong to the goroutine that called Start.
type Query struct {
	Settings
	// Context ends when the caller cancels or a lane fails.
	Context context.Context

	cancel    context.CancelCauseFunc
	scheduler *Scheduler
	lanes     []Lane
	morsels   int64 // handed out so far

	// The scheduler guards these.
	slots     int
	lastGrant uint64

	mu      sync.Mutex
	changed chan struct{} // closed by Signal; nil while nobody waits
}

// Start waits for a slot and returns a query, which must be closed.
func (s *Scheduler) Start(ctx context.Context, settings Settings) *Query {
	if settings.BatchRows <= 0 {
		settings.BatchRows = vector.BatchRows
	}
	affordable := max(2, settings.Memory.Pool().Limit()/bytesPerLane)
	q := &Query{Settings: settings, scheduler: s, lanes: make([]Lane, min(int64(s.threads), affordable))}
	q.Context, q.cancel = context.WithCancelCause(ctx)
	for i := range q.lanes {
		lane := &q.lanes[i]
		lane.Query, lane.Index = q, i
		lane.morsel.Store(idle)
	}
	s.queries.Add(1)
	s.acquire(q.Main())
	return q
}

// Rest gives up the query's slot for good. It may still wait for its client.
func (q *Query) Rest() { q.scheduler.release(q.Main()) }

// Close ends the query.
func (q *Query) Close() {
	q.cancel(nil)
	q.Rest()
	q.scheduler.queries.Add(-1)
}

// Main returns the lane of the query's own goroutine.
func (q *Query) Main() *Lane { return &q.lanes[0] }

// Width returns the most lanes that the query runs at once.
func (q *Query) Width() int { return len(q.lanes) }

// Fail ends every lane. The first cause is the query's error.
func (q *Query) Fail(cause error) { q.cancel(cause) }

// Err returns why the query must end, or nil.
func (q *Query) Err() error {
	if q.Context.Err() == nil {
		return nil
	}
	return context.Cause(q.Context)
}

// Earliest returns a number such that every morsel before it is finished.
func (q *Query) Earliest() int64 {
	earliest := int64(idle)
	for i := range q.lanes {
		earliest = min(earliest, q.lanes[i].morsel.Load())
	}
	return earliest
}

// Signal makes the lanes in WaitUntil look again.
func (q *Query) Signal() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.changed != nil {
		close(q.changed)
		q.changed = nil
	}
}

func (q *Query) nextSignal() <-chan struct{} {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.changed == nil {
		q.changed = make(chan struct{})
	}
	return q.changed
}
