package pipeline

import (
	"context"
	"math"
	"sync/atomic"
	"time"

	"flightd/internal/vector"
)

// idle is the morsel of a lane that has none.
const idle = math.MaxInt64

// Lane is one thread of a query's work. One goroutine uses it at a time.
type Lane struct {
	Query *Query
	Index int
	// Alone is set while the lane runs a pipeline that no other can join.
	Alone bool

	morsel  atomic.Int64
	holding bool
	since   time.Time // when it got its slot
	granted chan struct{}
	stopwatch

	_ [64]byte // keeps neighbours out of each other's cache lines
}

// Morsel returns the number of the lane's morsel. Numbers ascend through all
// the pipelines of a query.
func (l *Lane) Morsel() int64 { return l.morsel.Load() }

// IsFirst reports whether every morsel before the lane's is finished.
func (l *Lane) IsFirst() bool { return l.Query.Earliest() >= l.Morsel() }

// Retire declares that nothing more comes of the lane's morsel.
func (l *Lane) Retire() {
	if l.morsel.Swap(idle) != idle {
		l.Query.Signal()
	}
}

// Yield offers the lane's slot to other queries, and returns an error if the
// query must end. Every loop calls it after each batch.
func (l *Lane) Yield() error {
	l.Query.scheduler.offer(l)
	return l.Query.Err()
}

// Context returns the query's context for code that knows nothing of lanes and
// runs on this one. Each time that it looks for cancellation, the lane yields.
func (l *Lane) Context() context.Context { return yielding{l.Query.Context, l} }

type yielding struct {
	context.Context
	lane *Lane
}

func (y yielding) Err() error {
	y.lane.Query.scheduler.offer(y.lane)
	return y.Context.Err()
}

// Wait runs a function that blocks, with the slot given up meanwhile.
func (l *Lane) Wait(block func()) {
	meter := l.Charge(nil)
	l.Query.scheduler.release(l)
	block()
	l.Query.scheduler.acquire(l)
	l.Charge(meter)
}

// WaitUntil waits for a condition whose changes are announced by Query.Signal.
func (l *Lane) WaitUntil(ready func() bool) error {
	if ready() {
		return nil
	}
	q := l.Query
	l.Wait(func() {
		for changed := q.nextSignal(); !ready() && q.Err() == nil; changed = q.nextSignal() {
			select {
			case <-changed:
			case <-q.Context.Done():
			}
		}
	})
	return q.Err()
}

// Workers runs independent tasks: a Query on all its lanes, a Lane by itself.
type Workers interface {
	Width() int
	Each(tasks int, work func(lane *Lane, task int) error) error
}

// Width returns 1.
func (l *Lane) Width() int { return 1 }

// Each runs the tasks one after another.
func (l *Lane) Each(tasks int, work func(lane *Lane, task int) error) error {
	for task := range tasks {
		if err := l.Yield(); err != nil {
			return err
		}
		if err := work(l, task); err != nil {
			return err
		}
	}
	return nil
}

// EachRange cuts the numbers below n into tasks of the given size.
func EachRange(workers Workers, n, size int, work func(lane *Lane, from, to int) error) error {
	return workers.Each(Pieces(n, size), func(lane *Lane, task int) error {
		return work(lane, task*size, min(n, (task+1)*size))
	})
}

// Pieces returns how many pieces of a size hold n items.
func Pieces(n, size int) int { return n/size + min(n%size, 1) }

// Local holds an operator's state for each lane, made on first use.
type Local[T any] struct {
	states []*T
	open   func() (*T, error)
}

// NewLocal returns states that open makes.
func NewLocal[T any](q *Query, open func() (*T, error)) Local[T] {
	return Local[T]{states: make([]*T, q.Width()), open: open}
}

// Of returns the lane's state.
func (l Local[T]) Of(lane *Lane) (state *T, err error) {
	if l.states[lane.Index] == nil {
		l.states[lane.Index], err = l.open()
	}
	return l.states[lane.Index], err
}

// Opened returns the lane's state, or nil if it has none yet.
func (l Local[T]) Opened(lane *Lane) *T { return l.states[lane.Index] }

// All returns the states that exist. No pipeline may be making one.
func (l Local[T]) All() []*T {
	var all []*T
	for _, state := range l.states {
		if state != nil {
			all = append(all, state)
		}
	}
	return all
}

// Close passes each state to release, and forgets it.
func (l Local[T]) Close(release func(*T)) {
	for i, state := range l.states {
		if state != nil {
			release(state)
			l.states[i] = nil
		}
	}
}

// Stage is Through for an operator that keeps a state for each lane.
func (l Local[T]) Stage(next Sink, push func(state *T, lane *Lane, batch *vector.Batch) error) Sink {
	return Through(next, func(lane *Lane, batch *vector.Batch) error {
		state, err := l.Of(lane)
		if err != nil {
			return err
		}
		return push(state, lane, batch)
	})
}
