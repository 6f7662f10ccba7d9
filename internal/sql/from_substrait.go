package sql

import (
	"context"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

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
