package vector

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"time"
)

// The infinite date and timestamp. Their negations are minus infinity.
const (
	InfiniteDate      = math.MaxInt32
	InfiniteTimestamp = math.MaxInt64
)

const secondsPerDay = 86_400

// TimeFrom returns the instant that a timestamp stands for, in UTC.
func TimeFrom(count int64, unit Unit) time.Time {
	perSecond := unit.PerSecond()
	return time.Unix(count/perSecond, count%perSecond*(1e9/perSecond)).UTC()
}

func appendInfinity(text []byte, sign int64) []byte {
	if sign < 0 {
		text = append(text, '-')
	}
	return append(text, "infinity"...)
}

func appendDate(text []byte, days int64) []byte {
	if days == InfiniteDate || days == -InfiniteDate {
		return appendInfinity(text, days)
	}
	return appendDay(text, time.Unix(days*secondsPerDay, 0).UTC())
}

func appendDay(text []byte, t time.Time) []byte {
	year, month, day := t.Date()
	if year <= 0 {
		return fmt.Appendf(text, "%04d-%02d-%02d (BC)", 1-year, month, day)
	}
	return t.AppendFormat(text, time.DateOnly)
}

func appendClock(text []byte, count uint64, unit Unit) []byte {
	perSecond := uint64(unit.PerSecond())
	seconds, fraction := count/perSecond, count%perSecond
	text = append(appendTwoDigits(text, seconds/3600), ':')
	text = append(appendTwoDigits(text, seconds/60%60), ':')
	text = appendTwoDigits(text, seconds%60)
	if fraction == 0 {
		return text
	}
	// The leading 1 keeps the fraction's zeros, and makes room for the point.
	point := len(text)
	text = strconv.AppendUint(text, perSecond+fraction, 10)
	text[point] = '.'
	return bytes.TrimRight(text, "0")
}

func appendTwoDigits(text []byte, n uint64) []byte {
	if n < 10 {
		text = append(text, '0')
	}
	return strconv.AppendUint(text, n, 10)
}

func appendTimestamp(text []byte, count int64, t *Type, zone *time.Location) []byte {
	if count == InfiniteTimestamp || count == -InfiniteTimestamp {
		return appendInfinity(text, count)
	}
	at := TimeFrom(count, t.Unit)
	if t.Zoned {
		at = at.In(zone)
	}
	hour, minute, second := at.Clock()
	text = append(appendDay(text, at), ' ')
	text = appendClock(text, uint64(hour*3600+minute*60+second)*1e9+uint64(at.Nanosecond()), Nano)
	if !t.Zoned {
		return text
	}
	if _, offset := at.Zone(); offset/60%60 != 0 {
		return at.AppendFormat(text, "-07:00")
	}
	return at.AppendFormat(text, "-07")
}

func appendInterval(text []byte, i Interval) []byte {
	start := len(text)
	for _, part := range [...]struct {
		count int32
		unit  string
	}{{i.Months / 12, "year"}, {i.Months % 12, "month"}, {i.Days, "day"}} {
		if part.count == 1 || part.count == -1 {
			text = fmt.Appendf(text, "%d %s ", part.count, part.unit)
		} else if part.count != 0 {
			text = fmt.Appendf(text, "%d %ss ", part.count, part.unit)
		}
	}
	switch {
	case i.Micros == 0 && len(text) > start:
		return text[:len(text)-1]
	case i.Micros < 0:
		return appendClock(append(text, '-'), -uint64(i.Micros), Micro)
	}
	return appendClock(text, uint64(i.Micros), Micro)
}
