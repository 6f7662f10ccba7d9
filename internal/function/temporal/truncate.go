package temporal

import (
	"time"

	"flightd/internal/function/calendar"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

func init() {
	signature := func(s *registry.Signature) error {
		if s.Result == nil {
			s.Result = vector.TimestampOf(vector.Micro, s.Params[1].Zoned)
		}
		return partSignature(s, func(part calendar.Part) bool { return unitOf(part) != calendar.Parts })
	}
	registry.Define("date_trunc datetrunc",
		fn(nil, varchar, timestamp).Refined(signature).Runs(byPart(prepareTruncate)),
		fn(interval, varchar, interval).Refined(signature).Runs(byPart(prepareTruncateInterval)))
}

// unitOf returns the unit in which a part counts, or Parts if it has none.
func unitOf(part calendar.Part) calendar.Part {
	switch part {
	case calendar.DayOfWeek, calendar.ISODayOfWeek, calendar.DayOfYear, calendar.Julian:
		return calendar.Day
	case calendar.YearWeek:
		return calendar.Week
	case calendar.Epoch:
		return calendar.Second
	case calendar.Nanosecond, calendar.Era, calendar.Timezone, calendar.TimezoneHour, calendar.TimezoneMinute:
		return calendar.Parts
	}
	return part
}

func startOfYears(years int64) func(int64) int64 {
	return func(days int64) int64 { return calendar.Days(yearOf(days)/years*years, 1, 1) }
}

var startTables = dayTables([calendar.Parts]func(days int64) int64{
	calendar.Millennium: startOfYears(1000),
	calendar.Century:    startOfYears(100),
	calendar.Decade:     startOfYears(10),
	calendar.Year:       startOfYears(1),
	calendar.ISOYear:    func(days int64) int64 { return calendar.ISOYearStart(ofDate[calendar.ISOYear](days)) },
	calendar.Quarter:    func(days int64) int64 { return calendar.MonthStart(calendar.FloorDiv(calendar.Months(days), 3) * 3) },
	calendar.Month:      func(days int64) int64 { return calendar.MonthStart(calendar.Months(days)) },
	calendar.Week:       func(days int64) int64 { return days - calendar.Weekday(days) },
})

// floorMicros returns timestamps in microseconds, in scratch if they are finer.
func floorMicros(v *vector.Vector, scratch *[]int64) []int64 {
	counts := vector.Values[int64](v)
	if v.Type.Unit != vector.Nano {
		return counts
	}
	*scratch = vector.Resized(*scratch, len(counts))
	micros := *scratch
	for i, count := range counts {
		if micros[i] = count; calendar.IsFinite(count) {
			micros[i] = calendar.FloorDiv(count, 1000)
		}
	}
	return micros
}

// keepInfinite repairs the results of infinite timestamps, and those that wrapped around.
func keepInfinite(results, instants []int64) {
	const safe = 1 << 62
	for i, instant := range instants {
		if uint64(instant+safe) >= 2*safe && (!calendar.IsFinite(instant) || results[i]^instant < 0) {
			results[i] = calendar.Infinity(instant)
		}
	}
}

// floorTo rounds down to origin plus a multiple of width. Neighbours in a time
// series mostly share their bucket, which spares the division.
func floorTo(results, instants []int64, width, origin int64) {
	results, origin = results[:len(instants)], calendar.FloorMod(origin, width)
	start := origin
	for i, instant := range instants {
		if instant < start || uint64(instant-start) >= uint64(width) {
			start = instant - calendar.FloorMod(instant-origin, width)
		}
		results[i] = start
	}
}

func prepareTruncate(site *kernel.Site, part calendar.Part) (kernel.Func, error) {
	unit, clock := unitOf(part), calendar.ClockOf(site.Call.Result, site.Env.Location())
	if unit == calendar.Parts {
		return nil, noSuchPart(part, site.Type(1))
	}
	var scratch []int64
	return func(args []*vector.Vector, out *vector.Vector) error {
		instants, results := floorMicros(args[1], &scratch), vector.Values[int64](out)
		switch width := unit.Length().Micros; {
		case width > 0 && clock.Zone == time.UTC:
			floorTo(results, instants, width, 0)
		case width > 0:
			for i, instant := range instants {
				results[i] = instant - calendar.FloorMod(clock.Wall(instant), width)
			}
		default:
			if wallDays(results, instants, clock); unit != calendar.Day {
				startTables[unit]().apply(results)
			}
			midnights(results, clock)
		}
		keepInfinite(results, instants)
		return nil
	}, nil
}

// midnights replaces days by the instants at which they start.
func midnights(days []int64, clock *calendar.Clock) {
	for i := range days {
		days[i] *= clock.PerDay
	}
	for i := 0; i < len(days) && clock.Zone != time.UTC; i++ {
		days[i] = clock.Instant(days[i])
	}
}

func prepareTruncateInterval(site *kernel.Site, part calendar.Part) (kernel.Func, error) {
	unit := unitOf(part)
	switch unit {
	case calendar.ISOYear:
		unit = calendar.Year
	case calendar.Parts:
		return nil, noSuchPart(part, interval)
	}
	length := unit.Length()
	return kernel.Scalars(func(r *row) vector.Interval {
		x := r.Interval(1)
		switch {
		case length.Months > 0:
			return vector.Interval{Months: x.Months - x.Months%length.Months}
		case length.Days > 0:
			return vector.Interval{Months: x.Months, Days: x.Days - x.Days%length.Days}
		}
		x.Micros -= x.Micros % length.Micros
		return x
	})(site)
}
