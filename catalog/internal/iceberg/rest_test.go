package iceberg

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
)

// The replies are those that the REST catalog's OpenAPI description allows.
// A catalog of real tables is tested in integration/test_formats.py.

const emptyTable = `{"format-version": 2, "schemas": [{"fields": [{"id": 1, "name": "x", "type": "int"}]}]}`

// serveCatalog gives each request the next of its replies: a body, or a status.
func serveCatalog(t *testing.T, replies map[string][]any) *Catalog {
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		next := replies[r.RequestURI]
		if len(next) == 0 {
			t.Errorf("%s was not expected", r.RequestURI)
			return
		}
		switch replies[r.RequestURI] = next[1:]; reply := next[0].(type) {
		case int:
			w.WriteHeader(reply)
		case cut:
			w.Header().Set("Content-Length", "1000")
			fmt.Fprint(w, reply)
		default:
			fmt.Fprint(w, reply)
		}
	}))
	t.Cleanup(server.Close)
	catalog, err := NewCatalog(&table.Env{}, RESTConfig{URI: server.URL, Credential: "id:secret"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(catalog.Close)
	return catalog
}

// cut is a body whose end never comes.
type cut string

const token = `{"access_token": "t"}`

func TestAListingSurvivesWhatACatalogMayAnswer(t *testing.T) {
	catalog := serveCatalog(t, map[string][]any{
		"/v1/oauth/tokens":              {token, token},
		"/v1/config":                    {`{"overrides": {"namespace-separator": "%2E"}}`},
		"/v1/namespaces":                {cut(`{"namesp`), `{"namespaces": [], "next-page-token": "n"}`},
		"/v1/namespaces?pageToken=n":    {`{"namespaces": [["a"]], "next-page-token": null}`},
		"/v1/namespaces/a/tables":       {http.StatusForbidden},
		"/v1/namespaces?parent=a":       {http.StatusRequestTimeout, `{"namespaces": [["a", "b+c"]]}`},
		"/v1/namespaces/a.b%2Bc/tables": {statusTokenExpired, `{"identifiers": [{"name": "t"}]}`},
		"/v1/namespaces?parent=a.b%2Bc": {http.StatusNotImplemented},
	})
	tables, err := catalog.Tables(t.Context(), 0)
	if err != nil || len(tables) != 1 || tables[0].Schema() != "a.b+c" {
		t.Errorf("got %v, %v", tables, err)
	}
}

func TestARefusedTokenIsNotAnEmptyNamespace(t *testing.T) {
	for _, refusal := range []any{http.StatusBadRequest, "{}"} {
		catalog := serveCatalog(t, map[string][]any{
			"/v1/oauth/tokens": {token, refusal}, "/v1/config": {"{}"}, "/v1/namespaces": {`{"namespaces": [["a"]]}`},
			"/v1/namespaces/a/tables": {http.StatusUnauthorized}, "/v1/namespaces?parent=a": {"{}"},
		})
		if _, err := catalog.Tables(t.Context(), 0); err == nil || !strings.Contains(err.Error(), "token") {
			t.Errorf("got %v", err)
		}
	}
}

func TestARefusedPageIsNotAnEmptyNamespace(t *testing.T) {
	catalog := serveCatalog(t, map[string][]any{
		"/v1/oauth/tokens": {token}, "/v1/config": {"{}"}, "/v1/namespaces": {`{"namespaces": [["a"]]}`}, "/v1/namespaces?parent=a": {"{}"},
		"/v1/namespaces/a/tables":             {`{"identifiers": [{"name": "t"}], "next-page-token": "n"}`},
		"/v1/namespaces/a/tables?pageToken=n": {http.StatusBadRequest},
	})
	if tables, err := catalog.Tables(t.Context(), 0); err == nil || !strings.Contains(err.Error(), "400") {
		t.Errorf("got %v, %v", tables, err)
	}
}

func TestRetryAfterIsSecondsOrADate(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"": 0, "soon": 0, "2": 2 * time.Second, "600": longestRetryAfter,
		"Sun, 06 Nov 1994 08:49:37 GMT": 0, "Fri, 31 Dec 2100 23:59:59 GMT": longestRetryAfter,
	} {
		if got := retryAfter(text); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestATableThatTheCatalogMustPlanIsRefused(t *testing.T) {
	catalog := serveCatalog(t, map[string][]any{
		"/v1/oauth/tokens": {token}, "/v1/config": {`{"defaults": {"scan-planning-mode": "server"}}`},
		"/v1/namespaces/a/tables/t": {`{"metadata": ` + emptyTable + `}`, `{"config": {"scan-planning-mode": "client"}, "metadata": ` + emptyTable + `}`},
	})
	loader := catalog.Loader(Identifier{"a", "t"})
	_, refusal := loader.Load(t.Context(), table.Want{})
	if _, err := loader.Load(t.Context(), table.Want{}); fault.KindOf(refusal) != fault.Unsupported || err != nil {
		t.Errorf("got %v, and then %v", refusal, err)
	}
}

func TestCompressedMetadataIsKnownByItsBytes(t *testing.T) {
	var data bytes.Buffer
	compressor := gzip.NewWriter(&data)
	fmt.Fprint(compressor, emptyTable)
	compressor.Close()
	if m, err := parseMetadata(data.Bytes()); err != nil || len(m.Schemas) != 1 {
		t.Errorf("got %v, %v", m, err)
	}
}
