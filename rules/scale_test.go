package rules

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// repeated joins n copies of a pattern, in each of which # is the copy's number.
func repeated(pattern, separator string, n int) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(pattern, "#", strconv.Itoa(i))
	}
	return strings.Join(parts, separator)
}

// largeQueries each grow in one direction. The table wide has n columns.
var largeQueries = map[string]func(n int) string{
	"columns": func(n int) string {
		return "SELECT " + repeated("c# + 1", ", ", n) + " FROM wide JOIN r ON c0 = id WHERE c1 IN (SELECT id FROM c) ORDER BY c2 LIMIT 5"
	},
	"measures": func(n int) string { return "SELECT " + repeated("sum(c# * c0)", ", ", n) + " FROM wide GROUP BY c1" },
	"in_items": func(n int) string {
		return "SELECT name FROM o JOIN c ON o.c = c.id WHERE c.id IN (" + repeated("#", ", ", n) + ")"
	},
	"or_terms": func(n int) string {
		return "SELECT name FROM o JOIN c ON o.c = c.id WHERE " + repeated("n = # AND land = #", " OR ", n)
	},
	"and_terms": func(n int) string {
		return "SELECT 1 FROM (FROM wide ORDER BY c0), r WHERE " + repeated("c# > #", " AND ", n)
	},
	"map_keys": func(n int) string {
		return "SELECT " + repeated("tags['k#']", ", ", n) + " FROM logs JOIN r USING (id) WHERE tags['a'] = 'b'"
	},
	"union_branches": func(n int) string {
		return "SELECT m['a'] FROM (" + repeated("SELECT id, tags AS m FROM logs WHERE id = #", " UNION ALL ", n) + ") WHERE id > 5 LIMIT 9"
	},
}

func withWideTable(catalog testCatalog, columns int) testCatalog {
	wide := &testTable{name: "wide", rows: 1000, estimates: make([]plan.Estimate, columns)}
	for i := range columns {
		wide.fields = append(wide.fields, vector.Field{Name: fmt.Sprint("c", i), Type: vector.Int64})
	}
	catalog["wide"] = wide
	return catalog
}

func optimize(t testing.TB, query *plan.Query) {
	t.Helper()
	if _, err := Apply(t.Context(), query, Options{Env: testEnv}); err != nil {
		t.Fatal(err)
	}
}

func bytesAllocated(t *testing.T, query *plan.Query) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	optimize(t, query)
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

// Allocation stands in for time here, since it does not depend on the machine.
func TestWorkGrowsLinearly(t *testing.T) {
	catalog := loadCatalog(t)
	for name, query := range largeQueries {
		small := bytesAllocated(t, withWideTable(catalog, 100).bind(t, query(100)))
		large := bytesAllocated(t, withWideTable(catalog, 1000).bind(t, query(1000)))
		if large > 20*small {
			t.Errorf("%s: ten times the size takes %.0f times the memory", name, large/small)
		}
	}
}

// Each subquery adds a column to all the joins after it, so a square is the least.
func TestManySubqueriesTakeNoMoreThanSquareWork(t *testing.T) {
	catalog := loadCatalog(t)
	small, large := bytesAllocated(t, catalog.bind(t, manySubqueries(25))), bytesAllocated(t, catalog.bind(t, manySubqueries(100)))
	if large > 20*small {
		t.Errorf("four times the subqueries take %.0f times the memory", large/small)
	}
}

func TestTooManySubqueriesInARowAreRefused(t *testing.T) {
	const limit, half = 1000, 501
	catalog := loadCatalog(t)
	list := func(n int) string { return repeated("(SELECT #)", ", ", n) }
	for _, c := range []struct {
		text    string
		refused bool
	}{
		{"SELECT " + list(limit), false},
		{"SELECT " + list(half) + " UNION ALL SELECT " + list(half), false},
		{"SELECT " + list(limit+1), true},
		{"SELECT *, " + list(half) + " FROM (SELECT " + list(half) + ")", true},
		{"FROM r WHERE " + repeated("v IN (SELECT #)", " AND ", limit+1), true},
		{"FROM r LEFT JOIN c ON v IN (" + list(limit+1) + ")", true},
	} {
		_, err := Apply(t.Context(), catalog.bind(t, c.text), Options{Disabled: func(string) bool { return true }})
		if (err != nil) != c.refused || c.refused && fault.KindOf(err) != fault.Exhausted {
			t.Errorf("%.40s...: %v", c.text, err)
		}
	}
}

func manySubqueries(n int) string {
	return "SELECT " + repeated("(SELECT count(*) FROM c WHERE land < v + #)", ", ", n) + " FROM r"
}

func TestChainedDefinitionsDoNotMultiply(t *testing.T) {
	const depth = 40
	catalog := loadCatalog(t)
	projections := "SELECT id AS x FROM o"
	ctes := "WITH t0 AS (FROM r)"
	for i := range depth {
		projections = "SELECT greatest(x, x) AS x FROM (" + projections + ")"
		ctes += fmt.Sprintf(", t%d AS (FROM t%d UNION ALL FROM t%[2]d)", i+1, i)
	}
	for _, text := range []string{"FROM (" + projections + ") WHERE x = 1", fmt.Sprint(ctes, " FROM t", depth, " WHERE id = 1")} {
		query := catalog.bind(t, text)
		optimize(t, query)
		if size := len(plan.Format(query)); size > 200_000 {
			t.Errorf("the plan of %.40s... takes %d bytes to print", text, size)
		}
	}
}

func manyJoins(n int) string {
	return "SELECT 1 FROM " + repeated("c c#", ", ", n) + ", o WHERE " +
		repeated("c#.land = o.n", " AND ", n)
}

func TestManyInputsJoinWithoutCrossProducts(t *testing.T) {
	for _, n := range []int{10, 63, 100} {
		query := loadCatalog(t).bind(t, manyJoins(n))
		optimize(t, query)
		if strings.Contains(plan.Format(query), "CrossJoin") {
			t.Errorf("a join of %d tables has a cross product", n+1)
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Apply(ctx, loadCatalog(t).bind(t, "FROM o"), Options{Env: testEnv}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func benchmarkApply(b *testing.B, query *plan.Query) {
	b.ReportAllocs()
	for b.Loop() {
		b.StopTimer()
		fresh := &plan.Query{Relation: plan.Clone(query.Relation), Names: query.Names}
		b.StartTimer()
		optimize(b, fresh)
	}
}

func BenchmarkApply(b *testing.B) {
	catalog := loadCatalog(b)
	b.Run("scan", func(b *testing.B) {
		benchmarkApply(b, catalog.bind(b, "SELECT id, tags['a'] FROM logs WHERE tags['b'] = 'x'"))
	})
	for _, n := range []int{10, 60} {
		b.Run(fmt.Sprint("joins/", n), func(b *testing.B) { benchmarkApply(b, catalog.bind(b, manyJoins(n))) })
	}
	b.Run("subqueries/300", func(b *testing.B) {
		benchmarkApply(b, catalog.bind(b, manySubqueries(300)))
	})
	for _, name := range slices.Sorted(maps.Keys(largeQueries)) {
		for _, n := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				benchmarkApply(b, withWideTable(catalog, n).bind(b, largeQueries[name](n)))
			})
		}
	}
}
