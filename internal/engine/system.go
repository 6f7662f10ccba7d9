package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"flightd/internal/engine/system"
	"flightd/internal/fault"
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
		lake.Tables = append(lake.Tables, r.describeTable(ctx, table, &err))
	}
	ruleNames := rules.Names()
	for _, name := range slices.Sorted(maps.Keys(r.settings)) {
		setting := system.Setting{Name: name, Value: r.settings[name], Default: defaultSettings[name], Kind: "option"}
		if slices.Contains(ruleNames, name) {
			setting.Kind = "rule"
		}
		lake.Settings = append(lake.Settings, setting)
	}
	rows := lake.View(view)
	return rows, cmp.Or(err, ctx.Err())
}

// describeTable adds to failure what its functions cannot pass over.
func (r *resolver) describeTable(ctx context.Context, table Table, failure *error) system.Table {
	described := system.Table{Schema: table.Schema, Name: table.Name, IsView: table.IsView}
	described.Fields = func() []vector.Field {
		fields, err := r.bystander().fields(ctx, table)
		*failure = cmp.Or(*failure, UnlessUnreadable(err))
		return fields
	}
	if r.mayRead == nil {
		described.Definition = func() string {
			text, err := r.viewText(ctx, table)
			*failure = cmp.Or(*failure, UnlessUnreadable(err))
			return text
		}
	}
	return described
}

// UnlessUnreadable drops an error that a table will give every time, since one
// such table must not take a list of them down. A failure that may pass stays:
// the list would be wrong, and tools keep it.
func UnlessUnreadable(err error) error {
	switch fault.KindOf(err) {
	case fault.Invalid, fault.Unsupported, fault.Corrupt, fault.Denied, fault.Missing:
		return nil
	default:
		return err
	}
}

// bystander returns a resolver for what the statement describes and does not
// read, which leaves no mark on the statement.
func (r *resolver) bystander() *resolver {
	other := *r
	other.pinned, other.versions, other.snapshots = nil, map[string]string{}, maps.Clone(r.snapshots)
	other.expansions, other.borrowed = new(int), new(bool)
	return &other
}
