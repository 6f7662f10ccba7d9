package vector

import "math/bits"

// Bitmap holds a bit for each row, least significant first. Bits past the last
// row are arbitrary.
type Bitmap []uint64

// Words returns the length of a bitmap of n bits.
func Words(n int) int { return (n + 63) >> 6 }

// Get returns bit i.
func (b Bitmap) Get(i int) bool { return b[i>>6]>>(uint(i)&63)&1 != 0 }

// Set turns bit i on.
func (b Bitmap) Set(i int) { b[i>>6] |= 1 << (uint(i) & 63) }

// Clear turns bit i off.
func (b Bitmap) Clear(i int) { b[i>>6] &^= 1 << (uint(i) & 63) }

// Fill turns every bit on.
func (b Bitmap) Fill() {
	for i := range b {
		b[i] = ^uint64(0)
	}
}

// Count returns how many of the first n bits are on.
func (b Bitmap) Count(n int) int {
	count := 0
	for _, word := range b[:n>>6] {
		count += bits.OnesCount64(word)
	}
	if rest := uint(n) & 63; rest != 0 {
		count += bits.OnesCount64(b[n>>6] & (1<<rest - 1))
	}
	return count
}

// AppendRows appends the positions of those of the first n bits that are on.
func (b Bitmap) AppendRows(rows []int32, n int) []int32 {
	for base := 0; base < n; base += 64 {
		word := b[base>>6]
		if n-base < 64 {
			word &= 1<<uint(n-base) - 1
		}
		for ; word != 0; word &= word - 1 {
			rows = append(rows, int32(base+bits.TrailingZeros64(word)))
		}
	}
	return rows
}
