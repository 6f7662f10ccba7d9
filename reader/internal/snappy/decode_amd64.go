package snappy

import (
	"encoding/binary"

	"golang.org/x/sys/cpu"
)

const (
	// The low two bits of an element's tag.
	literal, copy1, copy2, copy4 = 0, 1, 2, 3
	// longestInTag is the longest literal whose tag holds its length.
	longestInTag = 60
	longestCopy  = 64
	// stride is how much the assembly writes before it lets the scheduler in.
	stride = 1 << 18
)

// tags describes the element that each tag begins: a mask for the offset in the
// next four bytes, 16 bits to add to that, and the length. A literal gets an
// offset that is no hindrance. A rare element gets zero, which stops the assembly.
var tags = func() (table [256]uint64) {
	for tag := range uint64(len(table)) {
		switch n := tag >> 2; {
		case tag&3 == literal && n < longestInTag:
			table[tag] = longestCopy<<32 | (n+1)<<48
		case tag&3 == copy1:
			table[tag] = 0xff | n>>3<<8<<32 | (n&7+4)<<48
		case tag&3 == copy2:
			table[tag] = 0xffff | (n+1)<<48
		}
	}
	return table
}()

// decodeElements decodes one element at least, unless it is rare or reaches back
// too far, and goes on while both positions are below their limits.
//
//go:noescape
func decodeElements(dst, src *byte, written, read, writeLimit, readLimit int, table *uint64) (nowWritten, nowRead int)

// Decode fills dst. It reports false if the block is damaged, if it has another
// size, or if the processor lacks AVX2.
func Decode(dst, src []byte) bool {
	size, read := binary.Uvarint(src)
	if !cpu.X86.HasAVX2 || read <= 0 || size != uint64(len(dst)) {
		return false
	}
	to, from, written := &dst[:len(dst)+Slack][0], &src[:len(src)+Slack][0], 0
	for written < len(dst) && read < len(src) {
		before := written
		written, read = decodeElements(to, from, written, read, min(len(dst), written+stride), len(src), &tags[0])
		if written == before {
			length, taken := decodeElement(dst, written, src[read:])
			if taken == 0 {
				return false
			}
			written, read = written+length, read+taken
		}
	}
	return written == len(dst) && read == len(src)
}

// decodeElement decodes any element. It returns the bytes that it wrote and
// read, which are none if it is damaged.
func decodeElement(dst []byte, written int, src []byte) (length, taken int) {
	kind, n := src[0]&3, int(src[0]>>2)
	following := [...]int{literal: max(n-longestInTag+1, 0), copy1: 1, copy2: 2, copy4: 4}[kind]
	number := int(binary.LittleEndian.Uint32(src[1:5])) & (1<<(8*following) - 1)
	length, taken = n+1, 1+following
	switch {
	case kind == copy1:
		length, number = n&7+4, n>>3<<8|number
	case kind == literal && following > 0:
		length = number + 1
	}
	switch {
	case length > len(dst)-written || taken > len(src):
		return 0, 0
	case kind == literal && length <= len(src)-taken:
		return length, taken + copy(dst[written:], src[taken:taken+length])
	case kind == literal || number == 0 || number > written:
		return 0, 0
	}
	for i := written; i < written+length; i++ {
		dst[i] = dst[i-number]
	}
	return length, taken
}
