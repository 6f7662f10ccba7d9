package iceberg

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/names"
	"flightd/internal/vector"
)

var primitives = map[string]*vector.Type{
	"unknown": vector.Null, "boolean": vector.Bool, "int": vector.Int32, "long": vector.Int64,
	"float": vector.Float32, "double": vector.Float64, "string": vector.Text, "binary": vector.Blob, "uuid": vector.UUID,
	"variant": vector.Variant,
	"date":    vector.Date, "time": vector.Time, "timestamp": vector.Timestamp, "timestamptz": vector.TimestampTZ,
	"timestamp_ns": vector.TimestampOf(vector.Nano, false), "timestamptz_ns": vector.TimestampOf(vector.Nano, true),
}

type jsonSchema struct {
	ID     int         `json:"schema-id"`
	Fields []jsonField `json:"fields"`
}

type jsonField struct {
	ID      int32           `json:"id"`
	Name    string          `json:"name"`
	Type    json.RawMessage `json:"type"`
	Default json.RawMessage `json:"initial-default"`
}

// jsonType is a nested type. A primitive is a JSON string.
type jsonType struct {
	Type      string          `json:"type"`
	Fields    []jsonField     `json:"fields"`
	ElementID int32           `json:"element-id"`
	Element   json.RawMessage `json:"element"`
	KeyID     int32           `json:"key-id"`
	Key       json.RawMessage `json:"key"`
	ValueID   int32           `json:"value-id"`
	Value     json.RawMessage `json:"value"`
}

// mappedName gives the names by which files without ids know a field.
type mappedName struct {
	ID     *int32       `json:"field-id"` // nil if the table lacks the field
	Names  []string     `json:"names"`
	Fields []mappedName `json:"fields"`
}

const (
	nameMappingProperty = "schema.name-mapping.default"
	// unmapped is a name that no file has. An empty one would stand for the table's.
	unmapped = "\x00"
)

// schema is a table's columns, and the leaves that statistics and partitions name by id.
type schema struct {
	source  string // the JSON that it was made from
	columns []table.Column
	layout  *table.Layout
	leaves  map[int32]leaf
}

type leaf struct {
	table.Leaf
	slot table.Slot
	path []*table.Column
}

func sourceOf(s *jsonSchema, m *metadata) string {
	text, _ := json.Marshal(s) // it was decoded from JSON
	return string(text) + m.Properties[nameMappingProperty]
}

func newSchema(from *jsonSchema, m *metadata) (*schema, error) {
	p := &schemaParser{aliases: map[int32][]string{}}
	if text := m.Properties[nameMappingProperty]; text != "" {
		var mapping []mappedName
		if err := json.Unmarshal([]byte(text), &mapping); err != nil {
			return nil, fault.Corruptf("its property %s: %w", nameMappingProperty, err)
		}
		p.isMapped = true
		p.addAliases(mapping)
	}
	columns, err := p.parseFields(from.Fields, 0)
	if err != nil {
		return nil, fmt.Errorf("its schema %d: %w", from.ID, err)
	}
	s := &schema{source: sourceOf(from, m), columns: columns, leaves: map[int32]leaf{}}
	s.layout = &table.Layout{Mapping: table.Mappings(columns), Slots: map[table.Leaf]table.Slot{}}
	for each, path := range table.Leaves(columns) {
		column := path[len(path)-1]
		slot := table.Slot{Index: len(s.layout.Slots), Type: column.Type}
		s.layout.Slots[each], s.leaves[column.Found.ID] = slot, leaf{each, slot, append([]*table.Column(nil), path...)}
	}
	return s, nil
}

type schemaParser struct {
	aliases  map[int32][]string
	isMapped bool
	values   table.Parser
}

func (p *schemaParser) addAliases(mapping []mappedName) {
	for _, each := range mapping {
		if each.ID != nil {
			p.aliases[*each.ID] = each.Names
		}
		p.addAliases(each.Fields)
	}
}

func (p *schemaParser) parseFields(fields []jsonField, depth int) ([]table.Column, error) {
	if depth > table.MaxNesting {
		return nil, fault.Errorf(fault.Exhausted, "types nest more than %d deep", table.MaxNesting)
	}
	columns := make([]table.Column, len(fields))
	for i, field := range fields {
		column, err := p.parseType(field.Type, depth)
		if err == nil {
			column.Found.Default, err = p.parseDefault(field.Default, column.Type)
		}
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", names.Quote(field.Name), err)
		}
		column.Name, column.Found.ID, column.Found.HasID = field.Name, field.ID, true
		if aliases := p.aliases[field.ID]; len(aliases) > 0 {
			column.Found.Name, column.Found.Aliases = aliases[0], aliases[1:]
		} else if p.isMapped {
			column.Found.Name = unmapped
		}
		column.Found.Missing = column.Type.Kind == vector.KindNull // whatever a file has stored
		columns[i] = column
	}
	return columns, nil
}

func (p *schemaParser) parseType(text json.RawMessage, depth int) (table.Column, error) {
	var t jsonType
	if json.Unmarshal(text, &t.Type) == nil {
		return primitive(t.Type)
	}
	if err := json.Unmarshal(text, &t); err != nil {
		return table.Column{}, fault.Corruptf("%w", err)
	}
	kind := vector.KindStruct
	switch t.Type {
	case "struct":
	case "list":
		kind, t.Fields = vector.KindList, []jsonField{{ID: t.ElementID, Name: "element", Type: t.Element}}
	case "map":
		kind, t.Fields = vector.KindMap, []jsonField{{ID: t.KeyID, Name: "key", Type: t.Key}, {ID: t.ValueID, Name: "value", Type: t.Value}}
	default:
		return primitive(t.Type)
	}
	children, err := p.parseFields(t.Fields, depth+1)
	if err != nil {
		return table.Column{}, err
	}
	return table.Nest(kind, children...), nil
}

func primitive(name string) (table.Column, error) {
	t := primitives[name]
	if strings.HasPrefix(name, "fixed[") {
		t = vector.Blob
	} else if t == nil {
		t = table.DecimalType(name)
	}
	if t == nil {
		return table.Column{}, fault.Unsupportedf("the Iceberg type %q", name)
	}
	return table.Column{Type: t}, nil
}

// parseDefault reads the value that a column has in the files that are older than it.
func (p *schemaParser) parseDefault(raw json.RawMessage, t *vector.Type) (vector.Value, error) {
	text := string(raw)
	switch {
	case text == "" || text == "null":
		return vector.Value{}, nil
	case t.IsNested():
		return vector.Value{}, fault.Unsupportedf("an Iceberg initial-default of a nested type")
	}
	_ = json.Unmarshal(raw, &text) // a number or a boolean is its own text
	if t.Kind == vector.KindBlob {
		data, err := hex.DecodeString(text)
		if err != nil {
			return vector.Value{}, fault.Corruptf("its initial-default: %w", err)
		}
		text = string(data)
	}
	return p.values.Parse(text, t)
}
