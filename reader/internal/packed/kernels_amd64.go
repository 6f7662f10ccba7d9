package packed

import "golang.org/x/sys/cpu"

// widestVector is the widest value that lies within four bytes, wherever it begins.
const widestVector = 25

var hasAVX2 = cpu.X86.HasAVX2

// lanes tells, for a width, how eight packed values get into 32 bits each: the
// bytes that each takes, how far it is then shifted, and the mask.
type lanes [8 + 8 + 1]uint32

var layouts = func() (all [widestVector + 1]lanes) {
	for width := range uint32(len(all)) {
		for i := range uint32(8) {
			bit := i*width - i/4*(width/2*8) // the second four are loaded from byte width/2
			all[width][i], all[width][8+i] = bit/8*0x01010101+0x03020100, bit%8
		}
		all[width][16] = 1<<width - 1
	}
	return all
}()

//go:noescape
func unpackAVX2(dst *uint32, src *byte, groups, width uint, layout *lanes) uint32

//go:noescape
func matchAVX2(found *uint64, src *byte, groups, width uint, layout *lanes, codes *uint32, count int)

// unpackGroups is unpackEach for whole groups of eight.
func unpackGroups(dst []uint32, data []byte, width uint) uint32 {
	groups := uint(len(dst)) / 8
	if !hasAVX2 || width > widestVector || groups == 0 {
		return unpackEach(dst, data, width, 0)
	}
	return unpackAVX2(&dst[0], &data[:groups*width+16][0], groups, width, &layouts[width])
}

// matchGroups is matchWords, but leaves the bits past the groups arbitrary.
func matchGroups(found []uint64, data []byte, width, groups uint, codes []uint32) {
	if !hasAVX2 || width > widestVector {
		matchWords(found, data, width, groups, codes)
		return
	}
	rounded := (groups + 3) &^ 3
	matchAVX2(&found[:(rounded+7)/8][0], &data[:rounded*width+16][0], groups, width, &layouts[width], &codes[0], len(codes))
}
