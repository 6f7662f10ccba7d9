package window

import (
	"cmp"
	"context"

	"flightd/internal/function/aggregate"
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// rowsPerRound bounds the rows that the frames of one round feed to their states.
const rowsPerRound = 1 << 16

// aggregation computes one aggregate over many frames, as a group for each.
type aggregation struct {
	measure plan.Measure
	account *memory.Account
	args    *vector.Batch
	// included, unless nil, marks the rows that count.
	included []bool
	// valueOf, unless nil, numbers equal arguments alike, and lastSeen holds
	// for each number the last frame that was given it.
	valueOf, lastSeen []int32
	tree              *tree // nil if frames are read row by row

	groups []uint32
	rows   []int32
	taken  *vector.Batch
}

func (c *Calculator) aggregate(ctx context.Context, call *plan.WindowCall, args []*vector.Vector) (*vector.Vector, error) {
	a, err := c.newAggregation(ctx, call, args)
	if err != nil {
		return nil, err
	}
	spans, err := c.frames(ctx, call.Frame)
	if err != nil {
		return nil, err
	}
	// Rows in a run with one frame, such as a whole partition, share a result.
	var frames []pieces
	frameOf, work := make([]int32, len(spans)), 0
	for row, frame := range spans {
		if cut := c.cut(frame, row, call.Frame.Exclude); row == 0 || cut != frames[len(frames)-1] {
			frames, work = append(frames, cut), work+frame.len()
		}
		frameOf[row] = int32(len(frames) - 1)
	}
	results := vector.New(call.Column.Type(), 0)
	overlapping := a.valueOf == nil && work > 2*leafRows*len(spans)
	if quantiles := aggregate.Quantiles(a.measure); quantiles != nil && overlapping {
		err = a.slide(ctx, results, frames, quantiles)
	} else {
		err = a.finishAll(ctx, results, frames, overlapping, c.charge)
	}
	if err != nil {
		return nil, err
	}
	result := &vector.Vector{}
	result.Take(results, frameOf)
	return result, nil
}

func (c *Calculator) newAggregation(ctx context.Context, call *plan.WindowCall, args []*vector.Vector) (*aggregation, error) {
	order, err := c.evaluateAll(ctx, keyExprs(call.Order))
	if err != nil {
		return nil, err
	}
	a := &aggregation{measure: call.Measure, account: c.account, args: &vector.Batch{Columns: append(args, order...), Len: c.rows.Len}}
	a.taken = vector.NewBatch(append(plan.Types(call.Args), plan.Types(keyExprs(call.Order))...))
	if call.Filter != nil || call.Distinct || call.IgnoreNulls {
		if a.included, err = c.includedRows(ctx, call, args); err != nil {
			return nil, err
		}
	}
	if !call.Distinct {
		return a, nil
	}
	if err := c.charge(a.numberValues(args)); err != nil {
		return nil, err
	}
	if call.Frame.Start.Kind == plan.Unbounded && call.Frame.Exclude == plan.ExcludeNothing {
		// Such a frame holds a value exactly if it holds its first occurrence.
		for row, included := range a.included {
			a.included[row] = included && a.isNew(int32(row), c.partitions.index[row])
		}
		a.valueOf = nil
	}
	return a, nil
}

func (c *Calculator) includedRows(ctx context.Context, call *plan.WindowCall, args []*vector.Vector) ([]bool, error) {
	filter, err := c.evaluate(ctx, cmp.Or(call.Filter, plan.Expr(plan.True)))
	if err != nil {
		return nil, err
	}
	included := make([]bool, c.rows.Len)
	for row := range included {
		passes, at := filter.Locate(row)
		included[row] = !filter.IsNull(row) && passes.Data[at] != 0 && (!call.IgnoreNulls || len(args) == 0 || !args[0].IsNull(row))
	}
	return included, nil
}

// numberValues fills valueOf, and returns about how many bytes that took.
func (a *aggregation) numberValues(args []*vector.Vector) (bytes int) {
	numbers, key := map[string]int32{}, []byte(nil)
	a.valueOf = make([]int32, a.args.Len)
	for row := range a.valueOf {
		key = key[:0]
		for _, arg := range args {
			key = vector.AppendKey(key, arg, row)
		}
		number, ok := numbers[string(key)]
		if !ok {
			number, bytes = int32(len(numbers)), bytes+len(key)+48
			numbers[string(key)], a.lastSeen = number, append(a.lastSeen, -1)
		}
		a.valueOf[row] = number
	}
	return bytes
}

func (a *aggregation) isNew(row, frame int32) bool {
	lastSeen := &a.lastSeen[a.valueOf[row]]
	isNew := *lastSeen != frame
	*lastSeen = frame
	return isNew
}

// finishAll appends the result of each frame.
func (a *aggregation) finishAll(ctx context.Context, results *vector.Vector, frames []pieces, overlapping bool, charge func(int) error) error {
	if overlapping {
		if err := a.buildTree(ctx); err != nil {
			return err
		}
		defer a.tree.close()
	}
	for results.Len < len(frames) {
		size := results.Size()
		if err := a.finishRound(ctx, results, frames); err != nil {
			return err
		}
		if err := charge(results.Size() - size); err != nil {
			return err
		}
	}
	return nil
}

// finishRound appends the results of the next few frames.
func (a *aggregation) finishRound(ctx context.Context, results *vector.Vector, frames []pieces) error {
	states, err := aggregate.New(a.measure, a.account)
	if err != nil {
		return err
	}
	defer states.Close()
	first, n := results.Len, 0
	for rows := 0; first+n < len(frames) && n < vector.BatchRows && (a.tree != nil || rows < rowsPerRound); n++ {
		rows += frames[first+n][0].len() + frames[first+n][2].len()
	}
	if err := states.Grow(n); err != nil {
		return err
	}
	if a.tree != nil {
		err = a.feedFromTree(ctx, states, frames[first:first+n])
	} else {
		err = a.feedRows(ctx, states, frames[first:first+n], first)
	}
	if err != nil {
		return err
	}
	var round vector.Vector
	if err := states.Finish(0, n, &round); err != nil {
		return err
	}
	results.Append(&round, vector.Rows(n))
	return nil
}

func (a *aggregation) feedRows(ctx context.Context, states aggregate.States, frames []pieces, firstFrame int) error {
	for group, frame := range frames {
		for _, piece := range frame {
			for ; piece.len() > 0; piece.start += vector.BatchRows {
				a.queue(group, span{piece.start, min(piece.end, piece.start+vector.BatchRows)}, int32(firstFrame+group))
				if len(a.rows) < vector.BatchRows {
					continue
				}
				if err := a.update(ctx, states); err != nil {
					return err
				}
			}
		}
	}
	return a.update(ctx, states)
}

// queue notes rows for the next update.
func (a *aggregation) queue(group int, rows span, frame int32) {
	for row := rows.start; row < rows.end; row++ {
		if (a.included == nil || a.included[row]) && (a.valueOf == nil || a.isNew(row, frame)) {
			a.groups, a.rows = append(a.groups, uint32(group)), append(a.rows, row)
		}
	}
}

func (a *aggregation) update(ctx context.Context, states aggregate.States) error {
	groups, rows := a.groups, a.rows
	a.groups, a.rows = groups[:0], rows[:0]
	if err := ctx.Err(); err != nil || len(rows) == 0 {
		return err
	}
	a.taken.Take(a.args, rows)
	return states.Update(groups, a.taken.Columns)
}
