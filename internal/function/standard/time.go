package standard

import (
	"math"
	"time"

	"flightd/internal/function/calendar"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

// Kernels on timestamps, which keep their unit and ignore the session's zone.
const (
	// WallTime takes an instant and a zone's name, and Instant undoes it.
	WallTime     = "wall_time"
	Instant      = "instant_of_wall_time"
	IsSummerTime = "is_summer_time"
	// UnixTime gives whole seconds since 1970.
	UnixTime = "unix_time"
	// RoundFromOrigin rounds to a multiple of a unit. It takes a time, a mode
	// (FLOOR, CEIL, ROUND_TIE_DOWN or ROUND_TIE_UP), a unit, the multiple, and
	// the time from which to count.
	RoundFromOrigin = "round_from_origin"
	// RoundWithinUnit counts from the start of a larger unit instead, which it takes by name.
	RoundWithinUnit = "round_within_unit"
)

func init() {
	timestamp, text := registry.AnyTimestamp, vector.Text
	define(WallTime, fn(nil, timestamp, text).MayFail().Refined(zoned(false)).Runs(inZone((*calendar.Clock).Wall)))
	define(Instant, fn(nil, timestamp, text).MayFail().Refined(zoned(true)).Runs(inZone((*calendar.Clock).Instant)))
	define(UnixTime, fn(vector.Int64, timestamp).Runs(kernel.Scalars(unixTime)))
	define(IsSummerTime, fn(vector.Bool, timestamp, text).MayFail().Runs(prepareIsSummerTime))
	for _, t := range []*vector.Type{registry.FineTimestamp, vector.Time, vector.TimeOf(vector.Nano)} {
		define(RoundFromOrigin, fn(nil, t, text, text, vector.Int64, t).MayFail().Refined(originAlike).
			Runs(kernel.Scalars(func(r *kernel.Row) int64 { return roundTime(r, r.Int(4)) })))
		define(RoundWithinUnit, fn(nil, t, text, text, vector.Int64, text).MayFail().
			Runs(kernel.Scalars(func(r *kernel.Row) int64 { return roundTime(r, startOf(r, r.Text(4))) })))
	}
}

func zoned(result bool) func(*registry.Signature) error {
	return func(s *registry.Signature) error {
		s.Result = vector.TimestampOf(s.Params[0].Unit, result)
		return nil
	}
}

func originAlike(s *registry.Signature) error {
	s.Params[4] = s.Params[0]
	return nil
}

func inZone(convert func(*calendar.Clock, int64) int64) kernel.Prepare {
	return func(site *kernel.Site) (kernel.Func, error) {
		var clocks kernel.Parsed[*calendar.Clock]
		load := func(name string) (*calendar.Clock, error) {
			zone, err := calendar.LoadZone(name)
			if err != nil {
				return nil, err
			}
			return calendar.NewClock(site.Type(0).Unit, zone), nil
		}
		return kernel.Scalars(func(r *kernel.Row) int64 {
			if clock, err := clocks.Get(r.Bytes(1), load); r.Check(err) {
				return convert(clock, r.Int(0))
			}
			return 0
		})(site)
	}
}

func unixTime(r *kernel.Row) int64 {
	if !calendar.IsFinite(r.Int(0)) {
		r.SetNull()
	}
	return calendar.FloorDiv(r.Int(0), r.Type(0).Unit.PerSecond())
}

func prepareIsSummerTime(site *kernel.Site) (kernel.Func, error) {
	var zones kernel.Parsed[*time.Location]
	return kernel.Scalars(func(r *kernel.Row) bool {
		zone, err := zones.Get(r.Bytes(1), calendar.LoadZone)
		return r.Check(err) && time.Unix(unixTime(r), 0).In(zone).IsDST()
	})(site)
}

// lengthOf returns a unit as months, or else as a count in the first argument's type.
func lengthOf(r *kernel.Row, unit string) (months, count int64) {
	part, known := calendar.FindPart(unit)
	length := part.Length()
	if !known || length == (vector.Interval{}) {
		r.Failf("there is no unit %q", unit)
		return 0, 1
	}
	perMicro := r.Type(0).Unit.PerSecond() / calendar.MicrosPerSecond
	return int64(length.Months), (int64(length.Days)*vector.MicrosPerDay + length.Micros) * perMicro
}

// weekStarts says how many days before a Monday each kind of week starts.
var weekStarts = map[string]int64{"MONDAY_WEEK": 0, "ISO_WEEK": 0, "SUNDAY_WEEK": 1, "US_WEEK": 1}

// startOf returns the start of the unit that the first argument is in.
func startOf(r *kernel.Row, unit string) int64 {
	_, perDay := lengthOf(r, "day")
	day := calendar.FloorDiv(r.Int(0), perDay)
	if early, isWeek := weekStarts[unit]; isWeek {
		return (day - calendar.Weekday(day+early)) * perDay
	}
	months, count := lengthOf(r, unit)
	if months == 0 {
		return r.Int(0) - calendar.FloorMod(r.Int(0), count)
	}
	year, month, _ := calendar.Civil(day)
	return calendar.Days(year, month-(month-1)%int(months), 1) * perDay
}

// around returns the last multiple that is not after the first argument, and the next.
func around(r *kernel.Row, origin int64) (before, after int64, ok bool) {
	x, multiple := r.Int(0), r.Int(3)
	months, count := lengthOf(r, r.Text(2))
	step, ok := vector.Mul64(max(months, count), multiple).Int64()
	if !ok || multiple < 1 || months > 0 && step > math.MaxInt32 {
		return 0, 0, false
	}
	if months == 0 {
		before = x - calendar.FloorMod(calendar.FloorMod(x, step)-calendar.FloorMod(origin, step), step)
		return before, before + step, before <= x && before+step > x
	}
	_, perDay := lengthOf(r, "day")
	firstDay := calendar.FloorDiv(origin, perDay)
	nth := func(n int64) int64 {
		at, fits := calendar.MulAdd(calendar.AddMonths(firstDay, n*step), perDay, calendar.FloorMod(origin, perDay))
		ok = ok && fits
		return at
	}
	n := calendar.FloorDiv(calendar.Months(calendar.FloorDiv(x, perDay))-calendar.Months(firstDay), step)
	if nth(n) > x {
		n--
	}
	before, after = nth(n), nth(n+1)
	return before, after, ok
}

func roundTime(r *kernel.Row, origin int64) int64 {
	x := r.Int(0)
	if !calendar.IsFinite(x) {
		return x
	}
	rounded, after, ok := around(r, origin)
	if !ok {
		r.Failf("cannot round %s to a multiple of %d %s", r.Value(0), r.Int(3), r.Text(2))
	}
	switch mode, past, short := r.Text(1), x-rounded, after-x; {
	case mode == "CEIL" && past > 0, mode == "ROUND_TIE_UP" && past >= short, mode == "ROUND_TIE_DOWN" && past > short:
		rounded = after
	case mode != "FLOOR" && mode != "CEIL" && mode != "ROUND_TIE_UP" && mode != "ROUND_TIE_DOWN":
		r.Failf("there is no rounding %q", mode)
	}
	if _, perDay := lengthOf(r, "day"); r.Type(0).Kind == vector.KindTime {
		return calendar.FloorMod(rounded, perDay)
	}
	return rounded
}
