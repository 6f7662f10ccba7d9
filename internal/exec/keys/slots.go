package keys

import (
	"math/bits"
	"runtime"
	"sync/atomic"

	"flightd/internal/memory"
	"flightd/internal/vector"
)

// None is the number of a key that a table lacks.
const None = -1

// slots is an open-addressed hash table, at most half full, without its keys.
// A hash's low bits say where the search starts. A used slot is
//
//	| the hash's high 32 bits | the key's number + 1 |
type slots []uint64

const (
	saltMask = 0xffffffff << 32
	// cachedSlots is how many slots stay in a core's own cache.
	cachedSlots = 1 << 15
)

func makeSlots(account *memory.Account, keys int) (slots, error) {
	s, err := memory.Make[uint64](account, 1<<bits.Len(uint(2*max(keys, 1)-1)))
	clear(s)
	return s, err
}

func slotOf(hash uint64, number int32) uint64 { return hash&saltMask | uint64(number+1) }

// Prober is one lane's scratch space for searching tables. The zero value is ready.
type Prober struct {
	Hasher
	comparer comparer
	cursors  []uint64 // each row's hash, plus the slots that it has passed
	pending  []int32
	likely   pairs
	differs  []bool
}

// search walks the pending rows to a slot that is free or has their salt. It
// sets their numbers, and passes those that found a salt to Prober.suspect.
type search func(pending []int32) error

// settle searches until each row's number is that of an equal stored key, or
// was set without a suspect. Comparing whole columns at once keeps type
// switches out of the search loop.
func (p *Prober) settle(table slots, keys, stored []*vector.Vector, rows []int32, hashes []uint64, step search) error {
	p.cursors = append(p.cursors[:0], hashes...)
	warm(table, hashes)
	p.differs = vector.Resized(p.differs, len(rows))
	clear(p.differs)
	for pending := vector.Rows(len(rows)); len(pending) > 0; pending = p.pending {
		p.likely.b, p.likely.owners = vector.Resized(p.likely.b, len(pending))[:0], vector.Resized(p.likely.owners, len(pending))[:0]
		if err := step(pending); err != nil {
			return err
		}
		p.likely.a = vector.Resized(p.likely.a, len(p.likely.owners))
		vector.Gather(p.likely.a, rows, p.likely.owners)
		p.comparer.compare(keys, stored, p.likely, p.differs)
		p.pending = p.pending[:0]
		for _, i := range p.likely.owners {
			if p.differs[i] {
				p.differs[i] = false
				p.cursors[i]++
				p.pending = append(p.pending, i)
			}
		}
	}
	return nil
}

// suspect notes that row i has stopped at a slot with its salt.
func (p *Prober) suspect(i int32, cursor, slot uint64) int32 {
	number := int32(slot) - 1
	p.cursors[i] = cursor
	p.likely.b, p.likely.owners = append(p.likely.b, number), append(p.likely.owners, i)
	return number
}

// warm loads the first slot of every row in a loop without branches, in which
// the processor overlaps the cache misses.
func warm(table slots, hashes []uint64) {
	if len(table) <= cachedSlots {
		return
	}
	sum, mask := uint64(0), uint64(len(table)-1)
	for _, hash := range hashes {
		sum += atomic.LoadUint64(&table[hash&mask])
	}
	runtime.KeepAlive(sum)
}
