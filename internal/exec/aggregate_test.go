package exec_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"flightd/internal/exec"
	"flightd/internal/function/aggregate"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// groupsOf splits rows by their first columns.
func groupsOf(rows []row, keys int) (groups [][]row) {
	for i, r := range sorted(rows) {
		if i == 0 || compareRows(groups[len(groups)-1][0][:keys], r[:keys]) != 0 {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], r)
	}
	return groups
}

func measure(t testing.TB, name string, args ...plan.Expr) plan.Measure {
	t.Helper()
	m, err := aggregate.Bind(name, args)
	check(t, err)
	return m
}

// summarize is count(*), sum(id), count(DISTINCT x) and count(DISTINCT x) FILTER (id < 50).
func summarize(group []row, keys int) row {
	sum := vector.Value{Type: vector.Int64, Null: len(group) == 0}
	var all, early []row
	for _, r := range group {
		x, id := r[keys], r[keys+1].Int
		if sum.Int += id; x.Null {
			continue
		}
		if all = append(all, row{x}); id < 50 {
			early = append(early, row{x})
		}
	}
	return row{integer(len(group)), sum, integer(len(groupsOf(all, 1))), integer(len(groupsOf(early, 1)))}
}

func TestAggregationAgreesWithSorting(t *testing.T) {
	for _, w := range ways {
		options := w.options(t)
		for seed := range seeds(150) {
			r := rand.New(rand.NewPCG(seed, 5))
			keys := r.IntN(4)
			table := randomTable(r, pickOne(r, 0, 1, 300, 300), randomDomains(r, keys+1))
			read := plan.NewRead(table)
			x, id := read.Outputs()[keys], read.Outputs()[keys+1]
			distinct, filtered := measure(t, "count", x), measure(t, "count", x)
			distinct.Distinct, filtered.Distinct, filtered.Filter = true, true, plan.Predicate(plan.FuncLess, id, plan.Constant(integer(50)))
			skipped := r.IntN(4) // so that each measure is sometimes the first
			measures := []plan.Measure{measure(t, "count"), measure(t, "sum", id), distinct, filtered}[skipped:]
			node := &plan.Aggregate{Input: read, Keys: plan.Keep(read.Outputs()[:keys]...), Measures: measures}

			var want []row
			for _, group := range groupsOf(table.rows, keys) {
				want = append(want, slices.Concat(group[0][:keys], summarize(group, keys)[skipped:]))
			}
			if keys == 0 && want == nil {
				want = []row{summarize(nil, 0)[skipped:]}
			}
			expectRows(t, fmt.Sprintf("seed %d, %+v", seed, w), sorted(mustRun(t, options, node)), want)
		}
	}
}

// The shapes make a lane keep its small table, grow it, and skip it.
func TestManyGroupsInAndBeyondMemory(t *testing.T) {
	const rows = 600_000
	for name, shape := range map[string]struct {
		operator        string
		operand, groups int
	}{"clustered": {"//", 4, rows / 4}, "recurring": {"%", rows / 6, rows / 6}, "unique": {"+", 1, rows}} {
		for _, w := range []way{{threads: 2}, {threads: 2, limit: 8 << 20}} {
			input := series(rows)
			key := plan.Assign("key", call(t, "*", call(t, shape.operator, input.Column, plan.Constant(integer(shape.operand))), plan.Constant(integer(1001))))
			size := measure(t, "count")
			inner := &plan.Aggregate{Input: input, Keys: []plan.Assignment{key}, Measures: []plan.Measure{size}}
			node := &plan.Aggregate{Input: inner, Keys: plan.Keep(size.Column), Measures: []plan.Measure{measure(t, "count")}}
			options := w.options(t)
			options.Profile = &exec.Profile{}
			expectRows(t, name, mustRun(t, options, node), []row{{integer(rows / shape.groups), integer(shape.groups)}})
			if profile := options.Profile.Of(inner); profile.SpilledBytes > 0 != (w.limit > 0) || profile.Rows != int64(shape.groups) {
				t.Errorf("%s, %+v: %+v", name, w, profile)
			}
		}
	}
}
