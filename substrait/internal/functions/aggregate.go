package functions

import (
	"cmp"
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/internal/function/aggregate"
	"flightd/internal/function/kernel"
	"flightd/internal/function/standard"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Measurer adds one of the engine's aggregate or window functions to a node, and
// returns its column.
type Measurer func(name string, args ...plan.Expr) (plan.Expr, error)

// Aggregate returns an aggregate function's value in terms of measures.
func Aggregate(c *Call, measure Measurer) (plan.Expr, error) {
	return c.ofRows(measure, "aggregate function", aggregateFunctions)
}

// Window is Aggregate for a function over a window.
func Window(c *Call, measure Measurer) (plan.Expr, error) {
	return c.ofRows(measure, "window function", aggregateFunctions, windowFunctions)
}

func (c *Call) ofRows(measure Measurer, what string, tables ...table) (plan.Expr, error) {
	c.measure = measure
	if err := c.applyPhase(); err != nil {
		return nil, err
	}
	if c.Ours {
		return c.build(engine(c.Name, 0, many))
	}
	if d, found := find(c.Name, append([]table{aggregateHabits[c.Producer]}, tables...)); found {
		return c.build(d)
	}
	if c.Producer == DuckDB && aggregate.Exists(c.Name) {
		return c.build(engine(c.Name, 0, many))
	}
	return nil, c.unknown(what, tables)
}

// mergers has the functions whose intermediate value is their result so far, and
// for each the function that merges such values.
var mergers = map[string]string{
	"count": "sum0", "sum": "sum", "sum0": "sum0", "product": "product", "min": "min", "max": "max",
	"bool_and": "bool_and", "bool_or": "bool_or", "any_value": "any_value",
}

// applyPhase takes an unspecified phase for a complete one, as its producers do.
func (c *Call) applyPhase() error {
	merger, decomposable := mergers[c.Name]
	switch {
	case c.Phase == pb.AggregationPhase_AGGREGATION_PHASE_UNSPECIFIED || c.Phase == pb.AggregationPhase_AGGREGATION_PHASE_INITIAL_TO_RESULT:
	case !decomposable || c.Ours:
		return fault.Unsupportedf("%s in %s", c.Name, c.Phase)
	case c.Phase != pb.AggregationPhase_AGGREGATION_PHASE_INITIAL_TO_INTERMEDIATE:
		c.Name = merger
	}
	return nil
}

func (c *Call) measured(name string, args ...plan.Expr) plan.Expr {
	return c.keep(func() (plan.Expr, error) { return c.measure(name, args...) })
}

// engine defines a function that means what one of the engine's does.
func engine(name string, least, most int) definition {
	return takes(least, most, func(c *Call) plan.Expr { return c.measured(name, c.Args...) })
}

var aggregateFunctions = table{
	"count": takes(0, 1, count), "approx_count_distinct": engine("approx_count_distinct", 1, 1),
	"sum": takes(1, 1, sum), "avg": takes(1, 1, average), "product": takes(1, 1, product),
	"sum0": takes(1, 1, func(c *Call) plan.Expr { return c.orElse(sum(c), 0) }),
	"min":  engine("min", 1, 1), "max": engine("max", 1, 1), "mode": engine("mode", 1, 1),
	"bool_and": engine("bool_and", 1, 1), "bool_or": engine("bool_or", 1, 1),
	"any_value": takes(1, 1, anyValue), "string_agg": engine("string_agg", 1, 2),
	"std_dev": spread("stddev"), "variance": spread("var"),
	"corr":   takes(2, 2, func(c *Call) plan.Expr { return c.statistic("corr") }),
	"median": takes(1, 1, median), "quantile": takes(2, 2, quantile),
}

var windowFunctions = table{
	"row_number": engine("row_number", 0, 0), "rank": engine("rank", 0, 0), "dense_rank": engine("dense_rank", 0, 0),
	"percent_rank": engine("percent_rank", 0, 0), "cume_dist": engine("cume_dist", 0, 0), "ntile": engine("ntile", 1, 1),
	"first_value": engine("first_value", 1, 1), "last_value": engine("last_value", 1, 1),
	"lead": engine("lead", 1, 3), "lag": engine("lag", 1, 3), "nth_value": takes(2, 2, nthValue),
}

func count(c *Call) plan.Expr {
	c.option("overflow", raise, saturate, silent) // no table has that many rows
	if _, neverNull := constantOf(c.arg(0, null)); neverNull && !c.Distinct {
		return c.measured("count")
	}
	return c.measured("count", c.Args...)
}

func (c *Call) orElse(value plan.Expr, n int) plan.Expr {
	return c.Kernel(plan.FuncCoalesce, value, c.Cast(small(n), value.Type()))
}

// sum saturates for SILENT too, which leaves the result open.
func sum(c *Call) plan.Expr {
	x, result := c.Args[0], vector.Int64
	if x.Type().IsUnsigned() {
		result = vector.Uint64
	}
	if !x.Type().IsInteger() {
		if x.Type().IsFloat() {
			c.option("overflow", raise, saturate, silent)
		} else {
			c.option("overflow", raise)
		}
		return c.measured("sum", x)
	}
	if c.Declared != nil && c.Declared.IsNumber() {
		result = c.Declared
	}
	overflow := c.option("overflow", raise, saturate, silent)
	if overflow != raise || !result.IsInteger() && x.Type().Width() == vector.Int64.Width() {
		x = c.asDecimal(x)
	}
	total := c.measured("sum", x)
	if overflow != raise && result.IsInteger() && c.Err == nil {
		bounds := kernel.BoundsOf(result)
		limit := func(n vector.Int128) plan.Expr { return plan.Constant(vector.DecimalValue(total.Type(), n)) }
		total = c.unlessNull(c.SQL("least", c.SQL("greatest", total, limit(bounds.Min)), limit(bounds.Max)), total)
	}
	return c.Cast(total, result)
}

// average is exact for exact numbers: a decimal is rounded to its declared
// scale, and an integer truncated.
func average(c *Call) plan.Expr {
	c.option("overflow", raise)
	x := c.Args[0]
	if !isExact(x.Type()) || c.declaresFloat() {
		return c.likeFloats(c.measured("avg", x))
	}
	total, n := c.measured("sum", c.asDecimal(x)), c.asDecimal(c.measured("count", x))
	if x.Type().IsInteger() && c.result(vector.KindDecimal, nil) == nil {
		return c.Cast(c.Kernel("divide", total, n), cmp.Or(c.Declared, x.Type()))
	}
	return c.decimalKernel("divide", total, n, c.result(vector.KindDecimal, total.Type()), false)
}

// likeFloats returns a DOUBLE as a FLOAT if all values are FLOATs.
func (c *Call) likeFloats(result plan.Expr) plan.Expr {
	if c.Declared == nil && c.all(vector.Float32.Equal) {
		return c.Cast(result, vector.Float32)
	}
	return result
}

func product(c *Call) plan.Expr {
	c.option("overflow", raise)
	c.nearestFloat()
	if x := c.Args[0]; x.Type().IsInteger() && !c.declaresFloat() {
		// The engine's product is a DOUBLE, which is not exact.
		return c.Cast(c.Kernel(standard.ListProduct, c.measured("list", c.Cast(x, vector.Int64))), cmp.Or(c.Declared, x.Type()))
	}
	return c.orElse(c.statistic("product"), 1)
}

func (c *Call) statistic(name string) plan.Expr {
	c.nearestFloat()
	return c.likeFloats(c.measured(name, c.Args...))
}

func spread(name string) definition {
	return takes(1, 1, func(c *Call) plan.Expr {
		if c.option("distribution", "SAMPLE", "POPULATION") == "POPULATION" {
			return c.statistic(name + "_pop")
		}
		return c.statistic(name + "_samp")
	})
}

func anyValue(c *Call) plan.Expr {
	if c.option("ignore_nulls", "TRUE", "FALSE") == "TRUE" {
		return c.measured("any_value", c.Args[0])
	}
	return c.measured("first", c.Args[0])
}

func median(c *Call) plan.Expr {
	c.option("precision", "EXACT", "APPROXIMATE")
	x := c.Args[0]
	if !x.Type().IsInteger() || c.declaresFloat() {
		c.nearestFloat()
		return c.measured("median", x)
	}
	// With one more digit, the middle of two integers is exact.
	middle := c.measured("median", c.Cast(x, vector.DecimalOf(vector.MaxPrecision-1, 1)))
	return c.Cast(c.Kernel(standard.Round, middle, small(0), text(c.option("rounding", standard.RoundingModes...))), x.Type())
}

// maxQuantiles bounds the list that quantile returns.
const maxQuantiles = 100_000

// quantile takes the values in ascending order, whatever the call's sorts.
func quantile(c *Call) plan.Expr {
	boundaries, x := c.enum("boundaries"), c.Args[1]
	c.option("precision", "EXACT", "APPROXIMATE")
	c.nearestFloat()
	bins, ok := constantOf(c.Args[0])
	switch {
	case !ok || !bins.Type.IsInteger() || bins.Int < 1 || bins.Int > maxQuantiles:
		return c.fail(fault.Unsupportedf("a number of bins that is not a constant from 1 to %d", maxQuantiles))
	case !slices.Contains([]string{"NEITHER", "MINIMUM", "MAXIMUM", "BOTH"}, boundaries):
		return c.fail(fault.Invalidf("there are no boundaries %s", boundaries))
	case c.Descending:
		return c.fail(fault.Unsupportedf("a descending order"))
	}
	fractions := vector.Value{Type: vector.ListOf(vector.Float64)}
	for i := range bins.Int + 1 {
		if boundaries == "BOTH" || (i > 0 || boundaries == "MINIMUM") && (i < bins.Int || boundaries == "MAXIMUM") {
			fractions.Items = append(fractions.Items, vector.DoubleValue(float64(i)/float64(bins.Int)))
		}
	}
	list := vector.ListOf(x.Type())
	values := plan.Expr(plan.Constant(vector.Value{Type: list}))
	if len(fractions.Items) > 0 {
		values = c.Cast(c.measured("quantile_cont", x, plan.Constant(fractions)), c.result(vector.KindList, list))
	}
	return c.when(c.measured("bool_or", plan.Predicate(plan.FuncIsNull, x)), null, values)
}

func nthValue(c *Call) plan.Expr {
	position := c.Args[1]
	if c.option("on_domain_error", "NAN", raise) == raise {
		position = c.when(c.Kernel(plan.FuncGreater, position, small(0)), position, c.Kernel("error", text("nth_value needs a positive offset")))
	}
	return c.measured("nth_value", c.Args[0], position)
}
