package column

import (
	"math/bits"

	"flightd/internal/vector"
	"flightd/reader/internal/packed"
	"flightd/reader/internal/values"
)

// Read makes out the values of some slots, of which there is one at least. It
// borrows from the pages until the batch ends. Strings keep their dictionary if
// they all have one; if that has any NULL, it is the last entry.
func (c *Cursor) Read(slots Items, out *vector.Vector) error {
	return c.chunk.named(c.read(slots, out))
}

func (c *Cursor) read(slots Items, out *vector.Vector) error {
	pieces, err := c.split(c.depth, slots)
	if err != nil {
		return err
	}
	t, n := c.chunk.Type, len(slots.At)
	var dictionary *Dictionary
	allCoded, anyNull := true, false
	for _, piece := range pieces {
		p := piece.page
		if err := p.decodeValues(c.env); err != nil {
			return err
		}
		if p.dictionary != nil {
			dictionary = p.dictionary
		}
		allCoded, anyNull = allCoded && p.dictionary != nil, anyNull || p.missing().Count > 0
	}
	isString := t.Layout() == vector.LayoutView
	if isString && allCoded && c.repeatsEnough(dictionary) {
		return c.readCodes(pieces, out, dictionary, n, anyNull)
	}
	if only := pieces[0]; len(pieces) == 1 && !isString && dictionary == nil && !anyNull && slots.IsDense() {
		out.Reset(t, 0)
		out.Len, out.Data = n, only.page.array.Data()[int(only.at[0]+only.shift)*t.Width():][:n*t.Width()]
		return nil
	}
	return c.readFlat(pieces, out, dictionary, n)
}

// repeatsEnough tells whether work on each entry saves work on each value.
func (c *Cursor) repeatsEnough(d *Dictionary) bool {
	const small = 256
	return d.Entries.Len <= small || int64(d.Entries.Len) <= c.chunk.Meta.Slots/2
}

func (c *Cursor) readCodes(pieces []piece, out *vector.Vector, d *Dictionary, n int, anyNull bool) error {
	if err := c.env.Claim(4 * int64(n)); err != nil {
		return err
	}
	// A chunk keeps to one of the two, since work is kept by the dictionary's ID.
	entries := &d.withNull
	if !anyNull && c.depth == 0 && (c.chunk.Meta.Nulls == 0 || c.chunk.Leaf.Defined == 0) {
		entries = &d.Entries
	}
	codes := out.ResetDictionary(entries, n)
	for _, piece := range pieces {
		dst := codes[piece.start:][:len(piece.at)]
		at, shift, holes := c.present(piece)
		if err := c.env.pickCodes(&piece.page.codes, dst, at, shift); err != nil {
			return err
		}
		openHoles(dst, holes, uint32(d.Entries.Len))
	}
	return nil
}

// pickCodes fills the front of dst with the codes at[i]+shift.
func (e *Env) pickCodes(codes *packed.Codes, dst []uint32, at []int32, shift int32) error {
	const crowded = 4 // one code in so many: then unpacking all is faster than picking
	if len(at) == 0 {
		return nil
	}
	switch span := int(at[len(at)-1]-at[0]) + 1; {
	case span == len(at):
		return codes.Unpack(dst[:span], at[0]+shift)
	case span > crowded*len(at):
		return codes.Pick(dst, at, shift)
	default:
		e.unpacked = vector.Resized(e.unpacked, span)
		err := codes.Unpack(e.unpacked, at[0]+shift)
		values.Gather(vector.Reinterpret[byte](dst), vector.Reinterpret[byte](e.unpacked), 4, at, -at[0])
		return err
	}
}

func (c *Cursor) readFlat(pieces []piece, out *vector.Vector, d *Dictionary, n int) error {
	t := c.chunk.Type
	width := t.Width()
	if err := c.env.Claim(int64(n) * int64(width)); err != nil {
		return err
	}
	out.Reset(t, n)
	if d != nil && t.Layout() == vector.LayoutView {
		out.AddBuffer(d.Entries.Buffers[0])
	}
	for _, piece := range pieces {
		dst := out.Data[piece.start*width:][:len(piece.at)*width]
		at, shift, holes := c.present(piece)
		if err := c.readValues(piece.page, out, dst, at, shift); err != nil {
			return err
		}
		if len(holes) == 0 {
			continue
		}
		openHolesOfWidth(dst, width, holes)
		if out.Valid == nil {
			out.OwnValidity()
		}
		for _, hole := range holes {
			out.Valid.Clear(piece.start + int(hole))
		}
	}
	return nil
}

// readValues fills the front of dst, a part of out, with a page's values at[i]+shift.
func (c *Cursor) readValues(p *page, out *vector.Vector, dst []byte, at []int32, shift int32) error {
	switch width := out.Type.Width(); {
	case len(at) == 0:
	case p.dictionary != nil:
		c.env.codes = vector.Resized(c.env.codes, len(at))
		if err := c.env.pickCodes(&p.codes, c.env.codes, at, shift); err != nil {
			return err
		}
		values.Gather(dst, p.dictionary.Entries.Data, width, vector.Reinterpret[int32](c.env.codes), 0)
	case out.Type.Layout() == vector.LayoutView:
		return p.array.Views(vector.Reinterpret[vector.View](dst), at, shift, out.AddBuffer(p.array.Data()))
	case isDense(at):
		copy(dst[:len(at)*width], p.array.Data()[int(at[0]+shift)*width:])
	default:
		p.array.Gather(dst, at, shift)
	}
	return nil
}

// present returns where among the page's values those of a piece are, at[i]+shift,
// and the positions in the piece that have none.
func (c *Cursor) present(piece piece) (at []int32, shift int32, holes []int32) {
	missing, n := piece.page.missing(), len(piece.at)
	first, last := piece.at[0]+piece.shift, piece.at[n-1]+piece.shift
	before := missing.Rank(first)
	switch within := missing.Rank(last+1) - before; {
	case within == 0:
		return piece.at, piece.shift - before, nil
	case piece.isComplete && int(last+1-first-within) == n:
		return c.env.Counting(n), first - before, nil
	}
	holes = c.env.holes[:0]
	if isDense(piece.at) {
		for i := 0; i < n; i += 64 {
			for word := missing.Word(int(first)+i) & (1<<uint(n-i) - 1); word != 0; word &= word - 1 {
				holes = append(holes, int32(i+bits.TrailingZeros64(word)))
			}
		}
		c.env.holes = holes
		return c.env.Counting(n - len(holes)), first - before, holes
	}
	at = c.env.positions[:0]
	for i, slot := range piece.at {
		if slot += piece.shift; missing.Get(int(slot)) {
			holes = append(holes, int32(i))
		} else {
			at = append(at, slot-missing.Rank(slot))
		}
	}
	c.env.positions, c.env.holes = at, holes
	return at, 0, holes
}

// openHoles moves the values at the front of s apart, to put filler at the
// ascending positions of the holes.
func openHoles[T any](s []T, holes []int32, filler T) {
	const short = 8 // values, which a loop moves faster than a call does
	end := len(s)
	for k := len(holes); k > 0; k-- {
		hole := int(holes[k-1])
		if end-hole > short {
			copy(s[hole+1:end], s[hole+1-k:])
		} else {
			for i := end - 1; i > hole; i-- {
				s[i] = s[i-k]
			}
		}
		s[hole], end = filler, hole
	}
}

func openHolesOfWidth(data []byte, width int, holes []int32) {
	switch width {
	case 1:
		openHoles(data, holes, 0)
	case 2:
		openHoles(vector.Reinterpret[uint16](data), holes, 0)
	case 4:
		openHoles(vector.Reinterpret[uint32](data), holes, 0)
	case 8:
		openHoles(vector.Reinterpret[uint64](data), holes, 0)
	default:
		openHoles(vector.Reinterpret[vector.Int128](data), holes, vector.Int128{})
	}
}
