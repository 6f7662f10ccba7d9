package cast

import (
	"flightd/internal/function/calendar"
	"flightd/internal/function/kernel"
	"flightd/internal/vector"
)

// temporal converts between dates, times and timestamps. A value beyond the
// 290,000 years of a microsecond timestamp becomes infinite instead of failing,
// so that comparisons across these types can be pushed down.
func (r route) temporal() (conversion, bool) {
	from, to := r.from, r.to
	var convert func(int64) (int64, bool)
	switch source := calendar.ClockOf(from, r.env.Location()); {
	case from.Kind == vector.KindDate && to.Kind == vector.KindTimestamp:
		convert = r.midnight()
	case from.Kind == vector.KindTimestamp && to.Kind == vector.KindDate:
		convert = func(count int64) (int64, bool) {
			days := calendar.FloorDiv(source.Wall(count), source.PerDay)
			if !calendar.IsFinite(count) || !calendar.IsFiniteDate(days) {
				days = (count>>63 | 1) * vector.InfiniteDate
			}
			return days, true
		}
	case from.Kind == vector.KindTimestamp && to.Kind == vector.KindTime:
		inUnit := r.changeUnit()
		convert = func(count int64) (int64, bool) {
			ofDay, _ := inUnit(calendar.FloorMod(source.Wall(count), source.PerDay))
			return ofDay, calendar.IsFinite(count)
		}
	case from.Kind == to.Kind && from.Zoned == to.Zoned && (to.Kind == vector.KindTime || to.Kind == vector.KindTimestamp):
		convert = r.changeUnit()
	case from.Kind == vector.KindTimestamp && to.Kind == vector.KindTimestamp:
		target, inUnit := calendar.ClockOf(to, r.env.Location()), r.changeUnit()
		convert = func(count int64) (int64, bool) {
			count, ok := inUnit(source.Wall(count))
			return target.Instant(count), ok
		}
	default:
		return conversion{}, false
	}
	fallible := to.Kind == vector.KindTimestamp && to.Unit == vector.Nano && from.Unit != vector.Nano ||
		to.Kind == vector.KindTime && from.Kind == vector.KindTimestamp
	return conversion{run: r.counts(convert), fallible: fallible}, true
}

func (r route) midnight() func(days int64) (int64, bool) {
	clock := calendar.ClockOf(r.to, r.env.Location())
	most := min(vector.InfiniteTimestamp/clock.PerDay, vector.InfiniteDate-1)
	return func(days int64) (int64, bool) {
		if days < -most || days > most {
			return calendar.Infinity(days), r.to.Unit != vector.Nano || !calendar.IsFiniteDate(days)
		}
		return clock.Instant(days * clock.PerDay), true
	}
}

func (r route) changeUnit() func(count int64) (int64, bool) {
	from, to := r.from.Unit, r.to.Unit
	factor := (max(from, to) - min(from, to)).PerSecond()
	most := (vector.InfiniteTimestamp - 1) / factor
	return func(count int64) (int64, bool) {
		switch {
		case !calendar.IsFinite(count):
			return count, true
		case to < from:
			return calendar.RoundDiv(count, factor), true
		case count < -most || count > most:
			return calendar.Infinity(count), to != vector.Nano
		}
		return count * factor, true
	}
}

func (r route) counts(convert func(int64) (int64, bool)) kernel.Func {
	var widened kernel.Widened
	var results []int64
	return func(args []*vector.Vector, out *vector.Vector) error {
		results = vector.Resized(results, out.Len)
		for row, count := range widened.Int64s(args[0]) {
			var ok bool
			if results[row], ok = convert(count); !ok {
				if err := r.reject(args[0], out, row); err != nil {
					return err
				}
			}
		}
		kernel.Narrow(out, results)
		return nil
	}
}
