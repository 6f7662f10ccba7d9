package server_test

import (
	"context"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"

	"flightd/server"
)

// hourOfEpoch shows a session's time zone: 0 in UTC, 9 in Tokyo and 19 in Lima.
const (
	hourOfEpoch = "select hour(timestamptz '1970-01-01 00:00:00+00')"
	toTokyo     = "set timezone = 'Asia/Tokyo'"
)

func TestASharedTokenDoesNotShareASession(t *testing.T) {
	address := start(t, server.Config{Users: twoUsers})
	one, other := dial(t, address), dial(t, address)
	expect(as(t, anaToken), t, one, toTokyo, "")
	expect(as(t, anaToken), t, one, hourOfEpoch, "9")
	expect(as(t, anaToken), t, other, hourOfEpoch, "0")
	expect(as(t, boToken), t, one, hourOfEpoch, "0")
}

func TestALoginNamesASessionAcrossConnections(t *testing.T) {
	for _, users := range []map[string]server.User{twoUsers, nil} {
		address := start(t, server.Config{Users: users})
		one, other := dial(t, address), dial(t, address)
		first := must(one.Client.AuthenticateBasicToken(t.Context(), "ana", anaToken))
		second := must(one.Client.AuthenticateBasicToken(t.Context(), "ana", anaToken))
		expect(first, t, one, toTokyo, "")
		expect(first, t, other, hourOfEpoch, "9")
		expect(second, t, one, hourOfEpoch, "0")
	}
}

func TestACookieNamesASessionFromItsFirstCall(t *testing.T) {
	address := start(t, server.Config{Users: twoUsers})
	jar := flight.NewClientCookieMiddleware()
	one, other := dial(t, address, jar), dial(t, address, jar)
	must(one.Execute(as(t, anaToken), toTokyo))
	expect(as(t, anaToken), t, other, hourOfEpoch, "9")
	expect(as(t, boToken), t, other, hourOfEpoch, "0")
	must(other.CloseSession(as(t, anaToken), &flight.CloseSessionRequest{}))
	expect(as(t, anaToken), t, one, hourOfEpoch, "0")
}

func TestASideEffectHappensOnceWhetherOrNotItIsFetched(t *testing.T) {
	client, ctx := dial(t, start(t, server.Config{})), t.Context()
	statement := must(client.Prepare(ctx, toTokyo))
	must(client.GetExecuteSchema(ctx, toTokyo))
	expect(ctx, t, client, hourOfEpoch, "0")

	ticket := ticketOf(must(statement.Execute(ctx)))
	expect(ctx, t, client, hourOfEpoch, "9")
	must(client.ExecuteUpdate(ctx, "reset timezone"))
	must(fetch(ctx, client, ticket))
	expect(ctx, t, client, hourOfEpoch, "0")
}

func TestHeadersOverrideSessionsWhichOverrideUsers(t *testing.T) {
	client := dial(t, start(t, server.Config{
		Settings: map[string]string{"timezone": "Europe/Athens"},
		Users: map[string]server.User{
			"ana": {Tokens: []string{anaToken}, Settings: map[string]string{"timezone": "America/Lima"}}, "bo": twoUsers["bo"],
		},
	}))
	ana := func(pairs ...string) context.Context {
		return metadata.AppendToOutgoingContext(as(t, anaToken), pairs...)
	}
	expect(as(t, boToken), t, client, hourOfEpoch, "2")
	expect(ana("useencryption", "false", "database", "other"), t, client, hourOfEpoch, "19")
	expect(ana(), t, client, toTokyo, "")
	expect(ana(), t, client, hourOfEpoch, "9")
	expect(ana("timezone", "UTC"), t, client, hourOfEpoch, "0")
	expect(ana("timezone", "UTC", "flightd-time-zone", "Asia/Dubai"), t, client, hourOfEpoch, "4")

	expectStatus(t, failure(query(ana("timezone", "UTC"), client, toTokyo)), codes.InvalidArgument, "sends it as a header")
	expectStatus(t, failure(query(ana("flightd-timezon", "UTC"), client, "select 1")), codes.InvalidArgument, `did you mean "timezone"`)
	expectStatus(t, failure(query(ana("timezone", "Mars"), client, "select 1")), codes.InvalidArgument, `header timezone: unknown time zone "Mars"`)
}

func TestSessionOptions(t *testing.T) {
	client, ctx := dial(t, start(t, server.Config{})), t.Context()
	set := func(options map[string]any) map[string]*flight.SetSessionOptionsResultError {
		request := &flight.SetSessionOptionsRequest{SessionOptions: must(flight.NewSessionOptionValues(options))}
		return must(client.SetSessionOptions(ctx, request)).GetErrors()
	}
	get := func(name string) string {
		return must(client.GetSessionOptions(ctx, &flight.GetSessionOptionsRequest{})).GetSessionOptions()[name].GetStringValue()
	}
	refused := set(map[string]any{"time_zone": "Asia/Tokyo", "subfield_pruning": false, "batch_rows": int64(7), "colour": "red", "catalog": "other"})
	if len(refused) != 2 || refused["colour"].GetValue() != flight.SetSessionOptionsResultErrorInvalidName ||
		refused["catalog"].GetValue() != flight.SetSessionOptionsResultErrorInvalidValue {
		t.Errorf("refused %v", refused)
	}
	if got := get("timezone") + get("subfield_pruning") + get("batch_rows") + get("catalog"); got != "Asia/Tokyofalse7lake" {
		t.Errorf("the options are %s", got)
	}
	set(map[string]any{"time_zone": nil})
	expect(ctx, t, client, hourOfEpoch, "0")
}

func TestTransactionsBelongToTheirUser(t *testing.T) {
	client := dial(t, start(t, server.Config{Users: twoUsers}))
	ana := as(t, anaToken)
	transaction := must(client.BeginTransaction(ana))
	if got, err := fetch(ana, client, ticketOf(must(transaction.Execute(ana, "select 1")))); err != nil || got != "1" {
		t.Errorf("got %q, %v", got, err)
	}
	expectStatus(t, failure(transaction.Execute(as(t, boToken), "select 1")), codes.InvalidArgument, "not begun by this user")
	expectStatus(t, failure(transaction.BeginSavepoint(ana, "s")), codes.Unimplemented, "savepoints")
	if err := transaction.Commit(ana); err != nil {
		t.Error(err)
	}
}
