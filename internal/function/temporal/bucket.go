package temporal

import (
	"time"

	"flightd/internal/fault"
	"flightd/internal/function/calendar"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

const funcBucket = "time_bucket"

func init() {
	registry.Define(funcBucket, fn(nil, interval, timestamp, timestamp).Refined(bucketSignature).Runs(prepareBucket).Optional(1)...)
	registry.Define(funcBucket,
		fn(vector.TimestampTZ, interval, vector.TimestampTZ, varchar).MayFail().Runs(kernel.With(bucketInZone)),
		fn(nil, interval, timestamp, interval).Means(registry.Macro(bucketWithOffset)),
		fn(date, interval, date).Means(registry.Macro(bucketOfDate)),
		fn(date, interval, date, date).Means(registry.Macro(bucketOfDate)),
		fn(date, interval, date, interval).Means(registry.Macro(bucketOfDate)))
	registry.Define("date_bin", fn(nil, interval, timestamp, timestamp).Means(registry.Macro(dateBin)).Optional(1)...)
}

// dateBin is PostgreSQL's name for time_bucket. Its buckets start from 1970.
func dateBin(b *registry.Builder, args []plan.Expr) plan.Expr {
	if len(args) == 2 {
		args = append(args, plan.Constant(vector.IntValue(vector.TimestampOf(vector.Micro, args[1].Type().Zoned), 0)))
	}
	return b.Call(funcBucket, args...)
}

func bucketWithOffset(b *registry.Builder, args []plan.Expr) plan.Expr {
	return b.Call("add", b.Call(funcBucket, args[0], b.Call("subtract", args[1], args[2])), args[2])
}

func bucketOfDate(b *registry.Builder, args []plan.Expr) plan.Expr {
	args[1] = b.Cast(args[1], vector.Timestamp)
	return b.Cast(b.Call(funcBucket, args...), date)
}

func bucketSignature(s *registry.Signature) error {
	zoned := s.Params[1].Zoned || len(s.Args) > 2 && s.Params[2].Zoned
	s.Result, s.Params[1] = vector.TimestampOf(vector.Micro, zoned), vector.TimestampOf(s.Params[1].Unit, zoned)
	if len(s.Args) > 2 {
		s.Params[2] = s.Result
	}
	width, known := s.Literal(0)
	s.Fallible = !known || width.Type.Kind != vector.KindInterval || checkWidth(width.Interval) != nil
	return nil
}

func checkWidth(width vector.Interval) error {
	length, fits := width.Length().Int64()
	if width.Months != 0 && (width.Days != 0 || width.Micros != 0) || length <= 0 || !fits {
		return fault.Invalidf("the width of a time bucket must be positive, and either months or days and time, not %s",
			vector.Value{Type: interval, Interval: width})
	}
	return nil
}

// defaultOrigin is 2000-01-01 for months, and else the Monday after it.
func defaultOrigin(width vector.Interval) int64 {
	return calendar.Days(2000, 1, 3-2*kernel.Bit(width.Months != 0)) * vector.MicrosPerDay
}

// bucket rounds instants down in UTC. Months start on the first, whatever the origin's day.
func bucket(results, instants []int64, width vector.Interval, origin int64) error {
	if err := checkWidth(width); err != nil {
		return err
	}
	if width.Months == 0 {
		floorTo(results, instants, int64(width.Length().Lo), origin)
	} else {
		first := calendar.Months(calendar.FloorDiv(origin, vector.MicrosPerDay))
		for i, instant := range instants {
			months := calendar.Months(calendar.FloorDiv(instant, vector.MicrosPerDay))
			results[i] = calendar.MonthStart(months-calendar.FloorMod(months-first, int64(width.Months))) * vector.MicrosPerDay
		}
	}
	keepInfinite(results, instants)
	return nil
}

func prepareBucket(site *kernel.Site) (kernel.Func, error) {
	var scratch []int64
	uniform := site.Constants[0] != nil && (len(site.Constants) == 2 || site.Constants[2] != nil)
	return func(args []*vector.Vector, out *vector.Vector) error {
		instants, results, step := floorMicros(args[1], &scratch), vector.Values[int64](out), 1
		if uniform {
			step = out.Len
		}
		for i := 0; i < out.Len; i += step {
			width := vector.Values[vector.Interval](args[0])[i]
			origin := defaultOrigin(width)
			if len(args) > 2 {
				origin = vector.Values[int64](args[2])[i]
			}
			if err := bucket(results[i:i+step], instants[i:i+step], width, origin); err != nil {
				return err
			}
			for row := i; !calendar.IsFinite(origin) && row < i+step; row++ {
				out.SetNull(row)
			}
		}
		return nil
	}, nil
}

// bucketInZone counts days and months on the zone's clock, and time as it passes.
func bucketInZone(zone *zoneClock) kernel.Prepare {
	utc := calendar.NewClock(vector.Micro, time.UTC)
	return kernel.Scalars(func(r *row) int64 {
		width, clock := r.Interval(0), zone.of(r, 2, vector.Micro)
		origin := defaultOrigin(width)
		if width.Micros != 0 {
			origin, clock = clock.Instant(origin), utc
		}
		var result [1]int64
		r.Check(bucket(result[:], []int64{clock.Wall(r.Int(1))}, width, origin))
		return clock.Instant(result[0])
	})
}
