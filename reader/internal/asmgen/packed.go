package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// unpacker holds packed.lanes in registers, and walks groups of eight values.
type unpacker struct {
	src, width, half     reg.Register
	shuffle, shift, mask reg.VecVirtual
}

func newUnpacker() unpacker {
	u := unpacker{src: param("src"), width: param("width"), shuffle: YMM(), shift: YMM(), mask: YMM()}
	lanes := param("layout")
	VMOVDQU(at(lanes, 0), u.shuffle)
	VMOVDQU(at(lanes, 32), u.shift)
	VPBROADCASTD(at(lanes, 64), u.mask)
	u.half = loaded(u.width)
	SHRQ(U8(1), u.half)
	return u
}

// next unpacks a group. Each half of the register gets the bytes of four values.
func (u unpacker) next() reg.VecVirtual {
	values := YMM()
	VMOVDQU(at(u.src, 0), values.AsX())
	VINSERTI128(U8(1), indexed(u.src, u.half, 1, 0), values, values)
	VPSHUFB(u.shuffle, values, values)
	VPSRLVD(u.shift, values, values)
	VPAND(u.mask, values, values)
	ADDQ(u.width, u.src)
	return values
}

func unpack() {
	TEXT("unpackAVX2", NOSPLIT, "func(dst *uint32, src *byte, groups, width uint, layout *[17]uint32) uint32")
	u, dst, groups, greatest := newUnpacker(), param("dst"), param("groups"), YMM()
	VPXOR(greatest, greatest, greatest)

	Label("group")
	values := u.next()
	VMOVDQU(values, at(dst, 0))
	VPMAXUD(values, greatest, greatest)
	ADDQ(U8(32), dst)
	DECQ(groups)
	JNZ(LabelRef("group"))

	other, result := XMM(), GP32()
	VEXTRACTI128(U8(1), greatest, other)
	for _, order := range []U8{0b01_00_11_10, 0b10_11_00_01} {
		VPMAXUD(other, greatest.AsX(), greatest.AsX())
		VPSHUFD(order, greatest.AsX(), other)
	}
	VPMAXUD(other, greatest.AsX(), greatest.AsX())
	VMOVD(greatest.AsX(), result)
	Store(result, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

func match() {
	TEXT("matchAVX2", NOSPLIT, "func(found *uint64, src *byte, groups, width uint, layout *[17]uint32, codes *uint32, count int)")
	u, found, groups, codes, count := newUnpacker(), param("found"), param("groups"), param("codes"), param("count")

	Label("four_groups")
	var values, equal [4]reg.VecVirtual
	code := YMM()
	VPBROADCASTD(at(codes, 0), code)
	for i := range values {
		values[i], equal[i] = u.next(), YMM()
		VPCMPEQD(code, values[i], equal[i])
	}
	rest := loaded(count)
	DECQ(rest)
	JZ(LabelRef("store"))

	Label("next_code")
	VPBROADCASTD(indexed(codes, rest, 4, 0), code)
	for i := range values {
		same := YMM()
		VPCMPEQD(code, values[i], same)
		VPOR(same, equal[i], equal[i])
	}
	DECQ(rest)
	JNZ(LabelRef("next_code"))

	Label("store")
	for i := range equal {
		bits := GP32()
		VMOVMSKPS(equal[i], bits)
		MOVB(bits.As8(), at(found, i))
	}
	ADDQ(U8(4), found)
	SUBQ(U8(4), groups)
	JG(LabelRef("four_groups"))
	VZEROUPPER()
	RET()
}
