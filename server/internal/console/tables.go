package console

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"flightd/internal/engine"
	"flightd/internal/fault"
	"flightd/internal/inspect"
	"flightd/internal/vector"
	"flightd/internal/vector/arrowconv"
)

// A map shows so many keys, counted in so many of its first rows.
const (
	shownKeys   = 50
	sampledRows = 50_000
)

type tableName struct {
	Schema string `json:"schema"`
	Name   string `json:"name"`
}

// sql spells the name for a session with the given schema.
func (t tableName) sql(current string) string {
	if t.Schema == current {
		return engine.Identifier(t.Name)
	}
	return engine.Identifier(t.Schema) + "." + engine.Identifier(t.Name)
}

type table struct {
	tableName
	SQL  string `json:"sql"`
	View bool   `json:"view"`
}

func listTables(ctx context.Context, caller Caller, _ struct{}) ([]table, error) {
	e, request, err := caller.Engine()
	if err != nil {
		return nil, err
	}
	found, err := e.Tables(ctx, request)
	tables := make([]table, len(found))
	for i, each := range found {
		name := tableName{each.Schema, each.Name}
		tables[i] = table{name, name.sql(request.Settings["schema"]), each.IsView}
	}
	return tables, err
}

// part is a column, or a part of a nested one.
type part struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Step  string `json:"step"` // the SQL that leads to it from its parent
	Parts []part `json:"parts,omitempty"`
	Value *part  `json:"value,omitempty"` // under each key of a map
}

func listColumns(ctx context.Context, caller Caller, in tableName) ([]part, error) {
	e, request, err := caller.Engine()
	if err != nil {
		return nil, err
	}
	fields, err := e.Fields(ctx, request, engine.Table{Schema: in.Schema, Name: in.Name})
	columns := make([]part, len(fields))
	for i, field := range fields {
		columns[i] = partOf(field.Name, engine.Identifier(field.Name), field.Type)
	}
	return columns, err
}

func partOf(name, step string, t *vector.Type) part {
	p := part{Name: name, Type: briefType(t), Step: step}
	switch asMap := inspect.AsMap(t); {
	case asMap != nil:
		p.Value = new(partOf("", "", asMap.Element()))
	case t.Kind == vector.KindList && t.Element().IsNested():
		p.Parts = []part{partOf("[1]", "[1]", t.Element())}
	case t.Kind == vector.KindStruct:
		for _, field := range t.Fields {
			p.Parts = append(p.Parts, partOf(field.Name, "."+engine.Identifier(field.Name), field.Type))
		}
	}
	return p
}

// briefType leaves out the fields of structs, which the tree shows.
func briefType(t *vector.Type) string {
	switch t.Kind {
	case vector.KindStruct:
		return "STRUCT"
	case vector.KindList:
		return briefType(t.Element()) + "[]"
	case vector.KindMap:
		return fmt.Sprintf("MAP(%s, %s)", briefType(t.Key()), briefType(t.Element()))
	}
	return t.String()
}

type mapName struct {
	tableName
	Map string // an expression over the table's columns
}

type keys struct {
	Keys []key `json:"keys"`
	Rows int64 `json:"rows"`
	More bool  `json:"more"`
}

type key struct {
	Name  string  `json:"name"`
	Step  string  `json:"step"`
	Share float64 `json:"share"`
}

func frequentKeys(ctx context.Context, caller Caller, in mapName) (*keys, error) {
	query, values := queryAs(caller), fmt.Sprintf("(SELECT %s AS m FROM %s)", in.Map, in.sql(""))
	fields, _, err := query(ctx, "FROM "+values+" LIMIT 0")
	if err != nil {
		return nil, err
	}
	asMap := inspect.AsMap(fields[0].Type)
	if asMap == nil {
		return nil, fault.Invalidf("%s is not a map", in.Map)
	}
	counted, err := inspect.Keys(ctx, query, values, []string{"m"}, fields[0].Type, inspect.Options{Keys: shownKeys, Rows: sampledRows})
	if err != nil {
		return nil, err
	}
	found := &keys{Keys: []key{}, Rows: counted.Rows, More: counted.DistinctKeys > shownKeys}
	for _, each := range counted.Keys {
		literal := each.Key
		if !asMap.Key().IsInteger() {
			literal = engine.Literal(literal)
		}
		found.Keys = append(found.Keys, key{each.Key, "[" + literal + "]", min(1, float64(each.Count)/float64(counted.Rows))})
	}
	return found, nil
}

// queryAs runs the console's own small queries, which are not listed among the user's.
func queryAs(caller Caller) inspect.Query {
	return func(ctx context.Context, sql string) (fields []vector.Field, rows [][]vector.Value, err error) {
		e, request, err := caller.Engine()
		if err != nil {
			return nil, nil, err
		}
		request.SQL = sql
		statement, err := e.Prepare(ctx, request)
		if err != nil {
			return nil, nil, err
		}
		if fields, err = arrowconv.FieldsOf(statement.Schema); err != nil {
			return nil, nil, err
		}
		err = statement.Run(ctx, func(record arrow.RecordBatch) error {
			defer record.Release()
			return arrowconv.EachRow(record, func(row []vector.Value) error {
				rows = append(rows, slices.Clone(row))
				return nil
			})
		})
		return fields, rows, err
	}
}
