package vector

import "github.com/apache/arrow-go/v18/arrow"

// FieldsOf returns the columns of a result.
func FieldsOf(schema *arrow.Schema) ([]Field, error) {
	row, err := TypeFromArrow(arrow.StructOf(schema.Fields()...))
	if err != nil {
		return nil, err
	}
	return row.Fields, nil
}

// BatchOf copies a record.
func BatchOf(record arrow.RecordBatch) (batch *Batch, err error) {
	batch = &Batch{Columns: make([]*Vector, record.NumCols()), Len: int(record.NumRows())}
	for i := range batch.Columns {
		if batch.Columns[i], err = FromArrow(record.Column(i)); err != nil {
			return nil, err
		}
	}
	return batch, nil
}

// EachRow boxes a record's rows. The slice is reused.
func EachRow(record arrow.RecordBatch, visit func(row []Value) error) error {
	batch, err := BatchOf(record)
	values := make([]Value, record.NumCols())
	for row := 0; err == nil && row < batch.Len; row++ {
		for i, column := range batch.Columns {
			values[i] = column.Value(row)
		}
		err = visit(values)
	}
	return err
}
