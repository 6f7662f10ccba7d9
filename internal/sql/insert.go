package sql

import (
	"fmt"
	"slices"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/names"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// insert returns the new rows, with the names and types of the columns that they fill.
func (s scope) insert(tree *ast.InsertStatement, name []string) (*plan.Query, error) {
	table, err := s.options.Catalog.Relation(s.ctx, name, plan.TimeTravel{})
	if err != nil {
		return nil, err
	}
	all := slices.DeleteFunc(slices.Clone(table.Outputs()), func(c *plan.Column) bool { return c.Hidden })
	targets, err := pickColumns(all, tree.Columns)
	if err != nil {
		return nil, err
	}
	if tree.DefaultValues {
		return s.insertedValues([][]ast.Expr{{&ast.DefaultExpression{}}}, all[:1])
	}
	return s.withCTEs(carrierOf(tree.CTEs), func(s scope) (*plan.Query, error) {
		if rows := bareValues(tree.Query.Node); rows != nil && tree.ColumnOrder != ast.InsertByName {
			return s.insertedValues(rows, targets)
		}
		query, err := s.query(tree.Query.Node)
		if err == nil && tree.ColumnOrder == ast.InsertByName {
			targets, err = pickColumns(targets, query.Names)
		}
		if err != nil {
			return nil, err
		}
		if err := checkWidth(len(query.Columns), targets); err != nil {
			return nil, err
		}
		relation, err := conform(query.Node, columnNames(targets), plan.AsExprs(query.Columns), plan.Types(targets))
		return &plan.Query{Relation: relation, Names: columnNames(targets)}, err
	})
}

// carrierOf returns a query node that has nothing but a WITH clause.
func carrierOf(ctes ast.CTEMap) ast.QueryNode {
	carrier := &ast.SelectNode{}
	carrier.CTEs = ctes
	return carrier
}

// pickColumns returns the named columns, or all if none are named.
func pickColumns(all []*plan.Column, wanted []string) ([]*plan.Column, error) {
	if len(wanted) == 0 {
		return all, nil
	}
	var picked []*plan.Column
	for _, name := range wanted {
		i := names.Find(all, name, func(c *plan.Column) string { return c.Name })
		if i < 0 {
			return nil, fault.Invalidf("the table has no column %q%s", name, names.Hint(name, columnNames(all)))
		} else if slices.Contains(picked, all[i]) {
			return nil, fault.Invalidf("column %q is given twice", name)
		}
		picked = append(picked, all[i])
	}
	return picked, nil
}

func columnNames(columns []*plan.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

func checkWidth(values int, targets []*plan.Column) error {
	if values != len(targets) {
		return fault.Invalidf("INSERT fills %d columns, and is given %d values for each row", len(targets), values)
	}
	return nil
}

// bareValues returns the rows of a query that is VALUES and no more.
func bareValues(node ast.QueryNode) [][]ast.Expr {
	query, ok := node.(*ast.SelectNode)
	if !ok || len(query.Children()) != 2 { // its star and its list
		return nil
	}
	if list, ok := query.FromTable.(*ast.ExpressionListRef); ok {
		return list.Values
	}
	return nil
}

// insertedValues casts each value to its column's type, whatever the others in
// the column are. So a placeholder gets that type too.
func (s scope) insertedValues(rows [][]ast.Expr, targets []*plan.Column) (*plan.Query, error) {
	values, cells := &plan.Values{Columns: plan.FreshColumns(targets)}, s.over(nil, "VALUES")
	for _, trees := range rows {
		if err := checkWidth(len(trees), targets); err != nil {
			return nil, err
		}
		row := make([]plan.Expr, len(trees))
		for i, tree := range trees {
			var err error
			if row[i], err = cells.insertedValue(tree, targets[i].Type()); err != nil {
				return nil, fmt.Errorf("in column %q: %w", targets[i].Name, err)
			}
		}
		values.Rows = append(values.Rows, row)
	}
	return queryOf(values, columnNames(targets)), nil
}

func (s scope) insertedValue(tree ast.Expr, t *vector.Type) (plan.Expr, error) {
	if _, isDefault := tree.(*ast.DefaultExpression); isDefault {
		return plan.Constant(vector.NullValue(t)), nil
	}
	value, err := s.expr(tree)
	if err != nil {
		return nil, err
	}
	cast, err := function.Cast(value, t, false)
	return cast, s.at(tree, err)
}
