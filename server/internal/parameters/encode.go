package parameters

import (
	"bytes"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"flightd/internal/fault"
	"flightd/internal/ipcguard"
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
	total := ipcguard.Tally{Most: ipcguard.Size{Rows: MaxRows, Values: MaxValues, Bytes: MaxBytes}, Refusal: errTooMany}
	writer := ipc.NewWriter(&stream, ipc.WithSchema(schema))
	for records.Next() {
		if err := total.Add(records.RecordBatch()); err != nil {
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
