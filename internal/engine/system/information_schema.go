// Package system makes the rows of the tables in which flightd describes itself:
// the views of information_schema, and system.queries.
package system

import (
	"maps"
	"slices"
	"strings"

	"flightd/internal/plan"
	"flightd/internal/vector"
)

// InformationSchema is the schema of the Views.
const InformationSchema = "information_schema"

// Lake is what one user may see of a lake.
type Lake struct {
	Catalog  string
	Schemas  []string
	Tables   []Table
	Settings []Setting
}

// Table is a table or a view. Its functions may have to read files, so each is
// called only for the view that needs it.
type Table struct {
	Schema, Name string
	IsView       bool
	Fields       func() []vector.Field
	// Definition returns a view's query. It is nil for a user who may not see that.
	Definition func() string
}

// Setting is a row of information_schema.settings.
type Setting struct{ Name, Value, Default, Kind string }

// record is a row by column name. Columns that it leaves out are NULL.
type record map[string]vector.Value

// informationColumns are the standard's columns, as far as tools ask for them,
// and those of our own view of settings. Those that end in # are INTEGER, and
// the others VARCHAR.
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

// Views lists the names of the views, in order.
func Views() []string { return slices.Sorted(maps.Keys(informationColumns)) }

// View returns the rows of one of the Views.
func (l *Lake) View(view string) *plan.Values {
	values := &plan.Values{IsLive: true}
	for _, name := range strings.Fields(informationColumns[view]) {
		t := vector.Text
		if strings.HasSuffix(name, "#") {
			t = vector.Int32
		}
		values.Columns = append(values.Columns, plan.NewColumn(strings.TrimSuffix(name, "#"), t))
	}
	for _, record := range l.records(view) {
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
	return values
}

// records returns no rows for the views of constraints: a lake has none.
func (l *Lake) records(view string) (records []record) {
	switch view {
	case "schemata":
		for _, schema := range append(slices.Clip(l.Schemas), InformationSchema) {
			records = append(records, record{"catalog_name": text(l.Catalog), "schema_name": text(schema)})
		}
	case "settings":
		for _, s := range l.Settings {
			records = append(records, record{"name": text(s.Name), "value": text(s.Value), "default_value": text(s.Default), "kind": text(s.Kind)})
		}
	case "tables":
		for _, table := range l.Tables {
			records = append(records, l.tableRecord(table))
		}
	case "views":
		for _, table := range l.Tables {
			if table.IsView {
				records = append(records, l.viewRecord(table))
			}
		}
	case "columns":
		for _, table := range l.Tables {
			for i, field := range table.Fields() {
				records = append(records, l.columnRecord(table, i+1, field))
			}
		}
	}
	return records
}

func (l *Lake) tableRecord(table Table) record {
	kind := "BASE TABLE"
	if table.IsView {
		kind = "VIEW"
	}
	return record{
		"table_catalog": text(l.Catalog), "table_schema": text(table.Schema), "table_name": text(table.Name),
		"table_type": text(kind), "is_insertable_into": text("NO"), "is_typed": text("NO"), "is_updatable": text("NO"),
	}
}

func (l *Lake) viewRecord(view Table) record {
	r := l.tableRecord(view)
	if view.Definition != nil {
		r["view_definition"] = text(view.Definition())
	}
	return r
}

func (l *Lake) columnRecord(table Table, position int, field vector.Field) record {
	r, t := l.tableRecord(table), field.Type
	r["column_name"], r["ordinal_position"] = text(field.Name), integer(position)
	r["data_type"], r["is_nullable"] = text(t.String()), text("YES")
	if precision, radix := numericPrecision(t); radix != 0 {
		r["numeric_precision"], r["numeric_precision_radix"], r["numeric_scale"] = integer(precision), integer(radix), integer(t.Scale)
	} else if t.Kind == vector.KindTime || t.Kind == vector.KindTimestamp {
		r["datetime_precision"] = integer(int(t.Unit))
	}
	return r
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

func text(s string) vector.Value { return vector.TextValue(s) }
func integer(n int) vector.Value { return vector.IntValue(vector.Int32, int64(n)) }
