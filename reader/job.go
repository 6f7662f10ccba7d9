package reader

import (
	"context"
	"sync/atomic"

	"flightd/internal/fault"
	"flightd/internal/scan"
)

// job is work that is done once, by the first goroutine that comes to it.
type job struct {
	isTaken atomic.Bool
	done    chan struct{}
	err     error
}

func newJob() *job { return &job{done: make(chan struct{})} }

// run does the work, unless another goroutine has begun it.
func (j *job) run(work func() error) {
	if j.isTaken.CompareAndSwap(false, true) {
		defer close(j.done)
		defer fault.Recover(&j.err)
		j.err = work()
	}
}

func (j *job) isDone() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// wait returns the work's error.
func (j *job) wait(ctx context.Context) error {
	select {
	case <-j.done:
		return j.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// await is wait for a goroutine that holds a CPU slot.
func (j *job) await(ctx context.Context, waiter scan.Waiter) (err error) {
	if j.isDone() {
		return j.err
	}
	waiter(func() { err = j.wait(ctx) })
	return err
}
