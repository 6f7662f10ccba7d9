package engine

import (
	"context"
	"strings"

	"flightd/catalog"
	"flightd/internal/exec"
	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// InputName is the table by which a transform reads a request's Input.
const InputName = "__input__"

// Input is a table that scans itself. If it has a method Hidden(field int) bool,
// the fields for which that is true stay out of SELECT *.
type Input interface {
	plan.Table
	Scan(context.Context, scan.Request) (scan.Source, error)
}

func isInput(name []string) bool { return strings.EqualFold(name[len(name)-1], InputName) }

// Lake returns the engine's tables.
func (e *Engine) Lake() *catalog.Lake { return e.lake }

// NewAccount opens an account under the engine's memory limit.
func (e *Engine) NewAccount() *memory.Account { return e.pool.NewAccount() }

// Target returns the table that TABLE or SCHEMA.TABLE names in any letter case,
// or else the name of a new one.
func (e *Engine) Target(ctx context.Context, text string) (catalog.Name, error) {
	name, _, err := e.lake.FindName(ctx, text)
	if err != nil {
		return catalog.Name{}, err
	}
	r := &resolver{engine: e}
	table, exists, err := r.destination(ctx, []string{name.Schema, name.Table})
	if exists && table.IsView {
		err = errNotATable(table)
	}
	return name, err
}

// Fields returns the columns of the result. A statement without one has none.
func (s *Statement) Fields() []vector.Field {
	if s.query == nil || s.effect != nil {
		return nil
	}
	return s.query.Fields()
}

// RunBatches is Run for a query whose rows stay in this process. Several lanes
// call emit at once, unless the query sorts.
func (s *Statement) RunBatches(ctx context.Context, emit func(*vector.Batch, scan.Waiter) error) (err error) {
	defer fault.Recover(&err)
	if s.query == nil || s.unbound || s.explain != nil || s.effect != nil {
		return fault.Invalidf("the statement must be a query without parameters")
	}
	_, err = s.execute(ctx, nil, func(ctx context.Context, options exec.Options) error {
		return exec.RunBatches(ctx, s.query, options, false, emit)
	})
	return err
}

// readOnce makes a plan that would scan a stream several times hold its rows instead.
func readOnce(query *plan.Query, stream plan.Table) {
	var reads []*plan.Node
	loops := false
	plan.Walk(query.Node, func(n plan.Node) {
		_, isRecursive := n.(*plan.Recursive)
		loops = loops || isRecursive
		for _, input := range n.Inputs() {
			if read, ok := (*input).(*plan.Read); ok && read.Table == stream {
				reads = append(reads, input)
			}
		}
	})
	if len(reads) < 2 && !loops {
		return
	}
	whole, shared := plan.NewRead(stream), &plan.Shared{Name: InputName}
	for _, place := range reads {
		held := &plan.Reference{Shared: shared, Columns: plan.FreshColumns(whole.Outputs())}
		wanted := &plan.Project{Input: held}
		for _, column := range (*place).(*plan.Read).Columns {
			wanted.Items = append(wanted.Items, plan.Assignment{Column: column.Column, Expr: held.Columns[column.Field]})
		}
		*place = wanted
	}
	query.Node = &plan.With{Shared: shared, Definition: plan.Relation{Node: whole, Columns: whole.Outputs()}, Body: query.Node}
}
