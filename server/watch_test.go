package server_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"

	"flightd/server"
)

const rootToken = "root-token-0123456789"

func withAdministrator() map[string]server.User {
	return map[string]server.User{"ana": twoUsers["ana"], "bo": twoUsers["bo"], "root": {Tokens: []string{rootToken}, Admin: true}}
}

func until(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// eventually waits for a query to give an answer.
func eventually(ctx context.Context, t *testing.T, client *flightsql.Client, sql, want string) {
	t.Helper()
	until(t, sql+" gives "+want, func() bool { return must(query(ctx, client, sql)) == want })
}

// begin starts a query, and returns its id and a way to read on to its end.
func begin(ctx context.Context, client *flightsql.Client, sql string) (id string, finish func() error) {
	var header metadata.MD
	records := must(client.DoGet(ctx, ticketOf(must(client.Execute(ctx, sql, grpc.Header(&header))))))
	return header["flightd-query-id"][0], func() error {
		defer records.Release()
		for records.Next() {
		}
		return records.Err()
	}
}

func stateOf(id string) string { return "select state from system.queries where id = '" + id + "'" }

func TestUsersSeeAndCancelTheirOwnQueriesAndAdministratorsAll(t *testing.T) {
	client := dial(t, start(t, server.Config{Users: withAdministrator()}))
	ana, bo, root := as(t, anaToken), as(t, boToken), as(t, rootToken)
	cancel := func(ctx context.Context, id string) error {
		return failure(query(ctx, client, "call cancel_query('"+id+"')"))
	}
	for name, ctx := range map[string]context.Context{"ana": ana, "root": root} {
		id, finish := begin(ana, client, endless)
		eventually(ana, t, client, stateOf(id), "running")
		expect(root, t, client, "select user_name, query from SYSTEM.queries where id = '"+id+"'", "ana,"+endless)
		expect(bo, t, client, stateOf(id), "")
		expectStatus(t, cancel(bo, id), codes.NotFound, id)
		expect(ana, t, client, stateOf(id), "running")
		if err := cancel(ctx, id); err != nil {
			t.Fatal(err)
		}
		expectStatus(t, finish(), codes.Canceled, fmt.Sprintf("cancelled by %s (query %s)", name, id))
		eventually(ana, t, client, stateOf(id), "cancelled")
		expectStatus(t, cancel(ana, id), codes.NotFound, id)
	}
}

func TestCancelFreesAQueryWhoseClientDoesNotRead(t *testing.T) {
	client := dial(t, start(t, server.Config{}))
	id, finish := begin(t.Context(), client, flood)
	eventually(t.Context(), t, client, stateOf(id), "paused")
	expect(t.Context(), t, client, "call cancel_query('"+id+"')", "")
	eventually(t.Context(), t, client, stateOf(id), "cancelled")
	expectStatus(t, finish(), codes.Canceled, id)
}

func TestOnlyTheLatestQueriesAreRemembered(t *testing.T) {
	client := dial(t, start(t, server.Config{}))
	for i := range 1005 {
		must(fetch(t.Context(), client, &flight.Ticket{Ticket: fmt.Append(nil, "select ", i)}))
	}
	expect(t.Context(), t, client, "select count(*), min(cast(substr(query, 8) as int)) from system.queries where state = 'finished'", "1000,5")
}

// logBuffer holds a log in JSON.
type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *logBuffer) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *logBuffer) take() (lines []map[string]any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for decoder := json.NewDecoder(&l.text); decoder.More(); {
		line := map[string]any{}
		lines = append(lines, must(line, decoder.Decode(&line)))
	}
	return lines
}

func TestEachQueryIsOneLineWithTheIDOfItsError(t *testing.T) {
	var log logBuffer
	client := dial(t, start(t, server.Config{Users: twoUsers, Logger: slog.New(slog.NewJSONHandler(&log, nil))}))
	ana := as(t, anaToken)
	id, finish := begin(ana, client, "select tags['zone'] from events")
	if err := finish(); err != nil {
		t.Fatal(err)
	}
	lines := log.take()
	if len(lines) != 1 || lines[0]["id"] != id || lines[0]["user"] != "ana" || lines[0]["rows"] != 3.0 || lines[0]["state"] != "finished" ||
		lines[0]["bytes_read"] == 0.0 || lines[0]["bytes_skipped"] == 0.0 || lines[0]["ms"] == 0.0 {
		t.Errorf("the log of %s: %v", id, lines)
	}
	for name, call := range map[string]func() error{
		"planning": func() error { return failure(query(ana, client, "from nowhere")) },
		"running":  func() error { return failure(query(ana, client, "select cast(tags['host'] as int) from events")) },
		"a ticket": func() error { return failure(fetch(ana, client, &flight.Ticket{Ticket: []byte{0xff}})) },
		"a long one": func() error {
			return failure(query(ana, client, "select error('"+strings.Repeat("x", 10_000)+"')"))
		},
	} {
		err := call()
		named := regexp.MustCompile(`\(query ([0-9a-f]{16})\)$`).FindStringSubmatch(fmt.Sprint(err))
		if lines := log.take(); named == nil || len(lines) != 1 || lines[0]["id"] != named[1] || lines[0]["state"] != "failed" {
			t.Errorf("%s: %v, with the log %v", name, err, lines)
		}
	}
}

func serveWeb(t *testing.T, srv *server.Server) (get func(path string) (int, string)) {
	t.Helper()
	listener := listenOnLoopback(t)
	go func() { _ = srv.ServeWeb(listener) }()
	return func(path string) (int, string) {
		reply := must(http.Get("http://" + listener.Addr().String() + path))
		defer reply.Body.Close()
		return reply.StatusCode, string(must(io.ReadAll(reply.Body)))
	}
}

func dialHealth(t *testing.T, address string) healthpb.HealthClient {
	t.Helper()
	conn := must(grpc.NewClient(address, plaintext))
	t.Cleanup(func() { conn.Close() })
	return healthpb.NewHealthClient(conn)
}

func TestHealthNeedsNoLoginAndReadsNothingLarge(t *testing.T) {
	health := dialHealth(t, start(t, server.Config{Users: twoUsers}))
	check := func(service string) (*healthpb.HealthCheckResponse, error) {
		return health.Check(t.Context(), &healthpb.HealthCheckRequest{Service: service})
	}
	for _, service := range []string{"", "arrow.flight.protocol.FlightService"} {
		if reply := must(check(service)); reply.GetStatus() != healthpb.HealthCheckResponse_SERVING {
			t.Errorf("%q is %s", service, reply)
		}
	}
	expectStatus(t, failure(check("other")), codes.NotFound, "other")
	expectStatus(t, failure(check(strings.Repeat("x", 1<<20))), codes.ResourceExhausted, "limit of 1.0 KiB")
}

func TestShutdownRefusesNewWorkAndLetsTheOldFinish(t *testing.T) {
	srv, address := startServer(t, server.Config{})
	client, get := dial(t, address), serveWeb(t, srv)
	watch := must(dialHealth(t, address).Watch(t.Context(), &healthpb.HealthCheckRequest{}))
	if code, _ := get("/readyz"); code != http.StatusOK || must(watch.Recv()).GetStatus() != healthpb.HealthCheckResponse_SERVING {
		t.Fatalf("not ready: %d", code)
	}
	_, finish := begin(t.Context(), client, "from range(10000000)")
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		srv.Shutdown(context.Background())
	}()
	if reply := must(watch.Recv()); reply.GetStatus() != healthpb.HealthCheckResponse_NOT_SERVING {
		t.Errorf("while it stops, the server is %s", reply)
	}
	ready, _ := get("/readyz")
	if alive, _ := get("/healthz"); ready != http.StatusServiceUnavailable || alive != http.StatusOK {
		t.Errorf("while it stops, /readyz is %d and /healthz %d", ready, alive)
	}
	expectStatus(t, failure(query(t.Context(), client, "select 1")), codes.Unavailable, "")
	if err := finish(); err != nil {
		t.Errorf("the running query: %v", err)
	}
	<-stopped
}

func TestShutdownEndsWhatOutlastsTheGrace(t *testing.T) {
	srv, address := startServer(t, server.Config{})
	client := dial(t, address)
	_, computing := begin(t.Context(), client, endless)
	_, stalled := begin(t.Context(), client, flood)
	grace, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	srv.Shutdown(grace)
	expectStatus(t, computing(), codes.Unavailable, "")
	expectStatus(t, stalled(), codes.Unavailable, "")
}
