package reader

import (
	"flightd/internal/plan"
	"flightd/reader/internal/format"
)

func addChunks(size *plan.StoredSize, rows int64, chunks []format.Chunk) {
	size.Rows += rows
	for i := range chunks {
		size.Stored, size.Uncompressed = size.Stored+chunks[i].Length, size.Uncompressed+chunks[i].Uncompressed
	}
}

// GroupSizes returns the size of each row group.
func (f *Footer) GroupSizes() []plan.StoredSize {
	sizes := make([]plan.StoredSize, len(f.file.Groups))
	for i, group := range f.file.Groups {
		addChunks(&sizes[i], group.Rows, group.Chunks)
	}
	return sizes
}

// FieldSize returns the size of one of Fields.
func (f *Footer) FieldSize(field int) (size plan.StoredSize) {
	first, end := f.file.Schema.Root.Children[field].Columns()
	for _, group := range f.file.Groups {
		addChunks(&size, group.Rows, group.Chunks[first:end])
	}
	return size
}

// Bytes returns the stored size of the pages.
func (f *Footer) Bytes() int64 {
	var size plan.StoredSize
	for _, group := range f.file.Groups {
		addChunks(&size, group.Rows, group.Chunks)
	}
	return size.Stored
}
