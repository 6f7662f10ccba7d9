// Package packed reads Parquet's mix of bit-packed and run-length encoded
// integers, which holds levels and dictionary codes:
//
//	| count<<1     | value, in whole bytes        |   a repeated run
//	| groups<<1|1  | groups of 8 values, low bit first |   a packed run
//
// It turns levels straight into bitmaps, and searches and picks codes without
// unpacking the others.
package packed

import "encoding/binary"

// Padding is how many bytes may be loaded past the end of any input. They must
// lie within its capacity, and may hold anything.
const Padding = 128

// Wide returns value i of a packed array of any width up to 64.
func Wide(data []byte, i int, width uint) uint64 {
	bit := uint(i) * width
	window := data[bit>>3 : bit>>3+9]
	low := binary.LittleEndian.Uint64(window) >> (bit & 7)
	return (low | uint64(window[8])<<(64-bit&7)) & (1<<width - 1)
}

// Narrow is how many bits Load returns at least.
const Narrow = 57

// Load returns the bits from the given one on.
func Load(data []byte, bit uint) uint64 {
	return binary.LittleEndian.Uint64(data[bit>>3:bit>>3+8]) >> (bit & 7)
}

// orBits sets bits from position at on. The word after theirs must exist.
func orBits(words []uint64, at uint, bits uint64) {
	pair := words[at>>6:][:2]
	pair[0] |= bits << (at & 63)
	pair[1] |= bits >> 1 >> (63 - at&63)
}

// setRange sets n bits from position at on.
func setRange(words []uint64, at, n uint) {
	for ; n >= 64; at, n = at+64, n-64 {
		orBits(words, at, ^uint64(0))
	}
	orBits(words, at, 1<<n-1)
}
