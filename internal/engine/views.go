package engine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"flightd/catalog"
	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/sql"
)

// Views that each use the next one twice would else make a plan of any size.
const (
	maxViewDepth = 100
	maxViewUses  = 10_000
)

// view is a query under a name, from the configuration or stored in the lake.
type view struct {
	text      string
	statement *sql.Statement
	version   string
	isStored  bool
}

func newView(text string, parse func(string) (*sql.Statement, error)) (*view, error) {
	statement, err := parse(text)
	digest := sha256.Sum256([]byte(text))
	return &view{text: text, statement: statement, version: fmt.Sprintf("%x", digest[:8])}, err
}

func parseViews(definitions map[string]string) (map[Table]*view, error) {
	views := make(map[Table]*view, len(definitions))
	for name, text := range definitions {
		table := Table{Schema: DefaultSchema, Name: name, IsView: true}
		if schema, rest, qualified := strings.Cut(name, "."); qualified {
			table.Schema, table.Name = schema, rest
		}
		if table.Name == "" || table.Schema == "" || strings.EqualFold(table.Schema, informationSchema) || views[table] != nil {
			return nil, fault.Invalidf("view %q: the name is empty, reserved or defined twice", name)
		}
		var err error
		if views[table], err = newView(text, sql.Parse); err != nil {
			return nil, fmt.Errorf("view %s: %w", name, err)
		}
	}
	return views, nil
}

// viewText returns the query of a view that exists.
func (r *resolver) viewText(ctx context.Context, name Table) (string, error) {
	if configured := r.engine.views[name]; configured != nil {
		return configured.text, nil
	}
	return r.engine.lake.View(ctx, catalog.Name{Schema: name.Schema, Table: name.Name})
}

// expand binds a view's query in its place, so that every rule sees through it.
func (r *resolver) expand(ctx context.Context, name Table) (plan.Node, error) {
	if configured := r.engine.views[name]; configured != nil {
		return r.bindView(ctx, name, configured)
	}
	text, err := r.viewText(ctx, name)
	if err != nil {
		return nil, err
	}
	return r.bindStoredView(ctx, name, text)
}

func (r *resolver) bindStoredView(ctx context.Context, name Table, text string) (plan.Node, error) {
	v, err := newView(text, r.engine.parse)
	if err != nil {
		return nil, fmt.Errorf("view %s: %w", name, err)
	}
	v.isStored = true
	return r.bindView(ctx, name, v)
}

// bindView finds names in the view's own schema, and none of the session's. A
// view of the configuration may read everything. A stored one reads with the
// rights of the user, or else whoever may write could read every table.
func (r *resolver) bindView(ctx context.Context, name Table, v *view) (plan.Node, error) {
	if slices.Contains(r.openViews, name) {
		return nil, fault.Invalidf("view %s is defined in terms of itself", name)
	} else if len(r.openViews) == maxViewDepth {
		return nil, fault.Errorf(fault.Exhausted, "views nest more than %d deep", maxViewDepth)
	} else if *r.expansions++; *r.expansions > maxViewUses {
		return nil, fault.Errorf(fault.Exhausted, "the query expands more than %d views", maxViewUses)
	}
	if err := r.pin("view "+name.String(), v.version); err != nil {
		return nil, err
	}
	author := *r
	author.schema, author.openViews, author.temporary, author.input = name.Schema, append(slices.Clip(r.openViews), name), nil, nil
	author.mayRead = nil
	if v.isStored {
		author.mayRead = r.userMayRead
	}
	bound, err := v.statement.Bind(ctx, sql.Options{Catalog: viewCatalog{&author}, Env: r.env, Settings: r.settings})
	switch {
	case err != nil && !v.isStored && r.mayRead != nil && ctx.Err() == nil:
		// The cause would name tables and columns that the user may not see.
		return nil, fault.Errorf(fault.KindOf(err), "view %s cannot be read now; a user who may read every table is told why", name)
	case err != nil:
		return nil, fmt.Errorf("view %s: %w", name, err)
	case bound.Query == nil || bound.Effect != nil || bound.Explain != nil || len(bound.ParameterTypes) > 0:
		return nil, fault.Invalidf("view %s must be a query without parameters", name)
	}
	project := &plan.Project{Input: bound.Query.Node}
	for i, column := range bound.Query.Columns {
		project.Items = append(project.Items, plan.Assign(bound.Query.Names[i], column))
	}
	return project, nil
}

// viewCatalog looks in the default schema for what a view's own schema lacks.
type viewCatalog struct{ *resolver }

func (c viewCatalog) Relation(ctx context.Context, name []string, at plan.TimeTravel) (plan.Node, error) {
	if _, err := c.find(ctx, name); err != nil && len(name) == 1 {
		name = []string{DefaultSchema, name[0]}
	}
	return c.resolver.Relation(ctx, name, at)
}
