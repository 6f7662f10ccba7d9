package engine

import (
	"context"
	"time"

	"github.com/dustin/go-humanize"

	"flightd/internal/fault"
	"flightd/internal/memory"
)

const (
	// workingMemory is about what one thread needs for its pages and results.
	workingMemory = 16 << 20
	longestWait   = time.Minute
	retryInterval = 10 * time.Millisecond
)

// admission makes a query wait for memory before it starts, since afterwards
// it can only spill or fail. So many queries run as there are shares in the
// limit, and one starts only while a share is really free.
type admission struct {
	pool    *memory.Pool
	share   int64
	running chan struct{}
}

func newAdmission(pool *memory.Pool, threads int) *admission {
	share := max(1, min(int64(threads)*workingMemory, pool.Limit()/2))
	return &admission{pool: pool, share: share, running: make(chan struct{}, max(1, pool.Limit()/share))}
}

func (a *admission) enter(ctx context.Context) (leave func(), err error) {
	timeout := time.NewTimer(longestWait)
	defer timeout.Stop()
	select {
	case a.running <- struct{}{}:
	case <-timeout.C:
		return nil, a.refusal()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	leave = func() { <-a.running }
	for !a.shareIsFree() {
		select {
		case <-time.After(retryInterval):
			continue
		case <-timeout.C:
			err = a.refusal()
		case <-ctx.Done():
			err = ctx.Err()
		}
		leave()
		return nil, err
	}
	return leave, nil
}

// shareIsFree reserves, rather than looks, so that caches make room.
func (a *admission) shareIsFree() bool {
	probe := a.pool.NewAccount()
	defer probe.Close()
	return probe.Reserve(a.share) == nil
}

func (a *admission) refusal() error {
	return fault.Errorf(fault.Exhausted, "the query waited %s for memory while %d others ran within the memory limit of %s (--memory-limit)",
		longestWait, len(a.running), humanize.IBytes(uint64(a.pool.Limit())))
}
