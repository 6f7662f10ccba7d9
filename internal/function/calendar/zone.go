package calendar

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // the binary may run where no zone files are

	"flightd/internal/fault"
	"flightd/internal/vector"
)

var (
	loadedZones sync.Map // by name in lower case
	zoneWord    = regexp.MustCompile(`[a-z]+`)
	zoneName    = regexp.MustCompile(`^[a-z][a-z0-9_+/-]{1,40}$`)
	fixedZone   = regexp.MustCompile(`^(?:utc|gmt)?([+-])([01]?\d|2[0-3])(?::?([0-5]\d))?$`)
)

// LoadZone finds a time zone by its IANA name or as an offset such as UTC+05:30.
func LoadZone(name string) (*time.Location, error) {
	lower := strings.ToLower(name)
	if lower == "utc" || lower == "z" || lower == "etc/utc" || lower == "gmt" {
		return time.UTC, nil
	}
	if zone, ok := loadedZones.Load(lower); ok {
		return zone.(*time.Location), nil
	}
	if parts := fixedZone.FindStringSubmatch(lower); parts != nil {
		hours, _ := strconv.Atoi(parts[1] + parts[2])
		minutes, _ := strconv.Atoi(parts[1] + "0" + parts[3])
		return time.FixedZone(strings.Clone(name), hours*3600+minutes*60), nil
	}
	if zoneName.MatchString(lower) && !strings.HasPrefix(lower, "local") && !strings.Contains(lower, "//") {
		titled := zoneWord.ReplaceAllStringFunc(lower, func(word string) string { return strings.ToUpper(word[:1]) + word[1:] })
		for _, spelling := range [...]string{name, titled, strings.ToUpper(name)} {
			if zone, err := time.LoadLocation(strings.Clone(spelling)); err == nil {
				loadedZones.Store(strings.Clone(lower), zone)
				return zone, nil
			}
		}
	}
	return nil, fault.Invalidf("unknown time zone %.60q", name)
}

// Clock converts between the instants of a timestamp type and the readings of a
// wall clock, both in the type's unit. It serves one lane.
type Clock struct {
	Zone              *time.Location
	PerSecond, PerDay int64
	// The zone has this offset in these seconds.
	offset, from, until int64
}

// NewClock returns the clock of a zone.
func NewClock(unit vector.Unit, zone *time.Location) *Clock {
	return &Clock{Zone: zone, PerSecond: unit.PerSecond(), PerDay: unit.PerSecond() * SecondsPerDay}
}

// ClockOf returns the clock that shows values of t: the zone's only if t is zoned.
func ClockOf(t *vector.Type, zone *time.Location) *Clock {
	if !t.Zoned {
		zone = time.UTC
	}
	return NewClock(t.Unit, zone)
}

// Offset returns how many seconds the zone is ahead of UTC at a Unix time.
func (c *Clock) Offset(second int64) int64 {
	if second < c.from || second >= c.until {
		at := time.Unix(second, 0).In(c.Zone)
		_, offset := at.Zone()
		start, end := at.ZoneBounds()
		c.offset, c.from, c.until = int64(offset), start.Unix(), end.Unix()
		if end.IsZero() {
			c.until = vector.InfiniteTimestamp
		}
	}
	return c.offset
}

// Wall returns what the clock reads at an instant.
func (c *Clock) Wall(instant int64) int64 {
	if c.Zone == time.UTC || !IsFinite(instant) {
		return instant
	}
	return c.shift(instant, c.Offset(FloorDiv(instant, c.PerSecond)))
}

// Instant returns when the clock has a reading: the later time if it has it
// twice, and by the old offset if it skips it.
func (c *Clock) Instant(wall int64) int64 {
	if c.Zone == time.UTC || !IsFinite(wall) {
		return wall
	}
	second := FloorDiv(wall, c.PerSecond)
	offset := c.Offset(second + SecondsPerDay)
	if c.Offset(second-offset) != offset {
		offset = c.Offset(second - SecondsPerDay)
	}
	return c.shift(wall, -offset)
}

// shift saturates at infinity, so that a change of zone never fails.
func (c *Clock) shift(count, seconds int64) int64 {
	if shifted, ok := MulAdd(seconds, c.PerSecond, count); ok {
		return shifted
	}
	return Infinity(count)
}

// Infinity returns the infinite timestamp with the sign of n.
func Infinity(n int64) int64 {
	if n < 0 {
		return -vector.InfiniteTimestamp
	}
	return vector.InfiniteTimestamp
}

// Add moves an instant: by months and days on the wall clock, then by the time.
// The clock's unit must be microseconds or finer.
func (c *Clock) Add(instant int64, by vector.Interval) (_ int64, ok bool) {
	if !IsFinite(instant) {
		return instant, true
	}
	if by.Months != 0 || by.Days != 0 {
		wall := c.Wall(instant)
		days := FloorDiv(wall, c.PerDay)
		if by.Months != 0 {
			days = AddMonths(days, int64(by.Months))
		}
		if wall, ok = MulAdd(days+int64(by.Days), c.PerDay, FloorMod(wall, c.PerDay)); !ok {
			return 0, false
		}
		instant = c.Instant(wall)
	}
	return MulAdd(by.Micros, c.PerSecond/MicrosPerSecond, instant)
}
