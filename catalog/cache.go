package catalog

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"flightd/catalog/internal/table"
)

// recentSnapshots of each table are kept, for the tickets that name them.
const recentSnapshots = 4

// cachedTable is a table with what is remembered of its metadata. That is
// charged to the lake's account, and forgotten when queries need the memory.
type cachedTable struct {
	lake *Lake
	name Name
	origin
	lastUsed atomic.Int64
	loading  turn
	changed  lastChange

	mu      sync.Mutex
	opened  opened
	recent  []loaded // the latest first
	charged int64
	retired bool
}

// loaded is the answer that a request got at some time.
type loaded struct {
	request  string
	at       time.Time
	snapshot *Snapshot
}

func requestOf(want table.Want) string {
	switch {
	case want.Pinned != "":
		return "pinned"
	case want.Number != nil:
		return fmt.Sprint("version ", *want.Number)
	case want.Time != nil:
		return want.Time.String()
	}
	return "newest"
}

func (t *cachedTable) snapshot(ctx context.Context, want table.Want) (*Snapshot, error) {
	t.lastUsed.Store(time.Now().UnixNano())
	oldest := t.changed.oldestUsable(t.lake.config.ttl(t.catalog != nil || t.at.Store.Remote()))
	if snapshot := t.recall(want, oldest); snapshot != nil {
		return snapshot, nil
	}
	if err := t.loading.take(ctx); err != nil {
		return nil, err
	}
	defer t.loading.end()
	if snapshot := t.recall(want, oldest); snapshot != nil {
		return snapshot, nil
	}
	t.mu.Lock()
	opened := t.opened
	t.mu.Unlock()
	began := time.Now()
	opened, state, err := t.load(ctx, opened, want)
	var snapshot *Snapshot
	if err == nil {
		snapshot = t.snapshotOf(state)
	}
	t.remember(opened, loaded{requestOf(want), began, snapshot})
	return snapshot, err
}

func (t *cachedTable) recall(want table.Want, oldest time.Time) *Snapshot {
	request := requestOf(want)
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, each := range t.recent {
		if want.Pinned == "" && each.request == request && each.at.After(oldest) || want.Pinned == each.snapshot.Version() {
			return each.snapshot
		}
	}
	return nil
}

// snapshotOf keeps the snapshot of an unchanged state, with its estimates.
func (t *cachedTable) snapshotOf(state *table.State) *Snapshot {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, each := range t.recent {
		if each.snapshot.state == state {
			return each.snapshot
		}
	}
	return newSnapshot(t, state)
}

// remember keeps the loader and its answer, if there is memory for them.
func (t *cachedTable) remember(opened opened, latest loaded) {
	t.mu.Lock()
	recent := slices.Clone(t.recent)
	t.mu.Unlock()
	if latest.snapshot != nil {
		recent = slices.DeleteFunc(recent, func(l loaded) bool { return l.snapshot == latest.snapshot && l.request == latest.request })
		recent = append([]loaded{latest}, recent[:min(len(recent), recentSnapshots-1)]...)
	}
	var size int64
	if opened.loader != nil {
		size = opened.loader.Size()
	}
	for _, each := range recent {
		size += each.snapshot.state.Size()
	}
	t.forget()
	if t.lake.account.Reserve(size) != nil { // outside the lock, as it may call forget
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.retired {
		t.lake.account.Release(size)
		return
	}
	t.opened, t.recent, t.charged = opened, recent, size
}

// forget returns the bytes that it freed.
func (t *cachedTable) forget() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	freed := t.charged
	t.lake.account.Release(freed)
	t.opened, t.recent, t.charged = opened{}, nil, 0
	return freed
}

// retire forgets a table that has left the lake, for good.
func (t *cachedTable) retire() {
	t.mu.Lock()
	t.retired = true
	t.mu.Unlock()
	t.forget()
}
