package reader

import (
	"slices"

	"flightd/reader/internal/format"
	"flightd/reader/internal/nest"
)

// Size is how much of a file some chunks are. It is for the engine alone.
type Size struct{ Rows, Stored, Uncompressed int64 }

func (s *Size) add(rows int64, chunks []format.Chunk) {
	s.Rows += rows
	for i := range chunks {
		s.Stored, s.Uncompressed = s.Stored+chunks[i].Length, s.Uncompressed+chunks[i].Uncompressed
	}
}

// GroupSizes returns the size of each row group.
func (f *Footer) GroupSizes() []Size {
	sizes := make([]Size, len(f.file.Groups))
	for i, group := range f.file.Groups {
		sizes[i].add(group.Rows, group.Chunks)
	}
	return sizes
}

// FieldSize returns the size of one of Fields.
func (f *Footer) FieldSize(field int) (size Size) {
	first, end := f.file.Schema.Root.Children[field].Columns()
	for _, group := range f.file.Groups {
		size.add(group.Rows, group.Chunks[first:end])
	}
	return size
}

// Find returns which of Fields holds a table's field, or -1.
func (f *Footer) Find(name string, mapping Mapping) int {
	root := f.file.Schema.Root
	return slices.Index(root.Children, nest.FindField(root, name, mapping))
}
