package result

import (
	"slices"
	"sort"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"flightd/internal/exec/pipeline"
	"flightd/internal/fault"
)

const (
	// windowBytes bounds the records that wait for earlier morsels or for the
	// client. It holds a few row groups, so that later lanes rarely stall.
	windowBytes = 32 << 20
	// headroomBytes is how far the earliest morsel may always run ahead of the client.
	headroomBytes = 2 * recordBytes
)

type parcel struct {
	record       arrow.RecordBatch
	size, morsel int64
}

// outbox puts records in the order of their morsels, and emits them from a
// goroutine of its own, so that a lane never waits for the network to take one.
type outbox struct {
	query   *pipeline.Query
	emit    func(arrow.RecordBatch) error
	courier sync.WaitGroup

	mu              sync.Mutex
	early           []parcel // by morsel; an earlier one is unfinished
	due             []parcel
	bytes, dueBytes int64
	delivering      bool
	held            bool // the query's own goroutine will deliver the rest
}

func newOutbox(q *pipeline.Query, emit func(arrow.RecordBatch) error) *outbox {
	return &outbox{query: q, emit: emit}
}

// admits reports whether the lane may begin another record.
func (o *outbox) admits(lane *pipeline.Lane) bool {
	o.mu.Lock()
	bytes, dueBytes := o.bytes, o.dueBytes
	o.mu.Unlock()
	q := o.query
	if dueBytes < headroomBytes && (!q.Ordered || lane.IsFirst()) {
		return true
	}
	return q.Ordered && bytes < min(windowBytes, q.Budget()/4) && !q.Crowded(0)
}

func (o *outbox) post(p parcel) {
	o.mu.Lock()
	o.bytes += p.size
	place := sort.Search(len(o.early), func(i int) bool { return o.early[i].morsel > p.morsel })
	o.early = slices.Insert(o.early, place, p)
	o.mu.Unlock()
	o.advance()
}

// advance releases the records that no unfinished morsel precedes.
func (o *outbox) advance() {
	o.mu.Lock()
	defer o.mu.Unlock()
	earliest := o.query.Earliest()
	for len(o.early) > 0 && (!o.query.Ordered || o.early[0].morsel <= earliest) {
		o.due, o.dueBytes = append(o.due, o.early[0]), o.dueBytes+o.early[0].size
		o.early[0], o.early = parcel{}, o.early[1:]
	}
	if len(o.due) > 0 && !o.delivering && !o.held {
		o.delivering = true
		o.courier.Go(o.deliver)
	}
}

func (o *outbox) deliver() {
	for p, ok := o.nextDue(parcel{}); ok; p, ok = o.nextDue(p) {
		if err := o.emitSafely(p.record); err != nil {
			o.query.Fail(err)
		}
	}
}

func (o *outbox) emitSafely(record arrow.RecordBatch) (err error) {
	defer fault.Recover(&err)
	return o.emit(record)
}

// nextDue forgets the parcel just emitted, and takes the next.
func (o *outbox) nextDue(sent parcel) (next parcel, ok bool) {
	defer o.query.Signal()
	o.mu.Lock()
	defer o.mu.Unlock()
	o.bytes, o.dueBytes = o.bytes-sent.size, o.dueBytes-sent.size
	if o.delivering = len(o.due) > 0 && o.query.Err() == nil; o.delivering {
		next, o.due[0], o.due = o.due[0], parcel{}, o.due[1:]
	}
	return next, o.delivering
}

// hold starts no more couriers, which spares a small result a goroutine.
func (o *outbox) hold() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.held = true
}

func (o *outbox) finish() {
	o.advance()
	o.courier.Wait()
	o.deliver()
}

func (o *outbox) discard() {
	o.hold()
	o.courier.Wait()
	for _, p := range slices.Concat(o.early, o.due) {
		p.record.Release()
	}
	o.early, o.due = nil, nil
}
