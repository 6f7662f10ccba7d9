package reader

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"

	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// blobs has one text column, with rows of the given lengths.
func blobs(n int, length func(i int) int) table {
	return tableOf([]vector.Field{field("x", vector.Text)}, n, func(i int) []vector.Value {
		return []vector.Value{vector.TextValue(strings.Repeat(string(rune('a'+i%26)), length(i)))}
	})
}

func TestOneHugeRowGroupTakesLittleMemory(t *testing.T) {
	// The long rows come together, so the group's average misleads.
	tb := blobs(50_000, func(i int) int { return 1 + 40_000*max(0, min(1, i-49_000)) })
	for _, isIndexed := range []bool{false, true} {
		file := tb.write(t, parquet.WithDictionaryDefault(false), parquet.WithBatchSize(4), parquet.WithDataPageSize(64<<10),
			parquet.WithPageIndexEnabled(isIndexed), parquet.WithStats(false))
		for _, task := range []*Task{local(file), remote(file)} {
			q := selectingAll(tb.fields).from(task)
			q.limit, q.lanes = 16<<20, 2
			assertRows(t, q.rows(t), tb.rows)
		}
	}
}

func TestOneRowGroupIsSeveralMorsels(t *testing.T) {
	tb := blobs(2000, func(int) int { return 2000 })
	task := local(tb.write(t, parquet.WithDictionaryDefault(false), parquet.WithCompression(compress.Codecs.Snappy)))
	pool := memory.NewPool(1 << 30)
	request := selectingAll(tb.fields).Request
	request.Memory = pool.NewAccount()
	scanned := must(NewCache(pool).Scan(t.Context(), tb.fields, only(task), request))
	defer scanned.Close()
	scanned.(*source).lanes = 3
	morsels := 0
	for must(scanned.Next(t.Context())) != nil {
		morsels++
	}
	if morsels != 3 {
		t.Errorf("got %d morsels for 3 lanes", morsels)
	}
}

func TestEmitStopsTheScan(t *testing.T) {
	tb, enough := logs(), errors.New("enough")
	pool := memory.NewPool(1 << 30)
	request := selectingAll(tb.fields).Request
	request.Memory, request.Counters, request.Limit = pool.NewAccount(), &scan.Counters{}, 1
	err := NewCache(pool).ReadAll(t.Context(), tb.fields, remote(tb.write(t, inSmallPages()...)), request, func(*vector.Batch) error { return enough })
	if err != enough || request.Counters.RowGroups.Load() != 1 || request.Memory.Used() != 0 { //nolint:errorlint // it must come back unwrapped
		t.Errorf("got %v after %d row groups, with %d bytes held", err, request.Counters.RowGroups.Load(), request.Memory.Used())
	}
}

func TestCancellationStopsTheScan(t *testing.T) {
	tb, pool := logs(), memory.NewPool(1<<30)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	request, batches := selectingAll(tb.fields).Request, 0
	request.Memory, request.BatchRows = pool.NewAccount(), 10
	err := NewCache(pool).ReadAll(ctx, tb.fields, local(tb.write(t)), request, func(*vector.Batch) error {
		batches++
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) || batches != 1 {
		t.Errorf("got %v after %d batches", err, batches)
	}
}

func TestRemoteReadsAreMergedAndParallel(t *testing.T) {
	tb := logs()
	remote := &memoryStore{data: tb.write(t, inSmallPages()...), isRemote: true}
	q := selectingAll(tb.fields).from(&Task{Object: remote.object()})
	if q.rows(t); q.Counters.Requests.Load() != 1+logGroups {
		t.Errorf("%d requests, want one for the footer and one for each row group", q.Counters.Requests.Load())
	}
	// No request is answered until all have been made.
	var made sync.WaitGroup
	made.Add(logGroups)
	remote.before = func(int64, int) error {
		made.Done()
		made.Wait()
		return nil
	}
	assertRows(t, q.rows(t), tb.rows)
}

func TestAFailedReadFailsTheScan(t *testing.T) {
	tb, broken := logs(), errors.New("the connection was cut")
	for _, isRemote := range []bool{false, true} {
		failing := &memoryStore{data: tb.write(t, inSmallPages()...), isRemote: isRemote}
		q := warm(t, selectingAll(tb.fields).from(&Task{Object: failing.object()}))
		failing.before = func(int64, int) error { return broken }
		if _, err := q.run(t); !errors.Is(err, broken) {
			t.Errorf("got %v", err)
		}
	}
}

func TestCacheKeepsToItsShareAndGivesWay(t *testing.T) {
	const limit = 1 << 20
	pool := memory.NewPool(limit)
	cache, file := NewCache(pool), logs().write(t, inSmallPages()...)
	var last *Task
	for range 500 {
		last = local(file)
		must(cache.Footer(t.Context(), last.Object))
	}
	if used := pool.Used(); used > limit/cacheShare || used < limit/cacheShare/2 {
		t.Errorf("the cache holds %d bytes of a limit of %d", used, limit)
	}
	first := must(cache.Footer(t.Context(), last.Object))
	replaced := last.Object
	replaced.Version = "newer"
	if must(cache.Footer(t.Context(), last.Object)) != first || must(cache.Footer(t.Context(), replaced)) == first {
		t.Error("a footer must be kept for its version, and for no other")
	}
	if err := pool.NewAccount().Reserve(limit); err != nil {
		t.Errorf("the cache did not give way: %v", err)
	}
}

func TestFooterDescribesColumns(t *testing.T) {
	fields := []vector.Field{field("key", vector.Int64), field("few", vector.Text), field("half", vector.Int64)}
	tb := tableOf(fields, 20_000, func(i int) []vector.Value {
		return []vector.Value{bigint(3 * i), vector.TextValue(strings.Repeat("abcdefgh"[i*i%7:][:1], 5)), {Type: vector.Int64, Null: i%2 == 0, Int: int64(i % 100)}}
	})
	footer := must(NewCache(memory.NewPool(1<<30)).Footer(t.Context(), local(tb.write(t, parquet.WithMaxRowGroupLength(5000))).Object))
	if !slices.EqualFunc(footer.Fields, fields, func(a, b vector.Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) }) || footer.Rows != 20_000 {
		t.Errorf("got %d rows of %v", footer.Rows, footer.Fields)
	}
	if b := footer.Bounds(0); b.Min.Int != 0 || b.Max.Int != 59_997 || !b.NoNulls || footer.Bounds(2).NoNulls {
		t.Errorf("got the bounds %+v", b)
	}
	for i, distinct := range []float64{20_000, 4, 50} {
		if e := footer.Estimate(i); e.Distinct < distinct/2 || e.Distinct > 2*distinct || e.NullFraction != float64(i/2)/2 {
			t.Errorf("%s: got %+v, want about %v values", fields[i].Name, e, distinct)
		}
	}
}

func BenchmarkMap(b *testing.B) {
	g := newGenerator(1)
	fields := []vector.Field{field("id", vector.Int64), field("even", vector.Int64), field("tags", textMap)}
	tb := tableOf(fields, 50_000, func(i int) []vector.Value {
		m := tags()
		for k := range 26 {
			if g.IntN(k+1) == 0 {
				m.Items = append(m.Items, vector.TextValue(string(rune('a'+k))), nth(vector.Text, g.IntN(500)))
			}
		}
		return []vector.Value{bigint(i), bigint(2 * i), m}
	})
	task := local(tb.write(b, parquet.WithCompression(compress.Codecs.Zstd)))
	for name, columns := range map[string][]scan.Column{
		"one key": {tag("a")}, "four keys": {tag("a"), tag("b"), tag("c"), tag("d")}, "rare key": {tag("z")}, "whole": {{Field: 2}},
	} {
		b.Run(name, func(b *testing.B) {
			q := selecting(fields, columns...).from(task)
			q.seen = func(*vector.Batch) {}
			for b.Loop() {
				q.rows(b)
			}
		})
	}
}

func TestThousandsOfKeys(t *testing.T) {
	const keys = 20_000
	fields := []vector.Field{field("tags", textMap)}
	tb := tableOf(fields, 2, func(i int) []vector.Value { return []vector.Value{tags("7", "seven", strconv.Itoa(keys-1-i), "last")} })
	var subfields []plan.Path
	for k := range keys {
		subfields = append(subfields, plan.Path{key(strconv.Itoa(k))})
	}
	columns := []scan.Column{{Subfields: subfields}}
	for _, path := range subfields {
		columns = append(columns, scan.Column{Path: path, Subfields: subfields})
	}
	got, want := selecting(fields, columns...).from(local(tb.write(t))).rows(t), selecting(fields, slices.Clone(columns)...)
	for i := range want.Columns {
		want.Columns[i].Subfields = nil
	}
	assertRows(t, got, want.expected(tb.rows))
}
