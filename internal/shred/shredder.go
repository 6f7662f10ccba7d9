package shred

import (
	"slices"

	"flightd/internal/shredding"
	"flightd/internal/vector"
)

// shredder turns the maps of one column into the layout's struct, for one row group.
type shredder struct {
	converter
	keys     *keyTable
	usage    *usage
	physical *vector.Type

	// ids has, for each entry of the key dictionary with this ID, one more than its id, or zero.
	ids        []int32
	dictionary uint64

	// Each slot is a dictionary vector over values, which holds a NULL and then
	// the batch's values that found a slot.
	values           vector.Vector
	codes            [][]uint32
	slotted, spilled []int32 // entries of the maps
	out              vector.Vector
	parts            []*vector.Vector // the fields of out
}

func newShredder(c column, keys *keyTable) *shredder {
	s := &shredder{
		converter: converter{column: c}, keys: keys, usage: newUsage(keys.slots),
		physical: shredding.PhysicalType(c.into, keys.slots), codes: make([][]uint32, keys.slots),
	}
	for range s.physical.Fields {
		s.parts = append(s.parts, &vector.Vector{})
	}
	return s
}

// shred returns a vector that is valid until the next call, and as long as v.
func (s *shredder) shred(v *vector.Vector) (*vector.Vector, error) {
	maps, err := s.convert(v)
	if err != nil {
		return nil, err
	}
	keys, values := maps.Children[0], maps.Children[1]
	mapping, overflow := s.begin(maps.Len)
	s.useDictionary(keys)
	items, spills := vector.Values[int32](mapping.Children[0]), vector.Values[vector.Span](overflow)
	for row, span := range vector.Values[vector.Span](maps) {
		if maps.IsNull(row) {
			continue
		}
		first := len(s.spilled)
		s.placeRow(row, span, keys, items[row*s.keys.slots:][:s.keys.slots], overflow.Children[0])
		if spills[row] = (vector.Span{Offset: int32(first), Len: int32(len(s.spilled) - first)}); spills[row].Len == 0 {
			overflow.SetNull(row)
		}
	}
	s.values.Append(values, s.slotted)
	overflow.Children[1].Append(values, s.spilled)
	s.noteNulls(values)
	s.out.Type, s.out.Len, s.out.Valid, s.out.Children = s.physical, maps.Len, maps.Valid, s.parts
	return &s.out, nil
}

// begin makes n rows in which every slot is vacant.
func (s *shredder) begin(n int) (mapping, overflow *vector.Vector) {
	slots := s.keys.slots
	mapping, overflow = s.parts[0], s.parts[slots+1]
	mapping.Reset(s.physical.Fields[0].Type, n)
	mapping.Children[0].Extend(n * slots)
	for row, spans := 0, vector.Values[vector.Span](mapping); row < n; row++ {
		spans[row] = vector.Span{Offset: int32(row * slots), Len: int32(slots)}
	}
	items := vector.Values[int32](mapping.Children[0])
	for i := range items {
		items[i] = shredding.Vacant
	}
	overflow.Reset(s.physical.Fields[slots+1].Type, n)
	s.values.Reset(s.into.Element(), 0)
	s.values.AppendNulls(1)
	for slot := range s.codes {
		s.codes[slot] = s.parts[1+slot].ResetDictionary(&s.values, n)
		clear(s.codes[slot])
	}
	s.slotted, s.spilled = s.slotted[:0], s.spilled[:0]
	return mapping, overflow
}

// placeRow puts each entry into its key's slot, unless an earlier entry has that.
// So of duplicate keys the first is still found first.
func (s *shredder) placeRow(row int, entries vector.Span, keys *vector.Vector, items []int32, spilledIDs *vector.Vector) {
	s.usage.maxRowWidth = max(s.usage.maxRowWidth, int(entries.Len))
	for entry := entries.Offset; entry < entries.End(); entry++ {
		id := s.idAt(keys, int(entry))
		if slot := s.keys.slot(id); slot != noSlot && items[slot] == shredding.Vacant {
			s.slotted = append(s.slotted, entry)
			items[slot], s.codes[slot][row] = id, uint32(len(s.slotted))
			s.usage.mark(id, inSlot)
			continue
		}
		s.spilled = append(s.spilled, entry)
		at := spilledIDs.Extend(1)
		vector.Values[int32](spilledIDs)[at] = id
		s.usage.mark(id, inOverflow)
	}
}

func (s *shredder) useDictionary(keys *vector.Vector) {
	if keys.Form == vector.Dictionary && (keys.Dict.ID == 0 || keys.Dict.ID != s.dictionary) {
		s.ids, s.dictionary = vector.Resized(s.ids, keys.Dict.Len), keys.Dict.ID
		clear(s.ids)
	}
}

func (s *shredder) idAt(keys *vector.Vector, entry int) int32 {
	if keys.Form != vector.Dictionary {
		return s.keys.id(keys.Bytes(entry))
	}
	known := &s.ids[keys.Codes[entry]]
	if *known == 0 {
		*known = s.keys.id(keys.Bytes(entry)) + 1
	}
	return *known - 1
}

// noteNulls finds the slots in which NULL does not only mean vacant.
func (s *shredder) noteNulls(values *vector.Vector) {
	if !values.MayHaveNulls() || s.values.Valid.Count(s.values.Len) == len(s.slotted) {
		return
	}
	isNullValue := func(code uint32) bool { return code != 0 && !s.values.Valid.Get(int(code)) }
	for slot, codes := range s.codes {
		s.usage.holdsNull[slot] = s.usage.holdsNull[slot] || slices.ContainsFunc(codes, isNullValue)
	}
}
