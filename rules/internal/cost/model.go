// Package cost guesses how many rows the nodes of a plan output. Its guesses
// steer plans, and never decide an answer.
package cost

import (
	"math"

	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/rules/internal/facts"
)

// What is assumed where nothing is known.
const (
	unknownRows     = 1e6 // of a table
	elementsPerList = 5
	recursionRounds = 10
	leastAntiShare  = 0.1 // of its left rows, an anti join keeps at least these
	residualShare   = 0.5 // of a semi join's pairs, a further condition keeps these
	mostRows        = 1e100
)

// Model holds the estimates for one plan.
type Model struct {
	rows    map[plan.Node]float64
	spreads map[*plan.Column]spread
	// fields are the columns of tables, whose statistics are fetched when needed.
	fields map[*plan.Column]field
	shared map[*plan.Shared]plan.Relation
}

type field struct {
	read  *plan.Read
	index int
}

// New estimates a plan. Nodes that are made later are estimated when asked for.
func New(root plan.Node) *Model {
	m := &Model{
		rows: map[plan.Node]float64{}, spreads: map[*plan.Column]spread{},
		fields: map[*plan.Column]field{}, shared: map[*plan.Shared]plan.Relation{},
	}
	m.Rows(root)
	return m
}

// Rows estimates the rows of n. The estimate is at least one.
func (m *Model) Rows(n plan.Node) float64 {
	rows, ok := m.rows[n]
	if !ok {
		rows = min(max(m.estimate(n), 1), mostRows)
		m.rows[n] = rows
	}
	return rows
}

// Scale records that n now outputs only a share of its rows.
func (m *Model) Scale(n plan.Node, share float64) { m.rows[n] = max(m.Rows(n)*share, 1) }

// Bytes estimates the size of n's rows in a hash table.
func (m *Model) Bytes(n plan.Node) float64 {
	const entry, fixed, text, nested = 32, 8, 24, 128
	width := entry
	for _, column := range facts.Outputs(n) {
		switch t := column.Type(); {
		case t.IsNested():
			width += nested
		case t.Layout() == vector.LayoutView:
			width += text
		default:
			width += fixed
		}
	}
	return m.Rows(n) * float64(width)
}

func (m *Model) estimate(n plan.Node) float64 {
	switch n := n.(type) {
	case *plan.Read:
		for _, column := range n.Columns {
			m.fields[column.Column] = field{n, column.Field}
		}
		if rows := n.Table.Rows(); rows >= 0 {
			return rows
		}
		return unknownRows
	case *plan.Values:
		return m.defineUnknown(n, float64(len(n.Rows)))
	case *plan.Series:
		m.spreads[n.Column] = spread{distinct: max(float64(n.Count), 1), counted: true, source: n, sourceRows: float64(n.Count)}
		return float64(n.Count)
	case *plan.Filter:
		return m.Rows(n.Input) * m.narrow(n.Condition)
	case *plan.Project:
		rows := m.Rows(n.Input)
		m.define(n.Items, n, rows)
		return rows
	case *plan.Limit:
		rows := m.Rows(n.Input) - float64(n.Offset)
		if n.Count != plan.NoLimit {
			rows = min(rows, float64(n.Count))
		}
		return rows
	case *plan.Unnest:
		return m.defineUnknown(n, m.Rows(n.Input)*elementsPerList)
	case *plan.Aggregate:
		return m.estimateGroups(n)
	case *plan.Join:
		return m.estimateJoin(n)
	case *plan.Union:
		return m.estimateUnion(n)
	case *plan.With:
		m.Rows(n.Definition.Node)
		m.shared[n.Shared] = n.Definition
		return m.Rows(n.Body)
	case *plan.Recursive:
		anchor := m.Rows(n.Anchor.Node)
		m.shared[n.Shared] = n.Anchor
		return m.defineUnknown(n, anchor+recursionRounds*m.Rows(n.Step.Node))
	case *plan.Reference:
		definition := m.shared[n.Shared]
		for i, column := range n.Columns {
			s := m.spreadOf(definition.Columns[i])
			s.source = n
			m.spreads[column] = s
		}
		return m.Rows(definition.Node)
	}
	return m.defineUnknown(n, m.Rows(*n.Inputs()[0]))
}

// defineUnknown notes that n's own columns may differ in every row.
func (m *Model) defineUnknown(n plan.Node, rows float64) float64 {
	for _, column := range plan.Defined(n) {
		m.spreads[column] = unknownSpread(n, rows)
	}
	return rows
}

func (m *Model) define(items []plan.Assignment, n plan.Node, rows float64) {
	for _, item := range items {
		if !facts.PassesThrough(item) {
			s := m.spreadOf(item.Expr)
			if s.source == nil {
				s.source, s.sourceRows, s.distinct = n, rows, min(s.distinct, rows)
			}
			m.spreads[item.Column] = s
		}
	}
}

func (m *Model) estimateGroups(aggregate *plan.Aggregate) float64 {
	input := m.Rows(aggregate.Input)
	// The keys that come from one table have no more combinations than it has rows.
	var sources []plan.Node
	combinations := map[plan.Node]float64{}
	for _, key := range aggregate.Keys {
		s := m.spreadOf(key.Expr)
		if combinations[s.source] == 0 {
			sources, combinations[s.source] = append(sources, s.source), 1
		}
		combinations[s.source] = min(combinations[s.source]*s.distinct, max(s.sourceRows, s.distinct))
	}
	groups := 1.0
	for _, source := range sources {
		groups = min(groups*combinations[source], mostRows)
	}
	groups = min(input, groups) * math.Sqrt(float64(max(len(aggregate.Sets), 1)))
	m.define(aggregate.Keys, aggregate, groups)
	for _, measure := range aggregate.Measures {
		m.spreads[measure.Column] = spread{distinct: groups, aggregated: true, source: aggregate, sourceRows: groups}
	}
	return groups
}

func (m *Model) estimateUnion(union *plan.Union) (rows float64) {
	for _, branch := range union.Branches {
		rows += m.Rows(branch.Node)
	}
	for i, column := range union.Columns {
		widest := spread{distinct: 1, source: union, sourceRows: rows}
		for _, branch := range union.Branches {
			if s := m.spreadOf(branch.Columns[i]); s.distinct > widest.distinct {
				widest.distinct, widest.counted = s.distinct, s.counted
			}
		}
		m.spreads[column] = widest
	}
	return rows
}

func (m *Model) estimateJoin(join *plan.Join) float64 {
	left, right := m.Rows(join.Left), m.Rows(join.Right)
	switch join.Kind {
	case plan.SemiJoin, plan.AntiJoin:
		return left * m.Share(join)
	case plan.SingleJoin, plan.MarkJoin:
		return m.defineUnknown(join, left)
	}
	keys, rest := facts.SidesOf(join).Keys(join.Condition)
	pairs := left * right / m.Combinations(keys) * m.Selectivity(plan.And(rest...))
	if join.AsOf != nil {
		pairs = min(pairs, left)
	}
	if join.Kind == plan.LeftJoin || join.Kind == plan.FullJoin {
		pairs = max(pairs, left)
	}
	if join.Kind == plan.RightJoin || join.Kind == plan.FullJoin {
		pairs = max(pairs, right)
	}
	return pairs
}

// Share estimates the share of its left rows that a semi or anti join keeps.
func (m *Model) Share(join *plan.Join) float64 {
	m.Rows(join.Left)
	right := m.Rows(join.Right)
	keys, rest := facts.SidesOf(join).Keys(plan.And(join.Condition, join.Test))
	offered := 1.0
	for _, key := range keys {
		offered = min(right, offered*m.spreadOf(key.Right).distinct)
	}
	matched := min(offered/m.Combinations(keys), 1)
	if len(rest) > 0 {
		matched *= residualShare
	}
	if join.Kind == plan.AntiJoin {
		return max(1-matched, leastAntiShare)
	}
	return matched
}
