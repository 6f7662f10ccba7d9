package spelling

import (
	"bytes"
	"time"

	"flightd/internal/function/calendar"
	"flightd/internal/function/kernel"
)

// Moment is a date as it was written.
type Moment struct {
	calendar.Moment
	HasTime bool
}

// IsZoned reports whether the text named an offset or a zone.
func (m *Moment) IsZoned() bool { return m.HasOffset || m.Zone != nil }

// ParseISO reads 2026-04-03, perhaps followed by 10:20:30.5 and by Z or +02:00.
func ParseISO(text []byte, m *Moment) (ok bool) {
	if len(text) < len(time.DateOnly) || text[4] != '-' || text[7] != '-' {
		return false
	}
	century, year, month, day := pair(text, 0), pair(text, 2), pair(text, 5), pair(text, 8)
	*m = Moment{}
	if m.Days, ok = calendar.Date(century*100+year, month, day); !ok || century|year < 0 {
		return false
	}
	return len(text) == len(time.DateOnly) || (text[10] == 'T' || text[10] == ' ') && m.readClock(text[11:])
}

// pair reads two digits, and is negative for anything else.
func pair(text []byte, at int) int64 {
	tens, ones := text[at]-'0', text[at+1]-'0'
	if tens > 9 || ones > 9 {
		return -1
	}
	return int64(tens)*10 + int64(ones)
}

func (m *Moment) readClock(text []byte) bool {
	if len(text) < len("15:04") || text[2] != ':' {
		return false
	}
	hour, minute, second, rest := pair(text, 0), pair(text, 3), int64(0), text[5:]
	if len(rest) >= 3 && rest[0] == ':' {
		second, rest = pair(rest, 1), rest[3:]
	}
	m.HasTime, m.Nanos = true, (hour*3600+minute*60+second)*1e9
	if len(rest) > 1 && rest[0] == '.' {
		digits, worth := leadingDigits(rest[1:]), int64(1e9)
		for _, digit := range rest[1 : 1+digits] {
			worth /= 10
			m.Nanos += int64(digit-'0') * worth
		}
		rest = rest[1+digits:]
	}
	return uint64(hour) < 24 && uint64(minute) < 60 && uint64(second) < 60 && m.readOffset(rest)
}

func (m *Moment) readOffset(text []byte) bool {
	if m.HasOffset = len(text) > 0; !m.HasOffset || len(text) == 1 && text[0] == 'Z' {
		return true
	}
	rest := calendar.Scanner(kernel.String(text))
	m.Offset, m.HasOffset = rest.Offset()
	return m.HasOffset && rest == ""
}

// ParseMoment reads a date with its year first, with its month by name, or in
// the order of the habits. A time may follow.
func (h Habits) ParseMoment(text []byte, m *Moment) Verdict {
	if ParseISO(text, m) {
		return Clear
	}
	*m = Moment{HasTime: bytes.IndexByte(text, ':') >= 0}
	ok := false
	if date, yearLast := splitDate(text); yearLast {
		return date.resolve(h.Order, m)
	} else if leadingDigits(text) == 4 && len(text) > 4 && (text[4] == '-' || text[4] == '/') {
		m.Moment, ok = calendar.ParseMoment(string(text))
	} else {
		ok = m.readMonthName(text)
	}
	if !ok {
		return Unreadable
	}
	return Clear
}

// numericDate is a date such as 03/04/2026, and what follows it.
type numericDate struct {
	first, second, year int64
	shortYear           bool
	clock               []byte
}

func splitDate(text []byte) (date numericDate, ok bool) {
	rest := calendar.Scanner(kernel.String(text))
	var digits int
	if date.first, digits = rest.Number(2); digits == 0 || rest == "" {
		return date, false
	}
	separator := string(rest[:1])
	if rest = rest[1:]; separator != "/" && separator != "." && separator != "-" {
		return date, false
	}
	if date.second, digits = rest.Number(2); digits == 0 || !rest.Skip(separator) {
		return date, false
	}
	date.year, digits = rest.Number(5)
	date.shortYear, date.clock = digits == 2, text[len(text)-len(rest):]
	// 1.2.24 is more often a version than a date.
	return date, (digits == 4 || date.shortYear && separator == "/") && (rest == "" || rest[0] == ' ' || rest[0] == 'T')
}

// pivotYear is the first two-digit year that belongs to the 1900s, as in POSIX.
const pivotYear = 69

func (d numericDate) resolve(order DateOrder, m *Moment) Verdict {
	if d.shortYear {
		d.year += 1900 + 100*int64(kernel.Bit(d.year < pivotYear))
	}
	dayFirst, byDay := calendar.Date(d.year, d.second, d.first)
	monthFirst, byMonth := calendar.Date(d.year, d.first, d.second)
	byDay, byMonth = byDay && order != MonthFirst, byMonth && order != DayFirst
	if m.Days = dayFirst; !byDay {
		m.Days = monthFirst
	}
	switch {
	case !byDay && !byMonth || len(d.clock) > 0 && !m.readAnyClock(d.clock[1:]):
		return Unreadable
	case byDay && byMonth && dayFirst != monthFirst:
		return Ambiguous
	}
	return Clear
}

var (
	clockLayouts = []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM"}
	dateLayouts  = []string{"2 Jan 2006", "2-Jan-2006", "Jan 2, 2006", "2 January 2006", "January 2, 2006"}
)

func (m *Moment) readAnyClock(text []byte) bool {
	if m.readClock(text) {
		return true
	}
	clock, ok := parseAny(clockLayouts, text)
	m.Nanos = int64(clock.Sub(clock.Truncate(24 * time.Hour)))
	return ok
}

func (m *Moment) readMonthName(text []byte) bool {
	if colon := bytes.IndexByte(text, ':'); colon >= 0 {
		space := bytes.LastIndexByte(text[:colon], ' ')
		if space < 0 || !m.readAnyClock(text[space+1:]) {
			return false
		}
		text = text[:space]
	}
	if len(text) < len("2 Jan 2006") || leadingDigits(text[len(text)-4:]) != 4 {
		return false
	}
	date, ok := parseAny(dateLayouts, text)
	m.Days = calendar.FloorDiv(date.Unix(), calendar.SecondsPerDay)
	return ok
}

func parseAny(layouts []string, text []byte) (time.Time, bool) {
	for _, layout := range layouts {
		if parsed, err := time.Parse(layout, string(text)); err == nil {
			return parsed, true
		}
	}
	return time.Time{}, false
}
