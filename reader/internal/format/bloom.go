package format

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"flightd/internal/fault"
	"flightd/reader/internal/thrift"
)

// BloomHeaderSize is enough bytes for the header of any bloom filter we can use.
const BloomHeaderSize = 64

const bloomBlockSize = 32

var bloomSalts = [8]uint32{0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31}

// Bloom is the bits of a split-block bloom filter. An empty one may hold anything.
type Bloom []byte

// ParseBloomHeader returns where in data a filter's bits lie, which may be past
// its end. The range is empty for a kind of filter that we do not know.
func ParseBloomHeader(data []byte) (Range, error) {
	var size int64
	known := 0 // of the algorithm, the hash and the compression
	r := thrift.NewReader(data)
	for id := range r.Fields() {
		switch id {
		case 1:
			size = int64(r.Int32())
		case 2, 3, 4:
			for choice := range r.Fields() {
				if choice == 1 {
					known++
				}
			}
		}
	}
	switch {
	case r.Err() != nil:
		return Range{}, fault.Corruptf("the bloom filter is damaged: %w", r.Err())
	case known != 3 || size <= 0 || size%bloomBlockSize != 0:
		return Range{}, nil
	}
	return Range{int64(r.Offset()), size}, nil
}

// MayHold is false if the chunk lacks a value, which is spelled as in Statistics.
func (b Bloom) MayHold(stored []byte) bool {
	if len(b) == 0 {
		return true
	}
	hash := xxhash.Sum64(stored)
	block := b[(hash>>32)*uint64(len(b)/bloomBlockSize)>>32*bloomBlockSize:]
	for i, salt := range bloomSalts {
		if binary.LittleEndian.Uint32(block[4*i:])>>(uint32(hash)*salt>>27)&1 == 0 {
			return false
		}
	}
	return true
}
