package function_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/testenv"
	"flightd/internal/vector"
)

var (
	textMap = vector.MapOf(vector.Text, vector.Int64)
	entries = vector.ListOf(vector.StructOf(textMap.Fields...))
	samples = []*vector.Type{
		vector.Bool, vector.Int8, vector.Int64, vector.Uint64, vector.Float32, vector.Float64, vector.DecimalOf(18, 3), vector.DecimalOf(38, 0),
		vector.Text, vector.Date, vector.Timestamp, vector.TimestampOf(vector.Nano, true), vector.IntervalType,
		vector.ListOf(vector.Int64), vector.ListOf(vector.ListOf(vector.Text)), textMap, entries, entries.Element(), vector.Null,
	}
	edgeIntegers = []int64{0, 1, -1, 2, 40, -7, math.MaxInt64, math.MinInt64, -math.MaxInt64, math.MaxInt64 - 1, math.MaxInt32, math.MinInt32 + 1}
	edgeFloats   = []float64{0, 1.5, -2, 1e300, math.NaN(), math.Inf(-1)}
	edgeTexts    = []string{"", "a", "%", "é_ö and a long tail", "year", "UTC", "{}", "%d{", "$.a", `[1,{"a":[]}]`, "(", `\`, "2020-01-01", "\xff\x80"}
)

func edgeValue(random *rand.Rand, t *vector.Type) vector.Value {
	x, n := vector.Value{Type: t, Null: t.Kind == vector.KindNull || random.IntN(8) == 0}, edgeIntegers[random.IntN(len(edgeIntegers))]
	switch t.Kind {
	case vector.KindBool:
		x.Int = n & 1
	case vector.KindDecimal:
		x = vector.DecimalValue(t, vector.Int128From(n%1e18))
	case vector.KindDate:
		x.Int = max(min(n, vector.InfiniteDate), -vector.InfiniteDate)
	case vector.KindTime:
		x.Int = int64(uint64(n) % vector.MicrosPerDay)
	case vector.KindTimestamp:
		x.Int = max(n, -vector.InfiniteTimestamp)
	case vector.KindUUID:
		x.Bytes = "0123456789abcdef"
	case vector.KindList, vector.KindMap, vector.KindStruct:
		for i := random.IntN(3); i > 0 && t.Kind != vector.KindStruct || x.Items == nil && t.Kind == vector.KindStruct; i-- {
			for _, field := range t.Fields {
				x.Items = append(x.Items, edgeValue(random, field.Type))
			}
		}
	default:
		x.Int, x.Float, x.Bytes = n, edgeFloats[random.IntN(len(edgeFloats))], edgeTexts[random.IntN(len(edgeTexts))]
		x.Interval = vector.Interval{Months: int32(n) * random.Int32N(2), Days: int32(n) * random.Int32N(2), Micros: n * random.Int64N(2)}
	}
	return x
}

// edgeCall binds a function to columns and literals that may suit one of its overloads.
func edgeCall(random *rand.Rand, name string, overload registry.Overload) (plan.Expr, []*plan.Column, error) {
	var args []plan.Expr
	var columns []*plan.Column
	for _, t := range overload.Params {
		if registry.TypeName(t) != t.String() || t == registry.AnyTimestamp || t == registry.FineTimestamp {
			wanted := t
			for t = nil; t == nil || wanted.Kind != vector.KindNull && t.Kind != wanted.Kind; {
				t = samples[random.IntN(len(samples))]
			}
		}
		if random.IntN(3) == 0 {
			args = append(args, plan.Constant(vector.FromValues(t, edgeValue(random, t)).Value(0)))
		} else {
			columns = append(columns, plan.NewColumn("c", t))
			args = append(args, columns[len(columns)-1])
		}
	}
	e, err := function.BindSQL(name, args...)
	return e, columns, err
}

// Every function must survive extreme values, fail only if it says it may, and bind again to itself.
func TestEveryFunctionKeepsItsPromises(t *testing.T) {
	env := &function.Env{Zone: must(time.LoadLocation("America/New_York"))}
	for _, name := range function.Names() {
		random := rand.New(rand.NewPCG(1, 2))
		for _, overload := range registry.Overloads(name) {
			if strings.HasSuffix(overload.Spell(name), "TIMESTAMP, TIMESTAMP, INTERVAL)") && !testenv.Full() {
				continue // these series run to millions of elements
			}
			for range 12 {
				e, columns, err := edgeCall(random, name, overload)
				if err == nil {
					err = checkPromises(random, e, columns, env)
				} else if fault.KindOf(err) != fault.Internal {
					continue
				}
				if err != nil {
					t.Errorf("%s: %v", overload.Spell(name), err)
					break
				}
			}
		}
	}
}

func checkPromises(random *rand.Rand, e plan.Expr, columns []*plan.Column, env *function.Env) (err error) {
	defer fault.Recover(&err)
	if call, ok := e.(*plan.Call); ok && call.Name != plan.FuncCast && call.Name != plan.FuncTryCast {
		if again, err := function.Bind(call.Name, call.Args...); err != nil || !plan.Equal(e, again) {
			return fmt.Errorf("%s binds again differently: %w", plan.FormatExpr(e), err)
		}
	}
	evaluator, err := function.Compile(e, columns, env)
	if err != nil {
		return err
	}
	for range 8 {
		batch := &vector.Batch{Len: 2}
		for _, column := range columns {
			t := column.Type()
			batch.Columns = append(batch.Columns, vector.FromValues(t, edgeValue(random, t), edgeValue(random, t)))
		}
		result, err := evaluator.Eval(batch)
		switch {
		case err == nil && (!result.Type.Equal(e.Type()) || result.Clone().Len != batch.Len):
			return fmt.Errorf("%s gave %d rows of %s", plan.FormatExpr(e), result.Len, result.Type)
		case err != nil && (fault.KindOf(err) == fault.Internal || fault.KindOf(err) == fault.Invalid && plan.IsMovable(e)):
			return fmt.Errorf("%s: %w", plan.FormatExpr(e), err)
		}
	}
	return nil
}

func TestCallsThatCannotFailAreMovable(t *testing.T) {
	column := func(t *vector.Type) plan.Expr { return plan.NewColumn("c", t) }
	price, id := column(vector.DecimalOf(15, 2)), column(vector.Int64)
	for _, test := range []struct {
		e       plan.Expr
		movable bool
	}{
		{bind("subtract", price, price), true},
		{bind("multiply", price, price), false},
		{bind("multiply", column(vector.DecimalOf(9, 2)), column(vector.DecimalOf(9, 2))), true},
		{bind("add", column(vector.Int32), integer(1)), true},
		{bind("add", id, integer(1)), false},
		{bind("modulo", id, integer(7)), true},
		{bind("modulo", id, id), false},
		{bind("fraction", id, id), true},
		{bind(plan.FuncLess, column(vector.Date), column(vector.TimestampTZ)), true},
		{bind("regexp_matches", column(vector.Text), text("a+")), true},
		{bind("regexp_matches", column(vector.Text), column(vector.Text)), false},
		{bind("date_trunc", text("month"), column(vector.Date)), true},
		{must(function.Cast(id, vector.Int32, false)), false},
		{must(function.Cast(id, vector.Int32, true)), true},
	} {
		if plan.IsMovable(test.e) != test.movable {
			t.Errorf("%s: movable is not %v", plan.FormatExpr(test.e), test.movable)
		}
	}
}

func TestParametersTakeTheTypeOfTheirContext(t *testing.T) {
	for _, test := range []struct {
		name        string
		first, want *vector.Type
	}{
		{"lower", nil, vector.Text}, {"length", nil, vector.Text}, {"=", vector.Date, vector.Date}, {"in", vector.Int8, vector.Int8},
		{"+", vector.Timestamp, vector.IntervalType}, {"~~", vector.Text, vector.Text}, {"coalesce", vector.Float64, vector.Float64},
		{"array_extract", textMap, vector.Text}, {"array_extract", entries, vector.Text}, {"array_extract", vector.ListOf(vector.Text), vector.Int64},
		{"*", vector.DecimalOf(15, 2), vector.DecimalOf(18, 3)},
	} {
		parameter := &plan.Parameter{}
		args := []plan.Expr{parameter}
		if test.first != nil {
			args = []plan.Expr{plan.NewColumn("c", test.first), parameter}
		}
		if must(function.BindSQL(test.name, args...)); !parameter.Type().Equal(test.want) {
			t.Errorf("%s after %v: the parameter is %s, not %s", test.name, test.first, parameter.Type(), test.want)
		}
	}
}

func TestTimesWithoutATypeLoseNothing(t *testing.T) {
	bare := func(s string) plan.Expr { return &plan.Literal{Value: vector.TextValue(s), Loose: true} }
	hour := must(function.Cast(text("1 hour"), vector.IntervalType, false))
	ten := must(function.Cast(text("2020-01-01 10:30:00"), vector.Timestamp, false))
	moment := bare("2020-01-01 10:30:00")
	for _, test := range []struct {
		name string
		args []plan.Expr
		want string
	}{
		{"+", []plan.Expr{moment, hour}, "2020-01-01 11:30:00"},
		{"+", []plan.Expr{hour, moment}, "2020-01-01 11:30:00"},
		{"-", []plan.Expr{moment, hour}, "2020-01-01 09:30:00"},
		{"-", []plan.Expr{ten, bare("1 hour")}, "2020-01-01 09:30:00"},
		{"-", []plan.Expr{hour, bare("10 minutes")}, "00:50:00"},
		{"hour", []plan.Expr{moment}, "10"},
		{"epoch_us", []plan.Expr{moment}, "1577874600000000"},
		{"date_trunc", []plan.Expr{bare("hour"), moment}, "2020-01-01 10:00:00"},
		{"time_bucket", []plan.Expr{hour, moment}, "2020-01-01 10:00:00"},
		{"date_diff", []plan.Expr{bare("hour"), moment, bare("2020-01-02 11:30:00")}, "25"},
	} {
		e := must(function.BindSQL(test.name, test.args...))
		if got, err := function.Constant(e, nil); err != nil || got.String() != test.want {
			t.Errorf("%s is %v (%v), want %s", plan.FormatExpr(e), got, err, test.want)
		}
	}
}

func TestWaysToNameAKeyBindToKernelsThatPrune(t *testing.T) {
	tags, attrs := plan.NewColumn("tags", textMap), plan.NewColumn("attrs", entries)
	for i, e := range []plan.Expr{
		must(function.BindSQL("array_extract", tags, text("k"))),
		must(function.BindSQL("element_at", tags, text("k"))),
		must(function.BindSQL("array_extract", attrs, text("k"))),
		must(function.BindSQL("array_extract", bind("map_from_entries", attrs), text("k"))),
	} {
		if !plan.Contains(e, func(part plan.Expr) bool {
			_, path, ok := plan.PathOf(part)
			return ok && strings.HasPrefix(path.String(), "['k']")
		}) {
			t.Errorf("case %d has no path to the key: %s", i, plan.FormatExpr(e))
		}
	}
}
