package column

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/reader/internal/format"
	"flightd/reader/internal/packed"
	"flightd/reader/internal/values"
)

var errLevels = fault.Corruptf("the levels of a page are longer than the page")

// page is a data page in memory. Its levels and values are decoded when first
// wanted, into forms that can be read at any position.
type page struct {
	chunk  *Chunk
	header format.PageHeader
	number int // in the cursor's directory

	buffer, expanded []byte // the second holds the values of a DataPageV2
	definitions      []byte
	encoded          []byte // the values

	starts []packed.Mask // the items of each depth but the leaf's own
	nulls  []packed.Mask // by definition level: the slots below it
	known  []bool        // which of nulls are decoded

	hasValues  bool
	dictionary *Dictionary // nil unless the page holds codes
	codes      packed.Codes
	array      values.Array
}

func (p *page) free(account *memory.Account) {
	memory.Free(account, p.buffer)
	memory.Free(account, p.expanded)
	for _, masks := range [][]packed.Mask{p.starts, p.nulls} {
		for i := range masks {
			masks[i].Free(account)
		}
	}
	p.codes.Free(account)
	p.array.Free(account)
}

// load reads the page whose header is at offset, and finds its items.
func (p *page) load(env *Env, chunk *Chunk, offset int64, header format.PageHeader) error {
	leaf := chunk.Leaf
	if p.known == nil {
		p.starts, p.nulls, p.known = make([]packed.Mask, leaf.Depth), make([]packed.Mask, leaf.Defined+1), make([]bool, leaf.Defined+1)
	}
	clear(p.known)
	p.chunk, p.header, p.hasValues, p.dictionary = chunk, header, false, nil
	compression := chunk.Meta.Codec
	if header.Kind == format.DataPageV2 {
		compression = format.Uncompressed
	}
	if err := chunk.readPage(env, &p.buffer, offset, &header, compression); err != nil {
		return err
	}
	repetitions, err := p.split()
	for depth := 0; depth < leaf.Depth && err == nil; depth++ {
		err = p.starts[depth].DecodeBelow(env.Memory, repetitions, levelWidth(leaf.Depth), int(header.Slots), depth+1)
	}
	return err
}

func levelWidth(greatest int) uint { return uint(bits.Len(uint(greatest))) }

// split finds the three parts of the page, and returns the repetition levels.
func (p *page) split() (repetitions []byte, err error) {
	h, leaf := &p.header, p.chunk.Leaf
	p.encoded = p.buffer
	if h.Kind == format.DataPageV2 {
		levels := h.RepetitionSize + h.DefinitionSize
		p.definitions, p.encoded = p.buffer[h.RepetitionSize:levels], p.buffer[levels:]
		return p.buffer[:h.RepetitionSize], nil
	}
	if repetitions, err = p.takeLevels(h.RepetitionEncoding, levelWidth(leaf.Depth)); err == nil {
		p.definitions, err = p.takeLevels(h.DefinitionEncoding, levelWidth(leaf.Defined))
	}
	return repetitions, err
}

// takeLevels cuts levels off the front of a DataPage.
func (p *page) takeLevels(encoding format.Encoding, width uint) ([]byte, error) {
	const lengthSize = 4
	data := p.encoded
	switch {
	case width == 0:
		return nil, nil
	case encoding == format.BitPacked:
		size := (int(p.header.Slots)*int(width) + 7) / 8
		if size > len(data) {
			return nil, errLevels
		}
		p.encoded = data[size:]
		return repack(data[:size], int(p.header.Slots), int(width)), nil
	case encoding != format.RLE:
		return nil, fault.Unsupportedf("levels in the encoding %s", encoding)
	case len(data) < lengthSize || int(binary.LittleEndian.Uint32(data)) > len(data)-lengthSize:
		return nil, errLevels
	}
	end := lengthSize + binary.LittleEndian.Uint32(data)
	p.encoded = data[end:]
	return data[lengthSize:end], nil
}

// repack turns the deprecated packing, high bit first, into one packed run.
func repack(data []byte, n, width int) []byte {
	run := binary.AppendUvarint(nil, uint64((n+7)/8)<<1|1)
	start := len(run)
	run = slices.Grow(append(run, make([]byte, len(data))...), packed.Padding)
	for from := range n * width {
		to := from - from%width + width - 1 - from%width
		run[start+to>>3] |= data[from>>3] >> (7 - from&7) & 1 << (to & 7)
	}
	return run
}

// count returns how many items of a depth begin in the page.
func (p *page) count(depth int) int32 {
	if depth == len(p.starts) {
		return p.header.Slots
	}
	return int32(p.starts[depth].Count)
}

// nullsBelow marks the slots that are not defined up to a level.
func (p *page) nullsBelow(env *Env, level int) (*packed.Mask, error) {
	mask := &p.nulls[level]
	if level > 0 && !p.known[level] {
		if err := mask.DecodeBelow(env.Memory, p.definitions, levelWidth(p.chunk.Leaf.Defined), int(p.header.Slots), level); err != nil {
			return nil, err
		}
		p.known[level] = true
	}
	return mask, nil
}

// missing marks the slots without a value, once the values are decoded.
func (p *page) missing() *packed.Mask { return &p.nulls[len(p.nulls)-1] }

func (p *page) decodeValues(env *Env) error {
	if p.hasValues {
		return nil
	}
	missing, err := p.nullsBelow(env, p.chunk.Leaf.Defined)
	if err != nil {
		return err
	}
	h, encoded, n := &p.header, p.encoded, int(p.header.Slots)-missing.Count
	if compression := p.chunk.Meta.Codec; n > 0 && h.Kind == format.DataPageV2 && !h.IsPlainlyStored && compression != format.Uncompressed {
		if err := decompress(env, compression, &p.expanded, encoded, int(h.Size-h.RepetitionSize-h.DefinitionSize)); err != nil {
			return err
		}
		encoded = p.expanded
	}
	if n > 0 && h.Encoding.IsDictionary() {
		if p.dictionary, err = p.chunk.sharedDictionary(env); err == nil {
			err = p.codes.Parse(env.Memory, encoded, n, p.dictionary.Entries.Len)
		}
	} else {
		err = p.chunk.Decode(&p.array, env.Memory, h.Encoding, encoded, n)
	}
	p.hasValues = err == nil
	return err
}
