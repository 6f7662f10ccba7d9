package arrowconv

import (
	"github.com/apache/arrow-go/v18/arrow"

	"flightd/internal/vector"
)

// FieldsOf returns the columns of a result.
func FieldsOf(schema *arrow.Schema) ([]vector.Field, error) {
	row, err := TypeOf(arrow.StructOf(schema.Fields()...))
	if err != nil {
		return nil, err
	}
	return row.Fields, nil
}

// BatchOf copies a record.
func BatchOf(record arrow.RecordBatch) (batch *vector.Batch, err error) {
	batch = &vector.Batch{Columns: make([]*vector.Vector, record.NumCols()), Len: int(record.NumRows())}
	for i := range batch.Columns {
		if batch.Columns[i], err = VectorOf(record.Column(i)); err != nil {
			return nil, err
		}
	}
	return batch, nil
}

// EachRow boxes a record's rows. The slice is reused.
func EachRow(record arrow.RecordBatch, visit func(row []vector.Value) error) error {
	batch, err := BatchOf(record)
	values := make([]vector.Value, record.NumCols())
	for row := 0; err == nil && row < batch.Len; row++ {
		for i, column := range batch.Columns {
			values[i] = column.Value(row)
		}
		err = visit(values)
	}
	return err
}
