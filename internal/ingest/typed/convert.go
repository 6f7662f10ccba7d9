// Package typed reads the formats that have a schema of their own, Parquet and
// Arrow, as the fields of a shape.
package typed

import (
	"fmt"

	"flightd/catalog"
	"flightd/internal/fault"
	"flightd/internal/function/jsontext"
	"flightd/internal/ingest/infer"
	"flightd/internal/ingest/record"
	"flightd/internal/names"
	"flightd/internal/vector"
)

func survey(fields []vector.Field, records *infer.Node) {
	for _, field := range fields {
		records.Member([]byte(field.Name)).Declare(field.Type)
	}
}

// converter casts the columns of one file to the fields of a shape.
type converter struct {
	into   *record.Assembler
	origin record.Origin
	from   []vector.Field
	routes []route // one for each needed field
}

type route struct {
	field, column int                   // the column is negative if the file lacks the field
	cast          *catalog.ColumnCaster // nil if the types are the same
}

// newConverter returns a flaw if the shape cannot hold the file's columns.
func newConverter(into *record.Assembler, origin record.Origin, from []vector.Field) (*converter, record.Flaw, string) {
	if flaw, reason := misfit(vector.StructOf(from...), vector.StructOf(into.Fields...), into, into.Need, ""); flaw != 0 {
		return nil, flaw, reason
	}
	c := &converter{into: into, origin: origin, from: from}
	for i, field := range into.Fields {
		if into.Need.Field(field.Name) == nil {
			continue
		}
		r := route{field: i, column: vector.FindField(from, field.Name)}
		if r.column >= 0 && !from[r.column].Type.Equal(field.Type) {
			var err error
			if r.cast, err = catalog.NewColumnCaster(from[r.column].Type, field.Type, into.Env); err != nil {
				return nil, record.Misfit, fmt.Sprintf("the field %s: %v", names.Quote(field.Name), err)
			}
		}
		c.routes = append(c.routes, r)
	}
	return c, 0, ""
}

// misfit finds a needed part that a cast would drop, or that a guess got wrong.
func misfit(from, to *vector.Type, into *record.Assembler, need *record.Need, path string) (record.Flaw, string) {
	switch {
	case need == nil || from.Kind == vector.KindNull || from.Equal(to):
		return 0, ""
	case to.Kind == vector.KindNull:
		return record.Untyped, fmt.Sprintf("the field %s had only been NULL; give it a type with --schema", path[1:])
	case from.Kind != to.Kind || !to.IsNested():
		return into.Mends & record.Misfit, fmt.Sprintf("the field %s is %s here, and %s elsewhere", path[1:], from, to)
	case to.Kind != vector.KindStruct:
		return misfit(from.Element(), to.Element(), into, need.Elements(), path+"[]")
	}
	for _, field := range from.Fields {
		below := path + "." + names.Quote(field.Name)
		if at := vector.FindField(to.Fields, field.Name); at >= 0 {
			if flaw, reason := misfit(field.Type, to.Fields[at].Type, into, need.Field(to.Fields[at].Name), below); flaw != 0 {
				return flaw, reason
			}
		} else if need.Whole && field.Type.Kind != vector.KindNull {
			return record.NewField, record.ExplainNewField(below[1:])
		}
	}
	return 0, ""
}

// refuseFile is the error for a file of which no record can load.
func refuseFile(into *record.Assembler, bad *record.Bad) error {
	if err := into.Judge(bad); err != nil {
		return err
	}
	return fault.Invalidf("%w", bad)
}

// emit passes on rows of the file's columns, of which those that no route
// names may be nil.
func (c *converter) emit(columns []*vector.Vector, rows int, positionOf func(row int32) record.Position) error {
	batch := &record.Batch{Good: vector.Rows(rows), Columns: make([]*vector.Vector, len(c.into.Fields))}
	batch.Blame = func(row int32, flaw record.Flaw, reason string) *record.Bad {
		return &record.Bad{Origin: c.origin, Position: positionOf(row), Flaw: flaw, Reason: reason, Text: c.asJSON(columns, row), Index: row}
	}
	for _, r := range c.routes {
		switch field := c.into.Fields[r.field]; {
		case r.column < 0:
			batch.Columns[r.field] = &vector.Vector{}
			batch.Columns[r.field].ResetConstant(vector.NullValue(field.Type), rows)
		case r.cast == nil:
			batch.Columns[r.field] = columns[r.column]
		default:
			converted, err := r.cast.Cast(columns[r.column], rows)
			if err != nil {
				converted, err = c.castEach(r, columns[r.column], batch)
			}
			if err != nil {
				return err
			}
			batch.Columns[r.field] = converted
		}
	}
	return c.into.Emit(batch)
}

// castEach moves the rows that do not convert to the batch's bad records.
func (c *converter) castEach(r route, column *vector.Vector, batch *record.Batch) (*vector.Vector, error) {
	field := c.into.Fields[r.field]
	converted, good, one := vector.New(field.Type, 0), []int32(nil), &vector.Vector{}
	for _, row := range batch.Good {
		converted.AppendNulls(int(row) - converted.Len)
		one.Slice(column, int(row), 1)
		value, err := r.cast.Cast(one, 1)
		if err == nil {
			converted.AppendRow(value, 0)
			good = append(good, row)
			continue
		}
		bad := batch.Blame(row, record.Failed, fmt.Sprintf("the field %s: %v", names.Quote(field.Name), err))
		if err := c.into.Judge(bad); err != nil {
			return nil, err
		}
		batch.Bad = append(batch.Bad, bad)
	}
	converted.AppendNulls(column.Len - converted.Len)
	batch.Good = good
	return converted, nil
}

func (c *converter) asJSON(columns []*vector.Vector, row int32) []byte {
	value := vector.Value{Type: vector.StructOf()}
	for i, column := range columns {
		if column != nil {
			value.Type.Fields, value.Items = append(value.Type.Fields, c.from[i]), append(value.Items, column.Value(int(row)))
		}
	}
	return jsontext.Append(nil, value, c.into.Env.Location())
}
