package exec

import (
	"slices"
	"sync"

	"flightd/internal/exec/keys"
	"flightd/internal/exec/pipeline"
	"flightd/internal/exec/spill"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// recursive outputs each round before it computes the next, so a limit above
// ends a recursion that would not end by itself.
func (e *executor) recursive(node *plan.Recursive, want demand, sink pipeline.Sink) error {
	types := plan.Types(node.Columns)
	sink = e.arranged(node.Columns, want, sink)
	loop := e.newLoop(node.Step.Node)
	defer loop.close()
	seen := &novelty{groups: keys.NewGroups(types, e.Memory)}
	defer seen.groups.Close()

	var last spill.Rows
	defer e.share(node.Shared, func() (spill.Rows, error) { return last, nil })()
	var stores [2]*spill.Store // this round's and the last one's
	defer func() {
		for _, store := range slices.DeleteFunc(stores[:], func(s *spill.Store) bool { return s == nil }) {
			store.Close()
		}
	}()
	for round := 0; round == 0 || len(last.Blocks) > 0; round++ {
		store := &stores[round%2]
		if *store != nil {
			(*store).Close()
		}
		*store = e.Spill.NewStore(e.query, types)
		var into pipeline.Sink = *store
		if node.Distinct {
			into = seen.filter(e.query, into)
		}
		if err := e.runRound(node, loop, round, into); err != nil {
			return err
		}
		last = (*store).Rows()
		if err := last.Relation(e.query)(sink); err != nil {
			return err
		}
	}
	return nil
}

func (e *executor) runRound(node *plan.Recursive, loop *loop, round int, sink pipeline.Sink) error {
	if round == 0 {
		return e.fill(node.Anchor, sink)
	}
	defer e.enter(loop)()
	return e.fill(node.Step, sink)
}

// novelty remembers the rows of a recursion with UNION.
type novelty struct {
	mu      sync.Mutex
	groups  *keys.Groups
	prober  keys.Prober
	numbers []int32
}

// filter passes on the rows that were never seen before.
func (n *novelty) filter(q *pipeline.Query, next pipeline.Sink) pipeline.Sink {
	pickers := pipeline.NewLocal(q, func() (*pipeline.Picker, error) { return &pipeline.Picker{}, nil })
	return pickers.Stage(next, func(picker *pipeline.Picker, lane *pipeline.Lane, batch *vector.Batch) error {
		rows, err := n.newRows(batch)
		if len(rows) == 0 || err != nil {
			return err
		}
		return next.Push(lane, picker.Take(batch, rows))
	})
}

func (n *novelty) newRows(batch *vector.Batch) ([]int32, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	known, all := int32(n.groups.Keys.Len), vector.Rows(batch.Len)
	n.numbers = vector.Resized(n.numbers, batch.Len)
	if err := n.groups.Assign(&n.prober, batch, all, n.prober.Hash(batch.Columns, all), n.numbers); err != nil {
		return nil, err
	}
	rows := make([]int32, n.groups.Keys.Len-int(known))
	for row, number := range n.numbers {
		if number >= known {
			rows[number-known] = int32(row)
		}
	}
	return rows, nil
}
