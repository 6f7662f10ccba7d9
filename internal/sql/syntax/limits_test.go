package syntax

import (
	"runtime/debug"
	"strings"
	"testing"

	"github.com/sqlc-dev/darkwing/lexer"

	"flightd/internal/fault"
)

// nestings are the ways in which the grammar calls itself: a start, a part to
// repeat, a middle, and a second part to repeat.
var nestings = [][4]string{
	{"select ", "(", "1", ")"},
	{"select ", "[", "1", "]"},
	{"select ", "{a: ", "1", "}"},
	{"select ", "f(", "1", ")"},
	{"select ", "case when true then ", "1", " end"},
	{"select ", "case when t.end then ", "1", " end"},
	{"select ", "case when $end then ", "1", " end"},
	{"select ", "case when f(1 as end) then ", "1", " end"},
	{"select ", "lambda x: ", "1", ""},
	{"select ", "a = not ", "b", ""},
	{"select ", "@ ", "1", ""},
	{"select ", "* replace ", "1", " as a"},
	{"select 1::", "setof ", "int", ""},
	{"select 1::", "struct(a ", "int", ")"},
	{"", "from (", "from t", ")"},
	{"from t ", "join t ", "", " on true"},
	{"from t ", "join s.on ", "", " on true"},
	{"from t ", "join s.cross ", "", " on true"},
	{"from t ", "join t using sample 1 ", "", " on true"},
	{"", "describe ", "select 1", ""},
	{"", "desc ", "select 1", ""},
	{"", "show select 1 union ", "select 1", ""},
	{"", "summarize (select 1) union ", "select 1", ""},
	{"", "explain ", "select 1", ""},
	{"", "prepare p as ", "select 1", ""},
	{"", "create table t as ", "select 1", ""},
}

func nest(form [4]string, depth int) string {
	return form[0] + strings.Repeat(form[1], depth) + form[2] + strings.Repeat(form[3], depth)
}

func nestingError(text string) error {
	tokens, err := lexer.Tokenize(text)
	if err != nil {
		return err
	}
	return checkNesting(text, tokens)
}

func TestNestingIsRefusedBeforeParsing(t *testing.T) {
	for _, form := range nestings {
		if err := nestingError(nest(form, maxNesting+2)); fault.KindOf(err) != fault.Exhausted {
			t.Errorf("%s: got %v", nest(form, 2), err)
		}
		if err := nestingError(nest(form, maxNesting/2-1)); err != nil {
			t.Errorf("%s: %v", nest(form, 2), err)
		}
	}
}

func TestLongFlatTextIsAccepted(t *testing.T) {
	for _, part := range []string{
		"select case when a then t.end end, ')', \"(\" /* ( */ from t union ",
		"select 1 from a join b on true join c using (x) natural join d cross join e positional join f union ",
		"(select -1, lambda, a * replace(b, 'x', 'y') from t order by 1 desc limit 1) union ",
	} {
		if err := nestingError(strings.Repeat(part, 1000) + "select 1"); err != nil {
			t.Errorf("%s: %v", part, err)
		}
	}
}

func TestLargeGroupingIsAccepted(t *testing.T) {
	for _, text := range []string{
		"from t group by a" + strings.Repeat(", t.a", 300) + " order by a" + strings.Repeat(", a", 3000),
		"from t group by b, case when a in (1" + strings.Repeat(", 2", 10_000) + ") then 1 end",
		strings.Repeat("from t group by a, b union ", 1000) + "from t",
	} {
		if _, err := Parse(text); err != nil {
			t.Errorf("%.40s: %v", text, err)
		}
	}
}

func TestSizeLimits(t *testing.T) {
	for want, text := range map[string]string{
		"bytes":    "select '" + strings.Repeat("x", maxBytes) + "'",
		"GROUP BY": "from t group by a" + strings.Repeat(", a", 2000),
		"keys":     "from t group by rollup (a" + strings.Repeat(", a", 2000) + ")",
		"times":    "from t group by " + nest([4]string{"", "case ", "a", " when 1 then 2 when 2 then 1 end"}, 60),
		"too long": "from t group by " + nest([4]string{"", "[a ~ any(", "b", ")]"}, 60),
		"PIVOT":    "pivot t on " + nest([4]string{"", "case ", "1", " when 1 then 2 when 2 then 1 end"}, 60),
		"tokens":   "select 1" + strings.Repeat(",1", maxTokens/2),
	} {
		if _, err := Parse(text); fault.KindOf(err) != fault.Exhausted || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want the limit of %s", err, want)
		}
	}
}

// FuzzNesting repeats parts of a text thousands of times. With a small stack,
// any recursion that the limits miss ends the process.
func FuzzNesting(f *testing.F) {
	for _, form := range nestings {
		f.Add(form[0], form[1], form[2], form[3])
	}
	defer debug.SetMaxStack(debug.SetMaxStack(16 << 20))
	f.Fuzz(func(t *testing.T, start, open, middle, end string) {
		if len(open)+len(end) > 40 {
			return
		}
		if _, err := Parse(nest([4]string{start, open, middle, end}, 5000)); err != nil && fault.KindOf(err) == fault.Internal {
			t.Error(err)
		}
	})
}
