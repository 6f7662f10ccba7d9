package exec

import (
	"slices"

	"flightd/internal/exec/pipeline"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// morselBits leaves each morsel room for more rows than it can make.
const morselBits = 36

// arrival is a node of the engine's own. It adds a BIGINT that ascends in the
// order of its input, so that the order can be restored later.
type arrival struct {
	input  plan.Node
	column *plan.Column
}

func withArrival(input plan.Node) *arrival {
	return &arrival{input, plan.NewColumn("arrival", vector.Int64)}
}

func (a *arrival) Outputs() []*plan.Column { return append(slices.Clip(a.input.Outputs()), a.column) }
func (a *arrival) Inputs() []*plan.Node    { return []*plan.Node{&a.input} }
func (a *arrival) Exprs() []*plan.Expr     { return nil }

func (e *executor) arrival(node *arrival, want demand, sink pipeline.Sink) error {
	input := want
	input.columns = except(want.columns, node.column)
	next := make([]int64, e.query.Width())
	sink = e.arranged(append(slices.Clip(input.columns), node.column), want, sink)
	return e.run(node.input, input, e.numbering(1, sink, func(lane *pipeline.Lane, rows int64) int64 {
		first := max(next[lane.Index], lane.Morsel()<<morselBits)
		next[lane.Index] = first + rows
		return first
	}))
}

// rowNumbers streams a window of nothing but row_number() OVER ().
func (e *executor) rowNumbers(node *plan.Window, want demand, sink pipeline.Sink) error {
	made := plan.Defined(node)
	input := demand{columns: except(want.columns, made...), serial: want.serial}
	var count int64
	sink = e.arranged(slices.Concat(input.columns, made), want, sink)
	ordered := e.inOrder(plan.Types(input.columns), 0, e.numbering(len(made), sink, func(_ *pipeline.Lane, rows int64) int64 {
		count += rows
		return count - rows + 1
	}))
	defer ordered.close()
	return e.run(node.Input, input, ordered)
}

// numbering adds so many columns of consecutive numbers, from where take says.
func (e *executor) numbering(columns int, next pipeline.Sink, take func(lane *pipeline.Lane, rows int64) int64) pipeline.Sink {
	type numbered struct {
		numbers vector.Vector
		out     vector.Batch
	}
	lanes := pipeline.NewLocal(e.query, func() (*numbered, error) { return &numbered{}, nil })
	return lanes.Stage(next, func(n *numbered, lane *pipeline.Lane, batch *vector.Batch) error {
		countInto(&n.numbers, batch.Len, take(lane, int64(batch.Len)), 1)
		n.out.Columns, n.out.Len = append(n.out.Columns[:0], batch.Columns...), batch.Len
		for range columns {
			n.out.Columns = append(n.out.Columns, &n.numbers)
		}
		return next.Push(lane, &n.out)
	})
}

func countInto(v *vector.Vector, n int, start, step int64) {
	v.Reset(vector.Int64, n)
	numbers := vector.Values[int64](v)
	for i := range numbers {
		numbers[i] = start + int64(i)*step
	}
}
