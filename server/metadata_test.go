package server_test

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql/schema_ref"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"

	"flightd/server"
)

func TestMetadataComesInTheProtocolsSchemas(t *testing.T) {
	client, ctx := dial(t, start(t, server.Config{})), t.Context()
	table := flightsql.TableRef{Table: "events"}
	for _, c := range []struct {
		info   *flight.FlightInfo
		schema *arrow.Schema
		rows   string
	}{
		{must(client.GetCatalogs(ctx)), schema_ref.Catalogs, "lake"},
		{must(client.GetDBSchemas(ctx, &flightsql.GetDBSchemasOpts{})), schema_ref.DBSchemas, "lake,main"},
		{must(client.GetTables(ctx, &flightsql.GetTablesOpts{})), schema_ref.Tables, "lake,main,events,TABLE"},
		{must(client.GetTables(ctx, &flightsql.GetTablesOpts{Catalog: new("other"), IncludeSchema: true})), schema_ref.TablesWithIncludedSchema, ""},
		{must(client.GetTableTypes(ctx)), schema_ref.TableTypes, "TABLE VIEW"},
		{must(client.GetPrimaryKeys(ctx, table)), schema_ref.PrimaryKeys, ""},
		{must(client.GetImportedKeys(ctx, table)), schema_ref.ImportedKeys, ""},
		{must(client.GetExportedKeys(ctx, table)), schema_ref.ExportedKeys, ""},
		{must(client.GetCrossReference(ctx, table, table)), schema_ref.CrossReference, ""},
		{must(client.GetSqlInfo(ctx, []flightsql.SqlInfo{0, 9999})), schema_ref.SqlInfo, `0,[0,"flightd"]`},
		{must(client.GetSqlInfo(ctx, []flightsql.SqlInfo{9999})), schema_ref.SqlInfo, ""},
		{
			must(client.GetXdbcTypeInfo(ctx, new(int32(3)))), schema_ref.XdbcTypeInfo,
			`DECIMAL,3,38,(null),(null),["precision","scale"],1,false,2,false,false,false,DECIMAL,0,38,3,(null),10,(null)`,
		},
	} {
		records := must(client.DoGet(ctx, ticketOf(c.info)))
		announced := must(flight.DeserializeSchema(c.info.GetSchema(), client.Alloc))
		asked := must(client.Client.GetSchema(ctx, c.info.GetFlightDescriptor()))
		if !records.Schema().Equal(c.schema) || !announced.Equal(c.schema) || !bytes.Equal(asked.GetSchema(), c.info.GetSchema()) {
			t.Errorf("got %s, announced %s, want %s", records.Schema(), announced, c.schema)
		}
		if got := must(text(records)); got != c.rows {
			t.Errorf("got %s, want %s", got, c.rows)
		}
	}
}

func TestSqlInfoHasExactlyTheStandardKeys(t *testing.T) {
	client := dial(t, start(t, server.Config{}))
	records := must(client.DoGet(t.Context(), ticketOf(must(client.GetSqlInfo(t.Context(), nil)))))
	defer records.Release()
	missing := maps.Clone(pb.SqlInfo_name)
	for records.Next() {
		for _, key := range records.RecordBatch().Column(0).(*array.Uint32).Values() {
			if missing[int32(key)] == "" {
				t.Errorf("key %d is repeated, or not a standard one", key)
			}
			delete(missing, int32(key))
		}
	}
	if len(missing) > 0 {
		t.Errorf("missing: %v", missing)
	}
}

func TestEveryListedTypeCanBeCastTo(t *testing.T) {
	client, ctx := dial(t, start(t, server.Config{})), t.Context()
	records := must(client.DoGet(ctx, ticketOf(must(client.GetXdbcTypeInfo(ctx, nil)))))
	defer records.Release()
	if !records.Next() {
		t.Fatal(records.Err())
	}
	names := records.RecordBatch().Column(0)
	for i := range names.Len() {
		expect(ctx, t, client, "select cast(null as "+names.ValueStr(i)+") is null", "true")
	}
}

func TestEveryListedFunctionExists(t *testing.T) {
	client, ctx := dial(t, start(t, server.Config{})), t.Context()
	keys := []flightsql.SqlInfo{flightsql.SqlInfoNumericFunctions, flightsql.SqlInfoStringFunctions, flightsql.SqlInfoSystemFunctions, flightsql.SqlInfoDateTimeFunctions}
	names := regexp.MustCompile(`[A-Z]\w+`).FindAllString(must(fetch(ctx, client, ticketOf(must(client.GetSqlInfo(ctx, keys))))), -1)
	isUnknown := func(name string) bool {
		_, err := client.Execute(ctx, "select "+name+"(null, null)")
		return strings.Contains(fmt.Sprint(err), "unknown function")
	}
	if len(names) < 40 || !isUnknown("no_such") || slices.ContainsFunc(names, isUnknown) {
		t.Errorf("of %d functions, these are unknown: %v", len(names), slices.DeleteFunc(names, func(name string) bool { return !isUnknown(name) }))
	}
}

func TestTablePatterns(t *testing.T) {
	config := server.Config{Lake: newLake(t), Views: map[string]string{"v": "from events"}}
	for _, name := range []string{"a1b", "a_b", "a.b", `a"b`, "a%b", "sales.db/a_b", "audit.db/a1b"} {
		writeEvents(t, filepath.Join(config.Lake.Root, name+".parquet"), "[]")
	}
	client := dial(t, start(t, config))
	for want, options := range map[string]*flightsql.GetTablesOpts{
		`main,a_b sales,a_b main,a"b main,a%b main,a.b main,a1b audit,a1b`: {TableNameFilterPattern: new("a_b")},
		"main,a1b audit,a1b": {TableNameFilterPattern: new("a1b")},
		"main,a_b":           {TableNameFilterPattern: new(`A\_B`), DbSchemaFilterPattern: new("m%")},
		"main,a%b":           {TableNameFilterPattern: new(`a\%b`)},
		"main,a.b":           {TableNameFilterPattern: new("a.b"), Catalog: new("lake")},
		"main,v":             {TableTypes: []string{"VIEW", "SYNONYM"}},
		"main,events":        {TableNameFilterPattern: new("%v%"), TableTypes: []string{"BASE TABLE"}},
		"sales,a_b":          {DbSchemaFilterPattern: new("sales"), TableTypes: []string{"TABLE"}},
	} {
		got := must(fetch(t.Context(), client, ticketOf(must(client.GetTables(t.Context(), options)))))
		if got = strings.NewReplacer("lake,", "", ",TABLE", "", ",VIEW", "").Replace(got); got != want {
			t.Errorf("%v: %s, want %s", options, got, want)
		}
	}
}
