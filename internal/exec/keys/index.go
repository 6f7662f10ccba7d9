package keys

import (
	"sync/atomic"

	"flightd/internal/memory"
	"flightd/internal/vector"
)

// Index finds keys among rows that are stored elsewhere. The number of a key
// is the first row that was inserted with it.
type Index struct {
	account *memory.Account
	keys    []*vector.Vector
	slots   slots
}

// NewIndex returns an index with room for so many rows of the key columns. It
// must be closed.
func NewIndex(keys []*vector.Vector, rows int, account *memory.Account) (*Index, error) {
	slots, err := makeSlots(account, rows)
	return &Index{account, keys, slots}, err
}

// Insert adds rows, and sets the number of each one's key. Lanes may insert at
// the same time; a repeated key costs them no write, so skew cannot serialize them.
func (x *Index) Insert(p *Prober, rows, numbers []int32) error {
	hashes := p.Hash(x.keys, rows)
	return p.settle(x.slots, x.keys, x.keys, rows, hashes, func(pending []int32) error {
		slots, mask := x.slots, uint64(len(x.slots)-1)
		for _, i := range pending {
			for hash, cursor := hashes[i], p.cursors[i]; ; cursor++ {
				slot := &slots[cursor&mask]
				if atomic.LoadUint64(slot) == 0 && atomic.CompareAndSwapUint64(slot, 0, slotOf(hash, rows[i])) {
					numbers[i] = rows[i]
					break
				}
				if taken := atomic.LoadUint64(slot); (taken^hash)&saltMask == 0 {
					numbers[i] = p.suspect(i, cursor, taken)
					break
				}
			}
		}
		return nil
	})
}

// Find sets numbers[i] to the number of the key in rows[i], or to None.
func (x *Index) Find(p *Prober, keys []*vector.Vector, rows, numbers []int32) error {
	hashes := p.Hash(keys, rows)
	return p.settle(x.slots, keys, x.keys, rows, hashes, func(pending []int32) error {
		slots, mask := x.slots, uint64(len(x.slots)-1)
		for _, i := range pending {
			numbers[i] = None
			for hash, cursor := hashes[i], p.cursors[i]; slots[cursor&mask] != 0; cursor++ {
				if slot := slots[cursor&mask]; (slot^hash)&saltMask == 0 {
					numbers[i] = p.suspect(i, cursor, slot)
					break
				}
			}
		}
		return nil
	})
}

// Close frees the memory.
func (x *Index) Close() { memory.Free(x.account, x.slots) }
