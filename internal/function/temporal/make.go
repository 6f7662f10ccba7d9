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
	defineIntervalMakers()
	defineEpochs()
	registry.Define("make_date",
		fn(date, bigint, bigint, bigint).MayFail().Runs(kernel.Scalars(func(r *row) int32 { return int32(makeDate(r)) })),
		fn(date, vector.Int32).Runs(kernel.Scalars(func(r *row) int32 { return int32(r.Int(0)) })),
		fn(date, registry.AnyStruct).Means(registry.Macro(func(b *registry.Builder, args []plan.Expr) plan.Expr {
			field := func(name string) plan.Expr { return b.Call("struct_extract", args[0], registry.Text(name)) }
			return b.Call("make_date", field("year"), field("month"), field("day"))
		})))
	registry.Define("make_time", fn(vector.Time, bigint, bigint, double).MayFail().Runs(kernel.Scalars(func(r *row) int64 { return makeTime(r, 0) })))
	fields := []*vector.Type{bigint, bigint, bigint, bigint, bigint, double, varchar}
	registry.Define("make_timestamp", fn(vector.Timestamp, fields[:6]...).MayFail().Runs(kernel.Scalars(func(r *row) int64 {
		count, ok := calendar.MulAdd(makeDate(r), vector.MicrosPerDay, makeTime(r, 3))
		return checked(r, count, ok)
	})))
	registry.Define("make_timestamptz", fn(vector.TimestampTZ, fields...).Means(registry.Macro(func(b *registry.Builder, args []plan.Expr) plan.Expr {
		wall := b.Call("make_timestamp", args[:6]...)
		if len(args) == 6 {
			return b.Cast(wall, vector.TimestampTZ)
		}
		return b.Call("timezone", args[6], wall)
	})).Optional(1)...)
}

func makeDate(r *row) int64 {
	days, ok := calendar.Date(r.Int(0), r.Int(1), r.Int(2))
	return checked(r, days, ok)
}

func makeTime(r *row, first int) int64 {
	hour, minute, second := r.Int(first), r.Int(first+1), r.Float(first+2)
	micros := hour*calendar.MicrosPerHour + minute*calendar.MicrosPerMinute + int64(math.Round(second*calendar.MicrosPerSecond))
	return checked(r, micros, uint64(hour) <= 24 && uint64(minute) < 60 && second >= 0 && second < 61 && micros <= vector.MicrosPerDay)
}

func defineIntervalMakers() {
	plurals := []string{"millennia", "centuries", "decades", "years", "quarters", "months", "weeks", "days", "hours", "minutes", "seconds", "milliseconds", "microseconds"}
	for _, plural := range plurals {
		unit, _ := calendar.FindPart(plural)
		maker := fn(interval, bigint).Runs(kernel.Scalars(func(r *row) vector.Interval {
			return combine(r, vector.Interval{}, unit.Length(), r.Int(0))
		}))
		if unit == calendar.Second || unit == calendar.Millisecond {
			maker = fn(interval, double).Runs(kernel.Scalars(func(r *row) vector.Interval {
				return vector.Interval{Micros: toMicros(r, unit.Length().Micros)}
			}))
		}
		registry.Define("to_"+plural, maker.MayFail())
	}
}

func toMicros(r *row, perUnit int64) int64 {
	micros := math.RoundToEven(r.Float(0) * float64(perUnit))
	return checked(r, int64(micros), math.Abs(micros) < math.MaxInt64)
}

func defineEpochs() {
	fromSeconds := kernel.Scalars(func(r *row) int64 { return toMicros(r, calendar.MicrosPerSecond) })
	registry.Define("to_timestamp", fn(vector.TimestampTZ, double).MayFail().Runs(fromSeconds))
	registry.Define("from_unixtime", fn(vector.Timestamp, double).MayFail().Runs(fromSeconds))
	same := kernel.Stateless(func(args []*vector.Vector, out *vector.Vector) error {
		out.Data = args[0].Data
		return nil
	})
	registry.Define("make_timestamp", fn(vector.Timestamp, bigint).RunsBlind(same))
	registry.Define("make_timestamptz", fn(vector.TimestampTZ, bigint).RunsBlind(same))
	registry.Define("make_timestamp_ns", fn(vector.TimestampOf(vector.Nano, false), bigint).RunsBlind(same))
	registry.Define("make_timestamp_ms", fn(vector.Timestamp, bigint).MayFail().Runs(kernel.Scalars(func(r *row) int64 {
		count, ok := calendar.MulAdd(r.Int(0), 1000, 0)
		return checked(r, count, ok)
	})))
	for name, unit := range map[string]vector.Unit{"epoch_ms": vector.Milli, "epoch_us": vector.Micro, "epoch_ns": vector.Nano} {
		since := prepareEpoch(unit)
		registry.Define(name,
			fn(bigint, timestamp).Runs(since).Refined(func(s *registry.Signature) error {
				s.Fallible = unit > s.Params[0].Unit
				return nil
			}),
			fn(bigint, vector.Time).Runs(since), fn(bigint, interval).MayFail().Runs(since))
	}
	registry.Alias("epoch_ms", "make_timestamp_ms")
}

// prepareEpoch counts units since 1970, since midnight, or in an interval.
func prepareEpoch(unit vector.Unit) kernel.Prepare {
	return func(site *kernel.Site) (kernel.Func, error) {
		from, isInterval := max(site.Type(0).Unit, vector.Micro), site.Type(0).Kind == vector.KindInterval
		factor := (max(from, unit) - min(from, unit)).PerSecond()
		return kernel.Scalars(func(r *row) int64 {
			count, ok := int64(0), true
			if isInterval {
				count, ok = r.Interval(0).Length().Int64()
			} else if count = r.Int(0); !calendar.IsFinite(count) {
				r.SetNull()
				return 0
			}
			if unit < from {
				if site.Type(0).Kind == vector.KindTime {
					return count / factor
				}
				return checked(r, calendar.RoundDiv(count, factor), ok)
			}
			count, fits := calendar.MulAdd(count, factor, 0)
			return checked(r, count, ok && fits)
		})(site)
	}
}
