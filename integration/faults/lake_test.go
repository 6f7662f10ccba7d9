// Package faults tests that flightd survives failing storage, refused memory
// and damaged metadata: each run gives the right answer or a clean error.
package faults

import (
	"archive/zip"
	"context"
	"errors"
	"log/slog"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"flightd/catalog"
	"flightd/internal/engine"
	"flightd/internal/fault"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sampleTables are those of integration/writers/write_samples.py.
var sampleTables = []string{"delta", "iceberg", "deletes", "paimon.t", "folder"}

func sampleLake(t testing.TB) string {
	t.Helper()
	root, archive := t.TempDir(), must(zip.OpenReader("testdata/samples.zip"))
	if err := errors.Join(os.CopyFS(root, archive), archive.Close()); err != nil {
		t.Fatal(err)
	}
	return root
}

// configOf has one thread, so that a run repeats exactly, and remembers no listing.
func configOf(t testing.TB, root string) engine.Config {
	return engine.Config{
		Lake:    catalog.Config{Root: root, MetadataTTL: -1, Log: slog.New(slog.DiscardHandler)},
		Threads: 1, MemoryLimit: 512 << 20, SpillFolder: t.TempDir(),
	}
}

var noon = time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC)

// answer is rows as text, in the order of that text.
type answer []string

func ask(ctx context.Context, e *engine.Engine, request engine.Request) (rows answer, _ error) {
	request.Now, request.MayWrite = noon, true
	statement, err := e.Prepare(ctx, request)
	if err != nil {
		return nil, err
	}
	err = statement.Run(ctx, func(record arrow.RecordBatch) error {
		defer record.Release()
		for row := range int(record.NumRows()) {
			var line strings.Builder
			for _, column := range record.Columns() {
				line.WriteString(column.ValueStr(row) + "\t")
			}
			rows = append(rows, line.String())
		}
		return nil
	})
	slices.Sort(rows)
	return rows, err
}

// equals lets numbers differ in their last digits, since spilling reorders a sum.
func (a answer) equals(b answer) bool {
	return slices.EqualFunc(a, b, func(x, y string) bool {
		return x == y || slices.EqualFunc(strings.Split(x, "\t"), strings.Split(y, "\t"), func(x, y string) bool {
			m, xErr := strconv.ParseFloat(x, 64)
			n, yErr := strconv.ParseFloat(y, 64)
			return x == y || xErr == nil && yErr == nil && strings.ContainsAny(x+y, ".e") && math.Abs(m-n) <= 1e-9*math.Abs(m)
		})
	})
}

func stackOf(err error) string {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return string(known.Stack)
	}
	return ""
}
