package syntax

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/sqlc-dev/darkwing/parser"
)

func TestLiftedInListsParseAsTheParserWould(t *testing.T) {
	var items []string
	for i := range shortestLifted {
		items = append(items, fmt.Sprint(i<<(i+1)), fmt.Sprintf("/* é */ 'it''s\n%d'", i))
	}
	long := strings.Join(items, ", ")
	for _, form := range []string{
		"select a in (%s), b not in (%[1]s, 1.5, %[1]s) from t",
		"select a in (%s + 1), a in (%[1]s, e'\\n', $$x$$, 1_0), a in (%[1]s,), a in (-1, %[1]s)",
		"select case a in (%s) when true then 1 when false then 2 end",
		"select position('a' in (%s)), [x for x in (%[1]s)]",
		"pivot t on a in (%s) using sum(b)",
		"explain with w as (from t where a in (%s)) from w",
		"select count(*) from t group by a in (%s), a in (%[1]s, 7), a in (0, %[1]s), a in (0, 1, %[1]s)",
		"select sum(a) over w from t window w as (order by a in (%s))",
	} {
		text := fmt.Sprintf(form, long)
		want, err := parser.ParseStatement(context.Background(), text)
		if err != nil {
			t.Fatal(form, err)
		}
		if got, err := Parse(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: the trees differ (%v)", form, err)
		}
	}
}

func TestLiftedItemsAreOutsideTheTokenLimit(t *testing.T) {
	if _, err := Parse("select a in (1" + strings.Repeat(",2", maxTokens) + ")"); err != nil {
		t.Error(err)
	}
}

func TestDeepestNestingParses(t *testing.T) {
	for _, form := range nestings {
		// Some forms are no valid SQL. What matters is that backtracking ends.
		for _, text := range []string{nest(form, maxNesting/2-1), nest(form, maxNesting/2-1) + " ) ("} {
			if _, err := Parse(text); err != nil && strings.Contains(err.Error(), "internal") {
				t.Errorf("%s: %v", nest(form, 2), err)
			}
		}
	}
}
