package memory

import (
	"sync"
	"unsafe"

	"github.com/dustin/go-humanize"

	"flightd/internal/fault"
)

// Account is what one query or one cache holds. It is safe for concurrent use.
type Account struct {
	pool *Pool

	mu         sync.Mutex
	used, peak int64
	closed     bool
}

// NewAccount opens an empty account.
func (p *Pool) NewAccount() *Account { return &Account{pool: p} }

// Pool returns the pool that the account draws on.
func (a *Account) Pool() *Pool { return a.pool }

// Reserve charges memory that the caller is about to allocate itself. It never
// waits: past the limit it returns a fault.Exhausted error.
func (a *Account) Reserve(bytes int64) error {
	err := a.charge(bytes)
	a.pool.makeRoom()
	return err
}

func (a *Account) charge(bytes int64) error {
	if bytes < 0 || !a.pool.charge(bytes) {
		return a.refusal(bytes)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		a.pool.used.Add(-bytes)
		return fault.Internalf("memory was asked of a closed account")
	}
	a.used += bytes
	a.peak = max(a.peak, a.used)
	return nil
}

func (a *Account) refusal(bytes int64) error {
	return fault.Errorf(fault.Exhausted, "out of memory: the query holds %s and needs %s more, past the memory limit of %s (--memory-limit)",
		humanize.IBytes(uint64(a.Used())), humanize.IBytes(uint64(bytes)), humanize.IBytes(uint64(a.pool.limit)))
}

// Release ends the charge of an earlier Reserve.
func (a *Account) Release(bytes int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.closed {
		a.used -= bytes
		a.pool.used.Add(-bytes)
	}
}

// Used returns the bytes charged now.
func (a *Account) Used() int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.used
}

// Peak returns the most bytes ever charged at once.
func (a *Account) Peak() int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.peak
}

// Close ends every charge. Buffers stay valid, and may still be freed.
func (a *Account) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.pool.used.Add(-a.used)
	a.used, a.closed = 0, true
}

// Make returns n elements with arbitrary contents, and often spare capacity.
// T must hold no pointers, and be at most 128 bytes long.
func Make[T any](a *Account, n int) ([]T, error) {
	size := sizeOf[T]()
	if n < 0 || int64(n) > a.pool.limit/int64(size) {
		return nil, a.refusal(int64(n) * int64(size))
	}
	capacity := capacityFor(n * size)
	if err := a.charge(int64(capacity)); err != nil {
		return nil, err
	}
	buffer := a.pool.take(capacity)
	return unsafe.Slice((*T)(unsafe.Pointer(&buffer[0])), capacity/size)[:n], nil
}

// Free gives back a slice from Make or Grow, which must keep its start and its
// capacity. A nil slice is ignored.
func Free[T any](a *Account, s []T) {
	if cap(s) == 0 {
		return
	}
	capacity := capacityFor(cap(s) * sizeOf[T]())
	a.Release(int64(capacity))
	a.pool.put(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), capacity))
}

// Grow returns s, or a copy that replaces it, with length n. Elements past the
// old length are arbitrary. On error s is returned as it was.
func Grow[T any](a *Account, s []T, n int) ([]T, error) {
	if n <= cap(s) {
		return s[:n], nil
	}
	grown, err := Make[T](a, max(n, cap(s)+cap(s)/2))
	if err != nil {
		return s, err
	}
	copy(grown, s)
	Free(a, s)
	return grown[:n], nil
}

func sizeOf[T any]() int {
	var zero T
	return int(unsafe.Sizeof(zero))
}
