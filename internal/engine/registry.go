package engine

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// recentQueries is how many ended queries are remembered.
const recentQueries = 1000

// registry knows the queries that run, and those that ended last.
type registry struct {
	mu     sync.Mutex
	live   map[*Query]struct{}
	recent []Report // a ring
	ended  int
}

func newRegistry() *registry { return &registry{live: map[*Query]struct{}{}} }

func (r *registry) add(q *Query) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.live[q] = struct{}{}
}

func (r *registry) remove(q *Query, final Report, remember bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, listed := r.live[q]
	if delete(r.live, q); !listed || !remember {
		return
	}
	if len(r.recent) < recentQueries {
		r.recent = append(r.recent, Report{})
	}
	r.recent[r.ended%recentQueries] = final
	r.ended++
}

// reports returns what a caller may see, the latest first.
func (r *registry) reports(viewer Caller) []Report {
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
func (e *Engine) Cancel(ctx context.Context, id string) error {
	by, found := queryOf(ctx).Report().Caller, false
	e.queries.mu.Lock()
	defer e.queries.mu.Unlock()
	for q := range e.queries.live {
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

// queryColumns are the columns of system.queries.
var queryColumns = []struct {
	name  string
	value func(*Report) vector.Value
}{
	{"id", func(r *Report) vector.Value { return text(r.ID) }},
	{"user_name", func(r *Report) vector.Value { return text(r.User) }},
	{"client", func(r *Report) vector.Value { return text(r.Client) }},
	{"state", func(r *Report) vector.Value { return text(string(r.State)) }},
	{"started", func(r *Report) vector.Value { return vector.IntValue(vector.TimestampTZ, r.Started.UnixMicro()) }},
	{"seconds", func(r *Report) vector.Value { return vector.DoubleValue(r.Elapsed.Seconds()) }},
	{"queued_seconds", func(r *Report) vector.Value { return vector.DoubleValue(r.Queued.Seconds()) }},
	{"result_rows", func(r *Report) vector.Value { return vector.IntValue(vector.Int64, r.Rows) }},
	{"bytes_read", func(r *Report) vector.Value { return vector.IntValue(vector.Int64, r.BytesRead) }},
	{"bytes_skipped", func(r *Report) vector.Value { return vector.IntValue(vector.Int64, r.BytesSkipped()) }},
	{"peak_memory_bytes", func(r *Report) vector.Value { return vector.IntValue(vector.Int64, r.PeakMemory) }},
	{"query", func(r *Report) vector.Value { return text(strings.ToValidUTF8(r.Text, "?")) }},
	{"error", func(r *Report) vector.Value {
		if r.Error == "" {
			return vector.NullValue(vector.Text)
		}
		return text(strings.ToValidUTF8(r.Error, "?"))
	}},
}

// isSystemQueries reports whether a table's name is system.queries. Any other
// table of a schema named system is the lake's.
func isSystemQueries(name []string) bool {
	if len(name) == 3 && strings.EqualFold(name[0], CatalogName) {
		name = name[1:]
	}
	return slices.EqualFunc(name, []string{"system", "queries"}, strings.EqualFold)
}

// systemQueries returns the queries that the context's caller may see.
func (e *Engine) systemQueries(ctx context.Context) plan.Node {
	values := &plan.Values{}
	for _, column := range queryColumns {
		values.Columns = append(values.Columns, plan.NewColumn(column.name, column.value(&Report{}).Type))
	}
	for _, report := range e.queries.reports(queryOf(ctx).Report().Caller) {
		row := make([]plan.Expr, len(queryColumns))
		for i, column := range queryColumns {
			row[i] = plan.Constant(column.value(&report))
		}
		values.Rows = append(values.Rows, row)
	}
	return values
}
