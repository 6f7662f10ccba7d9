package function_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func bind(name string, args ...plan.Expr) plan.Expr { return must(function.Bind(name, args...)) }

func integer(n int64) plan.Expr { return plan.Constant(vector.IntValue(vector.Int64, n)) }

func text(s string) plan.Expr { return &plan.Literal{Value: vector.TextValue(s), Loose: true} }

// cell is the model's value: an integer, or 0 or 1 for a boolean.
type cell struct {
	n            int64
	null, failed bool
}

func truth(b bool) cell {
	if b {
		return cell{n: 1}
	}
	return cell{}
}

// modelled is an expression together with what it means for one row.
type modelled struct {
	plan.Expr
	of func(row []cell) cell
}

func strict(name string, a, b modelled, f func(x, y int64) cell) modelled {
	return modelled{bind(name, a.Expr, b.Expr), func(row []cell) cell {
		x, y := a.of(row), b.of(row)
		if x.null || y.null || x.failed || y.failed {
			return cell{null: true, failed: x.failed || y.failed}
		}
		return f(x.n, y.n)
	}}
}

func connective(name string, deciding int64, a, b modelled) modelled {
	return modelled{bind(name, a.Expr, b.Expr), func(row []cell) cell {
		x := a.of(row)
		if x.failed || x == (cell{n: deciding}) {
			return x
		}
		if y := b.of(row); y.failed || y == (cell{n: deciding}) || !x.null {
			return y
		}
		return x
	}}
}

type generator struct {
	*rand.Rand
	columns []*plan.Column
}

func (g generator) leaf() modelled {
	if i := g.IntN(len(g.columns) + 1); i < len(g.columns) {
		return modelled{g.columns[i], func(row []cell) cell { return row[i] }}
	}
	n := g.Int64N(5) - 1
	return modelled{integer(n), func([]cell) cell { return cell{n: n} }}
}

func (g generator) number(depth int) modelled {
	if depth == 0 {
		return g.leaf()
	}
	a, b := g.number(g.IntN(depth)), g.number(g.IntN(depth))
	switch g.IntN(5) {
	case 0:
		return strict("subtract", a, b, func(x, y int64) cell { return cell{n: x - y} })
	case 1:
		return strict("divide", a, b, func(x, y int64) cell {
			if y == 0 {
				return cell{null: true, failed: true}
			}
			return cell{n: x / y}
		})
	case 2:
		return modelled{bind(plan.FuncCoalesce, a.Expr, b.Expr), func(row []cell) cell {
			if x := a.of(row); x.failed || !x.null {
				return x
			}
			return b.of(row)
		}}
	case 3:
		return modelled{bind("try", a.Expr), func(row []cell) cell { return cell{n: a.of(row).n, null: a.of(row).null} }}
	}
	// A filter may skip a failing term that cannot change its verdict, so conditions here never fail.
	when := g.condition(depth - 1)
	return modelled{bind(plan.FuncCase, when.Expr, a.Expr, b.Expr), func(row []cell) cell {
		if when.of(row) == truth(true) {
			return a.of(row)
		}
		return b.of(row)
	}}
}

func (g generator) condition(depth int) modelled {
	a, b := g.leaf(), g.leaf()
	if n := g.number(depth / 2); g.IntN(3) == 0 {
		a = modelled{bind("try", n.Expr), func(row []cell) cell { return cell{n: n.of(row).n, null: n.of(row).null} }}
	}
	switch g.IntN(5 + 4*min(depth, 1)) {
	case 0:
		return strict(plan.FuncLess, a, b, func(x, y int64) cell { return truth(x < y) })
	case 1:
		return strict(plan.FuncGreaterEqual, a, b, func(x, y int64) cell { return truth(x >= y) })
	case 2:
		return strict(plan.FuncNotEqual, a, b, func(x, y int64) cell { return truth(x != y) })
	case 3:
		return modelled{bind(plan.FuncIsNull, a.Expr), func(row []cell) cell { return truth(a.of(row).null) }}
	case 4:
		in := strict(plan.FuncEqual, a, a, func(x, _ int64) cell { return truth(x == 0 || x == 2) })
		return modelled{bind(plan.FuncIn, a.Expr, integer(0), integer(2)), in.of}
	case 5:
		inner := g.condition(depth - 1)
		return modelled{bind(plan.FuncNot, inner.Expr), strict(plan.FuncEqual, inner, inner, func(x, _ int64) cell { return truth(x == 0) }).of}
	case 6:
		return connective(plan.FuncOr, 1, g.condition(depth-1), g.condition(depth-1))
	}
	return connective(plan.FuncAnd, 0, g.condition(depth-1), g.condition(depth-1))
}

func (g generator) values(n int) *vector.Vector {
	v := vector.New(vector.Int64, n)
	for i := range n {
		if vector.Values[int64](v)[i] = g.Int64N(7) - 2; g.IntN(5) == 0 {
			v.SetNull(i)
		}
	}
	return v
}

// batch has columns of every form. Those with codes share dict.
func (g generator) batch(dict *vector.Vector) *vector.Batch {
	batch := &vector.Batch{Len: 1 + g.IntN(1<<g.IntN(8))}
	for range g.columns {
		v := g.values(batch.Len)
		switch g.IntN(4) {
		case 0:
			v = g.values(1)
			v.Repeat(batch.Len)
		case 1, 2:
			for i := range v.ResetDictionary(dict, batch.Len) {
				v.Codes[i] = g.Uint32N(uint32(dict.Len))
			}
		}
		batch.Columns = append(batch.Columns, v)
	}
	return batch
}

func cellAt(v *vector.Vector, row int) cell { return cell{n: v.Value(row).Int, null: v.IsNull(row)} }

func (m modelled) over(batch *vector.Batch) []cell {
	cells := make([]cell, batch.Len)
	for i := range cells {
		var row []cell
		for _, column := range batch.Columns {
			row = append(row, cellAt(column, i))
		}
		cells[i] = m.of(row)
	}
	return cells
}

func TestEvaluatorAgreesWithRowByRowModel(t *testing.T) {
	for seed := range uint64(3000) {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		for range 1 + g.IntN(3) {
			g.columns = append(g.columns, plan.NewColumn("c", vector.Int64))
		}
		for _, m := range []modelled{g.number(4), g.condition(4)} {
			evaluator := must(function.Compile(m.Expr, g.columns, nil))
			var dict *vector.Vector
			for i := range 6 {
				if i%3 == 0 {
					dict = g.values(1 + g.IntN(20))
					dict.ID = vector.NewID() * uint64(min(g.IntN(5), 1))
				}
				if batch := g.batch(dict); !agrees(g, evaluator, batch, m) {
					t.Fatalf("seed %d, batch %d: %s", seed, i, plan.FormatExpr(m.Expr))
				}
			}
		}
	}
}

func agrees(g generator, evaluator *function.Evaluator, batch *vector.Batch, m modelled) bool {
	want := m.over(batch)
	got, err := evaluator.Eval(batch)
	if fails := slices.ContainsFunc(want, func(c cell) bool { return c.failed }); fails || err != nil {
		return fails && err != nil
	}
	var rows, passing []int32
	for row, c := range want {
		if got.Len != batch.Len || cellAt(got, row) != c {
			return false
		}
		if g.IntN(8) > 0 {
			if rows = append(rows, int32(row)); c == truth(true) {
				passing = append(passing, int32(row))
			}
		}
	}
	return m.Type() != vector.Bool || slices.Equal(must(evaluator.Select(batch, rows)), passing)
}

func TestQuadraticKernelsNoticeCancellationWithinARow(t *testing.T) {
	long, numbers := strings.Repeat("é", 2000), "["+strings.Repeat("1,", 2000)+"2]"
	for name, args := range map[string][]string{
		"like": {long + long, "%_" + long + "b%"}, "translate": {long, long, "a"}, "trim": {long, long}, "json_contains": {numbers, numbers},
	} {
		column, asked := plan.NewColumn("c", vector.Text), 0
		env := &function.Env{Canceled: func() error {
			if asked++; asked > 100 {
				return context.Canceled
			}
			return nil
		}}
		operands := []plan.Expr{column}
		for _, arg := range args[1:] {
			operands = append(operands, text(arg))
		}
		evaluator := must(function.Compile(bind(name, operands...), []*plan.Column{column}, env))
		row := &vector.Batch{Columns: []*vector.Vector{vector.FromValues(vector.Text, vector.TextValue(args[0]))}, Len: 1}
		if _, err := evaluator.Eval(row); !errors.Is(err, context.Canceled) {
			t.Errorf("%s gave the error %v", name, err)
		}
	}
}

func TestSlowKernelsNoticeCancellation(t *testing.T) {
	column, asked := plan.NewColumn("c", vector.Text), 0
	env := &function.Env{Canceled: func() error {
		if asked++; asked > 1 {
			return context.Canceled
		}
		return nil
	}}
	evaluator := must(function.Compile(bind("try", bind("levenshtein", column, text("b"))), []*plan.Column{column}, env))
	words := vector.FromValues(vector.Text, slices.Repeat([]vector.Value{vector.TextValue("a")}, 100)...)
	if _, err := evaluator.Eval(&vector.Batch{Columns: []*vector.Vector{words}, Len: words.Len}); !errors.Is(err, context.Canceled) {
		t.Errorf("a batch that was canceled midway gave the error %v", err)
	}
}

func dictionaryBatch(dict *vector.Vector, codes ...uint32) *vector.Batch {
	var v vector.Vector
	copy(v.ResetDictionary(dict, len(codes)), codes)
	return &vector.Batch{Columns: []*vector.Vector{&v}, Len: len(codes)}
}

func TestDictionaryEntriesAreComputedOnceAndOnlyIfUsed(t *testing.T) {
	dict := vector.FromValues(vector.Text, vector.TextValue("1"), vector.TextValue("not a number"), vector.TextValue("3"))
	dict.ID = vector.NewID()
	column := plan.NewColumn("tag", vector.Text)
	number := must(function.Cast(column, vector.Int64, false))
	evaluator := must(function.Compile(bind("add", number, integer(1)), []*plan.Column{column}, nil))

	first := must(evaluator.Eval(dictionaryBatch(dict, 2, 0, 2, 2)))
	if first.Form != vector.Dictionary || first.Dict.Len != 2 || first.Value(0).Int != 4 || first.Value(1).Int != 2 {
		t.Fatalf("got form %v, starting with %v and %v", first.Form, first.Value(0), first.Value(1))
	}
	id := first.Dict.ID
	if second := must(evaluator.Eval(dictionaryBatch(dict, 0, 0))); second.Dict.ID != id || second.Value(1).Int != 2 {
		t.Errorf("the second batch did not reuse the first's results")
	}
	if _, err := evaluator.Eval(dictionaryBatch(dict, 0, 1)); err == nil || !strings.Contains(err.Error(), "'not a number'") {
		t.Errorf("a row with a bad entry gave the error %v", err)
	}

	filter := must(function.Compile(bind(plan.FuncGreater, number, integer(1)), []*plan.Column{column}, nil))
	if got := must(filter.Select(dictionaryBatch(dict, 0, 1, 2), []int32{0, 2})); !slices.Equal(got, []int32{2}) {
		t.Errorf("selected %v", got)
	}
}
