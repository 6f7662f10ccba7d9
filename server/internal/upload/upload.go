// Package upload presents the records that a client is sending as a table.
package upload

import (
	"context"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc/status"

	"flightd/internal/engine"
	"flightd/internal/fault"
	"flightd/internal/ipcguard"
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/scan/inmemory"
	"flightd/internal/vector"
	"flightd/internal/vector/arrowconv"
)

// The limits of one record, once it is decoded.
const (
	MaxRecordBytes  = 512 << 20
	maxRecordValues = 1 << 27
)

const (
	// valueBytes is what a vector takes for a value at most, beside its text.
	valueBytes = 16
	// bytesInFlight bounds the records that have arrived and are not yet stored.
	bytesInFlight = 64 << 20
	// guessedRows makes a join build its hash table from the other side.
	guessedRows = 1e12
)

var errTooLarge = fault.Errorf(fault.Exhausted, "a record of the upload decodes to more than %d values or %d MiB: send smaller batches",
	maxRecordValues, MaxRecordBytes>>20)

// Table is an engine.Input that can be scanned once.
type Table struct {
	records   array.RecordReader
	fields    []vector.Field
	isScanned atomic.Bool
	inFlight  *semaphore.Weighted
}

// New reads the stream's schema.
func New(records array.RecordReader) (*Table, error) {
	schema := records.Schema()
	if err := records.Err(); err != nil {
		return nil, blame(err)
	} else if schema == nil || schema.NumFields() == 0 {
		return nil, fault.Invalidf("the upload has no columns")
	}
	all, err := arrowconv.TypeOf(arrow.StructOf(schema.Fields()...))
	if err != nil {
		return nil, err
	}
	return &Table{records: records, fields: all.Fields, inFlight: semaphore.NewWeighted(bytesInFlight)}, nil
}

// blame puts what arrow-go cannot read down to the client.
func blame(err error) error {
	if _, isTransport := status.FromError(err); isTransport || fault.KindOf(err) != fault.Internal {
		return err
	}
	return fault.Invalidf("the upload is not a valid Arrow stream: %w", err)
}

// Name implements plan.Table.
func (*Table) Name() []string { return []string{engine.DefaultSchema, engine.InputName} }

// Fields implements plan.Table.
func (t *Table) Fields() []vector.Field { return t.fields }

// Rows implements plan.Table.
func (*Table) Rows() float64 { return guessedRows }

// Estimate implements plan.Table.
func (*Table) Estimate(int) plan.Estimate { return plan.Estimate{} }

// Scan reads the rest of the stream.
func (t *Table) Scan(_ context.Context, request scan.Request) (scan.Source, error) {
	if t.isScanned.Swap(true) {
		return nil, fault.Internalf("an upload was scanned twice")
	}
	return inmemory.NewSource(t.fields, request, func(ctx context.Context) (inmemory.Load, error) {
		return t.next(ctx, &request)
	}), nil
}

func (t *Table) next(ctx context.Context, request *scan.Request) (inmemory.Load, error) {
	if !t.records.Next() {
		return nil, blame(t.records.Err())
	}
	record := t.records.RecordBatch()
	size := ipcguard.Tally{Most: ipcguard.Size{Rows: maxRecordValues, Values: maxRecordValues, Bytes: MaxRecordBytes}, Refusal: errTooLarge}
	if err := size.Add(record); err != nil {
		return nil, err
	}
	bytes := int64(size.Values)*valueBytes + int64(size.Bytes)
	if err := t.inFlight.Acquire(ctx, min(bytes, bytesInFlight)); err != nil {
		return nil, err
	}
	record.Retain()
	return func(use func(*vector.Batch) error) error {
		defer t.inFlight.Release(min(bytes, bytesInFlight))
		defer record.Release()
		return decode(record, request.Columns, request.Memory, bytes, use)
	}, nil
}

// decode converts only the columns that the scan wants.
func decode(record arrow.RecordBatch, wanted []scan.Column, account *memory.Account, bytes int64, use func(*vector.Batch) error) (err error) {
	if err := account.Reserve(bytes); err != nil {
		return err
	}
	defer account.Release(bytes)
	batch := &vector.Batch{Columns: make([]*vector.Vector, record.NumCols()), Len: int(record.NumRows())}
	for _, column := range wanted {
		if batch.Columns[column.Field] == nil {
			if batch.Columns[column.Field], err = arrowconv.VectorOf(record.Column(column.Field)); err != nil {
				return err
			}
		}
	}
	return use(batch)
}
