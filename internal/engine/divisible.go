package engine

import (
	"slices"

	"flightd/catalog"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// divisibleReads returns each read that can be divided: if the query runs once
// for each part of its rows, with every other read whole, the results add up to
// the query's own.
//
// It looks at the query as bound. What holds of that holds of every rewriting,
// so replicas need not agree on a plan.
func divisibleReads(query *plan.Query) []*plan.Read {
	d := &divisibility{definitions: map[*plan.Shared]plan.Node{}, references: map[*plan.Shared]int{}}
	if !d.isRepeatable(query.Node) {
		return nil
	}
	return d.reads(query.Node)
}

type divisibility struct {
	definitions map[*plan.Shared]plan.Node
	references  map[*plan.Shared]int
}

// reads follows the inputs whose rows each give their own rows of the result,
// whatever other rows there are.
func (d *divisibility) reads(node plan.Node) []*plan.Read {
	switch node := node.(type) {
	case *plan.Read:
		return []*plan.Read{node}
	case *plan.Filter, *plan.Project, *plan.Unnest:
		return d.reads(*node.Inputs()[0])
	case *plan.With:
		return d.reads(node.Body)
	case *plan.Reference:
		if d.references[node.Shared] == 1 {
			return d.reads(d.definitions[node.Shared])
		}
	case *plan.Join:
		var reads []*plan.Read
		if node.Kind != plan.RightJoin && node.Kind != plan.FullJoin {
			reads = d.reads(node.Left)
		}
		if node.Kind == plan.RightJoin || node.Kind == plan.InnerJoin {
			reads = append(reads, d.reads(node.Right)...)
		}
		return reads
	}
	return nil
}

// isRepeatable reports whether every run gives the same rows, as it must for
// all parts to see one small input, and for a part to be read twice. It also
// notes what is shared.
func (d *divisibility) isRepeatable(root plan.Node) bool {
	repeatable := true
	plan.Walk(root, func(node plan.Node) {
		switch node := node.(type) {
		case *plan.With:
			d.definitions[node.Shared] = node.Definition.Node
		case *plan.Reference:
			d.references[node.Shared]++
		}
		repeatable = repeatable && ignoresOrder(node) && !slices.ContainsFunc(node.Exprs(), func(e *plan.Expr) bool {
			return plan.IsVolatile(*e) || plan.Contains(*e, d.isUnrepeatableSubquery)
		})
	})
	return repeatable
}

func (d *divisibility) isUnrepeatableSubquery(e plan.Expr) bool {
	subquery, ok := e.(*plan.Subquery)
	return ok && !d.isRepeatable(subquery.Plan)
}

// ignoresOrder reports whether a node's rows are the same in whatever order its
// inputs' arrive. Limits, windows and ASOF joins break ties by that order.
func ignoresOrder(node plan.Node) bool {
	switch node := node.(type) {
	case *plan.Read:
		_, isOfLake := node.Table.(*catalog.Snapshot)
		return isOfLake
	case *plan.Values:
		return !node.IsLive
	case *plan.Series, *plan.Filter, *plan.Project, *plan.Unnest, *plan.Sort, *plan.Union, *plan.With, *plan.Reference:
		return true
	case *plan.Join:
		return node.AsOf == nil
	case *plan.Aggregate:
		return !slices.ContainsFunc(node.Measures, dependsOnOrder)
	}
	return false
}

func dependsOnOrder(measure plan.Measure) bool {
	switch measure.Name {
	case "count", "min", "max", "bool_and", "bool_or":
		return false
	case "sum", "avg":
		kind := measure.Args[0].Type().Kind
		return kind == vector.KindFloat32 || kind == vector.KindFloat64
	}
	return true
}
