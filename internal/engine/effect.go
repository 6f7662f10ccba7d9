package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"flightd/catalog"
	"flightd/internal/fault"
	"flightd/internal/sql"
)

// Destination is a table for the rows of a query, as a bulk ingest names it.
type Destination struct {
	Name      []string // of one to three parts
	Temporary bool
	// Options need no Fields or Memory.
	Options catalog.WriteOptions
}

// effect is what a statement does in place of returning rows, with its names
// resolved and the user's rights checked.
type effect struct {
	sql.Effect
	table   Table
	options catalog.WriteOptions
	session SessionOf
	// isMoot is set if IF EXISTS or IF NOT EXISTS leaves nothing to do.
	isMoot  bool
	inOrder bool
}

func (e *effect) name() catalog.Name {
	return catalog.Name{Schema: e.table.Schema, Table: e.table.Name}
}

// bindDestination makes a query store its rows.
func (s *Statement) bindDestination(ctx context.Context, r *resolver, request Request) error {
	if s.query == nil || s.effect != nil || s.explain != nil || len(s.ParameterTypes) > 0 {
		return fault.Invalidf("a transform must be a query without parameters")
	}
	into := request.Into
	s.effect = &effect{
		Effect:  sql.Effect{Kind: sql.CreateTable, Name: into.Name, Temporary: into.Temporary},
		options: into.Options, session: request.Session, inOrder: s.settings.isOn(preserveOrder),
	}
	return s.effect.bindCreation(ctx, r, request)
}

func bindEffect(ctx context.Context, r *resolver, request Request, asked sql.Effect) (*effect, error) {
	e := &effect{Effect: asked, session: request.Session}
	switch asked.Kind {
	case sql.CreateTable, sql.CreateView:
		e.options = catalog.WriteOptions{IfExists: catalog.Refuse, PartitionBy: asked.PartitionBy}
		if asked.Replace {
			e.options.IfExists = catalog.Replace
		}
		return e, e.bindCreation(ctx, r, request)
	case sql.Insert, sql.DropTable, sql.DropView:
		e.options.MustExist = true
		return e, e.bindChange(ctx, r, request)
	default:
		return e, nil
	}
}

// bindCreation resolves the name of what may not exist yet.
func (e *effect) bindCreation(ctx context.Context, r *resolver, request Request) (err error) {
	var exists bool
	name, isTemporary := temporaryName(e.Name)
	e.Temporary = e.Temporary || isTemporary && len(e.Name) > 1
	if e.Temporary {
		e.table, exists = r.findTemporary(name)
		err = e.checkTemporary(isTemporary)
	} else if err = r.checkWritable(request); err == nil {
		r.engine.lake.Relist()
		e.table, exists, err = r.destination(ctx, e.Name)
	}
	switch {
	case err != nil:
		return err
	case exists && e.options.IfExists == catalog.Refuse && e.IfNeeded:
		e.isMoot = true
		return nil
	case exists && e.options.IfExists == catalog.Refuse:
		return fault.Errorf(fault.Exists, "%s already exists", e.table.described())
	case exists:
		err = r.checkKind(e.table, e.Kind == sql.CreateView)
	}
	if err == nil && e.Kind == sql.CreateView {
		e.table.IsView = true
		_, err = r.bindStoredView(ctx, e.table, e.Text)
	}
	return err
}

func (e *effect) checkTemporary(hasTemporaryName bool) error {
	switch {
	case e.Kind == sql.CreateView:
		return fault.Unsupportedf("temporary views")
	case !hasTemporaryName:
		return fault.Invalidf("a temporary table is in the schema %s, and cannot be named %s", catalog.TemporarySchema, strings.Join(e.Name, "."))
	case e.session == nil:
		return fault.Unsupportedf("temporary tables without a session")
	}
	return nil
}

// bindChange resolves the name of what must exist, as a query would.
func (e *effect) bindChange(ctx context.Context, r *resolver, request Request) error {
	if e.Kind != sql.Insert && request.MayWrite {
		r.engine.lake.Relist()
	}
	table, exists, others, err := r.lookUp(ctx, e.Name)
	e.table, e.isMoot = table, e.IfNeeded && !exists
	if err != nil || e.isMoot {
		return err
	} else if !exists {
		return unknownTable(e.Name, others)
	}
	e.Temporary = r.temporaryTable(e.table) != nil
	if !e.Temporary {
		if err := r.checkWritable(request); err != nil {
			return err
		}
	}
	return r.checkKind(e.table, e.Kind == sql.DropView)
}

func (r *resolver) checkWritable(request Request) error {
	switch {
	case !r.engine.lakeConfig.Writable:
		return fault.Errorf(fault.Denied, "the lake is read-only, since flightd was started without --writable; temporary tables work all the same")
	case !request.MayWrite:
		return fault.Errorf(fault.Denied, "user %q may only read; temporary tables work all the same", request.User)
	}
	return nil
}

// checkKind refuses a table for a view, a view for a table, and the views that are not the lake's own.
func (r *resolver) checkKind(table Table, wantsView bool) error {
	switch {
	case table.IsView && !wantsView:
		return errNotATable(table)
	case !table.IsView && wantsView:
		return fault.Invalidf("%s is a table, and not a view", table)
	case r.engine.views[table] != nil || table.Schema == informationSchema:
		return fault.Errorf(fault.Denied, "view %s was not made by CREATE VIEW, so no statement changes it", table)
	}
	return nil
}

func errNotATable(view Table) error { return fault.Invalidf("%s is a view, and not a table", view) }

func (t Table) described() string {
	if t.IsView {
		return fmt.Sprint("view ", t)
	}
	return fmt.Sprint("table ", t)
}

var reservedSchemas = []string{informationSchema, "system"}

// destination finds a name among all that the lake has, whatever the user may
// see, so that no table is created beside one that differs only in letter case.
func (r *resolver) destination(ctx context.Context, name []string) (table Table, exists bool, err error) {
	everything := &resolver{engine: r.engine, schema: r.schema}
	table, exists, _, err = everything.lookUp(ctx, name)
	switch {
	case err != nil:
	case !r.allows(table.Schema, table.Name):
		err = fault.Errorf(fault.Denied, "%s is not among the schemas and tables that are granted to you", strings.Join(name, "."))
	case !exists && (slices.Contains(reservedSchemas, strings.ToLower(table.Schema)) || isInput(name)):
		err = fault.Invalidf("the name %s is reserved", table)
	}
	return table, exists, err
}
