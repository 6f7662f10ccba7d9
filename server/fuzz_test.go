package server_test

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"flightd/server"
	"flightd/server/internal/seal"
)

var fuzzKey = []byte(strings.Repeat("k", 32))

func fuzzedServer(f *testing.F) *flightsql.Client {
	return dial(f, start(f, server.Config{SigningKey: fuzzKey, MemoryLimit: 256 << 20, Logger: discard, Limits: server.Limits{QueryTimeout: 5 * time.Second}}))
}

func expectClean(t *testing.T, err error) {
	t.Helper()
	if code := status.Code(err); code == codes.Internal || code == codes.Unknown || code == codes.Unavailable {
		t.Fatal(err)
	}
}

// FuzzTicket sends its input as a ticket, and also sealed as a ticket's
// contents, which a replica of another release could have written.
func FuzzTicket(f *testing.F) {
	client, sealer := fuzzedServer(f), must(seal.New[json.RawMessage](fuzzKey, "ticket"))
	for _, partitions := range []string{"1", "2"} {
		ctx := withHeaders(f, "flightd-timezone", "Asia/Tokyo", "flightd-partitions", partitions)
		ticket := ticketOf(must(client.Execute(ctx, "select tags['host'] from events"))).GetTicket()
		contents, _, _ := sealer.Open(must(flightsql.GetStatementQueryTicket(&flight.Ticket{Ticket: ticket})).GetStatementHandle())
		f.Add(ticket)
		f.Add([]byte(*contents))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		tickets := [][]byte{data}
		if sealed, _, err := sealer.Seal((*json.RawMessage)(&data)); err == nil {
			tickets = append(tickets, must(flightsql.CreateStatementQueryTicket(sealed)))
		}
		for _, ticket := range tickets {
			expectClean(t, firstRows(t.Context(), client, &flight.Ticket{Ticket: ticket}))
		}
	})
}

func firstRows(ctx context.Context, client *flightsql.Client, ticket *flight.Ticket) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	records, err := client.DoGet(ctx, ticket)
	if err != nil {
		return err
	}
	defer records.Release()
	records.Next()
	return records.Err()
}

// FuzzUpload binds an Arrow schema and a record as a statement's parameters, and runs it.
func FuzzUpload(f *testing.F) {
	client := fuzzedServer(f)
	handle := must(client.Prepare(f.Context(), "select ?, ?")).Handle()
	command := &flight.FlightDescriptor{Type: flight.DescriptorCMD, Cmd: must(proto.Marshal(must(anypb.New(&pb.CommandPreparedStatementQuery{PreparedStatementHandle: handle}))))}
	others := arrow.NewSchema([]arrow.Field{{Name: "a", Type: arrow.BinaryTypes.StringView}, {Name: "b", Type: arrow.ListOf(arrow.FixedWidthTypes.Date32)}}, nil)
	for _, seed := range []arrow.RecordBatch{record(eventSchema, eventRows), record(others, `[{"a": "longer than a view", "b": ["2024-02-29"]}]`)} {
		schema, rows := ipc.GetSchemaPayload(seed.Schema(), client.Alloc), must(ipc.GetRecordBatchPayload(seed))
		var body bytes.Buffer
		f.Add(schema.Meta().Bytes(), rows.Meta().Bytes(), must(&body, rows.SerializeBody(&body)).Bytes())
	}
	f.Fuzz(func(t *testing.T, schema, header, body []byte) {
		upload := must(client.Client.DoPut(t.Context()))
		// A send fails once the server has refused, and Recv then tells why.
		_ = upload.Send(&flight.FlightData{FlightDescriptor: command, DataHeader: schema})
		_ = upload.Send(&flight.FlightData{DataHeader: header, DataBody: body})
		_ = upload.CloseSend()
		if _, err := upload.Recv(); err != nil {
			expectClean(t, err)
			return
		}
		expectClean(t, firstRows(t.Context(), client, &flight.Ticket{Ticket: command.GetCmd()}))
	})
}
