//go:build !amd64

package packed

func unpackGroups(dst []uint32, data []byte, width uint) uint32 {
	return unpackEach(dst, data, width, 0)
}

func matchGroups(found []uint64, data []byte, width, groups uint, codes []uint32) {
	matchWords(found, data, width, groups, codes)
}
