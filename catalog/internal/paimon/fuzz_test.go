package paimon

import (
	"encoding/json"
	"testing"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/vector"
)

const sampleFields = `[{"id":0,"name":"a","type":"DECIMAL(30, 2) NOT NULL"},{"id":1,"name":"b","type":"TIMESTAMP(9) WITH LOCAL TIME ZONE"},
{"id":2,"name":"c","type":"VARCHAR(5)"},{"id":3,"name":"d","type":{"type":"ROW","fields":[{"id":4,"name":"e","type":{"type":"MULTISET","element":"TIME"}}]}}]`

// FuzzSchemasAndRows reads the statistics of a file, in any binary row, from any schema into any other.
func FuzzSchemasAndRows(f *testing.F) {
	row := "\x00\x00\x00\x03" + "\x00\x00\x00\x00\x00\x00\x00\x00" + "\x02\x00\x00\x00\x20\x00\x00\x00" + "\x01\x00\x00\x00\x20\x00\x00\x00" +
		"ab\x00\x00\x00\x00\x00\x82" + "\x01\x02\x03\x04\x00\x00\x00\x00"
	f.Add([]byte(sampleFields), []byte(sampleFields), []byte(row))
	f.Add([]byte(sampleFields), []byte(`[{"id":1,"name":"b","type":"STRING"},{"id":2,"name":"c","type":"INT"}]`), []byte(row))
	f.Fuzz(func(t *testing.T, storedText, wantedText, row []byte) {
		stored, wanted := fieldsOf(t, storedText), fieldsOf(t, wantedText)
		var e entry
		e.File.Stats.Min, e.File.Stats.Max = row, row
		stats, layout := e.statsOf(stored), layoutOf(wanted, stored)
		for i, column := range wanted {
			bounds := stats.Bounds(layout.Slots[table.Leaf{Field: i}], column.Type)
			for _, end := range []vector.Value{bounds.Min, bounds.Max} {
				if end.Type != nil && !end.Type.Equal(column.Type) {
					t.Fatalf("a bound of %s is the %s %s", column.Type, end.Type, end)
				}
			}
		}
	})
}

func fieldsOf(t *testing.T, text []byte) []field {
	var decoded []jsonField
	if json.Unmarshal(text, &decoded) != nil {
		return nil
	}
	fields, err := parseFields(decoded, 0)
	if err != nil && fault.KindOf(err) == fault.Internal {
		t.Fatal(err)
	}
	return fields
}
