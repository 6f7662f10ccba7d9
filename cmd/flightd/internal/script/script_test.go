package script

import (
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
		got := Statements(text)
		for i := range got {
			got[i] = strings.TrimSpace(got[i])
		}
		if !slices.Equal(got, want) {
			t.Errorf("Statements(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestStatementsKeepTheirLinesAndColumns(t *testing.T) {
	if got, want := Statements("a\né; b;\nc"), []string{"a\né", "\n   b", "\n     \nc"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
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
