package sql

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/plan"
)

// cte is a common table expression, in a chain of all that are visible. It is
// bound when it is first used.
type cte struct {
	previous *cte
	name     string
	tree     *ast.CommonTableExpr
	scope    scope

	definition *plan.Query
	shared     *plan.Shared
	// uses each rename a Reference, until it is known whether there is only one.
	uses []*plan.Project
}

// withCTEs binds a query's body with its WITH clause in scope.
func (s scope) withCTEs(node ast.QueryNode, body func(scope) (*plan.Query, error)) (*plan.Query, error) {
	var own []*cte
	for _, entry := range node.CTEMapRef().Entries {
		s.ctes = &cte{previous: s.ctes, name: entry.Name, tree: entry.CTE, scope: s, shared: &plan.Shared{Name: entry.Name}}
		own = append(own, s.ctes)
	}
	query, err := body(s)
	if err != nil {
		return nil, err
	}
	for _, c := range slices.Backward(own) {
		switch {
		case len(c.uses) == 1:
			inline(c.uses[0], c.definition.Relation)
		case len(c.uses) > 1:
			query.Node = &plan.With{Shared: c.shared, Definition: c.definition.Relation, Body: query.Node}
		}
	}
	return query, nil
}

func inline(use *plan.Project, definition plan.Relation) {
	use.Input = definition.Node
	for i, column := range definition.Columns {
		use.Items[i].Expr = column
	}
}

func (s scope) findCTE(name string) *cte {
	c := s.ctes
	for c != nil && !strings.EqualFold(c.name, name) {
		c = c.previous
	}
	return c
}

// use returns the rows of c for one more mention of it.
func (c *cte) use() (_ *plan.Query, err error) {
	if c.tree != nil && c.tree.Materialized == ast.CTEMaterializeNever {
		return c.define()
	}
	if c.definition == nil {
		if c.definition, err = c.define(); err != nil {
			return nil, err
		}
	}
	reference := &plan.Reference{Shared: c.shared, Columns: plan.FreshColumns(c.definition.Columns)}
	use := &plan.Project{Input: reference}
	for i, column := range reference.Columns {
		use.Items = append(use.Items, plan.Assign(c.definition.Names[i], column))
	}
	c.uses = append(c.uses, use)
	return &plan.Query{Relation: plan.Relation{Node: use, Columns: use.Outputs()}, Names: c.definition.Names}, nil
}

func (c *cte) define() (query *plan.Query, err error) {
	if len(c.tree.KeyTargets) > 0 {
		return nil, c.scope.at(c.tree, fault.Unsupportedf("USING KEY"))
	}
	if recursive, ok := c.tree.Query.(*ast.RecursiveCTENode); ok {
		query, err = c.scope.withCTEs(recursive, func(s scope) (*plan.Query, error) { return s.recursive(recursive) })
	} else {
		query, err = c.scope.query(c.tree.Query)
	}
	if err != nil {
		return nil, err
	}
	query.Names = aliased(query.Names, c.tree.Aliases)
	return query, nil
}

// aliased renames the first columns. A WITH clause may give too many names.
func aliased(names, aliases []string) []string {
	names = slices.Clone(names)
	copy(names, aliases)
	return names
}

func (s scope) recursive(node *ast.RecursiveCTENode) (*plan.Query, error) {
	anchor, err := s.query(node.Left)
	if err != nil {
		return nil, err
	}
	anchor.Names = aliased(anchor.Names, node.Aliases)
	working := &cte{previous: s.ctes, name: node.CTEName, definition: anchor, shared: &plan.Shared{Name: node.CTEName}}
	s.ctes = working
	step, err := s.query(node.Right)
	if err != nil {
		return nil, err
	}
	names, rows, err := s.lineUp([]*plan.Query{anchor, step}, ast.SetOpUnion)
	if err != nil {
		return nil, s.at(node, err)
	}
	conformed, err := conform(step.Node, names, rows[1], plan.Types(anchor.Columns))
	if err != nil {
		return nil, s.at(node, err)
	}
	if len(working.uses) == 0 {
		union := combine([]plan.Relation{anchor.Relation, conformed}, ast.SetOpUnion, node.UnionAll)
		return &plan.Query{Relation: union, Names: names}, nil
	}
	recursive := &plan.Recursive{
		Shared: working.shared, Anchor: anchor.Relation, Step: conformed,
		Columns: plan.FreshColumns(anchor.Columns), Distinct: !node.UnionAll,
	}
	return &plan.Query{Relation: plan.Relation{Node: recursive, Columns: recursive.Columns}, Names: names}, nil
}
