package server_test

import (
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc/codes"

	"flightd/server"
)

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // empties sync.Pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestADefaultClientReadsWideRows(t *testing.T) {
	client := dial(t, start(t, server.Config{}))
	records := must(client.DoGet(t.Context(), &flight.Ticket{Ticket: []byte("select repeat('x', 10000) || range from range(10000)")}))
	defer records.Release()
	var rows int64
	for records.Next() {
		rows += records.RecordBatch().NumRows()
	}
	if rows != 10_000 || records.Err() != nil {
		t.Errorf("read %d rows, and %v", rows, records.Err())
	}
}

// The harness fails this test if the query is still running at its end.
func TestASilentStreamIsKeptAliveUntilTheClientLeaves(t *testing.T) {
	client := dial(t, start(t, server.Config{KeepAlive: time.Millisecond}))
	records := must(client.DoGet(context.WithoutCancel(t.Context()), ticketOf(must(client.Execute(t.Context(), endless)))))
	for range 3 {
		if !records.Next() || records.RecordBatch().NumRows() != 0 {
			t.Fatalf("no empty record came: %v", records.Err())
		}
	}
	if err := client.Close(); err != nil {
		t.Error(err)
	}
}

func TestAPausedReaderHoldsLittleAndBlocksNobody(t *testing.T) {
	address := start(t, server.Config{Threads: 1})
	client, other := dial(t, address), dial(t, address)
	before := liveHeap()
	records := must(client.DoGet(t.Context(), ticketOf(must(client.Execute(t.Context(), flood)))))
	if !records.Next() {
		t.Fatal(records.Err())
	}
	// If the flood ran on, it would share the one thread with this work.
	expect(t.Context(), t, other, "select count(*) from range(30000000) where range % 3 = 0", "10000000")
	// The server works 32 MiB ahead, and gRPC's window grows to 16 MiB.
	if held := liveHeap() - before; held > 64<<20 {
		t.Errorf("client and server hold %d MiB", held>>20)
	}
}

func TestCancelEndsARunningQueryAndItsTicket(t *testing.T) {
	client := dial(t, start(t, server.Config{KeepAlive: time.Millisecond}))
	for _, sql := range []string{endless, flood} {
		info := must(client.Execute(t.Context(), sql))
		records := must(client.DoGet(t.Context(), ticketOf(info)))
		records.Next()
		result, err := client.CancelFlightInfo(t.Context(), &flight.CancelFlightInfoRequest{Info: info})
		if err != nil || result.GetStatus() != flight.CancelStatusCancelled {
			t.Fatalf("CancelFlightInfo = %v, %v", result, err)
		}
		for records.Next() {
		}
		expectStatus(t, records.Err(), codes.Canceled, "was cancelled")
		expectStatus(t, failure(fetch(t.Context(), client, ticketOf(info))), codes.Canceled, "was cancelled")
	}
}

func TestPollIsCompleteAtOnce(t *testing.T) {
	client := dial(t, start(t, server.Config{}))
	poll := must(client.ExecutePoll(t.Context(), "select 7", nil))
	endpoints := poll.GetInfo().GetEndpoint()
	if poll.GetFlightDescriptor() != nil || poll.GetProgress() != 1 || len(endpoints) != 1 || len(endpoints[0].GetLocation()) != 0 {
		t.Errorf("PollFlightInfo = %v", poll)
	}
	if got, err := fetch(t.Context(), client, ticketOf(poll.GetInfo())); err != nil || got != "7" {
		t.Errorf("got %q, %v", got, err)
	}
}
