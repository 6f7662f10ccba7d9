package activity

import (
	"context"
	"maps"
	"slices"
	"sync"

	"flightd/internal/fault"
)

// recentQueries is how many ended queries are remembered.
const recentQueries = 1000

// Registry knows the queries that run, and those that ended last. It is safe
// for concurrent use.
type Registry struct {
	mu     sync.Mutex
	live   map[*Query]struct{}
	recent []Report // a ring
	ended  int
}

// NewRegistry returns one without queries.
func NewRegistry() *Registry { return &Registry{live: map[*Query]struct{}{}} }

func (r *Registry) add(q *Query) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.live[q] = struct{}{}
}

func (r *Registry) remove(q *Query, final Report, remember bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, listed := r.live[q]
	delete(r.live, q)
	if !listed || !remember {
		return
	}
	if len(r.recent) < recentQueries {
		r.recent = append(r.recent, Report{})
	}
	r.recent[r.ended%recentQueries] = final
	r.ended++
}

// Reports returns what the caller of the context's query may see, the latest first.
func (r *Registry) Reports(ctx context.Context) []Report {
	viewer := Of(ctx).Report().Caller
	r.mu.Lock()
	live, reports := slices.Collect(maps.Keys(r.live)), slices.Clone(r.recent)
	r.mu.Unlock()
	for _, q := range live {
		reports = append(reports, q.Report())
	}
	reports = slices.DeleteFunc(reports, func(report Report) bool { return !viewer.oversees(report.Caller) })
	slices.SortFunc(reports, func(a, b Report) int { return b.Started.Compare(a.Started) })
	return reports
}

func (c Caller) oversees(owner Caller) bool { return c.IsAdmin || c.User == owner.User }

// Cancel stops the query with an id, for the caller of the context's query.
// Another user's query looks like one that has ended, except to an administrator.
func (r *Registry) Cancel(ctx context.Context, id string) error {
	by, found := Of(ctx).Report().Caller, false
	r.mu.Lock()
	defer r.mu.Unlock()
	for q := range r.live {
		if report := q.Report(); report.ID == id && by.oversees(report.Caller) {
			q.Stop(fault.Errorf(fault.Cancelled, "the query was cancelled by %s", by.User))
			found = true
		}
	}
	if !found {
		return fault.Errorf(fault.Missing, "no query of yours with the id %q is running on this server", id)
	}
	return nil
}
