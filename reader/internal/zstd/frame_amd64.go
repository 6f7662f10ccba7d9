package zstd

import (
	"encoding/binary"
	"sync"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sys/cpu"
)

const (
	frameMagic   = 0xfd2fb528
	largestBlock = 128 << 10

	// The kinds of block, and the first three kinds of literals.
	raw, repeated, compressed = 0, 1, 2
)

var isSupported = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

// decoder holds what one block of a frame leaves to the next.
type decoder struct {
	huffman   huffman
	sequences sequenceReader
	batch     [512]sequence
	literals  [largestBlock + Slack]byte
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// input is the bytes of a page from at to end. Bit streams load up to seven
// bytes before their start, where a frame's and a block's header always are.
type input struct {
	page    []byte
	at, end int
}

func (in *input) left() int { return in.end - in.at }

// number reads a little-endian integer of up to seven bytes. Reading too far
// leaves less than nothing.
func (in *input) number(size int) int {
	value := in.peek() & (1<<(8*size) - 1)
	in.at += size
	return value
}

func (in *input) peek() int {
	at := min(in.at, in.end)
	return int(binary.LittleEndian.Uint64(in.page[at : at+8]))
}

// take splits the next bytes off.
func (in *input) take(size int) (input, bool) {
	part := input{in.page, in.at, in.at + size}
	in.at += size
	return part, size >= 0 && in.at <= in.end
}

func (in *input) bytes() []byte { return in.page[in.at:in.end] }

// Decode fills dst. It reports false if the frames are damaged, have another
// size or need a dictionary, if one is skippable, or if the processor is too old.
func Decode(dst, src []byte) bool {
	if !isSupported {
		return false
	}
	d, _ := decoders.Get().(*decoder)
	defer decoders.Put(d)
	dst = dst[: len(dst) : len(dst)+Slack]
	for in := (input{src[:len(src)+Slack], 0, len(src)}); in.left() != 0; {
		n, ok := d.frame(dst, &in)
		if !ok {
			return false
		}
		dst = dst[n:]
	}
	return len(dst) == 0
}

func (d *decoder) frame(dst []byte, in *input) (written int, ok bool) {
	const singleSegment, reserved, hasChecksum, dictionary = 1 << 5, 1 << 3, 1 << 2, 3
	magic, flags := in.number(4), in.number(1)
	if magic != frameMagic || flags&(reserved|dictionary) != 0 {
		return 0, false
	}
	size := frameSize(in, flags>>6, flags&singleSegment != 0)
	d.huffman.isReady = false
	d.sequences.reset()
	for isLast := false; !isLast; {
		header := in.number(3)
		if written, ok = d.block(dst, written, in, header>>1&3, header>>3); !ok {
			return 0, false
		}
		isLast = header&1 != 0
	}
	if flags&hasChecksum != 0 && uint32(in.number(4)) != uint32(xxhash.Sum64(dst[:written])) {
		return 0, false
	}
	return written, in.left() >= 0 && (size < 0 || size == written)
}

// frameSize reads the rest of a frame's header, and returns -1 if it has no size.
func frameSize(in *input, code int, isSingleSegment bool) int {
	if !isSingleSegment {
		in.number(1) // the window does not matter, since all the output is at hand
	}
	switch {
	case code == 0 && !isSingleSegment:
		return -1
	case code == 1:
		return in.number(2) + 256
	case code == 3:
		return in.number(4) | min(in.number(4), 1)<<32
	}
	return in.number(1 << code)
}

// block decodes a block after the bytes that are written, and returns their new count.
func (d *decoder) block(dst []byte, written int, in *input, kind, size int) (int, bool) {
	stored := size
	if kind == repeated {
		stored = 1
	}
	body, ok := in.take(stored)
	switch {
	case !ok || size > largestBlock || kind > compressed:
		return 0, false
	case kind == compressed:
		return d.compressedBlock(dst, written, body)
	case size > len(dst)-written:
		return 0, false
	case kind == raw:
		copy(dst[written:], body.bytes())
	default:
		fill(dst[written:written+size], body.bytes()[0])
	}
	return written + size, true
}

func fill[T any](s []T, value T) {
	for i := range s {
		s[i] = value
	}
}

// cursor is how far a block's sequences have come, as the assembly knows it.
type cursor struct{ written, used, size, available int }

//go:noescape
func executeSequences(dst, literals *byte, sequences *sequence, count int, cursor *cursor) bool

func (d *decoder) compressedBlock(dst []byte, written int, in input) (int, bool) {
	literals, ok := d.readLiterals(&in)
	if !ok {
		return 0, false
	}
	count, ok := d.sequences.start(&in)
	at := cursor{written: written, size: min(len(dst), written+largestBlock), available: len(literals)}
	for ok && count > 0 {
		batch := d.batch[:min(count, len(d.batch))]
		count -= len(batch)
		ok = d.sequences.read(batch, count == 0) &&
			executeSequences(&dst[:1][0], &literals[:1][0], &batch[0], len(batch), &at)
	}
	if !ok || len(literals)-at.used > at.size-at.written {
		return 0, false
	}
	return at.written + copy(dst[at.written:], literals[at.used:]), true
}

// readLiterals returns a block's literals, with slack after them.
func (d *decoder) readLiterals(in *input) ([]byte, bool) {
	kind, format := in.peek()&3, in.peek()>>2&3
	if kind >= compressed {
		width := [...]int{10, 10, 14, 18}[format]
		sizes := in.number((4+2*width)/8) >> 4
		size := sizes & (1<<width - 1)
		body, ok := in.take(sizes >> width)
		if !ok || size > largestBlock || kind == compressed && !d.huffman.readTable(&body, size) {
			return nil, false
		}
		return d.literals[:size], d.huffman.decode(d.literals[:size], body, format > 0)
	}
	size := in.number([...]int{1, 2, 1, 3}[format]) >> (3 + format&1)
	if kind == raw {
		body, ok := in.take(size)
		if !ok {
			return nil, false
		}
		return body.bytes(), true
	}
	if size > largestBlock {
		return nil, false
	}
	fill(d.literals[:size], byte(in.number(1)))
	return d.literals[:size], true
}
