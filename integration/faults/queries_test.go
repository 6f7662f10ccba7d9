package faults

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"

	"flightd/internal/engine"
	"flightd/internal/testenv"
)

// exportCorpus writes the corpus's lake, and prints the queries that have an answer.
const exportCorpus = `
import json, sys
from pathlib import Path
from harness import corpus
corpus.write_lake(Path(sys.argv[1]))
cases = [case for path in corpus.files() for case in corpus.queries(path)]
print(json.dumps([{"SQL": c.sql, "Settings": c.settings} for c in cases if not {"error", "refused", "not-in"} & c.directives.keys()]))
`

// The answers without faults are those that test_corpus.py compares with DuckDB's.
func TestTheCorpusSurvivesFaults(t *testing.T) {
	root := t.TempDir()
	export := exec.Command(testenv.Python(t), "-c", exportCorpus, root)
	export.Dir, export.Stderr = filepath.Join(testenv.Root(t), "integration"), t.Output()
	var requests []engine.Request
	must(0, json.Unmarshal(must(export.Output()), &requests))
	expectNoLeaks(t)
	config := configOf(t, root)
	config.Lake.MetadataTTL = 0
	healthy := must(engine.Open(t.Context(), config))
	defer healthy.Close()
	stride, failures := 29, map[string]int{}
	if testenv.Full() {
		stride = 1
	}
	for i := 0; i < len(requests); i += stride {
		request := requests[i]
		for _, in := range []injector{storageFaults, memoryFaults} {
			if in.name == "memory" && i%2 == 0 {
				request.Settings["force_spill"] = "true"
			}
			want, err := ask(t.Context(), healthy, request)
			if err != nil {
				t.Errorf("%s: %v", request.SQL, err)
				break
			}
			failures[in.name] += in.sweepQuery(t, config, request, want)
		}
	}
	if t.Log("clean errors: ", failures); min(failures["storage"], failures["memory"]) < len(requests)/stride {
		t.Error("few faults reached a query")
	}
}

func TestAListOfColumnsIsWholeOrFails(t *testing.T) {
	config := configOf(t, sampleLake(t))
	healthy := must(engine.Open(t.Context(), config))
	defer healthy.Close()
	request := engine.Request{SQL: "select table_name, column_name from information_schema.columns"}
	want := must(ask(t.Context(), healthy, request))
	if min(storageFaults.sweepQuery(t, config, request, want), memoryFaults.sweepQuery(t, config, request, want)) == 0 {
		t.Error("no fault reached it")
	}
}

func TestEveryTableFormatSurvivesFaults(t *testing.T) {
	expectNoLeaks(t)
	config := configOf(t, sampleLake(t))
	healthy := must(engine.Open(t.Context(), config))
	defer healthy.Close()
	for _, table := range sampleTables {
		for _, sql := range []string{"from " + table, "select id from " + table + " where id > 4 order by id desc limit 3"} {
			request := engine.Request{SQL: sql}
			want := must(ask(t.Context(), healthy, request))
			if min(storageFaults.sweepQuery(t, config, request, want), memoryFaults.sweepQuery(t, config, request, want)) == 0 {
				t.Errorf("%s: no fault reached it", sql)
			}
		}
	}
}
