package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flightd/catalog"
	"flightd/internal/engine"
	"flightd/internal/ingest"
	"flightd/internal/ingest/files"
	"flightd/internal/ingest/record"
	"flightd/internal/shred"
)

const someRows = "select range as id, range %% 2 as part, map {'k': 'v' || range} as tags from range(%d, %d)"

// writableLake holds the table t one commit short of a checkpoint, and is copied for each job.
func writableLake(t *testing.T) (fresh func() engine.Config) {
	config := configOf(t, t.TempDir())
	config.Lake.Writable = true
	e := must(engine.Open(t.Context(), config))
	defer e.Close()
	must(ask(t.Context(), e, engine.Request{SQL: "create table t as " + fmt.Sprintf(someRows, 0, 10)}))
	for i := 1; i < 10; i++ {
		must(ask(t.Context(), e, engine.Request{SQL: "insert into t " + fmt.Sprintf(someRows, 10*i, 10*i+10)}))
	}
	original := config.Lake.Root
	config.Lake.Root = filepath.Join(t.TempDir(), "copy")
	return func() engine.Config {
		must(0, os.RemoveAll(config.Lake.Root))
		must(0, os.CopyFS(config.Lake.Root, os.DirFS(original)))
		return config
	}
}

// contents spells out the lake: the count and sum of ids in t and in made.
func contents(t *testing.T, e *engine.Engine) string {
	var parts []string
	for _, table := range []string{"t", "made"} {
		switch rows, err := ask(t.Context(), e, engine.Request{SQL: "select count(tags['k']), sum(id) from " + table}); {
		case err == nil:
			parts = append(parts, strings.Fields(rows[0])...)
		case strings.Contains(err.Error(), "unknown table"):
			parts = append(parts, "none")
		default:
			parts = append(parts, err.Error())
		}
	}
	return strings.Join(parts, " ")
}

func statement(t *testing.T, sql string) func(*engine.Engine) error {
	return func(e *engine.Engine) error {
		_, err := ask(t.Context(), e, engine.Request{SQL: sql})
		return err
	}
}

func shredding(t *testing.T, format string) func(*engine.Engine) error {
	return func(e *engine.Engine) error {
		account := e.NewAccount()
		defer account.Close()
		choices := shred.Choices{Columns: []string{"tags"}, Format: format}
		_, err := shred.Run(t.Context(), e.Lake(), account.Pool(), shred.Request{Source: "t", Target: "made", Choices: choices, Threads: 1})
		return err
	}
}

func ingesting(t *testing.T) func(*engine.Engine) error {
	path := filepath.Join(t.TempDir(), "more.jsonl")
	must(0, os.WriteFile(path, []byte(`{"id": 100, "part": 0, "tags": {"k": "a"}}`+"\n"+`{"id": 101, "part": 1, "tags": {"k": "b"}}`), 0o600))
	return func(e *engine.Engine) error {
		load, err := ingest.Open(t.Context(), e, ingest.Config{
			Table: "t", Threads: 1, Format: record.Options{Notice: t.Logf},
			Open: func(options record.Options) (ingest.Source, error) {
				return files.Open(files.Config{Paths: []string{path}}, options)
			},
		})
		if err != nil {
			return err
		}
		defer load.Close()
		return load.Run(t.Context())
	}
}

// A write that succeeds has happened once. One that fails has happened wholly or
// not at all, and in the second case works when it is tried again.
func TestWritersSurviveFaults(t *testing.T) {
	expectNoLeaks(t)
	const before = "100 4950 none"
	fresh, more := writableLake(t), fmt.Sprintf(someRows, 100, 200)
	for name, write := range map[string]struct {
		job   func(*engine.Engine) error
		after string
	}{
		"create":          {statement(t, "create table made partitioned by (part) as from t"), "100 4950 100 4950"},
		"insert":          {statement(t, "insert into t "+more), "200 19900 none"},
		"replace":         {statement(t, "create or replace table t as "+more), "100 14950 none"},
		"view":            {statement(t, "create view made as from t where id < 3"), "100 4950 3 3"},
		"drop":            {statement(t, "drop table t"), "none none"},
		"shred":           {shredding(t, "parquet"), "100 4950 100 4950"},
		"shred to Paimon": {shredding(t, "paimon"), "100 4950 100 4950"},
		"ingest":          {ingesting(t), "102 5151 none"},
		"compact": {func(e *engine.Engine) error {
			_, err := e.Lake().Compact(t.Context(), catalog.Name{Schema: catalog.DefaultSchema, Table: "t"}, catalog.CompactOptions{Threads: 1})
			return err
		}, before},
	} {
		for _, in := range []injector{storageFaults, memoryFaults} {
			failures := in.sweep(t, name, fresh, write.job, func(e *engine.Engine, failed error) string {
				got := contents(t, e)
				// A table that is half dropped cannot be read, but can be dropped.
				if failed != nil && (got == before || name == "drop" && strings.Contains(got, "table main.t: ")) {
					if err := write.job(e); err != nil {
						return fmt.Sprintf("after %v, a second try: %v", failed, err)
					}
					got = contents(t, e)
				}
				if got != write.after {
					return fmt.Sprintf("after the error %v, the lake holds: %s", failed, got)
				}
				return ""
			})
			if failures == 0 && in.name == "storage" {
				t.Errorf("%s: no fault reached it", name)
			}
		}
	}
}
