package keys

import (
	"math/bits"

	"github.com/zeebo/xxh3"

	"flightd/internal/exec/table"
	"flightd/internal/vector"
)

// Arbitrary odd numbers with well-spread bits.
const (
	seed       = 0x243f6a8885a308d3
	multiplier = 0x9e3779b97f4a7c15
	nullDigest = 0xa4093822299f31d1
)

func mix(hash, digest uint64) uint64 {
	high, low := bits.Mul64(hash^digest, multiplier)
	return high ^ low
}

// Hasher hashes rows. Equal keys hash alike in every form. The zero value is ready.
type Hasher struct {
	columns []digester
	hashes  []uint64
}

// Hash returns a hash for each of the rows, valid until the next call.
func (h *Hasher) Hash(columns []*vector.Vector, rows []int32) []uint64 {
	if len(h.columns) != len(columns) {
		h.columns = make([]digester, len(columns))
	}
	h.hashes = vector.Resized(h.hashes, len(rows))
	hashes := h.hashes
	if len(columns) == 0 {
		clear(hashes)
	}
	for c, column := range columns {
		digests := h.columns[c].digest(column, rows)[:len(hashes)]
		if c == 0 {
			for i, digest := range digests {
				hashes[i] = mix(seed, digest)
			}
			continue
		}
		for i, digest := range digests {
			hashes[i] = mix(hashes[i], digest)
		}
	}
	return hashes
}

// digester reduces the values of one column to 64 bits each.
type digester struct {
	integers  Integers
	digests   []uint64
	positions []int32
	views     []vector.View

	dictionary uint64   // the ID that entries belongs to
	entries    []uint64 // zero until an entry is used
	fresh      []int32

	elements []int32
	children *Hasher
}

func (d *digester) digest(v *vector.Vector, rows []int32) []uint64 {
	if IsWord(v.Type) {
		return d.digestWords(v, rows)
	}
	values, positions := locate(v, rows, &d.positions)
	if v.Form == vector.Dictionary && values.ID != 0 {
		return d.digestEntries(values, positions)
	}
	return d.digestValues(values, positions)
}

func (d *digester) digestWords(v *vector.Vector, rows []int32) []uint64 {
	words := vector.Reinterpret[uint64](d.integers.Of(v, rows))
	if !v.MayHaveNulls() {
		return words
	}
	d.digests = append(d.digests[:0], words...)
	for i, row := range rows {
		if v.IsNull(int(row)) {
			d.digests[i] = nullDigest
		}
	}
	return d.digests
}

// digestEntries digests each entry of a dictionary when it is first used.
func (d *digester) digestEntries(dict *vector.Vector, codes []int32) []uint64 {
	if d.dictionary != dict.ID {
		d.dictionary, d.entries = dict.ID, vector.Resized(d.entries, dict.Len)
		clear(d.entries)
	}
	d.fresh = d.fresh[:0]
	for _, code := range codes {
		if d.entries[code] == 0 {
			d.entries[code], d.fresh = 1, append(d.fresh, code)
		}
	}
	for i, digest := range d.digestValues(dict, d.fresh) {
		d.entries[d.fresh[i]] = digest
	}
	d.digests = vector.Resized(d.digests, len(codes))
	vector.Gather(d.digests, d.entries, codes)
	return d.digests
}

func (d *digester) digestValues(v *vector.Vector, positions []int32) []uint64 {
	d.digests = vector.Resized(d.digests, len(positions))
	digests, valid := d.digests, v.Valid
	switch v.Type.Layout() {
	case vector.LayoutView:
		d.digestStrings(v, positions)
	case vector.LayoutInt128:
		for i, position := range positions {
			digests[i] = digestWide(vector.Values[vector.Int128](v)[position])
		}
	case vector.LayoutInterval:
		for i, position := range positions {
			digests[i] = digestWide(vector.Values[vector.Interval](v)[position].Length())
		}
	default:
		d.digestNested(v, positions)
	}
	if valid != nil {
		for i, position := range positions {
			if !valid.Get(int(position)) {
				digests[i] = nullDigest
			}
		}
	}
	return digests
}

func digestWide(n vector.Int128) uint64 { return mix(seed, n.Lo) + uint64(n.Hi) }

func (d *digester) digestStrings(v *vector.Vector, positions []int32) {
	views := vector.Values[vector.View](v)
	if !table.IsIdentity(positions) || v.Valid != nil {
		d.views = vector.Resized(d.views, len(positions))
		vector.Gather(d.views, views, positions)
		views = d.views
	}
	for i := 0; v.Valid != nil && i < len(positions); i++ {
		if !v.Valid.Get(int(positions[i])) {
			views[i] = vector.View{}
		}
	}
	views = views[:len(positions)]
	table.Warm(views, v.Buffers)
	digests, words := d.digests, vector.Reinterpret[vector.Int128](views)
	for i := range views {
		if view := &views[i]; view.Len <= vector.MaxInline {
			digests[i] = digestWide(words[i])
		} else {
			digests[i] = xxh3.Hash(view.Bytes(v.Buffers))
		}
	}
}

func (d *digester) digestNested(v *vector.Vector, positions []int32) {
	present := func(position int32) vector.Span {
		if v.Valid != nil && !v.Valid.Get(int(position)) {
			return vector.Span{}
		}
		return span(v, position)
	}
	d.elements = d.elements[:0]
	for _, position := range positions {
		d.elements = appendElements(d.elements, present(position))
	}
	if d.children == nil {
		d.children = &Hasher{}
	}
	hashes := d.children.Hash(v.Children, d.elements)
	for i, position := range positions {
		digest, length := uint64(multiplier), present(position).Len
		for _, hash := range hashes[:length] {
			digest = mix(digest, hash)
		}
		d.digests[i], hashes = digest, hashes[length:]
	}
}
