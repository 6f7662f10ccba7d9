package reader

import (
	"slices"

	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/shredding"
	"flightd/internal/store"
	"flightd/internal/vector"
	"flightd/reader/internal/format"
	"flightd/reader/internal/nest"
	"flightd/reader/internal/values"
)

// Footer is what a file says about itself. It never changes, and is for the
// engine alone.
type Footer struct {
	// Fields are the file's columns. Files with one schema often share the slice.
	Fields []vector.Field
	Rows   int64

	object store.Object
	file   *format.File
}

// Find returns which of Fields holds a table's field, or -1.
func (f *Footer) Find(name string, mapping Mapping) int {
	root := f.file.Schema.Root
	return slices.Index(root.Children, nest.FindChild(root, name, mapping))
}

// RowGroups returns a footer for each row group, as if the file held no other.
func (f *Footer) RowGroups() []*Footer {
	footers := make([]*Footer, len(f.file.Groups))
	for i, group := range f.file.Groups {
		footer := *f
		footer.Rows, footer.file = group.Rows, &format.File{Schema: f.file.Schema, Rows: group.Rows, Groups: f.file.Groups[i : i+1]}
		footers[i] = &footer
	}
	return footers
}

// Shredding returns the layout of a field that is a shredded map, or else nil.
func (f *Footer) Shredding(field int) *shredding.Layout {
	return f.file.Schema.Root.Children[field].Shredding
}

// Bounds returns what is certain of a field in the whole file.
func (f *Footer) Bounds(field int) scan.Bounds {
	leaf := f.file.Schema.Root.Children[field]
	decoder, err := values.NewDecoder(leaf, leaf.Type)
	if err != nil {
		return scan.Bounds{} // a nested field has no statistics of its own
	}
	all := scan.Bounds{AllNull: true, NoNulls: true, NoNaN: true}
	for _, group := range f.file.Groups {
		if chunk := &group.Chunks[leaf.Column]; group.Rows > 0 {
			all = unite(all, decoder.Bounds(&chunk.Statistics, chunk.Slots))
		}
	}
	all.NoNulls = all.NoNulls && !all.AllNull
	return all
}

// unite returns the bounds of the rows of both a and b.
func unite(a, b scan.Bounds) scan.Bounds {
	both := scan.Bounds{NoNulls: a.NoNulls && b.NoNulls, AllNull: a.AllNull && b.AllNull, NoNaN: a.NoNaN && b.NoNaN}
	switch {
	case a.AllNull:
		both.Min, both.Max = b.Min, b.Max
	case b.AllNull:
		both.Min, both.Max = a.Min, a.Max
	case a.Min.Type != nil && b.Min.Type != nil:
		both.Min, both.Max = a.Min, a.Max
		if b.Min.Compare(a.Min) < 0 {
			both.Min = b.Min
		}
		if b.Max.Compare(a.Max) > 0 {
			both.Max = b.Max
		}
	}
	return both
}

// Estimate describes the values of a field.
func (f *Footer) Estimate(field int) plan.Estimate {
	leaf := f.file.Schema.Root.Children[field]
	if !leaf.IsLeaf() || f.Rows == 0 {
		return plan.Estimate{}
	}
	var nulls, most, sum float64
	for _, group := range f.file.Groups {
		chunk := &group.Chunks[leaf.Column]
		distinct := distinctValues(leaf, chunk)
		nulls, most, sum = nulls+float64(max(chunk.Nulls, 0)), max(most, distinct), sum+distinct
	}
	bounds, rows := f.Bounds(field), float64(f.Rows)
	estimate := plan.Estimate{NullFraction: min(nulls/rows, 1), Min: bounds.Min, Max: bounds.Max}
	// Row groups whose values repeat much probably hold the same ones; the less
	// they repeat, the more each group adds.
	novelty := min(sum/rows, 1)
	estimate.Distinct = most + (sum-most)*novelty
	if t := leaf.Type; bounds.Min.Type != nil && (t.IsInteger() || t.Kind == vector.KindDate || t.Kind == vector.KindDecimal || t.Kind == vector.KindBool) {
		span := bounds.Max.Unscaled().Float64() - bounds.Min.Unscaled().Float64() + 1
		if estimate.Distinct = min(estimate.Distinct, span); novelty > mostlyNew {
			estimate.Distinct = min(sum, span)
		}
	}
	return estimate
}

// mostlyNew is the share of distinct values in a row group above which an
// integer is taken for a key, whose groups share few values.
const mostlyNew = 0.2

// distinctValues guesses how many values a chunk has. Where the writer did not
// count them, the size of the dictionary or of its codes tells.
func distinctValues(leaf *format.Node, chunk *format.Chunk) float64 {
	present := float64(chunk.Slots - max(chunk.Nulls, 0))
	switch {
	case chunk.Distinct > 0:
		return float64(chunk.Distinct)
	case !chunk.AllCoded || chunk.DictionaryLength == 0 || present <= 0:
		return max(present, 0)
	}
	// Codes hardly compress, so the dictionary is what the other bytes expand to.
	const headerSize = 14
	size := float64(max(chunk.Uncompressed-chunk.Length, 0) + chunk.DictionaryLength - headerSize)
	width := float64(leaf.Type.Width())
	switch leaf.Physical {
	case format.ByteArray:
		width = 4 + max(float64(len(chunk.Min)+len(chunk.Max))/2, 1)
	case format.Int32:
		width = 4
	case format.FixedByteArray:
		width = float64(leaf.Length)
	}
	// Codes that do compress show as a dictionary far larger than it is stored.
	const bestRatio = 8
	size = min(size, bestRatio*float64(chunk.DictionaryLength-headerSize))
	return min(max(size/width, 1), present)
}
