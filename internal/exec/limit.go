package exec

import (
	"errors"
	"math"
	"sync/atomic"

	"flightd/internal/exec/pipeline"
	"flightd/internal/exec/table"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// aheadBytes bounds the rows that a lane keeps while an earlier morsel runs.
const aheadBytes = 8 << 20

func (e *executor) limit(node *plan.Limit, want demand, sink pipeline.Sink) error {
	if node.Count == 0 {
		return nil
	}
	end, input := int64(math.MaxInt64), demand{columns: want.columns, serial: want.serial}
	if node.Count != plan.NoLimit && node.Count < end-node.Offset {
		end = node.Offset + node.Count
		input.rows = end
	}
	enough := &pipeline.Enough{}
	sink = e.rowsBetween(node.Offset, end, enough, sink)
	if e.query.Ordered {
		ordered := e.inOrder(plan.Types(want.columns), input.rows, sink)
		defer ordered.close()
		sink = ordered
	}
	if err := e.run(node.Input, input, sink); !errors.Is(err, enough) {
		return err
	}
	return nil
}

// rowsBetween passes on the rows whose place in order of arrival is in [start, end).
func (e *executor) rowsBetween(start, end int64, enough error, next pipeline.Sink) pipeline.Sink {
	var arrived atomic.Int64
	return pipeline.Through(next, func(lane *pipeline.Lane, batch *vector.Batch) error {
		after := arrived.Add(int64(batch.Len))
		before := after - int64(batch.Len)
		if from, to := max(start, before), min(end, after); from < to {
			var slicer pipeline.Slicer
			if err := next.Push(lane, slicer.Slice(batch, int(from-before), int(to-from))); err != nil {
				return err
			}
		}
		if after >= end {
			return enough
		}
		return nil
	})
}

// orderedSink passes rows on in the order of their morsels, from one lane at a
// time. The other lanes work ahead as far as aheadBytes allows.
type orderedSink struct {
	next   pipeline.Sink
	wanted int64 // unless zero, no lane need keep more rows
	ahead  pipeline.Local[table.Table]
}

func (e *executor) inOrder(types []*vector.Type, wanted int64, next pipeline.Sink) *orderedSink {
	ahead := pipeline.NewLocal(e.query, func() (*table.Table, error) { return table.New(types, e.Memory), nil })
	return &orderedSink{next, wanted, ahead}
}

func (s *orderedSink) Push(lane *pipeline.Lane, batch *vector.Batch) error {
	if !lane.IsFirst() {
		ahead, err := s.ahead.Of(lane)
		if err != nil {
			return err
		}
		wantsMore := s.wanted == 0 || int64(ahead.Len+batch.Len) < s.wanted
		if wantsMore && ahead.Size() < min(aheadBytes, lane.Query.Allowance()) {
			return ahead.AppendAll(batch)
		}
		if err := lane.WaitUntil(lane.IsFirst); err != nil {
			return err
		}
	}
	if err := s.catchUp(lane); err != nil {
		return err
	}
	return s.next.Push(lane, batch)
}

func (s *orderedSink) Flush(lane *pipeline.Lane) error {
	err := s.catchUp(lane)
	if err != nil && !pipeline.IsEnough(err) {
		return err
	}
	if err := s.next.Flush(lane); err != nil {
		return err
	}
	return err
}

func (s *orderedSink) catchUp(lane *pipeline.Lane) error {
	ahead := s.ahead.Opened(lane)
	if ahead == nil || ahead.Len == 0 {
		return nil
	}
	defer ahead.Close()
	if err := lane.WaitUntil(lane.IsFirst); err != nil {
		return err
	}
	var slicer pipeline.Slicer
	return slicer.Push(lane, &ahead.Batch, 0, ahead.Len, s.next)
}

func (s *orderedSink) close() { s.ahead.Close((*table.Table).Close) }
