package engine

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"flightd/internal/fault"
	"flightd/internal/memory"
)

const (
	// workingMemory is about what one thread needs for its pages and results.
	workingMemory = 16 << 20
	retryInterval = 10 * time.Millisecond

	// patience is how long a query keeps its place while its client reads nothing.
	patience = 250 * time.Millisecond

	defaultQueued       = 1000
	defaultQueueTimeout = 10 * time.Minute
)

// Limits bound the queries of an engine, or of one user. For an engine zero is
// the default, and for a user it leaves the engine's limit alone.
type Limits struct {
	Running, Queued int
	QueueTimeout    time.Duration
}

// admission makes a query wait before it starts, since afterwards it can only
// spill or fail. By default so many queries run as there are shares in the
// memory limit, and one starts only while a share is really free.
//
// A query whose client has stopped reading gives up its place, and counts as
// queued. Else idle result sets could fill a server, and a driver that opens
// every part of a result and reads them in order could wait for itself.
type admission struct {
	pool  *memory.Pool
	share int64

	mu              sync.Mutex
	limits          Limits
	queue           []*applicant // in order of arrival
	running, paused int
	users           map[string]*tally
}

// tally counts one user's queries.
type tally struct{ running, queued int }

// applicant is a query that is queued, running or paused.
type applicant struct {
	Caller
	*tally
	admission *admission
	admitted  chan struct{} // closed when it may run
	isPaused  bool
}

func newAdmission(pool *memory.Pool, threads int) *admission {
	a := &admission{pool: pool, share: max(1, min(int64(threads)*workingMemory, pool.Limit()/2)), users: map[string]*tally{}}
	a.setLimits(Limits{})
	return a
}

func (a *admission) setLimits(limits Limits) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.limits = Limits{
		Running:      cmp.Or(limits.Running, int(max(1, a.pool.Limit()/a.share))),
		Queued:       cmp.Or(limits.Queued, defaultQueued),
		QueueTimeout: cmp.Or(limits.QueueTimeout, defaultQueueTimeout),
	}
	a.dispatch()
}

// enter returns once the caller's query may run. It must then leave.
func (a *admission) enter(ctx context.Context, caller Caller) (*applicant, error) {
	me, err := a.apply(caller)
	if err != nil {
		return nil, err
	}
	if err := a.await(ctx, me); err != nil {
		me.leave()
		return nil, err
	}
	return me, nil
}

func (a *admission) apply(caller Caller) (*applicant, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	caller.Limits.QueueTimeout = cmp.Or(caller.Limits.QueueTimeout, a.limits.QueueTimeout)
	me := &applicant{Caller: caller, tally: cmp.Or(a.users[caller.User], &tally{}), admission: a, admitted: make(chan struct{})}
	switch {
	case me.queued >= cmp.Or(caller.Limits.Queued, math.MaxInt):
		return nil, fault.Errorf(fault.Exhausted, "user %q has %d queries waiting, which is their limit (queued_queries): try again later", caller.User, me.queued)
	case a.running < a.limits.Running && me.hasRoom() && a.paused < a.limits.Queued:
		// It starts at once: whoever waits is held by their own limit.
	case len(a.queue)+a.paused >= a.limits.Queued:
		return nil, fault.Errorf(fault.Exhausted, "the server is busy: %d queries are waiting, which is its limit (queued_queries): try again later", len(a.queue)+a.paused)
	}
	a.users[caller.User] = me.tally
	a.queue = append(a.queue, me)
	me.queued++
	a.dispatch()
	return me, nil
}

func (me *applicant) hasRoom() bool { return me.running < cmp.Or(me.Limits.Running, math.MaxInt) }

// dispatch gives each free place to the user who has fewest, so that one who
// fills the queue does not delay the others.
func (a *admission) dispatch() {
	for a.running < a.limits.Running {
		best := -1
		for i, waiting := range a.queue {
			if waiting.hasRoom() && (best < 0 || waiting.running < a.queue[best].running) {
				best = i
			}
		}
		if best < 0 {
			return
		}
		next := a.queue[best]
		a.queue = slices.Delete(a.queue, best, best+1)
		next.queued--
		next.running++
		a.running++
		close(next.admitted)
	}
}

func (me *applicant) pause() {
	a := me.admission
	a.mu.Lock()
	defer a.mu.Unlock()
	me.isPaused, me.running, me.queued = true, me.running-1, me.queued+1
	a.running, a.paused = a.running-1, a.paused+1
	a.dispatch()
}

// resume waits at the head of the queue, and is never refused.
func (me *applicant) resume(ctx context.Context) error {
	a := me.admission
	a.mu.Lock()
	me.isPaused, me.admitted = false, make(chan struct{})
	a.queue, a.paused = slices.Insert(a.queue, 0, me), a.paused-1
	a.dispatch()
	a.mu.Unlock()
	select {
	case <-me.admitted:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (me *applicant) leave() {
	a := me.admission
	a.mu.Lock()
	defer a.mu.Unlock()
	if i := slices.Index(a.queue, me); i >= 0 {
		a.queue = slices.Delete(a.queue, i, i+1)
		me.queued--
	} else if me.isPaused {
		me.queued--
		a.paused--
	} else {
		me.running--
		a.running--
	}
	if *me.tally == (tally{}) {
		delete(a.users, me.User)
	}
	a.dispatch()
}

func (a *admission) await(ctx context.Context, me *applicant) error {
	select {
	case <-me.admitted:
		if a.shareIsFree() {
			return nil
		}
	default:
	}
	timeout := time.NewTimer(me.Limits.QueueTimeout)
	defer timeout.Stop()
	var retry <-chan time.Time
	for admitted := me.admitted; ; admitted, retry = nil, time.After(retryInterval) {
		select {
		case <-admitted:
		case <-retry:
		case <-timeout.C:
			return a.refusal(me)
		case <-ctx.Done():
			return ctx.Err()
		}
		if a.shareIsFree() {
			return nil
		}
	}
}

// shareIsFree reserves, rather than looks, so that caches make room.
func (a *admission) shareIsFree() bool {
	probe := a.pool.NewAccount()
	defer probe.Close()
	return probe.Reserve(a.share) == nil
}

func (a *admission) refusal(me *applicant) error {
	running, _, _ := a.load()
	return fault.Errorf(fault.Exhausted, "the query waited %s (queue_timeout) for its turn, while %d ran within the memory limit of %s (--memory-limit)",
		me.Limits.QueueTimeout, running, humanize.IBytes(uint64(a.pool.Limit())))
}

func (a *admission) load() (running, queued, paused int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.running, len(a.queue), a.paused
}
