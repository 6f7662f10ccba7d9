// Package admission makes a query wait before it starts, since afterwards it can
// only spill or fail. By default so many queries run as there are shares in the
// memory limit, and one starts only while a share is really free.
//
// A query whose client has stopped reading gives up its place, and counts as
// queued. Else idle result sets could fill a server, and a driver that opens
// every part of a result and reads them in order could wait for itself.
package admission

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

	defaultQueued       = 1000
	defaultQueueTimeout = 10 * time.Minute
)

// Limits bound the queries of an engine, or of one user. For an engine zero is
// the default, and for a user it leaves the engine's limit alone.
type Limits struct {
	Running, Queued int
	QueueTimeout    time.Duration
}

// Queue decides when the queries of one engine run. It is safe for concurrent use.
type Queue struct {
	pool  *memory.Pool
	share int64

	mu              sync.Mutex
	limits          Limits
	waiting         []*Place // in order of arrival
	running, paused int
	users           map[string]*tally
}

// tally counts one user's queries.
type tally struct{ running, queued int }

// Place is that of a query which is queued, running or paused.
type Place struct {
	user   string
	limits Limits
	*tally
	queue    *Queue
	admitted chan struct{} // closed when it may run
	isPaused bool
}

// NewQueue returns a queue with the default limits.
func NewQueue(pool *memory.Pool, threads int) *Queue {
	q := &Queue{pool: pool, share: max(1, min(int64(threads)*workingMemory, pool.Limit()/2)), users: map[string]*tally{}}
	q.SetLimits(Limits{})
	return q
}

// SetLimits changes the limits, also for the queries that wait.
func (q *Queue) SetLimits(limits Limits) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.limits = Limits{
		Running:      cmp.Or(limits.Running, q.shares()),
		Queued:       cmp.Or(limits.Queued, defaultQueued),
		QueueTimeout: cmp.Or(limits.QueueTimeout, defaultQueueTimeout),
	}
	q.dispatch()
}

func (q *Queue) shares() int { return int(max(1, q.pool.Limit()/q.share)) }

// Room returns how many queries can be paused at once, within the memory and the queue.
func (q *Queue) Room() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return min(q.shares(), q.limits.Queued)
}

// Enter returns once a query may run, within its user's own limits. It must then Leave.
func (q *Queue) Enter(ctx context.Context, user string, limits Limits) (*Place, error) {
	p, err := q.apply(user, limits)
	if err != nil {
		return nil, err
	}
	if err := q.await(ctx, p); err != nil {
		p.Leave()
		return nil, err
	}
	return p, nil
}

func (q *Queue) apply(user string, limits Limits) (*Place, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	limits.QueueTimeout = cmp.Or(limits.QueueTimeout, q.limits.QueueTimeout)
	p := &Place{user: user, limits: limits, tally: cmp.Or(q.users[user], &tally{}), queue: q, admitted: make(chan struct{})}
	switch {
	case p.queued >= cmp.Or(limits.Queued, math.MaxInt):
		return nil, fault.Errorf(fault.Exhausted, "user %q has %d queries waiting, which is their limit (queued_queries): try again later", user, p.queued)
	case q.running < q.limits.Running && p.hasRoom() && q.paused < q.limits.Queued:
		// It starts at once: whoever waits is held by their own limit.
	case len(q.waiting)+q.paused >= q.limits.Queued:
		return nil, fault.Errorf(fault.Exhausted, "the server is busy: %d queries are waiting, which is its limit (queued_queries): try again later", len(q.waiting)+q.paused)
	}
	q.users[user] = p.tally
	q.waiting = append(q.waiting, p)
	p.queued++
	q.dispatch()
	return p, nil
}

func (p *Place) hasRoom() bool { return p.running < cmp.Or(p.limits.Running, math.MaxInt) }

// dispatch gives each free place to the user who has fewest, so that one who
// fills the queue does not delay the others.
func (q *Queue) dispatch() {
	for q.running < q.limits.Running {
		best := -1
		for i, each := range q.waiting {
			if each.hasRoom() && (best < 0 || each.running < q.waiting[best].running) {
				best = i
			}
		}
		if best < 0 {
			return
		}
		next := q.waiting[best]
		q.waiting = slices.Delete(q.waiting, best, best+1)
		next.queued--
		next.running++
		q.running++
		close(next.admitted)
	}
}

// Pause lets another query run until Resume.
func (p *Place) Pause() {
	q := p.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	p.isPaused, p.running, p.queued = true, p.running-1, p.queued+1
	q.running, q.paused = q.running-1, q.paused+1
	q.dispatch()
}

// Resume waits at the head of the queue, and is never refused.
func (p *Place) Resume(ctx context.Context) error {
	q := p.queue
	q.mu.Lock()
	p.isPaused, p.admitted = false, make(chan struct{})
	q.waiting, q.paused = slices.Insert(q.waiting, 0, p), q.paused-1
	q.dispatch()
	q.mu.Unlock()
	select {
	case <-p.admitted:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Leave gives up the place for good.
func (p *Place) Leave() {
	q := p.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if i := slices.Index(q.waiting, p); i >= 0 {
		q.waiting = slices.Delete(q.waiting, i, i+1)
		p.queued--
	} else if p.isPaused {
		p.queued--
		q.paused--
	} else {
		p.running--
		q.running--
	}
	if *p.tally == (tally{}) {
		delete(q.users, p.user)
	}
	q.dispatch()
}

func (q *Queue) await(ctx context.Context, p *Place) error {
	select {
	case <-p.admitted:
		if q.shareIsFree() {
			return nil
		}
	default:
	}
	timeout := time.NewTimer(p.limits.QueueTimeout)
	defer timeout.Stop()
	var retry <-chan time.Time
	for admitted := p.admitted; ; admitted, retry = nil, time.After(retryInterval) {
		select {
		case <-admitted:
		case <-retry:
		case <-timeout.C:
			return q.refusal(p)
		case <-ctx.Done():
			return ctx.Err()
		}
		if q.shareIsFree() {
			return nil
		}
	}
}

// shareIsFree reserves, rather than looks, so that caches make room.
func (q *Queue) shareIsFree() bool {
	probe := q.pool.NewAccount()
	defer probe.Close()
	return probe.Reserve(q.share) == nil
}

func (q *Queue) refusal(p *Place) error {
	running, _, _ := q.Load()
	return fault.Errorf(fault.Exhausted, "the query waited %s (queue_timeout) for its turn, while %d ran within the memory limit of %s (--memory-limit)",
		p.limits.QueueTimeout, running, humanize.IBytes(uint64(q.pool.Limit())))
}

// Load counts the queries in each state.
func (q *Queue) Load() (running, queued, paused int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.running, len(q.waiting), q.paused
}
