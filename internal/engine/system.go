package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	"flightd/internal/engine/system"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/rules"
)

const informationSchema = system.InformationSchema

var informationTables = func() (tables []Table) {
	for _, name := range system.Views() {
		tables = append(tables, Table{informationSchema, name, true})
	}
	return tables
}()

// isSystemQueries reports whether a table's name is system.queries. Any other
// table of a schema named system is the lake's.
func isSystemQueries(name []string) bool {
	if len(name) == 3 && strings.EqualFold(name[0], CatalogName) {
		name = name[1:]
	}
	return slices.EqualFunc(name, []string{"system", "queries"}, strings.EqualFold)
}

// describeLake returns a view of information_schema, as the user may see it.
func (r *resolver) describeLake(ctx context.Context, view string) (plan.Node, error) {
	tables, err := r.tables(ctx)
	if err != nil {
		return nil, err
	}
	lake := system.Lake{Catalog: CatalogName, Schemas: schemasOf(tables)}
	for _, table := range tables {
		lake.Tables = append(lake.Tables, r.describeTable(ctx, table))
	}
	ruleNames := rules.Names()
	for _, name := range slices.Sorted(maps.Keys(r.settings)) {
		setting := system.Setting{Name: name, Value: r.settings[name], Default: defaultSettings[name], Kind: "option"}
		if slices.Contains(ruleNames, name) {
			setting.Kind = "rule"
		}
		lake.Settings = append(lake.Settings, setting)
	}
	return lake.View(view), ctx.Err()
}

// describeTable ignores errors: one unreadable table must not take the list down.
func (r *resolver) describeTable(ctx context.Context, table Table) system.Table {
	described := system.Table{Schema: table.Schema, Name: table.Name, IsView: table.IsView}
	described.Fields = func() []vector.Field {
		fields, _ := r.bystander().fields(ctx, table)
		return fields
	}
	if r.mayRead == nil {
		described.Definition = func() string {
			text, _ := r.viewText(ctx, table)
			return text
		}
	}
	return described
}

// bystander returns a resolver for what the statement describes and does not
// read, which leaves no mark on the statement.
func (r *resolver) bystander() *resolver {
	other := *r
	other.pinned, other.versions, other.snapshots = nil, map[string]string{}, maps.Clone(r.snapshots)
	other.expansions, other.borrowed = new(int), new(bool)
	return &other
}
