package calendar

import (
	"testing"
	"time"

	"flightd/internal/vector"
)

func TestDaysAgreeWithPackageTime(t *testing.T) {
	for days := int64(-vector.InfiniteDate); days < vector.InfiniteDate; days += 1 + max(days, -days)/5000 {
		at := time.Unix(days*SecondsPerDay, 0).UTC()
		year, month, day := Civil(days)
		isoYear, week := ISOWeek(days)
		wantISOYear, wantWeek := at.ISOWeek()
		if year != int64(at.Year()) || month != int(at.Month()) || day != at.Day() || Days(year, month, day) != days ||
			isoYear != int64(wantISOYear) || week != int64(wantWeek) || day > DaysInMonth(year, month) {
			t.Fatalf("day %d is %d-%d-%d in week %d, and should be %v", days, year, month, day, week, at)
		}
	}
}

func TestClockAgreesWithPackageTime(t *testing.T) {
	for _, name := range []string{"america/new_york", "Australia/Lord_Howe", "Asia/Kathmandu", "UTC-03:30"} {
		zone, err := LoadZone(name)
		if err != nil {
			t.Fatal(err)
		}
		clock := NewClock(vector.Second, zone)
		for second := int64(-3e9); second < 4e9; second += 100_003 {
			_, offset := time.Unix(second, 0).In(zone).Zone()
			wall := clock.Wall(second)
			if back := clock.Instant(wall); wall != second+int64(offset) || back < second || clock.Wall(back) != wall {
				t.Fatalf("%s at %d: the clock reads %d, which it dates to %d", name, second, wall, back)
			}
		}
	}
}

func TestZoneNamesAreNotPaths(t *testing.T) {
	for _, name := range []string{"", "Local", "localtime", "../zoneinfo/UTC", "/UTC", "zone.tab"} {
		if _, err := LoadZone(name); err == nil {
			t.Errorf("%q was taken for a zone", name)
		}
	}
}
