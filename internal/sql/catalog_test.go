package sql

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// fakeTable has a schema and no rows.
type fakeTable struct {
	name   string
	fields []vector.Field
}

func (t fakeTable) Name() []string           { return []string{"main", t.name} }
func (t fakeTable) Fields() []vector.Field   { return t.fields }
func (fakeTable) Rows() float64              { return 0 }
func (fakeTable) Estimate(int) plan.Estimate { return plan.Estimate{} }

// fakeCatalog has the tables t and u, and wideN with N columns. A read is
// named for how it was asked for, so that a plan shows it.
type fakeCatalog struct{}

var schemas = map[string][]vector.Field{
	"t": {
		{Name: "id", Type: vector.Int64}, {Name: "name", Type: vector.Text},
		{Name: "ts", Type: vector.TimestampOf(vector.Milli, false)}, {Name: "price", Type: vector.DecimalOf(9, 2)},
		{Name: "tags", Type: vector.MapOf(vector.Text, vector.Int32)}, {Name: "l", Type: vector.ListOf(vector.Int32)},
	},
	"u": {{Name: "id", Type: vector.Int64}, {Name: "n", Type: vector.Int32}, {Name: "filename", Type: vector.Text}},
}

func (fakeCatalog) Relation(_ context.Context, name []string, at plan.TimeTravel) (plan.Node, error) {
	table := fakeTable{name: name[len(name)-1], fields: schemas[name[len(name)-1]]}
	var width int
	if _, err := fmt.Sscanf(table.name, "wide%d", &width); err != nil && table.fields == nil {
		return nil, fault.Invalidf("unknown table %q", table.name)
	}
	for i := range width {
		table.fields = append(table.fields, vector.Field{Name: fmt.Sprint("c", i), Type: vector.Int64})
	}
	if at.Version != nil {
		table.name += fmt.Sprint("_version_", *at.Version)
	}
	if at.Timestamp != nil {
		table.name += " at " + at.Timestamp.String()
	}
	read := plan.NewRead(table)
	for _, column := range read.Outputs() {
		column.Hidden = column.Name == "filename"
	}
	return read, nil
}

func (fakeCatalog) Files(_ context.Context, uris []string) (*plan.Read, error) {
	return plan.NewRead(fakeTable{strings.Join(uris, " and "), schemas["u"][:1]}), nil
}

var testEnv = &function.Env{Now: time.Unix(0, 0), Zone: time.UTC, Catalog: "lake", Schema: "main"}

func bind(text string, parameters ...vector.Value) (*Bound, error) {
	statement, err := Parse(text)
	if err != nil {
		return nil, err
	}
	return statement.Bind(context.Background(), Options{Catalog: fakeCatalog{}, Env: testEnv, Parameters: parameters})
}

func mustBind(t testing.TB, text string, parameters ...vector.Value) *Bound {
	t.Helper()
	bound, err := bind(text, parameters...)
	if err != nil {
		t.Fatalf("%.200s: %v", text, err)
	}
	return bound
}
