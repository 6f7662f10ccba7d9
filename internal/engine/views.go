package engine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/sql"
)

// view is a query from the configuration, under a name.
type view struct {
	text      string
	statement *sql.Statement
	version   string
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
		statement, err := sql.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("view %s: %w", name, err)
		}
		digest := sha256.Sum256([]byte(text))
		views[table] = &view{text, statement, fmt.Sprintf("%x", digest[:8])}
	}
	return views, nil
}

// expand binds a view's query in its place, so that every rule sees through it.
// A view reads with its author's rights, and finds names in its own schema.
func (r *resolver) expand(ctx context.Context, name Table) (plan.Node, error) {
	if slices.Contains(r.openViews, name) {
		return nil, fault.Invalidf("view %s is defined in terms of itself", name)
	}
	v := r.engine.views[name]
	if err := r.pin("view "+name.String(), v.version); err != nil {
		return nil, err
	}
	author := *r
	author.mayRead, author.schema, author.openViews = nil, name.Schema, append(slices.Clip(r.openViews), name)
	bound, err := v.statement.Bind(ctx, sql.Options{Catalog: viewCatalog{&author}, Env: r.env, Settings: r.settings})
	switch {
	case err != nil && r.mayRead != nil && ctx.Err() == nil:
		// The cause would name tables and columns that the user may not see.
		return nil, fault.Errorf(fault.KindOf(err), "view %s cannot be read now; a user who may read every table is told why", name)
	case err != nil:
		return nil, fmt.Errorf("view %s: %w", name, err)
	case bound.Query == nil || bound.Explain != nil || len(bound.ParameterTypes) > 0:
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
