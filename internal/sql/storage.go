package sql

import (
	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// storageRows describes a table from the footers of its files: table_files has
// a row for each file, and table_columns one for each column.
func (s scope) storageRows(name string, args []plan.Expr) (rows, error) {
	table, err := s.storedTable(name, args)
	if err != nil {
		return rows{}, err
	}
	storage, err := table.Storage(s.ctx)
	if err != nil {
		return rows{}, err
	}
	if name == "table_files" {
		result, add := describedRows([]string{"file"}, []string{"bytes", "row_count", "row_groups"})
		for _, file := range storage.Files {
			add([]string{file.Path}, file.Bytes, file.Rows, file.RowGroups)
		}
		return result, nil
	}
	result, add := describedRows([]string{"column_name", "column_type"}, []string{"bytes", "uncompressed_bytes", "files", "shredded_files", "slots"})
	for _, c := range storage.Columns {
		add([]string{c.Name, c.Type.String()}, c.Bytes, c.UncompressedBytes, c.Files, c.ShreddedFiles, c.MostSlots)
	}
	return result, nil
}

func (s scope) storedTable(name string, args []plan.Expr) (plan.StoredTable, error) {
	var parts []string
	for _, arg := range args {
		if !isConstant(arg) || arg.Type().Kind != vector.KindText {
			break
		}
		part, err := function.Constant(arg, s.options.Env)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part.Bytes)
	}
	if len(parts) != len(args) || len(parts) < 1 || len(parts) > 2 {
		return nil, fault.Invalidf("%s takes the name of a table, or of a schema and a table, as constant text", name)
	}
	node, err := s.options.Catalog.Relation(s.ctx, parts, plan.TimeTravel{})
	if err != nil {
		return nil, err
	}
	if read, ok := node.(*plan.Read); ok {
		if table, ok := read.Table.(plan.StoredTable); ok {
			return table, nil
		}
	}
	return nil, fault.Invalidf("%s needs a table that lies in files, and %q is none", name, parts[len(parts)-1])
}

// describedRows returns a relation of VARCHAR and then BIGINT columns, and a way to add its rows.
func describedRows(textNames, numberNames []string) (rows, func(texts []string, numbers ...int64)) {
	values := &plan.Values{}
	result := rows{node: values, names: append(textNames, numberNames...)}
	for i, name := range result.names {
		t := vector.Int64
		if i < len(textNames) {
			t = vector.Text
		}
		values.Columns = append(values.Columns, plan.NewColumn(name, t))
		result.values = append(result.values, values.Columns[i])
	}
	return result, func(texts []string, numbers ...int64) {
		var row []plan.Expr
		for _, text := range texts {
			row = append(row, plan.Constant(vector.TextValue(text)))
		}
		for _, number := range numbers {
			row = append(row, plan.Constant(vector.IntValue(vector.Int64, number)))
		}
		values.Rows = append(values.Rows, row)
	}
}
