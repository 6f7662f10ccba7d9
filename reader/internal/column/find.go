package column

import (
	"flightd/internal/vector"
)

const (
	// widestGap is how many unwanted maps are searched rather than stepped over.
	widestGap = 16
	// searchSlots is how many slots are searched at a time.
	searchSlots = 1 << 15
)

// Hits is the entries of some maps that have wanted keys, in their stored order.
type Hits struct {
	Slots Items
	// For each slot: the position of its map among those searched, and the
	// number of its key.
	Maps, Keys []int32

	// counts, unless nil, takes the place of the above. It has the number of hits
	// in each map from the first that is searched to the last.
	counts []int32

	ranges, edges Items
	decoded       vector.Vector
}

// Find searches the maps that are the given items for keys. The cursor's leaf
// is their key.
func (c *Cursor) Find(maps Items, keys *Keys, hits *Hits) error {
	return c.chunk.named(c.find(maps, keys, hits))
}

// Count adds to counts how many hits Find would give in each map. Hits that it
// has used serve only it.
func (c *Cursor) Count(maps Items, keys *Keys, hits *Hits, counts []int32) error {
	first, last := maps.At[0], maps.At[len(maps.At)-1]
	if err := c.env.Claim(4 * int64(last-first)); err != nil {
		return err
	}
	hits.counts = vector.Resized(hits.counts, int(last-first)+1)
	clear(hits.counts)
	err := c.Find(maps, keys, hits)
	for i, item := range maps.At {
		counts[i] += hits.counts[item-first]
	}
	return err
}

func (c *Cursor) find(maps Items, keys *Keys, hits *Hits) error {
	hits.ranges = Items{Base: maps.Base, At: appendRanges(hits.ranges.At[:0], maps.At)}
	if err := c.edges(c.depth-1, hits.ranges, &hits.edges); err != nil {
		return err
	}
	hits.Slots, hits.Maps, hits.Keys = Items{Base: hits.edges.Base, At: hits.Slots.At[:0]}, hits.Maps[:0], hits.Keys[:0]
	for i := 0; i < len(hits.edges.At); i += 2 {
		slot, end := hits.edges.Base+int64(hits.edges.At[i]), hits.edges.Base+int64(hits.edges.At[i+1])
		for slot < end {
			p, err := c.usePageOf(c.depth, slot)
			if err != nil {
				return err
			}
			bounds := c.firsts[c.depth][p.number:]
			stop := min(end, bounds[1], slot+searchSlots)
			if err := c.search(p, int32(slot-bounds[0]), int32(stop-bounds[0]), maps.Base+int64(maps.At[0]), keys, hits); err != nil {
				return err
			}
			slot = stop
		}
	}
	if !maps.IsDense() {
		hits.keepOnly(maps.At)
	}
	return nil
}

// appendRanges covers items with ranges, each a first item and an end.
func appendRanges(ranges, at []int32) []int32 {
	ranges = append(ranges, at[0])
	if int(at[len(at)-1]-at[0]) >= len(at)+widestGap {
		for i, item := range at[1:] {
			if item-at[i] > widestGap {
				ranges = append(ranges, at[i]+1, item)
			}
		}
	}
	return append(ranges, at[len(at)-1]+1)
}

// search adds the hits among a page's slots from first to end. It numbers their
// maps from firstMap.
func (c *Cursor) search(p *page, first, end int32, firstMap int64, keys *Keys, hits *Hits) error {
	if err := p.decodeValues(c.env); err != nil {
		return err
	}
	missing := p.missing()
	value := first - missing.Rank(first)
	n := end - missing.Rank(end) - value
	if n == 0 {
		return nil
	}
	marks := vector.Resized(c.env.marks, int(n)/64+3)
	c.env.marks = marks
	clear(marks)
	mark := c.markValues
	if p.dictionary != nil {
		mark = c.markCodes
	}
	if err := mark(p, marks, value, n, keys, hits); err != nil {
		return err
	}
	if n < end-first {
		c.env.spread = vector.Resized(c.env.spread, vector.Words(int(end-first)))
		missing.SpreadOver(c.env.spread, marks, int(first), int(end))
		marks = c.env.spread
	}
	mapsBefore, err := c.first(p.number, c.depth-1)
	if err != nil {
		return err
	}
	if hits.counts != nil {
		p.starts[c.depth-1].Tally(hits.counts, marks, first, end, int32(mapsBefore-firstMap))
		return nil
	}
	old := len(hits.Maps)
	found := vector.Bitmap(marks).Count(int(end - first))
	if err := c.env.Claim(16 * int64(found)); err != nil {
		return err
	}
	hits.Slots.At, hits.Maps = extended(hits.Slots.At, found), extended(hits.Maps, found)
	slotBase := int32(c.firsts[c.depth][p.number] - hits.Slots.Base)
	p.starts[c.depth-1].Locate(hits.Slots.At[old:], hits.Maps[old:], marks, first, end, slotBase, int32(mapsBefore-firstMap))
	if keys.count == 1 {
		hits.Keys = extended(hits.Keys[:old], found)
		clear(hits.Keys[old:])
	}
	return nil
}

func extended(s []int32, more int) []int32 {
	if len(s)+more > cap(s) {
		s = append(make([]int32, 0, 2*(len(s)+more)), s...)
	}
	return s[:len(s)+more]
}

// markCodes marks the keys among n codes, without unpacking the others.
func (c *Cursor) markCodes(p *page, marks []uint64, first, n int32, keys *Keys, hits *Hits) error {
	wanted := keys.codesIn(p.dictionary)
	if wanted.IsEmpty() {
		return nil
	}
	if p.codes.Match(marks, first, n, wanted); keys.count == 1 || hits.counts != nil {
		return nil
	}
	at := vector.Bitmap(marks).AppendRows(c.env.positions[:0], int(n))
	c.env.positions, hits.Keys = at, extended(hits.Keys, len(at))
	found := hits.Keys[len(hits.Keys)-len(at):]
	if err := c.env.pickCodes(&p.codes, vector.Reinterpret[uint32](found), at, first); err != nil {
		return err
	}
	for i, code := range found {
		found[i] = wanted.Labels[code]
	}
	return nil
}

// markValues marks the keys among n values that have no dictionary.
func (c *Cursor) markValues(p *page, marks []uint64, first, n int32, keys *Keys, hits *Hits) error {
	const step = 1024
	for done := int32(0); done < n; done += step {
		v, count := &hits.decoded, int(min(step, n-done))
		v.Reset(c.chunk.Type, count)
		if err := c.readValues(p, v, v.Data, c.env.Counting(count), first+done); err != nil {
			return err
		}
		keys.each(v, func(row int, key int32) {
			vector.Bitmap(marks).Set(int(done) + row)
			hits.Keys = append(hits.Keys, key)
		})
	}
	return nil
}

// keepOnly drops the hits in maps that were searched only to close a gap.
func (h *Hits) keepOnly(maps []int32) {
	kept, position := 0, 0
	for i, owner := range h.Maps {
		for owner += maps[0]; maps[position] < owner; {
			position++
		}
		h.Slots.At[kept], h.Maps[kept], h.Keys[kept] = h.Slots.At[i], int32(position), h.Keys[i]
		if maps[position] == owner {
			kept++
		}
	}
	h.Slots.At, h.Maps, h.Keys = h.Slots.At[:kept], h.Maps[:kept], h.Keys[:kept]
}
