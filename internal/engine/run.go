package engine

import (
	"context"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"flightd/internal/engine/activity"
	"flightd/internal/exec"
	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// Run passes the result to emit as it is made. Calls of emit never overlap;
// each owns its record and must release it.
func (s *Statement) Run(ctx context.Context, emit func(arrow.RecordBatch) error) (err error) {
	defer fault.Recover(&err)
	switch {
	case s.unbound:
		return s.errUnbound()
	case s.effect != nil:
		_, err = s.Apply(ctx, nil)
		return err
	case s.query == nil:
		return nil
	case s.explain != nil:
		return s.emitExplanation(ctx, emit)
	}
	_, err = s.execute(ctx, nil, toRecords(s.query, emit))
	return err
}

// RunBatches is Run for a query whose rows stay in this process. Several lanes
// call emit at once, unless the query sorts.
func (s *Statement) RunBatches(ctx context.Context, emit func(*vector.Batch, scan.Waiter) error) (err error) {
	defer fault.Recover(&err)
	if !s.IsQuery() {
		return fault.Invalidf("the statement must be a query without parameters")
	}
	_, err = s.execute(ctx, nil, func(ctx context.Context, options exec.Options) error {
		return exec.RunBatches(ctx, s.query, options, false, emit)
	})
	return err
}

func (s *Statement) errUnbound() error {
	return fault.Invalidf("the statement has %d parameters, and no values were bound to them", len(s.ParameterTypes))
}

// runner executes a plan, and decides where its rows go.
type runner func(context.Context, exec.Options) error

func toRecords(query *plan.Query, emit func(arrow.RecordBatch) error) runner {
	return func(ctx context.Context, options exec.Options) error {
		q := activity.Of(ctx)
		return exec.Run(ctx, query, options, func(record arrow.RecordBatch) error {
			q.AddRows(record.NumRows())
			return q.Deliver(ctx, func() error { return emit(record) })
		})
	}
}

// execute waits for the statement's turn, and calls run with its resources. It
// returns the most memory that the run held.
func (s *Statement) execute(ctx context.Context, profile *exec.Profile, run runner) (peak int64, err error) {
	e, q := s.engine, activity.Of(ctx)
	if mustQueue(s.query) {
		if err := q.Enter(ctx, e.admission); err != nil {
			return 0, err
		}
		defer q.Leave()
	}
	account := e.pool.NewAccount()
	defer account.Close()
	q.Start(account)
	env := *s.env
	env.Canceled, env.Memory = ctx.Err, account
	rows, _ := strconv.Atoi(s.settings[batchRows]) // Setting has checked it
	err = run(ctx, exec.Options{
		Scheduler: e.scheduler, Memory: account, Spill: e.spill, Env: &env, Profile: profile,
		Scan: func(ctx context.Context, table plan.Table, request scan.Request) (scan.Source, error) {
			if profile == nil { // else each scan has its own, which measure adds up
				request.Counters = q.Counters()
			}
			return scanTable(ctx, table, request)
		},
		BatchRows:      rows,
		PreserveOrder:  s.settings.isOn(preserveOrder),
		RuntimeFilters: s.settings.isOn(runtimeFilters),
		ForceSpill:     s.settings.isOn(forceSpill),
	})
	return account.Peak(), err
}

// mustQueue is false for a query whose rows are all in its plan, so that a
// driver's ping and a look at system.queries are answered by a full server too.
func mustQueue(query *plan.Query) (must bool) {
	if query == nil {
		return true
	}
	plan.Walk(query.Node, func(n plan.Node) {
		switch n.(type) {
		case *plan.Read, *plan.Series, *plan.Unnest, *plan.Recursive:
			must = true
		}
	})
	return must
}

func scanTable(ctx context.Context, table plan.Table, request scan.Request) (scan.Source, error) {
	source, ok := table.(Input)
	if !ok {
		return nil, fault.Internalf("table %v cannot be scanned", table.Name())
	}
	return source.Scan(ctx, request)
}
