package values

import (
	"encoding/binary"
	"math"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/vector"
	"flightd/reader/internal/packed"
)

var errDeltas = fault.Corruptf("a delta-encoded page is damaged")

// deltaReader reads the varints and blocks of DELTA_BINARY_PACKED:
//
//	| block size | miniblocks | count | first value | block | block | ...
//	block: | least delta | a bit width per miniblock | miniblock | ...
type deltaReader struct {
	data   []byte
	failed bool
}

func (r *deltaReader) varint() uint64 {
	value, size := binary.Uvarint(r.data)
	r.failed = r.failed || size <= 0
	r.data = r.data[max(size, 0):]
	return value
}

func (r *deltaReader) zigzag() int64 {
	n := r.varint()
	return int64(n>>1) ^ -int64(n&1)
}

// take skips size bytes, of which the first needed must be there.
func (r *deltaReader) take(size, needed int) []byte {
	taken := r.data[:min(size, len(r.data))]
	r.failed = r.failed || len(taken) < needed
	r.data = r.data[len(taken):]
	return taken
}

// decodeDeltas fills out, and returns the bytes after the last miniblock.
func decodeDeltas[T int32 | int64](out []T, data []byte) ([]byte, error) {
	r := deltaReader{data: data}
	blockSize, miniblocks, count, value := r.varint(), r.varint(), r.varint(), T(r.zigzag())
	if r.failed || blockSize > math.MaxInt32 || miniblocks == 0 || miniblocks > blockSize ||
		blockSize%(8*miniblocks) != 0 || count != uint64(len(out)) {
		return nil, errDeltas
	}
	size := int(blockSize / miniblocks)
	out[0], out = value, out[1:]
	for len(out) > 0 && !r.failed {
		least := T(r.zigzag())
		for _, width := range r.take(int(miniblocks), int(miniblocks)) {
			n := min(size, len(out))
			if n == 0 {
				break
			}
			bits := r.take(size*int(width)/8, (n*int(width)+7)/8)
			if r.failed || width > 64 {
				return nil, errDeltas
			}
			value, out = addDeltas(out[:n], bits, uint(width), value, least), out[n:]
		}
	}
	if r.failed {
		return nil, errDeltas
	}
	return r.data, nil
}

// addDeltas decodes a miniblock that follows a value, and returns its last.
func addDeltas[T int32 | int64](out []T, bits []byte, width uint, value, least T) T {
	switch {
	case width == 0:
		for i := range out {
			value += least
			out[i] = value
		}
	case width <= packed.Narrow:
		for i, bit := 0, uint(0); i < len(out); i, bit = i+1, bit+width {
			value += least + T(packed.Load(bits, bit)&(1<<(width&63)-1))
			out[i] = value
		}
	default:
		for i := range out {
			value += least + T(packed.Wide(bits, i, width))
			out[i] = value
		}
	}
	return value
}

func fromDeltas[T int32 | int64](a *Array, account *memory.Account) error {
	out, err := a.spare(account, a.Len*a.width)
	if err == nil {
		_, err = decodeDeltas(vector.Reinterpret[T](out), a.data)
	}
	a.data = out
	return err
}

func (a *Array) fromDeltaLengths(account *memory.Account) error {
	err := a.growOffsets(account)
	if err != nil {
		return err
	}
	if a.data, err = decodeDeltas(vector.Reinterpret[int32](a.offsets[1:]), a.data); err != nil {
		return err
	}
	a.offsets[0] = 0
	end := 0
	for i, length := range a.offsets[1:] {
		if end += int(length); end > len(a.data) {
			return errShort
		}
		a.offsets[i+1] = uint32(end)
	}
	return nil
}

// fromPrefixes spells out strings that each begin as the one before does.
func (a *Array) fromPrefixes(account *memory.Account) error {
	prefixes, err := memory.Make[int32](account, a.Len)
	if err != nil {
		return err
	}
	defer memory.Free(account, prefixes)
	if a.data, err = decodeDeltas(prefixes, a.data); err != nil {
		return err
	}
	if err := a.fromDeltaLengths(account); err != nil {
		return err
	}
	size, err := a.sizeWithPrefixes(prefixes)
	if err != nil {
		return err
	}
	out, err := a.spare(account, size)
	if err != nil {
		return err
	}
	previous, end := 0, 0
	for i, prefix := range prefixes {
		start := end
		end += copy(out[end:], out[previous:previous+int(prefix)])
		end += copy(out[end:], a.data[a.offsets[i]:a.offsets[i+1]])
		a.offsets[i], previous = uint32(start), start
	}
	a.data, a.offsets[a.Len] = out, uint32(end)
	return nil
}

func (a *Array) sizeWithPrefixes(prefixes []int32) (int, error) {
	size, length := 0, 0
	for i, prefix := range prefixes {
		if prefix < 0 || int(prefix) > length {
			return 0, errDeltas
		}
		length = int(prefix) + int(a.offsets[i+1]-a.offsets[i])
		if a.width != 0 && length != a.width {
			return 0, errDeltas
		}
		if size += length; size > math.MaxInt32 {
			return 0, fault.Errorf(fault.Exhausted, "a page of strings expands to more than 2 GiB")
		}
	}
	return size, nil
}
