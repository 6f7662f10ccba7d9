package sql

import (
	"maps"
	"slices"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/function/aggregate"
	_ "flightd/internal/function/listagg" // list_sum and its kin, which package function cannot import
	"flightd/internal/names"
	"flightd/internal/plan"
	"flightd/internal/sql/syntax"
	"flightd/internal/vector"
)

// functionSchemas may qualify a function. Any other qualifier is a column, as in name.upper().
var functionSchemas = map[string]bool{"": true, "main": true, "system": true, "pg_catalog": true}

// ownFunctions depend on more than their arguments' values, so package function lacks them.
var ownFunctions = []string{"struct_pack", "struct_insert", "struct_update", "generate_subscripts", "current_setting", "unnest"}

// arguments returns a call's arguments, led by the column of column.f(...).
func arguments(e *ast.FunctionExpression) []ast.Expr {
	args := make([]ast.Expr, 0, len(e.Arguments)+1)
	if !functionSchemas[fold(e.Schema)] {
		receiver := &ast.ColumnRefExpression{ColumnNames: nonEmpty(e.Catalog, e.Schema)}
		receiver.SetSpan(e.Span)
		args = append(args, receiver)
	}
	for _, arg := range e.Arguments {
		args = append(args, arg.Expr)
	}
	return args
}

func nonEmpty(parts ...string) []string {
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}

func (s scope) call(e *ast.FunctionExpression) (plan.Expr, error) {
	name, trees := e.FunctionName, arguments(e)
	switch {
	case e.ExportState:
		return nil, fault.Unsupportedf("EXPORT_STATE")
	case name == "count_star" || aggregate.Exists(name):
		return s.aggregate(e)
	case e.Distinct || e.Filter != nil || len(e.OrderBys) > 0:
		return nil, fault.Invalidf("DISTINCT, FILTER and ORDER BY belong to aggregates, and %q is none%s", name, names.Hint(name, aggregate.Names()))
	case isUnnest(e):
		return s.singleUnnest(e)
	case syntax.IsMacro(name):
		expanded, err := syntax.Expand(e, trees)
		if err != nil {
			return nil, err
		}
		return s.expr(expanded)
	case !function.Exists(name) && !slices.Contains(ownFunctions, name):
		return nil, unknownFunction(name)
	}
	args, labels, err := s.callArguments(name, trees)
	if err != nil {
		return nil, err
	}
	for i, arg := range e.Arguments {
		if arg.Name != "" && len(labels) == len(e.Arguments) { // A list comprehension names without aliases.
			labels[i] = arg.Name
		}
	}
	switch {
	case name == "struct_pack":
		return function.StructOf(labels, args)
	case (name == "struct_insert" || name == "struct_update") && len(args) > 1:
		return changeStruct(args[0], labels[1:], args[1:], name == "struct_update")
	case slices.ContainsFunc(e.Arguments, func(arg ast.FunctionArgument) bool { return arg.Name != "" }):
		return nil, fault.Unsupportedf("named arguments of %s", name)
	case name == "generate_subscripts" && len(args) == 2:
		return s.subscripts(args[0], trees[1])
	case name == "current_setting" && len(args) == 1:
		return s.currentSetting(trees[0])
	case name == "contains" && len(args) == 2:
		return s.contains(args[0], args[1], trees[1].Pos() < trees[0].Pos())
	}
	return function.BindSQL(name, args...)
}

func unknownFunction(name string) error {
	if slices.Contains(aggregate.WindowNames(), name) {
		return fault.Invalidf("the window function %s needs an OVER clause", name)
	}
	return fault.Invalidf("unknown function %q%s", name, names.Hint(name, slices.Concat(function.Names(), aggregate.Names(), ownFunctions, syntax.Macros())))
}

// callArguments binds a function's arguments, and tells the name that each would give a field.
func (s scope) callArguments(name string, trees []ast.Expr) (args []plan.Expr, labels []string, err error) {
	for _, tree := range trees {
		if lambda, ok := tree.(*ast.LambdaExpression); ok {
			params := syntax.Row(lambda.LHS)
			if types, ok := function.LambdaParams(name, args, len(params)); ok {
				bound, err := s.lambda(params, types, lambda.Expr)
				if err != nil {
					return nil, nil, err
				}
				args, labels = append(args, bound), append(labels, "")
				continue
			}
		}
		more, moreLabels, err := s.unpacked([]ast.Expr{tree})
		if err != nil {
			return nil, nil, err
		}
		args, labels = append(args, more...), append(labels, moreLabels...)
	}
	return args, labels, nil
}

func (s scope) lambda(params []ast.Expr, types []*vector.Type, body ast.Expr) (plan.Expr, error) {
	if len(params) != len(types) {
		return nil, fault.Invalidf("the lambda has %d parameters, and must have %d", len(params), len(types))
	}
	lambda := &plan.Lambda{}
	for i, param := range params {
		name, ok := param.(*ast.ColumnRefExpression)
		if !ok || len(name.ColumnNames) != 1 {
			return nil, fault.Invalidf("a lambda's parameter must be a name, not %s", syntax.Text(param))
		}
		lambda.Params = append(lambda.Params, plan.NewColumn(name.ColumnNames[0], types[i]))
	}
	s.params = slices.Concat(lambda.Params, s.params)
	var err error
	lambda.Body, err = s.expr(body)
	return lambda, err
}

// changeStruct adds fields to a struct, or replaces those that it has.
func changeStruct(value plan.Expr, labels []string, values []plan.Expr, replace bool) (plan.Expr, error) {
	if value.Type().Kind != vector.KindStruct {
		return nil, fault.Invalidf("the first argument must be a struct, not %s", value.Type())
	}
	var fieldNames []string
	var fields []plan.Expr
	for i, f := range value.Type().Fields {
		fieldNames, fields = append(fieldNames, f.Name), append(fields, plan.Field(value, i))
	}
	for i, label := range labels {
		if old := vector.FindField(value.Type().Fields, label); old >= 0 && replace {
			fieldNames[old], fields[old] = label, values[i]
		} else {
			fieldNames, fields = append(fieldNames, label), append(fields, values[i])
		}
	}
	return function.StructOf(fieldNames, fields)
}

func (s scope) currentSetting(tree ast.Expr) (plan.Expr, error) {
	name, known, err := s.constant("current_setting", tree, vector.Text)
	if !known {
		return plan.Constant(name), err
	}
	if value, ok := s.options.Settings[fold(name.Bytes)]; ok {
		return varchar(value), nil
	}
	return nil, fault.Invalidf("unknown setting %q%s", name.Bytes, names.Hint(name.Bytes, slices.Collect(maps.Keys(s.options.Settings))))
}
