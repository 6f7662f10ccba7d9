// Package exec runs plans.
//
// The executor walks a plan from the root. Each node wraps the sink that it is
// given in its own operator and asks its input to fill that, until a source is
// reached and a pipeline runs. A node that needs all of an input first, such as
// a sort or the build side of a join, has it fill a sink of its own, and is
// then the source of the next pipeline. So by the time a scan opens, every hash
// table above it is built, and its run-time filters are known.
//
// The sub-packages do the work: pipeline schedules it, join, group and sorting
// are the large operators, and table, keys and spill hold their rows.
package exec

import (
	"cmp"
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"flightd/internal/exec/pipeline"
	"flightd/internal/exec/result"
	"flightd/internal/exec/spill"
	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// Scheduler shares CPU slots among the queries of a process.
type Scheduler = pipeline.Scheduler

// NewScheduler returns a scheduler that lets so many threads compute at once.
func NewScheduler(threads int) *Scheduler { return pipeline.NewScheduler(threads) }

// SpillFolder holds the temporary files of the queries of a process.
type SpillFolder = spill.Folder

// OpenSpillFolder returns a folder of at most limit bytes, and removes what a
// crash has left in it. An empty path is the system's temporary folder, and a
// zero limit is none.
func OpenSpillFolder(path string, limit int64) (*SpillFolder, error) {
	return spill.OpenFolder(path, limit)
}

// Options are what a query runs with.
type Options struct {
	Scheduler *Scheduler
	Memory    *memory.Account
	Env       *function.Env
	// BatchRows is the most rows in a batch; zero means vector.BatchRows.
	BatchRows int
	// PreserveOrder keeps the rows of a scan in file order.
	PreserveOrder bool
	// RuntimeFilters lets joins and top-N narrow the scans below them.
	RuntimeFilters bool
	// ForceSpill makes every operator spill, for tests.
	ForceSpill bool
	// Spill may be nil: then a query that does not fit in memory fails.
	Spill *SpillFolder
	// Scan opens a table.
	Scan func(context.Context, plan.Table, scan.Request) (scan.Source, error)
	// Profile, unless nil, is filled with what each operator did.
	Profile *Profile
}

// Run executes a query. Calls of emit never overlap, and emit must release each
// record. When Run returns, no goroutine, buffer or file of the query is left.
func Run(ctx context.Context, query *plan.Query, options Options, emit func(arrow.RecordBatch) error) (err error) {
	defer fault.Recover(&err)
	q := options.start(ctx, sorts(query.Node))
	defer q.Close()
	sink := result.NewSink(q, query.Fields(), emit)
	defer sink.Close()

	e := &executor{Options: options, query: q}
	if err := e.fill(query.Relation, sink); err != nil {
		return err
	}
	return sink.Finish()
}

// RunBatches is Run for a consumer of batches, which it calls on the lanes that
// made them. If inOrder is set or the query sorts, calls come in order and never overlap.
func RunBatches(ctx context.Context, query *plan.Query, options Options, inOrder bool, emit func(*vector.Batch, scan.Waiter) error) (err error) {
	defer fault.Recover(&err)
	inOrder = inOrder || sorts(query.Node)
	q := options.start(ctx, inOrder)
	defer q.Close()
	e := &executor{Options: options, query: q}
	err = e.fill(query.Relation, pipeline.Into(func(lane *pipeline.Lane, batch *vector.Batch) error {
		if inOrder {
			if err := lane.WaitUntil(lane.IsFirst); err != nil {
				return err
			}
		}
		return emit(batch, lane.Wait)
	}))
	return cmp.Or(err, q.Err())
}

func (o Options) start(ctx context.Context, ordered bool) *pipeline.Query {
	return o.Scheduler.Start(ctx, pipeline.Settings{
		Memory: o.Memory, BatchRows: o.BatchRows, Ordered: o.PreserveOrder || ordered, ForceSpill: o.ForceSpill,
	})
}

// sorts reports whether the plan establishes an order that must survive.
func sorts(root plan.Node) (found bool) {
	plan.Walk(root, func(n plan.Node) {
		_, isSort := n.(*plan.Sort)
		found = found || isSort
	})
	return found
}
