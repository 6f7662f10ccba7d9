package sql

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/testenv"
)

// TestPlans pins the shapes that the rules rely on. The answers themselves are
// compared with DuckDB's in integration/corpus.
func TestPlans(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			bound, err := bind(d.Input)
			switch {
			case err != nil:
				return "error: " + err.Error()
			case bound.Set != nil:
				return fmt.Sprintf("%+v", *bound.Set)
			case bound.Explain != nil:
				return fmt.Sprintf("%+v", *bound.Explain)
			case bound.Query == nil:
				return "nothing to do"
			}
			if err := plan.Verify(bound.Query); err != nil {
				t.Error(err)
			}
			return plan.Format(bound.Query)
		})
	})
}

func TestErrorKinds(t *testing.T) {
	for text, want := range map[string]fault.Kind{
		"selec 1":                        fault.Invalid,
		"":                               fault.Invalid,
		"select 'open":                   fault.Invalid,
		"select \xff":                    fault.Invalid,
		"select nope from t":             fault.Invalid,
		"select ts * name from t":        fault.Invalid,
		"create sequence s":              fault.Unsupported,
		"copy t to 'x'":                  fault.Unsupported,
		"select 1::bit":                  fault.Unsupported,
		"select $1000000000":             fault.Exhausted,
		"select 1" + repeat(" + 1", 1e4): fault.Exhausted,
	} {
		if _, err := bind(text); err == nil || fault.KindOf(err) != want {
			t.Errorf("%.40q: got %v of kind %d, want kind %d", text, err, fault.KindOf(err), want)
		}
	}
}

func repeat(text string, times int) string { return strings.Repeat(text, times) }

// list joins a format, in which # stands for 0, 1 and so on, and @ for the number after.
func list(format, separator string, n int) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.NewReplacer("#", fmt.Sprint(i), "@", fmt.Sprint(i+1)).Replace(format)
	}
	return strings.Join(items, separator)
}

func TestShortTextsThatExpandAreRefused(t *testing.T) {
	for name, text := range map[string]string{
		"aliases":    "select id as a0, " + list("a# + a# as a@", ", ", 60) + " from t",
		"CASE":       "select " + repeat("case ", 60) + "id" + repeat(" when 1 then 2 when 2 then 1 end", 60) + " from t",
		"BETWEEN":    "select " + repeat("(", 60) + "id" + repeat(" between 0 and 1)::int", 60) + " from t",
		"CTEs":       "with w0 as (select 1), " + list("w@ as not materialized (select 1 from w# a, w# b)", ", ", 60) + " from w60",
		"CTE chain":  "with w0 as (select 1), " + list("w@ as (from w#)", ", ", 3000) + " from w3000",
		"stars":      repeat("select *, * from (", 60) + "select 1" + repeat(")", 60),
		"rows":       "select 1 from " + repeat("(select (r, r) as r from ", 60) + "(select 1 r)" + repeat(")", 60),
		"joins":      "select 1 from " + list("u u#", ", ", 3000),
		"EXCEPT":     list("select #", " except ", 3000),
		"subqueries": "select " + repeat("(select ", 60) + "true" + repeat(") between false and true", 60),
	} {
		if !testenv.Full() && slices.Contains([]string{"aliases", "CASE", "CTEs", "stars"}, name) {
			continue // Each takes a second to reach the limit.
		}
		if _, err := bind(text); fault.KindOf(err) != fault.Exhausted {
			t.Errorf("%s: got %.200v, want a limit", name, err)
		}
	}
}

func TestBindNoticesCancellation(t *testing.T) {
	statement, err := Parse("select id from t")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := statement.Bind(ctx, Options{Catalog: fakeCatalog{}, Env: testEnv}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// wideQueries grow in each direction that planning must follow linearly.
var wideQueries = map[string]func(n int) string{
	"star":     func(n int) string { return fmt.Sprintf("select * from (from wide%d) order by all", n) },
	"columns":  func(n int) string { return fmt.Sprintf("select %s from wide%d", list("c# + 1 as a#", ", ", n), n) },
	"measures": func(n int) string { return fmt.Sprintf("select %s from wide%d", list("sum(c#)", ", ", n), n) },
	"keys": func(n int) string {
		return fmt.Sprintf("select %s from wide%d group by all", list("c# + 1", ", ", n), n)
	},
	"in":       func(n int) string { return "from t where id in (" + list("#", ", ", n) + ")" },
	"map keys": func(n int) string { return "select " + list("tags['k#']", ", ", n) + " from t" },
	"union":    func(n int) string { return list("select # from u", " union all ", n) },
	"values":   func(n int) string { return "values " + list("(#, 'v#')", ", ", n) },
	"or":       func(n int) string { return "from t where " + list("id = #", " or ", n) },
}

func TestWorkGrowsLinearly(t *testing.T) {
	for name, query := range wideQueries {
		var allocations [2]float64
		for i, n := range []int{40, 400} {
			text := query(n)
			allocations[i] = testing.AllocsPerRun(1, func() { mustBind(t, text) })
		}
		if allocations[1] > 12*allocations[0] {
			t.Errorf("%s: 10 times the size takes %.0f allocations after %.0f", name, allocations[1], allocations[0])
		}
	}
}

func BenchmarkWide(b *testing.B) {
	for name, query := range wideQueries {
		for _, n := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				text := query(n)
				for b.Loop() {
					mustBind(b, text)
				}
			})
		}
	}
}

var fuzzSeeds = []string{
	"select distinct on (name) id, tags['a'], l[1:2], [x + 1 for x in l if x > id] from t order by ts desc limit 3 offset ?",
	"with recursive w(i) as (select 1 union all select i + 1 from w where i < 3) select * exclude (id) from w, t left join u using (id)",
	"select name, grouping(name), sum(price) filter (where id > $1), rank() over (order by max(ts)) from t group by rollup (name) having count(*) > 1",
	"select id, unnest(l), (select max(n) from u where u.id = t.id), id = any(l) from t qualify sum(id) over (order by id range 1 preceding) > 0",
	"from t, unnest(tags) with ordinality e(k, v, o), lateral (select v + 1 w) where (id, v) in (select id, n from u) union by name values (1)",
	"pivot (unpivot (select id, n, 1 m from u) on n, m) on name in ('n', 'm') using sum(value)",
	"select max(columns('i|n')), case id when 1 then 'a' end::json -> 'x' from t asof join u using (id) group by all using sample 5",
	"explain (format json) summarize select * replace (-id as id) from read_parquet(['a']) positional join range(3)",
}

// FuzzBind checks that any text gives a sound plan or an error that blames the text.
func FuzzBind(f *testing.F) {
	for _, text := range fuzzSeeds {
		f.Add(text)
	}
	f.Fuzz(checkSound)
}

func checkSound(t *testing.T, text string) {
	if strings.Contains(text, "wide") {
		return
	}
	bound, err := bind(text)
	if err == nil && bound.Query != nil {
		err = plan.Verify(bound.Query)
	}
	if err != nil && fault.KindOf(err) == fault.Internal {
		t.Errorf("%s: %v", text, err)
	}
}
