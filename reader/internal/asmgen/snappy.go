package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// snappyElements treats literals and copies alike, so that no branch depends on
// which comes next. The table is snappy.tags.
func snappyElements() {
	TEXT("decodeElements", NOSPLIT, "func(dst, src *byte, written, read, writeLimit, readLimit int, table *uint64) (nowWritten, nowRead int)")
	dst, in, written, table := param("dst"), param("src"), param("written"), param("table")
	inLimit, writeLimit, tag := param("readLimit"), param("writeLimit"), GP64()
	ADDQ(in, inLimit)
	ADDQ(param("read"), in)
	MOVBLZX(at(in, 0), tag.As32())

	Label("element")
	length, offset, from, to := GP64(), GP64(), GP64(), GP64()
	MOVL(at(in, 1), offset.As32())
	ANDL(indexed(table, tag, 8, 0), offset.As32())
	MOVWLZX(indexed(table, tag, 8, 4), from.As32())
	ADDL(from.As32(), offset.As32())
	MOVBLZX(indexed(table, tag, 8, 6), length.As32())
	LEAQ(at(offset, -1), from)
	CMPQ(from, written)
	JAE(LabelRef("stop"))
	LEAQ(indexed(dst, written, 1, 0), to)
	ADDQ(length, written)

	Comment("Load the next tag both ways, and then choose.")
	literalSize, other := loaded(tag), GP64()
	MOVQ(to, from)
	SUBQ(offset, from)
	INCQ(in)
	SHRL(U8(2), literalSize.As32())
	ANDL(U8(3), tag.As32())
	CMOVQEQ(in, from)
	MOVBLZX(indexed(in, literalSize, 1, 1), other.As32())
	LEAQ(indexed(in, literalSize, 1, 1), literalSize)
	LEAQ(indexed(in, tag, 1, 0), in)
	MOVBLZX(at(in, 0), tag.As32())
	CMOVQEQ(literalSize, in)
	CMOVQEQ(other, tag)

	CMPQ(offset, length)
	JB(LabelRef("overlap"))
	block := YMM()
	VMOVDQU(at(from, 0), block)
	VMOVDQU(block, at(to, 0))
	CMPQ(length, U8(32))
	JA(LabelRef("second_block"))

	Label("copied")
	CMPQ(in, inLimit)
	JAE(LabelRef("stop"))
	CMPQ(written, writeLimit)
	JB(LabelRef("element"))

	Label("stop")
	SUBQ(param("src"), in)
	Store(written, Return("nowWritten"))
	Store(in, Return("nowRead"))
	VZEROUPPER()
	RET()

	Label("second_block")
	VMOVDQU(at(from, 32), block)
	VMOVDQU(block, at(to, 32))
	JMP(LabelRef("copied"))

	Label("overlap")
	copyMatch(to, offset, length, "copied")
}
