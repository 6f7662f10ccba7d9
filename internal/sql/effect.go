package sql

import (
	"fmt"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/names"
	"flightd/internal/plan"
	"flightd/internal/sql/syntax"
	"flightd/internal/sql/typename"
	"flightd/internal/vector"
)

// EffectKind is what a statement does, other than return rows or change a setting.
type EffectKind uint8

// The kinds of effect. The first two store the rows of Bound.Query.
const (
	CreateTable EffectKind = iota
	Insert
	CreateView
	DropTable
	DropView
	CancelQuery
	Begin
	Commit
	Rollback
)

// Effect describes a statement's effect.
type Effect struct {
	Kind      EffectKind
	Name      []string // of one to three parts
	Temporary bool
	Replace   bool
	// IfNeeded is IF EXISTS or IF NOT EXISTS.
	IfNeeded    bool
	PartitionBy []string
	// Text is a view's query, or the id of a query to cancel.
	Text string
}

var transactionEffects = map[ast.TransactionKind]EffectKind{
	ast.TransactionBegin: Begin, ast.TransactionCommit: Commit, ast.TransactionRollback: Rollback,
}

// effectOf returns what the tree alone tells of its effect, and its placeholders.
// The effect is nil for a statement of a kind that has none here.
func (s *Statement) effectOf() (_ *Effect, _ []ast.NamedParam, err error) {
	switch tree := s.tree.(type) {
	case *ast.TransactionStatement:
		return &Effect{Kind: transactionEffects[tree.Kind]}, nil, nil
	case *ast.CallStatement:
		if fold(tree.Function.FunctionName) == "cancel_query" {
			return &Effect{Kind: CancelQuery}, tree.NamedParams, nil
		}
	case *ast.InsertStatement:
		if tree.OnConflict != nil || tree.Returning != nil {
			err = fault.Unsupportedf("INSERT with ON CONFLICT, OR REPLACE, OR IGNORE or RETURNING")
		}
		return &Effect{Kind: Insert, Name: nonEmpty(tree.Catalog, tree.Schema, tree.Table)}, tree.NamedParams, err
	case *ast.CreateStatement:
		effect, err := s.creation(tree.Info)
		return effect, tree.NamedParams, err
	case *ast.DropStatement:
		kind, ok := map[ast.DropType]EffectKind{ast.DropTable: DropTable, ast.DropView: DropView}[tree.DropType]
		if ok && len(tree.Names) > 1 {
			return nil, nil, fault.Unsupportedf("dropping several tables or views in one statement")
		} else if ok {
			name := tree.Names[0]
			return &Effect{Kind: kind, Name: nonEmpty(name.Catalog, name.Schema, name.Name), IfNeeded: tree.IfExists}, nil, nil
		}
	}
	return nil, nil, nil
}

func (s *Statement) creation(info ast.CreateInfo) (*Effect, error) {
	base := info.Base()
	effect := &Effect{
		Name: nonEmpty(base.Catalog, base.Schema, base.Name), Temporary: base.Temporary,
		Replace: base.OnConflict == ast.CreateReplace, IfNeeded: base.OnConflict == ast.CreateIgnore,
	}
	definition, err := syntax.Define(s.text)
	switch info := info.(type) {
	case *ast.CreateTableInfo:
		if len(info.Options) > 0 {
			return nil, fault.Unsupportedf("the table option %q", info.Options[0].Name)
		}
		effect.Kind, effect.PartitionBy, s.withoutData = CreateTable, definition.PartitionBy, definition.NoData
	case *ast.CreateViewInfo:
		if info.Temporary || info.Secure || info.Recursive || len(info.Options) > 0 {
			return nil, fault.Unsupportedf("views that are TEMPORARY, SECURE or RECURSIVE, or have options")
		}
		effect.Kind, effect.Text = CreateView, withColumnNames(definition.Query, info.Aliases)
	default:
		return nil, nil
	}
	return effect, err
}

func withColumnNames(query string, columns []string) string {
	if len(columns) == 0 {
		return query
	}
	quoted := make([]string, len(columns))
	for i, column := range columns {
		quoted[i] = `"` + strings.ReplaceAll(column, `"`, `""`) + `"`
	}
	return fmt.Sprintf("SELECT * FROM (%s) AS named(%s)", query, strings.Join(quoted, ", "))
}

// effect binds the rest of a statement that has one.
func (s scope) effect(statement *Statement) (bound *Bound, err error) {
	bound = &Bound{Effect: new(*statement.effect)}
	switch tree := statement.tree.(type) {
	case *ast.CallStatement:
		if len(tree.Function.Arguments) != 1 {
			return nil, fault.Invalidf("cancel_query takes the id of a query")
		}
		var id vector.Value
		id, _, err = s.constant("cancel_query", tree.Function.Arguments[0].Expr, vector.Text)
		bound.Effect.Text = id.Bytes
	case *ast.InsertStatement:
		bound.Query, err = s.insert(tree, bound.Effect.Name)
	case *ast.CreateStatement:
		if table, ok := tree.Info.(*ast.CreateTableInfo); ok {
			bound.Query, err = s.newTable(table)
		}
		if err == nil && bound.Query != nil && statement.withoutData {
			bound.Query.Node = &plan.Limit{Input: bound.Query.Node}
		}
	}
	return bound, err
}

// newTable returns the first rows of a table, under the names of its columns.
func (s scope) newTable(info *ast.CreateTableInfo) (*plan.Query, error) {
	if info.Query != nil {
		query, err := s.query(info.Query.Node)
		if err != nil {
			return nil, err
		}
		columns, err := renamed(query.Names, info.Name, info.QueryAliases)
		return &plan.Query{Relation: query.Relation, Names: distinctNames(columns)}, err
	}
	if len(info.Constraints) > 0 {
		return nil, fault.Unsupportedf("table constraints")
	}
	var none plan.Values
	var columns []string
	for _, column := range info.Columns {
		name := column.Names[len(column.Names)-1]
		if column.Type == nil || column.Default != nil || column.Collation != "" || !onlyAllowsNull(column.Constraints) {
			return nil, fault.Unsupportedf("constraints, defaults, collations and generated values, as on column %s", names.Quote(name))
		}
		t, err := typename.Resolve(column.Type)
		if err != nil {
			return nil, s.at(column.Type, err)
		}
		columns, none.Columns = append(columns, name), append(none.Columns, plan.NewColumn(name, t))
	}
	return queryOf(&none, columns), nil
}

func onlyAllowsNull(constraints []ast.Constraint) bool {
	for _, constraint := range constraints {
		if nullable, ok := constraint.(*ast.NotNullConstraint); !ok || !nullable.Null {
			return false
		}
	}
	return true
}
