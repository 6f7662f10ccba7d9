package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"flightd/catalog"
	"flightd/internal/engine/system"
	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/function/calendar"
	"flightd/internal/names"
	"flightd/internal/plan"
	"flightd/substrait"
)

// resolver is the plan.Catalog of one request. It applies the user's grants,
// and gives every mention of a table the same snapshot.
type resolver struct {
	engine   *Engine
	settings Settings
	env      *function.Env
	schema   string // of names without one
	mayRead  func(schema, table string) bool
	// userMayRead stays the user's own, where mayRead is that of a view's author.
	userMayRead func(schema, table string) bool
	temporary   []*catalog.MemoryTable
	input       Input

	pinned, versions map[string]string
	snapshots        map[string]*catalog.Snapshot
	openViews        []Table
	expansions       *int
	// borrowed is set once a view has read a table that the user may not.
	borrowed *bool
}

func (e *Engine) newResolver(request Request) (*resolver, error) {
	settings, err := overridden(e.settings, request.Settings)
	if err != nil {
		return nil, err
	}
	env := &function.Env{Now: request.Now, User: request.User, Catalog: CatalogName, Schema: settings[schemaSetting]}
	if env.Now.IsZero() {
		env.Now = time.Now()
	}
	if env.Zone, err = calendar.LoadZone(settings[timezone]); err != nil {
		return nil, err
	}
	return &resolver{
		engine: e, settings: settings, env: env, schema: env.Schema, mayRead: request.MayRead,
		userMayRead: request.MayRead, temporary: request.Session.temporaryTables(), input: request.Input,
		pinned: request.Versions, versions: map[string]string{}, snapshots: map[string]*catalog.Snapshot{},
		expansions: new(int), borrowed: new(bool),
	}, nil
}

func (r *resolver) allows(schema, table string) bool {
	return r.mayRead == nil || r.mayRead(schema, table)
}

// Relation implements plan.Catalog.
func (r *resolver) Relation(ctx context.Context, name []string, at plan.TimeTravel) (plan.Node, error) {
	if isSystemQueries(name) {
		return system.Queries(r.engine.Queries(ctx)), nil
	}
	if r.input != nil && isInput(name) {
		return readOf(r.input), nil
	}
	table, err := r.find(ctx, name)
	if err != nil {
		return nil, err
	}
	return r.open(ctx, table, at)
}

func (r *resolver) open(ctx context.Context, table Table, at plan.TimeTravel) (plan.Node, error) {
	switch {
	case r.temporaryTable(table) != nil:
		return r.readTemporary(table, at)
	case !table.IsView:
		return r.read(ctx, table, at)
	case at != plan.TimeTravel{}:
		return nil, fault.Unsupportedf("time travel in the view %s", table)
	case table.Schema == informationSchema:
		return r.describeLake(ctx, table.Name)
	}
	return r.expand(ctx, table)
}

func (r *resolver) find(ctx context.Context, name []string) (Table, error) {
	table, exists, others, err := r.lookUp(ctx, name)
	if err == nil && !exists {
		err = unknownTable(name, others)
	}
	return table, err
}

// lookUp returns the table of a name, or else the name that a new one would have
// and those that there are. A temporary table hides the lake's.
func (r *resolver) lookUp(ctx context.Context, name []string) (_ Table, exists bool, tables []Table, err error) {
	wanted, mayBeTemporary := temporaryName(name)
	if table, exists := r.findTemporary(wanted); exists && mayBeTemporary {
		return table, true, nil, nil
	}
	schema := cmp.Or(r.schema, DefaultSchema)
	switch qualifiers := name[:len(name)-1]; {
	case len(qualifiers) == 2 && mayBeTemporary:
		schema = catalog.TemporarySchema
	case len(qualifiers) > 2 || len(qualifiers) == 2 && !strings.EqualFold(qualifiers[0], CatalogName):
		return Table{}, false, nil, fault.Invalidf("unknown catalog %q; the only one is %q", qualifiers[0], CatalogName)
	case len(qualifiers) > 0:
		schema = qualifiers[len(qualifiers)-1]
	}
	if tables = informationTables; !strings.EqualFold(schema, informationSchema) {
		if tables, err = r.tables(ctx); err != nil {
			return Table{}, false, nil, err
		}
	}
	switch i := names.Find(tables, schema, func(t Table) string { return t.Schema }); {
	case i >= 0:
		schema = tables[i].Schema
	case len(name) == 2 && strings.EqualFold(schema, CatalogName):
		schema = cmp.Or(r.schema, DefaultSchema)
	case strings.EqualFold(schema, DefaultSchema):
		schema = DefaultSchema
	}
	inSchema := slices.DeleteFunc(slices.Clone(tables), func(t Table) bool { return t.Schema != schema })
	if i := names.Find(inSchema, wanted, func(t Table) string { return t.Name }); i >= 0 {
		return inSchema[i], true, nil, nil
	}
	return Table{Schema: schema, Name: wanted}, false, tables, nil
}

func unknownTable(name []string, tables []Table) error {
	written, wanted := strings.Join(name, "."), name[len(name)-1]
	if i := names.Find(tables, wanted, func(t Table) string { return t.Name }); i >= 0 {
		return fault.Invalidf("unknown table %q; did you mean %q?", written, tables[i].String())
	}
	candidates := make([]string, len(tables))
	for i, table := range tables {
		candidates[i] = table.Name
	}
	return fault.Invalidf("unknown table %q%s", written, names.Hint(wanted, candidates))
}

func (r *resolver) read(ctx context.Context, table Table, at plan.TimeTravel) (plan.Node, error) {
	if r.userMayRead != nil && !r.userMayRead(table.Schema, table.Name) {
		*r.borrowed = true
	}
	key := table.String()
	if at.Version != nil {
		key += fmt.Sprint(" at version ", *at.Version)
	} else if at.Timestamp != nil {
		key += fmt.Sprint(" at ", *at.Timestamp)
	}
	snapshot := r.snapshots[key]
	if snapshot == nil {
		var err error
		if snapshot, err = r.engine.lake.Snapshot(ctx, catalog.Name{Schema: table.Schema, Table: table.Name}, at, r.pinned[key]); err != nil {
			return nil, err
		}
		r.snapshots[key], r.versions[key] = snapshot, snapshot.Version()
	}
	return readOf(snapshot), nil
}

// Files implements plan.Catalog.
func (r *resolver) Files(ctx context.Context, uris []string) (*plan.Read, error) {
	if r.mayRead != nil {
		// To a user with grants, a forbidden file and a missing one look the same.
		if table, err := r.engine.lake.TableOfFiles(ctx, uris); err != nil || !r.mayRead(table.Schema, table.Table) {
			return nil, fault.Errorf(fault.Denied, "%s: not the files of a table that you may read", strings.Join(uris, ", "))
		}
	}
	if r.mayRead == nil && r.userMayRead != nil {
		*r.borrowed = true
	}
	snapshot, err := r.engine.lake.SnapshotOfFiles(ctx, uris)
	if err != nil {
		return nil, err
	}
	return readOf(snapshot), r.pin(fmt.Sprint("files ", uris), snapshot.Version())
}

// BindPlan implements sql.PlanBinder.
func (r *resolver) BindPlan(ctx context.Context, encoded []byte) (*plan.Query, error) {
	decoded, err := substrait.Decode(encoded)
	if err != nil {
		return nil, err
	}
	query, parameters, err := substrait.Bind(ctx, decoded, substrait.Options{Catalog: r, Env: r.env})
	if err == nil && len(parameters) > 0 {
		return nil, fault.Unsupportedf("dynamic parameters in a plan within SQL")
	}
	return query, err
}

// pin records the version of something that has no history to go back to.
func (r *resolver) pin(key, version string) error {
	if pinned, ok := r.pinned[key]; ok && pinned != version {
		return fault.Errorf(fault.Stale, "%s changed after the query was planned; run it again", key)
	}
	r.versions[key] = version
	return nil
}

func readOf(table plan.Table) *plan.Read {
	read := plan.NewRead(table)
	if hider, ok := table.(interface{ Hidden(field int) bool }); ok {
		for _, column := range read.Columns {
			column.Column.Hidden = hider.Hidden(column.Field)
		}
	}
	return read
}
