package values

import (
	"encoding/binary"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/vector"
	"flightd/reader/internal/format"
	"flightd/reader/internal/packed"
)

// Padding is the spare capacity that a page must have, so that decoders can
// load whole words at its end.
const Padding = packed.Padding

// lengthSize is the bytes of the length before a plain string.
const lengthSize = 4

var errShort = fault.Corruptf("a page holds fewer values than it claims")

// Decode makes a the n values in a page's bytes, which it may overwrite.
func (d *Decoder) Decode(a *Array, account *memory.Account, encoding format.Encoding, page []byte, n int) error {
	a.Len, a.data, a.width, a.gap = n, page, d.storedWidth(), 0
	a.unchecked = d.Type.Kind == vector.KindText
	if n == 0 {
		return nil
	}
	if err := d.decodeStored(a, account, encoding); err != nil {
		return err
	}
	for _, step := range d.steps {
		converted, err := a.spare(account, n*step.width)
		if err != nil {
			return err
		}
		if err := step.run(converted, a); err != nil {
			return err
		}
		a.data, a.width = converted, step.width
	}
	if d.Type.Layout() == vector.LayoutView {
		return a.finishStrings(account, d.Type)
	}
	return nil
}

func (d *Decoder) decodeStored(a *Array, account *memory.Account, encoding format.Encoding) error {
	physical := d.Leaf.Physical
	isBytes := physical == format.ByteArray || physical == format.FixedByteArray
	switch {
	case encoding == format.Plain && physical == format.Boolean:
		return a.fromBits(account)
	case encoding == format.Plain && physical == format.ByteArray:
		return a.fromLengths(account)
	case encoding == format.Plain:
		return a.fromFixed()
	case encoding == format.RLE && physical == format.Boolean:
		return a.fromRuns(account)
	case encoding == format.DeltaBinaryPacked && physical == format.Int32:
		return fromDeltas[int32](a, account)
	case encoding == format.DeltaBinaryPacked && physical == format.Int64:
		return fromDeltas[int64](a, account)
	case encoding == format.DeltaLengthByteArray && physical == format.ByteArray:
		return a.fromDeltaLengths(account)
	case encoding == format.DeltaByteArray && isBytes:
		return a.fromPrefixes(account)
	case encoding == format.ByteStreamSplit && physical != format.ByteArray && physical != format.Boolean:
		return a.fromStreams(account)
	case encoding == format.ALP && physical == format.Float:
		return fromALP[float32, int32](a, account, &alpFloats)
	case encoding == format.ALP && physical == format.Double:
		return fromALP[float64, int64](a, account, &alpDoubles)
	}
	return fault.Unsupportedf("the encoding %s for %s values", encoding, physical)
}

func (a *Array) fromFixed() error {
	if a.Len > len(a.data)/a.width {
		return errShort
	}
	a.data = a.data[:a.Len*a.width]
	return nil
}

func (a *Array) growOffsets(account *memory.Account) (err error) {
	a.offsets, err = memory.Grow(account, a.offsets[:0], a.Len+1)
	return err
}

// fromLengths finds each plain string, and zeroes the length before it.
func (a *Array) fromLengths(account *memory.Account) error {
	if a.Len > len(a.data)/lengthSize {
		return errShort
	}
	if err := a.growOffsets(account); err != nil {
		return err
	}
	data, offsets, at := a.data, a.offsets[:a.Len], 0
	for i := range offsets {
		if at > len(data)-lengthSize {
			return errShort
		}
		prefix := (*[lengthSize]byte)(data[at:])
		offsets[i] = uint32(at + lengthSize)
		at += lengthSize + int(binary.LittleEndian.Uint32(prefix[:]))
		*prefix = [lengthSize]byte{}
	}
	if at > len(data) {
		return errShort
	}
	a.offsets[a.Len], a.gap = uint32(at+lengthSize), lengthSize
	return nil
}

// finishStrings gives strings of one length their offsets.
func (a *Array) finishStrings(account *memory.Account, t *vector.Type) error {
	if a.width != 0 {
		if err := a.growOffsets(account); err != nil {
			return err
		}
		for i := range a.offsets {
			a.offsets[i] = uint32(i * a.width)
		}
	}
	for i := 0; t.Kind == vector.KindUUID && a.width != uuidSize && i < a.Len; i++ {
		if len(a.bytes(i)) != uuidSize {
			return errRange
		}
	}
	return nil
}

func (a *Array) fromBits(account *memory.Account) error {
	if a.Len > 8*len(a.data) {
		return errShort
	}
	bools, err := a.spare(account, a.Len)
	for i := range bools {
		bools[i] = a.data[i>>3] >> (i & 7) & 1
	}
	a.data = bools
	return err
}

func (a *Array) fromRuns(account *memory.Account) error {
	if len(a.data) < lengthSize {
		return errShort
	}
	var falses packed.Mask
	defer falses.Free(account)
	if err := falses.DecodeBelow(account, a.data[lengthSize:], 1, a.Len, 1); err != nil {
		return err
	}
	bools, err := a.spare(account, a.Len)
	for i := range bools {
		if bools[i] = 1; falses.Get(i) {
			bools[i] = 0
		}
	}
	a.data = bools
	return err
}

// fromStreams joins the first bytes of all values, the second bytes, and so on.
func (a *Array) fromStreams(account *memory.Account) error {
	if len(a.data) != a.Len*a.width {
		return errShort
	}
	joined, err := a.spare(account, len(a.data))
	if err != nil {
		return err
	}
	n, width, k := a.Len, a.width, 0
	for ; k+4 <= width; k += 4 {
		s0, s1, s2, s3 := a.data[k*n:][:n], a.data[(k+1)*n:][:n], a.data[(k+2)*n:][:n], a.data[(k+3)*n:][:n]
		for i := range s0 {
			*(*[4]byte)(joined[i*width+k:]) = [4]byte{s0[i], s1[i], s2[i], s3[i]}
		}
	}
	for ; k < width; k++ {
		for i, b := range a.data[k*n:][:n] {
			joined[i*width+k] = b
		}
	}
	a.data = joined
	return nil
}
