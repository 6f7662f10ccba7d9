package plan

import (
	"strings"
	"testing"

	"flightd/internal/vector"
)

func series(name string) *Series {
	return &Series{Column: NewColumn(name, vector.Int64), Step: 1, Count: 3}
}

func queryOf(r Relation) *Query { return &Query{r, make([]string, len(r.Columns))} }

// correlated is SELECT a FROM a WHERE EXISTS (FROM b WHERE b = a) EXCEPT ALL SELECT c FROM c.
func correlated() (Relation, *Subquery) {
	a, b, c := series("a"), series("b"), series("c")
	exists := &Subquery{Kind: Exists, Plan: Where(b, Predicate(FuncEqual, b.Column, a.Column))}
	return Except(Relation{Where(a, exists), a.Outputs()}, Relation{c, c.Outputs()}, true), exists
}

func TestACloneSharesNoColumn(t *testing.T) {
	original, _ := correlated()
	clone := Clone(original)
	if err := Verify(queryOf(UnionAll(original, clone))); err != nil {
		t.Fatal(err)
	}
	if got, want := Format(queryOf(clone)), Format(queryOf(original)); got != want {
		t.Errorf("the clone is\n%s\nand the original\n%s", got, want)
	}
}

func TestOuterColumns(t *testing.T) {
	whole, exists := correlated()
	if outer := OuterColumns(exists.Plan).Sorted(); len(outer) != 1 || outer[0].Name != "a" {
		t.Errorf("the subquery is correlated by %v", outer)
	}
	if outer := OuterColumns(whole.Node); len(outer) != 0 {
		t.Errorf("the whole query is correlated by %v", outer)
	}
}

func TestVerifyNamesTheFault(t *testing.T) {
	a, b := series("a"), series("b")
	for want, node := range map[string]Node{
		"column b is out of scope": Where(a, Predicate(FuncIsNull, b.Column)),
		"a is BIGINT, not BOOLEAN": Where(a, a.Column),
		"has two parents":          &Join{Kind: SemiJoin, Left: a, Right: a, Condition: True},
		"outside its definition":   &Reference{Shared: &Shared{"t"}},
	} {
		if err := Verify(queryOf(Relation{Node: node})); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestPathOf(t *testing.T) {
	point := vector.StructOf(vector.Field{Name: "x y", Type: vector.Int32})
	m, key := NewColumn("m", vector.MapOf(vector.Text, point)), NewColumn("k", vector.Text)
	at := func(key Expr) Expr { return &Call{Name: FuncMapValue, Args: []Expr{m, key}, Result: point} }
	if column, path, ok := PathOf(Field(at(Constant(vector.TextValue("it's"))), 0)); !ok || column != m || path.String() != `['it''s']."x y"` {
		t.Errorf("got %v %s", ok, path)
	}
	for _, key := range []Expr{key, Constant(vector.NullValue(vector.Text))} {
		if _, path, ok := PathOf(at(key)); ok {
			t.Errorf("%s is the path %s", FormatExpr(at(key)), path)
		}
	}
}
