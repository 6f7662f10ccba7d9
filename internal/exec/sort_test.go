package exec_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"flightd/internal/function/aggregate"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// randomSort orders by every column of a random table, so no rows tie.
func randomSort(r *rand.Rand, rows int) (*plan.Sort, []row) {
	table := randomTable(r, rows, randomDomains(r, 1+r.IntN(3)))
	node := &plan.Sort{Input: plan.NewRead(table)}
	for _, column := range node.Outputs() {
		node.Keys = append(node.Keys, plan.SortKey{Expr: column, Direction: vector.Direction{Descending: r.IntN(2) == 0, NullsFirst: r.IntN(2) == 0}})
	}
	return node, slices.SortedFunc(slices.Values(table.rows), func(a, b row) int {
		for i, key := range node.Keys {
			order, hasNull := a[i].Compare(b[i]), a[i].Null || b[i].Null
			if hasNull && key.NullsFirst || !hasNull && key.Descending {
				order = -order
			}
			if order != 0 {
				return order
			}
		}
		return 0
	})
}

func TestSortAndTopNAgreeWithComparison(t *testing.T) {
	for _, w := range ways {
		options := w.options(t)
		for seed := range seeds(120) {
			r, what := rand.New(rand.NewPCG(seed, 2)), fmt.Sprintf("seed %d, %+v", seed, w)
			node, want := randomSort(r, pickOne(r, 0, 1, 30, 400))
			expectRows(t, what, mustRun(t, options, node), want)

			offset, count := r.IntN(3), 1+r.IntN(20)
			limit := &plan.Limit{Input: node, Offset: int64(offset), Count: int64(count)}
			want = want[min(offset, len(want)):min(offset+count, len(want))]
			expectRows(t, what+", top-N", mustRun(t, options, limit), want)

			// With one key, ties may fall either way, but the key's values may not.
			node.Keys = node.Keys[:1]
			limit.Input = &plan.Project{Input: node, Items: plan.Keep(node.Outputs()[0])}
			for i := range want {
				want[i] = want[i][:1]
			}
			expectRows(t, what+", one key", mustRun(t, options, limit), want)
		}
	}
}

func TestLongSortsInParallelAndBeyondMemory(t *testing.T) {
	const nestedKeys = 8 // a seed whose keys take as much again, once encoded
	for round := range seeds(1) {
		seed := nestedKeys + round
		node, want := randomSort(rand.New(rand.NewPCG(seed, 3)), 80_000)
		for _, w := range []way{{threads: 3}, {threads: 2, limit: 8 << 20}} {
			expectRows(t, fmt.Sprintf("seed %d, %+v", seed, w), mustRun(t, w.options(t), node), want)
		}
	}
}

func TestTopNThresholdReachesTheScan(t *testing.T) {
	table := countingTable(9000)
	read := plan.NewRead(table)
	node := &plan.Limit{Input: &plan.Sort{Input: read, Keys: []plan.SortKey{{Expr: read.Outputs()[0]}}}, Count: 2}
	expectRows(t, "top 2", mustRun(t, ways[0].options(t), node), table.rows[:2])
	if emitted := table.emitted.Load(); emitted != int64(table.morselRows) {
		t.Errorf("the scan emitted %d rows, want only its first morsel", emitted)
	}
}

func TestWindowsSeeWholePartitions(t *testing.T) {
	for _, w := range ways {
		options := w.options(t)
		for seed := range seeds(40) {
			r := rand.New(rand.NewPCG(seed, 4))
			keys := r.IntN(3)
			table := randomTable(r, pickOne(r, 0, 1, 200), randomDomains(r, keys))
			node := &plan.Window{Input: plan.NewRead(table)}
			for _, column := range node.Outputs()[:keys] {
				node.Partition = append(node.Partition, column)
			}
			count, err := aggregate.BindWindow("count", nil)
			check(t, err)
			node.Calls = []plan.WindowCall{{Measure: count}}

			var want []row
			for _, group := range groupsOf(table.rows, keys) {
				for _, member := range group {
					want = append(want, slices.Concat(member, row{integer(len(group))}))
				}
			}
			expectRows(t, fmt.Sprintf("seed %d, %+v", seed, w), sorted(mustRun(t, options, node)), sorted(want))
		}
	}
}

func TestRowNumbersFollowTheInput(t *testing.T) {
	for _, w := range ways {
		number := plan.Measure{Column: plan.NewColumn("n", vector.Int64), Name: "row_number"}
		node := &plan.Window{Input: plan.NewRead(countingTable(300)), Calls: []plan.WindowCall{{Measure: number}}}
		var want []row
		for i := range 300 {
			want = append(want, row{integer(i), integer(i + 1)})
		}
		expectRows(t, fmt.Sprintf("%+v", w), mustRun(t, w.options(t), node), want)
	}
}
