package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/rules"
)

const informationSchema = "information_schema"

// record is a row by column name. Columns that it leaves out are NULL.
type record map[string]vector.Value

// informationColumns are the standard's columns, as far as tools ask for them,
// and our own view of settings.
// Those that end in # are INTEGER, and the others VARCHAR.
var informationColumns = map[string]string{
	"schemata": "catalog_name schema_name schema_owner default_character_set_catalog default_character_set_schema " +
		"default_character_set_name sql_path",
	"settings": "name value default_value kind",
	"tables": "table_catalog table_schema table_name table_type self_referencing_column_name reference_generation " +
		"user_defined_type_catalog user_defined_type_schema user_defined_type_name is_insertable_into is_typed " +
		"commit_action table_comment",
	"views": "table_catalog table_schema table_name view_definition check_option is_updatable is_insertable_into",
	"columns": "table_catalog table_schema table_name column_name ordinal_position# column_default is_nullable data_type " +
		"character_maximum_length# character_octet_length# numeric_precision# numeric_precision_radix# numeric_scale# " +
		"datetime_precision# interval_type collation_name udt_name is_identity is_generated is_updatable column_comment",
	"table_constraints": "constraint_catalog constraint_schema constraint_name table_catalog table_schema table_name " +
		"constraint_type is_deferrable initially_deferred enforced",
	"key_column_usage": "constraint_catalog constraint_schema constraint_name table_catalog table_schema table_name " +
		"column_name ordinal_position# position_in_unique_constraint#",
	"constraint_column_usage": "table_catalog table_schema table_name column_name constraint_catalog constraint_schema constraint_name",
	"referential_constraints": "constraint_catalog constraint_schema constraint_name unique_constraint_catalog " +
		"unique_constraint_schema unique_constraint_name match_option update_rule delete_rule",
}

var informationTables = func() (tables []Table) {
	for _, name := range slices.Sorted(maps.Keys(informationColumns)) {
		tables = append(tables, Table{informationSchema, name, true})
	}
	return tables
}()

// describeLake returns a view of information_schema, as the user may see it.
func (r *resolver) describeLake(ctx context.Context, view string) (plan.Node, error) {
	tables, err := r.tables(ctx)
	if err != nil {
		return nil, err
	}
	values := &plan.Values{}
	for _, name := range strings.Fields(informationColumns[view]) {
		t := vector.Text
		if strings.HasSuffix(name, "#") {
			t = vector.Int32
		}
		values.Columns = append(values.Columns, plan.NewColumn(strings.TrimSuffix(name, "#"), t))
	}
	for _, record := range r.records(ctx, view, tables) {
		row := make([]plan.Expr, len(values.Columns))
		for i, column := range values.Columns {
			value, ok := record[column.Name]
			if !ok {
				value = vector.NullValue(column.Type())
			}
			row[i] = plan.Constant(value)
		}
		values.Rows = append(values.Rows, row)
	}
	return values, ctx.Err()
}

// records returns no rows for the views of constraints: a lake has none.
func (r *resolver) records(ctx context.Context, view string, tables []Table) (records []record) {
	if view == "schemata" {
		for _, schema := range append(schemasOf(tables), informationSchema) {
			records = append(records, record{"catalog_name": text(CatalogName), "schema_name": text(schema)})
		}
	}
	if view == "settings" {
		for _, name := range slices.Sorted(maps.Keys(r.settings)) {
			records = append(records, settingRecord(name, r.settings[name]))
		}
	}
	for _, table := range tables {
		switch {
		case view == "tables":
			records = append(records, tableRecord(table))
		case view == "views" && table.IsView && r.mayRead == nil:
			definition, _ := r.viewText(ctx, table) // one unreadable view must not take the list down
			records = append(records, tableRecord(table).with("view_definition", text(definition)))
		case view == "views" && table.IsView:
			records = append(records, tableRecord(table))
		case view == "columns":
			records = append(records, r.columnRecords(ctx, table)...)
		}
	}
	return records
}

func settingRecord(name, value string) record {
	kind := "option"
	if slices.Contains(rules.Names(), name) {
		kind = "rule"
	}
	return record{"name": text(name), "value": text(value), "default_value": text(defaultSettings[name]), "kind": text(kind)}
}

func tableRecord(table Table) record {
	kind := "BASE TABLE"
	if table.IsView {
		kind = "VIEW"
	}
	return record{
		"table_catalog": text(CatalogName), "table_schema": text(table.Schema), "table_name": text(table.Name),
		"table_type": text(kind), "is_insertable_into": text("NO"), "is_typed": text("NO"), "is_updatable": text("NO"),
	}
}

// columnRecords returns none for an unreadable table, which must not take the list down.
func (r *resolver) columnRecords(ctx context.Context, table Table) (records []record) {
	// The statement does not read these tables, so their versions are not its own.
	bystander := *r
	bystander.pinned, bystander.versions, bystander.snapshots = nil, map[string]string{}, maps.Clone(r.snapshots)
	bystander.expansions = new(int)
	fields, _ := bystander.fields(ctx, table)
	for i, field := range fields {
		column := tableRecord(table).with("column_name", text(field.Name)).with("ordinal_position", integer(i+1)).
			with("is_nullable", text("YES")).with("data_type", text(field.Type.String()))
		if precision, radix := numericPrecision(field.Type); radix != 0 {
			column.with("numeric_precision", integer(precision)).with("numeric_precision_radix", integer(radix)).
				with("numeric_scale", integer(field.Type.Scale))
		} else if field.Type.Kind == vector.KindTime || field.Type.Kind == vector.KindTimestamp {
			column.with("datetime_precision", integer(int(field.Type.Unit)))
		}
		records = append(records, column)
	}
	return records
}

func numericPrecision(t *vector.Type) (precision, radix int) {
	switch {
	case t.Kind == vector.KindDecimal:
		return t.Precision, 10
	case t.Kind == vector.KindFloat32:
		return 24, 2
	case t.Kind == vector.KindFloat64:
		return 53, 2
	case t.IsInteger():
		return 8 * t.Width(), 2
	}
	return 0, 0
}

func (r record) with(column string, value vector.Value) record {
	r[column] = value
	return r
}

func text(s string) vector.Value { return vector.TextValue(s) }
func integer(n int) vector.Value { return vector.IntValue(vector.Int32, int64(n)) }
