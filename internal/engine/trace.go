package engine

import (
	"context"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"flightd/internal/exec"
	"flightd/internal/fault"
	"flightd/internal/plan"
)

// Trace is a statement's plan before and after the rules, to be shown as JSON.
// Operators have the fields that explain gives them, and scans their columns too.
type Trace struct {
	Before *tracedOperator `json:"before"`
	After  *tracedOperator `json:"after"`
	Rules  []string        `json:"rules"`
	*totals
}

type tracedOperator struct {
	*operator
	Table  string            `json:"table,omitempty"`
	Reads  []tracedColumn    `json:"reads,omitempty"`
	Inputs []*tracedOperator `json:"inputs,omitempty"`
}

type tracedColumn struct {
	Column    string   `json:"column"`
	Subfields []string `json:"subfields,omitempty"`
}

// Trace returns the plan of a Traced request without running it, or nil if it has none.
func (s *Statement) Trace() *Trace { return s.trace(nil, nil) }

// RunTraced is Run that also returns the plan with what each operator did, up
// to the error if there is one.
func (s *Statement) RunTraced(ctx context.Context, emit func(arrow.RecordBatch) error) (_ *Trace, err error) {
	defer fault.Recover(&err)
	if s.bound == nil || s.explain != nil {
		return s.Trace(), s.Run(ctx, emit)
	}
	profile, measured, err := s.measure(ctx, func(record arrow.RecordBatch) error {
		queryOf(ctx).rows.Add(record.NumRows())
		return emit(record)
	})
	return s.trace(profile, measured), err
}

func (s *Statement) trace(profile *exec.Profile, measured *totals) *Trace {
	if s.bound == nil {
		return nil
	}
	e, after := &explanation{totals: measured}, plan.Describe(s.query)
	return &Trace{Before: s.bound, After: traced(after, e.describe(after, profile)), Rules: append([]string{}, s.fired...), totals: measured}
}

// traceOf describes a plan as it is now, whatever the rules then do to it.
func traceOf(query *plan.Query) *tracedOperator {
	outline := plan.Describe(query)
	return traced(outline, new(explanation).describe(outline, nil))
}

func traced(outline *plan.Outline, described *operator) *tracedOperator {
	t := &tracedOperator{operator: described}
	for i, input := range outline.Inputs {
		t.Inputs = append(t.Inputs, traced(input, described.Inputs[i]))
	}
	read, ok := outline.Node.(*plan.Read)
	if !ok {
		return t
	}
	t.Table = strings.TrimPrefix(strings.Join(read.Table.Name(), "."), DefaultSchema+".")
	for _, column := range read.Columns {
		each := tracedColumn{Column: column.Column.Name}
		for _, path := range column.Subfields {
			each.Subfields = append(each.Subfields, path.String())
		}
		t.Reads = append(t.Reads, each)
	}
	return t
}

// Queries returns the running and recent queries that the context's caller may
// see, the latest first.
func (e *Engine) Queries(ctx context.Context) []Report {
	return e.queries.reports(queryOf(ctx).Report().Caller)
}
