// Package sql turns text in DuckDB's dialect into a plain, unoptimized plan.
//
// Binding walks the syntax tree once. A scope says which names are visible, and
// a block collects the aggregates, windows and unnests of one SELECT, which
// become the nodes between its FROM clause and its projection.
package sql

import (
	"context"
	"regexp"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/sql/shape"
	"flightd/internal/sql/syntax"
	"flightd/internal/vector"
)

// Statement is parsed SQL. It never changes, so many queries may share it.
type Statement struct {
	text       string
	tree       ast.Stmt
	explain    *Explain
	parameters int

	effect      *Effect // as far as it is known before binding
	withoutData bool
}

// Options is what binding depends on besides the text.
type Options struct {
	Catalog plan.Catalog
	Env     *function.Env
	// Parameters has a value for each placeholder. If it is nil, the statement
	// is only described, and its plan cannot run.
	Parameters []vector.Value
	// Settings are what SHOW and current_setting report.
	Settings map[string]string
}

// Bound is a statement's meaning.
type Bound struct {
	Query          *plan.Query // nil for SET, DROP and the like
	ParameterTypes []*vector.Type
	Explain        *Explain
	Set            *Set
	Effect         *Effect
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

// Parse reads one statement, and refuses the kinds that flightd lacks.
func Parse(text string) (*Statement, error) {
	tree, err := syntax.Parse(text)
	if fault.KindOf(err) == fault.Invalid {
		// BI tools probe with the DDL of other dialects.
		if command := syntax.Command(text); isForeignDefinition(command) {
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
	case *ast.ResetStatement, *ast.UseStatement:
	default:
		var placeholders []ast.NamedParam
		if s.effect, placeholders, err = s.effectOf(); err != nil {
			return nil, err
		} else if s.effect == nil {
			return nil, fault.Unsupportedf("%s statements", syntax.Command(text[min(max(tree.Pos(), 0), len(text)):]))
		}
		s.parameters = countParameters(placeholders)
	}
	if s.parameters > maxParameters {
		return nil, fault.Errorf(fault.Exhausted, "the statement has %d parameters, and the limit is %d", s.parameters, maxParameters)
	}
	return s, nil
}

var ownDefinition = regexp.MustCompile(`^(DROP|CREATE( OR REPLACE)?( TEMP| TEMPORARY)?) (TABLE|VIEW)$`)

func isForeignDefinition(command string) bool {
	return (strings.HasPrefix(command, "CREATE ") || strings.HasPrefix(command, "DROP ")) && !ownDefinition.MatchString(command)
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
	b := &binder{ctx: ctx, options: options, text: s.text, parameters: parameters, shapes: shape.NewCache()}
	bound, err := s.bindIn(scope{binder: b})
	if err != nil {
		return nil, err
	}
	if b.hasSubquery && bound.Query != nil {
		unshareSubqueries(bound.Query.Node, map[*plan.Subquery]bool{})
	}
	return bound, nil
}

func (s *Statement) bindIn(top scope) (*Bound, error) {
	switch tree := s.tree.(type) {
	case *ast.SelectStatement:
		query, err := top.query(tree.Node)
		return &Bound{Query: query, Explain: s.explain}, err
	case *ast.SetStatement:
		if err := checkSetScope(tree.Scope); err != nil {
			return nil, err
		}
		value, _, err := top.constant("SET", tree.Value, vector.Text)
		return &Bound{Set: &Set{Name: tree.Name, Value: value.Bytes}}, err
	case *ast.ResetStatement:
		return &Bound{Set: &Set{Name: tree.Name, Reset: true}}, checkSetScope(tree.Scope)
	case *ast.UseStatement:
		return use(tree, top.options.Env.Catalog)
	}
	return top.effect(s)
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
