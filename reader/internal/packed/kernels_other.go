package packed

func unpackGroups(dst []uint32, data []byte, width uint) uint32 {
	return unpackEach(dst, data, width, 0)
}

func matchGroups(found []uint64, data []byte, width, groups uint, codes []uint32) {
	matchWords(found, data, width, groups, codes)
}

func pick(dst []uint32, data []byte, width uint, at []int32, shift, end int32) (int, uint32) {
	return pickEach(dst, data, width, at, shift, end)
}
