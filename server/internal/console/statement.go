package console

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/dustin/go-humanize"

	"flightd/internal/engine/explain"
	"flightd/internal/vector"
	"flightd/internal/vector/arrowconv"
)

// A query is stopped when its result passes one of these limits.
const (
	maxRows      = 10_000
	maxTextBytes = 16 << 20
	// cellBytes is about what a cell takes beside its text.
	cellBytes = 4
)

type statement struct {
	SQL  string
	Plan []byte // Substrait, in place of SQL
	// Explain asks for the plan alone.
	Explain bool
}

type result struct {
	Columns []column       `json:"columns"`
	Rows    [][]*string    `json:"rows"`
	Cut     string         `json:"cut,omitempty"` // the limit that was reached
	Changed *int64         `json:"changed,omitempty"`
	Seconds float64        `json:"seconds"`
	Trace   *explain.Trace `json:"trace,omitempty"`

	textBytes int
}

type column struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Kind string `json:"kind"`
}

// check plans a statement while it is typed. A mistake is its answer, and no failed query.
func check(ctx context.Context, caller Caller, in statement) (*problem, error) {
	e, request, err := caller.Engine()
	if err != nil {
		return nil, err
	}
	request.SQL = in.SQL
	if _, mistake := e.Prepare(ctx, request); mistake != nil {
		return new(problemOf(mistake)), nil
	}
	return nil, nil
}

func run(ctx context.Context, caller Caller, in statement) (*result, error) {
	r := &result{Columns: []column{}, Rows: [][]*string{}}
	defer func(began time.Time) { r.Seconds = time.Since(began).Seconds() }(time.Now())
	if in.Explain {
		planned, err := caller.Plan(ctx, in.SQL, in.Plan)
		if err == nil {
			r.Trace = planned.Trace()
		}
		return r, err
	}
	started, changed, err := caller.Start(ctx, in.SQL, in.Plan)
	if r.Changed = changed; err != nil || started == nil {
		return r, err
	}
	fields, err := arrowconv.FieldsOf(started.Schema)
	if err != nil {
		return nil, err
	}
	for _, field := range fields {
		r.Columns = append(r.Columns, column{field.Name, field.Type.String(), kindOf(field.Type)})
	}
	if r.Trace, err = started.RunTraced(ctx, r.add); errors.Is(err, errEnough) {
		return r, nil
	}
	return r, err
}

// kindOf tells the page how to align a column, and what it can be in a chart.
func kindOf(t *vector.Type) string {
	switch {
	case t.IsNumber():
		return "number"
	case t.Kind == vector.KindTimestamp || t.Kind == vector.KindDate:
		return "time"
	case t.Kind == vector.KindText || t.Kind == vector.KindBool:
		return "text"
	}
	return "other"
}

var errEnough = errors.New("the console has all the rows that it shows")

// add keeps rows as text, in which JavaScript loses no digit.
func (r *result) add(record arrow.RecordBatch) error {
	defer record.Release()
	return arrowconv.EachRow(record, func(values []vector.Value) error {
		row := make([]*string, len(values))
		for i, value := range values {
			if r.textBytes += cellBytes; !value.Null {
				row[i] = new(value.String())
				r.textBytes += len(*row[i])
			}
		}
		switch {
		case len(r.Rows) == maxRows:
			r.Cut = humanize.Comma(maxRows) + " rows"
		case r.textBytes > maxTextBytes:
			r.Cut = fmt.Sprintf("%d MiB of text", maxTextBytes>>20)
		default:
			r.Rows = append(r.Rows, row)
			return nil
		}
		return errEnough
	})
}
