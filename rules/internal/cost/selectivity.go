package cost

import (
	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

// The share of rows that a condition keeps, where statistics do not tell.
const (
	equalShare   = 0.05
	rangeShare   = 1.0 / 3
	havingShare  = 0.05 // people ask for the few groups that stand out
	unknownShare = 0.1
	leastShare   = 1e-9
)

// Selectivity estimates the share of rows for which a condition is true.
func (m *Model) Selectivity(condition plan.Expr) float64 {
	return m.conjunction(condition, map[*plan.Column]spread{})
}

// narrow is Selectivity, and remembers what the condition says of its columns.
func (m *Model) narrow(condition plan.Expr) float64 { return m.conjunction(condition, m.spreads) }

// conjunction judges each conjunct by what the earlier ones leave, which it
// keeps in narrowed. So the two ends of a range count as one condition.
func (m *Model) conjunction(condition plan.Expr, narrowed map[*plan.Column]spread) float64 {
	share := 1.0
	for _, e := range plan.Conjuncts(condition) {
		call, ok := e.(*plan.Call)
		if !ok || !facts.ComparesWithConstants(call) {
			share *= m.other(e)
			continue
		}
		column, isColumn := call.Args[0].(*plan.Column)
		s, ok := narrowed[column]
		if !ok {
			s = m.spreadOf(call.Args[0])
		}
		share *= s.restrict(call)
		if isColumn {
			narrowed[column] = s
		}
	}
	return max(share, leastShare)
}

func (m *Model) other(e plan.Expr) float64 {
	call, ok := e.(*plan.Call)
	if !ok {
		return 0.5
	}
	switch call.Name {
	case plan.FuncOr:
		rejected := 1.0
		for _, arg := range call.Args {
			rejected *= 1 - m.Selectivity(arg)
		}
		return 1 - rejected
	case plan.FuncNot:
		return 1 - m.Selectivity(call.Args[0])
	case plan.FuncIsNull:
		return m.spreadOf(call.Args[0]).nulls
	case plan.FuncEqual, plan.FuncNotDistinct:
		return 1 / commonValues(m.spreadOf(call.Args[0]), m.spreadOf(call.Args[1]))
	case plan.FuncNotEqual:
		return 1 - equalShare
	case plan.FuncLess, plan.FuncLessEqual, plan.FuncGreater, plan.FuncGreaterEqual:
		return rangeShare
	}
	return unknownShare
}

// restrict narrows a spread by a comparison with constants, and returns the
// share of rows that pass.
func (s *spread) restrict(call *plan.Call) float64 {
	var share float64
	one := 1 / s.distinct
	if !s.counted && (!s.ranged || s.step == 0) {
		one = max(one, equalShare)
	}
	switch call.Name {
	case plan.FuncEqual, plan.FuncNotDistinct, plan.FuncIn:
		items := float64(len(call.Args) - 1)
		share = min(items*one, 1)
		s.distinct, s.counted = min(s.distinct, items), true
	case plan.FuncNotEqual:
		share = max(1-one, 0.5)
	default:
		share = s.cut(call.Name, call.Args[1].(*plan.Literal))
		s.distinct = max(s.distinct*share, 1)
	}
	share *= 1 - s.nulls
	s.nulls = 0
	return share
}

// cut moves one end of the range.
func (s *spread) cut(comparison string, bound *plan.Literal) float64 {
	at, _, ok := position(bound.Value)
	before := s.high - s.low + s.step
	switch {
	case s.aggregated:
		return havingShare
	case !ok || !s.ranged || before <= 0:
		return rangeShare
	}
	switch comparison {
	case plan.FuncLess:
		s.high = min(s.high, at-s.step)
	case plan.FuncLessEqual:
		s.high = min(s.high, at)
	case plan.FuncGreater:
		s.low = max(s.low, at+s.step)
	default:
		s.low = max(s.low, at)
	}
	// Statistics may come from a sample of the files, so nothing is ruled out.
	return min(max((s.high-s.low+s.step)/before, 1/max(s.sourceRows, 1)), 1)
}
