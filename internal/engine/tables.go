package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"flightd/catalog"
	"flightd/internal/fault"
	"flightd/internal/names"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Table names a table or a view.
type Table struct {
	Schema, Name string
	IsView       bool
}

func (t Table) String() string { return names.Quote(t.Schema) + "." + names.Quote(t.Name) }

// Tables lists the tables and views that the request's user may read, in order.
func (e *Engine) Tables(ctx context.Context, request Request) ([]Table, error) {
	return (&resolver{engine: e, mayRead: request.MayRead, temporary: request.Session.temporaryTables()}).tables(ctx)
}

// Schemas lists the default schema, and those with something that the user may read.
func (e *Engine) Schemas(ctx context.Context, request Request) ([]string, error) {
	tables, err := e.Tables(ctx, request)
	return schemasOf(tables), err
}

// Target returns the table that TABLE or SCHEMA.TABLE names in any letter case,
// or else the name of a new one.
func (e *Engine) Target(ctx context.Context, text string) (catalog.Name, error) {
	name, _, err := e.lake.FindName(ctx, text)
	if err != nil {
		return catalog.Name{}, err
	}
	r := &resolver{engine: e}
	table, exists, err := r.destination(ctx, []string{name.Schema, name.Table})
	if exists && table.IsView {
		err = errNotATable(table)
	}
	return name, err
}

// checkSchema fails for a schema in which no name could be found.
func (r *resolver) checkSchema(ctx context.Context, schema string) error {
	tables, err := r.tables(ctx)
	known := append(schemasOf(tables), DefaultSchema, informationSchema)
	if err == nil && schema != "" && names.Find(known, schema, func(name string) string { return name }) < 0 {
		return fault.Invalidf("unknown schema %q%s", schema, names.Hint(schema, known))
	}
	return err
}

// Fields returns the columns of SELECT * from one of Tables.
func (e *Engine) Fields(ctx context.Context, request Request, table Table) (_ []vector.Field, err error) {
	defer fault.Recover(&err)
	r, err := e.newResolver(request)
	if err != nil {
		return nil, err
	}
	if table, err = r.find(ctx, []string{table.Schema, table.Name}); err != nil {
		return nil, err
	}
	return r.fields(ctx, table)
}

// tables lets a view hide a table of its name, and a temporary table hide either.
func (r *resolver) tables(ctx context.Context) ([]Table, error) {
	stored, err := r.engine.lake.Tables(ctx)
	if err != nil {
		return nil, err
	}
	views, err := r.engine.lake.Views(ctx)
	if err != nil {
		return nil, err
	}
	tables := slices.AppendSeq(make([]Table, 0, len(stored)+len(views)+len(r.engine.views)), maps.Keys(r.engine.views))
	for _, name := range views {
		tables = append(tables, Table{name.Schema, name.Table, true})
	}
	for _, name := range stored {
		tables = append(tables, Table{Schema: name.Schema, Name: name.Table})
	}
	tables = slices.DeleteFunc(tables, func(t Table) bool { return !r.allows(t.Schema, t.Name) })
	for _, table := range r.temporary {
		tables = slices.Insert(tables, 0, Table{Schema: catalog.TemporarySchema, Name: titleOf(table)})
	}
	byName := func(a, b Table) int { return cmp.Or(cmp.Compare(a.Schema, b.Schema), cmp.Compare(a.Name, b.Name)) }
	slices.SortStableFunc(tables, byName)
	return slices.CompactFunc(tables, func(a, b Table) bool { return byName(a, b) == 0 }), nil
}

func schemasOf(tables []Table) []string {
	schemas := []string{DefaultSchema}
	for _, table := range tables {
		schemas = append(schemas, table.Schema)
	}
	slices.Sort(schemas)
	return slices.Compact(schemas)
}

func (r *resolver) fields(ctx context.Context, table Table) ([]vector.Field, error) {
	node, err := r.open(ctx, table, plan.TimeTravel{})
	if err != nil {
		return nil, err
	}
	var fields []vector.Field
	for _, column := range node.Outputs() {
		if column.Hidden {
			continue
		}
		field := vector.Field{Name: column.Name, Type: column.Type()}
		if r.settings.isOn(simpleTypes) {
			field.Type = simpleType(field.Type)
		}
		fields = append(fields, field)
	}
	return fields, nil
}
