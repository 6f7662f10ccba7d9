package table

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"

	"github.com/RoaringBitmap/roaring/v2"

	"flightd/internal/fault"
	"flightd/internal/memory"
)

// Delta and Iceberg store a deletion vector alike:
//
//	length u32 BE | magic u32 LE | bitmaps u64 LE | (high bits u32 LE, roaring bitmap)... | CRC-32 u32 BE
//	              '------------------ what length and the CRC cover ----------------------'
const (
	vectorMagic = 1681511377
	// FrameBytes are the length and the checksum around a deletion vector.
	FrameBytes = 8
)

// Unframe checks the length and the checksum around a deletion vector.
func Unframe(framed []byte) ([]byte, error) {
	if len(framed) < FrameBytes || int64(binary.BigEndian.Uint32(framed)) != int64(len(framed)-FrameBytes) {
		return nil, fault.Corruptf("a deletion vector has the wrong length")
	}
	body, checksum := framed[4:len(framed)-4], framed[len(framed)-4:]
	if crc32.ChecksumIEEE(body) != binary.BigEndian.Uint32(checksum) {
		return nil, fault.Corruptf("a deletion vector has the wrong checksum")
	}
	return body, nil
}

// Positions returns the ascending rows of a deletion vector, which the metadata
// says are count.
func Positions(vector []byte, count int64, account *memory.Account) ([]int64, error) {
	const headerBytes = 12
	if len(vector) < headerBytes || binary.LittleEndian.Uint32(vector) != vectorMagic {
		return nil, fault.Corruptf("a deletion vector is not in the portable roaring format")
	}
	if count < 0 || count > math.MaxInt64/8 {
		return nil, fault.Corruptf("a deletion vector is said to have %d rows", count)
	}
	if err := account.Reserve(8 * count); err != nil {
		return nil, err
	}
	defer account.Release(8 * count) // the reader charges them while it holds them
	var positions []int64
	rest := bytes.NewReader(vector[headerBytes:])
	for range binary.LittleEndian.Uint64(vector[4:]) {
		high, low, ok := readBitmap(rest)
		if !ok || len(positions) > 0 && high <= positions[len(positions)-1] {
			return nil, fault.Corruptf("a deletion vector's bitmap is damaged")
		}
		if low.GetCardinality() > uint64(count)-uint64(len(positions)) {
			return nil, fault.Corruptf("a deletion vector has more than the %d rows that the metadata says", count)
		}
		for bits := range roaring.Values(low) {
			positions = append(positions, high|int64(bits))
		}
	}
	if int64(len(positions)) != count {
		return nil, fault.Corruptf("a deletion vector has %d rows, but the metadata says %d", len(positions), count)
	}
	return positions, nil
}

func readBitmap(from *bytes.Reader) (high int64, low *roaring.Bitmap, ok bool) {
	var key int32
	if binary.Read(from, binary.LittleEndian, &key) != nil || key < 0 {
		return 0, nil, false
	}
	low = roaring.New()
	_, err := low.ReadFrom(from)
	return int64(key) << 32, low, err == nil && low.Validate() == nil
}
