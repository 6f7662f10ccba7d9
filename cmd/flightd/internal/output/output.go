// Package output writes a result as it arrives: as an aligned table, CSV, JSON
// lines, an Arrow stream or Parquet.
package output

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
)

// Format is a way to write a result.
type Format struct {
	Name    string
	Binary  bool
	endings []string
	open    func(to io.Writer, schema *arrow.Schema) (encoder, error)
}

// encoder writes records, and on Close whatever ends its format.
type encoder interface {
	Write(record arrow.RecordBatch) error
	Close() error
}

// Table is the format for people.
var Table = Format{Name: "table", endings: []string{".txt"}, open: openTable}

var formats = []Format{
	Table,
	{Name: "csv", endings: []string{".csv"}, open: openCSV},
	{Name: "json", endings: []string{".jsonl", ".ndjson", ".json"}, open: openJSON},
	{Name: "arrow", Binary: true, endings: []string{".arrows", ".arrow"}, open: openArrow},
	{Name: "parquet", Binary: true, endings: []string{".parquet"}, open: openParquet},
}

const formatNames = "table, csv, json, arrow or parquet"

// Choose returns the named format, else the one that a path's ending stands for, else Table.
func Choose(name, path string) (Format, error) {
	if name == "" && path == "" {
		return Table, nil
	}
	for _, format := range formats {
		if strings.EqualFold(name, format.Name) || name == "" && slices.Contains(format.endings, strings.ToLower(filepath.Ext(path))) {
			return format, nil
		}
	}
	if name == "" {
		return Format{}, fmt.Errorf("the ending of %s names no format: add --format with %s", path, formatNames)
	}
	return Format{}, fmt.Errorf("unknown format %q: use %s", name, formatNames)
}

// Write encodes the records that produce gives it, and counts their rows. A
// result that fails is left without its ending, so it cannot pass for whole.
func (f Format) Write(to io.Writer, schema *arrow.Schema, produce func(write func(arrow.RecordBatch) error) error) (rows int64, err error) {
	buffered := bufio.NewWriterSize(to, 64<<10)
	encoder, err := f.open(buffered, schema)
	if err != nil {
		return 0, err
	}
	err = produce(func(record arrow.RecordBatch) error {
		if record.NumRows() == 0 {
			return nil
		}
		rows += record.NumRows()
		if err := encoder.Write(record); err != nil {
			return err
		}
		return buffered.Flush()
	})
	if err != nil {
		return rows, err
	}
	return rows, errors.Join(encoder.Close(), buffered.Flush())
}

func openArrow(to io.Writer, schema *arrow.Schema) (encoder, error) {
	return ipc.NewWriter(to, ipc.WithSchema(schema)), nil
}
