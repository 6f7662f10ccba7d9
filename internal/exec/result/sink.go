// Package result turns the rows of a query into Arrow records, in order.
package result

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"flightd/internal/exec/pipeline"
	"flightd/internal/fault"
	"flightd/internal/vector"
	"flightd/internal/vector/arrowconv"
)

const (
	// recordBytes is the size at which a record is sent. One holds less than
	// twice as much, unless a single row does.
	recordBytes = 1 << 20
	// patience is how long rows wait for others to fill their record.
	patience = 100 * time.Millisecond
)

// Sink packs rows on the lanes that made them, and passes the records on.
type Sink struct {
	query  *pipeline.Query
	outbox *outbox
	lanes  pipeline.Local[record]

	// trickle gathers the rows of successive one-lane pipelines, such as the
	// rounds of a recursion, which would else make a tiny record each.
	// It belongs to the next lane that pushes, or to the timer.
	trickle    *record
	timer      *time.Timer
	hasTrickle atomic.Bool
	trickleMu  sync.Mutex
}

// record is a record being filled.
type record struct {
	*arrowconv.Packer
	scale  scale
	opened time.Time // of its first row
}

// NewSink returns a sink whose calls of emit never overlap. It must be closed.
func NewSink(q *pipeline.Query, fields []vector.Field, emit func(arrow.RecordBatch) error) *Sink {
	lanes := pipeline.NewLocal(q, func() (*record, error) { return &record{Packer: arrowconv.NewPacker(fields, q.Memory)}, nil })
	return &Sink{query: q, outbox: newOutbox(q, emit), lanes: lanes}
}

// Push packs a batch.
func (s *Sink) Push(lane *pipeline.Lane, batch *vector.Batch) error {
	if lane.Alone {
		s.takeTrickle()
	} else if err := s.sendTrickle(); err != nil {
		return err
	}
	r, err := s.lanes.Of(lane)
	if err != nil {
		return err
	}
	return s.pack(lane, r, batch)
}

func (s *Sink) pack(lane *pipeline.Lane, r *record, batch *vector.Batch) error {
	if batch.Len > 1 && r.scale.exceeds(batch, recordBytes) {
		var slicer pipeline.Slicer
		half := batch.Len / 2
		if err := s.pack(lane, r, slicer.Slice(batch, 0, half)); err != nil {
			return err
		}
		return s.pack(lane, r, slicer.Slice(batch, half, batch.Len-half))
	}
	if r.Rows() == 0 {
		if err := lane.WaitUntil(func() bool { return s.outbox.admits(lane) }); err != nil {
			return err
		}
		r.opened = time.Now()
	}
	if err := r.Append(batch); err != nil {
		return err
	}
	if r.Bytes() >= recordBytes || time.Since(r.opened) > patience {
		s.send(r, lane.Morsel())
	}
	return nil
}

// Flush sends the last rows of the lane's morsel.
func (s *Sink) Flush(lane *pipeline.Lane) error {
	if err := s.sendRest(lane); err != nil {
		return err
	}
	lane.Retire()
	s.outbox.advance()
	return nil
}

func (s *Sink) sendRest(lane *pipeline.Lane) error {
	r := s.lanes.Opened(lane)
	if lane.Alone {
		s.leaveTrickle(r)
		return nil
	}
	if err := s.sendTrickle(); err != nil {
		return err
	}
	s.send(r, lane.Morsel())
	return nil
}

func (s *Sink) leaveTrickle(r *record) {
	s.trickleMu.Lock()
	defer s.trickleMu.Unlock()
	if r == nil || r.Rows() == 0 {
		return
	}
	s.trickle = r
	s.hasTrickle.Store(true)
	if left := patience - time.Since(r.opened); s.timer == nil {
		s.timer = time.AfterFunc(left, s.losePatience)
	} else {
		s.timer.Reset(left)
	}
}

func (s *Sink) losePatience() {
	if err := s.sendTrickle(); err != nil {
		s.query.Fail(err)
	}
}

func (s *Sink) takeTrickle() {
	s.trickleMu.Lock()
	defer s.trickleMu.Unlock()
	s.hasTrickle.Store(false)
}

// sendTrickle sends what one-lane pipelines have left, ahead of all that follows.
func (s *Sink) sendTrickle() (err error) {
	defer fault.Recover(&err)
	if !s.hasTrickle.Load() {
		return nil
	}
	s.trickleMu.Lock()
	defer s.trickleMu.Unlock()
	if !s.hasTrickle.Load() {
		return nil
	}
	defer s.hasTrickle.Store(false)
	s.send(s.trickle, 0)
	return nil
}

func (s *Sink) send(r *record, morsel int64) {
	if r != nil && r.Rows() > 0 {
		size := int64(r.Bytes())
		s.outbox.post(parcel{r.Flush(), size, morsel})
	}
}

// Finish returns when every row has been emitted.
func (s *Sink) Finish() error {
	s.outbox.hold()
	if err := s.sendTrickle(); err != nil {
		return err
	}
	s.query.Rest()
	s.outbox.finish()
	return s.query.Err()
}

// Close drops what was not emitted. No call of emit outlasts it.
func (s *Sink) Close() {
	s.query.Rest()
	s.query.Fail(context.Canceled)
	if s.takeTrickle(); s.timer != nil {
		s.timer.Stop()
	}
	s.outbox.discard()
	s.lanes.Close(func(r *record) { r.Close() })
}
