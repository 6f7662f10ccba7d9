package values

import (
	"encoding/binary"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/vector"
	"flightd/reader/internal/packed"
)

// An ALP page holds floats as scaled integers, in vectors of a fixed count:
//
//	| mode | integer encoding | log2 of the count | values | offset of each vector | vectors
//	vector: | exponent | factor | exceptions | least | bit width | integers | positions | values
const (
	alpHeaderSize   = 7
	alpLeastLogSize = 3
	alpMostLogSize  = 15
)

var errALP = fault.Corruptf("an ALP page is damaged")

// alpPowers are the powers of ten and their inverses. Every reader must
// multiply by these very constants to get the same bits.
type alpPowers[F vector.Float] struct{ up, down []F }

var (
	alpFloats = alpPowers[float32]{
		[]float32{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10},
		[]float32{1, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10},
	}
	alpDoubles = alpPowers[float64]{
		[]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18},
		[]float64{1, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15, 1e-16, 1e-17, 1e-18},
	}
)

func fromALP[F vector.Float, I int32 | int64](a *Array, account *memory.Account, powers *alpPowers[F]) error {
	page := a.data
	switch {
	case len(page) < alpHeaderSize:
		return errALP
	case page[0] != 0 || page[1] != 0:
		return fault.Unsupportedf("ALP in mode %d with integer encoding %d", page[0], page[1])
	case page[2] < alpLeastLogSize || page[2] > alpMostLogSize || int(binary.LittleEndian.Uint32(page[3:])) != a.Len:
		return errALP
	}
	size, body := 1<<page[2], page[alpHeaderSize:]
	vectors := (a.Len + size - 1) / size
	if len(body) < 4*vectors {
		return errALP
	}
	var err error
	if a.data, err = a.spare(account, a.Len*a.width); err != nil {
		return err
	}
	out := vector.Reinterpret[F](a.data)
	for i, offset := range vector.Reinterpret[uint32](body[:4*vectors]) {
		if int(offset) > len(body) || !decodeALP[F, I](out[i*size:min((i+1)*size, a.Len)], body[offset:], a.width, powers) {
			return errALP
		}
	}
	return nil
}

func decodeALP[F vector.Float, I int32 | int64](out []F, data []byte, size int, powers *alpPowers[F]) bool {
	if len(data) < 5+size {
		return false
	}
	exponent, factor, exceptions := int(data[0]), int(data[1]), int(binary.LittleEndian.Uint16(data[2:]))
	least, width, data := vector.Reinterpret[I](data[4 : 4+size])[0], int(data[4+size]), data[5+size:]
	packedSize := (len(out)*width + 7) / 8
	if max(exponent, factor) >= len(powers.up) || width > 8*size || len(data) < packedSize+exceptions*(2+size) {
		return false
	}
	up, down := powers.up[factor], powers.down[exponent]
	for i := range out {
		out[i] = F(least+I(packed.Wide(data, i, uint(width)))) * up * down
	}
	exact := vector.Reinterpret[F](data[packedSize+2*exceptions:])
	for i, position := range vector.Reinterpret[uint16](data[packedSize:][:2*exceptions]) {
		if int(position) >= len(out) {
			return false
		}
		out[position] = exact[i]
	}
	return true
}
