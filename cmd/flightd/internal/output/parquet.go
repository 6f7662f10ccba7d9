package output

import (
	"io"

	"github.com/apache/arrow-go/v18/arrow"

	"flightd/internal/vector/arrowconv"
	"flightd/internal/writer"
)

type parquetEncoder struct{ file *writer.Writer }

func openParquet(to io.Writer, schema *arrow.Schema) (encoder, error) {
	fields, err := arrowconv.FieldsOf(schema)
	if err != nil {
		return nil, err
	}
	file, err := writer.New(to, fields, writer.Options{})
	return parquetEncoder{file}, err
}

func (e parquetEncoder) Write(record arrow.RecordBatch) error {
	batch, err := arrowconv.BatchOf(record)
	if err != nil {
		return err
	}
	return e.file.Write(batch)
}

func (e parquetEncoder) Close() error {
	_, err := e.file.Close()
	return err
}
