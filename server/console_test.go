package server_test

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"flightd/catalog"
	"flightd/server"
)

// What people see of the console is tested in a browser, in integration/. These
// tests are of what a browser cannot be made to send.

func startConsole(t *testing.T, config server.Config) (address string) {
	t.Helper()
	config.Lake.Root, config.Logger = newLake(t).Root, slog.New(slog.NewTextHandler(t.Output(), nil))
	srv := must(server.New(t.Context(), config))
	listener := listenOnLoopback(t)
	go func() { _ = srv.ServeWeb(listener) }()
	t.Cleanup(func() { srv.Shutdown(context.Background()) })
	return listener.Addr().String()
}

type consoleCall struct {
	name, body string
	headers    map[string]string
	status     int
	answer     string
}

func (c consoleCall) check(t *testing.T, address string) {
	t.Helper()
	request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+address+"/api/"+c.name, strings.NewReader(c.body)))
	request.Header.Set("Content-Type", "application/json")
	for name, value := range c.headers {
		request.Header.Set(name, value)
	}
	request.Host, request.Close = cmp.Or(c.headers["Host"], address), true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if answer := string(must(io.ReadAll(response.Body))); response.StatusCode != c.status || !strings.Contains(answer, c.answer) {
		t.Errorf("%s %.60s with %v: got %d %.300s; want %d with %s", c.name, c.body, c.headers, response.StatusCode, answer, c.status, c.answer)
	}
}

func TestTheConsoleTakesCallsOnlyFromItsOwnPage(t *testing.T) {
	address := startConsole(t, server.Config{})
	for _, own := range []map[string]string{nil, {"Host": "localhost:1"}, {"Host": "[::1]:1"}, {"Origin": "http://" + address}} {
		consoleCall{"query", `{"sql": "select 6 * 7"}`, own, http.StatusOK, `"rows":[["42"]]`}.check(t, address)
	}
	for _, foreign := range []map[string]string{
		{"Origin": "http://site.example"},
		{"Origin": "null"},
		{"Sec-Fetch-Site": "cross-site"},
		{"Sec-Fetch-Site": "same-site"},
		{"Content-Type": "text/plain"},
		{"Host": "site.example", "Origin": "http://site.example", "Sec-Fetch-Site": "same-origin"},
		{"Host": "localhost.site.example"},
	} {
		consoleCall{"query", `{"sql": "select 6 * 7"}`, foreign, http.StatusForbidden, "only"}.check(t, address)
	}
}

func TestTheConsoleAppliesLoginsAndGrants(t *testing.T) {
	address := startConsole(t, server.Config{Lake: catalog.Config{Writable: true}, Users: map[string]server.User{
		"ana": {Tokens: []string{anaToken}, Write: true}, "bo": {Tokens: []string{boToken}, Tables: []string{}},
	}})
	ana, bo := map[string]string{"Authorization": "Bearer " + anaToken, "Host": "lake.example"}, map[string]string{"Authorization": "Bearer " + boToken}
	const tags = `{"schema": "main", "name": "events", "map": "tags"}`
	for _, name := range []string{"login", "tables", "columns", "keys", "check", "query", "queries", "cancel"} {
		consoleCall{name, tags, nil, http.StatusUnauthorized, "needs a login"}.check(t, address)
	}
	for _, call := range []consoleCall{
		{"tables", "{}", map[string]string{"Authorization": "Bearer guess"}, http.StatusUnauthorized, "login failed"},
		{"keys", tags, ana, http.StatusOK, `"name":"host"`},
		{"query", `{"sql": "create table copy as from events", "explain": true}`, ana, http.StatusOK, `"rows":[]`},
		{"check", `{"sql": "create table copy as from events"}`, ana, http.StatusOK, "null"},
		{"query", `{"sql": "create table copy as from events"}`, ana, http.StatusOK, `"changed":3`},
		{"queries", "{}", ana, http.StatusOK, "create table"},
		{"queries", "{}", bo, http.StatusOK, "[]"},
		{"tables", "{}", bo, http.StatusOK, "[]"},
		{"columns", tags, bo, http.StatusUnprocessableEntity, "unknown table"},
		{"keys", tags, bo, http.StatusUnprocessableEntity, "unknown table"},
		{"check", `{"sql": "from events"}`, bo, http.StatusOK, "unknown table"},
		{"query", `{"sql": "create table mine as select 1"}`, bo, http.StatusForbidden, "read"},
	} {
		call.check(t, address)
	}
}

func TestTheConsoleNamesBadInputAndItsLimits(t *testing.T) {
	address := startConsole(t, server.Config{})
	for _, call := range []consoleCall{
		{"query", `{"sql": 1}`, nil, http.StatusUnprocessableEntity, "cannot be read"},
		{"query", `{"plan": "*"}`, nil, http.StatusUnprocessableEntity, "cannot be read"},
		{"query", strings.Repeat(" ", 12<<20) + "{}", nil, http.StatusUnprocessableEntity, "12 MiB"},
		{"query", `{"sql": "select 1,\n nope"}`, nil, http.StatusUnprocessableEntity, `"line":2,"column":2`},
		{"query", `{"sql": "select ?"}`, nil, http.StatusUnprocessableEntity, "none were bound"},
		{"query", `{"sql": "from range(10000)"}`, nil, http.StatusOK, `["9999"]],"seconds"`},
		{"query", `{"sql": "select repeat('x', 1000000) from range(20)"}`, nil, http.StatusOK, `"cut":"16 MiB of text"`},
		{"keys", `{"schema": "main", "name": "events", "map": "id"}`, nil, http.StatusUnprocessableEntity, "id is not a map"},
		{"cancel", `{"id": "0"}`, nil, http.StatusUnprocessableEntity, "no query of yours"},
	} {
		call.check(t, address)
	}
}
