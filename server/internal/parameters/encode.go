package parameters

import (
	"bytes"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"flightd/internal/fault"
)

// The limits of one binding.
const (
	MaxBytes  = 32 << 20
	MaxRows   = 100_000
	MaxValues = 2_000_000 // counting each element of a list
)

var errTooMany = fault.Errorf(fault.Exhausted, "too many parameters: the limits are %d rows, %d values and %d MiB", MaxRows, MaxValues, MaxBytes>>20)

// Encode checks a client's records and returns them as an IPC stream, or nil
// if they have no columns.
func Encode(records array.RecordReader) (_ []byte, err error) {
	defer blameClient(&err)
	schema := records.Schema()
	if schema == nil || schema.NumFields() == 0 {
		for records.Next() { // the client is still sending
		}
		return nil, records.Err()
	}
	var stream bytes.Buffer
	var total tally
	writer := ipc.NewWriter(&stream, ipc.WithSchema(schema))
	for records.Next() {
		if err := total.addRecord(records.RecordBatch()); err != nil {
			return nil, err
		}
		if err := writer.Write(records.RecordBatch()); err != nil {
			return nil, err
		}
		if stream.Len() > MaxBytes {
			return nil, errTooMany
		}
	}
	if err := records.Err(); err != nil {
		return nil, err
	}
	err = writer.Close()
	return stream.Bytes(), err
}

// blameClient is deferred around arrow-go, which may panic on a damaged stream.
func blameClient(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
	if *err != nil && fault.KindOf(*err) == fault.Internal {
		*err = fault.Invalidf("the parameters are not a valid Arrow stream: %w", *err)
	}
}

// tally measures records as they will be once decoded: a few bytes of nulls,
// views or dictionary codes can stand for any amount.
type tally struct{ rows, values, bytes int }

func (t *tally) addRecord(record arrow.RecordBatch) error {
	if t.rows += int(min(record.NumRows(), MaxRows+1)); t.rows > MaxRows {
		return errTooMany
	}
	for _, column := range record.Columns() {
		data, err := t.add(column.Data())
		if err != nil {
			return err
		}
		if err := array.ValidateFull(array.MakeFromData(data)); err != nil {
			return err
		}
	}
	return nil
}

// add also returns the data in a form that can be validated: arrow-go demands
// a buffer of the null type that its own IPC reader leaves out.
func (t *tally) add(data arrow.ArrayData) (arrow.ArrayData, error) {
	if t.values += int(min(uint(data.Len()), MaxValues+1)); t.values > MaxValues {
		return nil, errTooMany
	}
	switch data.DataType().ID() {
	case arrow.NULL:
		return array.NewNull(data.Len()).Data(), nil
	case arrow.LIST_VIEW, arrow.LARGE_LIST_VIEW:
		return nil, fault.Unsupportedf("a parameter of the type %s", data.DataType())
	case arrow.DICTIONARY:
		return data, t.addDictionary(array.NewDictionaryData(data))
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		views := array.MakeFromData(data)
		return data, t.addBytes(views, views, func(row int) int { return row })
	default:
	}
	children := make([]arrow.ArrayData, len(data.Children()))
	for i, child := range data.Children() {
		var err error
		if children[i], err = t.add(child); err != nil {
			return nil, err
		}
	}
	return array.NewData(data.DataType(), data.Len(), data.Buffers(), children, data.NullN(), data.Offset()), nil
}

func (t *tally) addDictionary(codes *array.Dictionary) error {
	entries := codes.Dictionary()
	if len(entries.Data().Children()) > 0 {
		return fault.Unsupportedf("a parameter of the type %s", codes.DataType())
	}
	if _, err := t.add(entries.Data()); err != nil {
		return err
	}
	return t.addBytes(codes, entries, codes.GetValueIndex)
}

// addBytes counts the text or binary that each of the rows has among the entries.
func (t *tally) addBytes(rows, entries arrow.Array, entryOf func(row int) int) error {
	sized, ok := entries.(interface{ ValueLen(int) int })
	for row := 0; ok && row < rows.Len(); row++ {
		if rows.IsValid(row) {
			t.bytes += max(0, sized.ValueLen(entryOf(row)))
		}
	}
	if t.bytes > MaxBytes {
		return errTooMany
	}
	return nil
}
