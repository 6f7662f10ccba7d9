package pipeline

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// quantum is how long a lane keeps its slot while others wait for one. Passing
// slots on more often would only cool the caches.
const quantum = 2 * time.Millisecond

// Scheduler shares a fixed number of CPU slots among queries.
type Scheduler struct {
	threads int
	queries atomic.Int32
	queued  atomic.Int32 // len(queue), readable without the lock

	mu     sync.Mutex
	free   int
	grants uint64
	queue  []*Lane
}

// NewScheduler returns a scheduler that lets so many lanes compute at once.
func NewScheduler(threads int) *Scheduler {
	threads = max(threads, 1)
	return &Scheduler{threads: threads, free: threads}
}

// acquire returns once the lane holds a slot, or its query is cancelled.
func (s *Scheduler) acquire(lane *Lane) {
	s.mu.Lock()
	if s.free > 0 {
		s.free--
		s.assign(lane)
		s.mu.Unlock()
		return
	}
	if lane.granted == nil {
		lane.granted = make(chan struct{}, 1)
	}
	s.queue = append(s.queue, lane)
	s.queued.Add(1)
	s.mu.Unlock()

	select {
	case <-lane.granted:
	case <-lane.Query.Context.Done():
		s.withdraw(lane)
	}
}

func (s *Scheduler) withdraw(lane *Lane) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.Index(s.queue, lane); i >= 0 {
		s.dequeue(i)
	} else {
		<-lane.granted
	}
}

// release passes the lane's slot to the waiting query that holds fewest, and
// among those to the one that has gone longest without a new one.
func (s *Scheduler) release(lane *Lane) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !lane.holding {
		return
	}
	lane.holding = false
	lane.Query.slots--
	if len(s.queue) == 0 {
		s.free++
		return
	}
	neediest := 0
	for i, waiting := range s.queue {
		if a, b := waiting.Query, s.queue[neediest].Query; a.slots < b.slots || a.slots == b.slots && a.lastGrant < b.lastGrant {
			neediest = i
		}
	}
	next := s.dequeue(neediest)
	s.assign(next)
	next.granted <- struct{}{}
}

// offer lets a waiting lane run, if this one has had its quantum.
func (s *Scheduler) offer(lane *Lane) {
	if s.queued.Load() > 0 && time.Since(lane.since) > quantum {
		lane.Wait(func() {})
	}
}

func (s *Scheduler) assign(lane *Lane) {
	lane.holding, lane.since = true, time.Now()
	s.grants++
	lane.Query.slots, lane.Query.lastGrant = lane.Query.slots+1, s.grants
}

func (s *Scheduler) dequeue(i int) *Lane {
	lane := s.queue[i]
	s.queue = slices.Delete(s.queue, i, i+1)
	s.queued.Add(-1)
	return lane
}

// hasRoom reports whether a query with so many lanes would gain from another.
// A lane past the query's share would hold buffers and mostly wait.
func (s *Scheduler) hasRoom(lanes int) bool {
	if lanes*int(s.queries.Load()) < s.threads {
		return true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.free > 1 // one is for the lane that asks
}
