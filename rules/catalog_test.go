package rules

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/sql"
	"flightd/internal/vector"
)

var testEnv = &function.Env{Now: time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC), Zone: time.UTC}

// testTable is a table of statistics without rows.
type testTable struct {
	name      string
	rows      float64
	fields    []vector.Field
	estimates []plan.Estimate
}

func (t *testTable) Name() []string                   { return []string{"main", t.name} }
func (t *testTable) Fields() []vector.Field           { return t.fields }
func (t *testTable) Rows() float64                    { return t.rows }
func (t *testTable) Estimate(field int) plan.Estimate { return t.estimates[field] }

type testCatalog map[string]*testTable

func (c testCatalog) Relation(_ context.Context, name []string, _ plan.TimeTravel) (plan.Node, error) {
	if table := c[strings.ToLower(name[len(name)-1])]; table != nil {
		return plan.NewRead(table), nil
	}
	return nil, fault.Invalidf("no table %v", name)
}

func (c testCatalog) Files(context.Context, []string) (*plan.Read, error) {
	return nil, fault.Unsupportedf("files")
}

// loadCatalog reads testdata/tables.txt.
func loadCatalog(t testing.TB) testCatalog {
	text, err := os.ReadFile("testdata/tables.txt")
	if err != nil {
		t.Fatal(err)
	}
	catalog := testCatalog{}
	var table *testTable
	for line := range strings.Lines(string(text)) {
		switch line[0] {
		case '#', '\n':
		case ' ':
			table.addColumn(t, strings.Split(line+"|||", "|"))
		default:
			table = &testTable{}
			if _, err := fmt.Sscan(line, &table.name, &table.rows); err != nil {
				t.Fatal(err)
			}
			catalog[table.name] = table
		}
	}
	return catalog
}

func (t *testTable) addColumn(test testing.TB, cells []string) {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	value := func(literal string) vector.Value {
		query := testCatalog{}.bind(test, "SELECT CAST("+literal+" AS "+cells[1]+")")
		value, err := function.Constant(query.Node.(*plan.Project).Items[0].Expr, testEnv)
		if err != nil {
			test.Fatal(err)
		}
		return value
	}
	var estimate plan.Estimate
	estimate.Distinct, _ = strconv.ParseFloat(cells[2], 64)
	if cells[3] != "" {
		estimate.Min, estimate.Max = value("'"+cells[3]+"'"), value("'"+cells[4]+"'")
	}
	t.fields, t.estimates = append(t.fields, vector.Field{Name: cells[0], Type: value("NULL").Type}), append(t.estimates, estimate)
}

func (c testCatalog) bind(t testing.TB, text string, parameters ...vector.Value) *plan.Query {
	t.Helper()
	statement, err := sql.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	bound, err := statement.Bind(t.Context(), sql.Options{Catalog: c, Env: testEnv, Parameters: parameters})
	if err != nil {
		t.Fatal(err)
	}
	return bound.Query
}
