package shred

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"flightd/catalog"
	"flightd/internal/engine"
	"flightd/internal/memory"
	"flightd/internal/vector"
	"flightd/internal/vector/arrowconv"
	"flightd/internal/writer"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// testLake is a folder of tables.
type testLake struct {
	*testing.T
	root string
}

func newLake(t *testing.T) testLake { return testLake{t, t.TempDir()} }

func (l testLake) check(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

// write makes a file with the columns id, counted from first, and m.
func (l testLake) write(path string, first int, options writer.Options, values ...vector.Value) {
	l.Helper()
	ids := vector.New(vector.Int64, len(values))
	for i := range values {
		vector.Values[int64](ids)[i] = int64(first + i)
	}
	var data bytes.Buffer
	w := must(writer.New(&data, []vector.Field{{Name: "id", Type: vector.Int64}, {Name: "m", Type: values[0].Type}}, options))
	l.check(w.Write(&vector.Batch{Columns: []*vector.Vector{ids, vector.FromValues(values[0].Type, values...)}, Len: len(values)}))
	must(w.Close())
	l.check(os.MkdirAll(filepath.Dir(filepath.Join(l.root, path)), 0o777))
	l.check(os.WriteFile(filepath.Join(l.root, path), data.Bytes(), 0o666))
}

// shred takes the column m of the table source into the table target.
func (l testLake) shred(request Request) (*Result, error) {
	pool := memory.NewPool(1 << 30)
	lake := must(catalog.Open(l.Context(), catalog.Config{Root: l.root}, pool))
	defer lake.Close()
	request.Source, request.Target, request.Columns = "source", "target", []string{"m"}
	return Run(l.Context(), lake, pool, request)
}

// query returns the first column of each statement.
func (l testLake) query(statements ...string) (results [][]vector.Value) {
	l.Helper()
	e := must(engine.Open(l.Context(), engine.Config{Lake: catalog.Config{Root: l.root}, SpillFolder: l.TempDir()}))
	defer e.Close()
	for _, sql := range statements {
		statement, err := e.Prepare(l.Context(), engine.Request{SQL: sql})
		l.check(err)
		var values []vector.Value
		l.check(statement.Run(l.Context(), func(record arrow.RecordBatch) error {
			defer record.Release()
			column, err := arrowconv.VectorOf(record.Column(0))
			for row := 0; err == nil && row < column.Len; row++ {
				values = append(values, column.Value(row))
			}
			return err
		}))
		results = append(results, values)
	}
	return results
}

func (l testLake) assertSame(what string, got, want []vector.Value) {
	l.Helper()
	if len(got) != len(want) {
		l.Fatalf("%s: %d rows, want %d", what, len(got), len(want))
	}
	for row := range want {
		if got[row].Compare(want[row]) != 0 {
			l.Fatalf("%s: row %d is %s, want %s", what, row, got[row], want[row])
		}
	}
}

var textMap = vector.MapOf(vector.Text, vector.Text)

// mapOf returns a map of keys and values in turns.
func mapOf(items ...string) vector.Value {
	m := vector.Value{Type: textMap}
	for _, item := range items {
		m.Items = append(m.Items, vector.TextValue(item))
	}
	return m
}
