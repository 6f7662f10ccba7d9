package rules

import (
	"strings"
	"testing"

	"github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/proto"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/substrait"
)

func isthmusPlan(t *testing.T, number int) *substraitpb.Plan {
	t.Helper()
	source, err := substrait.Decode(readShared(t, "substrait-compliance/tpch/plans/q%02d.bin", number))
	if err != nil {
		t.Fatal(err)
	}
	return source
}

// bindPlan takes the tables from the plan itself if catalog is nil.
func bindPlan(t *testing.T, source *substraitpb.Plan, catalog plan.Catalog) *plan.Query {
	t.Helper()
	query, _, err := substrait.Bind(t.Context(), source, substrait.Options{Catalog: catalog, Env: testEnv})
	if err != nil {
		t.Fatal(err)
	}
	return query
}

// probedInputs returns the skeleton of the left input of each semi and anti join.
func probedInputs(query *plan.Query) (inputs []string) {
	plan.Walk(query.Node, func(n plan.Node) {
		if join, ok := n.(*plan.Join); ok && (join.Kind == plan.SemiJoin || join.Kind == plan.AntiJoin) {
			inputs = append(inputs, skeleton(join.Left, "", ""))
		}
	})
	return inputs
}

func TestSemiJoinPlacementInIsthmusPlans(t *testing.T) {
	catalog := loadCatalog(t)
	ways := map[string]func(*substraitpb.Plan) *plan.Query{
		"with statistics": func(source *substraitpb.Plan) *plan.Query {
			query := bindPlan(t, source, catalog)
			optimize(t, query)
			return query
		},
		"by Rewrite, without": func(source *substraitpb.Plan) *plan.Query {
			rewritten, err := Rewrite(t.Context(), source)
			if err != nil {
				t.Fatal(err)
			}
			return bindPlan(t, rewritten, nil)
		},
	}
	for way, rewrite := range ways {
		if got := probedInputs(rewrite(isthmusPlan(t, 4))); len(got) != 1 || got[0] != "orders*\n" {
			t.Errorf("%s: q04 must probe with the filtered orders, not %q", way, got)
		}
		if got := probedInputs(rewrite(isthmusPlan(t, 18))); len(got) != 1 || got[0] != "orders\n" {
			t.Errorf("%s: q18 must probe with orders alone, not %q", way, got)
		}
		got := probedInputs(rewrite(isthmusPlan(t, 21)))
		if len(got) != 2 {
			t.Fatalf("%s: q21 has %d semi and anti joins", way, len(got))
		}
		for _, table := range []string{"orders*", "nation*", "supplier"} {
			if !strings.Contains(got[0], table) || !strings.Contains(got[1], table) {
				t.Errorf("%s: q21 must probe after the join with %s, not with %q", way, table, got)
			}
		}
	}
}

func TestIsthmusPlansEndLikeTheirSQL(t *testing.T) {
	catalog := loadCatalog(t)
	for number := 1; number <= 22; number++ {
		fromSQL, fromPlan := tpchFromSQL(t, catalog, number), bindPlan(t, isthmusPlan(t, number), catalog)
		optimize(t, fromSQL)
		optimize(t, fromPlan)
		if want, got := skeleton(fromSQL.Node, "", ""), skeleton(fromPlan.Node, "", ""); got != want {
			t.Errorf("q%02d from SQL:\n%sfrom Isthmus:\n%s", number, want, plan.Format(fromPlan))
		}
	}
}

func TestRewriteIsRepeatableAndLeavesItsInput(t *testing.T) {
	for number := 1; number <= 22; number++ {
		source := isthmusPlan(t, number)
		first, err := Rewrite(t.Context(), source)
		if err != nil {
			t.Fatalf("q%02d: %v", number, err)
		}
		if second, _ := Rewrite(t.Context(), source); !proto.Equal(first, second) {
			t.Errorf("q%02d is rewritten in two ways", number)
		}
		if !proto.Equal(source, isthmusPlan(t, number)) {
			t.Errorf("q%02d was changed in place", number)
		}
	}
}

func TestRewriteDisablesRulesByName(t *testing.T) {
	rewritten, err := Rewrite(t.Context(), isthmusPlan(t, 18), "semi_join_pushdown")
	if err != nil {
		t.Fatal(err)
	}
	if got := probedInputs(bindPlan(t, rewritten, nil)); !strings.Contains(got[0], "customer") {
		t.Errorf("the semi join sank to %q", got)
	}
	_, err = Rewrite(t.Context(), isthmusPlan(t, 18), "semi_join_pushdwn")
	if fault.KindOf(err) != fault.Invalid || !strings.Contains(err.Error(), "semi_join_pushdown") {
		t.Errorf("an unknown rule gave %v", err)
	}
}

func TestNothingOfTheEnvironmentIsFoldedWithoutOne(t *testing.T) {
	query := loadCatalog(t).bind(t, "SELECT now() AS a, current_user AS b, CAST('2024-01-01' || '' AS TIMESTAMPTZ) AS c, 1 + 2 AS d")
	if _, err := Apply(t.Context(), query, Options{}); err != nil {
		t.Fatal(err)
	}
	for _, item := range query.Node.(*plan.Project).Items {
		if _, folded := item.Expr.(*plan.Literal); folded != (item.Column.Name == "d") {
			t.Errorf("%s became %s", item.Column.Name, plan.FormatExpr(item.Expr))
		}
	}
}
