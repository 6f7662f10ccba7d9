package writer

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"math/rand/v2"

	"github.com/zeebo/xxh3"

	"flightd/internal/vector"
)

const smallestTable = 64

// seed keeps data from choosing its own hashes. It does not change what is written.
var seed = rand.Uint64()

// dictionary numbers the distinct PLAIN values of a chunk, in order of appearance.
type dictionary struct {
	plain   []byte   // the entries, as their page holds them
	offsets []uint32 // of each entry, and of the end
	table   []bucket // open-addressed, at most half full
}

// bucket is empty if number is zero.
type bucket struct {
	hash   uint32
	number uint32 // one more than the entry's code
}

func (d *dictionary) reset() {
	d.plain, d.offsets = d.plain[:0], append(d.offsets[:0], 0)
	if d.table == nil {
		d.table = make([]bucket, smallestTable)
	}
	clear(d.table)
}

func (d *dictionary) len() int { return len(d.offsets) - 1 }

func (d *dictionary) entry(code uint32) []byte { return d.plain[d.offsets[code]:d.offsets[code+1]] }

// truncate keeps the first n entries, and leaves d fit only to be written.
func (d *dictionary) truncate(n int) {
	d.offsets = d.offsets[:n+1]
	d.plain = d.plain[:d.offsets[n]]
}

// codeWidth returns the bits that a code takes. Some readers fail on zero.
func (d *dictionary) codeWidth() int { return bits.Len(uint(max(d.len()-1, 1))) }

// encode sets the code of each PLAIN value, and adds those that are new. A run of
// one value, as sorting and unnesting make them, is looked up once.
func (d *dictionary) encode(codes []uint32, plain []byte, width int) {
	switch width {
	case 4:
		encodeWords[uint32](d, codes, plain)
	case 8:
		encodeWords[uint64](d, codes, plain)
	default:
		d.encodeStrings(codes, plain, width)
	}
}

func mix(a, b uint64) uint32 {
	high, low := bits.Mul64(a^seed, b^0x9e3779b97f4a7c15)
	return uint32((high ^ low) * 0xbf58476d1ce4e5b9 >> 32)
}

func encodeWords[T uint32 | uint64](d *dictionary, codes []uint32, plain []byte) {
	entries, words, width := vector.Reinterpret[T](d.plain), vector.Reinterpret[T](plain), sizeOf[T]()
	for i, word := range words {
		if i > 0 && word == words[i-1] {
			codes[i] = codes[i-1]
			continue
		}
		hash, mask := mix(uint64(word), 0), uint32(len(d.table)-1)
		for at := hash & mask; ; at = (at + 1) & mask {
			found := d.table[at]
			if found.number == 0 {
				codes[i] = d.add(at, hash, plain[i*width:][:width])
				entries = vector.Reinterpret[T](d.plain)
				break
			}
			if found.hash == hash && entries[found.number-1] == word {
				codes[i] = found.number - 1
				break
			}
		}
	}
}

func (d *dictionary) encodeStrings(codes []uint32, plain []byte, width int) {
	var value []byte
	for i := range codes {
		size, previous := width, value
		if width == 0 {
			size = lengthWidth + int(binary.LittleEndian.Uint32(plain))
		}
		if value, plain = plain[:size], plain[size:]; bytes.Equal(value, previous) {
			codes[i] = codes[i-1]
			continue
		}
		hash, mask := hashString(value), uint32(len(d.table)-1)
		for at := hash & mask; ; at = (at + 1) & mask {
			found := d.table[at]
			if found.number == 0 {
				codes[i] = d.add(at, hash, value)
				break
			}
			if found.hash == hash && bytes.Equal(d.entry(found.number-1), value) {
				codes[i] = found.number - 1
				break
			}
		}
	}
}

// hashString hashes a PLAIN value, which has at least four bytes.
func hashString(value []byte) uint32 {
	switch n := len(value); {
	case n < 8:
		return mix(uint64(binary.LittleEndian.Uint32(value))<<32|uint64(binary.LittleEndian.Uint32(value[n-4:])), 0)
	case n <= 16:
		return mix(binary.LittleEndian.Uint64(value), binary.LittleEndian.Uint64(value[n-8:]))
	}
	return mix(xxh3.Hash(value), 0)
}

func (d *dictionary) add(at, hash uint32, value []byte) uint32 {
	copy(extend(&d.plain, len(value)), value)
	d.offsets = append(d.offsets, uint32(len(d.plain)))
	d.table[at] = bucket{hash, uint32(d.len())}
	if 2*d.len() > len(d.table) {
		d.grow()
	}
	return uint32(d.len() - 1)
}

func (d *dictionary) grow() {
	old := d.table
	d.table = make([]bucket, 4*len(old))
	mask := uint32(len(d.table) - 1)
	for _, b := range old {
		if b.number == 0 {
			continue
		}
		at := b.hash & mask
		for d.table[at].number != 0 {
			at = (at + 1) & mask
		}
		d.table[at] = b
	}
}

func (d *dictionary) footprint() int { return cap(d.plain) + 4*cap(d.offsets) + 8*len(d.table) }
