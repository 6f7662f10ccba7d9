// Package activity follows each query from its call to its end, and lists those
// that run and those that ended last.
package activity

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"flightd/internal/engine/admission"
	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/scan"
)

// State is how far a query has come.
type State string

// The states of a query. The last three are final.
const (
	Planning  State = "planning"
	Queued    State = "queued"
	Running   State = "running"
	Paused    State = "paused" // its client does not read
	Finished  State = "finished"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// longestKept bounds the text and the error that are remembered of a query.
const longestKept = 4 << 10

// patience is how long a query keeps its place while its client reads nothing.
const patience = 250 * time.Millisecond

// Caller is whom a query is for.
type Caller struct {
	User    string
	Client  string // an address
	IsAdmin bool   // sees and cancels everybody's queries
	Limits  admission.Limits
}

// Report is what is known of a query at one time.
type Report struct {
	Caller
	ID    string
	Text  string // empty for a call that holds no statement
	State State
	Error string

	Started         time.Time
	Elapsed, Queued time.Duration
	Admitted        time.Time // zero if nothing was executed

	Rows, BytesRead, PeakMemory int64
	SkippedBy                   [scan.Reasons]int64
}

// BytesSkipped sums the reasons to skip.
func (r *Report) BytesSkipped() (sum int64) {
	for _, bytes := range r.SkippedBy {
		sum += bytes
	}
	return sum
}

// Query follows the work of one call, from Begin to End. Statements that run
// with its context count toward it. It is safe for concurrent use.
type Query struct {
	registry *Registry
	cancel   context.CancelCauseFunc
	counters scan.Counters
	rows     atomic.Int64

	mu          sync.Mutex
	report      Report
	queuedSince time.Time
	account     *memory.Account  // of the latest execution
	place       *admission.Place // likewise, if it had to queue
}

type queryKey struct{}

// Begin starts a query under a new id. Nobody sees it before Describe.
func (r *Registry) Begin(ctx context.Context, caller Caller) (context.Context, *Query) {
	q := newQuery(r, caller)
	ctx, q.cancel = context.WithCancelCause(context.WithValue(ctx, queryKey{}, q))
	return ctx, q
}

func newQuery(r *Registry, caller Caller) *Query {
	return &Query{registry: r, report: Report{Caller: caller, ID: fmt.Sprintf("%016x", rand.Uint64()), State: Planning, Started: time.Now()}}
}

// Of returns the context's query. Work outside any call, as on the
// command line, gets one that nobody watches.
func Of(ctx context.Context) *Query {
	if q, ok := ctx.Value(queryKey{}).(*Query); ok {
		return q
	}
	return newQuery(nil, Caller{})
}

// Describe lists the query with its text. An id that is not empty replaces its
// own: the calls that plan a query and fetch its parts all share one.
func (q *Query) Describe(id, text string) {
	q.update(func(r *Report) {
		if r.Text = abridged(text); id != "" {
			r.ID = id
		}
	})
	q.registry.add(q)
}

// ID returns the name by which the query is listed, logged and cancelled.
func (q *Query) ID() string { return q.Report().ID }

// Stop ends the query's context, with a cause for its client.
func (q *Query) Stop(cause error) { q.cancel(cause) }

// End returns the final report, and whether the call is worth remembering: one
// that only planned is not, since the call that runs the plan takes its place.
func (q *Query) End(err error) (report Report, counts bool) {
	q.cancel(nil)
	report = q.Report()
	counts = err != nil || report.State != Planning
	switch {
	case err == nil:
		report.State = Finished
	case errors.Is(err, context.Canceled) || fault.KindOf(err) == fault.Cancelled:
		report.State, report.Error = Cancelled, abridged(err.Error())
	default:
		report.State, report.Error = Failed, abridged(err.Error())
	}
	q.registry.remove(q, report, counts)
	return report, counts
}

// Report returns the query's figures so far.
func (q *Query) Report() Report {
	q.mu.Lock()
	defer q.mu.Unlock()
	report := q.report
	report.Elapsed, report.Rows, report.BytesRead = time.Since(report.Started), q.rows.Load(), q.counters.BytesRead.Load()
	for reason := range scan.Reasons {
		report.SkippedBy[reason] = q.counters.BytesSkipped[reason].Load()
	}
	if report.State == Queued {
		report.Queued += time.Since(q.queuedSince)
	}
	if q.account != nil {
		report.PeakMemory = max(report.PeakMemory, q.account.Peak())
	}
	return report
}

func (q *Query) update(change func(*Report)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	change(&q.report)
}

// AddRows counts rows that were returned or stored.
func (q *Query) AddRows(rows int64) { q.rows.Add(rows) }

// Counters returns where the query's scans count their work.
func (q *Query) Counters() *scan.Counters { return &q.counters }

// Enter waits for the query's turn, which lasts until Leave.
func (q *Query) Enter(ctx context.Context, queue *admission.Queue) (err error) {
	q.enqueue()
	caller := q.Report().Caller
	q.place, err = queue.Enter(ctx, caller.User, caller.Limits)
	return err
}

// Leave ends the turn that Enter began.
func (q *Query) Leave() {
	q.place.Leave()
	q.place = nil
}

func (q *Query) enqueue() {
	q.update(func(r *Report) { r.State, q.queuedSince = Queued, time.Now() })
}

// Start notes that an execution begins, or with a nil account some other effect.
func (q *Query) Start(account *memory.Account) {
	q.update(func(r *Report) {
		if r.State == Queued {
			r.Queued += time.Since(q.queuedSince)
		}
		if r.Admitted.IsZero() {
			r.Admitted = time.Now()
		}
		if q.account != nil {
			r.PeakMemory = max(r.PeakMemory, q.account.Peak())
		}
		r.State, q.account = Running, account
	})
}

// Deliver calls send, which waits for the client. If that takes long, the query
// pauses meanwhile.
func (q *Query) Deliver(ctx context.Context, send func() error) error {
	if q.place == nil {
		return send()
	}
	paused := make(chan struct{})
	timer := time.AfterFunc(patience, func() {
		defer close(paused)
		q.place.Pause()
		q.update(func(r *Report) { r.State = Paused })
	})
	err := func() (err error) {
		defer fault.Recover(&err)
		return send()
	}()
	if timer.Stop() {
		return err
	}
	if <-paused; err != nil {
		return err
	}
	q.enqueue()
	err = q.place.Resume(ctx)
	q.Start(q.account)
	return err
}

// abridged copies what it keeps, so that a long text can be collected.
func abridged(text string) string {
	if len(text) <= longestKept {
		return text
	}
	return strings.ToValidUTF8(text[:longestKept], "") + "..."
}
