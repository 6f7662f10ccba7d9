package temporal

import (
	"math"

	"flightd/internal/function/calendar"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func init() {
	// Moving a timestamp comes first: it is how ? + INTERVAL, INTERVAL + ? and TIMESTAMP - ? are read.
	registry.Define("add", swapped("add", interval, timestamp))
	for name, sign := range map[string]int64{"add": 1, "subtract": -1} {
		registry.Define(name,
			fn(date, date, bigint).MayFail().Runs(kernel.Scalars(func(r *row) int32 { return addDays(r, sign) })),
			fn(nil, timestamp, interval).MayFail().Runs(prepareShift(sign)),
			fn(vector.Time, vector.Time, interval).Runs(kernel.Scalars(func(r *row) int64 {
				return calendar.FloorMod(r.Int(0)+sign*(r.Interval(1).Micros%vector.MicrosPerDay), vector.MicrosPerDay)
			})),
			fn(interval, interval, interval).MayFail().Runs(kernel.Scalars(func(r *row) vector.Interval {
				return combine(r, r.Interval(0), r.Interval(1), sign)
			})))
	}
	registry.Define("add",
		fn(vector.Timestamp, date, vector.Time).MayFail().Runs(kernel.Scalars(dateAndTime)),
		swapped("add", bigint, date), swapped("add", interval, vector.Time), swapped("add", vector.Time, date))
	registry.Alias("date_add", "add")
	registry.Define("subtract",
		fn(bigint, date, date).Runs(kernel.Scalars(func(r *row) int64 { return r.Int(0) - r.Int(1) })),
		fn(interval, timestamp, timestamp).MayFail().Refined(alikeInMicros).Runs(onClock(0, timeBetween)))
	registry.DefineKernel("negate", fn(interval, interval).MayFail().Runs(kernel.Scalars(func(r *row) vector.Interval {
		return combine(r, vector.Interval{}, r.Interval(0), -1)
	})))
	registry.Define("multiply",
		fn(interval, interval, bigint).MayFail().Runs(kernel.Scalars(func(r *row) vector.Interval {
			return combine(r, vector.Interval{}, r.Interval(0), r.Int(1))
		})),
		fn(interval, interval, double).MayFail().Runs(scaling(func(x, factor float64) float64 { return x * factor })),
		swapped("multiply", bigint, interval), swapped("multiply", double, interval))
	registry.DefineKernel("fraction", fn(interval, interval, double).MayFail().Runs(scaling(func(x, divisor float64) float64 { return x / divisor })))
	registry.Define("normalized_interval", fn(interval, interval).MayFail().Runs(kernel.Scalars(normalize)))
}

func swapped(name string, a, b *vector.Type) registry.Overload {
	return fn(nil, a, b).Means(func(args []plan.Expr) (plan.Expr, error) { return registry.Bind(name, args[1], args[0]) })
}

// alikeInMicros gives the last two timestamps one type.
func alikeInMicros(s *registry.Signature) error {
	pair := s.Params[len(s.Params)-2:]
	t := vector.TimestampOf(vector.Micro, pair[0].Zoned || pair[1].Zoned)
	pair[0], pair[1] = t, t
	return nil
}

func addDays(r *row, sign int64) int32 {
	days := r.Int(0)
	if !calendar.IsFiniteDate(days) {
		return int32(days)
	}
	days, ok := calendar.MulAdd(r.Int(1), sign, days)
	return checked(r, int32(days), ok && calendar.IsFiniteDate(days))
}

func dateAndTime(r *row) int64 {
	if !calendar.IsFiniteDate(r.Int(0)) {
		return calendar.Infinity(r.Int(0))
	}
	count, ok := calendar.MulAdd(r.Int(0), vector.MicrosPerDay, r.Int(1))
	return checked(r, count, ok)
}

func prepareShift(sign int64) kernel.Prepare {
	return func(site *kernel.Site) (kernel.Func, error) {
		clock := clockOf(site, 0)
		return func(args []*vector.Vector, out *vector.Vector) error {
			steps, results := vector.Values[vector.Interval](args[1]), vector.Values[int64](out)
			for i, instant := range vector.Values[int64](args[0]) {
				by, ok := steps[i], true
				if sign < 0 {
					by = vector.Interval{Months: -by.Months, Days: -by.Days, Micros: -by.Micros}
				}
				if sign < 0 && site.Type(0).Zoned { // undo the steps of an addition in reverse
					instant, ok = clock.Add(instant, vector.Interval{Micros: by.Micros})
					by.Micros = 0
				}
				result, fits := clock.Add(instant, by)
				if results[i] = result; !ok || !fits {
					return site.RangeError(args, i)
				}
			}
			return nil
		}, nil
	}
}

// combine returns a plus factor times b.
func combine(r *row, a, b vector.Interval, factor int64) vector.Interval {
	months, monthsFit := calendar.MulAdd(int64(b.Months), factor, int64(a.Months))
	days, daysFit := calendar.MulAdd(int64(b.Days), factor, int64(a.Days))
	micros, _ := vector.Mul64(b.Micros, factor).Add(vector.Int128From(a.Micros))
	sum, ok := calendar.MakeInterval(months, days, micros)
	return checked(r, sum, ok && monthsFit && daysFit)
}

// scaling spills the fraction of months into days, and that of days into the time.
func scaling(scale func(x, by float64) float64) kernel.Prepare {
	toMillionths := func(x float64) float64 { return math.RoundToEven(x*1e6) / 1e6 }
	return kernel.Scalars(func(r *row) vector.Interval {
		x, by := r.Interval(0), r.Float(1)
		months, monthsOver := math.Modf(scale(float64(x.Months), by))
		days, daysOver := math.Modf(scale(float64(x.Days), by))
		spilledDays, spilledOver := math.Modf(toMillionths(monthsOver * calendar.DaysPerMonth))
		seconds := toMillionths((daysOver + spilledOver) * calendar.SecondsPerDay)
		wholeDays := math.Trunc(seconds / calendar.SecondsPerDay)
		days, seconds = days+spilledDays+wholeDays, seconds-wholeDays*calendar.SecondsPerDay
		micros := math.RoundToEven(scale(float64(x.Micros), by) + seconds*calendar.MicrosPerSecond)
		return checked(r, vector.Interval{Months: int32(months), Days: int32(days), Micros: int64(micros)},
			max(math.Abs(months), math.Abs(days)) <= math.MaxInt32 && math.Abs(micros) < math.MaxInt64)
	})
}

func normalize(r *row) vector.Interval {
	x := r.Interval(0)
	days := int64(x.Days) + calendar.FloorDiv(x.Micros, vector.MicrosPerDay)
	normal, ok := calendar.MakeInterval(int64(x.Months)+calendar.FloorDiv(days, calendar.DaysPerMonth),
		calendar.FloorMod(days, calendar.DaysPerMonth), vector.Int128From(calendar.FloorMod(x.Micros, vector.MicrosPerDay)))
	return checked(r, normal, ok)
}

// timeBetween is whole days on the clock, and the time that remains.
func timeBetween(clock *calendar.Clock) kernel.Prepare {
	return kernel.Scalars(func(r *row) vector.Interval {
		end, start := r.Int(0), r.Int(1)
		if _, ok := calendar.MulAdd(start, -1, end); !ok || !calendar.IsFinite(start) || !calendar.IsFinite(end) {
			return checked(r, vector.Interval{}, false)
		}
		sign := int64(1)
		if start > end {
			start, end, sign = end, start, -1
		}
		days := wholeUnits(clock, start, end, calendar.Day)
		reached, _ := clock.Add(start, vector.Interval{Days: int32(days)})
		return vector.Interval{Days: int32(sign * days), Micros: sign * (end - reached)}
	})
}
