// Package transform runs a query over the records of an ingest.
package transform

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"flightd/internal/engine"
	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/ingest/record"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// MaxRowsPerRecord stops a product of arrays that has run away.
const MaxRowsPerRecord = 1_000_000

// Text is SQL or a Substrait plan. The zero value keeps the records as they are.
type Text struct {
	SQL  string
	Plan []byte
}

// IsGiven reports whether there is a transform.
func (t Text) IsGiven() bool { return t.SQL != "" || t.Plan != nil }

// Transform is a query that is ready to run, any number of times and concurrently.
type Transform struct {
	// Fields are those of the result.
	Fields []vector.Field
	// Need is what the query uses of the records.
	Need *record.Need
	// Across names an operator that looks at more than one record, if there is
	// one. Such a transform must see all records in one run.
	Across string

	statement *engine.Statement
}

// Emit takes a batch of the result. Calls may overlap.
type Emit = func(*vector.Batch, scan.Waiter) error

// The planner's guesses at the records of one batch, and of a whole input.
const batchRecords, allRecords = 1e4, 1e7

// Prepare binds a transform to records with the given fields.
func Prepare(ctx context.Context, e *engine.Engine, text Text, fields []vector.Field) (*Transform, error) {
	t, err := prepare(ctx, e, text, newInput(fields, batchRecords), traceRecords)
	if across, ok := errors.AsType[acrossRecords](err); ok {
		if t, err = prepare(ctx, e, text, newInput(fields, allRecords), nil); err == nil {
			t.Across = string(across)
		}
	} else if err == nil {
		t.Fields = t.Fields[:len(t.Fields)-1]
	}
	if err == nil && takesAnyField(ctx, e, text, fields) {
		t.Need = record.Everything
	}
	return t, err
}

func prepare(ctx context.Context, e *engine.Engine, text Text, in *input, rewrite func(*input, *plan.Query) error) (*Transform, error) {
	var query *plan.Query
	statement, err := e.Prepare(ctx, engine.Request{
		SQL: cmp.Or(text.SQL, "SELECT * FROM "+engine.InputName), Plan: text.Plan, Input: in,
		MayWrite: true, // so that what is no query gets the message below; it never runs
		Rewrite: func(bound *plan.Query) error {
			if query = bound; rewrite == nil {
				return nil
			}
			return rewrite(in, bound)
		},
	})
	switch {
	case err != nil:
		return nil, err
	case query == nil || !statement.IsQuery():
		return nil, fault.Invalidf("a transform must be a query, without parameters")
	}
	return &Transform{Fields: statement.Fields(), Need: in.need(query), statement: statement}, nil
}

func traceRecords(in *input, query *plan.Query) error {
	tracer := tracer{input: in, traced: map[*plan.Shared]bool{}}
	traced, err := tracer.traceRelation(&query.Relation)
	if err == nil && !traced {
		return fault.Invalidf("a transform must read the table %s", engine.InputName)
	}
	query.Names = append(slices.Clip(query.Names), numberName)
	return err
}

// takesAnyField reports whether the query would use a field that the records
// do not have yet, as SELECT * does.
func takesAnyField(ctx context.Context, e *engine.Engine, text Text, fields []vector.Field) bool {
	if !text.IsGiven() {
		return true
	}
	probe := vector.Field{Name: "__new_field__", Type: vector.Text}
	t, err := prepare(ctx, e, text, newInput(append(slices.Clip(fields), probe), batchRecords), nil)
	return err != nil || t.Need.Field(probe.Name) != nil
}

// Env returns the settings that the query runs with.
func (t *Transform) Env() *function.Env { return t.statement.Env() }

// HasLookups reports whether each run reads tables of the lake.
func (t *Transform) HasLookups() bool { return len(t.statement.Versions) > 0 }

// RunAcross runs a transform that looks across records.
func (t *Transform) RunAcross(ctx context.Context, supply Supply, emit Emit) error {
	return t.statement.RunBatches(context.WithValue(ctx, supplyKey{}, supply), emit)
}

// Run runs any other transform on the ascending rows of a batch of records. It
// returns how many rows they gave, and how many of them gave none.
func (t *Transform) Run(ctx context.Context, columns []*vector.Vector, rows []int32, emit Emit) (made, barren int, err error) {
	var yields yields
	if len(rows) > 0 {
		yields.first, yields.counts = rows[0], make([]int32, rows[len(rows)-1]-rows[0]+1)
	}
	err = t.RunAcross(ctx, &oneBatch{columns: columns, rows: rows}, func(batch *vector.Batch, wait scan.Waiter) error {
		if err := yields.add(batch.Columns[len(t.Fields)]); err != nil {
			return err
		}
		return emit(&vector.Batch{Columns: batch.Columns[:len(t.Fields)], Len: batch.Len}, wait)
	})
	for _, row := range rows {
		count := yields.counts[row-yields.first]
		if made += int(count); count == 0 {
			barren++
		}
	}
	return made, barren, err
}

// yields counts the rows of each record.
type yields struct {
	mu     sync.Mutex
	first  int32
	counts []int32
	flat   vector.Vector
}

func (y *yields) add(numbers *vector.Vector) error {
	y.mu.Lock()
	defer y.mu.Unlock()
	for _, number := range vector.Values[int32](numbers.Flatten(&y.flat))[:numbers.Len] {
		if y.counts[number-y.first]++; y.counts[number-y.first] > MaxRowsPerRecord {
			return fault.Invalidf("the record gives more than the limit of %d rows", MaxRowsPerRecord)
		}
	}
	return nil
}
