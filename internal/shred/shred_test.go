package shred

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"flightd/internal/fault"
	"flightd/internal/shred/stage"
	"flightd/internal/store"
	"flightd/internal/testenv"
	"flightd/internal/vector"
	"flightd/internal/writer"
)

// The tables in testdata/v1 were written by the first version of flightd shred,
// from the rows below, and must stay readable. They are never written again.
func TestFirstVersionOfTheFormatIsReadAndUpdated(t *testing.T) {
	want := "[{host=a, http.path=/, région=é} {db.table=t, host=b} NULL {} {host=NULL, rare=1} {host=c, host=d} " +
		"{host=a, http.path=/x} {db.table=u, host=b}]"
	for _, format := range []string{Parquet, Paimon} {
		l := newLake(t)
		l.check(os.CopyFS(l.root, os.DirFS(filepath.Join(testenv.Root(t), "internal/shred/testdata/v1"))))
		l.check(os.Rename(filepath.Join(l.root, format), filepath.Join(l.root, "target")))
		got := l.query("select m from target", "select m['host'] from target", "select m['db.table'] || day from target", "select m['rare'] from target")
		if text := fmt.Sprint(got); text != "["+want+" [a b NULL NULL NULL c a b] [NULL t1 NULL NULL NULL NULL NULL u1] [NULL NULL NULL NULL 1 NULL NULL NULL]]" {
			t.Errorf("%s: got %s", format, text)
		}
		l.write("source/day=2/0.parquet", 8, writer.Options{}, mapOf("host", "z"))
		result, err := l.shred(Request{Update: true})
		l.check(err)
		if got := fmt.Sprint(l.query("select m['host'] from target where id > 6")); result.Rows != 1 || got != "[[b z]]" {
			t.Errorf("%s: the update added %d rows: %s", format, result.Rows, got)
		}
	}
}

func TestAFailureAtAnyWriteLeavesTheTargetAsItWas(t *testing.T) {
	injected := fault.Errorf(fault.Exhausted, "the disk is full")
	for _, format := range []string{Parquet, Paimon} {
		l := newLake(t)
		for run := range 2 {
			l.write(fmt.Sprintf("source/k=%d/a.parquet", run), 2*run, writer.Options{}, mapOf("a", "1"))
			l.write(fmt.Sprintf("source/k=%d/b.parquet", run), 2*run+1, writer.Options{}, mapOf("b", "2"))
			for failing := int64(1); ; failing++ {
				var writes atomic.Int64
				restore := store.Intercept(func(call store.Call) error {
					if slices.Contains([]store.Op{store.OpCreate, store.OpWrite, store.OpFinish, store.OpPut}, call.Op) && writes.Add(1) == failing {
						return injected
					}
					return nil
				})
				_, err := l.shred(Request{Choices: Choices{Format: format}, Update: true})
				if restore(); err == nil {
					break
				} else if !errors.Is(err, injected) {
					t.Fatalf("%s, write %d: %v", format, failing, err)
				}
				if entries := must(os.ReadDir(l.root)); len(entries) != 1+run {
					t.Fatalf("%s, write %d: the lake holds %v", format, failing, entries)
				}
				if run > 0 && fmt.Sprint(l.query("select id from target")) != "[[0 1]]" {
					t.Fatalf("%s, write %d: the target has changed", format, failing)
				}
			}
		}
		if got := fmt.Sprint(l.query("select id from target")); got != "[[0 1 2 3]]" {
			t.Errorf("%s: got %s", format, got)
		}
	}
}

// The first row group is not stored until the second has been encoded, which takes another thread.
func TestOneFileIsShreddedOnSeveralThreads(t *testing.T) {
	const groupRows = writer.DefaultRowGroupRows/2 + 1
	l, progress := newLake(t), &Progress{}
	l.write("source.parquet", 0, writer.Options{RowGroupRows: groupRows}, slices.Repeat([]vector.Value{mapOf("a", "1")}, 2*groupRows)...)
	defer store.Intercept(func(call store.Call) error {
		for giveUp := time.Now().Add(time.Minute); call.Op == store.OpCreate && progress.Rows.Load() < 2*groupRows; time.Sleep(time.Millisecond) {
			if time.Now().After(giveUp) {
				return errors.New("no other thread took the second row group")
			}
		}
		return nil
	})()
	_, err := l.shred(Request{Threads: 2, Progress: progress})
	l.check(err)
}

func TestAnUpdateDoesNotBringBackWhatHasExpiredInTheTarget(t *testing.T) {
	l := newLake(t)
	l.write("source/day=1/a.parquet", 1, writer.Options{}, mapOf("a", "1"))
	l.write("source/day=2/a.parquet", 2, writer.Options{}, mapOf("a", "1"))
	must(l.shred(Request{}))
	l.check(os.RemoveAll(filepath.Join(l.root, "target/day=1")))
	l.write("source/day=3/a.parquet", 3, writer.Options{}, mapOf("a", "1"))
	must(l.shred(Request{Update: true}))
	if got := fmt.Sprint(l.query("select id from target")); got != "[[2 3]]" {
		t.Errorf("got %s", got)
	}
}

func TestOneProcessAtATimeShredsIntoATable(t *testing.T) {
	l := newLake(t)
	l.write("source.parquet", 0, writer.Options{}, mapOf("a", "1"))
	held := must(stage.Lock(filepath.Join(l.root, "target")))
	if _, err := l.shred(Request{}); err == nil || !strings.Contains(err.Error(), "another process is shredding") {
		t.Fatalf("got %v", err)
	}
	held.Close()
	_, err := l.shred(Request{})
	l.check(err)
}

func TestATableThatAppearsMeanwhileIsNotOverwritten(t *testing.T) {
	l := newLake(t)
	l.write("source.parquet", 0, writer.Options{}, mapOf("a", "1"))
	restore := store.Intercept(func(call store.Call) error {
		if call.Op == store.OpFinish {
			l.write("target/theirs.parquet", 7, writer.Options{}, mapOf())
		}
		return nil
	})
	_, err := l.shred(Request{})
	if restore(); fault.KindOf(err) != fault.Exists || fmt.Sprint(l.query("select id from target")) != "[[7]]" {
		t.Fatalf("got %v", err)
	}
}

func TestADamagedRecordIsNamed(t *testing.T) {
	l := newLake(t)
	l.write("source.parquet", 0, writer.Options{}, mapOf("a", "1"))
	must(l.shred(Request{}))
	for text, want := range map[string]string{"{": "is damaged", `{"version": 1}`: "is damaged", `{"version": 2}`: "unsupported: version 2"} {
		l.check(os.WriteFile(filepath.Join(l.root, "target", folderRecord), []byte(text), 0o666))
		if _, err := l.shred(Request{Update: true}); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), folderRecord) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func FuzzJSONObjects(f *testing.F) {
	for _, seed := range []string{`{"a": "\u00e9", "b": [1, {"c": null}], "a": null}`, "null", "[]", `{"a"`, "", `{"\ud800": 1}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c := converter{column: column{from: vector.Text, into: textMap}}
		maps, err := c.convert(vector.FromValues(vector.Text, vector.TextValue(text)))
		if err == nil && maps.IsNull(0) != (strings.TrimSpace(text) == "null") || err == nil && maps.Children[0].Len != maps.Children[1].Len {
			t.Fatalf("got %s", maps.Value(0))
		}
	})
}
