package nested

import (
	"flightd/internal/function/calendar"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

func init() {
	for name, inclusive := range map[string]bool{"range": false, "generate_series": true} {
		registry.Define(name, fn(vector.ListOf(vector.Int64), vector.Int64, vector.Int64, vector.Int64).MayFail().
			Runs(kernel.Lists(func(r *row, series *vector.Vector) { integerSeries(r, series, inclusive) })).Optional(2)...)
		registry.Define(name, fn(nil, registry.FineTimestamp, registry.FineTimestamp, vector.IntervalType).MayFail().Refined(seriesSignature).
			Runs(func(site *kernel.Site) (kernel.Func, error) {
				clock := calendar.ClockOf(site.Type(0), site.Env.Location())
				return kernel.Lists(func(r *row, series *vector.Vector) { timeSeries(r, series, inclusive, clock) })(site)
			}))
	}
}

func integerSeries(r *row, series *vector.Vector, inclusive bool) {
	start, stop, step := int64(0), r.Int(0), int64(1)
	if r.Has(1) {
		start, stop = stop, r.Int(1)
	}
	if r.Has(2) {
		step = r.Int(2)
	}
	distance, stride := uint64(stop-start), uint64(step)
	if step < 0 {
		distance, stride = -distance, -stride
	}
	if step == 0 || start == stop && !inclusive || start != stop && start < stop != (step > 0) {
		return
	}
	count := int(min((distance-uint64(kernel.Bit(!inclusive)))/stride, kernel.MaxElements)) + 1
	if r.Holds(int64(series.Len + count)) {
		first := series.Extend(count)
		values := vector.Values[int64](series)[first:]
		for i := range values {
			values[i] = start + int64(i)*step
		}
	}
}

func seriesSignature(s *registry.Signature) error {
	t := vector.TimestampOf(max(s.Params[0].Unit, s.Params[1].Unit), s.Params[0].Zoned || s.Params[1].Zoned)
	s.Params[0], s.Params[1], s.Result = t, t, vector.ListOf(t)
	return nil
}

func timeSeries(r *row, series *vector.Vector, inclusive bool, clock *calendar.Clock) {
	at, stop, step := r.Int(0), r.Int(1), r.Interval(2)
	rises, falls := step.Months > 0 || step.Days > 0 || step.Micros > 0, step.Months < 0 || step.Days < 0 || step.Micros < 0
	if rises && falls || !calendar.IsFinite(at) || !calendar.IsFinite(stop) {
		r.Failf("%s needs finite bounds and a step whose parts have one sign, not %s, %s and %s", r.Call.Name, r.Value(0), r.Value(1), r.Value(2))
		return
	}
	// An estimate, with months of 31 days, refuses a hopeless series before it is built.
	perStep := step.Length().Float64() * 31 / calendar.DaysPerMonth * float64(clock.PerSecond/calendar.MicrosPerSecond)
	if perStep != 0 && !r.Holds(int64(max(0, min((float64(stop)-float64(at))/perStep, kernel.MaxElements+1)))) {
		return
	}
	for ok := rises || falls; ok && (rises && at < stop || falls && at > stop || inclusive && at == stop); at, ok = clock.Add(at, step) {
		if !r.Holds(int64(series.Len) + 1) {
			return
		}
		last := series.Extend(1)
		vector.Values[int64](series)[last] = at
	}
}
