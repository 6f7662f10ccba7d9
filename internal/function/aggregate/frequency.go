package aggregate

import (
	"cmp"
	"math"
	"slices"

	"flightd/internal/plan"
	"flightd/internal/vector"
)

func init() {
	define("mode", definition{ordered: true, bind: anyOne(sameType), states: ofValues(byFrequency(appendMode))})
	define("entropy", definition{counts: true, bind: anyOne(always(vector.Float64)), states: ofValues(byFrequency(appendEntropy))})
	define("histogram", definition{
		bind:   anyOne(func(t *vector.Type) *vector.Type { return vector.MapOf(t, vector.Uint64) }),
		states: ofValues(byFrequency(appendHistogram)),
	})
	define("approx_top_k", definition{
		bind: func(args []plan.Expr) (*vector.Type, error) {
			if len(args) != 2 {
				return nil, errNoOverload
			}
			return withCount(1)(args)
		},
		states: ofValues(byFrequency(appendCommonest)),
	})
}

// tally is a distinct value: its first row, and how many rows have it.
type tally struct {
	row   int32
	count int
}

// byFrequency makes a finisher of a function of a group's distinct values, in ascending order.
func byFrequency(finish func(m plan.Measure, into, values *vector.Vector, tallies []tally)) func(plan.Measure) finisher {
	return func(m plan.Measure) finisher {
		var tallies []tally
		return func(into *vector.Vector, columns []*vector.Vector, rows []int32) error {
			compare := Comparer(columns[0])
			slices.SortFunc(rows, compare)
			tallies = tallies[:0]
			for i, row := range rows {
				if i == 0 || compare(rows[i-1], row) != 0 {
					tallies = append(tallies, tally{row: row})
				}
				last := &tallies[len(tallies)-1]
				*last = tally{min(last.row, row), last.count + 1}
			}
			finish(m, into, columns[0], tallies)
			return nil
		}
	}
}

func commonestFirst(a, b tally) int { return cmp.Or(b.count-a.count, int(a.row-b.row)) }

func appendMode(_ plan.Measure, into, values *vector.Vector, tallies []tally) {
	into.AppendRow(values, int(slices.MinFunc(tallies, commonestFirst).row))
}

func appendCommonest(m plan.Measure, into, values *vector.Vector, tallies []tally) {
	slices.SortFunc(tallies, commonestFirst)
	rows := make([]int32, min(int64(len(tallies)), constantArg(m, 1).Int))
	for i := range rows {
		rows[i] = tallies[i].row
	}
	appendList(into, values, rows)
}

func appendEntropy(_ plan.Measure, into, _ *vector.Vector, tallies []tally) {
	total, entropy := 0.0, 0.0
	for _, t := range tallies {
		total += float64(t.count)
	}
	for _, t := range tallies {
		entropy += float64(t.count) / total * math.Log2(total/float64(t.count))
	}
	into.AppendValue(vector.DoubleValue(entropy))
}

func appendHistogram(_ plan.Measure, into, values *vector.Vector, tallies []tally) {
	histogram := vector.Value{Type: into.Type}
	for _, t := range tallies {
		histogram.Items = append(histogram.Items, values.Value(int(t.row)), vector.IntValue(vector.Uint64, int64(t.count)))
	}
	into.AppendValue(histogram)
}
