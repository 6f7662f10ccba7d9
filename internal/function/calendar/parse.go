package calendar

import (
	"strings"
	"time"

	"flightd/internal/vector"
)

// Scanner reads text from left to right. It is what remains to be read.
type Scanner string

// Spaces skips white space.
func (s *Scanner) Spaces() {
	for len(*s) > 0 && ((*s)[0] == ' ' || (*s)[0]-'\t' <= '\r'-'\t') {
		*s = (*s)[1:]
	}
}

// Skip reads a word, in either case, and reports whether it was there.
func (s *Scanner) Skip(word string) bool {
	if len(*s) < len(word) || !strings.EqualFold(string((*s)[:len(word)]), word) {
		return false
	}
	*s = (*s)[len(word):]
	return true
}

// Number reads up to so many digits, and also returns how many there were.
func (s *Scanner) Number(most int) (n int64, digits int) {
	for digits < min(most, len(*s)) && (*s)[digits]-'0' <= 9 {
		n = n*10 + int64((*s)[digits]-'0')
		digits++
	}
	*s = (*s)[digits:]
	return n, digits
}

// fraction reads the digits after a point, as billionths.
func (s *Scanner) fraction() int64 {
	n, digits := s.Number(9)
	*s = Scanner(strings.TrimLeft(string(*s), "0123456789"))
	return n * vector.Unit(9-digits).PerSecond()
}

// Offset reads an offset from UTC such as +02, -0330 or +05:30, in seconds.
func (s *Scanner) Offset() (int64, bool) {
	sign := int64(1)
	if s.Skip("-") {
		sign = -1
	} else if !s.Skip("+") {
		return 0, false
	}
	hours, digits := s.Number(2)
	s.Skip(":")
	minutes, _ := s.Number(2)
	var seconds int64
	if s.Skip(":") {
		seconds, _ = s.Number(2)
	}
	return sign * (hours*3600 + minutes*60 + seconds), digits == 2
}

func (s *Scanner) date() (int64, bool) {
	negative := s.Skip("-")
	year, digits := s.Number(8)
	if digits < 2 || len(*s) == 0 || !strings.ContainsAny(string((*s)[:1]), `-/\ `) {
		return 0, false
	}
	separator := string((*s)[:1])
	s.Skip(separator)
	month, _ := s.Number(2)
	if !s.Skip(separator) {
		return 0, false
	}
	day, _ := s.Number(3)
	if negative {
		year = -year
	} else if s.Skip(" (BC)") {
		year = 1 - year
	}
	return Date(year, month, day)
}

// clock reads HH:MM[:SS[.F]], with up to so many digits of hours.
func (s *Scanner) clock(hourDigits int) (seconds, nanos int64, ok bool) {
	hours, digits := s.Number(hourDigits)
	if digits == 0 || !s.Skip(":") {
		return 0, 0, false
	}
	minutes, digits := s.Number(2)
	if s.Skip(":") {
		if seconds, _ = s.Number(2); s.Skip(".") {
			nanos = s.fraction()
		}
	}
	return hours*3600 + minutes*60 + seconds, nanos, digits > 0 && minutes < 60 && seconds < 60
}

// Moment is a date and a time as they were written.
type Moment struct {
	Days, Nanos int64
	Infinite    int64 // 1 or -1 if it is
	HasOffset   bool
	Offset      int64          // in seconds
	Zone        *time.Location // nil unless named
}

// ParseMoment reads a date, which a time and then an offset or a zone may follow.
func ParseMoment(text string) (m Moment, ok bool) {
	s := Scanner(strings.TrimSpace(text))
	if len(s) > 0 && s[len(s)-1] > '9' {
		switch strings.ToLower(string(s)) {
		case "infinity", "inf":
			return Moment{Infinite: 1}, true
		case "-infinity", "-inf":
			return Moment{Infinite: -1}, true
		case "epoch":
			return m, true
		}
	}
	if m.Days, ok = s.date(); !ok || s == "" {
		return m, ok
	}
	if !s.Skip("T") && !s.Skip(" ") {
		return m, false
	}
	ok = m.readTime(s)
	return m, ok
}

func (m *Moment) readTime(s Scanner) bool {
	s.Spaces()
	seconds, nanos, ok := s.clock(2)
	if m.Nanos = seconds*1e9 + nanos; !ok || m.Nanos > SecondsPerDay*1e9 {
		return false
	}
	s.Spaces()
	switch {
	case s == "":
		return true
	case s == "Z":
		m.HasOffset = true
		return true
	case s[0] == '+' || s[0] == '-':
		m.Offset, m.HasOffset = s.Offset()
		return m.HasOffset && s == ""
	}
	zone, err := LoadZone(string(s))
	m.Zone = zone
	return err == nil
}

// Timestamp returns the moment as a value of t. If t is zoned, session is the
// clock of a moment that names no zone; if not, the moment's zone is ignored.
func (m Moment) Timestamp(t *vector.Type, session *Clock) (int64, bool) {
	if m.Infinite != 0 {
		return Infinity(m.Infinite), true
	}
	count, ok := MulAdd(m.Days, session.PerDay, inUnit(m.Nanos, t.Unit))
	switch {
	case !ok || !t.Zoned:
		return count, ok
	case m.HasOffset:
		return MulAdd(-m.Offset, session.PerSecond, count)
	case m.Zone != nil:
		return NewClock(t.Unit, m.Zone).Instant(count), true
	}
	return session.Instant(count), true
}

// inUnit drops digits past microseconds, and rounds to coarser units, as DuckDB does.
func inUnit(nanos int64, unit vector.Unit) int64 {
	if unit == vector.Nano {
		return nanos
	}
	return RoundDiv(nanos/1000, (vector.Micro - unit).PerSecond())
}

// ParseTime reads a time of day, alone or after a date.
func ParseTime(text string, unit vector.Unit) (int64, bool) {
	var m Moment
	ok := m.readTime(Scanner(strings.TrimSpace(text)))
	if !ok {
		m, ok = ParseMoment(text)
	}
	return inUnit(m.Nanos, unit), ok && m.Infinite == 0
}
