package sql

import (
	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/sql/syntax"
)

func (s scope) subquery(e *ast.SubqueryExpression) (plan.Expr, error) {
	if tree, ok := quantifiedList(e); ok {
		var b builder
		value := b.keep(s.expr(e.Child))
		list := b.listOf(value, b.keep(s.expr(tree))) // Whatever the comparison, this types a parameter.
		if b.err != nil {
			return nil, b.err
		}
		if e.ComparisonType == ast.CompareEqual {
			return s.inList(value, list)
		}
	}
	if len(s.params) > 0 {
		return nil, fault.Unsupportedf("a subquery inside a lambda")
	}
	if s.block != nil && len(s.block.groupedSubqueries) > 0 {
		if grouped := s.block.groupedSubqueries[syntax.Text(e)]; grouped != nil {
			return grouped, nil
		}
	}
	bound, err := s.newSubquery(e)
	if err == nil && s.clause == groupClause && s.star == nil {
		s.block.groupedSubqueries[syntax.Text(e)] = bound
	}
	return bound, err
}

// quantifiedList returns the list of x = ANY(list), which parses as
// ANY(SELECT unnest(list)), and of that form itself if the list is a parameter.
func quantifiedList(e *ast.SubqueryExpression) (ast.Expr, bool) {
	query, ok := e.Subquery.Node.(*ast.SelectNode)
	if !ok || e.SubqueryType != ast.SubqueryAny {
		return nil, false
	}
	args, ok := syntax.Call(query.SelectList[0], "unnest")
	if !ok || len(args) != 1 {
		return nil, false
	}
	_, isParameter := args[0].(*ast.ParameterExpression)
	_, noTable := query.FromTable.(*ast.EmptyTableRef)
	isBare := noTable && len(query.Children()) == 2 && query.Sample == nil
	return args[0], query.Pos() < 0 || isParameter && isBare
}

func (s scope) newSubquery(e *ast.SubqueryExpression) (plan.Expr, error) {
	s.hasSubquery = true
	query, err := s.nested().query(e.Subquery.Node)
	if err != nil {
		return nil, err
	}
	switch e.SubqueryType {
	case ast.SubqueryExists:
		return &plan.Subquery{Kind: plan.Exists, Plan: query.Node}, nil
	case ast.SubqueryScalar:
		if len(query.Columns) != 1 {
			return nil, fault.Invalidf("the subquery returns %d columns, and must return one", len(query.Columns))
		}
		return &plan.Subquery{Kind: plan.Scalar, Plan: query.Node, Value: query.Columns[0]}, nil
	}
	trees := []ast.Expr{e.Child}
	if len(query.Columns) > 1 {
		trees = syntax.Row(e.Child)
	}
	if len(trees) != len(query.Columns) {
		return nil, fault.Invalidf("the subquery returns %d columns, and is compared with %d values", len(query.Columns), len(trees))
	}
	values, err := s.exprs(trees)
	if err != nil {
		return nil, err
	}
	var b builder
	test := b.compareRows(e.ComparisonType, values, plan.AsExprs(query.Columns))
	return b.done(&plan.Subquery{Kind: plan.Any, Plan: query.Node, Value: test})
}

// unshareSubqueries copies each subquery that stands in a second place, as
// BETWEEN and NULLIF make it do. Rules change a subquery's plan in place.
func unshareSubqueries(root plan.Node, seen map[*plan.Subquery]bool) {
	var unshare func(plan.Expr) plan.Expr
	unshare = func(e plan.Expr) plan.Expr {
		subquery, ok := e.(*plan.Subquery)
		if !ok {
			return plan.MapParts(e, unshare)
		}
		if seen[subquery] {
			holder := &plan.Filter{Input: plan.OneRow(), Condition: subquery}
			return plan.Clone(plan.Relation{Node: holder}).Node.(*plan.Filter).Condition
		}
		seen[subquery] = true
		unshareSubqueries(subquery.Plan, seen)
		subquery.Value = unshare(subquery.Value)
		return subquery
	}
	plan.RewriteExprs(root, unshare)
}
