package sql

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/sql/syntax"
	"flightd/internal/vector"
)

const maxPivotColumns = 100_000

// pivotCell is one combination of the values in a PIVOT's IN lists.
type pivotCell struct {
	label []string
	test  plan.Expr
}

// pivot groups by the other columns, with a filtered aggregate for each cell.
func (s scope) pivot(ref *ast.PivotRef) (*plan.Query, error) {
	from, err := s.tableRef(ref.Source)
	if err != nil {
		return nil, err
	}
	s = s.selecting(from).in(clause{name: "PIVOT"})
	if len(ref.Aggregates) == 0 {
		return s.unpivot(ref)
	}
	cells, err := s.pivotCells(ref.Pivots)
	if err != nil {
		return nil, err
	}
	b := s.block
	var results []*item
	for _, cell := range cells {
		b.only = cell.test
		for _, tree := range ref.Aggregates {
			value, err := s.in(clause{name: "PIVOT", aggregates: true}).expr(tree)
			if err != nil {
				return nil, err
			}
			label := cell.label
			if len(ref.Aggregates) > 1 || tree.GetAlias() != "" {
				label = append(slices.Clip(label), syntax.Name(tree))
			}
			results = append(results, &item{name: strings.Join(label, "_"), value: value})
		}
	}
	if len(b.measures) == 0 {
		return nil, fault.Invalidf("PIVOT needs an aggregate in USING")
	}
	groups, err := s.pivotGroups(ref.GroupBy)
	for _, f := range groups {
		b.addKey(f.name, f.bare, true)
		b.items = append(b.items, &item{name: f.name, value: f.bare})
	}
	if err != nil {
		return nil, err
	}
	b.items = append(b.items, results...)
	return s.finish(nil)
}

// pivotGroups returns the listed columns, or else all that the aggregates and cells do not use.
func (s scope) pivotGroups(listed []string) ([]*field, error) {
	if len(listed) > 0 {
		return mapEach(listed, func(name string) (*field, error) {
			f, err := s.from.field(nil, name)
			if f == nil && err == nil {
				err = s.unknownColumn([]string{name})
			}
			return f, err
		})
	}
	used := plan.ColumnSet{}
	for _, slot := range s.block.aggregateNode(nil).Exprs() {
		used.AddUses(*slot)
	}
	return s.from.unused(used), nil
}

func (s *source) unused(used plan.ColumnSet) []*field {
	return slices.DeleteFunc(s.visible(), func(f *field) bool { return plan.Uses(f.bare).Meets(used) })
}

func (s scope) pivotCells(pivots []ast.PivotColumn) ([]pivotCell, error) {
	cells := []pivotCell{{test: plan.True}}
	for _, pivot := range pivots {
		if len(pivot.Entries) == 0 {
			return nil, fault.Unsupportedf("PIVOT without an IN list of values, since a result's columns must be known before it runs")
		}
		if len(cells)*len(pivot.Entries) > maxPivotColumns {
			return nil, fault.Errorf(fault.Exhausted, "the PIVOT makes more than %d columns", maxPivotColumns)
		}
		var trees []ast.Expr
		for _, tree := range pivot.PivotExpressions {
			trees = append(trees, syntax.Row(tree)...)
		}
		keys, err := s.exprs(trees)
		if err != nil {
			return nil, err
		}
		choices, err := mapEach(pivot.Entries, func(entry ast.PivotColumnEntry) (pivotCell, error) { return s.pivotCell(keys, entry) })
		if err != nil {
			return nil, err
		}
		var product []pivotCell
		for _, cell := range cells {
			for _, choice := range choices {
				product = append(product, pivotCell{slices.Concat(cell.label, choice.label), plan.And(cell.test, choice.test)})
			}
		}
		cells = product
	}
	return cells, nil
}

func (s scope) pivotCell(keys []plan.Expr, entry ast.PivotColumnEntry) (cell pivotCell, err error) {
	var values []vector.Value
	for _, name := range entry.Values {
		values = append(values, vector.TextValue(name.Str))
	}
	if entry.StarExpr != nil {
		for _, tree := range syntax.Row(entry.StarExpr) {
			value, known, err := s.constant("PIVOT's IN list", tree, nil)
			if err == nil && !known {
				err = fault.Unsupportedf("a parameter in PIVOT's IN list")
			}
			if err != nil {
				return cell, err
			}
			values = append(values, value)
		}
	}
	if len(values) != len(keys) {
		return cell, fault.Invalidf("PIVOT is on %d expressions, but an entry of its IN list has %d values", len(keys), len(values))
	}
	var b builder
	for i, value := range values {
		// As in DuckDB, values match by their text. Integers need no cast for that.
		key, wanted := keys[i], plan.Expr(plan.Constant(value))
		if !key.Type().IsInteger() || !value.Type.IsInteger() {
			key, wanted = b.cast(key, vector.Text), b.cast(wanted, vector.Text)
		}
		cell.test = plan.And(cell.test, b.kernel(plan.FuncNotDistinct, key, wanted))
		cell.label = append(cell.label, value.String())
	}
	if entry.Alias != "" {
		cell.label = []string{entry.Alias}
	}
	return cell, b.err
}

// unpivot unnests a list of the columns' names along with lists of their values.
func (s scope) unpivot(ref *ast.PivotRef) (*plan.Query, error) {
	width := len(ref.UnpivotNames)
	lists := make([][]plan.Expr, 1+width)
	used := plan.ColumnSet{}
	for _, entry := range ref.Pivots[0].Entries {
		groups, err := s.unpivotGroups(entry.StarExpr, width)
		if err != nil {
			return nil, err
		}
		for _, group := range groups {
			var label []string
			for i, it := range group {
				value, err := s.item(it)
				if err != nil {
					return nil, err
				}
				used.AddUses(value)
				lists[1+i], label = append(lists[1+i], value), append(label, unpivotLabel(it))
			}
			lists[0] = append(lists[0], varchar(nonEmpty(entry.Alias, strings.Join(label, "_"), "?")[0]))
		}
	}
	var names []string
	var values, present []plan.Expr
	for _, f := range s.from.unused(used) {
		names, values = append(names, f.name), append(values, f.bare)
	}
	var b builder
	unnest := &plan.Unnest{Input: s.from.node}
	for i, name := range slices.Concat(ref.Pivots[0].UnpivotNames[:1], ref.UnpivotNames) {
		list := b.call("list_value", lists[i]...)
		if b.err != nil {
			return nil, b.err
		}
		column := plan.NewColumn(name, list.Type().Element())
		unnest.Lists = append(unnest.Lists, plan.Assignment{Column: column, Expr: list})
		names, values = append(names, name), append(values, column)
		if i > 0 && !ref.IncludeNulls {
			present = append(present, plan.Not(isNull(column)))
		}
	}
	return queryOf(project(plan.Where(unnest, present...), names, values), names), nil
}

func queryOf(node plan.Node, names []string) *plan.Query {
	return &plan.Query{Relation: plan.Relation{Node: node, Columns: node.Outputs()}, Names: names}
}

// unpivotGroups returns the values of each row that an entry of UNPIVOT makes.
func (s scope) unpivotGroups(tree ast.Expr, width int) (groups [][]*item, err error) {
	var items []*item
	for _, part := range syntax.Row(tree) {
		more, err := s.expand(part)
		if err != nil {
			return nil, err
		}
		items = append(items, more...)
	}
	if len(items) != width && (width > 1 || len(syntax.Row(tree)) > 1) {
		return nil, s.blame(tree, fault.Invalidf("UNPIVOT has %d value columns, but this entry has %d", width, len(items)))
	}
	return slices.Collect(slices.Chunk(items, width)), nil
}

// unpivotLabel names an entry by the column in it.
func unpivotLabel(it *item) string {
	columns := syntax.Find(it.tree, func(n ast.Node) bool {
		_, ok := n.(*ast.ColumnRefExpression)
		return ok
	})
	if it.star != nil || len(columns) == 0 {
		return it.name
	}
	return syntax.Name(columns[0].(ast.Expr))
}
