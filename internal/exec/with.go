package exec

import (
	"flightd/internal/exec/pipeline"
	"flightd/internal/exec/spill"
	"flightd/internal/plan"
)

// sharedRows returns the rows that a Reference reads.
type sharedRows func() (spill.Rows, error)

// share makes rows known to references until the returned function is called.
func (e *executor) share(name *plan.Shared, rows sharedRows) (forget func()) {
	if e.shared == nil {
		e.shared = map[*plan.Shared]sharedRows{}
	}
	e.shared[name] = rows
	return func() { delete(e.shared, name) }
}

// with computes the definition when it is first read, which may be never.
func (e *executor) with(node *plan.With, want demand, sink pipeline.Sink) error {
	store := e.Spill.NewStore(e.query, plan.Types(node.Definition.Columns))
	defer store.Close()
	loop := e.loop
	var rows *spill.Rows
	defer e.share(node.Shared, func() (spill.Rows, error) {
		if rows != nil {
			return *rows, nil
		}
		defer e.enter(loop)()
		err := e.fill(node.Definition, store)
		rows = new(store.Rows())
		return *rows, err
	})()
	return e.run(node.Body, want, sink)
}

func (e *executor) reference(node *plan.Reference, want demand, sink pipeline.Sink) error {
	rows, err := e.shared[node.Shared]()
	if err != nil {
		return err
	}
	if sink = e.arranged(node.Columns, want, sink); want.serial {
		return e.query.Feed(1, sink, func(lane *pipeline.Lane, _ int) error { return rows.Push(lane, sink) })
	}
	return rows.Relation(e.query)(sink)
}
