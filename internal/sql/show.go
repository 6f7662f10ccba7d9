package sql

import (
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/function/aggregate"
	"flightd/internal/plan"
	"flightd/internal/sql/syntax"
	"flightd/internal/vector"
)

// listings are the forms of SHOW that are queries, by the parser's names for them.
var listings = map[string]string{
	`"tables"`:    `SELECT table_name AS name FROM information_schema.tables WHERE table_schema = current_schema() ORDER BY 1`,
	`"databases"`: `SELECT current_database() AS database_name`,
	`"schemas"`: `SELECT catalog_name AS database_name, schema_name, schema_name = current_schema() AS "current"
		FROM information_schema.schemata WHERE schema_name <> 'information_schema' ORDER BY 2`,
	"__show_tables_expanded": `SELECT table_catalog AS "database", table_schema AS "schema", table_name AS name,
			list(column_name ORDER BY ordinal_position) AS column_names,
			list(data_type ORDER BY ordinal_position) AS column_types, false AS "temporary"
		FROM information_schema.columns WHERE table_schema <> 'information_schema' GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`,
}

// show binds SHOW, DESCRIBE and SUMMARIZE.
func (s scope) show(ref *ast.ShowRef) (*plan.Query, error) {
	switch setting, isSetting := s.options.Settings[fold(ref.TableName)]; {
	case ref.ShowType == ast.ShowTypeShowFrom:
		schema := "lower(" + syntax.String(ref.SchemaName) + ")"
		if ref.CatalogName == "" && strings.EqualFold(ref.SchemaName, s.options.Env.Catalog) {
			schema = "'main'"
		}
		return s.listing(`SELECT table_name AS name FROM information_schema.tables WHERE lower(table_schema) = ` + schema + ` ORDER BY 1`)
	case ref.ShowType == ast.ShowTypeShowSpecial && listings[ref.TableName] == "":
		return nil, fault.Unsupportedf("SHOW %s", strings.ToUpper(strings.Trim(ref.TableName, `"`)))
	case ref.ShowType == ast.ShowTypeShowSpecial:
		return s.listing(listings[ref.TableName])
	case ref.ShowType == ast.ShowTypeShow && ref.Query == nil && isSetting:
		names := []string{fold(ref.TableName)}
		return queryOf(project(plan.OneRow(), names, []plan.Expr{varchar(setting)}), names), nil
	}
	subject := ref.Query
	if subject == nil {
		table := &ast.BaseTableRef{TableName: ref.TableName}
		table.SetSpan(ref.Span)
		subject = &ast.SelectNode{SelectList: []ast.Expr{&ast.StarExpression{}}, FromTable: table}
	}
	query, err := s.query(subject)
	if err != nil {
		return nil, err
	}
	if ref.ShowType == ast.ShowTypeSummary {
		return summarize(query)
	}
	return describe(query), nil
}

func (s scope) listing(text string) (*plan.Query, error) {
	tree, err := syntax.Parse(text)
	if err != nil {
		return nil, err
	}
	return scope{binder: s.binder}.query(tree.(*ast.SelectStatement).Node)
}

func describe(query *plan.Query) *plan.Query {
	names := []string{"column_name", "column_type", "null", "key", "default", "extra"}
	values := &plan.Values{}
	for _, name := range names {
		values.Columns = append(values.Columns, plan.NewColumn(name, vector.Text))
	}
	none := plan.Constant(vector.NullValue(vector.Text))
	for _, f := range query.Fields() {
		values.Rows = append(values.Rows, []plan.Expr{varchar(f.Name), varchar(f.Type.String()), varchar("YES"), none, none, none})
	}
	return queryOf(values, names)
}

var summaryNames = []string{
	"column_name", "column_type", "min", "max", "approx_unique", "avg", "std", "q25", "q50", "q75", "count", "null_percentage",
}

// summary computes the statistics of all columns in one pass.
type summary struct {
	builder
	node *plan.Aggregate
}

func (s *summary) measure(name string, args ...plan.Expr) plan.Expr {
	m, err := aggregate.Bind(name, args)
	s.node.Measures = append(s.node.Measures, m)
	return s.keep(m.Column, err)
}

// text is a statistic as text, or NULL if it does not apply.
func (s *summary) text(applies bool, name string, args ...plan.Expr) plan.Expr {
	if !applies {
		return plan.Constant(vector.NullValue(vector.Text))
	}
	return s.cast(s.measure(name, args...), vector.Text)
}

func (s *summary) row(name string, column *plan.Column, rows plan.Expr) []plan.Expr {
	t := column.Type()
	ordered := t.IsNumber() || t.Kind == vector.KindDate || t.Kind == vector.KindTime || t.Kind == vector.KindTimestamp
	quartile := func(fraction float64) plan.Expr {
		return s.text(ordered, "approx_quantile", column, plan.Constant(vector.DoubleValue(fraction)))
	}
	missing := s.call("-", bigint(1), s.call("/", s.measure("count", column), s.call("nullif", rows, bigint(0))))
	return []plan.Expr{
		varchar(name), varchar(t.String()), s.text(true, "min", column), s.text(true, "max", column),
		s.measure("approx_count_distinct", column), s.text(ordered, "avg", column), s.text(t.IsNumber(), "stddev_samp", column),
		quartile(0.25), quartile(0.5), quartile(0.75), rows, s.cast(s.call("*", missing, bigint(100)), vector.DecimalOf(9, 2)),
	}
}

func summarize(query *plan.Query) (*plan.Query, error) {
	s := summary{node: &plan.Aggregate{Input: query.Node}}
	rows := s.measure("count")
	lists := make([][]plan.Expr, len(summaryNames))
	for i, column := range query.Columns {
		for statistic, value := range s.row(query.Names[i], column, rows) {
			lists[statistic] = append(lists[statistic], value)
		}
	}
	unnest := &plan.Unnest{Input: s.node}
	for i, name := range summaryNames {
		unnest.Lists = append(unnest.Lists, plan.Assignment{Column: plan.NewColumn(name, lists[i][0].Type()), Expr: s.call("list_value", lists[i]...)})
	}
	return &plan.Query{Relation: plan.Relation{Node: unnest, Columns: plan.Assigned(unnest.Lists)}, Names: summaryNames}, s.err
}
