package wire

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"
)

var testSchema = arrow.NewSchema([]arrow.Field{
	{Name: "n", Type: arrow.PrimitiveTypes.Int64, Nullable: true}, {Name: "s", Type: arrow.BinaryTypes.String, Nullable: true},
}, nil)

func randomRecord(allocator memory.Allocator, random *rand.Rand, rows, width int) arrow.RecordBatch {
	builder := array.NewRecordBuilder(allocator, testSchema)
	defer builder.Release()
	for range rows {
		builder.Field(0).(*array.Int64Builder).AppendValues([]int64{random.Int64()}, []bool{random.IntN(5) > 0})
		builder.Field(1).(*array.StringBuilder).Append(strings.Repeat(string(rune('a'+random.IntN(26))), random.IntN(width)))
	}
	return builder.NewRecordBatch()
}

// transport holds each message as gRPC does: past the end of SendMsg, until it is read.
type transport struct {
	queue []mem.BufferSlice
	sizes []int
	err   error
}

func (t *transport) SendMsg(message any) error {
	encoded, err := Codec().Marshal(message)
	if t.err != nil {
		encoded.Free()
		return t.err
	}
	t.queue, t.sizes = append(t.queue, encoded), append(t.sizes, encoded.Len())
	return err
}

func (t *transport) Recv() (*flight.FlightData, error) {
	if len(t.queue) == 0 {
		return nil, io.EOF
	}
	defer t.queue[0].Free()
	encoded, data := t.queue[0].Materialize(), &flight.FlightData{}
	t.queue = t.queue[1:]
	if err := proto.Unmarshal(encoded, data); err != nil {
		return nil, err
	}
	if body := len(data.GetDataBody()); body > 0 && (len(encoded)-body)%bodyAlignment != 0 {
		return nil, errors.New("the body is not aligned")
	}
	return data, nil
}

func (t *transport) readAll(tb testing.TB) (records []arrow.RecordBatch) {
	tb.Helper()
	reader, err := flight.NewRecordReader(t)
	if err != nil {
		tb.Fatal(err)
	}
	for reader.Next() {
		reader.RecordBatch().Retain()
		records = append(records, reader.RecordBatch())
	}
	if reader.Err() != nil {
		tb.Fatal(reader.Err())
	}
	return records
}

func TestRecordsLiveUntilGRPCHasWrittenThem(t *testing.T) {
	allocator := memory.NewCheckedAllocator(memory.DefaultAllocator)
	shapes := [][2]int{{0, 1}, {1, 5}, {127, 3}, {129, 9}, {5000, 40}, {1000, 20_000}}
	var want []arrow.RecordBatch
	to := &transport{}
	err := Stream(t.Context(), to, testSchema, time.Hour, func(_ context.Context, emit func(arrow.RecordBatch) error) (err error) {
		for seed, shape := range shapes {
			want = append(want, randomRecord(memory.DefaultAllocator, rand.New(rand.NewPCG(uint64(seed), 0)), shape[0], shape[1]))
			err = errors.Join(err, emit(randomRecord(allocator, rand.New(rand.NewPCG(uint64(seed), 0)), shape[0], shape[1])))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if allocator.CurrentAlloc() < 9<<20 {
		t.Errorf("only %d bytes are held for unwritten messages: they were copied, or released early", allocator.CurrentAlloc())
	}
	if !array.TableEqual(array.NewTableFromRecords(testSchema, to.readAll(t)), array.NewTableFromRecords(testSchema, want)) {
		t.Error("the rows changed on the way")
	}
	allocator.AssertSize(t, 0)
	for _, size := range to.sizes {
		if size >= 4<<20 {
			t.Errorf("a message has %d bytes", size)
		}
	}
}

func TestSilenceIsBrokenByEmptyRecords(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		to := &transport{}
		err := Stream(t.Context(), to, testSchema, 5*time.Second, func(context.Context, func(arrow.RecordBatch) error) error {
			time.Sleep(16 * time.Second)
			return nil
		})
		if records := to.readAll(t); err != nil || len(records) != 3 || records[2].NumRows() != 0 {
			t.Errorf("got %d records and %v, want three empty ones", len(records), err)
		}
	})
}

func TestAFailedSendStopsTheProducer(t *testing.T) {
	allocator := memory.NewCheckedAllocator(memory.DefaultAllocator)
	err := Stream(t.Context(), &transport{err: io.ErrClosedPipe}, testSchema, time.Hour, func(_ context.Context, emit func(arrow.RecordBatch) error) (err error) {
		for err == nil {
			err = emit(randomRecord(allocator, rand.New(rand.NewPCG(1, 1)), 500, 10))
		}
		return err
	})
	if !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("Stream = %v", err)
	}
	allocator.AssertSize(t, 0)
}

func TestAProducersPanicIsAnError(t *testing.T) {
	err := Stream(t.Context(), &transport{}, testSchema, time.Hour, func(context.Context, func(arrow.RecordBatch) error) error { panic("boom") })
	if err == nil || !strings.Contains(err.Error(), "boom") {
		t.Errorf("Stream = %v", err)
	}
}
