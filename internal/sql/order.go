package sql

import (
	"math"
	"slices"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/sql/shape"
	"flightd/internal/sql/syntax"
	"flightd/internal/vector"
)

// outputList is a block's result columns, followed by what it only sorts by.
type outputList struct {
	names     []string
	values    []plan.Expr
	positions shape.Table[int]
	// firstOf is the first column of each item, since one UNNEST can make several.
	firstOf []int
}

func (o *outputList) add(name, prefix string, value plan.Expr, how spread) {
	if t := value.Type(); how.levels > 0 && t.Kind == vector.KindStruct {
		how.levels--
		for i, f := range t.Fields {
			name, inner := prefix+fieldName(f, i), ""
			if how.keepParents {
				inner = name + "."
			}
			o.add(name, inner, plan.Field(value, i), how)
		}
		return
	}
	o.names, o.values = append(o.names, name), append(o.values, value)
}

// position finds a value among the columns, or adds it.
func (o *outputList) position(value plan.Expr) int {
	if o.positions.IsEmpty() {
		for i, known := range o.values {
			o.positions.Intern(func() int { return i }, "", known)
		}
	}
	return o.positions.Intern(func() int {
		o.values = append(o.values, value)
		return len(o.values) - 1
	}, "", value)
}

// orderKey is a sort key as a position in an outputList.
type orderKey struct {
	position int
	ast.OrderByNode
}

func sortKey(e plan.Expr, order ast.OrderByNode) plan.SortKey {
	direction := vector.Direction{Descending: order.Type == ast.OrderDescending, NullsFirst: order.NullOrder == ast.NullsFirst}
	return plan.SortKey{Expr: e, Direction: direction}
}

// finish projects a block's items, and applies DISTINCT, ORDER BY and LIMIT.
func (s scope) finish(modifiers []ast.ResultModifier) (*plan.Query, error) {
	outputs := &outputList{positions: shape.NewTable[int](s.shapes)}
	for _, it := range s.block.items {
		outputs.firstOf = append(outputs.firstOf, len(outputs.values))
		outputs.add(it.name, "", it.value, it.spread)
	}
	keys := make([][]orderKey, len(modifiers))
	for i, modifier := range modifiers {
		var err error
		if keys[i], err = s.modifierKeys(modifier, outputs); err != nil {
			return nil, err
		}
	}
	input, err := s.assemble(outputs.values)
	if err != nil {
		return nil, err
	}
	projection := project(input, outputs.names, outputs.values)
	node, columns := plan.Node(projection), projection.Outputs()
	for i, modifier := range modifiers {
		switch modifier := modifier.(type) {
		case *ast.DistinctModifier:
			var order []orderKey
			if i+1 < len(keys) {
				order = keys[i+1]
			}
			node = distinct(node, columns, keys[i], order)
		case *ast.OrderModifier:
			node = &plan.Sort{Input: node, Keys: sortKeys(keys[i], columns)}
		case *ast.LimitModifier:
			if node, err = s.limit(node, modifier); err != nil {
				return nil, err
			}
		}
	}
	return &plan.Query{Relation: plan.Relation{Node: node, Columns: columns[:len(outputs.names)]}, Names: outputs.names}, nil
}

func sortKeys(keys []orderKey, columns []*plan.Column) []plan.SortKey {
	sorted := make([]plan.SortKey, len(keys))
	for i, key := range keys {
		sorted[i] = sortKey(columns[key.position], key.OrderByNode)
	}
	return sorted
}

// modifierKeys resolves the expressions of ORDER BY or DISTINCT ON.
func (s scope) modifierKeys(modifier ast.ResultModifier, outputs *outputList) ([]orderKey, error) {
	var orders []ast.OrderByNode
	switch modifier := modifier.(type) {
	case *ast.OrderModifier:
		orders = modifier.Orders
	case *ast.DistinctModifier:
		if len(modifier.DistinctOnTargets) == 0 {
			return everyOutput(outputs, ast.OrderByNode{}), nil
		}
		for _, target := range modifier.DistinctOnTargets {
			orders = append(orders, ast.OrderByNode{Expression: target})
		}
	}
	var keys []orderKey
	s = s.in(orderClause)
	for _, order := range orders {
		if star, ok := order.Expression.(*ast.StarExpression); ok && star.Pos() < 0 { // ORDER BY ALL
			return everyOutput(outputs, order), nil
		}
		items, err := s.expand(order.Expression)
		if err != nil {
			return nil, err
		}
		for _, it := range items {
			s.star = it.star
			position, err := s.orderPosition(it.tree, outputs)
			if err != nil {
				return nil, s.at(it.tree, err)
			}
			keys = append(keys, orderKey{position, order})
		}
	}
	return keys, nil
}

func everyOutput(outputs *outputList, order ast.OrderByNode) []orderKey {
	keys := make([]orderKey, len(outputs.names))
	for i := range keys {
		keys[i] = orderKey{i, order}
	}
	return keys
}

func (s scope) orderPosition(tree ast.Expr, outputs *outputList) (int, error) {
	if operand, folds := withoutCase(tree); folds {
		position, err := s.orderPosition(operand, outputs)
		if err != nil {
			return 0, err
		}
		var b builder
		return outputs.position(b.call("lower", outputs.values[position])), b.err
	}
	if position, ok, err := ordinal("ORDER BY", tree, len(outputs.names)); ok {
		return position, err
	}
	if _, isLiteral := tree.(*ast.ConstantExpression); isLiteral {
		return 0, fault.Invalidf("ORDER BY %s has no effect; a column's name goes in double quotes", syntax.Text(tree))
	}
	if column, ok := tree.(*ast.ColumnRefExpression); ok && len(column.ColumnNames) == 1 || s.block.ordersByText {
		if item, ok := s.block.outputs[fold(syntax.Name(tree))]; ok && item != ambiguous {
			return outputs.firstOf[item], nil
		}
	}
	value, err := s.expr(tree)
	if err != nil {
		return 0, err
	}
	return outputs.position(value), nil
}

// ordinal returns the position, from 0, that an integer or #n stands for.
func ordinal(clauseName string, tree ast.Expr, columns int) (position int, ok bool, err error) {
	var n int64
	switch tree := tree.(type) {
	case *ast.PositionalReferenceExpression:
		n = int64(tree.Index)
	case *ast.ConstantExpression:
		if n = tree.Value.Int64; tree.Literal.Kind != ast.LiteralInteger {
			return 0, false, nil
		}
	default:
		return 0, false, nil
	}
	if n < 1 || n > int64(columns) {
		return 0, true, fault.Invalidf("%s %s is out of range: the select list has columns 1 to %d", clauseName, syntax.Text(tree), columns)
	}
	return int(n - 1), true, nil
}

// distinct keeps, of the rows with equal keys, the first in the given order.
func distinct(input plan.Node, columns []*plan.Column, keys, order []orderKey) plan.Node {
	var partition []*plan.Column
	for _, key := range keys {
		partition = append(partition, columns[key.position])
	}
	if partition = plan.Unique(partition); len(partition) == len(columns) {
		return plan.Distinct(input, columns)
	}
	window, number := plan.NumberRows(input, "row_number")
	window.Partition, window.Order = plan.AsExprs(partition), sortKeys(order, columns)
	return plan.Where(window, plan.Predicate(plan.FuncEqual, number, bigint(1)))
}

func (s scope) limit(input plan.Node, m *ast.LimitModifier) (plan.Node, error) {
	var b builder
	s.from, s.block, s.aliases, s.clause = nil, nil, 0, clause{name: "LIMIT"}
	countType := vector.Int64
	if m.LimitType == ast.LimitPercentage {
		countType = vector.Float64
	}
	count, offset := plan.Expr(null), plan.Expr(null)
	if m.Limit != nil {
		count = b.keep(s.typed(m.Limit, countType))
	}
	if m.Offset != nil {
		offset = b.keep(s.typed(m.Offset, vector.Int64))
	}
	if b.err != nil {
		return nil, b.err
	}
	values := [2]vector.Value{{Null: true}, {Null: true}}
	known := m.LimitType == ast.LimitRowCount
	for i, e := range []plan.Expr{count, offset} {
		if !plan.IsConstant(e) {
			known = false
			continue
		}
		var err error
		if values[i], err = function.Constant(e, s.options.Env); err != nil {
			return nil, s.at(m, err)
		}
		if values[i].Int < 0 || values[i].Float < 0 || values[i].Float > 100 {
			return nil, s.at(m, fault.Invalidf("%s is out of range for LIMIT or OFFSET", values[i]))
		}
	}
	if !known {
		return computedLimit(input, count, offset)
	}
	limit := &plan.Limit{Input: input, Count: min(values[0].Int, math.MaxInt64-values[1].Int), Offset: values[1].Int}
	if values[0].Null {
		limit.Count = plan.NoLimit
	}
	return limit, nil
}

// computedLimit numbers the rows, for a limit that is a subquery or a percentage.
func computedLimit(input plan.Node, count, offset plan.Expr) (plan.Node, error) {
	var b builder
	window, number := plan.NumberRows(input, "row_number")
	if count.Type().IsFloat() {
		total := plan.NewColumn("total", vector.Int64)
		window.Calls = append(window.Calls, plan.WindowCall{Measure: plan.Measure{Column: total, Name: "count"}})
		count = b.call("*", b.call("/", count, bigint(100)), total)
	}
	rank := b.call("-", number, b.kernel(plan.FuncCoalesce, offset, bigint(0)))
	within := b.kernel(plan.FuncCoalesce, b.kernel(plan.FuncLessEqual, rank, count), plan.True)
	return plan.Where(window, b.kernel(plan.FuncGreater, rank, bigint(0)), within), b.err
}

// sortKeysOf binds the ORDER BY of a window or an aggregate.
func (s scope) sortKeysOf(orders []ast.OrderByNode) ([]plan.SortKey, error) {
	keys, err := mapEach(orders, func(order ast.OrderByNode) (plan.SortKey, error) {
		var b builder
		tree, folds := withoutCase(order.Expression)
		value := b.keep(s.expr(tree))
		if folds {
			value = b.call("lower", value)
		}
		return sortKey(value, order), b.err
	})
	return slices.Clip(keys), err
}
