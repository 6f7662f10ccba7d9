package rules

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"flightd/internal/plan"
	"flightd/internal/vector"
)

// TestGolden runs the files of testdata/golden; -rewrite fills in their plans.
// A case is SQL under the command "optimize", whose arguments are:
//
//	expect=RULES      these must change the plan
//	expect-not=RULES  these must not
//	disable=RULES     switch these off
//	only=RULES        switch all others off
//	parameter=TEXT    the value of the query's placeholder
func TestGolden(t *testing.T) {
	catalog := loadCatalog(t)
	datadriven.Walk(t, "testdata/golden", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			values := func(key string) []string {
				arg, _ := d.Arg(key)
				return arg.Vals
			}
			for _, name := range slices.Concat(values("expect"), values("expect-not"), values("disable"), values("only")) {
				if !slices.Contains(Names(), name) && name != "none" {
					d.Fatalf(t, "there is no rule %s", name)
				}
			}
			var parameters []vector.Value
			for _, text := range values("parameter") {
				parameters = append(parameters, vector.TextValue(text))
			}
			query := catalog.bind(t, d.Input, parameters...)
			fired, err := Apply(t.Context(), query, Options{Env: testEnv, Verify: true, Disabled: func(name string) bool {
				return slices.Contains(values("disable"), name) || d.HasArg("only") && !slices.Contains(values("only"), name)
			}})
			if err != nil {
				return "error: " + err.Error()
			}
			for _, name := range slices.Concat(values("expect"), values("expect-not")) {
				if slices.Contains(fired, name) != slices.Contains(values("expect"), name) {
					t.Errorf("%s: wrong about %s: the rules that fired are %v", d.Pos, name, fired)
				}
			}
			return plan.Format(query)
		})
	})
}

func TestEachRuleIsTestedAndDocumented(t *testing.T) {
	manual, err := os.ReadFile("../docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range Names() {
		cases, _ := os.ReadFile(filepath.Join("testdata/golden", name))
		for _, wanted := range []string{"expect=" + name, "expect-not=" + name} {
			if !strings.Contains(string(cases), wanted) {
				t.Errorf("testdata/golden/%s has no case with %s", name, wanted)
			}
		}
		if !strings.Contains(string(manual), "`"+name+"`") {
			t.Errorf("docs/rules.md does not list %s", name)
		}
	}
}
