package reader

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"

	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

const (
	groupRows = 1000
	logGroups = 4
)

// logs has an ascending id, scattered even numbers, and a map. Only row 1500 has
// the key "rare", which lies between the others, and only row 2500 has the level "fatal".
func logs() table {
	fields := []vector.Field{{Name: "id", Type: vector.Int64}, {Name: "even", Type: vector.Int64}, {Name: "tags", Type: textMap}}
	return tableOf(fields, logGroups*groupRows, func(i int) []vector.Value {
		m := tags("level", []string{"debug", "warn"}[i%2], "trace", fmt.Sprintf("%s-%d", strings.Repeat("t", 40), i))
		switch i {
		case 1500:
			m.Items = append(m.Items, tags("rare", "yes").Items...)
		case 2500:
			m.Items[1] = vector.TextValue("fatal")
		}
		return []vector.Value{bigint(i), bigint(i / 4 * 7919 % 1009 * 2), m}
	})
}

func inSmallPages(options ...parquet.WriterProperty) []parquet.WriterProperty {
	return append(options, parquet.WithMaxRowGroupLength(groupRows), parquet.WithDataPageSize(512), parquet.WithBatchSize(50))
}

func tag(k string) scan.Column { return scan.Column{Field: 2, Path: plan.Path{key(k)}} }

func TestSkipping(t *testing.T) {
	tb := logs()
	id, even, whole := scan.Column{Field: 0}, scan.Column{Field: 1}, scan.Column{Field: 2}
	const keys, values = "tags.key_value.key", "tags.key_value.value"
	plain, indexed := parquet.WithDictionaryDefault(false), parquet.WithPageIndexEnabled(true)
	type options = []parquet.WriterProperty
	for _, c := range []struct {
		name    string
		options options
		columns []scan.Column
		filter  *comparison
		reason  scan.Reason
		skipped int64 // row groups
	}{
		{"statistics", nil, []scan.Column{id, whole}, compare(0, ">", bigint(2999)), scan.Statistics, 3},
		{"statistics of a map's values", nil, []scan.Column{tag("level")}, compare(0, ">", vector.TextValue("x")), scan.Statistics, 3},
		{"statistics of its keys", options{plain}, []scan.Column{tag("zone")}, compare(0, "=", vector.TextValue("eu")), scan.Statistics, 4},
		{"no NULL", nil, []scan.Column{id}, compare(0, "null", vector.Value{}), scan.Statistics, 4},
		{"dictionary", nil, []scan.Column{even, whole}, compare(0, "=", bigint(1001)), scan.DictionaryMiss, 4},
		{"key dictionary", nil, []scan.Column{tag("rare"), id}, compare(0, ">", vector.TextValue("")), scan.DictionaryMiss, 3},
		{"value dictionary", nil, []scan.Column{tag("level"), id}, compare(0, "=", vector.TextValue("fatal")), scan.DictionaryMiss, 3},
		{"an absent key is NULL", nil, []scan.Column{tag("rare"), id}, compare(0, "null", vector.Value{}), scan.DictionaryMiss, 0},
		{"bloom filter", options{plain, parquet.WithBloomFilterEnabledFor("even", true)}, []scan.Column{even, id}, compare(0, "=", tb.rows[1500][1]), scan.BloomFilter, 3},
		{"bloom filter of keys", options{plain, parquet.WithBloomFilterEnabledFor(keys, true)}, []scan.Column{tag("rare")}, compare(0, ">", vector.TextValue("")), scan.BloomFilter, 3},
		{"bloom filter of values", options{plain, parquet.WithBloomFilterEnabledFor(values, true)}, []scan.Column{tag("level")}, compare(0, "=", vector.TextValue("fatal")), scan.BloomFilter, 3},
		{"page index", options{plain, indexed}, []scan.Column{id, whole}, compare(0, "=", bigint(1500)), scan.PageIndex, 3},
		{"page index of a map's values", options{plain, indexed}, []scan.Column{tag("rare"), id}, compare(0, "=", vector.TextValue("yes")), scan.PageIndex, 3},
		{"value pages without the key", options{parquet.WithDictionaryFor(values, false)}, []scan.Column{tag("rare")}, nil, scan.NoMatchingRow, 0},
		{"pages without a surviving row", options{plain, indexed}, []scan.Column{even, whole}, compare(0, "=", tb.rows[1500][1]), scan.NoMatchingRow, -1},
		{"unused column", nil, []scan.Column{id}, nil, scan.UnusedColumn, 0},
		{"values of a map that is only counted", nil, []scan.Column{{Field: 2, Path: plan.Path{{Kind: plan.SizeStep}}}}, nil, scan.UnusedSubfield, 0},
	} {
		file := tb.write(t, inSmallPages(c.options...)...)
		for _, open := range []func([]byte) *Task{local, remote} {
			t.Run(c.name, func(t *testing.T) {
				q := selecting(tb.fields, c.columns...).from(open(file))
				if c.filter != nil {
					q.where(c.filter)
				}
				assertRows(t, q.rows(t), q.expected(tb.rows))
				if got := q.Counters.RowGroupsSkipped.Load(); c.skipped >= 0 && got != c.skipped || q.Counters.RowGroups.Load() != logGroups {
					t.Errorf("skipped %d row groups of %d, want %d", got, q.Counters.RowGroups.Load(), c.skipped)
				}
				if q.Counters.BytesSkipped[c.reason].Load() == 0 {
					t.Errorf("no byte was skipped for %s", c.reason)
				}
			})
		}
	}
}

// warm reads the footers, so that the counters show only what comes after.
func warm(t *testing.T, q *query) *query {
	q.rows(t)
	return q
}

func TestLittleIsRead(t *testing.T) {
	tb := logs()
	file := tb.write(t, inSmallPages(parquet.WithDictionaryFor("tags.key_value.value", false))...)
	for name, c := range map[string]struct {
		q    *query
		most int
	}{
		"count":       {selecting(tb.fields).from(local(file)), 0},
		"missing key": {selecting(tb.fields, tag("none")).from(remote(file)), 200},
		"rare key":    {selecting(tb.fields, tag("rare")).from(local(file)), len(file) / 8},
	} {
		if rows := warm(t, c.q).rows(t); len(rows) != len(tb.rows) || c.q.Counters.BytesRead.Load() > int64(c.most) {
			t.Errorf("%s: %d rows for %d bytes of %d", name, len(rows), c.q.Counters.BytesRead.Load(), len(file))
		}
	}
}

func TestStatisticsIgnoreNaN(t *testing.T) {
	tb := tableOf([]vector.Field{{Name: "x", Type: vector.Float64}}, 3, func(i int) []vector.Value {
		return []vector.Value{vector.DoubleValue([]float64{1, math.NaN(), 2}[i])}
	})
	q := selectingAll(tb.fields).from(local(tb.write(t, parquet.WithPageIndexEnabled(true)))).where(compare(0, ">", vector.DoubleValue(100)))
	assertRows(t, q.rows(t), tb.rows[1:2])
}

func TestFilterOrder(t *testing.T) {
	tb := logs()
	file := tb.write(t, parquet.WithDictionaryDefault(false), parquet.WithStats(false))
	tasks := slices.Repeat([]*Task{local(file)}, 40)
	all := int64(len(tasks) * len(tb.rows))
	run := func(filters ...scan.Filter) {
		q := selecting(tb.fields, scan.Column{Field: 0}, scan.Column{Field: 1}).from(tasks...).where(filters...)
		q.BatchRows, q.seen = 500, func(*vector.Batch) {}
		q.rows(t)
	}
	t.Run("the one that drops rows goes first", func(t *testing.T) {
		lax, strict := compare(0, ">", bigint(-1)), compare(1, "<", bigint(80))
		if run(lax, strict); lax.rowsSeen.Load() > all/2 {
			t.Errorf("the filter that passes all saw %d rows of %d", lax.rowsSeen.Load(), all)
		}
	})
	t.Run("a guarded one stays behind", func(t *testing.T) {
		guard, strict := compare(0, ">", bigint(0)), compare(1, "<", bigint(80))
		strict.guarded = true
		if run(guard, strict); strict.rowsSeen.Load() != all-int64(len(tasks)) {
			t.Errorf("the guarded filter saw %d rows of %d", strict.rowsSeen.Load(), all)
		}
	})
	t.Run("an optional one that drops little rests", func(t *testing.T) {
		useless, useful := compare(0, ">", bigint(10)), compare(1, "<", bigint(80))
		useless.optional, useful.optional = true, true
		run(useless)
		if run(useful); useless.rowsSeen.Load() > all/2 || useful.rowsSeen.Load() != all {
			t.Errorf("of %d rows, the useless filter saw %d and the useful one %d", all, useless.rowsSeen.Load(), useful.rowsSeen.Load())
		}
	})
}

func TestTopNVisitsTheBestFirstAndTightens(t *testing.T) {
	tb := logs()
	half := func(from int) *Task {
		return local(table{tb.fields, tb.rows[from : from+2*groupRows]}.write(t, inSmallPages()...))
	}
	threshold := compare(0, ">", bigint(-1))
	threshold.optional = true
	q := selecting(tb.fields, scan.Column{Field: 0}, scan.Column{Field: 2}).from(half(0), half(2*groupRows)).where(threshold)
	q.Order, q.Limit = &scan.Order{Direction: vector.Direction{Descending: true}}, 10
	var ids []int64
	q.seen = func(batch *vector.Batch) {
		ids = append(ids, vector.Values[int64](batch.Columns[0])...)
		threshold.value = bigint(int(ids[0]))
	}
	q.rows(t)
	if len(ids) != 10 || ids[0] != 3990 || q.Counters.RowGroupsSkipped.Load() != logGroups-1 {
		t.Errorf("decoded rows %v, and skipped %d row groups", ids, q.Counters.RowGroupsSkipped.Load())
	}
}

func TestRandomTopNKeepsEveryWinner(t *testing.T) {
	for seed := range seeds(40, 1000) {
		g := newGenerator(seed)
		tb := g.table()
		q := g.query(tb).from(pick(g, local, remote)(tb.write(t, g.options()...)))
		q.Emitted, q.Limit = len(q.Columns), 1+g.Int64N(8)
		q.Order = &scan.Order{Column: g.IntN(len(q.Columns)), Direction: vector.Direction{Descending: g.IntN(2) == 0, NullsFirst: g.IntN(2) == 0}}
		id := slices.IndexFunc(q.Columns, func(c scan.Column) bool { return c.Field == 0 })
		top := func(rows [][]vector.Value) [][]vector.Value {
			slices.SortFunc(rows, func(a, b []vector.Value) int { return b[id].Compare(a[id]) })
			slices.SortStableFunc(rows, func(a, b []vector.Value) int {
				x, y := a[q.Order.Column], b[q.Order.Column]
				if x.Null != y.Null && q.Order.NullsFirst || !x.Null && !y.Null && q.Order.Descending {
					x, y = y, x
				}
				return x.Compare(y)
			})
			return rows[:min(len(rows), int(q.Limit))]
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) { assertRows(t, top(q.rows(t)), top(q.expected(tb.rows))) })
	}
}
