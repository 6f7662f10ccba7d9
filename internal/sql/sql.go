// Package sql turns text in DuckDB's dialect into a plain, unoptimized plan.
//
// Binding walks the syntax tree once. A scope says which names are visible, and
// a block collects the aggregates, windows and unnests of one SELECT, which
// become the nodes between its FROM clause and its projection.
package sql

import (
	"context"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/sql/syntax"
	"flightd/internal/vector"
)

// Catalog resolves the names of tables.
type Catalog = plan.Catalog

// Statement is parsed SQL. It never changes, so many queries may share it.
type Statement struct {
	text       string
	tree       ast.Stmt
	explain    *Explain
	parameters int
}

// Options is what binding depends on besides the text.
type Options struct {
	Catalog Catalog
	Env     *function.Env
	// Parameters has a value for each placeholder. If it is nil, the statement
	// is only described, and its plan cannot run.
	Parameters []vector.Value
	// Settings are what SHOW and current_setting report.
	Settings map[string]string
}

// Bound is a statement's meaning.
type Bound struct {
	Query          *plan.Query // nil for SET, BEGIN and the like
	ParameterTypes []*vector.Type
	Explain        *Explain
	Set            *Set
}

// Explain asks for a query's plan in place of its rows.
type Explain struct {
	Analyze bool
	Format  string // text, json or substrait
}

// Set changes a setting of the session.
type Set struct {
	Name, Value string
	Reset       bool
}

// Parse reads one statement, and refuses those that would change the lake.
func Parse(text string) (*Statement, error) {
	tree, err := syntax.Parse(text)
	if fault.KindOf(err) == fault.Invalid {
		// BI tools probe with the DDL of other dialects.
		if command := syntax.Command(text); strings.HasPrefix(command, "CREATE ") || strings.HasPrefix(command, "DROP ") {
			return nil, fault.Unsupportedf("%s statements", command)
		}
	}
	if err != nil {
		return nil, err
	}
	s := &Statement{text: text, tree: tree}
	if explain, ok := tree.(*ast.ExplainStatement); ok {
		if s.explain, err = explainOptions(explain); err != nil {
			return nil, err
		}
		s.tree, s.parameters = explain.Statement, countParameters(explain.NamedParams)
	}
	switch tree := s.tree.(type) {
	case *ast.SelectStatement:
		s.parameters = max(s.parameters, countParameters(tree.NamedParams))
	case *ast.SetStatement:
		s.parameters = countParameters(tree.NamedParams)
	case *ast.ResetStatement, *ast.UseStatement, *ast.TransactionStatement:
	default:
		return nil, fault.Unsupportedf("%s statements", syntax.Command(text[min(max(tree.Pos(), 0), len(text)):]))
	}
	if s.parameters > maxParameters {
		return nil, fault.Errorf(fault.Exhausted, "the statement has %d parameters, and the limit is %d", s.parameters, maxParameters)
	}
	return s, nil
}

func explainOptions(e *ast.ExplainStatement) (*Explain, error) {
	if _, isQuery := e.Statement.(*ast.SelectStatement); !isQuery || e.Type == ast.ExplainSQL {
		return nil, fault.Unsupportedf("EXPLAIN of anything but a query's plan")
	}
	explain := &Explain{Analyze: e.Type == ast.ExplainAnalyze, Format: e.Format}
	switch e.Format {
	case "":
		explain.Format = "text"
	case "text", "json", "substrait":
	default:
		return nil, fault.Unsupportedf("EXPLAIN format %q; use text, json or substrait", e.Format)
	}
	return explain, nil
}

// Bind resolves the statement's names and types.
func (s *Statement) Bind(ctx context.Context, options Options) (_ *Bound, err error) {
	defer fault.Recover(&err)
	if s.parameters > 0 || len(options.Parameters) > 0 {
		return s.bindParameters(ctx, options)
	}
	return s.bindWith(ctx, options, nil)
}

// bindWith binds the statement with an expression in place of each placeholder.
func (s *Statement) bindWith(ctx context.Context, options Options, parameters []plan.Expr) (*Bound, error) {
	b := &binder{ctx: ctx, options: options, text: s.text, parameters: parameters, shapes: newShapes()}
	top := scope{binder: b}
	switch tree := s.tree.(type) {
	case *ast.SelectStatement:
		query, err := top.query(tree.Node)
		if err != nil {
			return nil, err
		}
		if b.hasSubquery {
			unshareSubqueries(query.Node, map[*plan.Subquery]bool{})
		}
		return &Bound{Query: query, Explain: s.explain}, nil
	case *ast.SetStatement:
		if err := checkSetScope(tree.Scope); err != nil {
			return nil, err
		}
		value, _, err := top.constant("SET", tree.Value, vector.Text)
		return &Bound{Set: &Set{Name: tree.Name, Value: value.Bytes}}, err
	case *ast.ResetStatement:
		return &Bound{Set: &Set{Name: tree.Name, Reset: true}}, checkSetScope(tree.Scope)
	case *ast.UseStatement:
		return use(tree, options.Env.Catalog)
	}
	// Each query reads one snapshot and none writes, so a transaction changes nothing.
	return &Bound{}, nil
}

func checkSetScope(scope ast.SetScope) error {
	if scope != ast.SetScopeAutomatic && scope != ast.SetScopeSession {
		return fault.Unsupportedf("SET %s; settings belong to the session", scope)
	}
	return nil
}

func use(target *ast.UseStatement, catalog string) (*Bound, error) {
	switch {
	case target.Catalog != "" && !strings.EqualFold(target.Catalog, catalog):
		return nil, fault.Invalidf("unknown catalog %q; the only one is %q", target.Catalog, catalog)
	case target.Catalog == "" && strings.EqualFold(target.Name, catalog):
		return &Bound{Set: &Set{Name: "schema", Reset: true}}, nil
	}
	return &Bound{Set: &Set{Name: "schema", Value: target.Name}}, nil
}
