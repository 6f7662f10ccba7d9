package server_test

import (
	"context"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"flightd/catalog"
	"flightd/server"
)

const (
	anaToken, boToken = "ana-token-0123456789", "bo-token-01234567890"
	// endless gives no row for hours, and flood more rows than anyone can read.
	endless = "select sum(a.range * b.range % 7) from range(1000000) a, range(1000000) b"
	flood   = "select range, range + 1 from range(1000000000000)"
)

var twoUsers = map[string]server.User{"ana": {Tokens: []string{anaToken}}, "bo": {Tokens: []string{boToken}}}

var plaintext = grpc.WithTransportCredentials(insecure.NewCredentials())

var discard = slog.New(slog.DiscardHandler)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var eventSchema = arrow.NewSchema([]arrow.Field{
	{Name: "id", Type: arrow.PrimitiveTypes.Int32},
	{Name: "tags", Type: arrow.MapOf(arrow.BinaryTypes.String, arrow.BinaryTypes.String), Nullable: true},
}, nil)

const eventRows = `[
	{"id": 1, "tags": [{"key": "host", "value": "a"}, {"key": "zone", "value": "x"}]},
	{"id": 2, "tags": [{"key": "host", "value": "b"}]},
	{"id": 3}]`

func record(schema *arrow.Schema, rows string) arrow.RecordBatch {
	made, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
	return must(made, err)
}

func writeEvents(t testing.TB, path, rows string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	table := array.NewTableFromRecords(eventSchema, []arrow.RecordBatch{record(eventSchema, rows)})
	if err := pqarrow.WriteTable(table, must(os.Create(path)), 1000, nil, pqarrow.DefaultWriterProps()); err != nil {
		t.Fatal(err)
	}
}

// newLake holds the table events.
func newLake(t testing.TB) catalog.Config {
	t.Helper()
	root := t.TempDir()
	writeEvents(t, filepath.Join(root, "events", "0.parquet"), eventRows)
	return catalog.Config{Root: root, MetadataTTL: -1}
}

func listenOnLoopback(t testing.TB) net.Listener {
	return must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
}

// start serves until the test ends, and fails it if any call is then still at work.
func start(t testing.TB, config server.Config) (address string) {
	t.Helper()
	_, address = startServer(t, config)
	return address
}

func startServer(t testing.TB, config server.Config) (_ *server.Server, address string) {
	t.Helper()
	if config.Lake.Root == "" {
		config.Lake = newLake(t)
	}
	if config.Logger == nil {
		config.Logger = slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	}
	srv := must(server.New(t.Context(), config))
	listener := listenOnLoopback(t)
	served := make(chan error)
	go func() { served <- srv.Serve(listener) }()
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		srv.Shutdown(ctx)
		if err := <-served; err != nil || ctx.Err() != nil {
			t.Errorf("Serve returned %v, and the calls in progress had to be cancelled: %v", err, ctx.Err())
		}
	})
	return srv, listener.Addr().String()
}

// dial returns arrow-go's client with its default limits.
func dial(t testing.TB, address string, middleware ...flight.ClientMiddleware) *flightsql.Client {
	t.Helper()
	client := must(flightsql.NewClient(address, nil, middleware, plaintext))
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func withHeaders(t testing.TB, pairs ...string) context.Context {
	return metadata.AppendToOutgoingContext(t.Context(), pairs...)
}

func as(t *testing.T, token string) context.Context {
	return withHeaders(t, "authorization", "Bearer "+token)
}

// text spells a result with commas between values, and spaces between rows.
func text(records array.RecordReader) (string, error) {
	defer records.Release()
	var rows []string
	for records.Next() {
		for row := range int(records.RecordBatch().NumRows()) {
			var values []string
			for _, column := range records.RecordBatch().Columns() {
				values = append(values, column.ValueStr(row))
			}
			rows = append(rows, strings.Join(values, ","))
		}
	}
	return strings.Join(rows, " "), records.Err()
}

func ticketOf(info *flight.FlightInfo) *flight.Ticket { return info.GetEndpoint()[0].GetTicket() }

func fetch(ctx context.Context, client *flightsql.Client, ticket *flight.Ticket) (string, error) {
	records, err := client.DoGet(ctx, ticket)
	if err != nil {
		return "", err
	}
	return text(records)
}

func query(ctx context.Context, client *flightsql.Client, sql string) (string, error) {
	info, err := client.Execute(ctx, sql)
	if err != nil {
		return "", err
	}
	return fetch(ctx, client, ticketOf(info))
}

func expect(ctx context.Context, t *testing.T, client *flightsql.Client, sql, want string) {
	t.Helper()
	if got, err := query(ctx, client, sql); err != nil || got != want {
		t.Errorf("%s: %q, %v; want %q", sql, got, err, want)
	}
}

func expectStatus(t *testing.T, err error, code codes.Code, message string) {
	t.Helper()
	if status.Code(err) != code || !strings.Contains(status.Convert(err).Message(), message) {
		t.Errorf("got %v; want %s with %q", err, code, message)
	}
}

// failure keeps the error of a call that returns a value too.
func failure[T any](_ T, err error) error { return err }
