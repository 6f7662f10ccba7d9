package script

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestStatementsEndAtSemicolonsInCode(t *testing.T) {
	for text, want := range map[string][]string{
		"a; b":                        {"a", "b"},
		";; a ;\r\n-- only; this\r\n": {"a"},
		"a ';''';b":                   {"a ';'''", "b"},
		`a ";""";b`:                   {`a ";"""`, "b"},
		`e'\';'';';b`:                 {`e'\';'';'`, "b"},
		`date'\';b`:                   {`date'\'`, "b"},
		"$$;$$ $x$ $$; $x$;b":         {"$$;$$ $x$ $$; $x$", "b"},
		"$1; a$b$; $2":                {"$1", "a$b$", "$2"},
		"/* ; /* ; */ ; */ a;/**/":    {"/* ; /* ; */ ; */ a"},
		"a -- it's; \r;b":             {"a -- it's;", "b"},
		"a; 'open; b":                 {"a", "'open; b"},
		"a; /* open":                  {"a", "/* open"},
		"":                            nil,
	} {
		var got []string
		for _, statement := range Statements(text) {
			got = append(got, strings.TrimSpace(statement.SQL))
		}
		if !slices.Equal(got, want) {
			t.Errorf("Statements(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestAnErrorIsPlacedInTheScriptHoweverLongItIs(t *testing.T) {
	statements := Statements(strings.Repeat("a;\n", 100_000) + strings.Repeat("é;", 2000) + "b\nc")
	last := statements[len(statements)-1]
	if last.SQL != "b\nc" {
		t.Errorf("the last statement has %d bytes", len(last.SQL))
	}
	for given, want := range map[string]string{
		"line 1, column 1: b: no":     "line 100001, column 4001: b: no",
		"line 2, column 1: c":         "line 100002, column 1: c",
		"view v: line 1, column 1: d": "view v: line 1, column 1: d",
	} {
		if got := last.Start.Locate(errors.New(given)).Error(); got != want {
			t.Errorf("%q became %q, want %q", given, got, want)
		}
	}
}

func TestIsComplete(t *testing.T) {
	for text, want := range map[string]bool{"": true, "-- a": true, "a; -- b": true, "a": false, "a; b": false, "a ';": false, "a; /* ;": false} {
		if IsComplete(text) != want {
			t.Errorf("IsComplete(%q) = %t", text, !want)
		}
	}
}

func TestOneLine(t *testing.T) {
	if got, ok := OneLine("select 'a  -- b' -- why\n\tfrom/**/t;\n"); !ok || got != "select 'a  -- b' from t;" {
		t.Errorf("OneLine = %q, %t", got, ok)
	}
	if _, ok := OneLine("select 'a\nb'"); ok {
		t.Error("a string of two lines went on one")
	}
}
