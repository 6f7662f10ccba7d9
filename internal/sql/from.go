package sql

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// tableRef binds an item of FROM. s sees only the enclosing queries, and the
// items to the left.
func (s scope) tableRef(ref ast.TableRef) (*source, error) {
	defer s.leave()
	if err := s.enter(); err != nil {
		return nil, err
	}
	from, sample, err := s.unsampled(ref)
	if err != nil {
		return nil, s.at(ref, err)
	}
	if from.node, err = s.sample(from.node, sample); err != nil {
		return nil, err
	}
	if _, isJoin := ref.(*ast.JoinRef); isJoin {
		return from, nil
	}
	return from, s.spend(len(from.fields) / 8)
}

func (s scope) unsampled(ref ast.TableRef) (from *source, sample *ast.SampleOptions, err error) {
	named := func(alias string, columns []string) func(*plan.Query, error) (*source, error) {
		return func(q *plan.Query, err error) (*source, error) {
			if err != nil {
				return nil, err
			}
			return sourceOf(q, alias, columns)
		}
	}
	switch ref := ref.(type) {
	case *ast.BaseTableRef:
		from, err = s.baseTable(ref)
		return from, ref.Sample, err
	case *ast.JoinRef:
		from, err = s.join(ref)
		return from, ref.Sample, err
	case *ast.TableFunctionRef:
		from, err = s.tableFunction(ref)
		return from, ref.Sample, err
	case *ast.SubqueryRef:
		from, err = named(ref.Alias, ref.ColumnNameAlias)(s.query(ref.Subquery.Node))
		return from, ref.Sample, err
	case *ast.ExpressionListRef:
		from, err = named(ref.Alias, ref.ExpectedNames)(s.values(ref.Values))
		return from, ref.Sample, err
	case *ast.PivotRef:
		from, err = named(ref.Alias, ref.ColumnNameAlias)(s.pivot(ref))
		return from, ref.Sample, err
	case *ast.ShowRef:
		from, err = named("", nil)(s.show(ref))
		return from, nil, err
	}
	return newSource(plan.OneRow(), []string{""}, nil, nil), nil, nil
}

func (s scope) baseTable(ref *ast.BaseTableRef) (*source, error) {
	name := nonEmpty(ref.CatalogName, ref.SchemaName, ref.TableName)
	if len(ref.Qualification) > 0 || len(name) == 0 {
		return nil, fault.Invalidf("a table's name has one to three parts")
	}
	if c := s.findCTE(ref.TableName); c != nil && len(name) == 1 {
		if ref.At != nil {
			return nil, fault.Invalidf("AT needs a table, and %q is a common table expression", c.name)
		}
		query, err := c.use()
		if err != nil {
			return nil, err
		}
		return sourceOf(query, nonEmpty(ref.Alias, ref.TableName)[0], ref.ColumnNameAlias)
	}
	at, err := s.timeTravel(ref.At)
	if err != nil {
		return nil, err
	}
	node, err := s.options.Catalog.Relation(s.ctx, name, at)
	if err != nil && fault.KindOf(err) == fault.Invalid && len(name) == 1 && ref.At == nil && strings.HasSuffix(fold(name[0]), ".parquet") {
		node, err = s.options.Catalog.Files(s.ctx, name)
	}
	if err != nil {
		return nil, err
	}
	path := []string{ref.Alias}
	if ref.Alias == "" {
		path = []string{s.options.Env.Catalog, nonEmpty(ref.SchemaName, s.options.Env.Schema, "main")[0], ref.TableName}
	}
	return tableSource(node, path, ref.ColumnNameAlias)
}

// tableSource names a table's own columns, whose hidden ones stay out of *.
func tableSource(node plan.Node, path, aliases []string) (*source, error) {
	var shown, hidden []*plan.Column
	var names []string
	for _, column := range node.Outputs() {
		if column.Hidden {
			hidden = append(hidden, column)
		} else {
			shown, names = append(shown, column), append(names, column.Name)
		}
	}
	names, err := renamed(names, path[len(path)-1], aliases)
	if err != nil {
		return nil, err
	}
	from := newSource(node, path, names, plan.AsExprs(shown))
	for _, column := range hidden {
		from.addHidden(column.Name, column)
	}
	return from, nil
}

func (s scope) timeTravel(clause *ast.AtClause) (at plan.TimeTravel, err error) {
	if clause == nil {
		return at, nil
	}
	t := vector.TimestampTZ
	if clause.Unit == ast.AtVersion {
		t = vector.Int64
	}
	value, known, err := s.constant("AT", clause.Expr, t)
	switch {
	case !known:
	case value.Null:
		err = fault.Invalidf("the %s of AT is NULL", clause.Unit)
	case clause.Unit == ast.AtVersion:
		at.Version = &value.Int
	default:
		at.Timestamp = &value
	}
	return at, err
}

func (s scope) values(trees [][]ast.Expr) (*plan.Query, error) {
	rows, err := mapEach(trees, s.over(nil, "VALUES").exprs)
	if err != nil {
		return nil, err
	}
	values := &plan.Values{Rows: rows}
	var names []string
	for i := range rows[0] {
		name, cells := "col"+strconv.Itoa(i), make([]plan.Expr, len(rows))
		for r, row := range rows {
			cells[r] = row[i]
		}
		t, err := unify(cells)
		if err != nil {
			return nil, fmt.Errorf("in column %d of VALUES: %w", i+1, err)
		}
		for r, row := range rows {
			row[i] = cells[r]
		}
		names, values.Columns = append(names, name), append(values.Columns, plan.NewColumn(name, t))
	}
	return &plan.Query{Relation: plan.Relation{Node: values, Columns: values.Columns}, Names: names}, nil
}

// unify casts the values of one column to a type that holds them all.
func unify(cells []plan.Expr) (*vector.Type, error) {
	t, err := function.CommonType(cells...)
	if err != nil {
		t = vector.Null
		for _, cell := range cells {
			if t, err = unionType(t, cell.Type()); err != nil {
				return nil, err
			}
		}
	}
	var b builder
	for i, cell := range cells {
		if t.Kind != vector.KindNull {
			cells[i] = b.cast(firm(cell, t), t)
		}
	}
	return t, b.err
}

// sample keeps a share of the rows, each by its own draw, or a number of them.
func (s scope) sample(input plan.Node, options *ast.SampleOptions) (plan.Node, error) {
	if options == nil {
		return input, nil
	}
	if options.Method != "System" && options.Method != "Bernoulli" && options.Method != "Reservoir" {
		return nil, s.at(options, fault.Invalidf("unknown sampling method %q; use system, bernoulli or reservoir", options.Method))
	}
	var b builder
	draw := b.call("random")
	if options.Repeatable {
		const buckets = 1 << 30
		window, number := plan.NumberRows(input, "row_number")
		scrambled := b.call("%", b.call("hash", number, bigint(options.Seed)), plan.Constant(vector.IntValue(vector.Uint64, buckets)))
		input, draw = window, b.call("/", scrambled, plan.Constant(vector.DoubleValue(buckets)))
	}
	size := options.SampleSize
	if options.IsPercentage && options.Method != "Reservoir" {
		return plan.Where(input, b.kernel(plan.FuncLess, draw, plan.Constant(vector.DoubleValue(size.Float64/100)))), b.err
	}
	drawn := plan.Assign("draw", draw)
	shuffled := &plan.Sort{Input: plan.Extend(input, drawn), Keys: []plan.SortKey{{Expr: drawn.Column}}}
	if options.IsPercentage && b.err == nil {
		return computedLimit(shuffled, plan.Constant(vector.DoubleValue(size.Float64)), null)
	}
	return &plan.Limit{Input: shuffled, Count: size.Int64}, b.err
}
