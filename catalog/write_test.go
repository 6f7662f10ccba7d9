package catalog

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// site is a lake as one process has it.
type site struct {
	*Lake
	t      testing.TB
	root   string
	pool   *memory.Pool
	writes *memory.Account
}

func openSite(t testing.TB, root string, limit int64) *site {
	pool := memory.NewPool(limit)
	lake, err := Open(t.Context(), Config{Root: root, Writable: true, MetadataTTL: -1, Log: slog.New(slog.DiscardHandler)}, pool)
	check(t, err)
	t.Cleanup(lake.Close)
	return &site{lake, t, root, pool, pool.NewAccount()}
}

func newSite(t testing.TB) *site { return openSite(t, filepath.Join(t.TempDir(), "lake"), 1<<30) }

// another is a second process on the same lake.
func (s *site) another() *site { return openSite(s.t, s.root, 1<<30) }

var idAndKind = []vector.Field{{Name: "id", Type: vector.Int64}, {Name: "kind", Type: vector.Int64}}

func span(first, n int64) []int64 {
	ids := make([]int64, n)
	for i := range ids {
		ids[i] = first + int64(i)
	}
	return ids
}

// batchOf has the ids, and then their remainders.
func batchOf(ids []int64, kinds int64) *vector.Batch {
	batch := &vector.Batch{Columns: []*vector.Vector{vector.New(vector.Int64, len(ids)), vector.New(vector.Int64, len(ids))}, Len: len(ids)}
	for i, id := range ids {
		vector.Values[int64](batch.Columns[0])[i], vector.Values[int64](batch.Columns[1])[i] = id, id%kinds
	}
	return batch
}

// begin starts a write to events, and gives it rows of two kinds.
func (s *site) begin(options WriteOptions, ids []int64) (*Transaction, error) {
	if options.Fields == nil {
		options.Fields = idAndKind
	}
	options.Memory = s.writes
	x, err := s.Begin(s.t.Context(), events, options)
	if err == nil {
		if err = x.Write(batchOf(ids, 2), nil); err != nil {
			x.Abort()
		}
	}
	return x, err
}

func (s *site) write(options WriteOptions, ids []int64, progress ...Progress) error {
	x, err := s.begin(options, ids)
	if err == nil {
		_, err = x.Commit(progress...)
	}
	return err
}

func (s *site) pending(options WriteOptions, ids []int64) *Transaction {
	s.t.Helper()
	x, err := s.begin(options, ids)
	check(s.t, err)
	s.t.Cleanup(x.Abort)
	return x
}

// read returns the ids of events in the table's order.
func (s *site) read() (ids []int64, _ error) {
	ctx, account := s.t.Context(), s.pool.NewAccount()
	defer account.Close()
	snapshot, err := s.Snapshot(ctx, events, plan.TimeTravel{}, "")
	if err != nil {
		return nil, err
	}
	source, err := snapshot.Scan(ctx, scan.Request{Columns: []scan.Column{{Type: vector.Int64}}, Emitted: 1, Memory: account})
	if err != nil {
		return nil, err
	}
	defer source.Close()
	lane := source.NewLane(func(block func()) { block() })
	defer lane.Close()
	for {
		morsel, err := source.Next(ctx)
		if err == nil && morsel != nil {
			err = lane.Read(ctx, morsel, func(batch *vector.Batch) error {
				ids = append(ids, vector.Values[int64](batch.Columns[0].Clone())...)
				return nil
			})
		}
		if err != nil || morsel == nil {
			return ids, err
		}
	}
}

func (s *site) expect(want []int64) {
	s.t.Helper()
	got, err := s.read()
	check(s.t, err)
	if slices.Sort(got); !slices.Equal(got, want) {
		s.t.Fatalf("the table has %d ids, %v..., and should have %d", len(got), got[:min(len(got), 20)], len(want))
	}
}

// files returns the sizes of the lake's files whose names have a suffix, by path.
func (s *site) files(suffix string) map[string]int64 {
	sizes := map[string]int64{}
	_ = filepath.Walk(s.root, func(path string, info fs.FileInfo, err error) error { // the lake may not exist
		if err == nil && !info.IsDir() && strings.HasSuffix(path, suffix) && (suffix != ".parquet" || !strings.Contains(path, "_delta_log")) {
			sizes[path] = info.Size()
		}
		return nil
	})
	return sizes
}

func (s *site) compact(retention time.Duration) Compaction {
	s.t.Helper()
	done, err := s.Compact(s.t.Context(), events, CompactOptions{Retention: retention, Threads: 2})
	check(s.t, err)
	return done
}

func commitError(x *Transaction, progress ...Progress) error {
	_, err := x.Commit(progress...)
	return err
}

var byKind = WriteOptions{PartitionBy: []string{"kind"}}

func TestConcurrentWritersAndCompactionsLoseNothing(t *testing.T) {
	const writers, commits, rows = 4, 8, 10
	s := newSite(t)
	var writing sync.WaitGroup
	for w := range int64(writers) {
		own := s.another()
		writing.Go(func() {
			for c := range int64(commits) {
				err := own.write(byKind, span((w*commits+c)*rows, rows))
				if err == nil && c%3 == 2 {
					_, err = own.Compact(t.Context(), events, CompactOptions{Retention: time.Hour})
				}
				ids, readErr := own.read()
				if err := errors.Join(err, readErr); err != nil || len(ids)%rows != 0 || !slices.Contains(ids, (w*commits+c)*rows) {
					t.Errorf("after its commit a writer read %d rows: %v", len(ids), err)
				}
			}
		})
	}
	writing.Wait()
	s.expect(span(0, writers*commits*rows))
	if s.compact(0); len(s.files(".parquet")) != 2 {
		t.Errorf("one file for each kind should be left: %v", s.files(".parquet"))
	}
	s.another().expect(span(0, writers*commits*rows))
}

func TestAFirstWriteIsNotATableUntilItCommits(t *testing.T) {
	s := newSite(t)
	x := s.pending(WriteOptions{FileBytes: 1}, span(0, 10))
	if tables, err := s.another().Tables(t.Context()); len(tables) != 0 || len(s.files(".parquet")) != 1 || err != nil {
		t.Fatalf("%v are listed, with the files %v: %v", tables, s.files(""), err)
	}
	if x.Abort(); len(s.files("")) != 0 {
		t.Fatalf("%v are left", s.files(""))
	}
}

func TestProgressIsCommittedOnce(t *testing.T) {
	s := newSite(t)
	first := Progress{App: "topic", From: NoProgress, To: 10}
	late := s.another().pending(WriteOptions{}, span(0, 10))
	check(t, s.write(WriteOptions{Properties: map[string]string{"input": "x"}}, span(0, 10), first))
	if err := commitError(late, first); !errors.Is(err, ErrMoved) || len(s.files(".parquet")) != 1 {
		t.Fatalf("%v, with the files %v", err, s.files(""))
	}
	for at := int64(NoProgress); at < 11; at++ {
		check(t, s.write(WriteOptions{}, nil, Progress{App: "other", From: at, To: at + 1}))
	}
	for path := range s.files("00.json") { // so that only the checkpoint can tell
		check(t, os.Remove(path))
	}
	got, err := s.another().Describe(t.Context(), events)
	if check(t, err); got.Progress["topic"] != 10 || got.Progress["other"] != 11 || got.Properties["input"] != "x" {
		t.Errorf("got %+v", got)
	}
}

func TestWritesThatOverlap(t *testing.T) {
	with := func(name string, t *vector.Type) WriteOptions {
		return WriteOptions{Fields: []vector.Field{idAndKind[0], {Name: name, Type: t}}, AddColumns: true}
	}
	replacing := func(o WriteOptions) func(*site) error {
		return func(s *site) error { o.IfExists = Replace; return s.write(o, span(10, 10)) }
	}
	adding := func(o WriteOptions) func(*site) error {
		return func(s *site) error { return s.write(o, span(10, 10)) }
	}
	dropping := func(s *site) error { return s.Drop(t.Context(), events) }
	for name, c := range map[string]struct {
		ours      WriteOptions
		meanwhile func(*site) error
		want      []int64 // nil if ours must fail
	}{
		"each adds a column":          {with("a", vector.Int64), adding(with("b", vector.Int64)), span(0, 30)},
		"both add one column":         {with("a", vector.Int64), adding(with("a", vector.Int64)), span(0, 30)},
		"one column of two types":     {with("a", vector.Int64), adding(with("a", vector.Float64)), nil},
		"one column in two cases":     {with("a", vector.Int64), adding(with("A", vector.Int64)), nil},
		"an append follows a replace": {WriteOptions{}, replacing(WriteOptions{}), span(10, 20)},
		"a replace follows an append": {WriteOptions{IfExists: Replace}, adding(WriteOptions{}), span(20, 10)},
		"a column is gone":            {WriteOptions{}, replacing(with("a", vector.Int64)), nil},
		"partitions are new":          {WriteOptions{}, replacing(byKind), nil},
		"dropped":                     {WriteOptions{}, dropping, nil},
		"dropped and created":         {WriteOptions{}, func(s *site) error { return errors.Join(dropping(s), s.write(WriteOptions{}, span(10, 10))) }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			check(t, s.write(WriteOptions{}, span(0, 10)))
			ours := s.pending(c.ours, span(20, 10))
			check(t, c.meanwhile(s.another()))
			err := commitError(ours)
			if c.want != nil {
				check(t, err)
				s.expect(c.want)
			} else if ids, _ := s.read(); fault.KindOf(err) != fault.Stale || slices.Contains(ids, 20) {
				t.Errorf("got %v and the ids %v", err, ids)
			}
		})
	}
}

func TestOfTwoCreationsOneWins(t *testing.T) {
	s := newSite(t)
	late := s.pending(WriteOptions{IfExists: Refuse}, span(10, 10))
	check(t, s.another().write(WriteOptions{IfExists: Refuse}, span(0, 10)))
	if err := commitError(late); fault.KindOf(err) != fault.Exists {
		t.Errorf("got %v", err)
	}
	s.expect(span(0, 10))
}

// scrambled returns ids that do not compress.
func scrambled(first, n int64) []int64 {
	ids := span(first, n)
	for i, id := range ids {
		ids[i] = int64(uint64(id) * 0x9e3779b97f4a7c15 >> 1)
	}
	return ids
}

func TestFileSizesDoNotDependOnTheWriters(t *testing.T) {
	const fileBytes, lanes, batches = 256 << 10, 8, 8
	s := newSite(t)
	x := s.pending(WriteOptions{FileBytes: fileBytes}, nil)
	var writing sync.WaitGroup
	for lane := range int64(lanes) {
		writing.Go(func() {
			for i := range int64(batches) {
				if err := x.Write(batchOf(scrambled((lane*batches+i)*vector.BatchRows, vector.BatchRows), 2), nil); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writing.Wait()
	check(t, commitError(x))
	small := 0
	for path, size := range s.files(".parquet") {
		if size < fileBytes/2 {
			small++
		}
		if size > 5*fileBytes/2 || small > 1 {
			t.Errorf("%s has %d bytes", path, size)
		}
	}
	s.expect(slices.Sorted(slices.Values(scrambled(0, lanes*batches*vector.BatchRows))))
}

func TestManyPartitionsFitInLittleMemory(t *testing.T) {
	const kinds, batches = 40, 50
	s := openSite(t, t.TempDir(), 16<<20)
	x := s.pending(WriteOptions{PartitionBy: []string{"KIND"}}, nil)
	for i := range int64(batches) {
		check(t, x.Write(batchOf(scrambled(i*vector.BatchRows, vector.BatchRows), kinds), nil))
	}
	check(t, commitError(x))
	if s.writes.Peak() > 6<<20 || s.writes.Used() != 0 {
		t.Errorf("the write held %d bytes, and still holds %d", s.writes.Peak(), s.writes.Used())
	}
	s.expect(slices.Sorted(slices.Values(scrambled(0, batches*vector.BatchRows))))
}

func (s *site) age(by time.Duration) {
	for path := range s.files("") {
		check(s.t, os.Chtimes(path, time.Time{}, time.Now().Add(-by)))
	}
}

func TestCompactionKeepsTheOrderAndWhatIsStillNeeded(t *testing.T) {
	s := newSite(t)
	for i := range int64(12) {
		check(t, s.write(WriteOptions{}, span(i*10, 10)))
	}
	folder := filepath.Join(s.root, events.Table)
	kept := []string{"README.md", "_notes/a.parquet", "backup/a.parquet"}
	for _, name := range append([]string{"stray.parquet", "_delta_log/.draft.tmp"}, kept...) {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o755))
		check(t, os.WriteFile(filepath.Join(folder, name), nil, 0o600))
	}
	neighbour := filepath.Join(s.root, "neighbour")
	check(t, errors.Join(os.Mkdir(neighbour, 0o755), os.WriteFile(neighbour+"/a.parquet", nil, 0o600), os.Symlink("../neighbour", folder+"/k=1")))
	s.age(48 * time.Hour)
	running := s.another().pending(WriteOptions{FileBytes: 1}, span(120, 10))

	if done := s.compact(24 * time.Hour); done.Merged != 12 || done.Written != 1 || done.Removed.Files != 2 {
		t.Errorf("at first only the strays are old enough: %+v", done)
	}
	if _, err := s.Snapshot(t.Context(), events, plan.TimeTravel{Version: new(int64(9))}, ""); err == nil || len(s.files(".json")) != 4 {
		t.Errorf("the log should start at its old checkpoint: %v", s.files(".json"))
	}
	if done := s.compact(0); done.Merged != 0 || done.Removed.Files != 12 {
		t.Errorf("then go the merged files: %+v", done)
	}
	check(t, commitError(running))
	if ids, err := s.another().read(); err != nil || !slices.Equal(ids, span(0, 130)) {
		t.Errorf("got %v, %v", ids, err)
	}
	for _, name := range kept {
		_, err := os.Stat(filepath.Join(folder, name))
		check(t, err)
	}
	check(t, s.Drop(t.Context(), events))
	_, err := os.Stat(neighbour + "/a.parquet")
	check(t, err)
}

func TestCompactionKeepsWhatTheTableAsksFor(t *testing.T) {
	const files, log = "delta.deletedFileRetentionDuration", "delta.logRetentionDuration"
	for _, c := range []struct {
		property, value string
		removed         int64
		isLogWhole      bool
	}{
		{files, "interval 0 hours", 12, false},
		{files, "interval 1 day 12 hours", 0, false},
		{files, "INTERVAL 100000 weeks", 0, true},
		{log, "1 days", 12, false},
		{log, "interval 30 days", 12, true},
		{"delta.enableExpiredLogCleanup", "False", 12, true},
	} {
		s := newSite(t)
		for i := range int64(12) {
			check(t, s.write(WriteOptions{Properties: map[string]string{c.property: c.value}}, span(i, 1)))
		}
		s.age(48 * time.Hour)
		done := s.compact(0)
		_, err := s.Snapshot(t.Context(), events, plan.TimeTravel{Version: new(int64(0))}, "")
		if done.Removed.Files != c.removed || (err == nil) != c.isLogWhole {
			t.Errorf("%s = %s: removed %d files, and version 0 gives %v", c.property, c.value, done.Removed.Files, err)
		}
	}
	s := newSite(t)
	check(t, s.write(WriteOptions{Properties: map[string]string{files: "for ever"}}, span(0, 1)))
	if _, err := s.Compact(t.Context(), events, CompactOptions{Threads: 1}); err == nil || !strings.Contains(err.Error(), files) {
		t.Errorf("a retention that cannot be read gives %v", err)
	}
}
