package exec_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"flightd/internal/plan"
	"flightd/internal/testenv"
	"flightd/internal/vector"
)

// truth is a three-valued boolean, ordered so that AND is min and OR is max.
type truth int

const (
	isFalse truth = iota
	isUnknown
	isTrue
)

// term compares the same column of both inputs.
type term struct {
	operator string
	column   int
	// opaque hides the comparison from the join's analysis.
	opaque bool
}

func (c term) of(left, right row) truth {
	a, b := left[c.column], right[c.column]
	if (a.Null || b.Null) && c.operator != plan.FuncNotDistinct {
		return isUnknown
	}
	order := a.Compare(b)
	if map[string]bool{
		plan.FuncEqual: order == 0, plan.FuncNotDistinct: order == 0, plan.FuncNotEqual: order != 0, plan.FuncLess: order < 0,
		plan.FuncLessEqual: order <= 0, plan.FuncGreater: order > 0, plan.FuncGreaterEqual: order >= 0,
	}[c.operator] {
		return isTrue
	}
	return isFalse
}

func allOf(terms []term, left, right row) truth {
	result := isTrue
	for _, c := range terms {
		result = min(result, c.of(left, right))
	}
	return result
}

func conjunction(terms []term, left, right []*plan.Column) plan.Expr {
	var exprs []plan.Expr
	for i, c := range terms {
		var e plan.Expr = plan.Predicate(c.operator, left[c.column], right[c.column])
		if mirror, _ := plan.Mirror(c.operator); i%2 == 1 {
			e = plan.Predicate(mirror, right[c.column], left[c.column])
		}
		if c.opaque {
			e = plan.Predicate(plan.FuncOr, e, plan.False)
		}
		exprs = append(exprs, e)
	}
	return plan.And(exprs...)
}

type joinCase struct {
	kind             plan.JoinKind
	condition, tests []term
	asOf             []term // at most one
	buildLeft        bool
	left, right      *memoryTable
}

var inequalities = []string{plan.FuncLess, plan.FuncLessEqual, plan.FuncGreater, plan.FuncGreaterEqual}

func randomJoin(r *rand.Rand) joinCase {
	columns := randomDomains(r, 4)
	terms := func(n int) (picked []term) {
		for range n {
			operator := pickOne(r, plan.FuncEqual, plan.FuncEqual, pickOne(r, plan.FuncNotDistinct, plan.FuncNotEqual), pickOne(r, inequalities...))
			picked = append(picked, term{operator, r.IntN(len(columns)), r.IntN(8) == 0})
		}
		return picked
	}
	c := joinCase{kind: plan.JoinKind(r.IntN(int(plan.MarkJoin) + 1)), condition: terms(r.IntN(4)), buildLeft: r.IntN(2) == 0}
	c.left, c.right = randomTable(r, pickOne(r, 0, 1, 12, 70, 70), columns), randomTable(r, pickOne(r, 0, 1, 12, 70, 70), columns)
	switch {
	case r.IntN(6) == 0 && c.kind != plan.SingleJoin:
		c.asOf = []term{{operator: pickOne(r, inequalities...), column: r.IntN(len(columns))}}
		c.right.rows = slices.CompactFunc(slices.SortedFunc(slices.Values(c.right.rows), c.byAsOf), func(a, b row) bool { return c.byAsOf(a, b) == 0 })
		r.Shuffle(len(c.right.rows), func(i, j int) { c.right.rows[i], c.right.rows[j] = c.right.rows[j], c.right.rows[i] })
	case !c.kind.KeepsRight():
		c.tests, c.condition = terms(r.IntN(3)), c.condition[:len(c.condition)/2]
	}
	return c
}

func (c joinCase) byAsOf(a, b row) int { return a[c.asOf[0].column].Compare(b[c.asOf[0].column]) }

func (c joinCase) plan() *plan.Join {
	node := &plan.Join{Kind: c.kind, Left: plan.NewRead(c.left), Right: plan.NewRead(c.right), BuildLeft: c.buildLeft}
	left, right := node.Left.Outputs(), node.Right.Outputs()
	node.Condition = conjunction(c.condition, left, right)
	if c.tests != nil {
		node.Test = conjunction(c.tests, left, right)
	}
	if c.asOf != nil {
		node.AsOf = conjunction(c.asOf, left, right)
	}
	if c.kind == plan.MarkJoin {
		node.Mark = plan.NewColumn("mark", vector.Bool)
	}
	return node
}

func (c joinCase) partners(left row) []row {
	partners := slices.DeleteFunc(slices.Clone(c.right.rows), func(right row) bool {
		return allOf(slices.Concat(c.condition, c.asOf), left, right) != isTrue
	})
	switch {
	case c.asOf == nil || len(partners) == 0:
		return partners
	case strings.HasPrefix(c.asOf[0].operator, plan.FuncLess):
		return []row{slices.MinFunc(partners, c.byAsOf)}
	}
	return []row{slices.MaxFunc(partners, c.byAsOf)}
}

// nestedLoops is the definition of every kind of join.
func (c joinCase) nestedLoops() (rows []row, fails bool) {
	var nulls row
	for _, field := range c.left.fields {
		nulls = append(nulls, vector.NullValue(field.Type))
	}
	paired := map[int64]bool{}
	for _, left := range c.left.rows {
		partners, mark := c.partners(left), isFalse
		fails = fails || c.kind == plan.SingleJoin && len(partners) > 1
		for _, right := range partners {
			if mark, paired[right[len(right)-1].Int] = max(mark, allOf(c.tests, left, right)), true; c.kind.KeepsRight() {
				rows = append(rows, slices.Concat(left, right))
			}
		}
		switch {
		case c.kind == plan.SemiJoin && mark == isTrue, c.kind == plan.AntiJoin && mark == isFalse:
			rows = append(rows, left)
		case c.kind == plan.MarkJoin:
			rows = append(rows, slices.Concat(left, row{{Type: vector.Bool, Null: mark == isUnknown, Int: int64(mark / isTrue)}}))
		case mark == isFalse && (c.kind == plan.LeftJoin || c.kind == plan.FullJoin || c.kind == plan.SingleJoin):
			rows = append(rows, slices.Concat(left, nulls))
		}
	}
	for _, right := range c.right.rows {
		if !paired[right[len(right)-1].Int] && (c.kind == plan.RightJoin || c.kind == plan.FullJoin) {
			rows = append(rows, slices.Concat(nulls, right))
		}
	}
	return rows, fails
}

func seeds(short int) uint64 {
	if testenv.Full() {
		return uint64(20 * short)
	}
	return uint64(short)
}

func TestJoinsAgreeWithNestedLoops(t *testing.T) {
	for _, w := range ways {
		options := w.options(t)
		for seed := range seeds(400) {
			c := randomJoin(rand.New(rand.NewPCG(seed, 1)))
			what := fmt.Sprintf("seed %d, %+v, %v, %v", seed, w, c, c.left.fields)
			want, fails := c.nestedLoops()
			got, err := run(t, options, c.plan())
			if fails && err != nil && strings.Contains(err.Error(), "more than one row") {
				continue
			}
			if fails || err != nil {
				t.Fatalf("%s: error %v", what, err)
			}
			expectRows(t, what, sorted(got), sorted(want))
		}
	}
}

func TestSubqueryJoinsKeepSortedOrder(t *testing.T) {
	for _, w := range ways {
		left := series(500)
		right := &plan.Series{Column: plan.NewColumn("j", vector.Int64), Step: 3, Count: 200}
		node := &plan.Join{
			Kind: plan.SemiJoin, Right: right, Condition: plan.Predicate(plan.FuncEqual, left.Column, right.Column),
			Left: &plan.Sort{Input: left, Keys: []plan.SortKey{{Expr: left.Column, Direction: vector.Direction{Descending: true}}}},
		}
		var want []row
		for i := 498; i >= 0; i -= 3 {
			want = append(want, row{integer(i)})
		}
		expectRows(t, fmt.Sprintf("%+v", w), mustRun(t, w.options(t), node), want)
	}
}

func TestRowsWithManyPartnersAreSharedAndCountedOnce(t *testing.T) {
	left, many := series(3), series(3000)
	key := plan.Assign("key", call(t, "//", many.Column, plan.Constant(integer(2999)))) // 0 but for the last row
	node := equiJoin(plan.FullJoin, left, &plan.Project{Input: many, Items: []plan.Assignment{key}})
	want := append(slices.Repeat([]row{{integer(0), integer(0)}}, 2999), row{integer(1), integer(1)}, row{integer(2), vector.NullValue(vector.Int64)})
	for _, w := range ways {
		expectRows(t, fmt.Sprintf("%+v", w), sorted(mustRun(t, w.options(t), node)), want)
	}
}

func equiJoin(kind plan.JoinKind, left, right plan.Node) *plan.Join {
	return &plan.Join{Kind: kind, Left: left, Right: right, Condition: plan.Predicate(plan.FuncEqual, left.Outputs()[0], right.Outputs()[0])}
}

func countingTable(rows int) *memoryTable {
	data := make([]row, rows)
	for i := range data {
		data[i] = row{integer(i)}
	}
	return tableOf(data, vector.Int64)
}

func TestEmptyBuildSideSparesTheProbeSide(t *testing.T) {
	probe := countingTable(100)
	expectRows(t, "join", mustRun(t, ways[0].options(t), equiJoin(plan.InnerJoin, plan.NewRead(probe), series(0))), nil)
	if probe.opened.Load() != 0 {
		t.Error("the probe side was scanned")
	}
}

func TestBuildSideFiltersTheScanBelowOtherOperators(t *testing.T) {
	for name, above := range map[string]func(plan.Node) plan.Node{
		"nothing":   func(n plan.Node) plan.Node { return n },
		"distinct":  func(n plan.Node) plan.Node { return plan.Distinct(n, n.Outputs()) },
		"left join": func(n plan.Node) plan.Node { return equiJoin(plan.LeftJoin, n, series(2)) },
		"twin key":  func(n plan.Node) plan.Node { return equiJoin(plan.SemiJoin, series(1000), n) },
		"union": func(n plan.Node) plan.Node {
			return plan.UnionAll(plan.Relation{Node: n, Columns: n.Outputs()}).Node
		},
	} {
		for _, on := range []bool{true, false} {
			probe, options := countingTable(1000), ways[1].options(t)
			options.RuntimeFilters = on
			build := &plan.Series{Column: plan.NewColumn("j", vector.Int64), Step: 400, Count: 3}
			rows := mustRun(t, options, equiJoin(plan.InnerJoin, above(plan.NewRead(probe)), build))
			if want := map[bool]int64{true: 3, false: 1000}[on]; len(rows) != 3 || probe.emitted.Load() != want {
				t.Errorf("below %s: %d rows from %d scanned, want 3 from %d", name, len(rows), probe.emitted.Load(), want)
			}
		}
	}
}

func TestFiltersStopAtALimit(t *testing.T) {
	limited := &plan.Limit{Input: plan.NewRead(countingTable(1000)), Count: 10}
	build := &plan.Series{Column: plan.NewColumn("j", vector.Int64), Step: 400, Count: 3}
	expectRows(t, "join", mustRun(t, ways[1].options(t), equiJoin(plan.SemiJoin, limited, build)), []row{{integer(0)}})
}
