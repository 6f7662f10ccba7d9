// Package calendar does arithmetic on dates, timestamps and intervals as
// vectors hold them, and reads them from text.
package calendar

import (
	"math"

	"flightd/internal/vector"
)

// Lengths of time.
const (
	SecondsPerDay   = 86_400
	MicrosPerSecond = 1_000_000
	MicrosPerMinute = 60 * MicrosPerSecond
	MicrosPerHour   = 60 * MicrosPerMinute
	DaysPerMonth    = 30 // within an interval
)

const (
	daysPerEra = 146_097 // of 400 years
	// Counting from 1 March of a remote year keeps divisions unsigned, and puts
	// the leap day last.
	erasBefore = 1 << 20
	daysBefore = 719_468 + erasBefore*daysPerEra
)

// Civil returns the date that is so many days after 1970-01-01.
func Civil(days int64) (year int64, month, day int) {
	quarters := 4*uint64(days+daysBefore) + 3
	century, ofCentury := quarters/daysPerEra, uint32(quarters%daysPerEra)|3
	ofYear := ofCentury % 1461 / 4
	scaled := 2141*ofYear + 197_913
	year, month = int64(100*century+uint64(ofCentury/1461))-400*erasBefore, int(scaled>>16)
	if ofYear >= 306 {
		year, month = year+1, month-12
	}
	return year, month, int(scaled&0xffff/2141) + 1
}

// Days undoes Civil.
func Days(year int64, month, day int) int64 {
	if month <= 2 {
		year, month = year-1, month+12
	}
	y := uint64(year + 400*erasBefore)
	return int64(y*1461/4-y/100+y/400) + int64((979*month-2919)/32+day-1) - daysBefore
}

// DaysInMonth returns the length of a month.
func DaysInMonth(year int64, month int) int {
	switch {
	case month != 2:
		return 30 + (month+month>>3)&1
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}

// Date is Days for numbers that may be no date, or beyond the range of DATE.
func Date(year, month, day int64) (int64, bool) {
	const beyond = 6_000_000
	if year < -beyond || year > beyond || month < 1 || month > 12 || day < 1 || day > int64(DaysInMonth(year, int(month))) {
		return 0, false
	}
	days := Days(year, int(month), int(day))
	return days, IsFiniteDate(days)
}

// IsFiniteDate reports whether days lies between the two infinite dates.
func IsFiniteDate(days int64) bool { return days > -vector.InfiniteDate && days < vector.InfiniteDate }

// IsFinite reports whether a timestamp lies between the two infinite ones.
func IsFinite(count int64) bool {
	return count > -vector.InfiniteTimestamp && count < vector.InfiniteTimestamp
}

// FloorDiv divides by a positive number, rounding down.
func FloorDiv(a, b int64) int64 { return a/b + (a%b)>>63 }

// FloorMod is the remainder of FloorDiv.
func FloorMod(a, b int64) int64 {
	rest := a % b
	return rest + b&(rest>>63)
}

// Weekday counts from 0 for Monday.
func Weekday(days int64) int64 { return FloorMod(days+3, 7) }

// ISOWeek returns the year and the week of ISO 8601, which are the Thursday's.
func ISOWeek(days int64) (year, week int64) {
	thursday := days - Weekday(days) + 3
	year, _, _ = Civil(thursday)
	return year, (thursday-Days(year, 1, 1))/7 + 1
}

// ISOYearStart returns the Monday of a year's first week.
func ISOYearStart(year int64) int64 {
	fourth := Days(year, 1, 4)
	return fourth - Weekday(fourth)
}

// Months returns the number of whole months from 1970-01-01 to a day.
func Months(days int64) int64 {
	year, month, _ := Civil(days)
	return (year-1970)*12 + int64(month-1)
}

// MonthStart returns the first day of the month that Months counts.
func MonthStart(months int64) int64 {
	return Days(1970+FloorDiv(months, 12), int(FloorMod(months, 12))+1, 1)
}

// AddMonths moves a day, to the month's last if the month is too short.
func AddMonths(days, months int64) int64 {
	year, month, day := Civil(days)
	months += year*12 + int64(month-1)
	year, month = FloorDiv(months, 12), int(FloorMod(months, 12))+1
	return Days(year, month, min(day, DaysInMonth(year, month)))
}

// MulAdd returns a*b+c, and false unless that is a finite timestamp.
func MulAdd(a, b, c int64) (int64, bool) {
	sum, _ := vector.Mul64(a, b).Add(vector.Int128From(c))
	count, fits := sum.Int64()
	return count, fits && IsFinite(count)
}

// RoundDiv divides by a positive number, rounding halves away from zero.
func RoundDiv(a, b int64) int64 {
	quotient, rest := a/b, a%b
	switch {
	case rest >= b-rest:
		return quotient + 1
	case rest < 0 && -rest >= b+rest:
		return quotient - 1
	}
	return quotient
}

// MakeInterval builds an interval, and reports whether its parts fit.
func MakeInterval(months, days int64, micros vector.Int128) (vector.Interval, bool) {
	count, fits := micros.Int64()
	return vector.Interval{Months: int32(months), Days: int32(days), Micros: count},
		fits && min(months, days) >= math.MinInt32 && max(months, days) <= math.MaxInt32
}
