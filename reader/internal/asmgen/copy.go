package main

import (
	"encoding/binary"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// copyBlocks copies length bytes in whole registers, one at least.
func copyBlocks(label string, to, from, length reg.Register, block reg.VecVirtual) {
	done := GP64()
	XORL(done.As32(), done.As32())
	Label(label)
	VMOVDQU(indexed(from, done, 1, 0), block)
	VMOVDQU(block, indexed(to, done, 1, 0))
	ADDQ(U8(block.Size()), done)
	CMPQ(done, length)
	JB(LabelRef(label))
}

// patterns has a row for each period below 16: the shuffle that repeats so many
// bytes, and then how many bytes are whole periods.
func patterns() Mem {
	table := GLOBL("patterns", RODATA|NOPTR)
	for period := range 16 {
		var row [32]byte
		for i := range 16 {
			row[i] = byte(i % max(period, 1))
		}
		row[16] = byte(16 - 16%max(period, 1))
		for i := 0; i < len(row); i += 8 {
			DATA(len(row)*period+i, U64(binary.LittleEndian.Uint64(row[i:])))
		}
	}
	return table
}

// copyMatch copies length bytes from offset bytes back, which may overlap them,
// and goes on at the label done. It writes up to 31 bytes more.
func copyMatch(to, offset, length reg.Register, done string) {
	from := loaded(to)
	SUBQ(offset, from)
	CMPQ(offset, U8(32))
	JB(LabelRef("near_match"))
	copyBlocks("far_match", to, from, length, YMM())
	JMP(LabelRef(done))

	Label("near_match")
	CMPQ(offset, U8(16))
	JB(LabelRef("short_period"))
	copyBlocks("long_period", to, from, length, XMM())
	JMP(LabelRef(done))

	Label("short_period")
	row, stride, written, pattern := GP64(), loaded(offset), GP64(), XMM()
	LEAQ(patterns(), row)
	SHLQ(U8(5), stride)
	VMOVDQU(at(from, 0), pattern)
	VPSHUFB(indexed(row, stride, 1, 0), pattern, pattern)
	MOVQ(indexed(row, stride, 1, 16), stride)
	XORL(written.As32(), written.As32())
	Label("repeat_pattern")
	VMOVDQU(pattern, indexed(to, written, 1, 0))
	ADDQ(stride, written)
	CMPQ(written, length)
	JB(LabelRef("repeat_pattern"))
	JMP(LabelRef(done))
}
