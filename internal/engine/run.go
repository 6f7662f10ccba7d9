package engine

import (
	"context"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"flightd/catalog"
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
	case s.query == nil:
		return nil
	case s.explain != nil:
		return s.emitExplanation(ctx, emit)
	}
	_, err = s.execute(ctx, s.query, nil, emit)
	return err
}

// execute returns the most memory that the query held.
func (s *Statement) execute(ctx context.Context, query *plan.Query, profile *exec.Profile, emit func(arrow.RecordBatch) error) (peak int64, err error) {
	e := s.engine
	// A query without tables, such as a driver's ping, never queues.
	if len(s.Versions) > 0 {
		leave, err := e.admission.enter(ctx)
		if err != nil {
			return 0, err
		}
		defer leave()
	}
	account := e.pool.NewAccount()
	defer account.Close()
	env := *s.env
	env.Canceled, env.Memory = ctx.Err, account
	rows, _ := strconv.Atoi(s.settings[batchRows]) // Setting has checked it
	err = exec.Run(ctx, query, exec.Options{
		Scheduler: e.scheduler, Memory: account, Spill: e.spill, Env: &env, Scan: scanTable, Profile: profile,
		BatchRows:      rows,
		PreserveOrder:  s.settings.isOn(preserveOrder),
		RuntimeFilters: s.settings.isOn(runtimeFilters),
		ForceSpill:     s.settings.isOn(forceSpill),
	}, emit)
	return account.Peak(), err
}

func scanTable(ctx context.Context, table plan.Table, request scan.Request) (scan.Source, error) {
	snapshot, ok := table.(*catalog.Snapshot)
	if !ok {
		return nil, fault.Internalf("table %v is not of this lake", table.Name())
	}
	return snapshot.Scan(ctx, request)
}
