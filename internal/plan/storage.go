package plan

import (
	"context"

	"flightd/internal/vector"
)

// StoredTable is a Table that lies in files.
type StoredTable interface {
	Table
	// Storage reads the footer of every file.
	Storage(ctx context.Context) (*Storage, error)
}

// Storage says how much room a table takes, by file and by column.
type Storage struct {
	Files   []StoredFile
	Columns []StoredColumn
}

// StoredFile is one file of a table.
type StoredFile struct {
	Path                   string // from the table's folder
	Bytes, Rows, RowGroups int64
}

// StoredColumn is one column, summed over all files.
type StoredColumn struct {
	vector.Field
	Bytes, UncompressedBytes int64
	// Files counts those that hold the column, and ShreddedFiles those that hold
	// it as a shredded map, in at most MostSlots slots.
	Files, ShreddedFiles, MostSlots int64
}

// StoredSize is the rows and the bytes of a part of a file.
type StoredSize struct{ Rows, Stored, Uncompressed int64 }
