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

// release passes the lane's slot on.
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
	chosen, isFound := 0, false
	if s.grants%2 == 0 {
		chosen, isFound = s.largest()
	}
	if !isFound {
		chosen = s.neediest()
	}
	next := s.dequeue(chosen)
	s.assign(next)
	next.granted <- struct{}{}
}

// neediest finds the waiting query that holds fewest slots, and among those the
// one that has gone longest without a new one.
func (s *Scheduler) neediest() (at int) {
	for i, waiting := range s.queue {
		if a, b := waiting.Query, s.queue[at].Query; a.slots < b.slots || a.slots == b.slots && a.lastGrant < b.lastGrant {
			at = i
		}
	}
	return at
}

// largest finds the waiting query that is furthest past its budget, which gets
// every other turn. At an even pace such queries pile up until all of them spill.
func (s *Scheduler) largest() (at int, isFound bool) {
	most := s.queue[0].Query.Budget()
	for i, waiting := range s.queue {
		if used := waiting.Query.Memory.Used(); used > most {
			at, most, isFound = i, used, true
		}
	}
	return at, isFound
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
