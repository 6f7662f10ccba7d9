package exec

import (
	"flightd/internal/exec/compute"
	"flightd/internal/exec/pipeline"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// The least and the most batches in a morsel of a series.
const (
	shortestSeriesMorsel = 2
	longestSeriesMorsel  = 32
)

func (e *executor) values(node *plan.Values, want demand, sink pipeline.Sink) error {
	scope := compute.NewScope(e.Env, node.Columns)
	positions := scope.Find(want.columns)
	batch := vector.NewBatch(plan.Types(want.columns))
	return e.query.Feed(1, sink, func(lane *pipeline.Lane, _ int) error {
		return pipeline.EachRange(lane, len(node.Rows), e.query.BatchRows, func(_ *pipeline.Lane, from, to int) error {
			batch.Clear()
			for _, row := range node.Rows[from:to] {
				for i, position := range positions {
					if err := appendValue(batch.Columns[i], row[position], scope); err != nil {
						return err
					}
				}
			}
			batch.Len = to - from
			return sink.Push(lane, batch)
		})
	})
}

func appendValue(column *vector.Vector, expr plan.Expr, scope compute.Scope) error {
	if literal, ok := expr.(*plan.Literal); ok {
		column.AppendValue(literal.Value)
		return nil
	}
	compiled, err := scope.Compile(expr)
	if err != nil {
		return err
	}
	value, err := compiled.Eval(&vector.Batch{Len: 1})
	if err == nil {
		column.AppendRow(value, 0)
	}
	return err
}

func (e *executor) series(node *plan.Series, want demand, sink pipeline.Sink) error {
	q := e.query
	count, batchRows := int(node.Count), q.BatchRows
	size := batchRows * min(max(count/batchRows/(8*q.Width()), shortestSeriesMorsel), longestSeriesMorsel)
	lanes := pipeline.NewLocal(q, func() (*vector.Batch, error) { return vector.NewBatch(plan.Types(want.columns)), nil })
	return q.Feed(pipeline.Pieces(count, size), sink, func(lane *pipeline.Lane, morsel int) error {
		batch, err := lanes.Of(lane)
		if err != nil {
			return err
		}
		first := morsel * size
		return pipeline.EachRange(lane, min(size, count-first), batchRows, func(_ *pipeline.Lane, from, to int) error {
			batch.Len = to - from
			for _, column := range batch.Columns {
				countInto(column, batch.Len, node.Start+int64(first+from)*node.Step, node.Step)
			}
			return sink.Push(lane, batch)
		})
	})
}
