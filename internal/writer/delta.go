package writer

import (
	"encoding/binary"
	"math/bits"

	"flightd/internal/vector"
)

// The shape of DELTA_BINARY_PACKED.
const (
	miniblocks      = 4
	miniblockValues = 128
	blockValues     = miniblocks * miniblockValues
)

var deltaEncoders = map[physical]func(out, plain []byte) ([]byte, bool){
	physicalInt32: appendDeltas[int32], physicalInt64: appendDeltas[int64],
}

// appendDeltas encodes one or more PLAIN integers by their differences. Ids and
// timestamps then take a few bits each, and leave a codec nothing to undo. It
// gives up unless every difference fits half of a value's width.
func appendDeltas[T int32 | int64](out, plain []byte) (_ []byte, ok bool) {
	values := vector.Reinterpret[T](plain)
	for _, n := range []int{blockValues, miniblocks, len(values)} {
		out = binary.AppendUvarint(out, uint64(n))
	}
	out = binary.AppendVarint(out, int64(values[0]))
	var excess [blockValues]uint32
	for ; len(values) > 1; values = values[min(blockValues, len(values)-1):] {
		before, after := values, values[1:min(blockValues+1, len(values))]
		least, greatest := after[0]-before[0], after[0]-before[0]
		for i, value := range after {
			least, greatest = min(least, value-before[i]), max(greatest, value-before[i])
		}
		if bits.Len64(uint64(greatest)-uint64(least)) > 4*sizeOf[T]() {
			return nil, false
		}
		for i, value := range after {
			excess[i] = uint32(value - before[i] - least)
		}
		clear(excess[len(after):])
		out = appendBlock(binary.AppendVarint(out, int64(least)), &excess)
	}
	return out, true
}

// appendBlock packs each miniblock in its own width. One past the last value is
// all zeros, and so takes no room, as the format demands.
func appendBlock(out []byte, excess *[blockValues]uint32) []byte {
	widths := len(out)
	out = append(out, make([]byte, miniblocks)...)
	for i := range miniblocks {
		miniblock := excess[i*miniblockValues:][:miniblockValues]
		var all uint32
		for _, value := range miniblock {
			all |= value
		}
		if out[widths+i] = byte(bits.Len32(all)); all != 0 {
			out = appendPacked(out, miniblock, bits.Len32(all))
		}
	}
	return out
}
