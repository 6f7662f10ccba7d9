package rules

import (
	"slices"

	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

var columnPruning = rule{name: "column_pruning", apply: pruneColumns}

// pruneColumns removes each column that nothing uses, and each node that is
// then left without work.
//
//	Project id                  Project id
//	  Window rank() AS r   =>     Scan o: id
//	    Scan o: id, total
//
// Grouping keys stay, since they decide the rows, and so do the columns of a
// recursive query.
func pruneColumns(o *optimizer) bool { return prune(o.query, false) }

// pruneColumnsAndNarrow also puts a projection below each node that copies its
// input's rows, where the input has columns that only served a condition. That
// hides joins from each other, so it comes last.
func pruneColumnsAndNarrow(o *optimizer) bool { return prune(o.query, true) }

func prune(query *plan.Query, narrow bool) bool {
	p := columnPruner{used: plan.SetOf(query.Columns...), narrow: narrow}
	query.Node = p.prune(query.Node)
	return p.changed
}

// columnPruner works from the root down. Columns are unique in a plan, so when
// it reaches a node, used holds just those of its columns that are used above.
type columnPruner struct {
	used       plan.ColumnSet
	references map[*plan.Shared][]*plan.Reference
	narrow     bool
	changed    bool
}

func (p *columnPruner) prune(n plan.Node) plan.Node {
	if with, ok := n.(*plan.With); ok {
		return p.pruneWith(with)
	}
	if replacement := p.dropUnused(n); replacement != nil {
		p.changed = true
		return p.prune(replacement)
	}
	for _, e := range n.Exprs() {
		p.used.AddUses(*e)
	}
	for _, relation := range plan.Relations(n) {
		p.use(relation.Columns)
	}
	for _, input := range n.Inputs() {
		if p.narrow && copiesRows(n) {
			*input = p.pruneAndNarrow(*input)
		} else {
			*input = p.prune(*input)
		}
	}
	return n
}

func (p *columnPruner) use(columns []*plan.Column) {
	for _, column := range columns {
		p.used[column] = true
	}
}

func copiesRows(n plan.Node) bool {
	switch n.(type) {
	case *plan.Join, *plan.Sort, *plan.Window, *plan.Unnest:
		return true
	}
	return false
}

func (p *columnPruner) pruneAndNarrow(n plan.Node) plan.Node {
	wanted := slices.DeleteFunc(facts.Outputs(n), func(column *plan.Column) bool { return !p.used[column] })
	n = p.prune(n)
	if len(facts.Outputs(n)) == len(wanted) {
		return n
	}
	p.changed = true
	return &plan.Project{Input: n, Items: plan.Keep(wanted...)}
}

// keepUsed drops the items whose column is not used.
func keepUsed[T any](p *columnPruner, items []T, column func(T) *plan.Column) []T {
	kept := slices.DeleteFunc(items, func(item T) bool { return !p.used[column(item)] })
	p.changed = p.changed || len(kept) < len(items)
	return kept
}

func (p *columnPruner) dropIfUnused(optional **plan.Column) {
	if *optional != nil && !p.used[*optional] {
		*optional, p.changed = nil, true
	}
}

// dropUnused narrows n, and returns its replacement if it has become needless.
func (p *columnPruner) dropUnused(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Read:
		n.Columns = keepUsed(p, n.Columns, func(c plan.ReadColumn) *plan.Column { return c.Column })
	case *plan.Project:
		n.Items = keepUsed(p, n.Items, func(item plan.Assignment) *plan.Column { return item.Column })
	case *plan.Aggregate:
		p.dropIfUnused(&n.SetIndex)
		n.Measures = keepUsed(p, n.Measures, func(m plan.Measure) *plan.Column { return m.Column })
		if len(n.Keys) == 0 && len(n.Measures) == 0 && n.Sets == nil {
			return plan.OneRow()
		}
	case *plan.Window:
		n.Calls = keepUsed(p, n.Calls, func(call plan.WindowCall) *plan.Column { return call.Column })
		if len(n.Calls) == 0 {
			return n.Input
		}
	case *plan.Unnest:
		p.dropIfUnused(&n.Ordinal)
	case *plan.Join:
		if p.onlyAddsUnusedColumns(n) {
			return n.Left
		}
	case *plan.Values:
		if positions := p.usedPositions(len(n.Columns), n.Columns); positions != nil {
			n.Columns = pick(n.Columns, positions)
			for i, row := range n.Rows {
				n.Rows[i] = pick(row, positions)
			}
		}
	case *plan.Union:
		if positions := p.usedPositions(len(n.Columns), n.Columns); positions != nil {
			n.Columns = pick(n.Columns, positions)
			for i, branch := range n.Branches {
				n.Branches[i].Columns = pick(branch.Columns, positions)
			}
		}
	case *plan.Reference:
		if p.references == nil {
			p.references = map[*plan.Shared][]*plan.Reference{}
		}
		p.references[n.Shared] = append(p.references[n.Shared], n)
	}
	return nil
}

func (p *columnPruner) onlyAddsUnusedColumns(join *plan.Join) bool {
	switch join.Kind {
	case plan.MarkJoin:
		return !p.used[join.Mark]
	case plan.LeftJoin:
		return !facts.OutputSet(join.Right).Meets(p.used) && facts.MatchesAtMostOne(join)
	}
	return false
}

// pruneWith keeps the columns that any reference uses.
func (p *columnPruner) pruneWith(with *plan.With) plan.Node {
	with.Body = p.prune(with.Body)
	references := p.references[with.Shared]
	if len(references) == 0 {
		p.changed = true
		return with.Body
	}
	lists := make([][]*plan.Column, len(references))
	for i, reference := range references {
		lists[i] = reference.Columns
	}
	if positions := p.usedPositions(len(with.Definition.Columns), lists...); positions != nil {
		with.Definition.Columns = pick(with.Definition.Columns, positions)
		for _, reference := range references {
			reference.Columns = pick(reference.Columns, positions)
		}
	}
	p.use(with.Definition.Columns)
	with.Definition.Node = p.prune(with.Definition.Node)
	return with
}

// usedPositions returns where any of the lists has a used column, or nil if
// that is everywhere.
func (p *columnPruner) usedPositions(width int, lists ...[]*plan.Column) []int {
	positions := []int{}
	for i := range width {
		if slices.ContainsFunc(lists, func(list []*plan.Column) bool { return p.used[list[i]] }) {
			positions = append(positions, i)
		}
	}
	if len(positions) == width {
		return nil
	}
	p.changed = true
	return positions
}
