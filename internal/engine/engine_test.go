package engine

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	arrowmemory "github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"flightd/catalog"
	"flightd/internal/fault"
)

var logsSchema = arrow.NewSchema([]arrow.Field{
	{Name: "id", Type: arrow.PrimitiveTypes.Int64},
	{Name: "tags", Type: arrow.MapOf(arrow.BinaryTypes.String, arrow.BinaryTypes.String), Nullable: true},
}, nil)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeLogs(t *testing.T, path string) {
	t.Helper()
	table := must(array.TableFromJSON(arrowmemory.DefaultAllocator, logsSchema, []string{`[
		{"id": 1, "tags": [{"key": "service", "value": "api"}, {"key": "token", "value": "secret"}]},
		{"id": 2, "tags": [{"key": "service", "value": "db"}]}]`}))
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := pqarrow.WriteTable(table, must(os.Create(path)), 1000, nil, pqarrow.DefaultWriterProps()); err != nil {
		t.Fatal(err)
	}
}

func openLake(t *testing.T, views map[string]string) *Engine {
	t.Helper()
	root := t.TempDir()
	writeLogs(t, filepath.Join(root, "logs.parquet"))
	writeLogs(t, filepath.Join(root, "audit.db", "Events.parquet"))
	if err := os.WriteFile(filepath.Join(root, "broken.parquet"), []byte("PAR1 and no more"), 0o600); err != nil {
		t.Fatal(err)
	}
	e := must(Open(t.Context(), Config{Lake: catalog.Config{Root: root}, Views: views, SpillFolder: t.TempDir()}))
	t.Cleanup(e.Close)
	return e
}

// answer returns the rows as "a,b;c,d", or the error's text.
func answer(e *Engine, request Request) string {
	statement, err := e.Prepare(context.Background(), request)
	if err != nil {
		return err.Error()
	}
	var rows []string
	if err := statement.Run(context.Background(), func(record arrow.RecordBatch) error {
		defer record.Release()
		for row := range int(record.NumRows()) {
			var cells []string
			for _, column := range record.Columns() {
				cells = append(cells, strings.Clone(column.ValueStr(row)))
			}
			rows = append(rows, strings.Join(cells, ","))
		}
		return nil
	}); err != nil {
		return err.Error()
	}
	return strings.Join(rows, ";")
}

func expect(t *testing.T, e *Engine, request Request, cases map[string]string) {
	t.Helper()
	for request.SQL = range cases {
		if got := answer(e, request); !strings.Contains(got, cases[request.SQL]) {
			t.Errorf("%s\n got: %s\nwant: %s", request.SQL, got, cases[request.SQL])
		}
	}
}

func TestNamesResolve(t *testing.T) {
	e := openLake(t, nil)
	expect(t, e, Request{}, map[string]string{
		"select id from LOGS":              "1;2",
		"select id from lake.logs":         "1;2",
		"select id from Lake.AUDIT.events": "1;2",
		"select id from lgos":              `unknown table "lgos"; did you mean "logs"?`,
		"select id from events":            `did you mean "audit.Events"?`,
		"select id from other.main.logs":   `unknown catalog "other"`,
		"select id from broken":            "broken.parquet",
		"select table_name, column_name, data_type from information_schema.columns where ordinal_position = 2": "Events,tags,MAP(VARCHAR, VARCHAR);logs,tags,",
	})
	expect(t, e, Request{Settings: Settings{"schema": "audit"}}, map[string]string{"select id from events": "1;2"})
}

func TestAViewIsGrantedWithoutItsTable(t *testing.T) {
	e := openLake(t, map[string]string{
		"services":     "select id, tags['service'] as service from logs",
		"stale":        "select gone from logs",
		"audit.shared": "select id from logs",
	})
	expect(t, e, Request{}, map[string]string{"explain select service from services": "tags{['service']}"})
	guest := Request{MayRead: func(_, table string) bool { return table == "services" || table == "stale" }}
	expect(t, e, guest, map[string]string{
		"select service from services":         "api;db",
		"explain select service from services": "EXPLAIN needs a grant",
		"select * from logs":                   `unknown table "logs"`,
		"select * from stale":                  "view main.stale cannot be read now",
		"select count(*), count(view_definition) from information_schema.views": "2,0",
		"select string_agg(table_name) from information_schema.tables":          "services,stale",
		"explain from information_schema.columns":                               "Values",
	})
	guest.SQL = "select * from log"
	if got := answer(e, guest); strings.Contains(got, "logs") {
		t.Errorf("a hint names a forbidden table: %s", got)
	}
	expect(t, e, Request{}, map[string]string{"select * from stale": "gone", "from audit.shared": "1;2"})
}

func TestACircleOfViewsIsAnError(t *testing.T) {
	e := openLake(t, map[string]string{"a": "from b", "b": "from a"})
	expect(t, e, Request{}, map[string]string{"from a": "defined in terms of itself"})
}

func TestAChangedViewMakesATicketStale(t *testing.T) {
	before := must(openLake(t, map[string]string{"v": "select 1"}).Prepare(t.Context(), Request{SQL: "from v"}))
	_, err := openLake(t, map[string]string{"v": "select 2"}).Prepare(t.Context(), Request{SQL: "from v", Versions: before.Versions})
	if fault.KindOf(err) != fault.Stale {
		t.Errorf("got %v", err)
	}
}

func TestSettingsAreChecked(t *testing.T) {
	e := openLake(t, nil)
	expect(t, e, Request{}, map[string]string{
		"set subfield_prunning = false": `did you mean "subfield_pruning"?`,
		"set batch_rows = 0":            "from 1 to 4096",
		"set preserve_order = 'maybe'":  "true or false",
		"set timezone = 'Mars/Olympus'": "unknown time zone",
	})
	change := must(e.Prepare(t.Context(), Request{SQL: "SET Preserve_Insertion_Order = 'off'"})).Change
	if *change != (Change{Name: "preserve_order", Value: "false"}) {
		t.Errorf("got %+v", change)
	}
}

func TestSimpleTypes(t *testing.T) {
	expect(t, openLake(t, nil), Request{Settings: Settings{"simple_types": "true"}}, map[string]string{
		"select date '2024-02-29', 1.50, tags from logs where id = 2": `2024-02-29T00:00:00,1.5,{"service":"db"}`,
	})
}
