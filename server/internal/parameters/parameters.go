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

	"flightd/internal/fault"
	"flightd/internal/vector"
)

// The limits of one binding.
const (
	MaxBytes  = 32 << 20
	MaxRows   = 100_000
	MaxValues = 2_000_000 // counting each element of a list
)

// Schema describes parameters in the types that JDBC binds without loss. It
// truncates a long that is set into a narrower integer, writes milliseconds
// into a time or timestamp of any unit, and cannot bind the null type at all.
func Schema(types []*vector.Type) *arrow.Schema {
	fields := make([]arrow.Field, len(types))
	for i, t := range types {
		fields[i] = arrow.Field{Name: fmt.Sprint("$", i+1), Type: declared(t), Nullable: true}
	}
	return arrow.NewSchema(fields, nil)
}

func declared(t *vector.Type) arrow.DataType {
	switch {
	case t == nil || t.Kind == vector.KindNull:
		return arrow.BinaryTypes.String
	case t.IsInteger():
		return arrow.PrimitiveTypes.Int64
	case t.Kind == vector.KindTimestamp:
		return vector.TimestampOf(vector.Milli, t.Zoned).Arrow()
	case t.Kind == vector.KindTime:
		return arrow.FixedWidthTypes.Time32ms
	case t.Kind == vector.KindList:
		return arrow.ListOf(declared(t.Element()))
	}
	return t.Arrow()
}

// Encode checks a client's records and returns them as an IPC stream, or nil
// if they have no columns.
func Encode(records array.RecordReader) (_ []byte, err error) {
	defer blameClient(&err)
	var stream bytes.Buffer
	writer := ipc.NewWriter(&stream)
	var rows, values int64
	for records.Next() {
		record := records.RecordBatch()
		if record.NumCols() == 0 {
			continue
		}
		for _, column := range record.Columns() {
			values += countValues(column.Data())
		}
		if rows += record.NumRows(); rows > MaxRows || values > MaxValues {
			return nil, errTooMany
		}
		for _, column := range record.Columns() {
			if err := array.ValidateFull(array.MakeFromData(withNullBuffers(column.Data()))); err != nil {
				return nil, err
			}
		}
		if err := writer.Write(record); err != nil {
			return nil, err
		}
		if stream.Len() > MaxBytes {
			return nil, errTooMany
		}
	}
	if err := records.Err(); err != nil || stream.Len() == 0 && records.Schema() == nil {
		return nil, err
	}
	if stream.Len() == 0 && records.Schema().NumFields() > 0 {
		// A schema and no rows: the statement runs no times.
		err = ipc.NewWriter(&stream, ipc.WithSchema(records.Schema())).Close()
	}
	return stream.Bytes(), err
}

var errTooMany = fault.Errorf(fault.Exhausted, "too many parameters: the limits are %d rows, %d values and %d MiB", MaxRows, MaxValues, MaxBytes>>20)

// blameClient is deferred around arrow-go, which may panic on a damaged stream.
func blameClient(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
	if *err != nil && fault.KindOf(*err) == fault.Internal {
		*err = fault.Invalidf("the parameters are not a valid Arrow stream: %w", *err)
	}
}

func countValues(data arrow.ArrayData) int64 {
	count := int64(min(uint(data.Len()), MaxValues+1))
	for _, child := range data.Children() {
		count += countValues(child)
	}
	if data.DataType().ID() == arrow.DICTIONARY {
		count += countValues(data.Dictionary())
	}
	return count
}

// withNullBuffers gives arrays of the null type the buffer that arrow-go's
// validation demands and its IPC reader leaves out.
func withNullBuffers(data arrow.ArrayData) arrow.ArrayData {
	if data.DataType().ID() == arrow.NULL {
		return array.NewNull(data.Len()).Data()
	}
	if len(data.Children()) == 0 {
		return data
	}
	children := make([]arrow.ArrayData, len(data.Children()))
	for i, child := range data.Children() {
		children[i] = withNullBuffers(child)
	}
	return array.NewData(data.DataType(), data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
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

// budget bounds the decoded values, since dictionaries and unions can repeat
// one large value in every row.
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
		converted, err := vector.FromArrow(values)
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
