package pattern

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// index is bytes.Index, faster on the short strings of a column. It tries eight
// places at once for the first and the last byte of the part.
func index(s, part []byte) int {
	const ones, highs, longest = 0x0101010101010101, 0x8080808080808080, 256
	gap := len(part) - 1
	final := len(s) - gap - 8
	if gap < 1 || final < 0 || len(s) > longest {
		return bytes.Index(s, part)
	}
	first, last := uint64(part[0])*ones, uint64(part[gap])*ones
	for at := 0; ; at = min(at+8, final) {
		differences := (binary.LittleEndian.Uint64(s[at:]) ^ first) | (binary.LittleEndian.Uint64(s[at+gap:]) ^ last)
		for zeros := (differences - ones) &^ differences & highs; zeros != 0; zeros &= zeros - 1 {
			if place := at + bits.TrailingZeros64(zeros)/8; bytes.HasPrefix(s[place:], part) {
				return place
			}
		}
		if at == final {
			return -1
		}
	}
}
