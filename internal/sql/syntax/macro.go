package syntax

import (
	"maps"
	"slices"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
)

// macro is a function that stands for aggregates or an UNNEST, and so is
// expanded before its arguments are bound.
type macro struct {
	params int
	expand func(call caller, args []ast.Expr) ast.Expr
}

// caller writes a call in a macro's place.
type caller func(name string, args ...ast.Expr) *ast.FunctionExpression

var macros = map[string]macro{
	"weighted_avg": {2, weightedAverage},
	"wavg":         {2, weightedAverage},
	"json_group_array": {1, func(call caller, args []ast.Expr) ast.Expr {
		return call("to_json", call("list", args...))
	}},
	"json_group_object": {2, func(call caller, args []ast.Expr) ast.Expr {
		return call("to_json", call("map_from_entries", call("list", call("row", args...))))
	}},
	"regexp_split_to_table": {2, func(call caller, args []ast.Expr) ast.Expr {
		return call("unnest", call("string_split_regex", args...))
	}},
}

func weightedAverage(call caller, args []ast.Expr) ast.Expr {
	value, weight := args[0], args[1]
	weights := call("sum", weight)
	weights.Filter = call("not", call("is_null", value))
	return call("/", call("sum", call("*", value, weight)), weights)
}

// Macros lists the names of the macros, in order.
func Macros() []string { return slices.Sorted(maps.Keys(macros)) }

// IsMacro reports whether a function is one that Expand replaces.
func IsMacro(name string) bool { return macros[name].expand != nil }

// Expand returns what a call of a macro with these arguments stands for.
func Expand(e *ast.FunctionExpression, args []ast.Expr) (ast.Expr, error) {
	m := macros[e.FunctionName]
	if len(args) != m.params {
		return nil, fault.Invalidf("%s takes %d arguments, not %d", e.FunctionName, m.params, len(args))
	}
	return m.expand(func(name string, args ...ast.Expr) *ast.FunctionExpression {
		call := &ast.FunctionExpression{FunctionName: name}
		call.SetSpan(e.Span)
		for _, arg := range args {
			call.Arguments = append(call.Arguments, ast.FunctionArgument{Expr: arg})
		}
		return call
	}, args), nil
}
