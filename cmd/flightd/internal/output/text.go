package output

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"flightd/internal/vector"
	"flightd/internal/vector/arrowconv"
)

// lineEncoder writes one line for each row.
type lineEncoder struct {
	to        io.Writer
	appendRow func(line []byte, row []vector.Value) []byte
	line      []byte
}

func (e *lineEncoder) Write(record arrow.RecordBatch) error {
	return arrowconv.EachRow(record, e.writeRow)
}

func (e *lineEncoder) writeRow(row []vector.Value) error {
	e.line = append(e.appendRow(e.line[:0], row), '\n')
	_, err := e.to.Write(e.line)
	return err
}

func (e *lineEncoder) Close() error { return nil }

func openCSV(to io.Writer, schema *arrow.Schema) (encoder, error) {
	header := make([]vector.Value, schema.NumFields())
	for i, field := range schema.Fields() {
		header[i] = vector.TextValue(field.Name)
	}
	e := &lineEncoder{to: to, appendRow: appendCSV}
	return e, e.writeRow(header)
}

// appendCSV writes NULL as nothing and empty text as "", which encoding/csv
// cannot tell apart.
func appendCSV(line []byte, row []vector.Value) []byte {
	for i, value := range row {
		if i > 0 {
			line = append(line, ',')
		}
		if value.Null {
			continue
		}
		start := len(line)
		line = value.AppendText(line, time.UTC)
		if cell := line[start:]; len(cell) == 0 || bytes.ContainsAny(cell, "\",\r\n") {
			cell = bytes.ReplaceAll(cell, []byte(`"`), []byte(`""`))
			line = append(append(append(line[:start], '"'), cell...), '"')
		}
	}
	return line
}

func openJSON(to io.Writer, schema *arrow.Schema) (encoder, error) {
	// An object cannot hold two columns of one name, so later ones are numbered.
	object, taken := vector.StructOf(), map[string]bool{}
	for _, field := range schema.Fields() {
		name := field.Name
		for n := 1; taken[name]; n++ {
			name = field.Name + "_" + strconv.Itoa(n)
		}
		taken[name] = true
		object.Fields = append(object.Fields, vector.Field{Name: name})
	}
	return &lineEncoder{to: to, appendRow: func(line []byte, row []vector.Value) []byte {
		return appendJSON(line, vector.Value{Type: object, Items: row})
	}}, nil
}

// appendJSON writes what JSON has no type for, such as a date or NaN, as its text.
func appendJSON(line []byte, value vector.Value) []byte {
	switch t := value.Type; {
	case value.Null:
		return append(line, "null"...)
	case t.IsNested():
		return appendNestedJSON(line, value)
	case t.Kind == vector.KindDecimal && t.Scale == t.Precision:
		// SQL prints such a number without the zero before its point.
		value = vector.DecimalValue(vector.DecimalOf(t.Precision+1, t.Scale), value.Unscaled())
		return value.AppendText(line, time.UTC)
	case t.Kind == vector.KindBool || t.IsNumber() && !math.IsNaN(value.Float) && !math.IsInf(value.Float, 0):
		return value.AppendText(line, time.UTC)
	case t.Kind == vector.KindText:
		return appendJSONString(line, value.Bytes)
	}
	return appendJSONString(line, value.String())
}

func appendNestedJSON(line []byte, value vector.Value) []byte {
	kind, brackets := value.Type.Kind, "{}"
	if kind == vector.KindList {
		brackets = "[]"
	}
	line = append(line, brackets[0])
	for i, item := range value.Items {
		if kind == vector.KindMap && i%2 == 0 {
			continue
		}
		if i > 1 || i == 1 && kind != vector.KindMap {
			line = append(line, ',')
		}
		switch kind {
		case vector.KindMap:
			line = append(appendJSONString(line, value.Items[i-1].String()), ':')
		case vector.KindStruct:
			line = append(appendJSONString(line, value.Type.Fields[i].Name), ':')
		}
		line = appendJSON(line, item)
	}
	return append(line, brackets[1])
}

func appendJSONString(line []byte, text string) []byte {
	buffer := bytes.NewBuffer(line)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // text into memory cannot fail
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}
