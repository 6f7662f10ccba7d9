package exec

import (
	"slices"

	"flightd/internal/exec/join"
	"flightd/internal/exec/pipeline"
	"flightd/internal/exec/sieve"
	"flightd/internal/exec/sorting"
	"flightd/internal/plan"
)

// keepsLeftOrder reports whether a join outputs its left rows in their order,
// as the filter or the projection that held its subquery would.
func keepsLeftOrder(node *plan.Join) bool { return node.Kind >= plan.SingleJoin && !node.BuildLeft }

func (e *executor) join(node *plan.Join, want demand, sink pipeline.Sink) error {
	if isSorted(node) {
		return e.orderedJoin(node, want, sink)
	}
	spec, err := join.Analyze(node, want.columns)
	if err != nil {
		return err
	}
	if side, ok := e.loop.fixedSide(node); ok && spec.CanBuild(side) {
		spec.Build = side
		return e.repeatedJoin(node, spec, sink)
	}
	return e.runJoin(node, spec, want, func(built *join.Built, probe pipeline.Relation) error { return built.Probe(probe, sink) })
}

// repeatedJoin reads its build side in the first round of a recursion only.
func (e *executor) repeatedJoin(node *plan.Join, spec *join.Spec, sink pipeline.Sink) (err error) {
	built := e.loop.builds[node]
	if built == nil {
		built, err = spec.Start(e.query, e.Env, e.Spill, e.joinInput(node, spec, spec.Build, demand{}))
		if err != nil {
			return err
		}
		e.loop.builds[node] = built
	}
	return built.Probe(e.joinInput(node, built.Spec, spec.Build.Other(), demand{}), sink)
}

// runJoin reads the build side, and leaves the probing to its caller.
func (e *executor) runJoin(node *plan.Join, spec *join.Spec, want demand, finish func(*join.Built, pipeline.Relation) error) error {
	passed := joinHints(node, spec, want.hints.indirect())
	built, err := spec.Start(e.query, e.Env, e.Spill, e.joinInput(node, spec, spec.Build, demand{hints: passed[spec.Build].fixed()}))
	if err != nil {
		return err
	}
	defer built.Close()
	probe := demand{hints: passed[spec.Build.Other()], serial: want.serial}
	if spec.Build == join.Right && (node.Kind == plan.SingleJoin || node.Kind == plan.MarkJoin) {
		probe.rows = want.rows // each left row gives one row
	}
	if e.RuntimeFilters {
		built.Sieves(func(column *plan.Column, s sieve.Sieve) { probe.hints = probe.hints.with(column, s) })
	}
	return finish(built, e.joinInput(node, spec, spec.Build.Other(), probe))
}

func (e *executor) joinInput(node *plan.Join, spec *join.Spec, side join.Side, want demand) pipeline.Relation {
	return func(sink pipeline.Sink) error {
		return e.evaluate(*node.Inputs()[side], spec.Inputs[side].Exprs, want, sink)
	}
}

// joinHints hands each hint to the input that has its column, unless the rows
// that it drops there would come back as NULLs or change another's partner. If
// only pairs count, a hint on a key applies to the other side's key too.
func joinHints(node *plan.Join, spec *join.Spec, above hints) (passed [2]hints) {
	onlyPairs := node.AsOf == nil && (node.Kind == plan.InnerJoin || node.Kind == plan.SemiJoin)
	takes := [2]bool{
		join.Left:  node.Kind != plan.RightJoin && node.Kind != plan.FullJoin,
		join.Right: node.AsOf == nil && (node.Kind == plan.InnerJoin || node.Kind == plan.RightJoin),
	}
	for _, h := range above {
		side := spec.SideOf(h.column)
		if h.column == node.Mark || !takes[side] {
			continue
		}
		passed[side] = append(passed[side], h)
		spec.Twins(func(twins [2]*plan.Column) {
			if twin := h; onlyPairs && twins[side] == h.column {
				twin.column = twins[side.Other()]
				passed[side.Other()] = append(passed[side.Other()], twin)
			}
		})
	}
	return passed
}

// orderedJoin numbers the left rows, to put them back in order if the join spills.
func (e *executor) orderedJoin(original *plan.Join, want demand, sink pipeline.Sink) error {
	node, left := *original, withArrival(original.Left)
	node.Left = left
	columns := append(slices.Clip(want.columns), left.column)
	spec, err := join.Analyze(&node, columns)
	if err != nil {
		return err
	}
	return e.runJoin(&node, spec, want, func(built *join.Built, probe pipeline.Relation) error {
		if !built.HasSpilled() {
			return built.Probe(probe, e.arranged(columns, want, sink))
		}
		last := len(want.columns)
		layout := sorting.Layout{Types: plan.Types(columns), Order: []sorting.Key{{Column: last}}, Emitted: last, Serial: want.serial}
		sorter := sorting.NewSorter(e.query, layout, e.Spill)
		defer sorter.Close()
		if err := built.Probe(probe, sorter); err != nil {
			return err
		}
		return sorter.Drain(sink)
	})
}
