// Package parameters reads the values that a client binds to a statement, and
// describes the values that a statement wants.
//
// Values are taken by position, in whatever type they arrive; the engine casts them.
package parameters

import (
	"bytes"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"flightd/internal/vector"
	"flightd/internal/vector/arrowconv"
)

// Schema describes parameters in the types that JDBC binds without loss. It
// truncates a long that is set into a narrower integer, writes milliseconds
// into a time or timestamp of any unit, and cannot bind the null type or an interval at all.
func Schema(types []*vector.Type) *arrow.Schema {
	fields := make([]arrow.Field, len(types))
	for i, t := range types {
		fields[i] = arrow.Field{Name: fmt.Sprint("$", i+1), Type: declared(t), Nullable: true}
	}
	return arrow.NewSchema(fields, nil)
}

func declared(t *vector.Type) arrow.DataType {
	switch {
	case t == nil || t.Kind == vector.KindNull || t.Kind == vector.KindInterval:
		return arrow.BinaryTypes.String
	case t.IsInteger():
		return arrow.PrimitiveTypes.Int64
	case t.Kind == vector.KindTimestamp:
		return arrowconv.DataType(vector.TimestampOf(vector.Milli, t.Zoned))
	case t.Kind == vector.KindTime:
		return arrow.FixedWidthTypes.Time32ms
	case t.Kind == vector.KindList:
		return arrow.ListOf(declared(t.Element()))
	}
	return arrowconv.DataType(t)
}

// Decode returns the rows of a stream from Encode.
func Decode(stream []byte) (rows [][]vector.Value, err error) {
	records, err := ipc.NewReader(bytes.NewReader(stream))
	if err != nil {
		return nil, err
	}
	defer records.Release()
	budget := budget(MaxValues * valueSize)
	for records.Next() {
		record := records.RecordBatch()
		columns := make([]column, record.NumCols())
		for i := range columns {
			if columns[i], err = columnOf(record.Column(i)); err != nil {
				return nil, fmt.Errorf("parameter %d: %w", i+1, err)
			}
		}
		for row := range int(record.NumRows()) {
			values := make([]vector.Value, len(columns))
			for i, at := range columns {
				if values[i] = at(row); !budget.spend(values[i]) {
					return nil, errTooMany
				}
			}
			rows = append(rows, values)
		}
	}
	return rows, records.Err()
}

// valueSize is about the size of a vector.Value.
const valueSize = 128

// budget bounds the decoded values, since a union can repeat one large value in every row.
type budget int

func (b *budget) spend(value vector.Value) bool {
	*b -= budget(max(valueSize, len(value.Bytes)))
	for _, item := range value.Items {
		b.spend(item)
	}
	return *b >= 0
}

// column returns the value of a row.
type column func(row int) vector.Value

func columnOf(values arrow.Array) (column, error) {
	union, ok := values.(array.Union)
	if !ok {
		converted, err := arrowconv.VectorOf(values)
		if err != nil {
			return nil, err
		}
		return converted.Value, nil
	}
	// flightsql-dbapi sends every value in a union.
	members := make([]column, union.NumFields())
	for i := range members {
		var err error
		if members[i], err = columnOf(union.Field(i)); err != nil {
			return nil, err
		}
	}
	return func(row int) vector.Value {
		member := members[union.ChildID(row)]
		if dense, ok := union.(*array.DenseUnion); ok {
			return member(int(dense.ValueOffset(row)))
		}
		return member(row)
	}, nil
}
