package arrowconv

import (
	"unsafe"

	"flightd/internal/memory"
	"flightd/internal/vector"
)

func (c *packedColumn) appendStrings(v *vector.Vector) error {
	if v.Form == vector.Constant && v.IsNull(0) {
		return c.appendNullStrings(v.Len)
	}
	if v.Form == vector.Dictionary {
		if dictionary := c.dictionaries.find(c.account, v); dictionary != nil {
			return c.appendCodes(v, dictionary)
		}
	}
	v = v.Flatten(&c.flat)
	if err := c.appendValidity(v.Valid, v.Len); err != nil {
		return err
	}
	start, offsets, err := c.extendOffsets(v.Len)
	if err != nil {
		return err
	}
	views, rows := vector.Values[vector.View](v), vector.Rows(v.Len)
	if v.Valid != nil {
		c.picked = v.Valid.AppendRows(c.picked[:0], v.Len)
		rows = c.picked
	}
	dst, err := c.extendStrings(start, sumViewLengths(offsets, start, views, v.Valid))
	if err == nil {
		copyViews(dst, views, v.Buffers, rows)
	}
	return err
}

func (c *packedColumn) extendStrings(start, end int) ([]byte, error) {
	if err := checkOffset(end); err != nil {
		return nil, err
	}
	return c.values.extend(c.account, end-start)
}

func (c *packedColumn) appendNullStrings(n int) error {
	c.bits = vector.Resized(c.bits, vector.Words(n))
	clear(c.bits)
	end, offsets, err := c.extendOffsets(n)
	if err != nil {
		return err
	}
	for i := range offsets {
		offsets[i] = int32(end)
	}
	return c.appendValidity(c.bits, n)
}

func sumViewLengths(offsets []int32, end int, views []vector.View, valid vector.Bitmap) int {
	offsets = offsets[:len(views)]
	if valid == nil {
		for row := range views {
			end += int(views[row].Len)
			offsets[row] = int32(end)
		}
		return end
	}
	for row := range views {
		end += int(views[row].Len) & -int(valid[row>>6]>>(uint(row)&63)&1)
		offsets[row] = int32(end)
	}
	return end
}

// copyViews copies the strings of some rows to dst, which has slack behind it.
func copyViews(dst []byte, views []vector.View, buffers [][]byte, rows []int32) {
	dst = dst[:cap(dst)]
	at := uint32(0)
	for _, row := range rows {
		view := &views[row]
		if view.Len <= vector.MaxInline {
			*(*[vector.MaxInline]byte)(dst[at:]) = *view.Inline()
		} else if src := buffers[view.Buffer][view.Offset:]; view.Len <= 32 && len(src) >= 32 {
			copy32(unsafe.Pointer((*[32]byte)(dst[at:])), unsafe.Pointer(&src[0]))
		} else {
			copy(dst[at:], src[:view.Len])
		}
		at += view.Len
	}
}

// copy32 is two vector moves, where copy would be a call.
func copy32(dst, src unsafe.Pointer) {
	*(*[16]byte)(dst) = *(*[16]byte)(src)
	*(*[16]byte)(unsafe.Add(dst, 16)) = *(*[16]byte)(unsafe.Add(src, 16))
}

// appendSpelled packs values as the text that spell makes of their bytes.
func (c *packedColumn) appendSpelled(v *vector.Vector, spell func(text, value []byte) []byte) error {
	end, offsets, err := c.extendOffsets(v.Len)
	if err != nil {
		return err
	}
	for row := range offsets {
		if !v.IsNull(row) {
			c.text = spell(c.text[:0], v.Bytes(row))
			dst, err := c.extendStrings(end, end+len(c.text))
			if err != nil {
				return err
			}
			end += copy(dst, c.text)
		}
		offsets[row] = int32(end)
	}
	return nil
}

func (c *packedColumn) appendCodes(v *vector.Vector, dictionary *packedDictionary) error {
	start, offsets, err := c.extendOffsets(v.Len)
	if err != nil {
		return err
	}
	c.bits = vector.Resized(c.bits, vector.Words(v.Len))
	end := start
	for word := range c.bits {
		first := 64 * word
		end, c.bits[word] = sumLengths(offsets[first:], end, v.Codes[first:min(first+64, v.Len)], dictionary.entries)
	}
	if err := c.appendValidity(c.bits, v.Len); err != nil {
		return err
	}
	dst, err := c.extendStrings(start, end)
	if err == nil && end > start {
		dictionary.copyTo(dst, v.Codes)
	}
	return err
}

// packedDictionary is a dictionary's strings end to end, with slack behind
// them, so that a row is copied without asking whether it is short or NULL.
type packedDictionary struct {
	id      uint64
	rows    int           // met so far; packing pays once they rival the entries
	entries []vector.Span // only a NULL has the offset 0
	text    []byte
}

// sumLengths writes the offsets of up to 64 rows, and returns the last one and
// the rows' validity.
//
//go:noinline
func sumLengths(offsets []int32, end int, codes []uint32, entries []vector.Span) (int, uint64) {
	offsets = offsets[:len(codes)]
	var valid uint64
	for row, code := range codes {
		entry := &entries[code]
		end += int(entry.Len)
		offsets[row] = int32(end)
		valid = valid>>1 | uint64(-int64(entry.Offset))&(1<<63)
	}
	return end, valid >> (uint(-len(codes)) & 63)
}

// copyTo needs a dst as long as sumLengths said, with slack behind it.
func (d *packedDictionary) copyTo(dst []byte, codes []uint32) {
	to, text, entries := unsafe.Pointer(&dst[0]), unsafe.Pointer(&d.text[0]), d.entries
	for _, code := range codes {
		entry := entries[code]
		from := unsafe.Add(text, entry.Offset)
		copy32(to, from)
		for done := int32(32); done < entry.Len; done += 32 {
			copy32(unsafe.Add(to, done), unsafe.Add(from, done))
		}
		to = unsafe.Add(to, entry.Len)
	}
}

// largestPackedDictionary bounds the copy; writers stop a dictionary at 1 MiB.
const largestPackedDictionary = 4 << 20

func (d *packedDictionary) pack(account *memory.Account, dict *vector.Vector) {
	views, size := vector.Values[vector.View](dict), 0
	for row := range views {
		if !dict.IsNull(row) {
			size += int(views[row].Len)
		}
	}
	var err error
	if size <= largestPackedDictionary {
		d.text, err = memory.Make[byte](account, 1+size+slack)
	}
	if d.text == nil || err != nil {
		d.rows = -1 << 62 // the general path needs no memory
		return
	}
	d.entries = vector.Resized(d.entries, dict.Len)
	clear(d.entries)
	at := 1
	for row := range views {
		if !dict.IsNull(row) {
			n := copy(d.text[at:], views[row].Bytes(dict.Buffers))
			d.entries[row] = vector.Span{Offset: int32(at), Len: int32(n)}
			at += n
		}
	}
}

// dictionaryCache is shared by a packer's columns, since the keys of one map
// share a dictionary.
type dictionaryCache struct {
	slots [16]packedDictionary
	next  int
}

// find returns v's dictionary packed, or nil if that does not pay yet.
func (c *dictionaryCache) find(account *memory.Account, v *vector.Vector) *packedDictionary {
	if v.Dict.ID == 0 {
		return nil
	}
	d := c.slot(account, v.Dict.ID)
	if d.rows += v.Len; d.text == nil && d.rows >= v.Dict.Len {
		d.pack(account, v.Dict)
	}
	if d.text == nil {
		return nil
	}
	return d
}

func (c *dictionaryCache) slot(account *memory.Account, id uint64) *packedDictionary {
	for i := range c.slots {
		if c.slots[i].id == id {
			return &c.slots[i]
		}
	}
	d := &c.slots[c.next]
	c.next = (c.next + 1) % len(c.slots)
	memory.Free(account, d.text)
	d.id, d.rows, d.text = id, 0, nil
	return d
}

func (c *dictionaryCache) close(account *memory.Account) {
	for i := range c.slots {
		memory.Free(account, c.slots[i].text)
		c.slots[i] = packedDictionary{}
	}
}
