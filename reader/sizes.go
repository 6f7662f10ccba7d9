package reader

import (
	"slices"

	"flightd/internal/plan"
	"flightd/reader/internal/format"
	"flightd/reader/internal/nest"
)

func addChunks(size *plan.StoredSize, rows int64, chunks []format.Chunk) {
	size.Rows += rows
	for i := range chunks {
		size.Stored, size.Uncompressed = size.Stored+chunks[i].Length, size.Uncompressed+chunks[i].Uncompressed
	}
}

// GroupSizes returns the size of each row group. It is for the engine alone.
func (f *Footer) GroupSizes() []plan.StoredSize {
	sizes := make([]plan.StoredSize, len(f.file.Groups))
	for i, group := range f.file.Groups {
		addChunks(&sizes[i], group.Rows, group.Chunks)
	}
	return sizes
}

// FieldSize returns the size of one of Fields. It is for the engine alone.
func (f *Footer) FieldSize(field int) (size plan.StoredSize) {
	first, end := f.file.Schema.Root.Children[field].Columns()
	for _, group := range f.file.Groups {
		addChunks(&size, group.Rows, group.Chunks[first:end])
	}
	return size
}

// Find returns which of Fields holds a table's field, or -1. It is for the engine alone.
func (f *Footer) Find(name string, mapping Mapping) int {
	root := f.file.Schema.Root
	return slices.Index(root.Children, nest.FindField(root, name, mapping))
}
