// Package writer encodes batches as a Parquet file, straight from their vectors.
//
// A file has V1 pages that start at rows, statistics and page indexes. Values go
// through a dictionary wherever that pays. Else integers that lie close together
// are DELTA_BINARY_PACKED, and the rest PLAIN.
package writer

import (
	"cmp"
	"io"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/vector"
)

// What a zero in Options stands for.
const (
	DefaultRowGroupRows  = 1 << 18
	DefaultRowGroupBytes = 32 << 20
	DefaultPageRows      = 1 << 15
	DefaultPageBytes     = 256 << 10
)

// Options shape a file. The zero value is a good choice.
type Options struct {
	Codec Codec
	// A row group ends at RowGroupRows, or soon after it holds RowGroupBytes.
	// It stays in memory until then, compressed but for its open pages.
	RowGroupRows, RowGroupBytes int
	// A page ends at each multiple of PageRows unless it is mostly NULL, and
	// soon after it holds PageBytes.
	PageRows, PageBytes int
	// IDs, unless nil, has an entry for each field.
	IDs []FieldID
	// Memory, unless nil, is charged for the row groups.
	Memory *memory.Account
}

// FieldID is the number by which a table format knows a field.
type FieldID struct {
	ID int32
	// Fields, unless nil, matches the Fields of the field's type.
	Fields []FieldID
}

// Summary describes a whole file.
type Summary struct {
	Rows, Bytes int64
	Columns     []Statistics
}

// Writer writes one file. It is for one goroutine at a time; to encode on
// several, see RowGroup. After an error it can only be discarded.
type Writer struct {
	to      io.Writer
	fields  []vector.Field
	options Options
	open    *RowGroup

	offset, rows  int64
	groups        []groupRecord
	statistics    []Statistics
	fieldMetadata map[int]map[string]string
}

// New returns a writer, or an error that names a field which Parquet cannot
// hold. Nothing is written before the first row group ends.
func New(to io.Writer, fields []vector.Field, options Options) (*Writer, error) {
	open, err := NewRowGroup(fields, options)
	if err != nil {
		return nil, err
	}
	return &Writer{
		to: to, fields: fields, options: open.options, open: open,
		statistics: emptyStatistics(fields), fieldMetadata: map[int]map[string]string{},
	}, nil
}

func (o Options) withDefaults() Options {
	o.RowGroupRows = cmp.Or(o.RowGroupRows, DefaultRowGroupRows)
	o.RowGroupBytes = cmp.Or(o.RowGroupBytes, DefaultRowGroupBytes)
	o.PageRows = cmp.Or(o.PageRows, DefaultPageRows)
	o.PageBytes = cmp.Or(o.PageBytes, DefaultPageBytes)
	return o
}

// Write adds the rows of a batch, whose vectors may have any form. It keeps
// nothing of the batch.
func (w *Writer) Write(batch *vector.Batch) error {
	for first := 0; first < batch.Len; {
		n := min(batch.Len-first, w.options.RowGroupRows-w.open.rows, stepRows)
		if err := w.open.writeRows(batch, first, first+n); err != nil {
			return err
		}
		if first += n; w.open.Full() {
			if err := w.store(w.open); err != nil {
				return err
			}
		}
	}
	return nil
}

// Flush ends the open row group, if it has rows, and frees its buffers.
func (w *Writer) Flush() error {
	defer w.open.Release()
	return w.store(w.open)
}

// Append writes a row group of the same fields after the rows so far, and
// leaves it empty for reuse.
func (w *Writer) Append(group *RowGroup) error {
	if err := w.store(w.open); err != nil {
		return err
	}
	return w.store(group)
}

func (w *Writer) store(group *RowGroup) error {
	if group.rows == 0 {
		return nil
	}
	if err := cmp.Or(group.Seal(), w.begin()); err != nil {
		return err
	}
	record := groupRecord{rows: int64(group.rows)}
	for _, column := range group.columns {
		record.chunks = append(record.chunks, column.record(w.offset))
		if err := w.put(column.dictionaryPage, column.pages); err != nil {
			return err
		}
	}
	for i, root := range group.roots {
		w.statistics[i].add(root)
	}
	w.groups, w.rows = append(w.groups, record), w.rows+record.rows
	group.reset()
	return nil
}

const magic = "PAR1"

func (w *Writer) begin() error {
	if w.offset > 0 {
		return nil
	}
	return w.put([]byte(magic))
}

func (w *Writer) put(parts ...[]byte) error {
	for _, part := range parts {
		if len(part) == 0 {
			continue
		}
		if _, err := w.to.Write(part); err != nil {
			return err
		}
		w.offset += int64(len(part))
	}
	return nil
}

// Rows returns how many rows have been added.
func (w *Writer) Rows() int64 { return w.rows + int64(w.open.rows) }

// Size estimates the file's bytes so far, those not yet written included.
func (w *Writer) Size() int64 { return w.offset + int64(w.open.Size()) }

// Held returns the memory that Flush would free.
func (w *Writer) Held() int64 { return w.open.held }

// SetFieldMetadata attaches Arrow field metadata to a top-level field, at any
// time before Close. The file then carries its Arrow schema.
func (w *Writer) SetFieldMetadata(field int, metadata map[string]string) {
	w.fieldMetadata[field] = metadata
}

// Close ends the file. It does not close the io.Writer.
func (w *Writer) Close() (Summary, error) {
	if err := cmp.Or(w.Flush(), w.begin()); err != nil {
		return Summary{}, err
	}
	tail, err := w.tail()
	if err != nil {
		return Summary{}, fault.Internalf("encoding a Parquet footer: %w", err)
	}
	if err := w.put(tail); err != nil {
		return Summary{}, err
	}
	return Summary{Rows: w.rows, Bytes: w.offset, Columns: w.statistics}, nil
}

// Discard frees the buffers of a file that will not be closed. It does no harm after Close.
func (w *Writer) Discard() { w.open.Release() }
