package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// huffmanRounds decodes four streams side by side. The streams are [4]zstd.stream:
// a bit position in src and a byte position in dst. A round looks five codes up
// in each, which a 64-bit window always holds.
func huffmanRounds() {
	TEXT("huffmanRounds", NOSPLIT, "func(dst, src *byte, table *uint32, streams *[4][4]int, rounds int)")
	const streamSize, unreadAt, writtenAt = 32, 0, 8
	rounds, streams := AllocLocal(8), param("streams")
	MOVQ(param("rounds"), rounds)
	var window, out, unread [4]reg.GPVirtual // unread is the address of a bit
	for i := range out {
		window[i], out[i], unread[i] = GP64(), loaded(at(streams, streamSize*i+writtenAt)), loaded(at(streams, streamSize*i+unreadAt))
		ADDQ(param("dst"), out[i])
		LEAQ(indexed(unread[i], param("src"), 8, 0), unread[i])
	}
	table, toIndex := param("table"), GP64()
	MOVL(U32(64-11), toIndex.As32())

	Label("round")
	for i := range window {
		Comment("The next bits go to the top, above a 1 that will tell how many were used.")
		shift := loaded(unread[i])
		MOVQ(unread[i], window[i])
		SHRQ(U8(3), window[i])
		ORL(I8(-8), shift.As32())
		NEGL(shift.As32())
		SHLXQ(shift, at(window[i], -7), window[i])
		ORQ(U8(1), window[i])
	}
	for range 5 {
		for i := range window {
			entry := GP64()
			SHRXQ(toIndex, window[i], entry)
			MOVL(indexed(table, entry, 4, 0), entry.As32())
			SHLXQ(entry, window[i], window[i])
			SHRL(U8(8), entry.As32())
			MOVW(entry.As16(), at(out[i], 0))
			SHRL(U8(16), entry.As32())
			ADDQ(entry, out[i])
		}
	}
	for i := range window {
		TZCNTQ(window[i], window[i])
		SUBQ(window[i], unread[i])
	}
	DECQ(rounds)
	JNZ(LabelRef("round"))

	streams, firstBit := param("streams"), param("src")
	SHLQ(U8(3), firstBit)
	for i := range out {
		SUBQ(param("dst"), out[i])
		SUBQ(firstBit, unread[i])
		MOVQ(out[i], at(streams, streamSize*i+writtenAt))
		MOVQ(unread[i], at(streams, streamSize*i+unreadAt))
	}
	RET()
}

// The fields of zstd.sequence, and its size.
const literalsAt, matchAt, offsetAt, sequenceSize = 0, 4, 8, 12

// decodeSequences is zstd.(*sequenceReader).next in a loop. It stops before a
// sequence that needs more than 56 bits, or more than there are.
func decodeSequences() {
	TEXT("decodeSequences", NOSPLIT, "func(out *[3]uint32, count int, src *byte, table *uint64, state *[7]uint64) (left int)")
	out, src, table, count := param("out"), param("src"), param("table"), AllocLocal(8)
	MOVQ(param("count"), count)
	state := param("state")
	var fields [7]reg.GPVirtual // of zstd.sequenceState
	for i := range fields {
		fields[i] = loaded(at(state, 8*i))
	}
	unread, literals, offset, match, recent := fields[0], fields[1], fields[2], fields[3], fields[4:]

	Label("sequence")
	window, total, scratch := loaded(unread), GP64(), GP64()
	SHRQ(U8(3), window)
	MOVQ(indexed(src, window, 1, -7), window)
	LEAL(indexed(literals, offset, 1, 0), total.As32())
	ADDL(match.As32(), total.As32())
	RORXL(U8(8), total.As32(), scratch.As32())
	ADDL(scratch.As32(), total.As32())
	MOVBLZX(total.As8(), total.As32())
	CMPQ(total, U8(56))
	JA(LabelRef("stop"))
	CMPQ(total, unread)
	JG(LabelRef("stop"))
	MOVL(unread.As32(), scratch.As32())
	ANDL(U8(7), scratch.As32())
	ADDL(U8(56), scratch.As32())
	SUBL(total.As32(), scratch.As32())
	SUBQ(total, unread)
	SHRXQ(scratch, window, window)

	Comment("From the low end: the three next states, then the extra bits.")
	previous := AllocLocal(24)
	for i, entry := range []reg.GPVirtual{offset, match, literals} {
		bits := GP64()
		MOVQ(entry, previous.Offset(8*i))
		BZHIQ(entry, window, bits)
		SHRXQ(entry, window, window)
		SHRL(U8(16), entry.As32())
		ADDL(bits.As32(), entry.As32())
		MOVQ(indexed(table, entry, 8, 0), entry)
	}
	value := GP64()
	for i, field := range []int{literalsAt, matchAt, offsetAt} {
		entry, width := previous.Offset(8*(2-i)), GP64()
		MOVBLZX(entry.Offset(1), width.As32())
		BZHIQ(width, window, value)
		ADDL(entry.Offset(4), value.As32())
		if field != offsetAt {
			SHRXQ(width, window, window)
			MOVL(value.As32(), at(out, field))
		}
	}
	CMPQ(value, U8(3))
	JBE(LabelRef("repeat"))
	MOVQ(recent[1], recent[2])
	MOVQ(recent[0], recent[1])
	LEAQ(at(value, -3), recent[0])

	Label("resolved")
	MOVL(recent[0].As32(), at(out, offsetAt))
	ADDQ(U8(sequenceSize), out)
	DECQ(count)
	JNZ(LabelRef("sequence"))

	Label("stop")
	state = param("state")
	for i, field := range fields {
		MOVQ(field, at(state, 8*i))
	}
	Store(loaded(count), Return("left"))
	RET()

	Label("repeat")
	CMPL(at(out, literalsAt), U8(1))
	ADCL(U8(0), value.As32())
	chosen := GP64()
	LEAQ(at(recent[0], -1), chosen)
	CMPL(value.As32(), U8(3))
	CMOVQEQ(recent[2], chosen)
	CMOVQCC(recent[1], recent[2])
	CMPL(value.As32(), U8(2))
	CMOVQEQ(recent[1], chosen)
	CMOVQCC(recent[0], recent[1])
	CMOVQCC(chosen, recent[0])
	JMP(LabelRef("resolved"))
}

// executeSequences appends each sequence's literals and match to the output. The
// cursor is a zstd.cursor. It reports false for a sequence that leaves its bounds.
func executeSequences() {
	TEXT("executeSequences", NOSPLIT, "func(dst, literals *byte, sequences *[3]uint32, count int, cursor *[4]int) bool")
	const writtenAt, usedAt, sizeAt, availableAt = 0, 8, 16, 24
	dst, next, count, cursor := param("dst"), param("sequences"), param("count"), param("cursor")
	to, from := loaded(at(cursor, writtenAt)), loaded(at(cursor, usedAt))
	end, literalsEnd := AllocLocal(8), AllocLocal(8)
	for _, bound := range []struct {
		pointer reg.Register
		name    string
		size    int
		end     Mem
	}{{to, "dst", sizeAt, end}, {from, "literals", availableAt, literalsEnd}} {
		base := param(bound.name)
		ADDQ(base, bound.pointer)
		ADDQ(at(cursor, bound.size), base)
		MOVQ(base, bound.end)
	}

	Label("sequence")
	literals, length, offset, matchTo, scratch := GP64(), GP64(), GP64(), GP64(), GP64()
	MOVL(at(next, literalsAt), literals.As32())
	MOVL(at(next, matchAt), length.As32())
	MOVL(at(next, offsetAt), offset.As32())
	LEAQ(indexed(from, literals, 1, 0), scratch)
	CMPQ(scratch, literalsEnd)
	JA(LabelRef("fail"))
	LEAQ(indexed(to, literals, 1, 0), matchTo)
	LEAQ(indexed(matchTo, length, 1, 0), scratch)
	CMPQ(scratch, end)
	JA(LabelRef("fail"))
	source := loaded(matchTo)
	SUBQ(offset, source)
	CMPQ(source, dst)
	JL(LabelRef("fail"))

	Comment("A short match that ends before the literals is loaded before they are stored,")
	Comment("so that the load need not wait for that store.")
	LEAQ(indexed(source, length, 1, 0), scratch)
	CMPQ(scratch, to)
	JA(LabelRef("general"))
	CMPQ(length, U8(32))
	JA(LabelRef("general"))
	first, matched := YMM(), YMM()
	VMOVDQU(at(source, 0), matched)
	VMOVDQU(at(from, 0), first)
	VMOVDQU(first, at(to, 0))
	CMPQ(literals, U8(32))
	JA(LabelRef("long_literals"))
	Label("store_match")
	VMOVDQU(matched, at(matchTo, 0))

	Label("copied")
	ADDQ(literals, from)
	LEAQ(indexed(matchTo, length, 1, 0), to)
	ADDQ(U8(sequenceSize), next)
	DECQ(count)
	JNZ(LabelRef("sequence"))

	cursor = param("cursor")
	SUBQ(dst, to)
	SUBQ(param("literals"), from)
	MOVQ(to, at(cursor, writtenAt))
	MOVQ(from, at(cursor, usedAt))
	finish(1)

	Label("fail")
	finish(0)

	Label("long_literals")
	copyBlocks("long_literals_block", to, from, literals, YMM())
	JMP(LabelRef("store_match"))

	Label("general")
	TESTL(offset.As32(), offset.As32())
	JZ(LabelRef("fail"))
	copyBlocks("literals_block", to, from, literals, YMM())
	copyMatch(matchTo, offset, length, "copied")
}

func finish(result U8) {
	value := GP8()
	MOVB(result, value)
	Store(value, ReturnIndex(0))
	VZEROUPPER()
	RET()
}
