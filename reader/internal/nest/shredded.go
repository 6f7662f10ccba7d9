package nest

import (
	"sync"

	"flightd/internal/shredding"
	"flightd/internal/vector"
	"flightd/reader/internal/values"
)

// shredded is a map field of the table, in a file that spreads its entries over
// slots and an overflow. Keys are numbered by their position in the layout,
// which is their order.
type shredded struct {
	*shredding.Layout
	name     string
	mapping  *field
	slots    []*field
	overflow *field // a map from ids, or nil

	tenants [][]int32 // for each slot, the keys that it ever holds
	// isEvident marks the slots that hold one key and no NULL value, so that
	// their own levels tell what the mapping would.
	isEvident []bool
	// names has a row for each key.
	names func() *vector.Vector
}

func bindShredded(f *field) (*shredded, error) {
	t, parts := f.typ, f.node.Children
	if t.Kind != vector.KindMap || !values.CanRead(vector.Text, t.Key()) || mappingAt(f.mapping.Children, 0).Convert != nil {
		return nil, f.errType()
	}
	s := &shredded{Layout: f.node.Shredding, name: f.node.Name}
	value := mappingAt(f.mapping.Children, 1)
	var err error
	if s.mapping, err = bind(parts[0].Type, parts[0], Mapping{}); err != nil {
		return nil, err
	}
	s.slots = make([]*field, s.Slots)
	for slot := range s.slots {
		if s.slots[slot], err = bind(t.Element(), parts[1+slot], value); err != nil {
			return nil, err
		}
	}
	if len(parts) > 1+s.Slots {
		if s.overflow, err = bind(vector.MapOf(vector.Int32, t.Element()), parts[1+s.Slots], Mapping{Children: []Mapping{{}, value}}); err != nil {
			return nil, err
		}
	}
	s.surveySlots()
	s.names = sync.OnceValue(func() *vector.Vector { return s.listNames(t.Key()) })
	return s, nil
}

func (s *shredded) surveySlots() {
	s.tenants, s.isEvident = make([][]int32, s.Slots), make([]bool, s.Slots)
	for number, key := range s.Keys {
		for _, slot := range key.Slots {
			s.tenants[slot] = append(s.tenants[slot], int32(number))
		}
	}
	for _, slot := range s.WithoutNulls {
		s.isEvident[slot] = true
	}
	isRequired := s.valuesAreRequired()
	for slot, keys := range s.tenants {
		s.isEvident[slot] = (s.isEvident[slot] || isRequired) && len(keys) == 1 && s.slots[slot].node != nil
	}
}

// valuesAreRequired reports whether the map's values are NOT NULL, which only
// the overflow can show.
func (s *shredded) valuesAreRequired() bool {
	if s.overflow == nil {
		return false
	}
	entry := s.overflow.node.Children[0]
	return entry.Children[1].Defined == entry.Defined
}

func (s *shredded) listNames(t *vector.Type) *vector.Vector {
	names := vector.New(t, len(s.Keys))
	for number, key := range s.Keys {
		names.SetBytes(number, []byte(key.Name))
	}
	names.ID = vector.NewID()
	return names
}

// ownSlot returns the field that is exactly the values of a key, or nil. It
// needs no mapping, since a missing key and a NULL value read alike.
func (s *shredded) ownSlot(number int) *field {
	if key := s.Keys[number]; len(key.Slots) == 1 && !key.Overflows && len(s.tenants[key.Slots[0]]) == 1 {
		return s.slots[key.Slots[0]]
	}
	return nil
}

// place is a slot or the overflow, as it holds one key.
type place struct {
	values *field
	// ids, unless nil, is the leaf in which the key's id must be sought.
	ids *values.Decoder
	id  int32
}

func (s *shredded) inSlot(slot int, id int32) place {
	if s.isEvident[slot] {
		return place{values: s.slots[slot]}
	}
	return s.inMappedSlot(slot, id)
}

func (s *shredded) inMappedSlot(slot int, id int32) place {
	return place{s.slots[slot], s.mapping.children[0].decoder, id}
}

func (s *shredded) inOverflow(id int32) place {
	entry := s.overflow.children[0]
	return place{entry.children[1], entry.children[0].decoder, id}
}

// placesOf returns where the values of a key are read from.
func (s *shredded) placesOf(name vector.Value) (places []place) {
	number, ok := s.Find(name.Bytes)
	if !ok {
		return nil
	}
	if own := s.ownSlot(number); own != nil {
		return []place{{values: own}}
	}
	key := s.Keys[number]
	for _, slot := range key.Slots {
		places = append(places, s.inSlot(slot, key.ID))
	}
	if key.Overflows {
		places = append(places, s.inOverflow(key.ID))
	}
	return places
}

// probesOf returns what a row group must have for a place to hold its key.
func (v *inventory) probesOf(p place) []int {
	if p.ids == nil {
		return nil
	}
	return []int{v.probe(p.ids, vector.IntValue(vector.Int32, int64(p.id)))}
}
