package exec

import (
	"context"

	"flightd/internal/exec/compute"
	"flightd/internal/exec/pipeline"
	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// RunBatches is Run for a consumer of batches, which it calls on the lanes that
// made them. If inOrder is set or the query sorts, calls come in order and never overlap.
func RunBatches(ctx context.Context, query *plan.Query, options Options, inOrder bool, emit func(*vector.Batch, scan.Waiter) error) (err error) {
	defer fault.Recover(&err)
	inOrder = inOrder || sorts(query.Node)
	q := options.Scheduler.Start(ctx, pipeline.Settings{
		Memory: options.Memory, BatchRows: options.BatchRows, Ordered: options.PreserveOrder || inOrder, ForceSpill: options.ForceSpill,
	})
	defer q.Close()
	e := &executor{Options: options, query: q}
	err = e.evaluate(query.Node, compute.Exprs(query.Columns), demand{}, pipeline.Into(func(lane *pipeline.Lane, batch *vector.Batch) error {
		if inOrder {
			if err := lane.WaitUntil(lane.IsFirst); err != nil {
				return err
			}
		}
		return emit(batch, lane.Wait)
	}))
	if err != nil {
		return err
	}
	return q.Err()
}
