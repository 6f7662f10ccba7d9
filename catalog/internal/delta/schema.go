package delta

import (
	"encoding/json"
	"fmt"
	"strings"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/names"
	"flightd/internal/vector"
)

var primitives = map[string]*vector.Type{
	"boolean": vector.Bool, "byte": vector.Int8, "short": vector.Int16, "integer": vector.Int32, "long": vector.Int64,
	"float": vector.Float32, "double": vector.Float64, "string": vector.Text, "binary": vector.Blob, "void": vector.Null,
	"variant": vector.Variant,
	"date":    vector.Date, "timestamp": vector.TimestampTZ, "timestamp_ntz": vector.Timestamp, "decimal": vector.DecimalOf(10, 0),
}

// jsonType is a nested type. A primitive is a JSON string.
type jsonType struct {
	Type    string          `json:"type"`
	Fields  []jsonField     `json:"fields"`
	Element json.RawMessage `json:"elementType"`
	Key     json.RawMessage `json:"keyType"`
	Value   json.RawMessage `json:"valueType"`
	Stored  json.RawMessage `json:"sqlType"` // of a user-defined type
}

type jsonField struct {
	Name     string          `json:"name"`
	Type     json.RawMessage `json:"type"`
	Metadata struct {
		ID           *int32          `json:"delta.columnMapping.id"`
		PhysicalName string          `json:"delta.columnMapping.physicalName"`
		TypeChanges  json.RawMessage `json:"delta.typeChanges"`
	} `json:"metadata"`
}

// schema is what one metadata action makes of a table's files.
type schema struct {
	columns     []table.Column
	layout      *table.Layout
	partitioned []int // the fields that partition values give
	measured    []measuredLeaf
	mode        string // of column mapping
	// wasWidened is set if some column's files, and their statistics, have a narrower type.
	wasWidened bool
	mayWiden   bool // by the protocol

	parser     table.Parser
	partitions map[string]*table.Partition
}

func newSchema(m *metadata, p *protocol) (*schema, error) {
	s := &schema{partitions: map[string]*table.Partition{}, mayWiden: p.widensTypes()}
	if p.mapsColumns() {
		s.mode = m.Configuration["delta.columnMapping.mode"]
	}
	switch {
	case m.Format.Provider != "parquet" && m.Format.Provider != "":
		return nil, fault.Unsupportedf("Delta tables of %s files", m.Format.Provider)
	case s.mode == "none":
		s.mode = ""
	case s.mode != "" && s.mode != "name" && s.mode != "id":
		return nil, fault.Unsupportedf("the Delta column mapping mode %q", s.mode)
	}
	top, err := s.parseType(json.RawMessage(m.Schema), 0)
	if err != nil {
		return nil, fmt.Errorf("its schema: %w", err)
	} else if top.Type.Kind != vector.KindStruct {
		return nil, fault.Corruptf("its schema is no struct")
	}
	s.columns = top.Children
	for _, name := range m.PartitionColumns {
		field := vector.FindField(top.Type.Fields, name)
		if field < 0 || s.columns[field].Type.IsNested() {
			return nil, fault.Corruptf("its partition column %s is no plain column of its schema", names.Quote(name))
		}
		s.partitioned = append(s.partitioned, field)
	}
	s.layout = &table.Layout{Mapping: table.Mappings(s.columns), Slots: s.measure()}
	return s, nil
}

func (s *schema) parseType(text json.RawMessage, depth int) (table.Column, error) {
	var name string
	var nested jsonType
	switch {
	case depth > table.MaxNesting:
		return table.Column{}, fault.Errorf(fault.Exhausted, "types nest more than %d deep", table.MaxNesting)
	case json.Unmarshal(text, &name) == nil:
		return primitive(name)
	}
	if err := json.Unmarshal(text, &nested); err != nil {
		return table.Column{}, fault.Corruptf("%w", err)
	}
	switch nested.Type {
	case "struct":
		return s.parseStruct(nested.Fields, depth)
	case "array":
		element, err := s.parseType(nested.Element, depth+1)
		return table.Nest(vector.KindList, element), err
	case "map":
		key, err := s.parseType(nested.Key, depth+1)
		if err != nil {
			return key, err
		}
		value, err := s.parseType(nested.Value, depth+1)
		return table.Nest(vector.KindMap, key, value), err
	case "udt":
		return s.parseType(nested.Stored, depth+1)
	}
	return primitive(nested.Type)
}

func primitive(name string) (table.Column, error) {
	t := primitives[name]
	if t == nil {
		t = table.DecimalType(name)
	}
	if t == nil {
		return table.Column{}, fault.Unsupportedf("the Delta type %q", name)
	}
	return table.Column{Type: t}, nil
}

func (s *schema) parseStruct(fields []jsonField, depth int) (table.Column, error) {
	columns := make([]table.Column, len(fields))
	for i, field := range fields {
		column, err := s.parseType(field.Type, depth+1)
		if err == nil && s.mayWiden && field.Metadata.TypeChanges != nil {
			err = checkTypeChanges(field.Metadata.TypeChanges)
		}
		if err != nil {
			return column, fmt.Errorf("column %s: %w", names.Quote(field.Name), err)
		}
		column.Name, column.Found.Name = field.Name, field.Name
		if s.mode != "" {
			if column.Found.Name = field.Metadata.PhysicalName; column.Found.Name == "" || field.Metadata.ID == nil {
				return column, fault.Corruptf("column %s lacks its physical name or its id", names.Quote(field.Name))
			}
			column.Found.ID, column.Found.HasID = *field.Metadata.ID, s.mode == "id"
		}
		s.wasWidened = s.wasWidened || field.Metadata.TypeChanges != nil
		columns[i] = column
	}
	return table.Nest(vector.KindStruct, columns...), nil
}

// partitionOf returns one partition for all files with the same values.
func (s *schema) partitionOf(values map[string]string) (*table.Partition, error) {
	texts := make([]string, len(s.partitioned))
	for i, field := range s.partitioned {
		texts[i] = lookUp(values, s.columns[field].Found.Name)
	}
	key := fmt.Sprintf("%q", texts)
	if known := s.partitions[key]; known != nil {
		return known, nil
	}
	partition := &table.Partition{}
	for i, field := range s.partitioned {
		column := &s.columns[field]
		value := vector.NullValue(column.Type)
		if texts[i] != "" {
			if column.Type.Kind == vector.KindDate || column.Type.Kind == vector.KindTimestamp {
				texts[i] = strings.TrimPrefix(texts[i], "+") // Java's sign on a year after 9999
			}
			var err error
			if value, err = s.parser.Parse(texts[i], column.Type); err != nil {
				return nil, fault.Corruptf("partition column %s: %w", names.Quote(column.Name), err)
			}
		}
		partition.Constants = append(partition.Constants, table.Constant{Field: field, Value: value})
	}
	s.partitions[key] = partition
	return partition, nil
}

// lookUp ignores case if it must, as Delta's names do.
func lookUp(values map[string]string, name string) string {
	if text, ok := values[name]; ok {
		return text
	}
	for key, text := range values {
		if strings.EqualFold(key, name) {
			return text
		}
	}
	return ""
}
