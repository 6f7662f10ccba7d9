package delta

import (
	"os"
	"path/filepath"
	"testing"

	"flightd/catalog/internal/fit"
	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/store"
	"flightd/internal/testenv"
)

const foreignCommit = `{"protocol":{"minReaderVersion":3,"minWriterVersion":7,"readerFeatures":["deletionVectors"]}}
{"metaData":{"id":"x","configuration":{"delta.columnMapping.mode":"id"},"partitionColumns":["d"],"schemaString":` +
	`"{\"type\":\"struct\",\"fields\":[{\"name\":\"d\",\"type\":\"decimal(5,1)\",\"metadata\":` +
	`{\"delta.columnMapping.id\":1,\"delta.columnMapping.physicalName\":\"c1\"}}]}"}}
{"add":{"path":"a%20b","partitionValues":{"c1":"1.5"},"deletionVector":{"storageType":"u","pathOrInlineDv":"ab^-aqEH.-t@S}K{vb[*k^"}}}
{"remove":{"path":"c"}}
{"txn":{"appId":"a","version":1}}`

// FuzzCommit replays any commit as a query would. If a writer would accept the
// table, its schema and a checkpoint of it must be written back unchanged.
func FuzzCommit(f *testing.F) {
	f.Add([]byte(foreignCommit))
	first, err := os.ReadFile(filepath.Join(testenv.Root(f), "integration/testdata/format1/events/_delta_log", versionPrefix(0)+".json"))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(first)
	env := &table.Env{Places: store.NewPlaces(store.S3Config{})}
	root, err := env.Places.Allow(f.TempDir())
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, commit []byte) {
		actions, err := parseActions(t.Context(), commit)
		r := &replay{files: map[fileKey]*fileAction{}, removed: map[fileKey]*fileAction{}, applications: map[string]*application{}}
		if r.apply(actions); err != nil || r.metadata == nil || r.protocol == nil {
			return
		}
		if _, err := New(env, root).stateOf(t.Context(), r); err != nil || r.checkWritable() != nil {
			if err != nil && fault.KindOf(err) == fault.Internal {
				t.Fatal(err)
			}
			return
		}
		rewritten := r.metadata.with(nil)
		rewritten.Schema = encodeSchema(r.fields(), r.metadata.Schema)
		if s, err := newSchema(rewritten, protocolFor(r.fields(), r.protocol)); err != nil || !fit.Same(table.Fields(s.columns), r.fields()) {
			t.Fatalf("%s became %s: %v", r.metadata.Schema, rewritten.Schema, err)
		}
		checkCheckpoint(t, r)
	})
}

func checkCheckpoint(t *testing.T, r *replay) {
	actions := r.actions()
	batch, err := checkpointRows(actions)
	if err != nil {
		t.Fatal(err)
	}
	read, err := actionsOfRows(checkpointFields, batch)
	if err != nil || len(read) != len(actions) {
		t.Fatalf("%d actions became %d: %v", len(actions), len(read), err)
	}
	again, _ := checkpointRows(read)
	for i, column := range batch.Columns {
		for row := range batch.Len {
			if before, after := column.Value(row), again.Columns[i].Value(row); before.String() != after.String() {
				t.Fatalf("%s became %s", before, after)
			}
		}
	}
}
