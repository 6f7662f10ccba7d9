package keys

import (
	"math"

	"flightd/internal/exec/table"
	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/vector"
)

// Groups numbers different keys from 0 as they arrive, and keeps a copy of each.
type Groups struct {
	// Keys and Hashes have a row for each group.
	Keys   *table.Table
	Hashes []uint64

	account *memory.Account
	slots   slots
	fresh   []int32
}

// NewGroups returns an empty set of groups, which must be closed.
func NewGroups(types []*vector.Type, account *memory.Account) *Groups {
	return &Groups{Keys: table.New(types, account), account: account}
}

// Assign sets numbers[i] to the group of rows[i], whose hash is hashes[i].
func (g *Groups) Assign(p *Prober, keys *vector.Batch, rows []int32, hashes []uint64, numbers []int32) error {
	if err := g.growSlots(g.Keys.Len + len(rows)); err != nil {
		return err
	}
	return p.settle(g.slots, keys.Columns, g.Keys.Columns, rows, hashes, func(pending []int32) error {
		slots, mask, fresh := g.slots, uint64(len(g.slots)-1), g.fresh[:0]
		for _, i := range pending {
			hash := hashes[i]
			for cursor := p.cursors[i]; ; cursor++ {
				slot := slots[cursor&mask]
				if slot == 0 {
					numbers[i] = int32(len(g.Hashes))
					slots[cursor&mask] = slotOf(hash, numbers[i])
					g.Hashes, fresh = append(g.Hashes, hash), append(fresh, rows[i])
					break
				}
				if (slot^hash)&saltMask == 0 {
					numbers[i] = p.suspect(i, cursor, slot)
					break
				}
			}
		}
		g.fresh = fresh
		return g.Keys.Append(keys, fresh)
	})
}

// Reserve makes room for so many groups in all.
func (g *Groups) Reserve(groups int) error {
	if err := g.growSlots(groups); err != nil {
		return err
	}
	return g.Keys.Reserve(groups)
}

func (g *Groups) growSlots(groups int) error {
	if groups >= math.MaxInt32 {
		return fault.Errorf(fault.Exhausted, "one hash table cannot hold %d groups", groups)
	}
	known := len(g.Hashes)
	hashes, err := memory.Grow(g.account, g.Hashes, groups)
	if g.Hashes = hashes[:known]; err != nil || 2*groups <= len(g.slots) {
		return err
	}
	memory.Free(g.account, g.slots)
	if g.slots, err = makeSlots(g.account, groups); err != nil {
		return err
	}
	slots, mask := g.slots, uint64(len(g.slots)-1)
	for number, hash := range g.Hashes {
		cursor := hash
		for slots[cursor&mask] != 0 {
			cursor++
		}
		slots[cursor&mask] = slotOf(hash, int32(number))
	}
	return nil
}

// Size returns the bytes held.
func (g *Groups) Size() int64 { return g.Keys.Size() + 8*int64(cap(g.Hashes)+cap(g.slots)) }

// Close forgets every group and frees the memory. The set may be filled again.
func (g *Groups) Close() {
	g.Keys.Close()
	memory.Free(g.account, g.Hashes)
	memory.Free(g.account, g.slots)
	g.Hashes, g.slots = nil, nil
}
