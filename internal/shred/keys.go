package shred

import (
	"sync"

	"flightd/internal/shredding"
)

// A file's footer lists all its keys, and every reader decodes that list. So
// once a column has this many, or this many bytes of them, another file begins.
const (
	maxFileKeys     = 1 << 17
	maxFileKeyBytes = 4 << 20
)

const noSlot = -1

// keyTable numbers the keys of one column of one file, those with a slot first.
// It is safe for concurrent use.
type keyTable struct {
	slots  int
	placed map[string]int32 // never changes
	slotOf []int32          // by id, of those

	mu     sync.Mutex
	others map[string]int32
	names  []string // by id
	bytes  int      // of the others
}

func newKeyTable(slots placement) *keyTable {
	t := &keyTable{slots: len(slots), placed: map[string]int32{}, others: map[string]int32{}}
	for slot, names := range slots {
		for _, name := range names {
			t.placed[name] = int32(len(t.names))
			t.names, t.slotOf = append(t.names, name), append(t.slotOf, int32(slot))
		}
	}
	return t
}

func (t *keyTable) id(name []byte) int32 {
	if id, ok := t.placed[string(name)]; ok {
		return id
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	id, ok := t.others[string(name)]
	if !ok {
		id, t.names, t.bytes = int32(len(t.names)), append(t.names, string(name)), t.bytes+len(name)
		t.others[t.names[id]] = id
	}
	return id
}

func (t *keyTable) slot(id int32) int32 {
	if int(id) < len(t.slotOf) {
		return t.slotOf[id]
	}
	return noSlot
}

func (t *keyTable) isFull() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.names) >= maxFileKeys || t.bytes >= maxFileKeyBytes
}

// usage is where some rows have put their keys.
type usage struct {
	places      []places // by id
	holdsNull   []bool   // by slot
	maxRowWidth int
}

type places uint8

const (
	inSlot places = 1 << iota
	inOverflow
)

func newUsage(slots int) *usage { return &usage{holdsNull: make([]bool, slots)} }

func (u *usage) mark(id int32, where places) {
	if missing := int(id) + 1 - len(u.places); missing > 0 {
		u.places = append(u.places, make([]places, missing)...)
	}
	u.places[id] |= where
}

func (u *usage) add(other *usage) {
	for id, where := range other.places {
		u.mark(int32(id), where)
	}
	for slot, holdsNull := range other.holdsNull {
		u.holdsNull[slot] = u.holdsNull[slot] || holdsNull
	}
	u.maxRowWidth = max(u.maxRowWidth, other.maxRowWidth)
}

// layout lists just the keys and places that were used, since a reader must look in all that it lists.
func (t *keyTable) layout(u *usage) *shredding.Layout {
	t.mu.Lock()
	defer t.mu.Unlock()
	l := &shredding.Layout{Slots: t.slots, MaxRowWidth: u.maxRowWidth}
	for id, where := range u.places {
		key := shredding.Key{Name: t.names[id], ID: int32(id), Overflows: where&inOverflow != 0}
		if where&inSlot != 0 {
			key.Slots = []int{int(t.slotOf[id])}
		}
		if where != 0 {
			l.Keys = append(l.Keys, key)
		}
	}
	for slot, holdsNull := range u.holdsNull {
		if !holdsNull {
			l.WithoutNulls = append(l.WithoutNulls, slot)
		}
	}
	return l
}
