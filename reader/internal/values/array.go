package values

import (
	"encoding/binary"
	"math"
	"unicode/utf8"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/vector"
)

const uuidSize = 16

// Array is the values of a page, without its NULLs. It borrows the page's
// bytes where it can, and keeps its own buffers for the next page.
type Array struct {
	Len int

	data  []byte
	width int // of a value, or zero if offsets tell
	// String i is data[offsets[i] : offsets[i+1]-gap].
	offsets   []uint32
	gap       uint32
	unchecked bool // it is text, and may not be UTF-8

	buffers [2][]byte // each step reads one and writes the other
	turn    int
}

// Free gives the array's buffers back.
func (a *Array) Free(account *memory.Account) {
	memory.Free(account, a.buffers[0])
	memory.Free(account, a.buffers[1])
	memory.Free(account, a.offsets)
	*a = Array{}
}

// Data returns values of a fixed width, or the bytes that Views point into.
func (a *Array) Data() []byte { return a.data }

// spare returns a buffer of the array's own that does not hold its data.
func (a *Array) spare(account *memory.Account, size int) (buffer []byte, err error) {
	a.turn ^= 1
	a.buffers[a.turn], err = memory.Grow(account, a.buffers[a.turn][:0], size+Padding)
	if err != nil {
		return nil, err
	}
	return a.buffers[a.turn][:size], nil
}

func (a *Array) bytes(i int) []byte {
	if a.width != 0 {
		return a.data[i*a.width : (i+1)*a.width]
	}
	return a.data[a.offsets[i] : a.offsets[i+1]-a.gap]
}

var errNotUTF8 = fault.Corruptf("a text value is not valid UTF-8")

// Views describes the strings at the positions at[i]+shift, which lie in a
// vector's buffer of the given number.
func (a *Array) Views(dst []vector.View, at []int32, shift int32, buffer int) error {
	describe(vector.Reinterpret[[2]uint64](dst[:len(at)]), a.data[:len(a.data)+Padding], a.offsets, a.gap, at, shift, uint64(buffer))
	if a.unchecked {
		return a.checkText(at, shift)
	}
	return nil
}

// viewMasks keep, for each length, the bytes that a view holds in itself: of the
// first four, and of the next eight. The third keeps a long string's place.
var viewMasks = func() (masks [vector.MaxInline + 2][4]uint64) {
	for n := range uint(vector.MaxInline + 1) {
		masks[n] = [4]uint64{1<<(8*min(n, 4)) - 1, 1<<(8*(max(n, 4)-4)) - 1}
	}
	masks[vector.MaxInline+1] = [4]uint64{math.MaxUint32, 0, math.MaxUint64}
	return masks
}()

// describe makes views without a branch, since short and long strings mix.
func describe(views [][2]uint64, data []byte, offsets []uint32, gap uint32, at []int32, shift int32, buffer uint64) {
	views = views[:len(at)]
	for i, position := range at {
		offset := offsets[position+shift]
		length := offsets[position+shift+1] - offset - gap
		head, masks := data[int(offset):int(offset)+vector.MaxInline], &viewMasks[min(length, vector.MaxInline+1)]
		views[i][0] = uint64(length) | uint64(binary.LittleEndian.Uint32(head))&masks[0]<<32
		views[i][1] = binary.LittleEndian.Uint64(head[4:])&masks[1] | (buffer|uint64(offset)<<32)&masks[2]
	}
}

// checkText checks the strings that are read. If they are many, one pass over
// the page is cheaper; the zeros between its strings make that exact.
func (a *Array) checkText(at []int32, shift int32) error {
	if n := len(at); a.gap != 0 && n > 0 && 2*n > int(at[n-1]-at[0]) {
		if utf8.Valid(a.data[a.offsets[at[0]+shift] : a.offsets[at[n-1]+shift+1]-a.gap]) {
			return nil
		}
	}
	for _, position := range at {
		if !utf8.Valid(a.bytes(int(position + shift))) {
			return errNotUTF8
		}
	}
	return nil
}

// Gather copies the fixed-width values at the positions at[i]+shift.
func (a *Array) Gather(dst []byte, at []int32, shift int32) {
	Gather(dst, a.data, a.width, at, shift)
}

// Gather copies the values of src at the positions at[i]+shift.
func Gather(dst, src []byte, width int, at []int32, shift int32) {
	switch width {
	case 1:
		gather[uint8](dst, src, at, shift)
	case 2:
		gather[uint16](dst, src, at, shift)
	case 4:
		gather[uint32](dst, src, at, shift)
	case 8:
		gather[uint64](dst, src, at, shift)
	default:
		gather[vector.Int128](dst, src, at, shift)
	}
}

func gather[T any](dst, src []byte, at []int32, shift int32) {
	out, in := vector.Reinterpret[T](dst)[:len(at)], vector.Reinterpret[T](src)
	for ; len(at) >= 4 && len(out) >= 4; at, out = at[4:], out[4:] {
		out[0], out[1], out[2], out[3] = in[at[0]+shift], in[at[1]+shift], in[at[2]+shift], in[at[3]+shift]
	}
	for i, position := range at {
		out[i] = in[position+shift]
	}
}
