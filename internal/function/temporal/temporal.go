// Package temporal holds the functions on dates, times, timestamps and intervals.
// Timestamps with a zone are read on the session's clock.
package temporal

import (
	"time"

	"flightd/internal/fault"
	"flightd/internal/function/calendar"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/names"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Short names for the definitions of this package.
var (
	fn        = registry.Fn
	varchar   = vector.Text
	bigint    = vector.Int64
	double    = vector.Float64
	date      = vector.Date
	interval  = vector.IntervalType
	timestamp = registry.FineTimestamp
)

type row = kernel.Row

func init() {
	registry.Define("now current_timestamp get_current_timestamp transaction_timestamp", fn(vector.TimestampTZ).
		Runs(kernel.Scalars(func(r *row) int64 { return r.Env.Now.UnixMicro() })))
	for sqlNames, t := range map[string]*vector.Type{
		"current_date today": date, "current_localtimestamp localtimestamp": vector.Timestamp,
		"current_localtime localtime current_time get_current_time": vector.Time,
	} {
		registry.Define(sqlNames, fn(t).Means(registry.Macro(func(b *registry.Builder, _ []plan.Expr) plan.Expr { return b.Cast(b.Call("now"), t) })))
	}
	registry.Define("ago", fn(vector.TimestampTZ, interval).Means(registry.Macro(func(b *registry.Builder, args []plan.Expr) plan.Expr {
		return b.Call("subtract", b.Call("now"), args[0])
	})))
	registry.Define("timezone", fn(nil, varchar, timestamp).Refined(zoneSignature).Runs(kernel.With(changeZone)))
	for name, wanted := range map[string]bool{"isfinite": true, "isinf": false} {
		test := kernel.Scalars(func(r *row) bool { return isFinite(r.Type(0), r.Int(0)) == wanted })
		registry.Define(name, fn(vector.Bool, date).Runs(test), fn(vector.Bool, timestamp).Runs(test))
	}
}

func isFinite(t *vector.Type, count int64) bool {
	if t.Kind == vector.KindDate {
		return calendar.IsFiniteDate(count)
	}
	return calendar.IsFinite(count)
}

func clockOf(site *kernel.Site, arg int) *calendar.Clock {
	return calendar.ClockOf(site.Type(arg), site.Env.Location())
}

// onClock prepares a function that needs the clock of one of its arguments.
func onClock(arg int, prepare func(*calendar.Clock) kernel.Prepare) kernel.Prepare {
	return func(site *kernel.Site) (kernel.Func, error) { return prepare(clockOf(site, arg))(site) }
}

// zoneClock is the clock of a zone that an argument names.
type zoneClock struct{ kernel.Parsed[*calendar.Clock] }

// of returns the clock of UTC after failing the row, if the zone is unknown.
func (z *zoneClock) of(r *row, arg int, unit vector.Unit) *calendar.Clock {
	clock, err := z.Get(r.Bytes(arg), func(name string) (*calendar.Clock, error) {
		zone, err := calendar.LoadZone(name)
		return calendar.NewClock(unit, zone), err
	})
	if !r.Check(err) {
		return calendar.NewClock(unit, time.UTC)
	}
	return clock
}

func zoneSignature(s *registry.Signature) (err error) {
	s.Result = vector.TimestampOf(s.Params[1].Unit, !s.Params[1].Zoned)
	zone, known := s.Literal(0)
	if s.Fallible = !known; known {
		_, err = calendar.LoadZone(zone.Bytes)
	}
	return err
}

func changeZone(zone *zoneClock) kernel.Prepare {
	return kernel.Scalars(func(r *row) int64 {
		clock := zone.of(r, 0, r.Type(1).Unit)
		if r.Type(1).Zoned {
			return clock.Wall(r.Int(1))
		}
		return clock.Instant(r.Int(1))
	})
}

func findPart(name string) (calendar.Part, error) {
	if part, ok := calendar.FindPart(name); ok {
		return part, nil
	}
	known := make([]string, calendar.Parts)
	for part := range calendar.Parts {
		known[part] = part.String()
	}
	return 0, fault.Invalidf("unknown date part %.60q%s", name, names.Hint(name, known))
}

// byPart prepares a function whose first argument names a part. When that is not
// constant, each row runs alone through the kernel of its part.
func byPart(prepare func(*kernel.Site, calendar.Part) (kernel.Func, error)) kernel.Prepare {
	return func(site *kernel.Site) (kernel.Func, error) {
		var kernels [calendar.Parts]kernel.Func
		find := func(name string) (_ kernel.Func, err error) {
			part, err := findPart(name)
			if err == nil && kernels[part] == nil {
				kernels[part], err = prepare(site, part)
			}
			return kernels[part], err
		}
		if name, ok := site.Constant(0); ok {
			return find(name.Bytes)
		}
		var one vector.Batch
		for range site.Call.Args {
			one.Columns = append(one.Columns, &vector.Vector{})
		}
		var result vector.Vector
		return kernel.Boxed(func(r *row) vector.Value {
			one.Take(&vector.Batch{Columns: r.Args}, []int32{int32(r.Index)})
			result.Reset(site.Call.Result, 1)
			if run, err := find(r.Text(0)); r.Check(err) && r.Check(run(one.Columns, &result)) {
				return result.Value(0)
			}
			return vector.Value{}
		})(site)
	}
}

// partSignature checks a literal part at once; any other may fail later.
func partSignature(s *registry.Signature, allowed func(calendar.Part) bool) error {
	name, known := s.Literal(0)
	if s.Fallible = s.Fallible || !known; !known {
		return nil
	}
	part, err := findPart(name.Bytes)
	if err == nil && !allowed(part) {
		return noSuchPart(part, s.Params[1])
	}
	return err
}

func noSuchPart(part calendar.Part, t *vector.Type) error {
	return fault.Invalidf("the part %s does not apply to %s here", part, t)
}

// checked returns a result, and fails the row unless ok.
func checked[T any](r *row, result T, ok bool) T {
	if !ok {
		r.OutOfRange()
	}
	return result
}
