package catalog

import (
	"context"
	"time"

	"flightd/catalog/internal/table"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

const (
	// sampledFooters is how many files are asked for their distinct values.
	sampledFooters = 8
	// samplingTimeout bounds that, since a planner can do without.
	samplingTimeout = 2 * time.Second
	// usualRowBytes stands in when no file's rows are known.
	usualRowBytes = 64
)

// countRows takes files whose rows are unknown to be as dense as the others.
func (s *Snapshot) countRows() float64 {
	var rows, countedBytes, otherBytes float64
	for i := range s.state.Files {
		if file := &s.state.Files[i]; file.Rows < 0 {
			otherBytes += float64(file.Object.Size)
		} else {
			rows, countedBytes = rows+float64(file.Rows), countedBytes+float64(file.Object.Size)
		}
	}
	perByte := 1.0 / usualRowBytes
	if countedBytes > 0 {
		perByte = rows / countedBytes
	}
	return (rows + otherBytes*perByte) * max(s.state.Scale, 1)
}

// Estimate describes the values of a field. It is for the engine alone.
func (s *Snapshot) Estimate(field int) plan.Estimate {
	if known, ok := s.estimates.Load(field); ok {
		return known.(plan.Estimate)
	}
	var estimate plan.Estimate
	switch files := s.state.Files; {
	case len(files) == 0 || s.fields[field].Type.IsNested():
	case field == s.filenameField():
		estimate.Distinct = float64(len(files)) * max(s.state.Scale, 1)
	default:
		estimate = s.estimateFromMetadata(field)
		if estimate.Distinct == 0 {
			s.sampleFooters(field, &estimate)
		}
	}
	s.estimates.Store(field, estimate)
	return estimate
}

// estimateFromMetadata finds the range of any field, and all else of a partition column.
func (s *Snapshot) estimateFromMetadata(field int) plan.Estimate {
	var estimate plan.Estimate
	column := &knownColumn{leaf: table.Leaf{Field: field}, typ: s.fields[field].Type, hasLeaf: true}
	distinct := map[string]bool{}
	var nulls, constants float64
	for i := range s.state.Files {
		file := &s.state.Files[i]
		bounds := column.boundsIn(file)
		estimate.Min, estimate.Max = extreme(estimate.Min, bounds.Min, -1), extreme(estimate.Max, bounds.Max, 1)
		if value, ok := file.Partition.Constant(field); ok {
			if constants++; value.Null {
				nulls++
			} else if i == 0 || file.Partition != s.state.Files[i-1].Partition {
				distinct[value.String()] = true
			}
		}
	}
	if constants == float64(len(s.state.Files)) {
		estimate.Distinct, estimate.NullFraction = max(float64(len(distinct)), 1), nulls/constants
	}
	if s.state.Explore != nil {
		estimate.Min, estimate.Max = vector.Value{}, vector.Value{} // the sample is only the newest files
	}
	return estimate
}

// extreme returns the lesser of two values for -1 and the greater for 1, of those that are known.
func extreme(a, b vector.Value, direction int) vector.Value {
	if a.Type == nil || b.Type != nil && b.Compare(a)*direction > 0 {
		return b
	}
	return a
}

// sampleFooters adds what a few files' dictionaries and null counts tell.
func (s *Snapshot) sampleFooters(field int, estimate *plan.Estimate) {
	ctx, cancel := context.WithTimeout(context.Background(), samplingTimeout)
	defer cancel()
	picked := table.Spread(len(s.state.Files), sampledFooters)
	samples, rows := make([]plan.Estimate, len(picked)), make([]float64, len(picked))
	// A file that cannot be read will fail the scan, and only weakens the guess here.
	_ = table.Each(ctx, s.state.Files[0].Object.Store, len(picked), func(ctx context.Context, i int) error {
		file := &s.state.Files[picked[i]]
		if footer, err := s.table.lake.env.Reader.Footer(ctx, file.Object); err == nil {
			samples[i], rows[i] = plan.Estimate{NullFraction: 1}, float64(footer.Rows)
			if at := s.findInFooter(field, file.Layout, footer); at >= 0 {
				samples[i] = footer.Estimate(at)
			}
		}
		return nil
	})
	var sampledRows, nulls, most, sum float64
	for i, sample := range samples {
		sampledRows, nulls = sampledRows+rows[i], nulls+sample.NullFraction*rows[i]
		most, sum = max(most, sample.Distinct), sum+sample.Distinct
	}
	if sampledRows == 0 {
		return
	}
	// Files whose values repeat much probably hold the same ones, unless their ranges lie apart.
	novelty := min(sum/sampledRows, 1)
	if areApart(samples) {
		novelty = 1
	}
	estimate.NullFraction = nulls / sampledRows
	estimate.Distinct = min(most+(sum*max(s.Rows()/sampledRows, 1)-most)*novelty, valuesWithin(estimate.Min, estimate.Max, s.Rows()))
}

// areApart reports whether each sample's values lie above those of the one before.
func areApart(samples []plan.Estimate) bool {
	for i := 1; i < len(samples); i++ {
		top, bottom := samples[i-1].Max, samples[i].Min
		if top.Type == nil || bottom.Type == nil || !top.Type.Equal(bottom.Type) || top.Compare(bottom) >= 0 {
			return false
		}
	}
	return true
}

// valuesWithin returns how many values a range has room for, up to a limit.
func valuesWithin(low, high vector.Value, limit float64) float64 {
	if t := low.Type; t != nil && high.Type != nil && (t.IsInteger() || t.Kind == vector.KindDate || t.Kind == vector.KindDecimal) {
		return min(limit, high.Unscaled().Float64()-low.Unscaled().Float64()+1)
	}
	return limit
}
