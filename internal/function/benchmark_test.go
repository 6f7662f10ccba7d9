package function_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// BenchmarkKernels times the expressions of TPC-H on flat vectors.
func BenchmarkKernels(b *testing.B) {
	words := strings.Fields("furiously special pending deposits requests sleep carefully among the ironic accounts")
	var columns []*plan.Column
	batch := &vector.Batch{Len: vector.BatchRows}
	column := func(t *vector.Type, limit int64) plan.Expr {
		v := vector.New(t, 0)
		for range batch.Len {
			rand.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
			v.AppendValue(vector.Value{Int: rand.Int64N(limit), Bytes: strings.Join(words[:6], " ")})
		}
		columns, batch.Columns = append(columns, plan.NewColumn("c", t)), append(batch.Columns, v)
		return columns[len(columns)-1]
	}
	price, rate := column(vector.DecimalOf(15, 2), 1e7), column(vector.DecimalOf(15, 2), 10)
	day, instant, comment := column(vector.Date, 10_000), column(vector.Timestamp, 1e15), column(vector.Text, 1)
	one := &plan.Literal{Value: vector.IntValue(vector.Int32, 1), Loose: true}
	for name, e := range map[string]plan.Expr{
		"revenue":     bind("multiply", price, bind("subtract", one, rate)),
		"wide":        bind("multiply", must(function.Cast(price, vector.DecimalOf(30, 2), false)), rate),
		"to_double":   must(function.Cast(price, vector.Float64, false)),
		"between":     plan.And(bind(plan.FuncGreaterEqual, day, text("1980-01-01")), bind(plan.FuncLess, day, text("1990-01-01"))),
		"columns":     bind(plan.FuncLess, rate, price),
		"in":          bind(plan.FuncIn, rate, text("0.01"), text("0.03"), text("0.08")),
		"case":        bind(plan.FuncCase, bind(plan.FuncLess, rate, text("0.05")), price, one),
		"like":        bind("like", comment, text("%special%requests%")),
		"substring":   bind("substring", comment, one, integer(2)),
		"lower":       bind("lower", comment),
		"year":        bind("year", day),
		"hour":        bind("hour", instant),
		"date_trunc":  bind("date_trunc", text("month"), instant),
		"time_bucket": bind("time_bucket", text("5 minutes"), instant),
	} {
		evaluator := must(function.Compile(e, columns, nil))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if e.Type() == vector.Bool {
					must(evaluator.Select(batch, vector.Rows(batch.Len)))
				} else {
					must(evaluator.Eval(batch))
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batch.Len), "ns/row")
		})
	}
}
