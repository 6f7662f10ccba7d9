package rules

import (
	"slices"

	"flightd/internal/plan"
	"flightd/rules/internal/cost"
	"flightd/rules/internal/facts"
)

// What makes a reduction worth its second scan of the small table.
const (
	leastReducedRows = 100_000 // enter the work that it spares
	mostKeptShare    = 0.25    // of those rows
	mostScannedShare = 0.5     // the small table's rows, as a share of all that the work scans
)

var semiJoinReduction = rule{name: "semi_join_reduction", apply: reduceBySemiJoins, needs: hasJoin}

// reduceBySemiJoins filters the input of an aggregate or a window by a small,
// filtered table that its result is joined with later.
//
//	Join p.id = l.p              Join p.id = l.p
//	  Filter (Scan p)       =>     Filter (Scan p)
//	  Aggregate by l.p             Aggregate by l.p
//	    Scan l                       SemiJoin l.p = p.id
//	                                   Scan l
//	                                   Filter (Scan p)
//
// It leaves small inputs, inputs whose unmatched rows are output, and tables
// whose rows might differ from one scan to the next.
func reduceBySemiJoins(o *optimizer) bool {
	model := cost.New(o.query.Node)
	return o.rewriteJoins(func(join *plan.Join) plan.Node {
		keys, _ := facts.SidesOf(join).Keys(join.Condition)
		if join.Kind != plan.RightJoin && join.Kind != plan.FullJoin && reduce(&join.Right, join.Left, keys, model) {
			return join
		}
		for i := range keys {
			keys[i] = keys[i].Swapped()
		}
		if (join.Kind == plan.InnerJoin || join.Kind == plan.SemiJoin) && reduce(&join.Left, join.Right, keys, model) {
			return join
		}
		return nil
	})
}

// reduce filters target by the best table in source. Each key has source's value on the left.
func reduce(target *plan.Node, source plan.Node, keys []facts.Equality, model *cost.Model) bool {
	var best *plan.Join
	var bestSlot *plan.Node
	bestShare := mostKeptShare
	for _, key := range keys {
		slot, probed := groupedInput(target, key.Right)
		if slot == nil || key.MatchesNulls || model.Rows(*slot) < leastReducedRows {
			continue
		}
		for _, table := range suppliers(source, key.Left) {
			semi := &plan.Join{Kind: plan.SemiJoin, Left: *slot, Right: table.Node, Condition: plan.Predicate(plan.FuncEqual, probed, table.Columns[0])}
			if share := model.Share(semi); share < bestShare && scannedRows(table.Node, model) <= scannedRows(*slot, model)*mostScannedShare {
				best, bestSlot, bestShare = semi, slot, share
			}
		}
	}
	if best == nil {
		return false
	}
	columns := facts.Outputs(best.Right)
	copied := plan.Clone(plan.Relation{Node: best.Right, Columns: columns})
	best.Right, best.Condition = copied.Node, plan.Substitute(best.Condition, facts.Renaming(columns, copied.Columns))
	*bestSlot = newSinker(best, model).place(best.Left, probeOf(best))
	return true
}

// groupedInput finds an aggregate or a window in a plan that a filter on a
// column may go below, and returns its input and the column there.
func groupedInput(slot *plan.Node, e plan.Expr) (*plan.Node, plan.Expr) {
	column, ok := e.(*plan.Column)
	if !ok {
		return nil, nil
	}
	switch n := (*slot).(type) {
	case *plan.Filter:
		return groupedInput(&n.Input, column)
	case *plan.Project:
		return groupedInput(&n.Input, facts.Definitions(n.Items)[column])
	case *plan.Join:
		if !facts.SidesOf(n)[column] && n.Kind != plan.RightJoin && n.Kind != plan.FullJoin {
			return groupedInput(&n.Left, column)
		}
		if facts.IsPlainInner(n) {
			return groupedInput(&n.Right, column)
		}
	case *plan.Aggregate:
		if key := facts.Definitions(facts.KeysOfEverySet(n))[column]; key != nil && plan.IsMovable(key) {
			return &n.Input, key
		}
	case *plan.Window:
		if slices.Contains(n.Partition, e) {
			return &n.Input, column
		}
	}
	return nil, nil
}

// suppliers returns the filtered scans in n that each have a column with every
// value that e has in n, NULL aside.
func suppliers(n plan.Node, e plan.Expr) (found []plan.Relation) {
	column, ok := e.(*plan.Column)
	if !ok {
		return nil
	}
	switch n := n.(type) {
	case *plan.Filter:
		if facts.IsScan(n) {
			return []plan.Relation{{Node: n, Columns: []*plan.Column{column}}}
		}
		return suppliers(n.Input, column)
	case *plan.Project:
		return suppliers(n.Input, facts.Definitions(n.Items)[column])
	case *plan.Aggregate:
		return suppliers(n.Input, facts.Definitions(n.Keys)[column])
	case *plan.Join:
		sides := facts.SidesOf(n)
		keys, _ := sides.Keys(n.Condition)
		own, other := n.Left, n.Right
		if column == n.Mark {
			return nil
		}
		if sides[column] {
			own, other = other, own
		}
		found = suppliers(own, column)
		for _, key := range keys {
			if sides[column] {
				key = key.Swapped()
			}
			if key.Left == e && (n.Kind == plan.InnerJoin || n.Kind == plan.SemiJoin) {
				found = append(found, suppliers(other, key.Right)...)
			}
		}
	}
	return found
}

func scannedRows(n plan.Node, model *cost.Model) (rows float64) {
	plan.Walk(n, func(n plan.Node) {
		if len(n.Inputs()) == 0 {
			rows += model.Rows(n)
		}
	})
	return rows
}
