package faults

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flightd/internal/engine"
	"flightd/internal/fault"
)

// fuzzTable replaces one file of a table, other than its rows, and reads the table.
func fuzzTable(f *testing.F, table, folder string) {
	root := sampleLake(f)
	var files []string
	err := filepath.WalkDir(filepath.Join(root, folder), func(path string, entry fs.DirEntry, err error) error {
		isRows := strings.HasSuffix(path, ".parquet") && !strings.Contains(path, "checkpoint")
		if err == nil && !entry.IsDir() && !isRows {
			whole := must(os.ReadFile(path))
			for _, seed := range [][]byte{whole, whole[:len(whole)/2], {}} {
				f.Add(uint8(len(files)), seed)
			}
			files = append(files, path)
		}
		return err
	})
	if err != nil {
		f.Fatal(err)
	}
	config := configOf(f, root)
	f.Fuzz(func(t *testing.T, file uint8, contents []byte) {
		path := files[int(file)%len(files)]
		original := must(os.ReadFile(path))
		must(0, os.WriteFile(path, contents, 0o600))
		defer func() { must(0, os.WriteFile(path, original, 0o600)) }()
		e := must(engine.Open(t.Context(), config))
		defer e.Close()
		for _, rest := range []string{"", " where id between 3 and 9", " at (version => 1)", " at (timestamp => now())"} {
			_, err := ask(t.Context(), e, engine.Request{SQL: "from " + table + rest})
			if err != nil && fault.KindOf(err) == fault.Internal {
				t.Fatalf("%s: %v\n%s", path, err, stackOf(err))
			} else if err != nil && rest == "" {
				return // the others would fail alike
			}
		}
	})
}

func FuzzDeltaLog(f *testing.F)        { fuzzTable(f, "delta", "delta") }
func FuzzIcebergMetadata(f *testing.F) { fuzzTable(f, "iceberg", "iceberg") }
func FuzzIcebergDeletes(f *testing.F)  { fuzzTable(f, "deletes", "deletes") }
func FuzzPaimonMetadata(f *testing.F)  { fuzzTable(f, "paimon.t", "paimon.db") }
