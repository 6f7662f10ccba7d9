package wire

import (
	"context"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"flightd/internal/fault"
)

// MaxBody keeps a message, with its header, below the 4 MiB that gRPC's
// clients accept by default. Only a single row can exceed it.
const MaxBody = 3 << 20

// Sender is the sending half of a gRPC stream whose server uses Codec.
type Sender interface{ SendMsg(message any) error }

// Producer makes records and gives them to emit, which owns them. It stops
// when ctx ends or emit fails.
type Producer func(ctx context.Context, emit func(arrow.RecordBatch) error) error

// Stream sends a schema and then a producer's records, as they are made. After
// each silence of keepAlive it sends an empty record, for proxies that drop
// idle streams. The producer has returned by the time Stream does.
func Stream(ctx context.Context, to Sender, schema *arrow.Schema, keepAlive time.Duration, produce Producer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// The producer has its own goroutine so that it can be cancelled, and give
	// back its memory, while a send waits for a client that has stopped reading.
	records := make(chan arrow.RecordBatch)
	var failure error
	go func() {
		defer close(records)
		defer fault.Recover(&failure)
		failure = produce(ctx, func(record arrow.RecordBatch) error {
			select {
			case records <- record:
				return nil
			case <-ctx.Done():
				record.Release()
				return ctx.Err()
			}
		})
	}()
	if err := forward(to, schema, keepAlive, records); err != nil {
		cancel()
		for record := range records {
			record.Release()
		}
		return err
	}
	return failure
}

func forward(to Sender, schema *arrow.Schema, keepAlive time.Duration, records <-chan arrow.RecordBatch) (err error) {
	defer fault.Recover(&err)
	if err := sendSchema(to, schema); err != nil {
		return err
	}
	silence := time.NewTimer(keepAlive)
	defer silence.Stop()
	for {
		var record arrow.RecordBatch
		select {
		case record = <-records:
			if record == nil {
				return nil
			}
		case <-silence.C:
			record = emptyRecord(schema)
		}
		if err := sendRecord(to, record); err != nil {
			return err
		}
		silence.Reset(keepAlive)
	}
}

func emptyRecord(schema *arrow.Schema) arrow.RecordBatch {
	builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	defer builder.Release()
	return builder.NewRecordBatch()
}

func sendSchema(to Sender, schema *arrow.Schema) error {
	m, err := newMessage(ipc.GetSchemaPayload(schema, memory.DefaultAllocator), func() {})
	if err != nil {
		return err
	}
	defer m.free()
	return to.SendMsg(m)
}

// sendRecord releases the record, and sends it in halves if it is too large.
func sendRecord(to Sender, record arrow.RecordBatch) error {
	payload, err := ipc.GetRecordBatchPayload(record)
	if err != nil {
		record.Release()
		return err
	}
	m, err := newMessage(payload, record.Release)
	if err != nil {
		return err
	}
	defer m.free()
	rows := record.NumRows()
	if m.bodySize <= MaxBody || rows <= 1 {
		return to.SendMsg(m)
	}
	if err := sendRecord(to, record.NewSlice(0, rows/2)); err != nil {
		return err
	}
	return sendRecord(to, record.NewSlice(rows/2, rows))
}
