package rules

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"flightd/internal/plan"
	"flightd/internal/testenv"
)

func readShared(t testing.TB, pattern string, number int) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(testenv.Shared(t, "testdata"), fmt.Sprintf(pattern, number)))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func tpchFromSQL(t testing.TB, catalog testCatalog, number int) *plan.Query {
	return catalog.bind(t, string(readShared(t, "duckdb/tpch/queries/q%02d.sql", number)))
}

// skeleton prints the joins, aggregates and scans of a plan. A star marks a filter.
func skeleton(n plan.Node, indent, filtered string) string {
	var line string
	switch n := n.(type) {
	case *plan.Filter:
		return skeleton(n.Input, indent, "*")
	case *plan.Project, *plan.Sort, *plan.Limit:
		return skeleton(*n.Inputs()[0], indent, filtered)
	case *plan.Read:
		line = strings.ToLower(n.Table.Name()[len(n.Table.Name())-1])
	case *plan.Join:
		if line = n.Kind.String(); n.BuildLeft {
			line += " build=left"
		}
	default:
		line = strings.TrimPrefix(fmt.Sprintf("%T", n), "*plan.")
	}
	text := indent + line + filtered + "\n"
	for _, input := range n.Inputs() {
		text += skeleton(*input, indent+"  ", "")
	}
	return text
}

// TestTPCH holds the join order of each TPC-H query at scale 1.
func TestTPCH(t *testing.T) {
	catalog := loadCatalog(t)
	datadriven.RunTest(t, "testdata/tpch", func(t *testing.T, d *datadriven.TestData) string {
		var number int
		d.ScanArgs(t, "number", &number)
		query := tpchFromSQL(t, catalog, number)
		optimize(t, query)
		return skeleton(query.Node, "", "")
	})
}

func BenchmarkTPCH(b *testing.B) {
	catalog := loadCatalog(b)
	for _, number := range []int{1, 2, 8, 21} {
		b.Run(fmt.Sprint("q", number), func(b *testing.B) { benchmarkApply(b, tpchFromSQL(b, catalog, number)) })
	}
}
