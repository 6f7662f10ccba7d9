package calendar

import (
	"math"
	"strings"

	"flightd/internal/vector"
)

// span is an interval being summed up, with room to notice overflow.
type span struct {
	months, days int64
	micros       vector.Int128
}

// ParseInterval reads text such as "1 year 2.5 days", "3 days 04:05:06" or "2h ago".
func ParseInterval(text string) (vector.Interval, bool) {
	s := Scanner(strings.TrimSpace(text))
	s.Skip("@")
	var sum span
	for terms := 0; ; terms++ {
		if s.Spaces(); s == "" || strings.EqualFold(string(s), "ago") {
			if s != "" {
				sum = span{-sum.months, -sum.days, sum.micros.Neg()}
			}
			interval, ok := MakeInterval(sum.months, sum.days, sum.micros)
			return interval, ok && terms > 0
		}
		if !sum.readTerm(&s, terms == 0) {
			return vector.Interval{}, false
		}
	}
}

func (sum *span) readTerm(s *Scanner, first bool) bool {
	sign := int64(1)
	if s.Skip("-") {
		sign = -1
	}
	rest := *s
	if seconds, nanos, ok := rest.clock(9); ok {
		*s = rest
		return sum.add(Microsecond, sign*(seconds*MicrosPerSecond+nanos/1000), 0)
	}
	count, digits := s.Number(18)
	var fraction float64
	if s.Skip(".") {
		fraction = float64(s.fraction()) / 1e9
	}
	s.Spaces()
	letters := len(*s) - len(strings.TrimLeftFunc(string(*s), func(r rune) bool { return r|' ' >= 'a' && r|' ' <= 'z' }))
	unit, ok := FindPart(string((*s)[:letters]))
	if *s == "" && first {
		unit, ok = Second, true
	}
	*s = (*s)[letters:]
	return ok && digits > 0 && unit <= Microsecond && sum.add(unit, sign*count, float64(sign)*fraction)
}

// add spills a fraction of a unit into the finer fields, but that of a year only into months.
func (sum *span) add(unit Part, count int64, fraction float64) (ok bool) {
	length := unit.Length()
	if length.Micros == 0 && (count > math.MaxInt32 || count < math.MinInt32) {
		return false
	}
	months, days := fraction*float64(length.Months), fraction*float64(length.Days)
	if unit == Month || unit == Quarter {
		days = (months - math.Trunc(months)) * DaysPerMonth
	}
	sum.months += count*int64(length.Months) + int64(months)
	sum.days += count*int64(length.Days) + int64(days)
	spilled := fraction*float64(length.Micros) + (days-math.Trunc(days))*vector.MicrosPerDay
	micros, _ := vector.Mul64(count, length.Micros).Add(vector.Int128From(int64(math.Round(spilled))))
	sum.micros, ok = sum.micros.Add(micros)
	return ok
}
