package writer

import (
	"encoding/binary"
	"math/bits"

	"flightd/internal/vector"
)

// code is a level or an index into a dictionary.
type code interface{ uint8 | uint32 }

// appendHybrid encodes values of the given bit width as runs of one value and
// bit-packed groups of eight.
func appendHybrid[T code](out []byte, values []T, width int) []byte {
	out, rest := appendRuns(out, values, width)
	return appendGroups(out, rest, width)
}

// appendRuns encodes values up to the end of their last run. Only a long run
// interrupts the packing, because each change between the two costs a reader
// more than many packed values.
func appendRuns[T code](out []byte, values []T, width int) (_ []byte, rest []T) {
	shortestRun := max(16, 128/width)
	packFrom := 0
	for i := 0; i < len(values); {
		need := min(shortestRun, len(values)-i)
		if values[i] != values[i+need-1] {
			i += 8
			continue
		}
		run := runLength(values[i:])
		if run < need {
			i += max(8, run&^7)
			continue
		}
		out = appendGroups(out, values[packFrom:i], width)
		out = binary.AppendUvarint(out, uint64(run)<<1)
		out = binary.LittleEndian.AppendUint32(out, uint32(values[i]))[:len(out)+(width+7)/8]
		i += run
		packFrom = i
	}
	return out, values[packFrom:]
}

// runLength counts the values that equal the first, a word at a time.
func runLength[T code](values []T) int {
	all, size := vector.Reinterpret[byte](values), sizeOf[T]()
	same := 0
	for ; same+size+8 <= len(all); same += 8 {
		if differ := binary.LittleEndian.Uint64(all[same:]) ^ binary.LittleEndian.Uint64(all[same+size:]); differ != 0 {
			return (same+bits.TrailingZeros64(differ)/8)/size + 1
		}
	}
	run := same/size + 1
	for run < len(values) && values[run] == values[0] {
		run++
	}
	return run
}

func appendGroups[T code](out []byte, values []T, width int) []byte {
	if len(values) == 0 {
		return out
	}
	return appendPacked(binary.AppendUvarint(out, uint64(len(values)+7)/8<<1|1), values, width)
}

// appendPacked packs values lowest bit first, padded to a multiple of eight.
func appendPacked[T code](out []byte, values []T, width int) []byte {
	size := (len(values) + 7) / 8 * width
	end, packed := len(out)+size, extend(&out, size+8)
	clear(packed)
	if shift := uint(width) & 15; width <= 8 {
		for ; len(values) >= 8; values, packed = values[8:], packed[width:] {
			low := uint64(values[0]) | uint64(values[1])<<shift | (uint64(values[2])|uint64(values[3])<<shift)<<(2*shift)
			high := uint64(values[4]) | uint64(values[5])<<shift | (uint64(values[6])|uint64(values[7])<<shift)<<(2*shift)
			binary.LittleEndian.PutUint64(packed, low|high<<(4*shift))
		}
	}
	var word uint64
	var held uint
	for _, value := range values {
		word |= uint64(value) << (held & 63)
		if held += uint(width); held >= 32 {
			binary.LittleEndian.PutUint32(packed, uint32(word))
			packed, word, held = packed[4:], word>>32, held-32
		}
	}
	binary.LittleEndian.PutUint32(packed, uint32(word))
	return out[:end]
}

// levelStream is the levels of an open page. They are encoded as they come,
// since a sparse column's would take far more memory than its values.
type levelStream struct{ encoded, pending []byte }

const maxPendingLevels = 1 << 13

func (s *levelStream) add(levels []uint8, highest uint8) {
	if s.pending = append(s.pending, levels...); len(s.pending) >= maxPendingLevels {
		var rest []uint8
		s.encoded, rest = appendRuns(s.encoded, s.pending, bits.Len8(highest))
		whole := len(rest) &^ 7 // only the last group of a page may be padded
		s.encoded = appendGroups(s.encoded, rest[:whole], bits.Len8(highest))
		s.pending = append(s.pending[:0], rest[whole:]...)
	}
}

// drain appends the levels as a V1 page has them, after their size.
func (s *levelStream) drain(out []byte, highest uint8) []byte {
	if highest == 0 {
		return out
	}
	s.encoded = appendHybrid(s.encoded, s.pending, bits.Len8(highest))
	out = append(binary.LittleEndian.AppendUint32(out, uint32(len(s.encoded))), s.encoded...)
	s.encoded, s.pending = s.encoded[:0], s.pending[:0]
	return out
}

func (s *levelStream) footprint() int { return cap(s.encoded) + cap(s.pending) }
