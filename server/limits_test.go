package server_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"flightd/server"
)

// anaWith gives ana limits of her own, beside bo.
func anaWith(limits server.Limits) map[string]server.User {
	return map[string]server.User{"ana": {Tokens: []string{anaToken}, Limits: limits}, "bo": twoUsers["bo"]}
}

const countEvents = "select count(*) from events"

func TestTheQueueIsBoundedOverallAndForEachUser(t *testing.T) {
	client := dial(t, start(t, server.Config{
		Limits: server.Limits{RunningQueries: 2, QueuedQueries: 2}, Users: anaWith(server.Limits{RunningQueries: 1, QueuedQueries: 1}),
	}))
	ana, anaLeaves := context.WithCancel(as(t, anaToken))
	bo := as(t, boToken)
	reach := func(ctx context.Context, sql, state string) (finish func() error) {
		id, finish := begin(ctx, client, sql)
		eventually(ctx, t, client, stateOf(id), state)
		return finish
	}
	reach(ana, endless, "running")
	reach(ana, countEvents, "queued")
	expectStatus(t, failure(query(ana, client, countEvents)), codes.ResourceExhausted, `user "ana" has 1 queries waiting`)
	expect(bo, t, client, countEvents, "3")

	reach(bo, endless, "running")
	waiting := reach(bo, countEvents, "queued")
	expectStatus(t, failure(query(bo, client, countEvents)), codes.ResourceExhausted, "the server is busy: 2 queries are waiting")
	anaLeaves()
	if err := waiting(); err != nil {
		t.Errorf("once there was room: %v", err)
	}
}

// ADBC opens every part of a result at once, and reads them in order.
func TestStreamsThatAreNotReadGiveWayButStayBounded(t *testing.T) {
	client := dial(t, start(t, server.Config{Limits: server.Limits{RunningQueries: 1, QueuedQueries: 3}}))
	var finishers []func() error
	for range 3 {
		id, finish := begin(t.Context(), client, "from range(10000000)")
		eventually(t.Context(), t, client, stateOf(id), "paused")
		finishers = append(finishers, finish)
	}
	// A stream may wake once more, as the network's buffers grow.
	until(t, "a fourth is refused", func() bool {
		return status.Code(failure(query(t.Context(), client, countEvents))) == codes.ResourceExhausted
	})
	for _, finish := range slices.Backward(finishers) {
		if err := finish(); err != nil {
			t.Error(err)
		}
	}
	expect(t.Context(), t, client, countEvents, "3")
}

func TestTimeLimitsEndAQueryWithTheirName(t *testing.T) {
	const brief = 50 * time.Millisecond
	for name, test := range map[string]struct {
		limits server.Limits
		sql    string
		code   codes.Code
	}{
		"query_timeout":  {server.Limits{QueryTimeout: brief}, endless, codes.DeadlineExceeded},
		"stream_timeout": {server.Limits{StreamTimeout: brief}, flood, codes.DeadlineExceeded},
		"queue_timeout":  {server.Limits{QueueTimeout: brief, RunningQueries: 1}, countEvents, codes.ResourceExhausted},
	} {
		t.Run(name, func(t *testing.T) {
			users := withAdministrator()
			users["ana"] = anaWith(test.limits)["ana"]
			client := dial(t, start(t, server.Config{Users: users}))
			ana, root := as(t, anaToken), as(t, rootToken)
			if test.limits.RunningQueries > 0 {
				first, _ := begin(ana, client, endless)
				eventually(root, t, client, stateOf(first), "running")
			}
			// On a slow machine the limit may strike before the stream is open.
			records, err := client.DoGet(ana, &flight.Ticket{Ticket: []byte(test.sql)})
			if err == nil {
				eventually(root, t, client, "select count(*) from system.queries where state = 'failed'", "1")
				for records.Next() {
				}
				err = records.Err()
			}
			expectStatus(t, err, test.code, "("+name+")")
		})
	}
}

func TestConnectionsAreLimitedOverallAndForEachUser(t *testing.T) {
	address := start(t, server.Config{Limits: server.Limits{Connections: 3}, Users: anaWith(server.Limits{Connections: 1})})
	ana, bo := as(t, anaToken), as(t, boToken)
	first, second := dial(t, address), dial(t, address)
	expect(ana, t, first, "select 1", "1")
	expectStatus(t, failure(query(ana, second, "select 1")), codes.ResourceExhausted, `user "ana" has 1 connections`)
	for _, client := range []*flightsql.Client{first, second, dial(t, address)} {
		expect(bo, t, client, "select 1", "1")
	}
	late := dial(t, address)
	expectStatus(t, failure(query(bo, late, "select 1")), codes.ResourceExhausted, "the server has 3 connections")
	first.Close()
	until(t, "a closed connection makes room", func() bool { return failure(query(ana, late, "select 1")) == nil })
}

func TestWhoeverHasTooManyHandlesLosesTheirOwn(t *testing.T) {
	for name, config := range map[string]server.Config{
		"their limit":  {Users: anaWith(server.Limits{PreparedStatements: 3})},
		"every user's": {Users: twoUsers, UserLimits: server.Limits{PreparedStatements: 3}},
		"the server's": {Users: twoUsers, Limits: server.Limits{PreparedStatements: 4}},
	} {
		client := dial(t, start(t, config))
		users := []context.Context{as(t, boToken)}
		for range 5 {
			users = append(users, as(t, anaToken))
		}
		var statements []*flightsql.PreparedStatement
		for _, user := range users {
			statements = append(statements, must(client.Prepare(user, "select 1")))
		}
		var alive strings.Builder
		for i, statement := range statements {
			alive.WriteString(map[bool]string{true: "y", false: "n"}[failure(statement.Execute(users[i])) == nil])
		}
		if alive.String() != "ynnyyy" {
			t.Errorf("%s: of bo's handle and ana's five, these live: %s", name, &alive)
		}
	}
}
