package sql

import (
	"fmt"
	"slices"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/function/aggregate"
	"flightd/internal/plan"
	"flightd/internal/sql/shape"
	"flightd/internal/sql/syntax"
	"flightd/internal/vector"
)

// aggregation is the part of a block that makes its Aggregate node.
type aggregation struct {
	hasGroupBy, hasHaving bool

	keys         []plan.Assignment
	keyPositions shape.Table[int]
	sets         [][]int // nil unless there are several
	setIndex     *plan.Column
	// groupedSubqueries are those in GROUP BY by their text, so that the select list can repeat them.
	groupedSubqueries map[string]plan.Expr

	measures       []plan.Measure
	measureColumns shape.Table[*plan.Column]
	// only, unless nil, is a further filter of each aggregate: one cell of a PIVOT.
	only plan.Expr
}

func (b *block) isGrouped() bool { return b.hasGroupBy || len(b.measures) > 0 || b.hasHaving }

// hides reports whether grouping makes a value of the FROM clause unavailable.
func (b *block) hides(value plan.Expr) bool {
	_, isKey := b.keyPositions.Find("", value)
	return !isKey && b.isGrouped()
}

func (b *block) aggregateNode(input plan.Node) plan.Node {
	return &plan.Aggregate{Input: input, Keys: b.keys, Measures: b.measures, Sets: b.sets, SetIndex: b.setIndex}
}

// addKey returns the position of a grouping key.
func (b *block) addKey(name string, value plan.Expr, passThrough bool) int {
	b.hasGroupBy = true
	return b.keyPositions.Intern(func() int {
		column, isColumn := value.(*plan.Column)
		switch {
		case isColumn && passThrough && b.from.columns[column]:
			b.keys = append(b.keys, plan.Keep(column)...)
		case isColumn:
			b.keys = append(b.keys, plan.Assign(column.Name, column))
		default:
			b.keys = append(b.keys, plan.Assign(name, firm(value, value.Type())))
		}
		return len(b.keys) - 1
	}, "", value)
}

func (s scope) groupBy(node *ast.SelectNode) error {
	b := s.block
	b.hasGroupBy, b.hasHaving = len(node.GroupSets) > 0, node.Having != nil
	positions := make([][]int, len(node.GroupExpressions))
	for i, tree := range node.GroupExpressions {
		items, err := s.groupItems(tree)
		if err != nil {
			return s.at(tree, err)
		}
		for _, it := range items {
			value, err := s.in(groupClause).item(it)
			if err != nil {
				return err
			}
			position := b.addKey(it.name, value, len(node.GroupSets) == 1)
			positions[i], it.key = append(positions[i], position), b.keys[position].Column
		}
	}
	b.unnestFirst()
	if len(node.GroupSets) > 1 {
		for _, set := range node.GroupSets {
			keys := []int{}
			for _, expression := range set {
				keys = append(keys, positions[expression]...)
			}
			slices.Sort(keys)
			b.sets = append(b.sets, slices.Compact(keys))
		}
	}
	return nil
}

// groupItems resolves an expression of GROUP BY, which may name a select item.
func (s scope) groupItems(tree ast.Expr) ([]*item, error) {
	if position, ok, err := ordinal("GROUP BY", tree, len(s.block.items)); ok {
		return s.block.items[position : position+1], err
	}
	if column, ok := tree.(*ast.ColumnRefExpression); ok && len(column.ColumnNames) == 1 {
		name := column.ColumnNames[0]
		f, _ := s.from.field(nil, name)
		if position, ok := s.alias(name); ok && f == nil {
			return s.block.items[position : position+1], nil
		}
	}
	return s.expand(tree)
}

// groupByAll groups by each item that has no aggregate and is not constant.
func (s scope) groupByAll() {
	b := s.block
	late := plan.SetOf(b.setIndex)
	for _, measure := range b.measures {
		late[measure.Column] = true
	}
	for _, window := range b.windowList {
		for _, call := range window.Calls {
			late[call.Column] = true
		}
	}
	if !b.unnestsUse(late) {
		b.unnestFirst()
	}
	for _, it := range b.items {
		if uses := plan.Uses(it.value); !uses.Meets(late) && (uses.Meets(b.from.columns) || plan.IsVolatile(it.value)) {
			it.key = b.keys[b.addKey(it.name, it.value, true)].Column
			it.value = it.key
		}
	}
}

// liftAll rewrites expressions over the FROM clause into ones over the keys.
func (s scope) liftAll(slots []*plan.Expr) (err error) {
	b := s.block
	keys := plan.SetOf(plan.Assigned(b.keys)...)
	var lift func(plan.Expr) plan.Expr
	lift = func(e plan.Expr) plan.Expr {
		if _, isLiteral := e.(*plan.Literal); isLiteral || e == nil {
			return e
		}
		if position, ok := b.keyPositions.Find("", e); ok {
			return b.keys[position].Column
		}
		switch e := e.(type) {
		case *plan.Column:
			if b.from.columns[e] && !keys[e] && err == nil {
				err = fault.Invalidf("the column %q must be in GROUP BY or inside an aggregate, such as any_value(%s)", e.Name, syntax.Identifier(e.Name))
			}
		case *plan.Subquery:
			plan.RewriteExprs(e.Plan, lift)
			e.Value = lift(e.Value)
		}
		return plan.MapParts(e, lift)
	}
	for _, slot := range slots {
		*slot = lift(*slot)
	}
	return err
}

// grouping binds GROUPING(a, ...): a bit for each key that is outside the row's set.
func (s scope) grouping(trees []ast.Expr) (plan.Expr, error) {
	if !s.clause.aggregates || !s.block.hasGroupBy {
		return nil, fault.Invalidf("GROUPING stands only where an aggregate may, in a query with GROUP BY")
	}
	b := s.block
	values, err := s.in(clause{name: "GROUPING"}).exprs(trees)
	if err != nil {
		return nil, err
	}
	if len(trees) == 0 {
		for _, key := range b.keys {
			values = append(values, key.Expr)
		}
	}
	if len(values) > 63 {
		return nil, fault.Invalidf("GROUPING takes at most 63 keys")
	}
	masks := make([]vector.Value, len(b.sets))
	for _, value := range values {
		position, ok := b.keyPositions.Find("", value)
		if !ok {
			return nil, fault.Invalidf("each argument of GROUPING must be in GROUP BY")
		}
		for i, set := range b.sets {
			if masks[i] = vector.IntValue(vector.Int64, masks[i].Int<<1); !slices.Contains(set, position) {
				masks[i].Int++
			}
		}
	}
	if b.sets == nil || len(values) == 0 {
		return bigint(0), nil
	}
	if b.setIndex == nil {
		b.setIndex = plan.NewColumn("grouping_set", vector.Int32)
	}
	var build builder
	list := plan.Constant(vector.Value{Type: vector.ListOf(vector.Int64), Items: masks})
	return build.done(build.kernel(plan.FuncListElement, list, build.call("+", b.setIndex, bigint(1))))
}

// measureCall is what an aggregate and a window function have in common.
type measureCall struct {
	name     string
	args     []ast.Expr
	distinct bool
	filter   ast.Expr
	order    []ast.OrderByNode
}

func (s scope) measure(call measureCall, bind func(string, []plan.Expr) (plan.Measure, error)) (m plan.Measure, err error) {
	if call.name == "count_star" {
		call.name = "count"
	}
	if call.name == "count" && len(call.args) == 1 && !call.distinct {
		if star, ok := call.args[0].(*ast.StarExpression); ok && !star.Columns {
			call.args = nil
		}
	}
	args, _, err := s.unpacked(call.args)
	if err != nil {
		return m, err
	}
	order, err := s.sortKeysOf(call.order)
	if err != nil {
		return m, err
	}
	if args, order, err = withinGroup(call.name, args, order); err != nil {
		return m, err
	}
	if m, err = bind(call.name, args); err != nil {
		return m, err
	}
	m.Distinct, m.Order = call.distinct, order
	if call.filter != nil {
		m.Filter, err = s.condition(call.filter)
	}
	return m, err
}

// withinGroup moves the sort key of an ordered-set aggregate among its arguments.
func withinGroup(name string, args []plan.Expr, order []plan.SortKey) ([]plan.Expr, []plan.SortKey, error) {
	var b builder
	switch {
	case len(order) != 1:
	case name == "mode" && len(args) == 0:
		return []plan.Expr{order[0].Expr}, order, nil
	case (name == "quantile_cont" || name == "quantile_disc") && len(args) == 1:
		fraction := args[0]
		if order[0].Descending { // A negative fraction counts from the top.
			fraction = b.call("-", fraction)
		}
		return []plan.Expr{order[0].Expr, fraction}, nil, b.err
	}
	return args, order, nil
}

// flattenMeasure spells a measure as a label and expressions for a shape.Table.
func flattenMeasure(m plan.Measure) (string, []plan.Expr) {
	order, parts := flattenKeys(m.Order)
	return fmt.Sprint(m.Name, m.Distinct, order), append(append(parts, m.Args...), m.Filter)
}

func (s scope) aggregate(e *ast.FunctionExpression) (plan.Expr, error) {
	inner := s.in(clause{name: "an aggregate"})
	m, err := inner.measure(measureCall{e.FunctionName, arguments(e), e.Distinct, e.Filter, e.OrderBys}, aggregate.Bind)
	if err != nil {
		return nil, err
	}
	_, parts := flattenMeasure(m)
	owner := s.owner(plan.Uses(parts...))
	switch {
	case !owner.clause.aggregates:
		return nil, fault.Invalidf("an aggregate cannot stand in %s", owner.clause.name)
	case plan.Uses(parts...).Meets(plan.SetOf(s.params...)):
		return nil, fault.Invalidf("an aggregate cannot use a lambda's parameter")
	}
	b := owner.block
	if b.only != nil {
		m.Filter = plan.And(b.only, m.Filter)
	}
	label, parts := flattenMeasure(m)
	return b.measureColumns.Intern(func() *plan.Column {
		b.measures = append(b.measures, m)
		return m.Column
	}, label, parts...), nil
}

// owner returns the query that computes an aggregate: the innermost whose columns it uses.
func (s scope) owner(uses plan.ColumnSet) scope {
	for level := &s; level != nil; level = level.outer {
		if level.from != nil && uses.Meets(level.from.columns) {
			return *level
		}
	}
	return s
}

// flattenKeys spells sort keys as a label and expressions for a shape.Table.
func flattenKeys(keys []plan.SortKey) (label string, parts []plan.Expr) {
	letters := make([]byte, len(keys))
	for i, key := range keys {
		letters[i] = 'a'
		if key.Descending {
			letters[i]++
		}
		if key.NullsFirst {
			letters[i] += 2
		}
		parts = append(parts, key.Expr)
	}
	return string(letters), parts
}
