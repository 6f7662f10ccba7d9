package reader

import (
	"bytes"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"flightd/internal/shredding"
	"flightd/internal/vector"
)

// shredder stores the map in a table's last column in the shredded layout.
type shredder struct {
	shredding.Layout
	// slotOf proposes a slot for a key. If that is taken or negative, the entry overflows.
	slotOf func(key string) int
	// tellsNulls adds flightd's own entry to the metadata.
	tellsNulls bool
	// edit, unless nil, changes the stored rows and the layout before they are written.
	edit func(stored *table, layout *shredding.Layout)

	hasNulls map[int]bool
}

// placing returns a shredder that gives each list of keys a slot.
func placing(slots ...[]string) *shredder {
	return &shredder{Layout: shredding.Layout{Slots: len(slots)}, slotOf: func(key string) int {
		return slices.IndexFunc(slots, func(keys []string) bool { return slices.Contains(keys, key) })
	}}
}

func (s *shredder) keyNamed(name string) *shredding.Key {
	at := slices.IndexFunc(s.Keys, func(key shredding.Key) bool { return key.Name == name })
	if at < 0 {
		at, s.Keys = len(s.Keys), append(s.Keys, shredding.Key{Name: name, ID: int32(len(s.Keys))})
	}
	return &s.Keys[at]
}

// store returns a map's struct, and the map as it must read back.
func (s *shredder) store(m vector.Value, physical *vector.Type) (stored, read vector.Value) {
	if m.Null {
		return vector.NullValue(physical), m
	}
	mapping, overflow := vector.Value{}, vector.Value{Null: true}
	slots := make([][]vector.Value, s.Slots)
	var spilled [][]vector.Value
	for _, entry := range pairs(m) {
		key := s.keyNamed(entry[0].Bytes)
		if slot := s.slotOf(key.Name); slot >= 0 && slots[slot] == nil {
			slots[slot], s.hasNulls[slot] = entry, s.hasNulls[slot] || entry[1].Null
			key.Slots = slices.Compact(slices.Sorted(slices.Values(append(key.Slots, slot))))
		} else {
			key.Overflows, overflow.Null, spilled = true, false, append(spilled, entry)
			overflow.Items = append(overflow.Items, vector.IntValue(vector.Int32, int64(key.ID)), entry[1])
		}
	}
	values := make([]vector.Value, s.Slots)
	for slot, entry := range slots {
		id := int32(shredding.Vacant)
		if values[slot].Null = entry == nil; entry != nil {
			id, values[slot] = s.keyNamed(entry[0].Bytes).ID, entry[1]
		}
		mapping.Items = append(mapping.Items, vector.IntValue(vector.Int32, int64(id)))
	}
	entries := slices.DeleteFunc(slices.Concat(slots, spilled), func(entry []vector.Value) bool { return entry == nil })
	slices.SortStableFunc(entries, func(a, b []vector.Value) int { return a[0].Compare(b[0]) })
	stored = vector.Value{Type: physical, Items: slices.Concat([]vector.Value{mapping}, values, []vector.Value{overflow})}
	return stored, vector.Value{Type: m.Type, Items: slices.Concat(entries...)}
}

// write returns a file by arrow-go's writer, and the rows that it must give.
func (s *shredder) write(t testing.TB, tb table, options ...parquet.WriterProperty) (file []byte, rows [][]vector.Value) {
	t.Helper()
	last := len(tb.fields) - 1
	stored := table{fields: slices.Clone(tb.fields)}
	stored.fields[last].Type, s.hasNulls = shredding.PhysicalType(tb.fields[last].Type, s.Slots), map[int]bool{}
	for _, row := range tb.rows {
		physical, logical := s.store(row[last], stored.fields[last].Type)
		stored.rows, rows = append(stored.rows, append(row[:last:last], physical)), append(rows, append(row[:last:last], logical))
	}
	for slot := range s.Slots {
		if s.tellsNulls && !s.hasNulls[slot] {
			s.WithoutNulls = append(s.WithoutNulls, slot)
		}
	}
	if s.edit != nil {
		s.edit(&stored, &s.Layout)
	}
	return writeWithMetadata(t, stored, must(s.Encode()), options...), rows
}

// writeWithMetadata gives the last field some Arrow metadata.
func writeWithMetadata(t testing.TB, tb table, metadata map[string]string, options ...parquet.WriterProperty) []byte {
	t.Helper()
	record := tb.record()
	fields := record.Schema().Fields()
	fields[len(fields)-1].Metadata = arrow.MetadataFrom(metadata)
	record = array.NewRecordBatch(arrow.NewSchema(fields, nil), record.Columns(), record.NumRows())
	return writeRecord(t, record, pqarrow.NewArrowWriterProperties(pqarrow.WithStoreSchema()), options...)
}

// wipe overwrites the pages of the leaves whose paths do not begin with one of
// the prefixes, so that reading them fails.
func wipe(t testing.TB, file []byte, spared ...string) []byte {
	t.Helper()
	meta, wiped := footerOf(t, file).file, bytes.Clone(file)
	for _, group := range meta.Groups {
		for i, chunk := range group.Chunks {
			path := []byte(meta.Schema.Leaves[i].Path)
			if !slices.ContainsFunc(spared, func(prefix string) bool { return bytes.HasPrefix(path, []byte(prefix)) }) {
				copy(wiped[chunk.Offset:], bytes.Repeat([]byte{0xff}, int(chunk.Length)))
			}
		}
	}
	return wiped
}
