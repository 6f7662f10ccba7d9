package keys

import (
	"flightd/internal/exec/table"
	"flightd/internal/memory"
	"flightd/internal/vector"
)

const (
	// mostCells bounds a memo's array, which is useless once it leaves the caches.
	mostCells = 1 << 21
	// cellsPerRow is how many cells may be cleared for each row that was looked
	// up, so that keys which keep changing their dictionaries lose little.
	cellsPerRow = 16
	// freeCells may be cleared for any batch.
	freeCells = 1 << 10
)

// What a cell holds: one of these, or a result plus firstResult.
const (
	unknown = iota
	asked
	firstResult = 2 - None
)

// Lookup sets numbers[i] for the key in rows[i]. No number is less than None.
type Lookup func(rows, numbers []int32) error

// Memo remembers the results of a lookup in an array, indexed by the keys'
// dictionary codes and small integers packed into one number. A key that it
// has seen costs neither a hash nor a comparison.
type Memo struct {
	account *memory.Account
	limit   uint64
	axes    []axis
	cells   []int32
	credit  uint64 // cells that may be cleared
	// learning is set if the last batch had many new keys, as the next then will.
	learning bool

	places, missed, found []int32
}

// NewMemo returns a memo of at most the given bytes, which must be closed.
func NewMemo(account *memory.Account, size int64) *Memo {
	return &Memo{account: account, limit: uint64(min(max(size/4, freeCells), mostCells))}
}

// Resolve does what lookup would, and calls it only for keys that are new.
func (m *Memo) Resolve(keys []*vector.Vector, rows, numbers []int32, lookup Lookup) error {
	m.credit += cellsPerRow * uint64(len(rows))
	if ok, err := m.fit(keys, rows); err != nil {
		return err
	} else if !ok {
		return lookup(rows, numbers)
	}
	places, cells := m.locate(keys, rows), m.cells
	if numbers = numbers[:len(places)]; m.learning {
		return m.learn(places, rows, numbers, lookup)
	}
	least := int32(firstResult)
	for i, place := range places {
		numbers[i], least = cells[place]-firstResult, min(least, cells[place])
	}
	if least != unknown {
		return nil
	}
	return m.learn(places, rows, numbers, lookup)
}

func (m *Memo) learn(places, rows, numbers []int32, lookup Lookup) error {
	cells := m.cells
	m.missed, m.found = vector.Resized(m.missed, 2*len(rows)), vector.Resized(m.found, len(rows))
	missedRows, missedPlaces := m.missed[:len(rows)], m.missed[len(rows):]
	// Sorted input repeats its keys. Dropping the repetitions first keeps the
	// next loop from waiting for its own stores.
	runs, previous := 0, int32(-1)
	for i, place := range places {
		missedRows[runs], missedPlaces[runs] = rows[i], place
		runs += isNonzero(place ^ previous)
		previous = place
	}
	n := 0
	for i, place := range missedPlaces[:runs] {
		cell := cells[place]
		isNew := 1 - isNonzero(cell)
		missedRows[n], missedPlaces[n], cells[place] = missedRows[i], place, cell+asked*int32(isNew)
		n += isNew
	}
	m.learning = n > len(rows)/16
	if err := lookup(missedRows[:n], m.found[:n]); err != nil {
		return err
	}
	for i, number := range m.found[:n] {
		cells[missedPlaces[i]] = number + firstResult
	}
	for i, place := range places {
		numbers[i] = cells[place] - firstResult
	}
	return nil
}

// isNonzero returns 0 or 1, without a branch that could be mispredicted.
func isNonzero(n int32) int { return int(uint32(n|-n) >> 31) }

// fit makes the cells cover a batch, if that is worth its price.
func (m *Memo) fit(keys []*vector.Vector, rows []int32) (bool, error) {
	if m.axes == nil {
		m.axes = make([]axis, len(keys))
	}
	covered := m.cells != nil
	for i, key := range keys {
		a := &m.axes[i]
		if !a.follow(keys, i) && !a.measure(key, rows, m.limit) {
			return false, nil
		}
		covered = covered && a.covers(&a.next)
	}
	if covered {
		return true, nil
	}
	needed := m.size()
	if needed > min(m.limit, m.credit+freeCells) {
		return false, nil
	}
	size := m.widen(needed)
	m.Close()
	var err error
	m.cells, err = memory.Make[int32](m.account, int(size))
	clear(m.cells)
	m.credit -= min(m.credit, size)
	return true, err
}

func (m *Memo) size() uint64 {
	size := uint64(1)
	for i := range m.axes {
		size = min(size*m.axes[i].next.size, m.limit+1)
	}
	return size
}

// widen adopts the needed domains. Ranges keep what they had and gain slack,
// as far as the limits allow, so that they soon stop changing.
func (m *Memo) widen(size uint64) uint64 {
	for i := range m.axes {
		a := &m.axes[i]
		if next := a.next; next.isRange {
			most := min(m.limit, m.credit+freeCells) / (size / next.size)
			if both := next.Union(a.Range); a.isRange && both.Span() < most-1 {
				a.next = rangeDomain(both)
			}
			a.next = a.next.padded(most)
			size = size / next.size * a.next.size
		}
		a.domain, a.next = a.next, domain{}
	}
	return size
}

// locate returns the cell of each row.
func (m *Memo) locate(keys []*vector.Vector, rows []int32) []int32 {
	if a := &m.axes[0]; len(keys) == 1 && !a.isRange && a.constant == nil && table.IsIdentity(rows) {
		return vector.Reinterpret[int32](keys[0].Codes[:len(rows)])
	}
	m.places = vector.Resized(m.places, len(rows))
	places := m.places
	clear(places)
	stride := int32(1)
	for k, key := range keys {
		a := &m.axes[k]
		switch {
		case a.isRange:
			a.addIntegers(places, key, rows, stride)
		case a.constant == nil && a.leader == 0:
			for i, row := range rows {
				places[i] += int32(key.Codes[row]) * stride
			}
		}
		stride *= int32(a.size)
	}
	return places
}

// Close forgets every result and frees the memory. The memo may be used again.
func (m *Memo) Close() {
	memory.Free(m.account, m.cells)
	m.cells = nil
}
