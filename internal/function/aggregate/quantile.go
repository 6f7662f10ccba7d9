package aggregate

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func init() {
	define("median", definition{bind: bindMedian, states: ofValues(quantiles)})
	define("quantile_cont percentile_cont", definition{bind: bindQuantile(true), states: ofValues(quantiles)})
	define("quantile_disc quantile percentile_disc approx_quantile", definition{bind: bindQuantile(false), states: ofValues(quantiles)})
	define("mad", definition{bind: bindDeviation, states: ofValues(medianDeviation)})
}

func interpolates(t *vector.Type) bool {
	return t.IsNumber() || t.Kind >= vector.KindDate && t.Kind <= vector.KindInterval
}

// bindContinuous casts to a type that has values between any two.
func bindContinuous(arg *plan.Expr) error {
	switch t := (*arg).Type(); {
	case t.IsInteger() || t.Kind == vector.KindNull:
		return cast(arg, vector.Float64)
	case t.Kind == vector.KindDate:
		return cast(arg, vector.Timestamp)
	}
	return nil
}

func bindMedian(args []plan.Expr) (*vector.Type, error) {
	if len(args) != 1 {
		return nil, errNoOverload
	}
	if err := bindContinuous(&args[0]); err != nil {
		return nil, err
	}
	return args[0].Type(), nil
}

func bindDeviation(args []plan.Expr) (*vector.Type, error) {
	t, err := bindMedian(args)
	if err == nil && !t.IsNumber() {
		return nil, errNoOverload
	}
	return t, err
}

func bindQuantile(continuous bool) binder {
	return func(args []plan.Expr) (*vector.Type, error) {
		if len(args) != 2 {
			return nil, errNoOverload
		}
		if continuous {
			if err := bindContinuous(&args[0]); err != nil || !interpolates(args[0].Type()) {
				return nil, cmp.Or(err, errNoOverload)
			}
		}
		result, fractionType := args[0].Type(), vector.Float64
		if args[1].Type().Kind == vector.KindList {
			result, fractionType = vector.ListOf(result), vector.ListOf(fractionType)
		}
		fractions, err := constant(&args[1], fractionType, "a quantile's fraction")
		if err != nil || fractions.Null {
			return result, err
		}
		for _, fraction := range itemsOf(fractions) {
			if fraction.Null || !(math.Abs(fraction.Float) <= 1) {
				return nil, fault.Invalidf("a quantile's fraction must be between -1 and 1, not %s", fraction)
			}
		}
		return result, nil
	}
}

// itemsOf returns the elements of a list, and else the value itself.
func itemsOf(value vector.Value) []vector.Value {
	if value.Type.Kind == vector.KindList {
		return value.Items
	}
	return []vector.Value{value}
}

// Ranked is Len values that are not NULL. Nth returns one by its rank from 0, ascending.
type Ranked struct {
	Len int
	Nth func(rank int) vector.Value
}

// Quantiles returns a measure as a function of one or more ranked values, or
// nil if it is no quantile. A window uses it to slide over its frames.
func Quantiles(m plan.Measure) func(Ranked) vector.Value {
	if m.Name != "median" && m.Name != "quantile_cont" && m.Name != "quantile_disc" {
		return nil
	}
	continuous, fractions := m.Name != "quantile_disc" && interpolates(m.Args[0].Type()), vector.DoubleValue(0.5)
	if len(m.Args) > 1 {
		fractions = constantArg(m, 1)
	}
	return func(values Ranked) vector.Value {
		if fractions.Type.Kind != vector.KindList {
			return quantile(values, fractions.Float, continuous)
		}
		list := vector.Value{Type: m.Column.Type()}
		for _, fraction := range fractions.Items {
			list.Items = append(list.Items, quantile(values, fraction.Float, continuous))
		}
		return list
	}
}

func quantiles(m plan.Measure) finisher {
	result := Quantiles(m)
	return func(into *vector.Vector, columns []*vector.Vector, rows []int32) error {
		into.AppendValue(result(rank(columns[0], rows)))
		return nil
	}
}

// rank finds values by selection, which reorders rows.
func rank(values *vector.Vector, rows []int32) Ranked {
	compare := Comparer(values)
	return Ranked{len(rows), func(rank int) vector.Value { return values.Value(int(selectRow(rows, rank, compare))) }}
}

// quantile counts from the greatest value if fraction is negative.
func quantile(values Ranked, fraction float64, continuous bool) vector.Value {
	nth, n := values.Nth, float64(values.Len)
	if math.Signbit(fraction) {
		nth, fraction = func(rank int) vector.Value { return values.Nth(values.Len - 1 - rank) }, -fraction
	}
	if !continuous {
		// The fraction was written in decimal: 0.3 of 10 rows is 3, not a little more.
		return nth(max(1, int(math.Ceil(n*fraction*(1-1e-15)))) - 1)
	}
	position, part := math.Modf((n - 1) * fraction)
	if part == 0 {
		return nth(int(position))
	}
	return between(nth(int(position)), nth(int(position)+1), part)
}

// between returns the value that lies part of the way from low to high.
func between(low, high vector.Value, part float64) vector.Value {
	switch t := low.Type; {
	case t.IsFloat():
		low.Float = low.Float*(1-part) + high.Float*part
	case t.Kind == vector.KindInterval:
		micros := math.Round(low.Interval.Length().Float64()*(1-part) + high.Interval.Length().Float64()*part)
		days := math.Trunc(micros / vector.MicrosPerDay)
		low.Interval = vector.Interval{Days: int32(days), Micros: int64(micros - days*vector.MicrosPerDay)}
	case t.Kind == vector.KindDecimal:
		const steps = 1e15
		distance, _ := high.Unscaled().Sub(low.Unscaled())
		whole, rest := distance.QuoRem(vector.Int128From(steps))
		whole, _ = whole.Mul(vector.Int128From(int64(math.Round(part * steps))))
		point, _ := low.Unscaled().Add(whole)
		point, _ = point.Add(vector.Int128From(int64(rest.Float64() * part)))
		return vector.DecimalValue(t, point)
	default:
		low.Int += int64(math.Round((float64(high.Int) - float64(low.Int)) * part))
	}
	return low
}

func medianDeviation(plan.Measure) finisher {
	deviations := &vector.Vector{}
	return func(into *vector.Vector, columns []*vector.Vector, rows []int32) error {
		median := quantile(rank(columns[0], rows), 0.5, true)
		deviations.Reset(into.Type, 0)
		for i, row := range rows {
			value := columns[0].Value(int(row))
			if value.Float = math.Abs(value.Float - median.Float); value.Type.Kind == vector.KindDecimal {
				distance, _ := value.Unscaled().Sub(median.Unscaled())
				value = vector.DecimalValue(value.Type, distance.Abs())
			}
			deviations.AppendValue(value)
			rows[i] = int32(i)
		}
		into.AppendValue(quantile(rank(deviations, rows), 0.5, true))
		return nil
	}
}

// Comparer orders those rows of a flat vector that are not NULL.
func Comparer(v *vector.Vector) func(a, b int32) int {
	switch v.Type.Layout() {
	case vector.LayoutInt64:
		values := vector.Values[int64](v)
		return func(a, b int32) int { return cmp.Compare(values[a], values[b]) }
	case vector.LayoutFloat64:
		values := vector.Values[float64](v)
		return func(a, b int32) int { return vector.CompareFloats(values[a], values[b]) }
	}
	return func(a, b int32) int { return vector.Compare(v, int(a), v, int(b)) }
}

// selectRow returns rows[k] as it would be after sorting. It takes linear
// time, and falls back on sorting if its pivots are poor.
func selectRow(rows []int32, k int, compare func(a, b int32) int) int32 {
	for tries := 2 * bits.Len(uint(len(rows))); len(rows) > 12 && tries > 0; tries-- {
		pivot, i, j := rows[len(rows)/2], 0, len(rows)-1
		for i <= j {
			for compare(rows[i], pivot) < 0 {
				i++
			}
			for compare(rows[j], pivot) > 0 {
				j--
			}
			if i <= j {
				rows[i], rows[j] = rows[j], rows[i]
				i, j = i+1, j-1
			}
		}
		if k < i {
			rows = rows[:i]
		} else {
			rows, k = rows[i:], k-i
		}
	}
	slices.SortFunc(rows, compare)
	return rows[k]
}
