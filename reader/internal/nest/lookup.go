package nest

import (
	"slices"

	"flightd/internal/vector"
	"flightd/reader/internal/column"
)

// branch reads one element of those lists or maps that have it, and hands its
// parts up as columns of their own.
type branch struct {
	env   *column.Env
	parts nodes
	// inner has a row for each element, and outer one for each list or map.
	inner, outer []*vector.Vector
	types        []*vector.Type
}

// read spreads the branch's elements over n lists or maps.
func (b *branch) read(base int64, elements, owners []int32, n int) error {
	if len(elements) == 0 {
		for i, out := range b.outer {
			out.ResetConstant(vector.NullValue(b.types[i]), n)
		}
		return nil
	}
	if err := b.parts.read(column.Items{Base: base, At: elements}); err != nil {
		return err
	}
	for i, out := range b.outer {
		if len(owners) < n {
			if err := b.env.Claim(int64(n * b.types[i].Width())); err != nil {
				return err
			}
		}
		spread(out, b.inner[i], owners, n)
	}
	return nil
}

// search finds keys in maps, or in lists of pairs.
type search struct {
	cursor *column.Cursor
	keys   *column.Keys
	group  *Group
	probes []int // one for each key, or none
	hits   column.Hits
}

// isFutile reports whether the row group is known to lack every key.
func (s *search) isFutile() bool {
	return len(s.probes) > 0 && !slices.ContainsFunc(s.probes, func(probe int) bool { return !s.group.Absent[probe] })
}

// find reads nothing if it is futile.
func (s *search) find(maps column.Items) (*column.Hits, error) {
	if s.isFutile() {
		s.hits.Slots.At, s.hits.Maps, s.hits.Keys = s.hits.Slots.At[:0], s.hits.Maps[:0], s.hits.Keys[:0]
		return &s.hits, nil
	}
	return &s.hits, s.cursor.Find(maps, s.keys, &s.hits)
}

// keysNode looks all the wanted keys of a map up in one pass.
type keysNode struct {
	*search
	branches []*branch // one for each key
	// The hits again, sorted by key, and where each key's end.
	elements, owners, ends []int32
}

func (n *keysNode) read(maps column.Items) error {
	hits, err := n.find(maps)
	if err != nil {
		return err
	}
	allElements, allOwners := hits.Slots.At, hits.Maps
	if n.ends = append(n.ends[:0], int32(len(allOwners))); len(n.branches) > 1 {
		n.sortByKey(hits)
		allElements, allOwners = n.elements, n.owners
	}
	first := int32(0)
	for i, b := range n.branches {
		elements, owners := firstOfEach(allElements[first:n.ends[i]], allOwners[first:n.ends[i]])
		if err := b.read(hits.Slots.Base, elements, owners, len(maps.At)); err != nil {
			return err
		}
		first = n.ends[i]
	}
	return nil
}

func (n *keysNode) sortByKey(hits *column.Hits) {
	keys := hits.Keys
	n.elements, n.owners = vector.Resized(n.elements, len(keys)), vector.Resized(n.owners, len(keys))
	n.ends = vector.Resized(n.ends, len(n.branches))
	next, elements, owners := n.ends, n.elements, n.owners[:len(n.elements)]
	clear(next)
	for _, key := range keys {
		next[key]++
	}
	first := int32(0)
	for key, count := range next {
		next[key], first = first, first+count
	}
	slots, maps := hits.Slots.At[:len(keys)], hits.Maps[:len(keys)]
	for i, key := range keys {
		at := next[key]
		elements[at], owners[at], next[key] = slots[i], maps[i], at+1
	}
}

// firstOfEach drops the entries whose map had the same key before.
func firstOfEach(elements, owners []int32) ([]int32, []int32) {
	kept := 1
	for kept < len(owners) && owners[kept] != owners[kept-1] {
		kept++
	}
	if kept >= len(owners) {
		return elements, owners
	}
	for i := kept; i < len(owners); i++ {
		if owners[i] != owners[kept-1] {
			elements[kept], owners[kept] = elements[i], owners[i]
			kept++
		}
	}
	return elements[:kept], owners[:kept]
}

// indexesNode takes elements of lists by their position.
type indexesNode struct {
	extents
	indexes  []int64 // from 1
	branches []*branch

	elements, owners []int32
}

// read lets the slot of an empty list pass for its first element, which is NULL.
func (n *indexesNode) read(lists column.Items) error {
	n.spans = vector.Resized(n.spans, len(lists.At))
	base, err := n.measure(lists, n.spans)
	if err != nil {
		return err
	}
	for i, b := range n.branches {
		n.elements, n.owners = n.elements[:0], n.owners[:0]
		for owner, span := range n.spans {
			if index := n.indexes[i]; index <= int64(span.Len) {
				n.elements, n.owners = append(n.elements, span.Offset+int32(index)-1), append(n.owners, int32(owner))
			}
		}
		if err := b.read(base, n.elements, n.owners, len(lists.At)); err != nil {
			return err
		}
	}
	return nil
}

// spread makes out n rows, of which those at the given positions are the rows
// of src and the others NULL.
func spread(out, src *vector.Vector, at []int32, n int) {
	switch {
	case len(at) == n:
		out.Alias(src)
	case src.Form == vector.Constant && src.IsNull(0):
		out.Alias(src)
		out.Len = n
	case src.Form == vector.Dictionary && src.Dict.Valid != nil:
		codes, null := out.ResetDictionary(src.Dict, n), uint32(src.Dict.Len-1)
		for i := range codes {
			codes[i] = null
		}
		scatter(codes, src.Codes, at)
	default:
		var scratch vector.Vector
		spreadFlat(out, src.Flatten(&scratch), at, n)
	}
}

func spreadFlat(out, src *vector.Vector, at []int32, n int) {
	out.Reset(src.Type, n)
	clear(out.Data)
	scatterValues(out, src, at)
	valid := out.OwnValidity()
	clear(valid)
	for i, row := range at {
		if src.Valid == nil || src.Valid.Get(i) {
			valid.Set(int(row))
		}
	}
	if src.Type.Kind != vector.KindStruct {
		out.Buffers, out.Children = src.Buffers, src.Children
		return
	}
	for i, child := range out.Children {
		spread(child, src.Children[i], at, n)
	}
}

// scatterValues copies the rows of a flat vector to some positions of another.
func scatterValues(out, src *vector.Vector, at []int32) {
	switch src.Type.Width() {
	case 1:
		scatter(out.Data, src.Data, at)
	case 2:
		scatter(vector.Values[uint16](out), vector.Values[uint16](src), at)
	case 4:
		scatter(vector.Values[uint32](out), vector.Values[uint32](src), at)
	case 8:
		scatter(vector.Values[uint64](out), vector.Values[uint64](src), at)
	case 16:
		scatter(vector.Values[vector.Int128](out), vector.Values[vector.Int128](src), at)
	}
}

func scatter[T any](dst, src []T, at []int32) {
	src = src[:len(at)]
	for i, row := range at {
		dst[row] = src[i]
	}
}
