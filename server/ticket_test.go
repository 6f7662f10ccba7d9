package server_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc/codes"

	"flightd/server"
)

var sharedKey = []byte("0123456789abcdef0123456789abcdef")

func TestAReplicaGivesTheSameAnswer(t *testing.T) {
	config := server.Config{Lake: newLake(t), SigningKey: sharedKey, Users: twoUsers}
	first := dial(t, start(t, config))
	config.Settings = map[string]string{"timezone": "Asia/Tokyo"}
	replica := dial(t, start(t, config))

	login := must(first.Client.AuthenticateBasicToken(t.Context(), "ana", anaToken))
	ticket := ticketOf(must(first.Execute(login, "select now()::varchar, current_user, tags['host'] from events where id = 2")))
	want := must(fetch(login, first, ticket))
	if got, err := fetch(login, replica, ticket); err != nil || got != want || !strings.HasSuffix(got, "+00,ana,b") {
		t.Errorf("the replica gave %q, %v; the first server %q", got, err, want)
	}
}

func TestAReplicaAppliesItsOwnGrants(t *testing.T) {
	config := server.Config{Lake: newLake(t), SigningKey: sharedKey, Users: twoUsers}
	first := dial(t, start(t, config))
	config.Users = map[string]server.User{"ana": {Tokens: []string{anaToken}, Tables: []string{}}}
	ticket := ticketOf(must(first.Execute(as(t, anaToken), "from events")))
	expectStatus(t, failure(fetch(as(t, anaToken), dial(t, start(t, config)), ticket)), codes.PermissionDenied, `user "ana" may not read all that the query reads`)
}

func TestATicketNeverGivesTheRowsOfAnotherSnapshot(t *testing.T) {
	config := server.Config{Lake: newLake(t), SigningKey: sharedKey}
	first, replica := dial(t, start(t, config)), dial(t, start(t, config))
	ticket := ticketOf(must(first.Execute(t.Context(), "select count(*) from events")))
	writeEvents(t, filepath.Join(config.Lake.Root, "events", "1.parquet"), `[{"id": 4}]`)
	expect(t.Context(), t, first, "select count(*) from events", "4")
	if got, err := fetch(t.Context(), first, ticket); err != nil || got != "3" {
		t.Errorf("the earlier ticket gave %q, %v", got, err)
	}
	if err := os.Remove(filepath.Join(config.Lake.Root, "events", "0.parquet")); err != nil {
		t.Fatal(err)
	}
	expectStatus(t, failure(fetch(t.Context(), replica, ticket)), codes.Aborted, "events")
}

func TestForgedAndForeignTicketsAreRefused(t *testing.T) {
	config := server.Config{Users: twoUsers, Views: map[string]string{"hosts": "select tags['host'] from events"}}
	client, ana := dial(t, start(t, config)), as(t, anaToken)
	info := must(client.Execute(ana, "from hosts"))
	ticket := ticketOf(info)
	if bytes.Contains(ticket.GetTicket(), []byte("events")) {
		t.Error("the ticket names the table behind a view")
	}

	changed := bytes.Clone(ticket.GetTicket())
	changed[len(changed)-30] ^= 1
	expectStatus(t, failure(fetch(ana, client, &flight.Ticket{Ticket: changed})), codes.InvalidArgument, "ticket is damaged")
	expectStatus(t, failure(fetch(ana, client, &flight.Ticket{Ticket: changed[:90]})), codes.InvalidArgument, "is damaged")
	expectStatus(t, failure(fetch(ana, dial(t, start(t, config)), ticket)), codes.InvalidArgument, "signed with a key")
	expectStatus(t, failure(fetch(t.Context(), client, ticket)), codes.Unauthenticated, "needs a login")

	bo := as(t, boToken)
	expectStatus(t, failure(fetch(bo, client, ticket)), codes.PermissionDenied, "another user")
	_, err := client.CancelFlightInfo(bo, &flight.CancelFlightInfoRequest{Info: info})
	expectStatus(t, err, codes.PermissionDenied, "another user")
	_, err = client.RenewFlightEndpoint(bo, &flight.RenewFlightEndpointRequest{Endpoint: info.GetEndpoint()[0]})
	expectStatus(t, err, codes.PermissionDenied, "another user")

	renewed := must(client.RenewFlightEndpoint(ana, &flight.RenewFlightEndpointRequest{Endpoint: info.GetEndpoint()[0]}))
	for _, own := range []*flight.Ticket{ticket, ticket, renewed.GetTicket()} {
		if got, err := fetch(ana, client, own); err != nil || got != "a b (null)" {
			t.Errorf("the owner got %q, %v", got, err)
		}
	}
}

func TestTicketsExpire(t *testing.T) {
	client := dial(t, start(t, server.Config{TicketLifetime: time.Nanosecond}))
	info := must(client.Execute(t.Context(), "select 1"))
	expectStatus(t, failure(fetch(t.Context(), client, ticketOf(info))), codes.NotFound, "expired")
	_, err := client.RenewFlightEndpoint(t.Context(), &flight.RenewFlightEndpointRequest{Endpoint: info.GetEndpoint()[0]})
	expectStatus(t, err, codes.NotFound, "expired")
}

func TestTicketsOutliveThePlanCache(t *testing.T) {
	client := dial(t, start(t, server.Config{}))
	oldest := ticketOf(must(client.Execute(t.Context(), "select max(id) from events")))
	for range 100 {
		must(client.Execute(t.Context(), "select 1"))
	}
	if got, err := fetch(t.Context(), client, oldest); err != nil || got != "3" {
		t.Errorf("got %q, %v", got, err)
	}
}
