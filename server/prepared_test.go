package server_test

import (
	"context"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc/codes"

	"flightd/internal/testenv"
	"flightd/server"
)

func bindAndFetch(ctx context.Context, client *flightsql.Client, statement *flightsql.PreparedStatement, t arrow.DataType, rows string) (string, error) {
	statement.SetParameters(record(arrow.NewSchema([]arrow.Field{{Name: "p", Type: t, Nullable: true}}, nil), rows))
	info, err := statement.Execute(ctx)
	if err != nil {
		return "", err
	}
	return fetch(ctx, client, ticketOf(info))
}

func TestEachRowOfParametersAddsItsResult(t *testing.T) {
	client, ctx := dial(t, start(t, server.Config{})), t.Context()
	statement := must(client.Prepare(ctx, "select tags['host'] from events where id = ?"))
	if field := statement.ParameterSchema().Field(0); field.Type.ID() != arrow.INT64 || !field.Nullable {
		t.Errorf("the parameter is declared as %v", field)
	}
	expectStatus(t, failure(statement.Execute(ctx)), codes.InvalidArgument, "none were bound")
	for _, c := range []struct {
		t          arrow.DataType
		rows, want string
	}{
		{arrow.PrimitiveTypes.Int8, `[{"p": 2}, {"p": 9}, {"p": null}, {"p": 1}]`, "b a"},
		{arrow.PrimitiveTypes.Int64, `[{"p": 4294967297}]`, ""},
		{arrow.BinaryTypes.LargeString, `[{"p": "1"}]`, "a"},
		{arrow.Null, `[{"p": null}]`, ""},
	} {
		if got, err := bindAndFetch(ctx, client, statement, c.t, c.rows); err != nil || got != c.want {
			t.Errorf("%s %s: %q, %v; want %q", c.t, c.rows, got, err, c.want)
		}
	}
	_, err := bindAndFetch(ctx, client, statement, arrow.BinaryTypes.String, `[{"p": "1"}, {"p": "one"}]`)
	expectStatus(t, err, codes.InvalidArgument, "row 2 of the parameters")
}

func TestHandlesBelongToTheirUserUntilClosed(t *testing.T) {
	client := dial(t, start(t, server.Config{Users: twoUsers}))
	ana, bo := as(t, anaToken), as(t, boToken)
	statement := must(client.Prepare(ana, "select 1"))
	copied := func() *flightsql.PreparedStatement { return flightsql.NewPreparedStatement(client, statement.Handle()) }
	expectStatus(t, failure(copied().Execute(bo)), codes.NotFound, "prepare it again")
	expectStatus(t, failure(copied().GetSchema(bo)), codes.NotFound, "prepare it again")
	expectStatus(t, failure(copied().ExecuteUpdate(bo)), codes.NotFound, "prepare it again")
	expectStatus(t, copied().Close(bo), codes.PermissionDenied, "another user")
	must(statement.Execute(ana))
	if err := copied().Close(ana); err != nil {
		t.Fatal(err)
	}
	expectStatus(t, failure(statement.Execute(ana)), codes.NotFound, "prepare it again")
}

func TestIdleHandlesExpire(t *testing.T) {
	client := dial(t, start(t, server.Config{IdleTimeout: time.Nanosecond}))
	statement := must(client.Prepare(t.Context(), "select 1"))
	expectStatus(t, failure(statement.Execute(t.Context())), codes.NotFound, "has expired")
}

func TestLeakedHandlesAndLoginsLeaveMemoryFlatAndLockNobodyOut(t *testing.T) {
	statements, connections := 4000, 200
	if testenv.Full() {
		statements, connections = 50_000, 5000
	}
	address := start(t, server.Config{Users: twoUsers})
	client := dial(t, address)
	login := must(client.Client.AuthenticateBasicToken(t.Context(), "ana", anaToken))
	kept := must(client.Prepare(login, "select id from events where id = ?"))
	leak := func(statements int) {
		for range statements {
			must(client.Prepare(login, "select 1"))
		}
	}
	leak(2100) // fills this session's share
	before := liveHeap()
	leak(statements)
	if grown := liveHeap() - before; grown > 512<<10 {
		t.Errorf("%d leaked statements took %d KiB", statements, grown>>10)
	}
	for range connections {
		passing := must(flightsql.NewClient(address, nil, nil, plaintext))
		expect(must(passing.Client.AuthenticateBasicToken(t.Context(), "ana", anaToken)), t, passing, "select 1", "1")
		if err := passing.Close(); err != nil {
			t.Fatal(err)
		}
	}
	if grown := liveHeap() - before; grown > 4<<20 {
		t.Errorf("%d logins took %d KiB", connections, grown>>10)
	}
	if got, err := bindAndFetch(login, client, kept, arrow.PrimitiveTypes.Int64, `[{"p": 3}]`); err != nil || got != "3" {
		t.Errorf("the first login's first statement gave %q, %v", got, err)
	}
}
