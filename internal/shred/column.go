package shred

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"flightd/internal/fault"
	"flightd/internal/function/jsontext"
	"flightd/internal/names"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// column is a field of the source that is to be shredded.
type column struct {
	field      int
	name       string
	from, into *vector.Type // into is a map with text keys
}

// findColumns checks that each name is that of a column which can be shredded.
func findColumns(fields []vector.Field, wanted []string) ([]column, error) {
	if len(wanted) == 0 {
		return nil, fault.Invalidf("name a column to shred, with --column")
	}
	var columns []column
	for _, name := range wanted {
		at := vector.FindField(fields, name)
		if at < 0 {
			return nil, fault.Invalidf("there is no column %q%s", name, names.Hint(name, fieldNames(fields)))
		}
		c := column{field: at, name: fields[at].Name, from: fields[at].Type, into: MapType(fields[at].Type)}
		if c.into == nil {
			return nil, fault.Invalidf("column %q is %s, which cannot be shredded: it must be a map with text keys, "+
				"a list of structs with a text key and a value, or text that holds JSON objects", c.name, c.from)
		}
		columns = append(columns, c)
	}
	slices.SortFunc(columns, func(a, b column) int { return a.field - b.field })
	return slices.CompactFunc(columns, func(a, b column) bool { return a.field == b.field }), nil
}

func fieldNames(fields []vector.Field) []string {
	all := make([]string, len(fields))
	for i, field := range fields {
		all[i] = field.Name
	}
	return all
}

// MapType returns the map that a column of some type becomes, or nil if it cannot be shredded.
func MapType(t *vector.Type) *vector.Type {
	switch {
	case t.Kind == vector.KindText:
		return vector.MapOf(vector.Text, vector.Text)
	case t.Kind == vector.KindMap && t.Key().Kind == vector.KindText:
		return vector.MapOf(vector.Text, t.Element())
	case t.Kind == vector.KindList:
		if _, value, ok := EntryFields(t.Element()); ok {
			return vector.MapOf(vector.Text, t.Element().Fields[value].Type)
		}
	}
	return nil
}

// EntryFields returns which fields of a struct are a text key and its value, if it has just those.
func EntryFields(t *vector.Type) (key, value int, ok bool) {
	value = vector.FindField(t.Fields, "value")
	if t.Kind != vector.KindStruct || len(t.Fields) != 2 || value < 0 {
		return 0, 0, false
	}
	other := t.Fields[1-value]
	isKey := strings.EqualFold(other.Name, "key") || strings.EqualFold(other.Name, "name")
	return 1 - value, value, isKey && other.Type.Kind == vector.KindText
}

// keysOnly asks a scan for no more of the column than its keys need.
func (c column) keysOnly() scan.Column {
	wanted := scan.Column{Field: c.field, Type: c.from}
	switch c.from.Kind {
	case vector.KindMap:
		wanted.Subfields = []plan.Path{{{Kind: plan.KeysStep}}}
	case vector.KindList:
		key, _, _ := EntryFields(c.from.Element())
		wanted.Subfields = []plan.Path{{{Kind: plan.EveryStep}, {Kind: plan.FieldStep, Field: c.from.Element().Fields[key].Name}}}
	}
	return wanted
}

// rowError is a value that is no map, in a row of a batch.
type rowError struct {
	row    int
	column string
	cause  string
}

func (e *rowError) Error() string { return fmt.Sprintf("column %q: %s", e.column, e.cause) }

// converter presents a column's values as flat maps whose keys are not NULL.
type converter struct {
	column
	rows, entries, maps vector.Vector
}

// convert returns a vector that is valid until the next call, and as long as v.
func (c *converter) convert(v *vector.Vector) (*vector.Vector, error) {
	if c.from.Kind == vector.KindText {
		return &c.maps, c.parseObjects(v)
	}
	if v = v.Flatten(&c.rows); c.from.Kind == vector.KindMap {
		return v, nil
	}
	entries := v.Children[0].Flatten(&c.entries)
	key, value, _ := EntryFields(c.from.Element())
	c.maps.Alias(v)
	c.maps.Type, c.maps.Children = c.into, []*vector.Vector{entries.Children[key], entries.Children[value]}
	if !entries.MayHaveNulls() && !entries.Children[key].MayHaveNulls() {
		return &c.maps, nil
	}
	for row, span := range vector.Values[vector.Span](v) {
		for at := int(span.Offset); !v.IsNull(row) && at < int(span.End()); at++ {
			if entries.IsNull(at) || entries.Children[key].IsNull(at) {
				return nil, &rowError{row, c.name, "an entry has no key, which a map cannot hold"}
			}
		}
	}
	return &c.maps, nil
}

// parseObjects gives each member the text that ->> gives it.
func (c *converter) parseObjects(v *vector.Vector) error {
	c.maps.Reset(c.into, v.Len)
	spans, keys, values := vector.Values[vector.Span](&c.maps), c.maps.Children[0], c.maps.Children[1]
	for row := range spans {
		document := jsontext.Null
		if !v.IsNull(row) {
			text := v.Bytes(row)
			var err error
			if document, err = jsontext.Parse(unsafe.String(unsafe.SliceData(text), len(text))); err != nil || document != jsontext.Null && !document.IsObject() {
				return &rowError{row, c.name, fmt.Sprintf("%.60q is not a JSON object", text)}
			}
		}
		if document == jsontext.Null {
			c.maps.SetNull(row)
		}
		first := keys.Len
		for key, value := range document.Items() {
			if appendText(keys, key); value == jsontext.Null {
				values.AppendNulls(1)
			} else {
				appendText(values, value)
			}
		}
		spans[row] = vector.Span{Offset: int32(first), Len: int32(keys.Len - first)}
	}
	return nil
}

func appendText(v *vector.Vector, value jsontext.Value) {
	text := value.Text()
	v.AppendBytes(unsafe.Slice(unsafe.StringData(text), len(text)))
}
