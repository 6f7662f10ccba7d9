package exec

import (
	"context"
	"slices"

	"flightd/internal/exec/compute"
	"flightd/internal/exec/pipeline"
	"flightd/internal/plan"
	"flightd/internal/predicate"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// fusedScan is the shape Filter?(Project?(Read)), which one scan produces.
type fusedScan struct {
	read      *plan.Read
	below     []plan.Node // the fused nodes under the topmost
	condition plan.Expr
	columns   map[*plan.Column]scan.Column
}

func fuseScan(node plan.Node) (fused fusedScan, ok bool) {
	if filter, ok := node.(*plan.Filter); ok {
		node, fused.condition = filter.Input, filter.Condition
		fused.below = append(fused.below, node)
	}
	project, isProjected := node.(*plan.Project)
	if isProjected {
		node = project.Input
		fused.below = append(fused.below, node)
	}
	if fused.read, ok = node.(*plan.Read); !ok {
		return fused, false
	}
	fused.columns = make(map[*plan.Column]scan.Column, len(fused.read.Columns))
	for _, read := range fused.read.Columns {
		fused.columns[read.Column] = scan.Column{Field: read.Field, Subfields: read.Subfields, Type: read.Column.Type()}
	}
	return fused, !isProjected || fused.addPaths(project.Items)
}

// addPaths reports whether the scan can produce every item by itself.
func (f fusedScan) addPaths(items []plan.Assignment) bool {
	for _, item := range items {
		root, path, ok := plan.PathOf(item.Expr)
		column := f.columns[root]
		if !ok || len(path) > 0 && column.Subfields == nil {
			return false
		}
		column.Path, column.Type = path, item.Column.Type()
		f.columns[item.Column] = column
	}
	return true
}

func (e *executor) scan(fused fusedScan, want demand, sink pipeline.Sink) error {
	request, err := e.request(fused, want)
	if err != nil {
		return err
	}
	for _, node := range fused.below {
		sink = e.fused(node, sink)
	}
	q := e.query
	var source scan.Source
	q.Main().Wait(func() { source, err = e.Scan(q.Context, fused.read.Table, request) })
	if err != nil {
		return err
	}
	defer source.Close()

	decoders := make([]scan.Lane, q.Width())
	defer func() {
		for _, decoder := range slices.DeleteFunc(decoders, func(d scan.Lane) bool { return d == nil }) {
			decoder.Close()
		}
	}()
	return q.Drive(func(ctx context.Context) (pipeline.Morsel, error) {
		morsel, err := source.Next(ctx)
		if morsel == nil || err != nil {
			return nil, err
		}
		return func(ctx context.Context, lane *pipeline.Lane) error {
			if decoders[lane.Index] == nil {
				decoders[lane.Index] = source.NewLane(lane.Wait)
			}
			return decoders[lane.Index].Read(ctx, morsel, func(batch *vector.Batch) error {
				if err := sink.Push(lane, batch); err != nil {
					return err
				}
				if err := lane.Yield(); err != nil {
					return err
				}
				return ctx.Err()
			})
		}, nil
	}, sink)
}

func (e *executor) request(fused fusedScan, want demand) (scan.Request, error) {
	request := scan.Request{
		Emitted:   len(want.columns),
		Limit:     want.rows,
		BatchRows: e.query.BatchRows,
		Memory:    e.Memory,
		Counters:  e.Profile.counters(fused.read),
	}
	columns := compute.With(want.columns, fused.condition)
	for _, column := range columns {
		request.Columns = append(request.Columns, fused.columns[column])
	}
	positions := plan.Positions(columns)
	for _, condition := range plan.Conjuncts(fused.condition) {
		filter, err := predicate.New(condition, positions, e.Env)
		if err != nil {
			return request, err
		}
		request.Filters = append(request.Filters, filter)
	}
	err := want.hints.addTo(&request, positions, fused.read.Table)
	return request, err
}
