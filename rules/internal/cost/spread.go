package cost

import (
	"math"

	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/rules/internal/facts"
)

// spread describes the values that an expression may take. Only a filter on the
// expression itself narrows it: other filters leave fewer rows, drawn from the
// same values.
type spread struct {
	distinct float64
	// counted is set if distinct is known, and not merely an upper bound.
	counted bool
	nulls   float64
	// low and high enclose the values if ranged is set. step is the distance
	// between neighbours, or zero for floats.
	ranged          bool
	low, high, step float64
	// aggregated marks the result of an aggregate function.
	aggregated bool
	// source is where the values come from, if from one place.
	source     plan.Node
	sourceRows float64
}

const unknownNulls = 0.05

func unknownSpread(source plan.Node, rows float64) spread {
	return spread{distinct: max(rows, 1), nulls: unknownNulls, source: source, sourceRows: rows}
}

func (m *Model) spreadOf(e plan.Expr) spread {
	switch e := e.(type) {
	case *plan.Literal:
		return spread{distinct: 1, counted: true}
	case *plan.Column:
		if s, ok := m.spreads[e]; ok {
			return s
		}
		if f, ok := m.fields[e]; ok {
			m.spreads[e] = m.spreadOfField(f)
			return m.spreads[e]
		}
	case *plan.Call:
		return m.spreadOfCall(e)
	}
	return unknownSpread(nil, unknownRows)
}

func (m *Model) spreadOfField(f field) spread {
	estimate := f.read.Table.Estimate(f.index)
	s := unknownSpread(f.read, m.Rows(f.read))
	s.nulls = estimate.NullFraction
	low, step, hasLow := position(estimate.Min)
	high, _, hasHigh := position(estimate.Max)
	if hasLow && hasHigh && low <= high {
		s.ranged, s.low, s.high, s.step = true, low, high, step
		if step > 0 {
			s.distinct = min(s.distinct, (high-low)/step+1)
		}
	}
	if estimate.Distinct > 0 {
		s.distinct, s.counted = max(min(s.distinct, estimate.Distinct), 1), true
	}
	return s
}

// spreadOfCall assumes that a function has as many results as it has inputs.
func (m *Model) spreadOfCall(call *plan.Call) spread {
	result := spread{distinct: 1, counted: true}
	for i, column := range plan.Uses(call).Sorted() {
		s := m.spreadOf(column)
		if i == 0 {
			result.source, result.sourceRows = s.source, s.sourceRows
		} else if s.source != result.source {
			result.source, result.sourceRows = nil, max(result.sourceRows, s.sourceRows)
		}
		result.distinct = min(result.distinct*s.distinct, max(result.sourceRows, s.distinct))
		result.counted = result.counted && s.counted && call.Name == plan.FuncCast
		result.nulls, result.aggregated = max(result.nulls, s.nulls), result.aggregated || s.aggregated
	}
	if call.Result.Kind == vector.KindBool {
		result.distinct = 2
	}
	return result
}

// position places a value on the number line, if its type has one.
func position(value vector.Value) (at, step float64, ok bool) {
	t := value.Type
	switch {
	case t == nil || value.Null:
		return 0, 0, false
	case t.IsFloat():
		return value.Float, 0, !math.IsNaN(value.Float) && !math.IsInf(value.Float, 0)
	case t.IsNumber(), t.Kind == vector.KindBool, t.Kind == vector.KindDate, t.Kind == vector.KindTime, t.Kind == vector.KindTimestamp:
		digits := value.Unscaled()
		if digits == vector.Int128From(int64(digits.Lo)) {
			return float64(int64(digits.Lo)), 1, true
		}
		return math.Ldexp(float64(digits.Hi), 64) + float64(digits.Lo), 1, true
	}
	return 0, 0, false
}

// mostRepeats is how often an uncounted key within a known range is assumed to
// repeat at most.
const mostRepeats = 16

// commonValues estimates from how many values the two sides of an equality draw.
func commonValues(a, b spread) float64 {
	if a.distinct < b.distinct {
		a, b = b, a
	}
	if a.counted || b.sourceRows == 0 {
		return a.distinct
	}
	// The greater number is only a bound. Most joins follow a foreign key, which
	// has no more values than the smaller table has rows.
	referenced := min(a.distinct, max(b.distinct, min(a.sourceRows, b.sourceRows)))
	if a.ranged && a.distinct > referenced*mostRepeats {
		return a.distinct
	}
	return referenced
}

// Combinations estimates from how many values a join's keys draw, so that two
// rows match once in so many times.
func (m *Model) Combinations(keys []facts.Equality) float64 {
	type pair struct{ left, right plan.Node }
	var pairs []pair
	combinations := map[pair]float64{}
	for _, key := range keys {
		left, right := m.spreadOf(key.Left), m.spreadOf(key.Right)
		p, values := pair{left.source, right.source}, commonValues(left, right)
		if known, ok := combinations[p]; ok {
			// Several keys between two tables are one key of the smaller.
			values = min(known*values, max(known, values, min(left.sourceRows, right.sourceRows)))
		} else {
			pairs = append(pairs, p)
		}
		combinations[p] = values
	}
	product := 1.0
	for _, p := range pairs {
		product = min(product*combinations[p], mostRows)
	}
	return product
}

// SourceRows estimates the rows of the table from which e's values come, before any filter.
func (m *Model) SourceRows(e plan.Expr) float64 { return m.spreadOf(e).sourceRows }
