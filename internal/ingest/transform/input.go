package transform

import (
	"context"
	"slices"

	"flightd/internal/engine"
	"flightd/internal/ingest/record"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/scan/inmemory"
	"flightd/internal/vector"
)

// numberName is a hidden field of the input: a record's row in its batch.
const numberName = "__record__"

// input is the table __input__. Its rows come from the Supply of each run.
type input struct {
	fields []vector.Field
	rows   float64
}

func newInput(fields []vector.Field, rows float64) *input {
	return &input{append(slices.Clip(fields), vector.Field{Name: numberName, Type: vector.Int32}), rows}
}

func (*input) Name() []string             { return []string{engine.DefaultSchema, engine.InputName} }
func (i *input) Fields() []vector.Field   { return i.fields }
func (i *input) Rows() float64            { return i.rows }
func (*input) Estimate(int) plan.Estimate { return plan.Estimate{} }
func (i *input) Hidden(field int) bool    { return field == i.numberField() }
func (i *input) numberField() int         { return len(i.fields) - 1 }

// need returns what a rewritten plan uses of the records.
func (i *input) need(query *plan.Query) *record.Need {
	need := &record.Need{Fields: map[string]*record.Need{}}
	plan.Walk(query.Node, func(node plan.Node) {
		read, ok := node.(*plan.Read)
		if !ok || read.Table != plan.Table(i) {
			return
		}
		for _, column := range read.Columns {
			field, paths := i.fields[column.Field], column.Subfields
			if paths == nil {
				paths = []plan.Path{nil}
			}
			for _, path := range paths {
				need.Fields[field.Name] = need.Fields[field.Name].Add(field.Type, path)
			}
		}
	})
	return need
}

// Supply is the records of one run. A plan may read them more than once.
type Supply interface {
	// Start begins a reading, and ends the one before.
	Start()
	// Next returns nil after the last morsel. Calls do not overlap.
	Next(context.Context) (scan.Morsel, error)
	// NewDecoder returns a decoder for one lane.
	NewDecoder() Decoder
}

// Decoder passes the good rows of a morsel to emit.
type Decoder func(ctx context.Context, morsel scan.Morsel, emit func(columns []*vector.Vector, rows []int32) error) error

type supplyKey struct{}

func (i *input) Scan(ctx context.Context, request scan.Request) (scan.Source, error) {
	supply := ctx.Value(supplyKey{}).(Supply)
	supply.Start()
	return &source{supply, i, request}, nil
}

type source struct {
	Supply
	input   *input
	request scan.Request
}

func (s *source) NewLane(scan.Waiter) scan.Lane { return &lane{source: s, decode: s.NewDecoder()} }
func (*source) Close()                          {}

type lane struct {
	*source
	decode  Decoder
	scanner *inmemory.Scanner
	columns []*vector.Vector
	numbers vector.Vector
}

func (l *lane) Read(ctx context.Context, morsel scan.Morsel, emit func(*vector.Batch) error) (err error) {
	if l.scanner == nil {
		if l.scanner, err = inmemory.NewScanner(l.input.fields, l.request); err != nil {
			return err
		}
	}
	return l.decode(ctx, morsel, func(columns []*vector.Vector, rows []int32) error {
		if len(rows) == 0 {
			return nil
		}
		l.numbers.Type, l.numbers.Len = vector.Int32, int(rows[len(rows)-1])+1
		l.numbers.Data = vector.Reinterpret[byte](vector.Rows(l.numbers.Len))
		l.columns = append(append(l.columns[:0], columns...), &l.numbers)
		return l.scanner.Scan(l.columns, rows, emit)
	})
}

// oneBatch supplies some rows of a batch.
type oneBatch struct {
	columns []*vector.Vector
	rows    []int32
	isTaken bool
}

func (b *oneBatch) Start() { b.isTaken = false }

func (b *oneBatch) Next(context.Context) (scan.Morsel, error) {
	if b.isTaken {
		return nil, nil
	}
	b.isTaken = true
	return b, nil
}

func (b *oneBatch) NewDecoder() Decoder {
	return func(_ context.Context, _ scan.Morsel, emit func([]*vector.Vector, []int32) error) error {
		return emit(b.columns, b.rows)
	}
}
