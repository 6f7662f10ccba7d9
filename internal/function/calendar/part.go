package calendar

import (
	"strings"

	"flightd/internal/vector"
)

// Part is a unit of time or a field of a date.
type Part uint8

// The parts. Those up to Microsecond are units of intervals, longest first.
const (
	Millennium Part = iota
	Century
	Decade
	Year
	Quarter
	Month
	Week
	Day
	Hour
	Minute
	Second
	Millisecond
	Microsecond
	Nanosecond
	DayOfWeek
	ISODayOfWeek
	DayOfYear
	ISOYear
	YearWeek
	Era
	Epoch
	Julian
	Timezone
	TimezoneHour
	TimezoneMinute
	Parts // their number
)

var spellings = [Parts]string{
	Millennium: "millennium millennia millenniums mil mils", Century: "century centuries cent c",
	Decade: "decade decades dec decs", Year: "year years yr yrs y", Quarter: "quarter quarters",
	Month: "month months mon mons", Week: "week weeks w weekofyear", Day: "day days d dayofmonth",
	Hour: "hour hours hr hrs h", Minute: "minute minutes min mins m", Second: "second seconds sec secs s",
	Millisecond: "millisecond milliseconds ms msec msecs msecond mseconds",
	Microsecond: "microsecond microseconds us usec usecs usecond useconds",
	Nanosecond:  "nanosecond nanoseconds ns", DayOfWeek: "dayofweek dow weekday", ISODayOfWeek: "isodow",
	DayOfYear: "dayofyear doy", ISOYear: "isoyear", YearWeek: "yearweek", Era: "era", Epoch: "epoch", Julian: "julian jd",
	Timezone: "timezone", TimezoneHour: "timezone_hour", TimezoneMinute: "timezone_minute",
}

var partsByName = func() map[string]Part {
	parts := map[string]Part{}
	for part, names := range spellings {
		for name := range strings.FieldsSeq(names) {
			parts[name] = Part(part)
		}
	}
	return parts
}()

// FindPart returns the part with that name or abbreviation.
func FindPart(name string) (Part, bool) {
	part, ok := partsByName[strings.ToLower(name)]
	return part, ok
}

func (p Part) String() string {
	name, _, _ := strings.Cut(spellings[p], " ")
	return name
}

var lengths = [Parts]vector.Interval{
	Millennium: {Months: 12_000}, Century: {Months: 1200}, Decade: {Months: 120}, Year: {Months: 12},
	Quarter: {Months: 3}, Month: {Months: 1}, Week: {Days: 7}, Day: {Days: 1},
	Hour: {Micros: MicrosPerHour}, Minute: {Micros: MicrosPerMinute}, Second: {Micros: MicrosPerSecond},
	Millisecond: {Micros: 1000}, Microsecond: {Micros: 1},
}

// Length returns one of a unit, and zero for a part that is no unit of intervals.
func (p Part) Length() vector.Interval { return lengths[p] }
