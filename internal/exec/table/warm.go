package table

import (
	"runtime"

	"flightd/internal/vector"
)

// fewBuffers is the most string buffers that are taken to be in the caches.
const fewBuffers = 8

// Warm loads the first byte of each long string, if they lie scattered over a
// large table. In so short a loop the processor overlaps the cache misses,
// which a copy or a hash would wait for one by one. No view may be a NULL's.
func Warm(views []vector.View, buffers [][]byte) {
	if len(buffers) <= fewBuffers {
		return
	}
	var sum byte
	for i := range views {
		if view := &views[i]; view.Len > vector.MaxInline {
			sum += buffers[view.Buffer][view.Offset]
		}
	}
	runtime.KeepAlive(sum)
}
