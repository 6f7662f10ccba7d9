// Package shredding describes Apache Paimon's shared-shredding layout, in which
// a file stores a map with text keys as a struct:
//
//	                   __field_mapping  __col_0  __col_1  __overflow
//	{a: 1, b: 2}       [0, 1]           1        2        NULL
//	{c: 3}             [-1, 2]          NULL     3        NULL
//	{a: 4, b: 5, c: 6} [0, 1]           4        5        {2: 6}
//
// Each key has an id, here a=0, b=1 and c=2. The mapping tells whose value each
// slot holds in a row, and the entries that found no slot overflow. The struct's
// Arrow field metadata lists the keys, and where each may be in that file.
package shredding

import (
	"slices"
	"strconv"
	"strings"

	"flightd/internal/fault"
	"flightd/internal/vector"
)

// The names of the struct's first and last fields.
const (
	MappingField  = "__field_mapping"
	OverflowField = "__overflow"
)

// Vacant is the mapping's item for a slot that holds no entry.
const Vacant = -1

// SlotField returns the name of the struct's field for a slot.
func SlotField(slot int) string { return "__col_" + strconv.Itoa(slot) }

// Layout is where one file keeps the keys of one map column.
type Layout struct {
	Slots int
	// Keys may be encoded in any order. Decode sorts them by name.
	Keys []Key
	// MaxRowWidth is the most entries that a row has.
	MaxRowWidth int
	// WithoutNulls lists, in order, slots in which no entry's value is NULL. There
	// NULL means that the slot is vacant, which spares a reader the mapping. It
	// is flightd's addition to the metadata, and other engines ignore it.
	WithoutNulls []int

	// Decode notes each id's position in Keys: in a table, if the ids are few.
	positions       []int32
	sparsePositions map[int32]int32
}

// Key is a map key, and the places that hold it in any row of the file.
type Key struct {
	Name      string
	ID        int32
	Slots     []int // ascending
	Overflows bool
}

// Find returns the position of a name among the keys of a decoded layout.
func (l *Layout) Find(name string) (int, bool) {
	return slices.BinarySearchFunc(l.Keys, name, func(key Key, name string) int { return strings.Compare(key.Name, name) })
}

// Position returns where an id is among the keys of a decoded layout, or -1.
func (l *Layout) Position(id int32) int32 {
	if uint(id) < uint(len(l.positions)) {
		return l.positions[id]
	}
	if id == Vacant {
		return -1
	}
	return l.sparsePositions[id] - 1
}

// index fills the tables behind Position.
func (l *Layout) index() error {
	l.positions = slices.Repeat([]int32{-1}, len(l.Keys))
	for i, key := range l.Keys {
		switch {
		case key.ID < 0 || l.Position(key.ID) >= 0:
			return damaged("key %q has the id %d, which is negative or another key's", key.Name, key.ID)
		case int(key.ID) < len(l.positions):
			l.positions[key.ID] = int32(i)
		case l.sparsePositions == nil:
			l.sparsePositions = map[int32]int32{key.ID: int32(i + 1)}
		default:
			l.sparsePositions[key.ID] = int32(i + 1)
		}
	}
	return nil
}

// PhysicalType returns the struct that stores a map type in so many slots.
func PhysicalType(mapType *vector.Type, slots int) *vector.Type {
	value := mapType.Element()
	fields := []vector.Field{{Name: MappingField, Type: vector.ListOf(vector.Int32)}}
	for slot := range slots {
		fields = append(fields, vector.Field{Name: SlotField(slot), Type: value})
	}
	return vector.StructOf(append(fields, vector.Field{Name: OverflowField, Type: vector.MapOf(vector.Int32, value)})...)
}

// MapType returns the map that a file's struct stores, and fails if the struct
// does not suit the layout. The overflow may be missing if no key is in it.
func (l *Layout) MapType(physical *vector.Type) (*vector.Type, error) {
	fields := physical.Fields
	stored := len(fields) - 1
	hasOverflow := stored > 0 && fields[stored].Name == OverflowField
	if hasOverflow {
		stored--
	}
	switch {
	case physical.Kind != vector.KindStruct:
		return nil, Mismatchf("the column is %s, not a struct", physical)
	case stored != l.Slots:
		return nil, Mismatchf("it claims %d slots, and the struct has %d", l.Slots, stored)
	case !hasOverflow && slices.ContainsFunc(l.Keys, func(key Key) bool { return key.Overflows }):
		return nil, Mismatchf("keys overflow, and the struct lacks %s", OverflowField)
	}
	mapType := vector.MapOf(vector.Text, fields[1].Type)
	for i, want := range PhysicalType(mapType, l.Slots).Fields[:len(fields)] {
		if got := fields[i]; got.Name != want.Name || !got.Type.Equal(want.Type) {
			return nil, Mismatchf("the struct has %s %s in the place of %s %s", got.Name, got.Type, want.Name, want.Type)
		}
	}
	return mapType, nil
}

func damaged(format string, args ...any) error {
	return fault.Corruptf("the shredding metadata is damaged: "+format, args...)
}

// Mismatchf reports that a layout and the data of its file disagree.
func Mismatchf(format string, args ...any) error {
	return fault.Corruptf("the shredding metadata is at odds with the columns: "+format, args...)
}
