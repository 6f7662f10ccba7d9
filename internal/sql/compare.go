package sql

import (
	"slices"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/sql/syntax"
	"flightd/internal/vector"
)

var comparisonKernels = map[ast.ExpressionType]string{
	ast.CompareEqual: plan.FuncEqual, ast.CompareNotEqual: plan.FuncNotEqual,
	ast.CompareLessThan: plan.FuncLess, ast.CompareLessThanOrEqual: plan.FuncLessEqual,
	ast.CompareGreaterThan: plan.FuncGreater, ast.CompareGreaterThanOrEqual: plan.FuncGreaterEqual,
	ast.CompareNotDistinctFrom: plan.FuncNotDistinct,
}

func (b *builder) compare(kind ast.ExpressionType, left, right plan.Expr) plan.Expr {
	if kind == ast.CompareDistinctFrom {
		return plan.Not(b.kernel(plan.FuncNotDistinct, left, right))
	}
	return b.kernel(comparisonKernels[kind], left, right)
}

func (s scope) comparison(e *ast.ComparisonExpression) (plan.Expr, error) {
	if left, right := syntax.Row(e.Left), syntax.Row(e.Right); len(left) > 1 && len(right) > 1 {
		switch e.Type {
		case ast.CompareEqual, ast.CompareNotDistinctFrom:
			return s.sameRows(left, right)
		case ast.CompareNotEqual, ast.CompareDistinctFrom:
			same, err := s.sameRows(left, right)
			return plan.Not(same), err
		}
	}
	var b builder
	leftTree, foldsLeft := withoutCase(e.Left)
	rightTree, foldsRight := withoutCase(e.Right)
	left, right := b.keep(s.expr(leftTree)), b.keep(s.expr(rightTree))
	if foldsLeft || foldsRight {
		left, right = b.call("lower", left), b.call("lower", right)
	}
	return b.done(b.compare(e.Type, left, right))
}

// sameRows binds (a, b) = (c, d) part by part, so that it can be a join's key.
// As in any struct, NULL equals NULL.
func (s scope) sameRows(left, right []ast.Expr) (plan.Expr, error) {
	if len(left) != len(right) {
		return null, fault.Invalidf("cannot compare a row of %d values with a row of %d", len(left), len(right))
	}
	var b builder
	terms := make([]plan.Expr, len(left))
	for i := range left {
		terms[i] = b.kernel(plan.FuncNotDistinct, b.keep(s.expr(left[i])), b.keep(s.expr(right[i])))
	}
	return b.done(plan.And(terms...))
}

// compareRows compares two lists of values by SQL's NULL rules, the first pair
// that differs deciding.
func (b *builder) compareRows(kind ast.ExpressionType, left, right []plan.Expr) plan.Expr {
	terms := make([]plan.Expr, len(left))
	for i := range left {
		terms[i] = b.compare(kind, left[i], right[i])
	}
	strict := ast.CompareLessThan
	switch kind {
	case ast.CompareEqual:
		return plan.And(terms...)
	case ast.CompareNotEqual:
		return or(terms)
	case ast.CompareGreaterThan, ast.CompareGreaterThanOrEqual:
		strict = ast.CompareGreaterThan
	}
	result := terms[len(terms)-1]
	for i := len(left) - 2; i >= 0; i-- {
		tie := plan.And(b.compare(ast.CompareEqual, left[i], right[i]), result)
		result = or([]plan.Expr{b.compare(strict, left[i], right[i]), tie})
	}
	return result
}

func (s scope) between(e *ast.BetweenExpression) (plan.Expr, error) {
	args, err := s.exprs([]ast.Expr{e.Input, e.Lower, e.Upper})
	if err != nil {
		return nil, err
	}
	var b builder
	// A bound without a type of its own takes that of the other two.
	if t, err := function.ComparableType(args...); err == nil && t.Kind != vector.KindNull {
		for i, arg := range args {
			if arg.Type().Kind == vector.KindNull || isLooseText(arg) {
				args[i] = b.cast(arg, t)
			}
		}
	}
	return b.done(b.once(args[0], func(value plan.Expr) plan.Expr {
		return plan.And(b.kernel(plan.FuncGreaterEqual, value, args[1]), b.kernel(plan.FuncLessEqual, value, args[2]))
	}))
}

func isLooseText(e plan.Expr) bool {
	literal, ok := e.(*plan.Literal)
	return ok && literal.Loose && literal.Type().Kind == vector.KindText
}

// once returns formula(value), and computes a volatile value only once for it.
func (b *builder) once(value plan.Expr, formula func(plan.Expr) plan.Expr) plan.Expr {
	if !plan.IsVolatile(value) {
		return formula(value)
	}
	param := plan.NewColumn("value", value.Type())
	results := b.call("list_transform", b.call("list_value", value), &plan.Lambda{Params: []*plan.Column{param}, Body: formula(param)})
	return b.kernel(plan.FuncListElement, results, bigint(1))
}

// listOf gives a list without a type of its own that of the value sought in it.
func (b *builder) listOf(value, list plan.Expr) plan.Expr {
	if list.Type().Kind == vector.KindNull || isLooseText(list) {
		return b.cast(list, vector.ListOf(orText(value.Type())))
	}
	return list
}

// contains binds contains(haystack, needle), which is also needle IN haystack.
func (s scope) contains(haystack, needle plan.Expr, isOperator bool) (plan.Expr, error) {
	var b builder
	if isOperator && plan.IsUntyped(haystack) {
		haystack = b.listOf(needle, haystack)
	}
	if list, ok := haystack.(*plan.Literal); ok && list.Type().Kind == vector.KindList {
		if items := list.Value.Items; len(items) > 0 && !slices.ContainsFunc(items, func(item vector.Value) bool { return item.Null }) {
			return s.inList(needle, list)
		}
	}
	return b.done(b.call("contains", haystack, needle))
}

// inList binds value = ANY(list). A constant list, such as a bound parameter,
// becomes an IN list, by which scans skip data.
func (s scope) inList(value, list plan.Expr) (plan.Expr, error) {
	var b builder
	if list.Type().Kind != vector.KindList {
		return nil, fault.Invalidf("ANY takes a list or a subquery, not %s", list.Type())
	}
	if plan.IsConstant(list) {
		items, err := function.Constant(list, s.options.Env)
		if err != nil || len(items.Items) == 0 {
			return plan.False, err
		}
		args := []plan.Expr{value}
		for _, item := range items.Items {
			args = append(args, plan.Constant(item))
		}
		return function.Bind(plan.FuncIn, args...)
	}
	size := b.kernel(plan.FuncCardinality, list)
	isEmpty := b.kernel(plan.FuncEqual, b.kernel(plan.FuncCoalesce, size, bigint(0)), bigint(0))
	hasNull := b.kernel(plan.FuncLess, b.call("list_count", list), size)
	return b.done(b.once(value, func(value plan.Expr) plan.Expr {
		found := b.call("list_contains", list, value)
		return b.kernel(plan.FuncCase, isEmpty, plan.False, found, plan.True, hasNull, null, found)
	}))
}
