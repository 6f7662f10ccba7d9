package packed

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// unpackEach unpacks the values from number first on, and returns the greatest.
func unpackEach(dst []uint32, data []byte, width, first uint) (greatest uint32) {
	mask, bit := uint64(1)<<width-1, first*width
	for i := range dst {
		dst[i] = uint32(Load(data, bit) & mask)
		greatest, bit = max(greatest, dst[i]), bit+width
	}
	return greatest
}

// pick unpacks the values at at[i]+shift while at[i] is below end. It
// returns how many those were, and the greatest.
func pick(dst []uint32, data []byte, width uint, at []int32, shift, end int32) (n int, greatest uint32) {
	mask, dst := uint64(1)<<width-1, dst[:len(at)]
	// One check of the last position stands for all, which unsigned are below it.
	count := uint32(end + shift)
	start := unsafe.Pointer(unsafe.SliceData(data[:uint(count)*width/8+8]))
	for ; n < len(at) && uint32(at[n]+shift) < count; n++ {
		bit := uint(at[n]+shift) * width
		code := uint32(binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(start, bit>>3))[:]) >> (bit & 7) & mask)
		dst[n], greatest = code, max(greatest, code)
	}
	return n, greatest
}

// matchWords gives found a bit for each value of so many groups of eight,
// which tells whether it is one of the codes. It compares all the values that a
// word holds at once.
func matchWords(found []uint64, data []byte, width, groups uint, codes []uint32) {
	lanes := 57 / width
	ones := (uint64(1)<<(lanes*width) - 1) / (1<<width - 1) // the lowest bit of each lane
	high := ones << (width - 1)
	low, inverse := high-ones, 1<<16/width+1
	clear(found)
	for i := uint(0); i < 8*groups; i += lanes {
		word := Load(data, i*width)
		var equal uint64
		for _, code := range codes {
			if uint64(code)>>width == 0 {
				x := word ^ uint64(code)*ones
				equal |= ^(x&low + low | x) & high
			}
		}
		for ; equal != 0; equal &= equal - 1 {
			position := i + uint(bits.TrailingZeros64(equal))*inverse>>16
			found[position>>6] |= 1 << (position & 63)
		}
	}
}
