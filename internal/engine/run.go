package engine

import (
	"context"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"flightd/internal/exec"
	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/scan"
)

// Run passes the result to emit as it is made. Calls of emit never overlap;
// each owns its record and must release it.
func (s *Statement) Run(ctx context.Context, emit func(arrow.RecordBatch) error) (err error) {
	defer fault.Recover(&err)
	switch {
	case s.unbound:
		return fault.Invalidf("the statement has %d parameters, and no values were bound to them", len(s.ParameterTypes))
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

// runner executes a plan, and decides where its rows go.
type runner func(context.Context, exec.Options) error

func toRecords(query *plan.Query, emit func(arrow.RecordBatch) error) runner {
	return func(ctx context.Context, options exec.Options) error {
		q := queryOf(ctx)
		return exec.Run(ctx, query, options, func(record arrow.RecordBatch) error {
			q.rows.Add(record.NumRows())
			return q.deliver(ctx, func() error { return emit(record) })
		})
	}
}

// execute waits for the statement's turn, and calls run with its resources. It
// returns the most memory that the run held.
func (s *Statement) execute(ctx context.Context, profile *exec.Profile, run runner) (peak int64, err error) {
	e, q := s.engine, queryOf(ctx)
	if mustQueue(s.query) {
		q.enqueue()
		if q.place, err = e.admission.enter(ctx, q.Report().Caller); err != nil {
			return 0, err
		}
		defer func() {
			q.place.leave()
			q.place = nil
		}()
	}
	account := e.pool.NewAccount()
	defer account.Close()
	q.start(account)
	env := *s.env
	env.Canceled, env.Memory = ctx.Err, account
	rows, _ := strconv.Atoi(s.settings[batchRows]) // Setting has checked it
	err = run(ctx, exec.Options{
		Scheduler: e.scheduler, Memory: account, Spill: e.spill, Env: &env, Profile: profile,
		Scan: func(ctx context.Context, table plan.Table, request scan.Request) (scan.Source, error) {
			if profile == nil { // else each scan has its own, which measure adds up
				request.Counters = &q.counters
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
	source, ok := table.(interface {
		Scan(context.Context, scan.Request) (scan.Source, error)
	})
	if !ok {
		return nil, fault.Internalf("table %v cannot be scanned", table.Name())
	}
	return source.Scan(ctx, request)
}
