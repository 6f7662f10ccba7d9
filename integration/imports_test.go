// Package integration holds the tests that span packages or use real clients.
package integration

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"flightd/internal/testenv"
)

var foundations = []string{
	"internal/fault", "internal/names", "internal/release", "internal/memory", "internal/vector",
	"internal/ipcguard", "internal/shredding", "internal/writer", "internal/plan",
	"internal/function", "internal/scan", "internal/predicate", "internal/store",
}

func below(foundation string) []string { return foundations[:slices.Index(foundations, foundation)] }

func foundationsAnd(more ...string) []string { return slices.Concat(foundations, more) }

// mayImport lists, for each part of the module, the other parts that it may use.
var mayImport = map[string][]string{
	"cmd/flightd":      foundationsAnd("server", "internal/engine", "catalog", "substrait", "internal/sql", "internal/ingest", "internal/shred", "internal/inspect"),
	"server":           foundationsAnd("internal/engine", "catalog", "internal/inspect"),
	"internal/ingest":  foundationsAnd("internal/engine", "internal/sql", "catalog", "reader"),
	"internal/inspect": foundationsAnd("catalog", "internal/shred"),
	"internal/shred":   foundationsAnd("catalog", "reader"),
	"internal/engine":  foundationsAnd("internal/sql", "substrait", "rules", "internal/exec", "catalog"),
	"internal/sql":     foundations,
	"substrait":        foundations,
	"rules":            foundationsAnd("substrait"),
	"internal/exec":    below("internal/store"),
	"catalog":          foundationsAnd("reader"),
	"reader":           foundations,

	"internal/testenv": nil, "clients": nil, "integration": nil,
}

// confined lists the libraries that only some parts may know of.
var confined = map[string][]string{
	"github.com/sqlc-dev/darkwing":           {"internal/sql"},
	"github.com/apache/arrow-go/v18/parquet": {"reader", "catalog", "internal/writer", "cmd/flightd", "integration"},
	"google.golang.org/grpc":                 {"server", "cmd/flightd", "clients", "integration"},
}

func partOf(path string) (string, bool) {
	for part := range mayImport {
		if strings.HasPrefix(path+"/", "flightd/"+part+"/") {
			return part, true
		}
	}
	return path, false
}

func TestImportsRunOneWay(t *testing.T) {
	for _, foundation := range foundations {
		mayImport[foundation] = below(foundation)
	}
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir = testenv.Root(t)
	output, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(output)) {
		paths := strings.Fields(line)
		part, known := partOf(paths[0])
		if !known {
			t.Errorf("%s belongs to no part that this test knows", paths[0])
		}
		for _, imported := range paths[1:] {
			if other, ours := partOf(imported); ours && other != part && !slices.Contains(mayImport[part], other) {
				t.Errorf("%s must not import %s", paths[0], imported)
			}
			for library, users := range confined {
				if strings.HasPrefix(imported, library) && !slices.Contains(users, part) {
					t.Errorf("%s imports %s, which is only for %v", paths[0], imported, users)
				}
			}
		}
	}
}
