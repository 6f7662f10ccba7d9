package paimon

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/names"
	"flightd/internal/vector"
)

// schema is a schema file.
type schema struct {
	JSONFields    []jsonField       `json:"fields"`
	PartitionKeys []string          `json:"partitionKeys"`
	PrimaryKeys   []string          `json:"primaryKeys"`
	Options       map[string]string `json:"options"`

	fields []field
}

type jsonField struct {
	ID   int32           `json:"id"`
	Name string          `json:"name"`
	Type json.RawMessage `json:"type"`
}

// jsonType is a nested type. A primitive is a JSON string.
type jsonType struct {
	Type    string          `json:"type"`
	Fields  []jsonField     `json:"fields"`
	Element json.RawMessage `json:"element"`
	Key     json.RawMessage `json:"key"`
	Value   json.RawMessage `json:"value"`
}

// field is a column or a part of one. The parts of a list or map all have id 0.
type field struct {
	vector.Field
	id       int32
	length   int  // the digits of a time's fraction, or the most characters or bytes; 0 if unbounded
	isPadded bool // to its length, as CHAR and BINARY are
	children []field
}

type option struct{ key, feature string }

// refusedOptions turn on features under which a table is more than its files' rows.
var refusedOptions = []option{
	{"deletion-vectors.enabled", "deletion vectors"},
	{"data-evolution.enabled", "data evolution"},
}

// branchOptions make a table read other branches too. They leave no trace in its
// files, so they count only in the schema that it is read in.
var branchOptions = []option{
	{"chain-table.enabled", "chained branches"},
	{"scan.fallback-branch", "a fallback branch"},
	{"scan.primary-branch", "a primary branch"},
}

func (s *schema) refuse(options []option) error {
	for _, option := range options {
		if value := s.Options[option.key]; value != "" && !strings.EqualFold(value, "false") {
			return fault.Unsupportedf("Paimon tables with %s (%s)", option.feature, option.key)
		}
	}
	return nil
}

func (s *schema) check() error {
	if len(s.PrimaryKeys) > 0 {
		return fault.Unsupportedf("Paimon tables with primary keys")
	}
	if kind := strings.ToLower(cmp.Or(s.Options["type"], "table")); kind != "table" && kind != "materialized-table" {
		return fault.Unsupportedf("Paimon tables of type %q", kind)
	}
	return s.refuse(refusedOptions)
}

func parseFields(from []jsonField, depth int) ([]field, error) {
	if depth > table.MaxNesting {
		return nil, fault.Errorf(fault.Exhausted, "types nest more than %d deep", table.MaxNesting)
	}
	fields := make([]field, len(from))
	for i, each := range from {
		var err error
		if fields[i], err = parseType(each.Type, depth); err != nil {
			return nil, fmt.Errorf("column %s: %w", names.Quote(each.Name), err)
		}
		fields[i].Name, fields[i].id = each.Name, each.ID
	}
	return fields, nil
}

func parseType(text json.RawMessage, depth int) (f field, err error) {
	var t jsonType
	if json.Unmarshal(text, &t.Type) != nil {
		if err := json.Unmarshal(text, &t); err != nil {
			return f, fault.Corruptf("%w", err)
		}
	}
	spelling := typeSpelling.FindStringSubmatch(strings.ToUpper(t.Type))
	kind := vector.KindMap
	switch spelling[1] {
	case "ROW":
		kind = vector.KindStruct
	case "ARRAY":
		kind, t.Fields = vector.KindList, []jsonField{{Name: "element", Type: t.Element}}
	case "MAP":
		t.Fields = []jsonField{{Name: "key", Type: t.Key}, {Name: "value", Type: t.Value}}
	case "MULTISET":
		t.Fields = []jsonField{{Name: "key", Type: t.Element}, {Name: "value", Type: json.RawMessage(`"INT"`)}}
	default:
		return primitive(spelling)
	}
	f.children, err = parseFields(t.Fields, depth+1)
	f.Type = &vector.Type{Kind: kind, Fields: plainFields(f.children)}
	return f, err
}

func plainFields(fields []field) []vector.Field {
	plain := make([]vector.Field, len(fields))
	for i, f := range fields {
		plain[i] = f.Field
	}
	return plain
}

// typeSpelling splits any text into a name and up to two parameters.
var typeSpelling = regexp.MustCompile(`^\s*(\w*)\s*(?:\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\))?.*`)

var primitives = map[string]*vector.Type{
	"BOOLEAN": vector.Bool, "TINYINT": vector.Int8, "SMALLINT": vector.Int16, "INT": vector.Int32, "INTEGER": vector.Int32,
	"BIGINT": vector.Int64, "FLOAT": vector.Float32, "DOUBLE": vector.Float64, "DATE": vector.Date, "TIME": vector.Time,
	"STRING": vector.Text, "VARCHAR": vector.Text, "CHAR": vector.Text,
	"BYTES": vector.Blob, "VARBINARY": vector.Blob, "BINARY": vector.Blob, "VARIANT": vector.Variant,
}

func primitive(spelling []string) (f field, _ error) {
	whole, name, first, second := spelling[0], spelling[1], spelling[2], spelling[3]
	f.length, _ = strconv.Atoi(first)
	switch name {
	case "DECIMAL", "NUMERIC":
		f.Type = table.DecimalType(fmt.Sprintf("decimal(%s,%s)", cmp.Or(first, "10"), cmp.Or(second, "0")))
	case "TIMESTAMP", "TIMESTAMP_LTZ", "TIMESTAMP_WITH_LOCAL_TIME_ZONE":
		f.Type = vector.TimestampOf(vector.Micro, name != "TIMESTAMP" || strings.Contains(whole, "LOCAL"))
		if first == "" {
			f.length = int(vector.Micro)
		} else if f.length > int(vector.Micro) {
			f.Type.Unit, f.length = vector.Nano, min(f.length, int(vector.Nano))
		}
	default:
		f.Type, f.isPadded = primitives[name], name == "CHAR" || name == "BINARY"
	}
	if f.Type == nil {
		return f, fault.Unsupportedf("the Paimon type %q", whole)
	}
	return f, nil
}
