package packed

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"flightd/internal/fault"
	"flightd/internal/memory"
)

var errRuns = fault.Corruptf("the run-length encoded levels or codes of a page are damaged")

// Mask is a bit for each slot of a page, indexed to count and to find the set ones.
type Mask struct {
	Count int // of set bits
	// Both are empty if no bit is set, and else go on past the last slot.
	words []uint64
	ranks []int32 // the set bits before each word
}

// Free gives the mask's buffers back.
func (m *Mask) Free(account *memory.Account) {
	memory.Free(account, m.words)
	memory.Free(account, m.ranks)
	*m = Mask{}
}

// DecodeBelow marks those of n encoded levels that are less than limit. For
// repetition levels those begin a row or an element; for definition levels they
// are NULL. The width is at most 8.
func (m *Mask) DecodeBelow(account *memory.Account, data []byte, width uint, n, limit int) (err error) {
	m.Count, m.words, m.ranks = 0, m.words[:0], m.ranks[:0]
	if header, size := binary.Uvarint(data); n == 0 || size > 0 && size < len(data) &&
		header&1 == 0 && header>>1 >= uint64(n) && int(data[size]) >= limit {
		return nil
	}
	if m.words, err = memory.Grow(account, m.words, n>>6+3); err != nil {
		return err
	}
	if m.ranks, err = memory.Grow(account, m.ranks, len(m.words)); err != nil {
		return err
	}
	clear(m.words)
	if !markBelow(m.words, data, width, uint(n), uint64(limit)) {
		return errRuns
	}
	m.words[n>>6] &= 1<<(n&63) - 1
	clear(m.words[n>>6+1:])
	count := 0
	for i, word := range m.words {
		m.ranks[i] = int32(count)
		count += bits.OnesCount64(word)
	}
	m.Count = count
	return nil
}

// markBelow may set up to 63 bits past the first n.
func markBelow(words []uint64, data []byte, width, n uint, limit uint64) bool {
	end, padded := uint(len(data)), data[:len(data)+Padding]
	for slot, at := uint(0), uint(0); slot < n; {
		if at >= end {
			return false
		}
		header := uint64(padded[at])
		if at++; header >= 0x80 {
			var size int
			if header, size = binary.Uvarint(data[at-1:]); size <= 0 || header>>40 != 0 {
				return false
			}
			at += uint(size) - 1
		}
		count := uint(header >> 1)
		switch {
		case header&1 == 0:
			if at >= end {
				return false
			}
			if uint64(padded[at]) < limit {
				setRange(words, slot, min(count, n-slot))
			}
			if slot, at = slot+count, at+1; width == 1 {
				slot, at = markLongRows(words, data, slot, at, n)
			}
		case width == 1 && count <= 7 && at+count <= end:
			// The rows of a map are mostly told apart by runs this short.
			orBits(words, slot, ^binary.LittleEndian.Uint64(padded[at:])&(1<<(8*count&63)-1))
			slot, at = slot+8*count, at+count
		case width == 2 && count <= 4 && at+2*count <= end:
			// And so are the values of a sparse slot from its NULLs.
			orBits(words, slot, pairsBelow(binary.LittleEndian.Uint64(padded[at:]), limit)&(1<<(8*count&63)-1))
			slot, at = slot+8*count, at+2*count
		default:
			used := min(8*count, n-slot)
			if at+(used*width+7)/8 > end {
				return false
			}
			markPacked(words, slot, padded[at:], width, used, limit)
			slot, at = slot+8*count, at+count*width
		}
	}
	return true
}

// markLongRows goes on while runs come as writers encode maps of some 16 to 70
// entries: eight packed levels with a row's start, and then a short run of ones.
// The two take four bytes, so that finding the next pair waits for no load.
func markLongRows(words []uint64, data []byte, slot, at, n uint) (nextSlot, nextAt uint) {
	const fixedBits, pair = 0xff_81_00_ff, 0x01_00_00_03
	for ; slot < n && at+4 <= uint(len(data)); at += 4 {
		runs := binary.LittleEndian.Uint32(data[at:])
		if runs&fixedBits != pair {
			break
		}
		orBits(words, slot, uint64(^uint8(runs>>8)))
		slot += 8 + uint(runs>>17&63)
	}
	return slot, at
}

func markPacked(words []uint64, slot uint, data []byte, width, n uint, limit uint64) {
	step := 56 / width
	for i := uint(0); i < n; i += step {
		levels, count := Load(data, i*width), min(step, n-i)
		var below uint64
		switch width {
		case 1:
			below = ^levels
		case 2:
			below = pairsBelow(levels, limit)
		default:
			for k := range count {
				below |= (levels&(1<<width-1) - limit) >> 63 << k
				levels >>= width
			}
		}
		orBits(words, slot+i, below&(1<<count-1))
	}
}

// pairsBelow compares 32 levels of two bits with a limit from 1 to 3.
func pairsBelow(levels, limit uint64) uint64 {
	x := ^[4]uint64{1: levels | levels>>1, 2: levels >> 1, 3: levels & (levels >> 1)}[limit&3] & 0x5555555555555555
	x = (x | x>>1) & 0x3333333333333333
	x = (x | x>>2) & 0x0f0f0f0f0f0f0f0f
	x = (x | x>>4) & 0x00ff00ff00ff00ff
	x = (x | x>>8) & 0x0000ffff0000ffff
	return (x | x>>16) & 0xffffffff
}

// Get returns the bit of a slot.
func (m *Mask) Get(slot int) bool { return m.Count > 0 && m.words[slot>>6]>>(slot&63)&1 != 0 }

// Rank counts the set bits before a slot, which may be the one after the last.
func (m *Mask) Rank(slot int32) int32 {
	if m.Count == 0 {
		return 0
	}
	return m.ranks[slot>>6] + int32(bits.OnesCount64(m.words[slot>>6]&(1<<(slot&63)-1)))
}

// Word returns the bits of the 64 slots from the given one on.
func (m *Mask) Word(slot int) uint64 {
	if m.Count == 0 {
		return 0
	}
	pair := m.words[slot>>6:][:2]
	return pair[0]>>(slot&63) | pair[1]<<1<<(63-slot&63)
}

// AppendUnset appends base+i for each of n slots, first+i, whose bit is off.
func (m *Mask) AppendUnset(dst []int32, first, n, base int32) []int32 {
	old, unset := len(dst), int(n-m.Rank(first+n)+m.Rank(first))
	dst = slices.Grow(dst, unset)[:old+unset]
	for i, k := int32(0), old; k < len(dst); i += 64 {
		for word := ^m.Word(int(first+i)) & (1<<uint(n-i) - 1); word != 0; word &= word - 1 {
			dst[k] = base + i + int32(bits.TrailingZeros64(word))
			k++
		}
	}
	return dst
}

// Select finds the set bits whose ranks are ranks[i]+shift, which ascend and
// are below Count, and stores each one's slot plus base.
func (m *Mask) Select(slots, ranks []int32, shift, base int32) {
	slots = slots[:len(ranks)]
	// word holds the bits of word number w from the one of rank next on, and
	// end is the rank after its last.
	var w int
	var word uint64
	var next, end int32
	for i, rank := range ranks {
		if rank += shift; rank >= end {
			w = m.wordOf(rank, w)
			word, next, end = m.words[w], m.ranks[w], m.ranks[w+1]
		}
		for ; next < rank; next++ {
			word &= word - 1
		}
		slots[i] = base + int32(w<<6+bits.TrailingZeros64(word))
	}
}

// wordOf returns the word, from number w on, that holds the bit of a rank.
func (m *Mask) wordOf(rank int32, w int) int {
	const nearby = 8
	for range nearby {
		if m.ranks[w+1] > rank {
			return w
		}
		w++
	}
	after, _ := slices.BinarySearch(m.ranks[w:], rank+1)
	return w + after - 1
}

// SpreadOver takes marks for the unset slots from first to end, and gives
// slots a bit for each of those slots, which is off where the mask's is on.
func (m *Mask) SpreadOver(slots, marks []uint64, first, end int) {
	from := uint(0)
	for i := 0; first < end; i, first = i+1, first+64 {
		pair := marks[from>>6:][:2]
		word, holes := pair[0]>>(from&63)|pair[1]<<1<<(63-from&63), m.Word(first)
		from += uint(64 - bits.OnesCount64(holes))
		for ; holes != 0 && word != 0; holes &= holes - 1 {
			below := holes&-holes - 1
			word = word&below | word&^below<<1
		}
		slots[i] = word
	}
}

// Locate lists the marked slots from first to end, where bit 0 of marks stands
// for first. For each it stores the slot plus slotBase, and the rank of the last
// set bit at or before it plus rankBase. Among row starts, that is its row.
func (m *Mask) Locate(slots, ranks []int32, marks []uint64, first, end, slotBase, rankBase int32) {
	ranks = ranks[:len(slots)]
	rank, n := m.Rank(first)+rankBase-1, 0
	for i := 0; n < len(slots); i, first = i+1, first+64 {
		starts := m.Word(int(first))
		for word := marks[i] & (1<<uint(end-first) - 1); word != 0; word &= word - 1 {
			slots[n] = first + slotBase + int32(bits.TrailingZeros64(word))
			ranks[n] = rank + int32(bits.OnesCount64(starts&(word^(word-1))))
			n++
		}
		rank += int32(bits.OnesCount64(starts))
	}
}

// Tally is Locate for when it only matters how many marks each rank has. It adds them to counts.
func (m *Mask) Tally(counts []int32, marks []uint64, first, end, rankBase int32) {
	rank := m.Rank(first) + rankBase - 1
	for i := 0; first < end; i, first = i+1, first+64 {
		inside := uint64(1)<<uint(end-first) - 1
		word := marks[i] & inside
		for starts := m.Word(int(first)) & inside; starts != 0; starts, rank = starts&(starts-1), rank+1 {
			if before := word & (starts&-starts - 1); before != 0 {
				counts[rank], word = counts[rank]+int32(bits.OnesCount64(before)), word^before
			}
		}
		counts[rank] += int32(bits.OnesCount64(word))
	}
}
