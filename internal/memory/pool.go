// Package memory hands out large buffers and counts them against one limit.
//
// Buffers are ordinary Go memory. One that is never freed is collected, and
// its charge ends when its account closes.
package memory

import (
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

const (
	smallestBuffer = 1 << 10
	// idleLifetime is how long a quiet pool keeps its free buffers.
	idleLifetime = 10 * time.Second
)

// Pool is the memory of a whole process: its limit and its free buffers.
type Pool struct{ *ledger }

// ledger is the state that a pool shares with those that it lends.
type ledger struct {
	limit int64
	used  atomic.Int64

	mu         sync.Mutex
	free       map[int][][]byte // by capacity
	idle       atomic.Int64     // bytes in free
	trim       *time.Timer
	reclaimers []reclaimer // replaced, and never changed
}

type reclaimer struct {
	owner   *Pool
	reclaim func(bytes int64)
}

// NewPool returns a pool whose accounts together hold at most limit bytes.
func NewPool(limit int64) *Pool {
	p := &Pool{&ledger{limit: limit, free: map[int][][]byte{}}}
	p.trim = time.AfterFunc(idleLifetime, p.dropIdle)
	return p
}

// Limit returns the limit in bytes.
func (p *Pool) Limit() int64 { return p.limit }

// Used returns the bytes charged to all accounts.
func (p *Pool) Used() int64 { return p.used.Load() }

// OnPressure registers a cache's way to release about the given number of
// bytes. It is called before a charge is refused, from any goroutine, so a
// cache must not charge while it holds a lock that reclaim takes.
func (p *Pool) OnPressure(reclaim func(bytes int64)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reclaimers = append(slices.Clip(p.reclaimers), reclaimer{p, reclaim})
}

// Lend returns the same memory for caches that end before the process does.
// dropCaches empties and forgets those that registered through it.
func (p *Pool) Lend() (lent *Pool, dropCaches func()) {
	lent = &Pool{p.ledger}
	return lent, func() {
		p.mu.Lock()
		all := p.reclaimers
		p.reclaimers = slices.DeleteFunc(slices.Clone(all), func(r reclaimer) bool { return r.owner == lent })
		p.mu.Unlock()
		for _, r := range all {
			if r.owner == lent {
				r.reclaim(p.limit)
			}
		}
	}
}

func (p *Pool) charge(bytes int64) bool {
	if refuse := interceptor.Load(); refuse != nil && (*refuse)(bytes) {
		return false
	}
	if p.tryCharge(bytes) {
		return true
	}
	if bytes > p.limit {
		return false
	}
	p.mu.Lock()
	reclaimers := p.reclaimers
	p.mu.Unlock()
	for _, r := range reclaimers {
		r.reclaim(p.used.Load() + bytes - p.limit)
		if p.tryCharge(bytes) {
			return true
		}
	}
	return false
}

func (p *Pool) tryCharge(bytes int64) bool {
	for {
		used := p.used.Load()
		if bytes > p.limit-used {
			return false
		}
		if p.used.CompareAndSwap(used, used+bytes) {
			return true
		}
	}
}

// capacityFor rounds up to one of four sizes per doubling.
func capacityFor(bytes int) int {
	if bytes <= smallestBuffer {
		return smallestBuffer
	}
	step := 1 << (bits.Len(uint(bytes-1)) - 3)
	return (bytes + step - 1) &^ (step - 1)
}

func (p *Pool) take(capacity int) []byte {
	p.mu.Lock()
	if list := p.free[capacity]; len(list) > 0 {
		buffer := list[len(list)-1]
		list[len(list)-1] = nil
		p.free[capacity] = list[:len(list)-1]
		p.idle.Add(-int64(capacity))
		p.mu.Unlock()
		return buffer
	}
	p.mu.Unlock()
	p.makeRoom()
	words := make([]uint64, capacity/8) // aligned for every element type
	return unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), capacity)
}

func (p *Pool) put(buffer []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free[len(buffer)] = append(p.free[len(buffer)], buffer)
	p.idle.Add(int64(len(buffer)))
	p.trim.Reset(idleLifetime)
}

// makeRoom keeps charged and free memory together within the limit.
func (p *Pool) makeRoom() {
	if p.used.Load()+p.idle.Load() > p.limit {
		p.dropIdle()
	}
}

func (p *Pool) dropIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.free)
	p.idle.Store(0)
}
