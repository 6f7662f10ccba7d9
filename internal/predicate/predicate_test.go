package predicate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
	_ "time/tzdata"

	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func call(name string, args ...plan.Expr) plan.Expr { return must(function.Bind(name, args...)) }
func cast(e plan.Expr, t *vector.Type) plan.Expr    { return must(function.Cast(e, t, false)) }
func bigint(n int64) vector.Value                   { return vector.IntValue(vector.Int64, n) }
func integer(n int64) vector.Value                  { return vector.IntValue(vector.Int32, n) }

func between(low, high vector.Value) scan.Bounds {
	return scan.Bounds{Min: low, Max: high, NoNulls: true, NoNaN: true}
}

func filterOf(condition plan.Expr, zone *time.Location, columns ...*plan.Column) scan.Filter {
	positions := map[*plan.Column]int{}
	for i, column := range columns {
		positions[column] = i
	}
	return must(New(condition, positions, &function.Env{Zone: zone, Now: time.Unix(1000, 0)}))
}

var (
	lit   = plan.Constant
	text  = vector.TextValue
	float = vector.DoubleValue

	number = plan.NewColumn("number", vector.Int32)
	other  = plan.NewColumn("other", vector.Int32)
	real   = plan.NewColumn("real", vector.Float64)
	word   = plan.NewColumn("word", vector.Text)
	moment = plan.NewColumn("moment", vector.TimestampTZ)

	columns = []*plan.Column{number, other, real, word, moment}
)

func at(seconds int64) vector.Value { return vector.IntValue(vector.TimestampTZ, seconds*1e6) }

func TestMayMatch(t *testing.T) {
	tenToTwenty := between(integer(10), integer(20))
	withNulls := scan.Bounds{Min: integer(10), Max: integer(20)}
	allNull := scan.Bounds{AllNull: true}
	minute := lit(vector.Value{Type: vector.IntervalType, Interval: vector.Interval{Micros: 60e6}})
	for _, c := range []struct {
		condition plan.Expr
		bounds    []scan.Bounds
		want      bool
	}{
		{call("equal", number, lit(integer(21))), []scan.Bounds{tenToTwenty}, false},
		{call("equal", number, lit(integer(20))), []scan.Bounds{tenToTwenty}, true},
		{call("less", lit(integer(20)), number), []scan.Bounds{withNulls}, false},
		{call("greater", number, lit(integer(20))), []scan.Bounds{{Min: integer(10)}}, true},
		{call("less", number, lit(integer(10))), []scan.Bounds{{Min: integer(10)}}, false},
		{call("greater", number, lit(bigint(1<<40))), []scan.Bounds{tenToTwenty}, false},
		{call("greater", call("add", number, lit(integer(5))), lit(integer(25))), []scan.Bounds{tenToTwenty}, false},
		{call("in", number, lit(integer(9)), lit(integer(21))), []scan.Bounds{tenToTwenty}, false},
		{plan.Not(call("in", number, lit(integer(1)), lit(vector.NullValue(vector.Int32)))), []scan.Bounds{tenToTwenty}, false},
		{plan.Not(call("less", number, lit(integer(21)))), []scan.Bounds{withNulls}, false},
		{call("or", call("less", number, lit(integer(10))), call("greater", number, lit(integer(20)))), []scan.Bounds{withNulls}, false},
		{call("is_null", number), []scan.Bounds{tenToTwenty}, false},
		{call("is_null", number), []scan.Bounds{withNulls}, true},
		{plan.Not(call("is_null", number)), []scan.Bounds{allNull}, false},
		{call("equal", call("coalesce", number, lit(integer(1))), lit(integer(1))), []scan.Bounds{allNull}, true},
		{call("equal", call("coalesce", number, lit(integer(2))), lit(integer(1))), []scan.Bounds{allNull}, false},
		{call("greater", number, other), []scan.Bounds{tenToTwenty, between(integer(20), integer(30))}, false},
		{call("greater", real, lit(float(5))), []scan.Bounds{{Min: float(1), Max: float(2)}}, true}, // NaN is above 5
		{call("greater", real, lit(float(5))), []scan.Bounds{between(float(1), float(2))}, false},
		{call("equal", real, lit(float(5))), []scan.Bounds{{Min: float(1), Max: float(2)}}, false},
		{call("starts_with", word, lit(text("b"))), []scan.Bounds{between(text("c"), text("d"))}, false},
		{call("like", word, lit(text("b%x"))), []scan.Bounds{between(text("a"), text("az"))}, false},
		{plan.Not(call("like", word, lit(text("b%")))), []scan.Bounds{between(text("ba"), text("bz"))}, false},
		{call("equal", cast(word, vector.Int32), lit(integer(3))), []scan.Bounds{scan.Exactly(text("02"))}, false},
		{call("equal", cast(word, vector.Int32), lit(integer(2))), []scan.Bounds{scan.Exactly(text("02"))}, true},
		{call("equal", cast(word, vector.Int32), lit(integer(2))), []scan.Bounds{scan.Exactly(text("no number"))}, true},
		{call("greater", moment, call("subtract", call("now"), minute)), []scan.Bounds{between(at(0), at(940))}, false},
		{call("greater", moment, call("subtract", call("now"), minute)), []scan.Bounds{between(at(0), at(941))}, true},
		{call("equal", cast(moment, vector.Date), lit(vector.IntValue(vector.Date, 1))), []scan.Bounds{between(at(0), at(86399))}, false},
		{call("equal", call("year", moment), lit(bigint(1971))), []scan.Bounds{between(at(0), at(86400))}, false},
		{call("less", call("date_trunc", lit(text("hour")), moment), lit(at(3600))), []scan.Bounds{between(at(3601), at(9000))}, false},
	} {
		if got := filterOf(c.condition, time.UTC, columns...).MayMatch(c.bounds); got != c.want {
			t.Errorf("%s within %v: got %v", plan.FormatExpr(c.condition), c.bounds, got)
		}
	}
}

func TestCandidates(t *testing.T) {
	for _, c := range []struct {
		condition plan.Expr
		want      []vector.Value
	}{
		{call("equal", lit(integer(1)), number), []vector.Value{integer(1)}},
		{call("in", number, lit(bigint(2)), lit(bigint(1<<40)), lit(vector.NullValue(vector.Int64))), []vector.Value{integer(2)}},
		{call("or", call("equal", word, lit(text("a"))), call("equal", word, lit(text("b")))), []vector.Value{text("a"), text("b")}},
		{call("or", call("equal", word, lit(text("a"))), call("is_null", word)), nil},
		{call("not_distinct", word, lit(vector.NullValue(vector.Text))), nil},
		{call("equal", real, lit(float(0))), nil}, // -0 passes too
	} {
		got := filterOf(c.condition, time.UTC, columns...).Candidates()
		if (got == nil) != (c.want == nil) || !slices.EqualFunc(got, c.want, func(x, y vector.Value) bool { return x.Type.Equal(y.Type) && x.Compare(y) == 0 }) {
			t.Errorf("%s: got %v, want %v", plan.FormatExpr(c.condition), got, c.want)
		}
	}
}

// generator makes conditions and rows from so few values that they often meet.
type generator struct{ *rand.Rand }

func pick[T any](g generator, items ...T) T { return items[g.IntN(len(items))] }

// clocksGoBack is when Berlin's clocks went back in 2023.
const clocksGoBack = 1698541200

func (g generator) value(t *vector.Type) vector.Value {
	switch {
	case g.IntN(8) == 0:
		return vector.NullValue(t)
	case t.IsFloat():
		return vector.Value{Type: t, Float: pick(g, math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), 0.5, 1, -1.5, 200)}
	case t.Kind == vector.KindText:
		return text(pick(g, "", "a", "ab", "abc", "b", "a%", "a_", "1", "01", "10", "2", "%"))
	case t.Kind == vector.KindTimestamp:
		return vector.IntValue(t, (clocksGoBack+pick[int64](g, -86400, -1800, -600, 0, 600, 1800, 3600, 7200))*1e6)
	case t.Kind == vector.KindDate:
		return vector.IntValue(t, clocksGoBack/86400+g.Int64N(3)-1)
	case t.Kind == vector.KindInt32 && g.IntN(8) == 0:
		return integer(pick[int64](g, math.MaxInt32, math.MinInt32, 200))
	}
	return vector.IntValue(t, g.Int64N(7)-3)
}

func (g generator) operand() plan.Expr {
	column := pick(g, columns...)
	if g.IntN(2) == 0 {
		return column
	}
	switch column {
	case moment:
		return pick(g, cast(moment, vector.Timestamp), cast(moment, vector.Date), call("date_trunc", lit(text("hour")), moment), call("hour", moment))
	case word:
		return must(function.Cast(word, vector.Int32, g.IntN(2) == 0))
	}
	constant := lit(g.value(column.Type()))
	converted := must(function.Cast(column, pick(g, vector.Int8, vector.Int64, vector.Float32, vector.Text), g.IntN(2) == 0))
	return pick(g, converted, converted, call("add", constant, column), call("subtract", column, constant),
		call("subtract", constant, column), call("coalesce", column, constant))
}

func (g generator) condition(depth int) plan.Expr {
	if depth > 0 {
		a, b := g.condition(depth-1), g.condition(g.IntN(depth))
		return pick(g, call("and", a, b), call("or", a, b), plan.Not(a), call("is_null", a))
	}
	x := g.operand()
	comparison := pick(g, "equal", "not_equal", "less", "less_equal", "greater", "greater_equal", "not_distinct")
	switch g.IntN(9) {
	case 0:
		return call("is_null", x)
	case 1:
		return call("in", x, lit(g.value(x.Type())), lit(g.value(x.Type())))
	case 2:
		return call(pick(g, "like", "starts_with"), word, lit(g.value(vector.Text)))
	case 3:
		return call(comparison, number, pick(g, other, real))
	case 4:
		return call(comparison, lit(g.value(x.Type())), x)
	}
	return call(comparison, x, lit(g.value(x.Type())))
}

// boundsOf says what is true of the values, and forgets some of it.
func (g generator) boundsOf(values []vector.Value) scan.Bounds {
	b := scan.Bounds{NoNulls: g.IntN(6) > 0, AllNull: g.IntN(6) > 0, NoNaN: g.IntN(3) > 0}
	var ordered []vector.Value
	for _, x := range values {
		b.NoNulls, b.AllNull, b.NoNaN = b.NoNulls && !x.Null, b.AllNull && x.Null, b.NoNaN && !math.IsNaN(x.Float)
		if !x.Null && !math.IsNaN(x.Float) {
			ordered = append(ordered, x)
		}
	}
	if len(ordered) > 0 && g.IntN(8) > 0 {
		b.Min = slices.MinFunc(ordered, vector.Value.Compare)
	}
	if len(ordered) > 0 && g.IntN(8) > 0 {
		b.Max = slices.MaxFunc(ordered, vector.Value.Compare)
	}
	return b
}

func TestNoPassingRowIsRuledOut(t *testing.T) {
	g, berlin := generator{rand.New(rand.NewPCG(1, 2))}, must(time.LoadLocation("Europe/Berlin"))
	var empty, pruned int
	for range 4000 {
		condition := g.condition(g.IntN(3))
		filter := filterOf(condition, pick(g, time.UTC, berlin), columns...)
		selector := must(filter.NewSelector())
		for range 12 {
			batch := &vector.Batch{Len: 1 + g.IntN(3)}
			var bounds []scan.Bounds
			for _, position := range filter.Columns() {
				values := make([]vector.Value, batch.Len)
				for i := range values {
					values[i] = g.value(columns[position].Type())
				}
				batch.Columns, bounds = append(batch.Columns, vector.FromValues(columns[position].Type(), values...)), append(bounds, g.boundsOf(values))
			}
			passed, err := selector.Select(batch, vector.Rows(batch.Len))
			mayMatch := filter.MayMatch(bounds)
			switch {
			case err != nil: // the query would fail
			case len(passed) > 0 && !mayMatch:
				t.Fatalf("%s passes a row within %v, which MayMatch rules out", plan.FormatExpr(condition), bounds)
			case len(passed) > 0 && filter.Candidates() != nil:
				x := batch.Columns[0].Value(int(passed[0]))
				if !slices.ContainsFunc(filter.Candidates(), func(c vector.Value) bool { return c.Compare(x) == 0 }) {
					t.Fatalf("%s passes %v, which is not among its candidates %v", plan.FormatExpr(condition), x, filter.Candidates())
				}
			case len(passed) == 0:
				if empty++; !mayMatch {
					pruned++
				}
			}
		}
	}
	if pruned < empty/3 {
		t.Errorf("only %d of %d batches without a passing row were ruled out", pruned, empty)
	}
}
