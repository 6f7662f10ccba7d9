package temporal

import (
	"flightd/internal/function/calendar"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func init() {
	defineDifference("date_diff datediff", boundaries)
	defineDifference("date_sub datesub", func(clock *calendar.Clock, start, end int64, unit calendar.Part) int64 {
		if start > end {
			return -wholeUnits(clock, end, start, unit)
		}
		return wholeUnits(clock, start, end, unit)
	})
	registry.Define("age",
		fn(interval, timestamp, timestamp).Refined(alikeInMicros).Runs(onClock(0, age)),
		fn(interval, timestamp).Means(registry.Macro(func(b *registry.Builder, args []plan.Expr) plan.Expr {
			return b.Call("age", b.Call("current_date"), args[0])
		})))
}

func defineDifference(names string, count func(clock *calendar.Clock, start, end int64, unit calendar.Part) int64) {
	prepare := byPart(func(site *kernel.Site, part calendar.Part) (kernel.Func, error) {
		clock, unit := clockOf(site, 1), unitOf(part)
		if unit == calendar.Parts {
			return nil, noSuchPart(part, site.Type(1))
		}
		return kernel.Scalars(func(r *row) int64 {
			start, end := r.Int(1), r.Int(2)
			if !calendar.IsFinite(start) || !calendar.IsFinite(end) {
				r.SetNull()
				return 0
			}
			return count(clock, start, end, unit)
		})(site)
	})
	registry.Define(names,
		fn(bigint, varchar, timestamp, timestamp).Runs(prepare).Refined(func(s *registry.Signature) error {
			if err := alikeInMicros(s); err != nil {
				return err
			}
			return partSignature(s, func(part calendar.Part) bool { return unitOf(part) != calendar.Parts })
		}),
		fn(bigint, varchar, vector.Time, vector.Time).Runs(prepare).Refined(func(s *registry.Signature) error {
			return partSignature(s, func(part calendar.Part) bool { return hasPart(vector.Time, part) && unitOf(part) != calendar.Parts })
		}))
}

// boundaries counts how often a new unit begins between two instants.
func boundaries(clock *calendar.Clock, start, end int64, unit calendar.Part) int64 {
	length := unit.Length()
	if length.Micros > 0 {
		floor := func(instant int64) int64 { return instant - calendar.FloorMod(clock.Wall(instant), length.Micros) }
		return (floor(end) - floor(start)) / length.Micros
	}
	first, last := calendar.FloorDiv(clock.Wall(start), clock.PerDay), calendar.FloorDiv(clock.Wall(end), clock.PerDay)
	switch months := int64(length.Months); {
	case unit == calendar.ISOYear:
		return ofDate[unit](last) - ofDate[unit](first)
	case months >= 12:
		return yearOf(last)/(months/12) - yearOf(first)/(months/12)
	case months > 0:
		return calendar.FloorDiv(calendar.Months(last), months) - calendar.FloorDiv(calendar.Months(first), months)
	}
	return (last - first) / int64(length.Days)
}

// wholeUnits counts the complete units from start to a later end.
func wholeUnits(clock *calendar.Clock, start, end int64, unit calendar.Part) int64 {
	if unit == calendar.ISOYear {
		unit = calendar.Year
	}
	length := unit.Length()
	if length.Micros > 0 {
		return int64(uint64(end-start) / uint64(length.Micros))
	}
	count, step := boundaries(clock, start, end, calendar.Day), vector.Interval{}
	if step.Days = int32(count); length.Months > 0 {
		count = boundaries(clock, start, end, calendar.Month)
		step = vector.Interval{Months: int32(count)}
	}
	if reached, ok := clock.Add(start, step); !ok || reached > end {
		count--
	}
	return count / int64(length.Months+length.Days)
}

// age subtracts field by field, borrowing from the month of the earlier date.
func age(clock *calendar.Clock) kernel.Prepare {
	return kernel.Scalars(func(r *row) vector.Interval {
		end, start, sign := clock.Wall(r.Int(0)), clock.Wall(r.Int(1)), int64(1)
		if !calendar.IsFinite(start) || !calendar.IsFinite(end) {
			r.SetNull()
		}
		if start > end {
			start, end, sign = end, start, -1
		}
		startYear, startMonth, startDay := calendar.Civil(calendar.FloorDiv(start, clock.PerDay))
		endYear, endMonth, endDay := calendar.Civil(calendar.FloorDiv(end, clock.PerDay))
		months, days := (endYear-startYear)*12+int64(endMonth-startMonth), int64(endDay-startDay)
		micros := calendar.FloorMod(end, clock.PerDay) - calendar.FloorMod(start, clock.PerDay)
		if micros < 0 {
			micros, days = micros+clock.PerDay, days-1
		}
		if days < 0 {
			days, months = days+int64(calendar.DaysInMonth(startYear, startMonth)), months-1
		}
		return vector.Interval{Months: int32(sign * months), Days: int32(sign * days), Micros: sign * micros}
	})
}
