package output

import (
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/util"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

// A row group is held in memory until it is whole, so it is bounded both ways.
const (
	rowGroupRows  = 1 << 19
	rowGroupBytes = 128 << 20
)

type parquetEncoder struct {
	*pqarrow.FileWriter
	buffered int64
}

func openParquet(to io.Writer, schema *arrow.Schema) (encoder, error) {
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Zstd), parquet.WithMaxRowGroupLength(rowGroupRows))
	writer, err := pqarrow.NewFileWriter(schema, to, properties, pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, fmt.Errorf("the result has a type that Parquet cannot hold, so cast it: %w", err)
	}
	return &parquetEncoder{FileWriter: writer}, nil
}

func (e *parquetEncoder) Write(record arrow.RecordBatch) error {
	if e.buffered >= rowGroupBytes {
		e.NewBufferedRowGroup()
		e.buffered = 0
	}
	e.buffered += util.TotalRecordSize(record)
	return e.WriteBuffered(record)
}
