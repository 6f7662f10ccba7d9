package tablefunc

import (
	"context"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// fileRows describes each file of a table.
func fileRows(ctx context.Context, call Call) (Rows, error) {
	storage, err := storageOf(ctx, call)
	if err != nil {
		return Rows{}, err
	}
	result, add := describedRows([]string{"file"}, []string{"bytes", "row_count", "row_groups"})
	for _, file := range storage.Files {
		add([]string{file.Path}, file.Bytes, file.Rows, file.RowGroups)
	}
	return result, nil
}

// columnRows describes each column of a table.
func columnRows(ctx context.Context, call Call) (Rows, error) {
	storage, err := storageOf(ctx, call)
	if err != nil {
		return Rows{}, err
	}
	result, add := describedRows([]string{"column_name", "column_type"}, []string{"bytes", "uncompressed_bytes", "files", "shredded_files", "slots"})
	for _, c := range storage.Columns {
		add([]string{c.Name, c.Type.String()}, c.Bytes, c.UncompressedBytes, c.Files, c.ShreddedFiles, c.MostSlots)
	}
	return result, nil
}

// storageOf reads the footers of the table that a call names.
func storageOf(ctx context.Context, call Call) (*plan.Storage, error) {
	name, args := call.Name, call.Args
	var parts []string
	for _, arg := range args {
		if !plan.IsConstant(arg) || arg.Type().Kind != vector.KindText {
			break
		}
		part, err := function.Constant(arg, call.Env)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part.Bytes)
	}
	if len(parts) != len(args) || len(parts) < 1 || len(parts) > 2 {
		return nil, fault.Invalidf("%s takes the name of a table, or of a schema and a table, as constant text", name)
	}
	node, err := call.Catalog.Relation(ctx, parts, plan.TimeTravel{})
	if err != nil {
		return nil, err
	}
	if read, ok := node.(*plan.Read); ok {
		if table, ok := read.Table.(plan.StoredTable); ok {
			return table.Storage(ctx)
		}
	}
	return nil, fault.Invalidf("%s needs a table that lies in files, and %q is none", name, parts[len(parts)-1])
}

// describedRows returns a relation of VARCHAR and then BIGINT columns, and a way to add its rows.
func describedRows(textNames, numberNames []string) (Rows, func(texts []string, numbers ...int64)) {
	values := &plan.Values{}
	result := Rows{Node: values, Names: append(textNames, numberNames...)}
	for i, name := range result.Names {
		t := vector.Int64
		if i < len(textNames) {
			t = vector.Text
		}
		values.Columns = append(values.Columns, plan.NewColumn(name, t))
		result.Values = append(result.Values, values.Columns[i])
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
