package server_test

import (
	"errors"
	"testing"

	"github.com/apache/arrow-adbc/go/adbc"
	driver "github.com/apache/arrow-adbc/go/adbc/driver/flightsql"
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/protobuf/proto"

	"flightd/server"
	"flightd/substrait"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestADBCInGo(t *testing.T) {
	ctx := t.Context()
	address := start(t, server.Config{Users: map[string]server.User{"ana": {PasswordHash: must(server.HashPassword("pw"))}}})
	database := must(driver.NewDriver(memory.DefaultAllocator).NewDatabase(map[string]string{
		adbc.OptionKeyURI: "grpc://" + address, adbc.OptionKeyUsername: "ana", adbc.OptionKeyPassword: "pw",
	}))
	defer database.Close()
	connection := must(database.Open(ctx))
	defer connection.Close()
	statement := must(connection.NewStatement())
	defer statement.Close()
	expectRows := func(want string) {
		t.Helper()
		records, _, err := statement.ExecuteQuery(ctx)
		check(t, err)
		if got := must(text(records)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}

	const sql = "select id, tags['host'] as host from events where id < 3"
	check(t, statement.SetSqlQuery(sql))
	if schema := must(statement.(adbc.StatementExecuteSchema).ExecuteSchema(ctx)); schema.Field(1).Name != "host" {
		t.Errorf("ExecuteSchema = %s", schema)
	}
	expectRows("1,a 2,b")

	check(t, statement.SetSqlQuery("explain (format substrait) "+sql))
	records, _, err := statement.ExecuteQuery(ctx)
	check(t, err)
	check(t, statement.SetSubstraitPlan(must(proto.Marshal(must(substrait.Decode([]byte(must(text(records)))))))))
	expectRows("1,a 2,b")
	check(t, statement.Prepare(ctx))
	expectRows("1,a 2,b")

	check(t, statement.SetSqlQuery("select id from events where id = any(?)"))
	check(t, statement.Prepare(ctx))
	ids := arrow.NewSchema([]arrow.Field{{Name: "ids", Type: arrow.ListOf(arrow.PrimitiveTypes.Int64)}}, nil)
	check(t, statement.Bind(ctx, record(ids, `[{"ids": [3, 1, 8]}]`)))
	expectRows("1 3")

	check(t, statement.SetSqlQuery("select * from event"))
	_, _, err = statement.ExecuteQuery(ctx)
	if refusal, ok := errors.AsType[adbc.Error](err); !ok || refusal.Code != adbc.StatusInvalidArgument {
		t.Errorf("an unknown table gave %v", err)
	}
	if schema := must(connection.GetTableSchema(ctx, nil, nil, "events")); schema.NumFields() != 2 {
		t.Errorf("GetTableSchema = %s", schema)
	}

	check(t, statement.SetOption(adbc.OptionKeyIncremental, adbc.OptionValueEnabled))
	check(t, statement.SetSqlQuery(sql))
	_, partitions, _, err := statement.ExecutePartitions(ctx)
	check(t, err)
	if got := must(text(must(connection.ReadPartition(ctx, partitions.PartitionIDs[0])))); got != "1,a 2,b" {
		t.Errorf("the polled partition holds %q", got)
	}
}
