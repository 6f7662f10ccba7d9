package jsonl

import (
	"bytes"
	"math/bits"

	"github.com/zeebo/xxh3"

	"flightd/internal/ingest/record"
	"flightd/internal/vector"
)

// keySet finds a key that a map has twice, which other readers of the table would refuse.
type keySet struct{ slots []int32 }

// duplicate looks among the rows from first up to end.
func (s *keySet) duplicate(keys *record.Column, first, end int) (string, bool) {
	if end-first < 2 {
		return "", false
	}
	s.slots = vector.Resized(s.slots, 2<<bits.Len(uint(end-first)))
	clear(s.slots)
	mask := uint64(len(s.slots) - 1)
	for row := first; row < end; row++ {
		key := keys.Bytes(row)
		slot := xxh3.Hash(key) & mask
		for ; s.slots[slot] != 0; slot = (slot + 1) & mask {
			if bytes.Equal(key, keys.Bytes(int(s.slots[slot]-1))) {
				return keys.Show(row), true
			}
		}
		s.slots[slot] = int32(row + 1)
	}
	return "", false
}
