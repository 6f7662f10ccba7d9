package engine

import (
	"context"
	"strings"

	"flightd/internal/plan"
	"flightd/internal/scan"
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
