package pipeline

import (
	"sync/atomic"
	"time"
)

// Meter adds up what one operator did.
type Meter struct {
	Rows, Nanoseconds, SpilledBytes atomic.Int64
}

type stopwatch struct {
	meter   *Meter
	started time.Time
}

// Charge books the lane's time to a meter from now on, or to none if it is nil,
// and returns the meter that had it before.
func (s *stopwatch) Charge(meter *Meter) *Meter {
	before := s.meter
	if before != meter {
		now := time.Now()
		if before != nil {
			before.Nanoseconds.Add(int64(now.Sub(s.started)))
		}
		s.meter, s.started = meter, now
	}
	return before
}

// Meter returns the meter that the lane's time is booked to, or nil.
func (s *stopwatch) Meter() *Meter { return s.meter }
