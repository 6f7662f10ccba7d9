package sql

import (
	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/plan"
	"flightd/internal/sql/shape"
)

// block collects what one SELECT computes. Its expressions are first bound over
// the columns of FROM, with a new column in place of each aggregate, window and
// unnest. assemble then stacks the nodes that define those columns:
//
//	FROM, WHERE, aggregation, HAVING, windows, QUALIFY, unnests, projection
type block struct {
	from  *source
	items []*item
	// aliases lists the items that each explicit alias names, and outputs has
	// the item that ORDER BY takes for a name.
	aliases map[string][]int
	outputs map[string]int
	// ordersByText lets ORDER BY find a column by the text of its expression.
	ordersByText bool

	aggregation
	windows
	unnests
	having, qualify plan.Expr
}

// ambiguous is in block.outputs for a name that several items have without an alias.
const ambiguous = -1

// item is one column of the select list.
type item struct {
	name string
	tree ast.Expr
	star *starColumn // what a star in tree stands for
	// aliases is how many items' aliases tree may use.
	aliases int
	// key is set if GROUP BY names the item by its position or alias.
	key    plan.Expr
	value  plan.Expr
	spread spread
}

var (
	whereClause   = clause{name: "WHERE"}
	groupClause   = clause{name: "GROUP BY", unnests: true}
	selectClause  = clause{name: "SELECT", aggregates: true, windows: true, unnests: true}
	havingClause  = clause{name: "HAVING", aggregates: true, prefersGroups: true}
	qualifyClause = clause{name: "QUALIFY", aggregates: true, windows: true, prefersGroups: true}
	orderClause   = clause{name: "ORDER BY", aggregates: true, windows: true, unnests: true, prefersGroups: true}
)

// selecting starts a block over from.
func (s scope) selecting(from *source) scope {
	b := &block{from: from, aliases: map[string][]int{}, outputs: map[string]int{}}
	b.groupedSubqueries = map[string]plan.Expr{}
	columns := shape.NewTable[*plan.Column](s.shapes) // empty, so its copies share nothing
	b.measureColumns, b.windowColumns, b.elements = columns, columns, columns
	b.keyPositions, b.windowNodes = shape.NewTable[int](s.shapes), shape.NewTable[*plan.Window](s.shapes)
	s.from, s.block = from, b
	return s
}

func (s scope) selectQuery(node *ast.SelectNode) (*plan.Query, error) {
	from, err := s.tableRef(node.FromTable)
	if err != nil {
		return nil, err
	}
	if from.node, err = s.sample(from.node, node.Sample); err != nil {
		return nil, err
	}
	s = s.selecting(from)
	if err := s.listItems(node.SelectList); err != nil {
		return nil, err
	}
	s.aliases = len(s.block.items)
	where, err := s.in(whereClause).filter(node.Where)
	if err != nil {
		return nil, err
	}
	if where != nil {
		from.node = plan.Where(from.node, where)
	}
	if err := s.groupBy(node); err != nil {
		return nil, err
	}
	if err := s.bindItems(); err != nil {
		return nil, err
	}
	if node.AggregateHandling == ast.ForceAggregates {
		s.groupByAll()
	}
	if s.block.having, err = s.in(havingClause).filter(node.Having); err != nil {
		return nil, err
	}
	if s.block.qualify, err = s.in(qualifyClause).filter(node.Qualify); err != nil {
		return nil, err
	}
	return s.finish(node.Modifiers)
}

// filter binds a clause's condition, which must hold for each of its COLUMNS(...).
func (s scope) filter(tree ast.Expr) (plan.Expr, error) {
	if tree == nil {
		return nil, nil
	}
	items, err := s.expand(tree)
	if err != nil {
		return nil, err
	}
	terms, err := mapEach(items, func(it *item) (plan.Expr, error) {
		s.star = it.star
		return s.condition(it.tree)
	})
	return plan.And(terms...), err
}

func (s scope) listItems(list []ast.Expr) error {
	b := s.block
	for _, tree := range list {
		items, err := s.expand(tree)
		if err != nil {
			return err
		}
		for _, it := range items {
			name := fold(it.name)
			column, isColumn := tree.(*ast.ColumnRefExpression)
			switch _, taken := b.outputs[name]; {
			case tree.GetAlias() != "":
				b.aliases[name], b.outputs[name] = append(b.aliases[name], len(b.items)), len(b.items)
			case len(b.aliases[name]) > 0 || !isColumn && it.star == nil:
			case taken:
				b.outputs[name] = ambiguous
			default:
				b.outputs[name] = len(b.items)
			}
			if isColumn && column.Alias == "" {
				it.name = s.from.spelling(column.ColumnNames)
			}
			it.aliases = len(b.items)
			b.items = append(b.items, it)
		}
	}
	return nil
}

func (s scope) item(it *item) (plan.Expr, error) {
	s.star, s.aliases = it.star, it.aliases
	return s.expr(it.tree)
}

func (s scope) bindItems() (err error) {
	s = s.in(selectClause)
	for _, it := range s.block.items {
		s.aliases, s.star = it.aliases, it.star
		switch call, _ := it.tree.(*ast.FunctionExpression); {
		case it.key != nil:
			it.value = it.key
		case call != nil && isUnnest(call):
			if it.value, it.spread, err = s.unnest(call); err != nil {
				return s.blame(call, err)
			}
		default:
			if it.value, err = s.expr(it.tree); err != nil {
				return err
			}
		}
	}
	return nil
}

// assemble returns the nodes that compute values, which it rewrites to fit them.
func (s scope) assemble(values []plan.Expr) (plan.Node, error) {
	b := s.block
	node := b.from.node
	var slots []*plan.Expr
	stack := func(next plan.Node) {
		*next.Inputs()[0] = node
		node, slots = next, append(slots, next.Exprs()...)
	}
	if b.isGrouped() {
		node = b.aggregateNode(node)
	}
	if b.having != nil {
		stack(&plan.Filter{Condition: b.having})
	}
	for _, window := range b.windowList {
		stack(window)
	}
	if b.qualify != nil {
		stack(&plan.Filter{Condition: b.qualify})
	}
	for _, unnest := range b.takeUnnests() {
		stack(unnest)
	}
	if !b.isGrouped() {
		return node, nil
	}
	for i := range values {
		slots = append(slots, &values[i])
	}
	return node, s.liftAll(slots)
}

// project makes a column of each value. Names may be fewer than values.
func project(input plan.Node, names []string, values []plan.Expr) *plan.Project {
	unused := plan.SetOf(input.Outputs()...)
	items := make([]plan.Assignment, len(values))
	for i, value := range values {
		column, _ := value.(*plan.Column)
		switch {
		case unused[column] && (i >= len(names) || names[i] == column.Name):
			items[i], unused[column] = plan.Assignment{Column: column, Expr: column}, false
		case i < len(names):
			items[i] = plan.Assign(names[i], firm(value, value.Type()))
		default:
			items[i] = plan.Assign("key", firm(value, value.Type()))
		}
	}
	return &plan.Project{Input: input, Items: items}
}
