package vector

import (
	"bytes"
	"encoding/binary"
	"unsafe"
)

// MaxInline is the longest string that a View holds within itself.
const MaxInline = 12

// View is a text or blob value, laid out as Arrow's string view:
//
//	short   | Len | the bytes, padded with zeros  |
//	long    | Len | Prefix  | Buffer  | Offset    |
//
// Two short views are equal exactly if their strings are.
type View struct {
	Len    uint32
	Prefix uint32 // the first four bytes, little-endian
	Buffer uint32
	Offset uint32
}

// ViewOf describes s, which lies at offset in the vector's buffer number buffer.
func ViewOf(s []byte, buffer, offset int) View {
	if len(s) > MaxInline {
		return View{uint32(len(s)), binary.LittleEndian.Uint32(s), uint32(buffer), uint32(offset)}
	}
	return shortView(s)
}

func shortView(s []byte) View {
	view := View{Len: uint32(len(s))}
	if cap(s) < MaxInline {
		copy(view.Inline()[:], s)
		return view
	}
	// Reading past the end and masking is cheaper than a copy of varying length.
	padded, bits := s[:MaxInline], uint(len(s))*8
	low := binary.LittleEndian.Uint64(padded) & (1<<bits - 1)
	view.Prefix, view.Buffer = uint32(low), uint32(low>>32)
	view.Offset = binary.LittleEndian.Uint32(padded[8:]) & (1<<(max(bits, 64)-64) - 1)
	return view
}

// Inline returns the bytes of a short view, with their padding.
func (w *View) Inline() *[MaxInline]byte { return (*[MaxInline]byte)(unsafe.Pointer(&w.Prefix)) }

// Bytes returns the string. A short one points into w.
func (w *View) Bytes(buffers [][]byte) []byte {
	if w.Len <= MaxInline {
		return w.Inline()[:w.Len]
	}
	return buffers[w.Buffer][w.Offset : w.Offset+w.Len]
}

// EqualViews reports whether two views hold the same bytes.
func EqualViews(a *View, aBuffers [][]byte, b *View, bBuffers [][]byte) bool {
	if a.Len != b.Len || a.Prefix != b.Prefix {
		return false
	}
	if a.Len <= MaxInline {
		return a.Buffer == b.Buffer && a.Offset == b.Offset
	}
	return bytes.Equal(a.Bytes(aBuffers), b.Bytes(bBuffers))
}

// Bytes returns the string in a row that is not NULL, in any form.
func (v *Vector) Bytes(row int) []byte {
	v, row = v.Locate(row)
	return Values[View](v)[row].Bytes(v.Buffers)
}

// Store copies s into v's own memory and returns its view. v must have been
// Reset since it last borrowed.
func (v *Vector) Store(s []byte) View {
	if len(s) <= MaxInline {
		return shortView(s)
	}
	text := &v.own.text
	if len(s) > len(text.open)-text.used {
		text.next(len(s))
		text.buffer = v.AddBuffer(text.open)
	}
	offset := text.used
	text.used += copy(text.open[offset:], s)
	return View{uint32(len(s)), binary.LittleEndian.Uint32(s), uint32(text.buffer), uint32(offset)}
}

// SetBytes stores a copy of s in a row of a flat vector.
func (v *Vector) SetBytes(row int, s []byte) { Values[View](v)[row] = v.Store(s) }

// AddBuffer lets the views of a Reset vector point into borrowed bytes, and
// returns the buffer's number.
func (v *Vector) AddBuffer(buffer []byte) int {
	v.own.buffers = append(v.own.buffers[:len(v.Buffers)], buffer)
	v.Buffers = v.own.buffers
	return len(v.Buffers) - 1
}

const (
	smallestChunk = 256
	largestChunk  = 1 << 20
)

// arena holds a vector's long strings, in chunks that outlive a Reset.
type arena struct {
	chunks [][]byte
	taken  int    // chunks in use
	open   []byte // the last of them
	used   int    // bytes of it
	buffer int    // its number in Vector.Buffers
	size   int
}

func (a *arena) reset() { a.taken, a.open, a.used = 0, nil, 0 }

// next opens a chunk of at least the given size.
func (a *arena) next(size int) {
	if a.taken == len(a.chunks) {
		a.chunks = append(a.chunks, nil)
	}
	if old := len(a.chunks[a.taken]); old < size {
		size = max(size, min(max(a.size, smallestChunk), largestChunk))
		a.chunks[a.taken] = make([]byte, size)
		a.size += size - old
	}
	a.open, a.used = a.chunks[a.taken], 0
	a.taken++
}
