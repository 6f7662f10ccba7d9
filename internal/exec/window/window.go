// Package window computes window functions over rows that are already sorted.
package window

import (
	"context"

	"flightd/internal/exec/pipeline"
	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Calculator computes the calls of one Window node, for one goroutine at a time.
type Calculator struct {
	node       *plan.Window
	positions  map[*plan.Column]int
	evaluators map[plan.Expr]*function.Evaluator
	account    *memory.Account
	charged    int64

	rows       *vector.Batch
	partitions runs
	peers      runs // of equal Order keys within a partition
	order      []*vector.Vector
}

// Compile prepares a node for batches of the given columns.
func Compile(w *plan.Window, inputs []*plan.Column, env *function.Env, account *memory.Account) (*Calculator, error) {
	c := &Calculator{node: w, positions: plan.Positions(inputs), evaluators: map[plan.Expr]*function.Evaluator{}, account: account}
	for _, e := range w.Exprs() {
		if _, isColumn := (*e).(*plan.Column); isColumn {
			continue
		}
		evaluator, err := function.Compile(*e, inputs, env)
		if err != nil {
			return nil, err
		}
		c.evaluators[*e] = evaluator
	}
	return c, nil
}

// bytesPerRow covers the runs, the frames and the positions that one call needs.
const bytesPerRow = 48

// Run returns a vector for each call, valid as long as rows and until the next
// Run. rows are whole partitions, sorted by Partition and then by Order.
func (c *Calculator) Run(ctx context.Context, rows *vector.Batch) ([]*vector.Vector, error) {
	c.Close()
	c.rows = rows
	if err := c.charge(rows.Len * bytesPerRow); err != nil {
		return nil, err
	}
	if err := c.findRuns(ctx); err != nil {
		return nil, err
	}
	results := make([]*vector.Vector, len(c.node.Calls))
	for i := range c.node.Calls {
		var err error
		if results[i], err = c.compute(ctx, &c.node.Calls[i]); err != nil {
			return nil, err
		}
		if err := c.charge(results[i].Size()); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// Close ends the charge for the last Run.
func (c *Calculator) Close() {
	c.account.Release(c.charged)
	c.charged, c.rows, c.order = 0, nil, nil
}

func (c *Calculator) charge(bytes int) error {
	err := c.account.Reserve(int64(bytes))
	if err == nil {
		c.charged += int64(bytes)
	}
	return err
}

// endAggregates stand in for value functions that order or filter their frame.
var endAggregates = map[string]string{"first_value": "first", "last_value": "last"}

func (c *Calculator) compute(ctx context.Context, call *plan.WindowCall) (*vector.Vector, error) {
	args, err := c.evaluateAll(ctx, call.Args)
	if err != nil {
		return nil, err
	}
	rank, isRanking := rankings[call.Name]
	locate, isValue := locators[call.Name]
	switch {
	case !isRanking && !isValue:
		return c.aggregate(ctx, call, args)
	case endAggregates[call.Name] != "" && (len(call.Order) > 0 || call.Filter != nil):
		asAggregate := *call
		asAggregate.Name = endAggregates[call.Name]
		return c.aggregate(ctx, &asAggregate, args)
	case len(call.Order) > 0 || call.Distinct || call.Filter != nil:
		return nil, fault.Unsupportedf("ORDER BY, DISTINCT or FILTER within the window function %s", call.Name)
	case isRanking:
		return rank(c, args)
	}
	return c.pick(ctx, call, args, locate)
}

func (c *Calculator) evaluateAll(ctx context.Context, exprs []plan.Expr) ([]*vector.Vector, error) {
	values := make([]*vector.Vector, len(exprs))
	for i, e := range exprs {
		var err error
		if values[i], err = c.evaluate(ctx, e); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// evaluate returns an expression's value for every row, in any form.
func (c *Calculator) evaluate(ctx context.Context, e plan.Expr) (*vector.Vector, error) {
	values := vector.New(e.Type(), 0)
	switch e := e.(type) {
	case *plan.Column:
		return c.rows.Columns[c.positions[e]], ctx.Err()
	case *plan.Literal:
		values.ResetConstant(e.Value, c.rows.Len)
		return values, nil
	}
	var slicer pipeline.Slicer
	for values.Len < c.rows.Len && ctx.Err() == nil {
		part := slicer.Slice(c.rows, values.Len, min(vector.BatchRows, c.rows.Len-values.Len))
		result, err := c.evaluators[e].Eval(part)
		if err != nil {
			return nil, err
		}
		values.Append(result, vector.Rows(part.Len))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return values, c.charge(values.Size())
}

func keyExprs(keys []plan.SortKey) []plan.Expr {
	exprs := make([]plan.Expr, len(keys))
	for i, key := range keys {
		exprs[i] = key.Expr
	}
	return exprs
}
