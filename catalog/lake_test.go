package catalog

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	arrowmemory "github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// What users see of lakes is tested through the server, in integration/. These
// tests are of what only the engine sees.

const rowsPerFile = 100

var events = Name{DefaultSchema, "events"}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writeEvents writes the nth file: ids that no other has, 5 kinds and a NULL in every tenth row.
func writeEvents(t testing.TB, root string, n int) {
	t.Helper()
	rows := make([]string, rowsPerFile)
	for i := range rows {
		if rows[i] = fmt.Sprintf(`{"id": %d, "kind": %d}`, n*rowsPerFile+i, i%5); i%10 == 0 {
			rows[i] = fmt.Sprintf(`{"id": %d}`, n*rowsPerFile+i)
		}
	}
	schema := arrow.NewSchema([]arrow.Field{{Name: "id", Type: arrow.PrimitiveTypes.Int64}, {Name: "kind", Type: arrow.PrimitiveTypes.Int64, Nullable: true}}, nil)
	data, err := array.TableFromJSON(arrowmemory.DefaultAllocator, schema, []string{"[" + strings.Join(rows, ",") + "]"})
	check(t, err)
	defer data.Release()
	folder := filepath.Join(root, events.Table, fmt.Sprint("part=", n%4))
	check(t, os.MkdirAll(folder, 0o755))
	file, err := os.Create(filepath.Join(folder, "_next"))
	check(t, err)
	check(t, pqarrow.WriteTable(data, file, rowsPerFile, nil, pqarrow.DefaultWriterProps()))
	check(t, os.Rename(file.Name(), filepath.Join(folder, fmt.Sprintf("%05d.parquet", n))))
}

func openEvents(t testing.TB, files int, ttl time.Duration, pool *memory.Pool) (*Lake, string) {
	root := t.TempDir()
	for n := range files {
		writeEvents(t, root, n)
	}
	lake, err := Open(t.Context(), Config{Root: root, MetadataTTL: ttl, Log: slog.New(slog.DiscardHandler)}, pool)
	check(t, err)
	t.Cleanup(lake.Close)
	return lake, root
}

func countRows(t testing.TB, snapshot *Snapshot, pool *memory.Pool) (rows int, _ error) {
	account := pool.NewAccount()
	defer account.Close()
	source, err := snapshot.Scan(t.Context(), scan.Request{Columns: []scan.Column{{Type: vector.Int64}}, Emitted: 1, Memory: account})
	if err != nil {
		return 0, err
	}
	defer source.Close()
	lane := source.NewLane(func(block func()) { block() })
	defer lane.Close()
	for {
		morsel, err := source.Next(t.Context())
		if err == nil && morsel != nil {
			err = lane.Read(t.Context(), morsel, func(batch *vector.Batch) error { rows += batch.Len; return nil })
		}
		if err != nil || morsel == nil {
			return rows, err
		}
	}
}

func TestEstimatesComeFromASample(t *testing.T) {
	lake, _ := openEvents(t, 40, 0, memory.NewPool(1<<30))
	snapshot, err := lake.Snapshot(t.Context(), events, plan.TimeTravel{}, "")
	check(t, err)
	id, kind, part := snapshot.Estimate(0), snapshot.Estimate(1), snapshot.Estimate(2)
	if snapshot.Rows() != 4000 || id.Min.Int != 0 || id.Max.Int != 3999 || id.Distinct < 3000 || id.Distinct > 4000 {
		t.Errorf("%v rows, and ids %+v", snapshot.Rows(), id)
	}
	if kind.Distinct < 3 || kind.Distinct > 5 || kind.NullFraction < 0.09 || kind.NullFraction > 0.11 || part.Distinct != 4 {
		t.Errorf("kinds %+v, parts %+v", kind, part)
	}
}

func TestListingsAreCachedAndGiveWayToQueries(t *testing.T) {
	pool := memory.NewPool(16 << 20)
	lake, root := openEvents(t, 3, time.Hour, pool)
	rows := func() float64 {
		snapshot, err := lake.Snapshot(t.Context(), events, plan.TimeTravel{}, "")
		check(t, err)
		return snapshot.Rows()
	}
	before := rows()
	if writeEvents(t, root, 3); rows() != before || lake.account.Used() == 0 {
		t.Fatalf("the listing is not cached, or is not charged: %d bytes", lake.account.Used())
	}
	query := pool.NewAccount()
	check(t, query.Reserve(pool.Limit()))
	query.Close()
	if got := rows(); got != before+rowsPerFile {
		t.Errorf("%v rows after the cache gave way", got)
	}
}

func TestPinnedVersionsOutliveTheCache(t *testing.T) {
	pool := memory.NewPool(1 << 30)
	lake, root := openEvents(t, 1, -1, pool)
	first := filepath.Join(root, events.Table, "part=0", "00000.parquet")
	check(t, os.Chtimes(first, time.Unix(1e9, 0), time.Unix(1e9, 0)))
	pinned, err := lake.Snapshot(t.Context(), events, plan.TimeTravel{}, "")
	check(t, err)
	writeEvents(t, root, 1)
	lake.reclaim(pool.Limit())
	again, err := lake.Snapshot(t.Context(), events, plan.TimeTravel{}, pinned.Version())
	if check(t, err); again.Rows() != rowsPerFile {
		t.Errorf("the pinned version has %v rows", again.Rows())
	}
	check(t, os.Remove(first))
	for _, version := range []string{pinned.Version(), "nonsense"} {
		lake.reclaim(pool.Limit())
		if _, err := lake.Snapshot(t.Context(), events, plan.TimeTravel{}, version); fault.KindOf(err) != fault.Stale {
			t.Errorf("%s: %v", version, err)
		}
	}
}

func TestQueriesRunWhileFilesArriveAndCachesGo(t *testing.T) {
	pool := memory.NewPool(1 << 30)
	lake, root := openEvents(t, 1, -1, pool)
	var queries sync.WaitGroup
	for range 4 {
		queries.Go(func() {
			for range 20 {
				snapshot, err := lake.Snapshot(t.Context(), events, plan.TimeTravel{}, "")
				if err != nil {
					t.Error(err)
					return
				}
				if rows, err := countRows(t, snapshot, pool); err != nil || float64(rows) != snapshot.Rows() {
					t.Errorf("read %d rows of %v: %v", rows, snapshot.Rows(), err)
				}
			}
		})
	}
	for n := 1; n < 12; n++ {
		writeEvents(t, root, n)
		lake.reclaim(pool.Limit())
	}
	queries.Wait()
}

func BenchmarkFirstSnapshot(b *testing.B) {
	pool := memory.NewPool(1 << 30)
	lake, _ := openEvents(b, 1000, -1, pool)
	for b.Loop() {
		query := pool.NewAccount()
		check(b, query.Reserve(pool.Limit())) // empties every cache
		query.Close()
		_, err := lake.Snapshot(b.Context(), events, plan.TimeTravel{}, "")
		check(b, err)
	}
}
