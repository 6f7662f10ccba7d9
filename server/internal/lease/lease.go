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
	owners  map[string]*list.List // likewise
	ownerOf func(V) (name string, limit int)
	most    int // entries; 0 is no limit
	bytes   int
	sweep   *time.Timer // pending whenever there are entries
}

type entry[V any] struct {
	key, group, owner       string
	value                   V
	bytes                   int
	used                    time.Time
	inAll, inGroup, inOwner *list.Element
}

// NewTable returns an empty table.
func NewTable[V any](limits Limits) *Table[V] {
	return &Table[V]{limits: limits, entries: map[string]*entry[V]{}, groups: map[string]*list.List{}, owners: map[string]*list.List{}}
}

// Blank returns an empty table with the same Limits.
func (t *Table[V]) Blank() *Table[V] { return NewTable[V](t.limits) }

// LimitOwners bounds the number of entries from the next Put on, in all and for
// the owner of each. When the table is full, whoever has the most makes way.
func (t *Table[V]) LimitOwners(entries int, ownerOf func(V) (name string, limit int)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.most, t.ownerOf = entries, ownerOf
}

// Put adds or replaces an entry whose value holds about the given bytes.
func (t *Table[V]) Put(group, key string, value V, bytes int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if old := t.entries[key]; old != nil {
		t.remove(old)
	}
	added := &entry[V]{key: key, group: group, value: value, bytes: overhead + len(key) + bytes, used: time.Now()}
	allowed := 0
	if t.ownerOf != nil {
		added.owner, allowed = t.ownerOf(value)
	}
	peers, owned := listIn(t.groups, group), listIn(t.owners, added.owner)
	added.inAll, added.inGroup, added.inOwner = t.all.PushBack(added), peers.PushBack(added), owned.PushBack(added)
	t.entries[key] = added
	t.bytes += added.bytes

	if t.limits.PerGroup > 0 && peers.Len() > t.limits.PerGroup {
		t.remove(oldest[V](peers))
	}
	for allowed > 0 && owned.Len() > allowed {
		t.remove(oldest[V](owned))
	}
	for t.isOverfull() && t.all.Len() > 1 {
		t.remove(t.dispensable())
	}
	if t.sweep == nil {
		t.sweep = time.AfterFunc(t.limits.Idle, t.expire)
	}
}

func listIn(lists map[string]*list.List, name string) *list.List {
	if lists[name] == nil {
		lists[name] = list.New()
	}
	return lists[name]
}

func (t *Table[V]) isOverfull() bool {
	return t.bytes > t.limits.Bytes || t.most > 0 && t.all.Len() > t.most
}

// dispensable returns the oldest entry of the owner who has the most.
func (t *Table[V]) dispensable() *entry[V] {
	most := t.owners[oldest[V](&t.all).owner]
	for _, owned := range t.owners {
		if owned.Len() > most.Len() {
			most = owned
		}
	}
	return oldest[V](most)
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
	t.owners[found.owner].MoveToBack(found.inOwner)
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
	unlist(t.groups, e.group, e.inGroup)
	unlist(t.owners, e.owner, e.inOwner)
}

func unlist(lists map[string]*list.List, name string, element *list.Element) {
	if lists[name].Remove(element); lists[name].Len() == 0 {
		delete(lists, name)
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
