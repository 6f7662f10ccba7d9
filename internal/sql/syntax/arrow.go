package syntax

import (
	"slices"

	"github.com/sqlc-dev/darkwing/ast"
)

// ApplyArrow returns document -> path as a call. The arrow parses more loosely
// than any other operator, so in j -> 'a' ->> 'b' = 'x' it is moved down to 'a'.
func ApplyArrow(document, path ast.Expr) ast.Expr {
	switch path := path.(type) {
	case *ast.ComparisonExpression:
		moved := *path
		moved.Left = ApplyArrow(document, path.Left)
		return &moved
	case *ast.ConjunctionExpression:
		moved := *path
		moved.Operands = applyToFirst(document, path.Operands)
		return &moved
	case *ast.OperatorExpression:
		if path.Type == ast.OperatorIsNull || path.Type == ast.OperatorIsNotNull || path.Type == ast.CompareIn {
			moved := *path
			moved.Operands = applyToFirst(document, path.Operands)
			return &moved
		}
	case *ast.FunctionExpression:
		if path.FunctionName == "->>" && len(path.Arguments) == 2 {
			moved := *path
			moved.Arguments = []ast.FunctionArgument{{Expr: ApplyArrow(document, path.Arguments[0].Expr)}, path.Arguments[1]}
			return &moved
		}
	}
	call := &ast.FunctionExpression{FunctionName: "json_extract", Arguments: []ast.FunctionArgument{{Expr: document}, {Expr: path}}}
	call.SetSpan(ast.Span{Start: -1, End: -1})
	return call
}

func applyToFirst(document ast.Expr, operands []ast.Expr) []ast.Expr {
	operands = slices.Clone(operands)
	operands[0] = ApplyArrow(document, operands[0])
	return operands
}
