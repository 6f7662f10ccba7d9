package syntax

import "github.com/sqlc-dev/darkwing/ast"

// Find returns the parts of e that satisfy test, outermost first. It enters
// neither the parts that it returns nor the query of a subquery.
func Find(e ast.Node, test func(ast.Node) bool) []ast.Node {
	var found []ast.Node
	seen := map[ast.Node]bool{} // CASE x WHEN shares x among its branches
	var visit func(ast.Node)
	visit = func(n ast.Node) {
		if test(n) {
			found = append(found, n)
			return
		}
		if _, isQuery := n.(*ast.SelectStatement); isQuery {
			return
		}
		children := n.Children()
		if len(children) == 0 || seen[n] {
			return
		}
		seen[n] = true
		for _, child := range children {
			visit(child)
		}
	}
	visit(e)
	return found
}

// IsOmitted reports whether a slice's bound was left out.
func IsOmitted(bound ast.Expr) bool {
	list, ok := bound.(*ast.FunctionExpression)
	return ok && list.FunctionName == "list_value" && len(list.Arguments) == 0
}

// Call returns the arguments of e if it is a plain call of the named function.
func Call(e ast.Expr, name string) ([]ast.Expr, bool) {
	call, ok := e.(*ast.FunctionExpression)
	if !ok || call.FunctionName != name || call.Schema != "" {
		return nil, false
	}
	args := make([]ast.Expr, len(call.Arguments))
	for i, arg := range call.Arguments {
		args[i] = arg.Expr
	}
	return args, true
}

// Row returns the parts of (a, b, ...), or else e alone.
func Row(e ast.Expr) []ast.Expr {
	if parts, ok := Call(e, "row"); ok && len(parts) > 0 {
		return parts
	}
	return []ast.Expr{e}
}
