package consumer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/substrait/internal/flightdpb"
	"flightd/substrait/internal/functions"
	"flightd/substrait/internal/subfields"
)

// read leaves out best_effort_filter, as it may.
func (b *binder) read(op *pb.ReadRel) (relation, error) {
	schema, err := b.types.Schema(op.GetBaseSchema())
	if err != nil {
		return relation{}, err
	}
	source, err := b.readSource(op, schema)
	if err != nil {
		return relation{}, err
	}
	if err := b.spend(len(source.node.Outputs())); err != nil {
		return relation{}, err
	}
	if err := b.declareSubfields(op, schema, source); err != nil {
		return relation{}, err
	}
	if op.GetFilter() != nil {
		condition, err := b.scopeOf(op, source).condition(op.GetFilter())
		if err != nil {
			return relation{}, err
		}
		source.node = plan.Where(source.node, condition)
	}
	return b.projectRead(source, op.GetProjection())
}

func (b *binder) readSource(op *pb.ReadRel, schema []vector.Field) (relation, error) {
	var node plan.Node
	var err error
	switch source := op.GetReadType().(type) {
	case *pb.ReadRel_NamedTable_:
		node, err = b.namedTable(op, schema)
	case *pb.ReadRel_LocalFiles_:
		node, err = b.localFiles(op, schema)
	case *pb.ReadRel_VirtualTable_:
		return b.virtualTable(source.VirtualTable, schema)
	case *pb.ReadRel_ExtensionTable_:
		return b.extensionTable(source.ExtensionTable.GetDetail())
	case *pb.ReadRel_IcebergTable_:
		err = fault.Unsupportedf("iceberg_table; read the table by its name")
	default:
		err = fault.Invalidf("a read has no table")
	}
	if err != nil {
		return relation{}, err
	}
	fields, err := b.bindSchema(node, schema, op.GetBaseSchema() == nil)
	return relation{node: node, fields: fields}, err
}

func (b *binder) namedTable(op *pb.ReadRel, schema []vector.Field) (plan.Node, error) {
	name := op.GetNamedTable().GetNames()
	if len(name) == 0 {
		return nil, fault.Invalidf("a named table has no name")
	}
	var travel flightdpb.TimeTravel
	if _, err := ourEnhancement(op.GetNamedTable().GetAdvancedExtension(), &travel); err != nil {
		return nil, err
	}
	if b.Catalog == nil {
		return readDeclared(op, name, schema)
	}
	var at plan.TimeTravel
	switch when := travel.GetAt().(type) {
	case *flightdpb.TimeTravel_Version:
		at.Version = &when.Version
	case *flightdpb.TimeTravel_Timestamp:
		at.Timestamp = new(vector.IntValue(vector.TimestampTZ, when.Timestamp))
	}
	return b.Catalog.Relation(b.ctx, name, at)
}

func (b *binder) localFiles(op *pb.ReadRel, schema []vector.Field) (plan.Node, error) {
	files := op.GetLocalFiles()
	if err := noEnhancement(files.GetAdvancedExtension()); err != nil {
		return nil, err
	}
	if b.Catalog == nil {
		return readDeclared(op, []string{"local_files"}, schema)
	}
	var uris []string
	for _, item := range files.GetItems() {
		if item.GetFileFormat() != nil && item.GetParquet() == nil {
			message := item.ProtoReflect()
			return nil, fault.Unsupportedf("local_files in the format %s", message.WhichOneof(message.Descriptor().Oneofs().ByName("file_format")).Name())
		}
		if item.GetStart() != 0 || item.GetLength() != 0 {
			return nil, fault.Unsupportedf("local_files with a start or a length")
		}
		// At most one of these is set.
		uris = append(uris, item.GetUriFile()+item.GetUriFolder()+item.GetUriPath()+item.GetUriPathGlob())
	}
	if len(uris) == 0 || slices.Contains(uris, "") {
		return nil, fault.Invalidf("local_files lacks a path")
	}
	return b.Catalog.Files(b.ctx, uris)
}

// bindSchema finds each column of base_schema among a table's, by name.
func (b *binder) bindSchema(table plan.Node, schema []vector.Field, all bool) ([]plan.Expr, error) {
	columns := table.Outputs()
	if all {
		return plan.AsExprs(slices.DeleteFunc(slices.Clone(columns), func(c *plan.Column) bool { return c.Hidden })), nil
	}
	stored := make([]vector.Field, len(columns))
	for i, column := range columns {
		stored[i].Name = column.Name
	}
	index := indexFields(stored)
	fields := make([]plan.Expr, len(schema))
	for i, declared := range schema {
		position, err := index.find(declared.Name, "the table")
		if err != nil {
			return nil, err
		}
		if fields[i] = columns[position]; declared.Type != nil {
			if fields[i], err = b.conform(fields[i], declared.Type); err != nil {
				return nil, fmt.Errorf("column %q of base_schema: %w", declared.Name, err)
			}
		}
	}
	return fields, nil
}

// fieldIndex finds many fields by name, as names.Find does one.
type fieldIndex struct {
	fields        []vector.Field
	exact, folded map[string]int
}

func indexFields(fields []vector.Field) fieldIndex {
	index := fieldIndex{fields, make(map[string]int, len(fields)), make(map[string]int, len(fields))}
	for i, field := range slices.Backward(fields) {
		index.exact[field.Name], index.folded[strings.ToLower(field.Name)] = i, i
	}
	return index
}

func (x fieldIndex) find(name, owner string) (int, error) {
	if i, found := x.exact[name]; found {
		return i, nil
	}
	if i, found := x.folded[strings.ToLower(name)]; found {
		return i, nil
	}
	return 0, fault.Invalidf("%s has no column or field %q%s", owner, name, subfields.Hint(name, x.fields))
}

// declareSubfields applies the required subfields extension.
func (b *binder) declareSubfields(op *pb.ReadRel, schema []vector.Field, source relation) error {
	declared, err := subfields.Find(op.GetAdvancedExtension())
	if err != nil || len(declared) == 0 {
		return err
	}
	read, isTable := source.node.(*plan.Read)
	if !isTable {
		return fault.Unsupportedf("required subfields of a view or a virtual table")
	}
	index, positions := indexFields(schema), plan.Positions(read.Outputs())
	for _, column := range declared {
		i, err := index.find(column.GetColumn(), "required subfields: base_schema")
		if err != nil {
			return err
		}
		stored, _ := b.underlying(source.fields[i]).(*plan.Column)
		paths, err := subfields.Paths(column, stored.Type())
		if err != nil {
			return err
		}
		target := &read.Columns[positions[stored]]
		target.Subfields = append(target.Subfields, paths...)
	}
	return nil
}

//nolint:staticcheck // most plans still use the deprecated values
func (b *binder) virtualTable(table *pb.ReadRel_VirtualTable, schema []vector.Field) (relation, error) {
	values := &plan.Values{}
	for _, row := range table.GetValues() {
		literal, err := b.types.Literal(&pb.Expression_Literal{LiteralType: &pb.Expression_Literal_Struct_{Struct: row}})
		if err != nil {
			return relation{}, err
		}
		cells := make([]plan.Expr, len(literal.Items))
		for i, item := range literal.Items {
			cells[i] = plan.Constant(item)
		}
		values.Rows = append(values.Rows, cells)
	}
	for _, row := range table.GetExpressions() {
		cells, err := (&scope{binder: b}).values(row.GetFields())
		if err != nil {
			return relation{}, err
		}
		values.Rows = append(values.Rows, cells)
	}
	if len(schema) == 0 && len(values.Rows) > 0 { // DuckDB writes no schema
		schema = make([]vector.Field, len(values.Rows[0]))
	}
	for i, field := range schema {
		if field.Type == nil && len(values.Rows) > 0 && i < len(values.Rows[0]) {
			field.Type = values.Rows[0][i].Type()
		}
		values.Columns = append(values.Columns, plan.NewColumn(cmp.Or(field.Name, nameOf(nil, i)), cmp.Or(field.Type, vector.Null)))
	}
	return relation{node: values, fields: plan.AsExprs(values.Columns)}, fitRows(values)
}

func fitRows(values *plan.Values) error {
	for n, row := range values.Rows {
		if len(row) != len(values.Columns) {
			return fault.Invalidf("row %d of a virtual table has %d fields, not %d", n, len(row), len(values.Columns))
		}
		for i, column := range values.Columns {
			var err error
			if row[i], err = functions.Convert(row[i], column.Type()); err != nil {
				return fmt.Errorf("row %d of a virtual table: %w", n, err)
			}
		}
	}
	return nil
}

// DeclaredTable is a table that is known only from a read's base_schema.
type DeclaredTable struct {
	// Source is the read, which says where the table is.
	Source *pb.ReadRel
	name   []string
	fields []vector.Field
}

func readDeclared(op *pb.ReadRel, name []string, schema []vector.Field) (plan.Node, error) {
	if len(schema) == 0 || schema[0].Type == nil {
		return nil, fault.Invalidf("without a lake, table %s needs a base_schema with types", strings.Join(name, "."))
	}
	return plan.NewRead(&DeclaredTable{Source: op, name: name, fields: schema}), nil
}

// guessedRows stands for the size of a table without a row count hint.
const guessedRows = 1000

// Name returns the name that the read gives.
func (t *DeclaredTable) Name() []string { return t.name }

// Fields returns the base_schema.
func (t *DeclaredTable) Fields() []vector.Field { return t.fields }

// Rows returns the read's row count hint.
func (t *DeclaredTable) Rows() float64 {
	if rows := t.Source.GetCommon().GetHint().GetStats().GetRowCount(); rows > 0 {
		return rows
	}
	return guessedRows
}

// Estimate knows nothing.
func (t *DeclaredTable) Estimate(int) plan.Estimate { return plan.Estimate{} }
