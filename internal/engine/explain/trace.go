package explain

import (
	"strings"

	"flightd/catalog"
	"flightd/internal/plan"
)

// Trace is a statement's plan before and after the rules, to be shown as JSON.
// Operators have the fields that an Explanation gives them, and scans their columns too.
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

// NewTrace describes a plan as it is now, whatever the rules then do to it.
func NewTrace(bound *plan.Query) *Trace {
	outline := plan.Describe(bound)
	return &Trace{Before: traced(outline, explained(outline, nil, nil).Plan)}
}

// Completed returns a copy of the trace that also holds what Of tells.
func (t *Trace) Completed(query *plan.Query, rules []string, run *Run) *Trace {
	outline := plan.Describe(query)
	e := explained(outline, rules, run)
	return &Trace{Before: t.Before, After: traced(outline, e.Plan), Rules: e.Rules, totals: e.totals}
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
	t.Table = strings.TrimPrefix(strings.Join(read.Table.Name(), "."), catalog.DefaultSchema+".")
	for _, column := range read.Columns {
		each := tracedColumn{Column: column.Column.Name}
		for _, path := range column.Subfields {
			each.Subfields = append(each.Subfields, path.String())
		}
		t.Reads = append(t.Reads, each)
	}
	return t
}
