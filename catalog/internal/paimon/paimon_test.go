package paimon

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"flightd/catalog/internal/table"
	"flightd/internal/store"
	"flightd/internal/vector"
)

// The expected folders, bytes and values in these tests are what Java Paimon 2.0.0 gave.

// fixture is a table whose data files are empty, since a loader never opens them.
type fixture struct {
	*testing.T
	env  *table.Env
	root store.Location
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, env: &table.Env{Places: store.NewPlaces(store.S3Config{})}}
	t.Cleanup(f.env.Places.Close)
	lake, err := f.env.Places.Allow(t.TempDir())
	f.check(err)
	f.root = lake.Join("t")
	return f
}

func (f *fixture) check(err error) {
	if f.Helper(); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) write(path, text string) string {
	path = filepath.Join(f.root.String(), path)
	f.check(os.MkdirAll(filepath.Dir(path), 0o777))
	f.check(os.WriteFile(path, []byte(text), 0o666))
	return path
}

func (f *fixture) appender() *Appender {
	a, err := NewAppender(f.Context(), f.env, f.root)
	f.check(err)
	return a
}

// commit adds a file named 0.parquet for each day, to a table that is partitioned by day.
func (f *fixture) commit(options map[string]string, days ...int64) {
	d, err := Define([]vector.Field{{Name: "day", Type: vector.Date}, {Name: "n", Type: vector.Int32}}, []int{0}, options)
	f.check(err)
	var files []NewFile
	for _, day := range days {
		files = append(files, NewFile{Name: "0.parquet", Partition: []table.Constant{{Value: vector.IntValue(vector.Date, day)}}})
	}
	f.check(f.appender().Commit(f.Context(), d, files, nil))
}

func (f *fixture) load(want table.Want) (*table.State, error) {
	return New(f.env, f.root).Load(f.Context(), want)
}

func (f *fixture) expectFiles(paths ...string) {
	f.Helper()
	state, err := f.load(table.Want{})
	if f.check(err); len(state.Files) != len(paths) {
		f.Fatalf("got %d files", len(state.Files))
	}
	for i, file := range state.Files {
		if file.Object.String() != paths[i] {
			f.Errorf("got %s, want %s", file.Object, paths[i])
		}
	}
}

func TestFilesWithOneNameAreToldApartByPartition(t *testing.T) {
	for legacy, folders := range map[string][2]string{"true": {"-365", "19782"}, "false": {"1969-01-01", "2024-02-29"}} {
		f := newFixture(t)
		f.commit(map[string]string{"partition.legacy-name": legacy}, -365, 19782)
		first, second := f.write("day="+folders[0]+"/bucket-0/0.parquet", ""), f.write("day="+folders[1]+"/bucket-0/0.parquet", "")
		f.expectFiles(first, second)
		f.check(os.Remove(first))
		f.expectFiles(first, second) // the one that is left must not stand in
	}
}

func TestTheDataFolderMayLieOutsideTheTable(t *testing.T) {
	for _, folder := range []string{"day=19782", "day=2024-02-29"} {
		f := newFixture(t)
		f.commit(map[string]string{DataFolderOption: "file://" + filepath.Join(f.root.String(), "../data")}, 19782)
		f.expectFiles(f.write("../data/"+folder+"/bucket-0/0.parquet", ""))
	}
}

func TestFoldersAreNamedAsJavaNamesThem(t *testing.T) {
	at := func(year, nanos int, unit vector.Unit) vector.Value {
		return table.Instant(time.Date(year, 1, 1, 0, 0, 0, nanos, time.UTC), vector.TimestampOf(unit, false))
	}
	modern := map[string]string{"partition.legacy-name": "false", "partition.default-name": "none"}
	for _, c := range []struct {
		value   vector.Value
		options map[string]string
		want    string
	}{
		{vector.TextValue("a/b c%41=:"), nil, "a%2Fb c%2541%3D%3A"},
		{vector.TextValue("\u2003"), nil, "__DEFAULT_PARTITION__"},
		{vector.TextValue("\x1c"), nil, "__DEFAULT_PARTITION__"},
		{vector.TextValue("\u00a0"), nil, "\u00a0"},
		{vector.TextValue("\u0085"), nil, "\u0085"},
		{vector.NullValue(vector.Date), modern, "none"},
		{at(2024, 0, vector.Micro), nil, "2024-01-01T00%3A00"},
		{at(2024, 120e6, vector.Micro), nil, "2024-01-01T00%3A00%3A00.120"},
		{at(1969, 1123456789, vector.Nano), nil, "1969-01-01T00%3A00%3A01.123456789"},
		{at(10000, 0, vector.Micro), nil, "+10000-01-01T00%3A00"},
		{at(2024, 0, vector.Micro), modern, "2024-01-01 00%3A00%3A00.000000"},
	} {
		if got := folderName(field{Field: vector.Field{Name: "x"}, length: 6}, c.value, c.options); got != "x="+c.want {
			t.Errorf("%q: got %q, want %q", c.value, got, c.want)
		}
	}
}

func (f *fixture) expectError(err error, want string) {
	if f.Helper(); err == nil || !strings.Contains(err.Error(), want) {
		f.Errorf("got %v, want %q", err, want)
	}
}

func (f *fixture) read(path string) string {
	text, err := f.root.Join(path).Fetch(f.Context())
	f.check(err)
	return string(text)
}

func TestOtherBranchesAreRefusedOnlyWhileTheyAreRead(t *testing.T) {
	for _, key := range []string{"scan.fallback-branch", "scan.primary-branch"} {
		f := newFixture(t)
		f.commit(map[string]string{key: "b"}, 1)
		_, err := f.load(table.Want{})
		f.expectError(err, key)
		f.write("schema/schema-1", strings.Replace(f.read("schema/schema-0"), fmt.Sprintf(`%q: "b"`, key), "", 1))
		f.expectFiles(f.write("day=1/bucket-0/0.parquet", ""))
	}
}

func TestHintsAreIgnoredAndAnExpiredSnapshotIsNamed(t *testing.T) {
	f := newFixture(t)
	f.commit(nil, 1)
	f.commit(nil, 2)
	f.write("snapshot/LATEST", "1")
	f.write("snapshot/EARLIEST", "1")
	f.check(f.root.Join("snapshot", "snapshot-1").Delete(f.Context()))
	f.expectFiles(f.write("day=1/bucket-0/0.parquet", ""), f.write("day=2/bucket-0/0.parquet", ""))
	first := int64(1)
	_, err := f.load(table.Want{Number: &first})
	f.expectError(err, "snapshot 1 has expired; the oldest is 2")
}

func TestANewerManifestIsRefused(t *testing.T) {
	f := newFixture(t)
	record := (&Definition{}).entryOf(NewFile{}, 0, 0)
	record["_VERSION"] = 3
	manifest, err := f.appender().writeRecords(f.Context(), "manifest", manifestSchema, []object{record})
	f.check(err)
	_, err = New(f.env, f.root).readManifest(f.Context(), &manifest)
	f.expectError(err, "unsupported: version 3")
}

func TestANullTimestampHasTheBytesThatJavaGivesIt(t *testing.T) {
	got := fmt.Sprintf("%x", newBinaryRow([]vector.Value{vector.NullValue(vector.TimestampOf(vector.Micro, false))}))
	if got != "00000001"+"0001000000000000"+"0000000010000000"+"0000000000000000" {
		t.Errorf("got %s", got)
	}
}

func TestReservedColumnNamesAreRefused(t *testing.T) {
	for _, name := range []string{"_KEY_a", "_ROW_ID", "rowkind"} {
		_, err := Define([]vector.Field{{Name: name, Type: vector.Int32}}, nil, nil)
		newFixture(t).expectError(err, name)
	}
}

func TestACommitKeepsTheWatermark(t *testing.T) {
	f := newFixture(t)
	f.commit(nil, 1)
	f.write("snapshot/snapshot-1", strings.Replace(f.read("snapshot/snapshot-1"), "{", `{"watermark": 7,`, 1))
	if f.commit(nil, 2); !strings.Contains(f.read("snapshot/snapshot-2"), `"watermark": 7`) {
		t.Error(f.read("snapshot/snapshot-2"))
	}
}

func TestAPropertyThatMayHaveExpiredIsAnError(t *testing.T) {
	f := newFixture(t)
	f.commit(nil, 1)
	f.commit(nil, 2)
	_, err := f.appender().Property(f.Context(), "key")
	f.check(err)
	f.check(f.root.Join("snapshot", "snapshot-1").Delete(f.Context()))
	_, err = f.appender().Property(f.Context(), "key")
	f.expectError(err, "have expired")
}
