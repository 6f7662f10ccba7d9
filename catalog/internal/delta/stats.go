package delta

import (
	"cmp"
	"encoding/json"
	"strings"

	"flightd/catalog/internal/table"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// exactDigits of a decimal survive the writers that print it as a double.
const exactDigits = 15

// measuredLeaf is a column that files may have statistics for.
type measuredLeaf struct {
	path []string // of physical names
	typ  *vector.Type
}

type fileStats struct {
	Rows  *int64         `json:"numRecords"`
	Min   map[string]any `json:"minValues"`
	Max   map[string]any `json:"maxValues"`
	Nulls map[string]any `json:"nullCount"`
}

func (s *schema) measure() map[table.Leaf]table.Slot {
	slots := map[table.Leaf]table.Slot{}
	for leaf, columns := range table.Leaves(s.columns) {
		measured := measuredLeaf{typ: columns[len(columns)-1].Type}
		for _, column := range columns {
			measured.path = append(measured.path, column.Found.Name)
		}
		slots[leaf] = table.Slot{Index: len(s.measured), Type: measured.typ}
		s.measured = append(s.measured, measured)
	}
	return slots
}

// statsOf returns a file's rows and bounds. Statistics are optional, so what
// cannot be understood is taken as absent.
func (s *schema) statsOf(add *fileAction) (rows int64, _ table.Stats) {
	var stats fileStats
	decoder := json.NewDecoder(strings.NewReader(cmp.Or(add.Stats, string(add.ParsedStats))))
	decoder.UseNumber()
	if decoder.Decode(&stats) != nil || stats.Rows == nil {
		return -1, table.Stats{}
	}
	var bounds []scan.Bounds
	for i, leaf := range s.measured {
		nulls, low, high := textAt(stats.Nulls, leaf.path), textAt(stats.Min, leaf.path), textAt(stats.Max, leaf.path)
		if nulls == nil && low == nil && high == nil {
			continue // as are most of a wide table's columns
		}
		b := scan.Bounds{Min: s.bound(low, leaf.typ), Max: roundedUp(s.bound(high, leaf.typ))}
		if count := s.bound(nulls, vector.Int64); count.Type != nil {
			b.NoNulls, b.AllNull = count.Int == 0 && len(leaf.path) == 1, count.Int == *stats.Rows && count.Int > 0
		}
		bounds = append(append(bounds, make([]scan.Bounds, i-len(bounds))...), b)
	}
	return *stats.Rows, table.Pack(bounds)
}

func textAt(tree map[string]any, path []string) *string {
	for _, name := range path[:len(path)-1] {
		tree, _ = tree[name].(map[string]any)
	}
	switch value := tree[path[len(path)-1]].(type) {
	case string:
		return &value
	case json.Number:
		return new(value.String())
	}
	return nil
}

func (s *schema) bound(text *string, t *vector.Type) vector.Value {
	// A FLOAT printed as 0.1 is not the DOUBLE 0.1.
	if text == nil || t.Kind == vector.KindBlob || t.Kind == vector.KindVariant || t.Precision > exactDigits || t.Kind == vector.KindFloat64 && s.wasWidened {
		return vector.Value{}
	}
	value, _ := s.parser.Parse(*text, t) // without a Type on failure
	return value
}

// roundedUp undoes what writers cut off a maximum: the microseconds of a
// timestamp, and the end of a text, in whose place some put a high character.
func roundedUp(high vector.Value) vector.Value {
	switch {
	case high.Type == nil:
	case high.Type.Kind == vector.KindTimestamp:
		high.Int = max(high.Int, high.Int+999)
	case high.Type.Kind == vector.KindText:
		high.Bytes = strings.TrimRight(high.Bytes, "\uFFFD\x7f")
		return table.AfterPrefix(high)
	}
	return high
}
