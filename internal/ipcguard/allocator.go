package ipcguard

import (
	"fmt"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow/memory"
)

// BoundedAllocator returns an allocator for one stream, which stops compressed
// buffers from inflating past a limit on those not yet released. An allocator
// has no way to fail but a panic, which arrow-go's reader turns into an error.
func BoundedAllocator(limit int) memory.Allocator {
	return &boundedAllocator{Allocator: memory.DefaultAllocator, limit: int64(limit)}
}

type boundedAllocator struct {
	memory.Allocator
	limit int64
	used  atomic.Int64
}

func (a *boundedAllocator) Allocate(size int) []byte {
	a.charge(int64(size))
	return a.Allocator.Allocate(size)
}

func (a *boundedAllocator) Reallocate(size int, old []byte) []byte {
	a.charge(int64(size - len(old)))
	return a.Allocator.Reallocate(size, old)
}

func (a *boundedAllocator) Free(buffer []byte) {
	a.used.Add(-int64(len(buffer)))
	a.Allocator.Free(buffer)
}

func (a *boundedAllocator) charge(size int64) {
	if size > a.limit-a.used.Load() {
		panic(fmt.Sprintf("its buffers inflate to more than %d MiB", a.limit>>20))
	}
	a.used.Add(size)
}
