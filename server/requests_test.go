package server_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/protobuf/encoding/protowire"

	"flightd/server"
	"flightd/server/internal/rpc"
)

// padded is a ticket that holds SQL, and bytes in a field that nobody reads.
func padded(sql string, bytes int) *flight.Ticket {
	const unknownField = 15
	ticket := &flight.Ticket{Ticket: []byte(sql)}
	ticket.ProtoReflect().SetUnknown(protowire.AppendBytes(protowire.AppendTag(nil, unknownField, protowire.BytesType), make([]byte, bytes)))
	return ticket
}

func TestLargeRequestsAreBoundedTogether(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes gigabytes under the race detector")
	}
	srv, address := startServer(t, server.Config{MemoryLimit: 256 << 20})
	client, web := dial(t, address), listenOnLoopback(t)
	go func() { _ = srv.ServeWeb(web) }()
	holders, leave := context.WithCancel(t.Context())
	defer leave()
	large := padded(endless, rpc.MaxRequest-1000)
	for range 4 {
		must(client.DoGet(holders, large))
	}
	ask := func(bytes int, options ...grpc.CallOption) error {
		records, err := client.DoGet(t.Context(), padded("select 1", bytes), options...)
		if err != nil {
			return err
		}
		return failure(text(records))
	}
	const busy = "large requests may take 256 MiB together"
	expectStatus(t, ask(1<<20), codes.ResourceExhausted, busy)
	expectStatus(t, ask(1<<20, grpc.UseCompressor(gzip.Name)), codes.ResourceExhausted, busy)
	consoleCall{"query", `{"sql": "select 1"}` + strings.Repeat(" ", 100_000), nil, http.StatusUnprocessableEntity, busy}.check(t, web.Addr().String())
	expectStatus(t, ask(1000), codes.OK, "")

	leave()
	until(t, "ended calls make room", func() bool { return ask(1<<20, grpc.UseCompressor(gzip.Name)) == nil })
	expectStatus(t, ask(rpc.MaxRequest), codes.ResourceExhausted, "larger than the limit of 64 MiB")
}

func TestMalformedCallsAreTheClientsMistake(t *testing.T) {
	conn := must(grpc.NewClient(start(t, server.Config{}), plaintext))
	defer conn.Close()
	descriptor := &flight.FlightDescriptor{Type: flight.DescriptorCMD, Cmd: []byte("select 1")}
	notText := &flight.FlightData{DataHeader: []byte("x"), AppMetadata: []byte{0xff}} // where a descriptor has its path
	for message, requests := range map[string][]any{"no request": nil, "has more": {descriptor, descriptor}, "is damaged": {notText}} {
		stream := must(conn.NewStream(t.Context(), &grpc.StreamDesc{ClientStreams: true}, "/arrow.flight.protocol.FlightService/GetSchema"))
		for _, request := range requests {
			_ = stream.SendMsg(request) // fails once the server has refused
		}
		_ = stream.CloseSend()
		expectStatus(t, stream.RecvMsg(&flight.SchemaResult{}), codes.InvalidArgument, message)
	}
}
