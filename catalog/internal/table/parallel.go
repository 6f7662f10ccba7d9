package table

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"flightd/internal/fault"
	"flightd/internal/store"
)

// remoteWorkers hide the round trips to an object store.
const remoteWorkers = 32

// Each calls visit for 0 to n-1, as many at once as suits the store, and stops
// at the first error.
func Each(ctx context.Context, s store.Store, n int, visit func(ctx context.Context, i int) error) error {
	workers := runtime.GOMAXPROCS(0)
	if s.Remote() {
		workers = remoteWorkers
	}
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range min(workers, n) {
		group.Go(func() (err error) {
			defer fault.Recover(&err)
			for i := int(taken.Add(1)); i <= n && err == nil; i = int(taken.Add(1)) {
				if err = ctx.Err(); err == nil {
					err = visit(ctx, i-1)
				}
			}
			return err
		})
	}
	return group.Wait()
}

// Delete removes files in any order.
func Delete(ctx context.Context, s store.Store, paths []string) error {
	size := len(paths) // a disk syncs a folder once for each call
	if s.Remote() {
		size = 1
	}
	calls := slices.Collect(slices.Chunk(paths, max(size, 1)))
	return Each(ctx, s, len(calls), func(ctx context.Context, i int) error { return s.Delete(ctx, calls[i]...) })
}

// Spread returns at most limit of the numbers 0 to n-1, evenly spaced and
// always with the last.
func Spread(n, limit int) []int {
	picked := make([]int, min(n, limit))
	for i := range picked {
		picked[i] = n - 1
		if len(picked) > 1 {
			picked[i] = i * (n - 1) / (len(picked) - 1)
		}
	}
	return picked
}
