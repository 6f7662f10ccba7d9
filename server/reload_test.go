package server_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"google.golang.org/grpc/codes"

	"flightd/catalog"
	"flightd/server"
)

func TestReloadChangesUsersViewsAndTablesAndKeepsWhatClientsHold(t *testing.T) {
	config := server.Config{Lake: newLake(t), Users: twoUsers, Views: map[string]string{"v": "select 1"}}
	srv, address := startServer(t, config)
	client, bo := dial(t, address), as(t, boToken)
	ana := must(client.Client.AuthenticateBasicToken(t.Context(), "ana", anaToken))
	expect(ana, t, client, "set timezone = 'Asia/Tokyo'", "")
	handle, planned := must(client.Prepare(ana, "from v")), must(client.Execute(ana, countEvents))
	_, finish := begin(ana, client, "select id, range from events, range(2000000)")

	elsewhere := filepath.Join(t.TempDir(), "more.parquet")
	writeEvents(t, elsewhere, `[{"id": 7}]`)
	config.Lake.Tables = map[string]catalog.TableConfig{"more": {Path: elsewhere}}
	config.Views = map[string]string{"v": "select id from more"}
	config.Users = map[string]server.User{"ana": {Tokens: []string{anaToken}, Tables: []string{"v"}}}
	if err := srv.Reload(t.Context(), config); err != nil {
		t.Fatal(err)
	}

	expect(ana, t, client, "select id, current_setting('timezone') from v", "7,Asia/Tokyo")
	if got := must(fetch(ana, client, ticketOf(must(handle.Execute(ana))))); got != "7" {
		t.Errorf("the prepared statement gives %q", got)
	}
	expectStatus(t, failure(fetch(ana, client, ticketOf(planned))), codes.PermissionDenied, `unknown table "events"`)
	expectStatus(t, failure(query(bo, client, "select 1")), codes.Unauthenticated, "not known")
	if err := finish(); err != nil {
		t.Errorf("the query that ran through the reload: %v", err)
	}
}

func TestABadReloadChangesNothing(t *testing.T) {
	good := server.Config{Lake: newLake(t), Users: twoUsers, Views: map[string]string{"v": "select 1"}}
	srv, address := startServer(t, good)
	client := dial(t, address)
	for want, spoil := range map[string]func(*server.Config){
		"view broken":   func(c *server.Config) { c.Views = map[string]string{"broken": "selec"} },
		"missing":       func(c *server.Config) { c.Lake.Root += "/missing" },
		"let anyone in": func(c *server.Config) { c.Users = nil },
		"shorter than":  func(c *server.Config) { c.Users = map[string]server.User{"ana": {Tokens: []string{"x"}}} },
		"negative":      func(c *server.Config) { c.UserLimits.Connections = -1 },
		"timezone":      func(c *server.Config) { c.Settings = map[string]string{"timezon": "UTC"} },
	} {
		bad := server.Config{Lake: good.Lake, Users: map[string]server.User{"bo": twoUsers["bo"]}}
		spoil(&bad)
		if err := srv.Reload(t.Context(), bad); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		expect(as(t, anaToken), t, client, "select count(*) from v, events", "3")
	}
}

func TestReloadsFailNoQueryAndLeaveNoCacheBehind(t *testing.T) {
	config := server.Config{Lake: newLake(t)}
	srv, address := startServer(t, config)
	client, get := dial(t, address), serveWeb(t, srv)
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			for range 25 {
				expect(t.Context(), t, client, "select count(tags['host']) from events", "2")
			}
		})
	}
	reload := func() {
		config.Lake.MetadataTTL-- // so that the lake is opened again
		if err := srv.Reload(t.Context(), config); err != nil {
			t.Error(err)
		}
	}
	for range 50 {
		reload()
		expect(t.Context(), t, client, countEvents, "3")
	}
	clients.Wait()
	reload()
	until(t, "the caches are freed", func() bool {
		_, metrics := get("/metrics")
		return strings.Contains(metrics, "\nflightd_memory_used_bytes 0\n")
	})
}
