package format_test

import (
	"bytes"
	"context"
	"fmt"
	"testing"

	"flightd/internal/fault"
	"flightd/internal/function/jsontext"
	"flightd/internal/ingest/format"
	"flightd/internal/ingest/infer"
	"flightd/internal/ingest/record"
	"flightd/internal/memory"
	"flightd/internal/sql/typename"
	"flightd/internal/vector"
)

// reading is one way to decode an input.
type reading struct {
	format     *format.Format
	schema     string // empty takes it from all of the data
	need       func(fields []vector.Field) *record.Need
	options    record.Options
	chunkBytes int
	split      func(record.Options) (record.Splitter, error) // in place of the format's
}

// outcome has each row as JSON, and each bad record as its number and reason.
type outcome struct {
	schema    string
	rows, bad []string
	flaws     record.Flaw
	err       error
}

func (r reading) chunks(t testing.TB, input []byte) (chunks []record.Chunk, err error) {
	r.options.Memory, r.options.Notice = memory.NewPool(256<<20).NewAccount(), func(string, ...any) {}
	var splitter record.Splitter
	if r.split == nil {
		splitter = r.format.Split("input", bytes.NewReader(input), r.options)
	} else if splitter, err = r.split(r.options); err != nil {
		return nil, err
	}
	for {
		chunk, err := splitter.Next(t.Context(), max(r.chunkBytes, record.Padding+1))
		if chunk == nil || err != nil {
			return chunks, err
		}
		chunks = append(chunks, chunk)
	}
}

func (r reading) of(t testing.TB, input string) (o outcome) {
	t.Helper()
	defer func() {
		if o.err != nil && fault.KindOf(o.err) == fault.Internal {
			t.Fatalf("an error without a kind: %v", o.err)
		}
	}()
	if r.chunkBytes == 0 {
		r.chunkBytes = 1 << 16
	}
	shape := record.Shape{Need: record.Everything, KeepsGoing: true}
	if r.schema != "" {
		shape.Fields = parseFields(t, r.schema)
	}
	for _, field := range shape.Fields {
		r.options.Names = append(r.options.Names, field.Name)
	}
	chunks, err := r.chunks(t, []byte(input))
	if err != nil {
		return outcome{err: err}
	}
	if r.schema == "" {
		if shape.Fields, err = surveyed(chunks); err != nil {
			return outcome{err: err}
		}
	}
	if o.schema = typename.FormatFields(shape.Fields, ", "); r.need != nil {
		shape.Need = r.need(shape.Fields)
	}
	o.decode(t.Context(), chunks, shape)
	return o
}

func surveyed(chunks []record.Chunk) ([]vector.Field, error) {
	records := infer.NewRecord()
	for _, chunk := range chunks {
		part := infer.NewRecord()
		chunk.Survey(part)
		records.Absorb(part)
	}
	return records.Fields(nil, nil)
}

// mostRows keeps fuzzing quick: a few bytes of Arrow can stand for millions of rows.
const mostRows = 1 << 18

func (o *outcome) decode(ctx context.Context, chunks []record.Chunk, shape record.Shape) {
	assembler := record.NewAssembler(shape)
	assembler.Emit = func(batch *record.Batch) error {
		if len(o.rows)+len(batch.Good) > mostRows {
			return fault.Errorf(fault.Exhausted, "more than %d rows", mostRows)
		}
		for _, row := range batch.Good {
			value := vector.Value{Type: vector.StructOf(shape.Fields...)}
			for i, column := range batch.Columns {
				if value.Items = append(value.Items, vector.NullValue(shape.Fields[i].Type)); column != nil {
					value.Items[i] = column.Value(int(row))
				}
			}
			o.rows = append(o.rows, string(jsontext.Append(nil, value, shape.Env.Location())))
		}
		for _, bad := range batch.Bad {
			o.bad, o.flaws = append(o.bad, fmt.Sprint(bad.Number, ": ", bad.Reason)), o.flaws|bad.Flaw
		}
		return nil
	}
	for i := 0; i < len(chunks) && o.err == nil; i++ {
		o.err = chunks[i].Decode(ctx, assembler)
		chunks[i].Release()
	}
}

func parseFields(t testing.TB, text string) []vector.Field {
	t.Helper()
	fields, err := typename.ParseFields(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return fields
}
