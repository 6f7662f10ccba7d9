package zstd

import (
	"encoding/binary"
	"math/bits"
)

// bitStream is read backwards, from the highest 1 of its last byte.
type bitStream struct {
	page []byte
	// unread counts the page's bits up to the next one, and start those before the stream.
	unread, start int
}

func newBitStream(in input) (bitStream, bool) {
	if in.left() <= 0 || in.page[in.end-1] == 0 {
		return bitStream{}, false
	}
	return bitStream{in.page, 8*(in.end-1) + bits.Len8(in.page[in.end-1]) - 1, 8 * in.at}, true
}

// left is negative after reading too far.
func (s *bitStream) left() int { return s.unread - s.start }

// window returns the next 56 bits at least, at the top. Past the start they are arbitrary.
func (s *bitStream) window() uint64 {
	unread := max(s.unread, s.start)
	return binary.LittleEndian.Uint64(s.page[unread>>3-7:]) << (8 - unread&7)
}

func (s *bitStream) read(n uint8) uint64 {
	value := s.window() >> 1 >> (63 - n&63)
	s.unread -= int(n)
	return value
}

// A state of a finite state entropy table is a word of four fields, from the low
// end: how many bits choose the next state; how many extra bits the value has;
// the least next state, in 16 bits; and the least value, in 32.
type state uint64

func (s state) stateBits() uint8 { return uint8(s) }
func (s state) extraBits() uint8 { return uint8(s >> 8) }
func (s state) base() uint64     { return uint64(s >> 32) }

func (s state) next(table []state, stream *bitStream) state {
	return table[uint64(uint16(s>>16))+stream.read(s.stateBits())]
}

const (
	mostSymbols = 53
	largestLog  = 9
)

// distribution is how many of a table's 1<<log states each symbol has. A rare
// symbol has -1, which stands for one.
type distribution struct {
	log    uint8
	counts [mostSymbols]int16
}

// read parses a distribution over the given number of symbols.
func (d *distribution) read(in *input, symbols int, largest uint8) bool {
	used := 0 // bits
	peek := func() int {
		at := input{in.page, in.at + used>>3, in.end}
		return at.peek() >> (used & 7)
	}
	*d = distribution{log: uint8(peek()&15) + 5}
	used += 4
	for symbol, left := 0, 1<<d.log; left > 0; symbol++ {
		if symbol >= symbols || d.log > largest {
			return false
		}
		// The values from 0 to left+1 take one bit less where they can.
		width := bits.Len(uint(left + 1))
		value, spare := peek()&(1<<width-1), 1<<width-2-left
		switch low := value & (1<<(width-1) - 1); {
		case low < spare:
			value, width = low, width-1
		case value != low:
			value -= spare
		}
		used, d.counts[symbol], left = used+width, int16(value-1), left-max(value-1, 1-value)
		for more := value == 1; more && symbol < symbols; used += 2 {
			symbol, more = symbol+peek()&3, peek()&3 == 3
		}
	}
	in.at += (used + 7) / 8
	return in.left() >= 0
}

// build fills the table from position first on. Each symbol's meaning has the
// value fields of its states.
func (d *distribution) build(table []state, first int, meanings []state) {
	size := 1 << d.log
	var symbols [1 << largestLog]uint8
	var next [64]uint16
	end := size
	for symbol, count := range d.counts {
		if next[symbol] = uint16(max(count, 1)); count < 0 {
			end--
			symbols[end] = uint8(symbol)
		}
	}
	step, at := size/2+size/8+3, 0
	for symbol, count := range d.counts {
		for range count {
			symbols[at%len(symbols)] = uint8(symbol)
			for at = (at + step) & (size - 1); at >= end; {
				at = (at + step) & (size - 1)
			}
		}
	}
	table = table[first:][:size]
	for i, symbol := range symbols[:size] {
		n := next[symbol%64]
		next[symbol%64]++
		width := (int(d.log) + 1 - bits.Len16(n)) & 15
		table[i] = meanings[symbol] | state(first+int(n)<<width-size)<<16 | state(width)
	}
}
