package sql

import (
	"context"
	"slices"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/names"
	"flightd/internal/plan"
	"flightd/internal/sql/tablefunc"
	"flightd/internal/vector"
)

var tableFunctions = append(tablefunc.Names(), "read_parquet", "parquet_scan", "from_substrait")

func (s scope) tableFunction(ref *ast.TableFunctionRef) (*source, error) {
	call, ok := ref.Function.(*ast.FunctionExpression)
	if !ok {
		return nil, fault.Unsupportedf("this form of table function")
	}
	name, trees := call.FunctionName, arguments(call)
	if !slices.Contains(tableFunctions, name) {
		return nil, fault.Unsupportedf("the table function %q%s", name, names.Hint(name, tableFunctions))
	}
	path := nonEmpty(ref.Alias, name)[:1]
	switch name {
	case "read_parquet", "parquet_scan":
		return s.readParquet(ref, call, path)
	case "from_substrait":
		return s.fromSubstrait(ref, call, path[0])
	}
	args, err := s.over(nil, "a table function").exprs(trees)
	if err != nil {
		return nil, err
	}
	result, err := tablefunc.Bind(s.ctx, tablefunc.Call{
		Name: name, Args: args, Aliases: len(ref.ColumnNameAlias), Ordinality: ref.WithOrdinality,
		Catalog: s.options.Catalog, Env: s.options.Env,
	})
	if err != nil {
		return nil, err
	}
	// The only column takes the table's alias, and still answers to its own name.
	aliases := ref.ColumnNameAlias
	takesAlias := ref.Alias != "" && len(aliases) == 0 && len(result.Names) == 1
	if takesAlias {
		aliases = path
	}
	columnNames, err := renamed(result.Names, path[0], aliases)
	if err != nil {
		return nil, err
	}
	from := newSource(result.Node, path, distinctNames(columnNames), result.Values)
	if takesAlias {
		from.addHidden(result.Names[0], result.Values[0])
	}
	return from, nil
}

func (s scope) readParquet(ref *ast.TableFunctionRef, call *ast.FunctionExpression, path []string) (*source, error) {
	switch {
	case len(call.Arguments) == 0:
		return nil, fault.Invalidf("%s takes a path or a list of paths", call.FunctionName)
	case len(call.Arguments) > 1 || ref.WithOrdinality:
		return nil, fault.Unsupportedf("options and WITH ORDINALITY of %s", call.FunctionName)
	}
	value, known, err := s.constant(call.FunctionName, call.Arguments[0].Expr, nil)
	if err != nil {
		return nil, err
	}
	if !known || value.Null || !holdsText(value.Type) {
		return nil, fault.Invalidf("%s takes a constant path or list of paths", call.FunctionName)
	}
	uris := []string{value.Bytes}
	if value.Type.Kind == vector.KindList {
		uris = uris[:0]
		for _, item := range value.Items {
			uris = append(uris, item.Bytes)
		}
	}
	read, err := s.options.Catalog.Files(s.ctx, uris)
	if err != nil {
		return nil, err
	}
	return tableSource(read, path, ref.ColumnNameAlias)
}

// PlanBinder is a plan.Catalog that can bind a Substrait plan against its tables.
type PlanBinder interface {
	BindPlan(ctx context.Context, encoded []byte) (*plan.Query, error)
}

// fromSubstrait reads the result of a binary or JSON plan as a table.
func (s scope) fromSubstrait(ref *ast.TableFunctionRef, call *ast.FunctionExpression, alias string) (*source, error) {
	binder, ok := s.options.Catalog.(PlanBinder)
	if !ok || ref.WithOrdinality {
		return nil, fault.Unsupportedf("this use of %s", call.FunctionName)
	}
	wrongArgument := fault.Invalidf("%s takes a plan as a constant BLOB, or as constant JSON text", call.FunctionName)
	if len(call.Arguments) != 1 {
		return nil, wrongArgument
	}
	value, known, err := s.constant(call.FunctionName, call.Arguments[0].Expr, nil)
	if err != nil {
		return nil, err
	}
	if !known || value.Null || value.Type.Kind != vector.KindBlob && value.Type.Kind != vector.KindText {
		return nil, wrongArgument
	}
	query, err := binder.BindPlan(s.ctx, []byte(value.Bytes))
	if err != nil {
		return nil, err
	}
	return sourceOf(query, alias, ref.ColumnNameAlias)
}
