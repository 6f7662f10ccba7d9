package function_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"flightd/internal/function"
	"flightd/internal/function/aggregate"
	_ "flightd/internal/function/listagg"
	"flightd/internal/function/registry"
)

var update = flag.Bool("update", false, "rewrite the generated part of docs/functions.md")

const (
	docsPath = "../../docs/functions.md"
	marker   = "<!-- The rest is generated: go test ./internal/function -run TestDocs -update -->\n"
)

func TestDocsListEveryFunction(t *testing.T) {
	page, err := os.ReadFile(docsPath)
	if err != nil {
		t.Fatal(err)
	}
	prose, _, _ := strings.Cut(string(page), marker)
	want := prose + marker + scalarTable() +
		"\n## Aggregate functions\n\n" + quoted(aggregate.Names()) + "\n" +
		"\n## Window functions\n\nEvery aggregate function, and " + quoted(aggregate.WindowNames()) + "\n"
	if *update {
		if err := os.WriteFile(docsPath, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Errorf("docs/functions.md is out of date; run go test ./internal/function -run TestDocs -update")
	}
}

func quoted(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }

// scalarTable has one row for the names that lead to the same kernels.
func scalarTable() string {
	synonyms := map[string][]string{}
	for _, name := range function.Names() {
		key := strings.Join(registry.Kernels(name), " ")
		synonyms[key] = append(synonyms[key], name)
	}
	table := "\n## Scalar functions\n\n| Names | Arguments |\n|---|---|\n"
	for _, key := range slices.Sorted(maps.Keys(synonyms)) {
		names := synonyms[key]
		table += fmt.Sprintf("| %s | %s |\n", strings.ReplaceAll(quoted(names), "|", `\|`), strings.Join(argumentLists(names[0]), " "))
	}
	return table
}

// argumentLists shows one of the overloads that differ only in the width of their integers.
func argumentLists(name string) (lists []string) {
	var widths []string
	for _, t := range registry.Integers {
		widths = append(widths, t.String(), "integer")
	}
	for _, overload := range registry.Overloads(name) {
		list := strings.NewReplacer(widths...).Replace(strings.TrimPrefix(overload.Spell("f"), "f"))
		if !slices.Contains(lists, list) {
			lists = append(lists, list)
		}
	}
	return lists
}
