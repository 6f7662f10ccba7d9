// Package lease holds what clients make and may never give back: logins,
// sessions, prepared statements and plans. Entries expire when idle, and the
// least recently used make way when a table is full, so nobody is refused.
package lease

import (
	"container/list"
	"sync"
	"time"
)

// Limits bound a table.
type Limits struct {
	Idle     time.Duration // how long an entry outlives its last use
	Bytes    int           // of all entries together
	PerGroup int           // entries in one group, so that a leaking client evicts only its own; 0 is no limit
}

// overhead is roughly what an entry costs beside its value.
const overhead = 256

// Table maps keys to values within limits. It is safe for concurrent use.
type Table[V any] struct {
	limits Limits

	mu      sync.Mutex
	entries map[string]*entry[V]
	all     list.List             // least recently used first
	groups  map[string]*list.List // likewise
	bytes   int
	sweep   *time.Timer // pending whenever there are entries
}

type entry[V any] struct {
	key, group     string
	value          V
	bytes          int
	used           time.Time
	inAll, inGroup *list.Element
}

// NewTable returns an empty table.
func NewTable[V any](limits Limits) *Table[V] {
	return &Table[V]{limits: limits, entries: map[string]*entry[V]{}, groups: map[string]*list.List{}}
}

// Put adds or replaces an entry whose value holds about the given bytes.
func (t *Table[V]) Put(group, key string, value V, bytes int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if old := t.entries[key]; old != nil {
		t.remove(old)
	}
	peers := t.groups[group]
	if peers == nil {
		peers = list.New()
		t.groups[group] = peers
	}
	added := &entry[V]{key: key, group: group, value: value, bytes: overhead + len(key) + bytes, used: time.Now()}
	added.inAll, added.inGroup = t.all.PushBack(added), peers.PushBack(added)
	t.entries[key] = added
	t.bytes += added.bytes

	if t.limits.PerGroup > 0 && peers.Len() > t.limits.PerGroup {
		t.remove(oldest[V](peers))
	}
	for t.bytes > t.limits.Bytes && t.all.Len() > 1 {
		t.remove(oldest[V](&t.all))
	}
	if t.sweep == nil {
		t.sweep = time.AfterFunc(t.limits.Idle, t.expire)
	}
}

// Get returns an entry's value and renews its lease.
func (t *Table[V]) Get(key string) (value V, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	found := t.entries[key]
	if found == nil || time.Since(found.used) >= t.limits.Idle {
		return value, false
	}
	found.used = time.Now()
	t.all.MoveToBack(found.inAll)
	t.groups[found.group].MoveToBack(found.inGroup)
	return found.value, true
}

// Take removes an entry and returns its value.
func (t *Table[V]) Take(key string) (value V, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	found := t.entries[key]
	if found == nil {
		return value, false
	}
	t.remove(found)
	return found.value, true
}

// DropGroup removes the entries of a group.
func (t *Table[V]) DropGroup(group string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.groups[group] != nil {
		t.remove(oldest[V](t.groups[group]))
	}
}

// Len returns the number of entries.
func (t *Table[V]) Len() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.entries)
}

func oldest[V any](order *list.List) *entry[V] {
	first, _ := order.Front().Value.(*entry[V])
	return first
}

func (t *Table[V]) remove(e *entry[V]) {
	delete(t.entries, e.key)
	t.bytes -= e.bytes
	t.all.Remove(e.inAll)
	peers := t.groups[e.group]
	if peers.Remove(e.inGroup); peers.Len() == 0 {
		delete(t.groups, e.group)
	}
}

// expire drops the idle entries, and schedules itself for the next.
func (t *Table[V]) expire() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.all.Len() > 0 {
		first := oldest[V](&t.all)
		if left := t.limits.Idle - time.Since(first.used); left > 0 {
			t.sweep.Reset(max(left, time.Second))
			return
		}
		t.remove(first)
	}
	t.sweep = nil
}
