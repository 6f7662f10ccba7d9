package reader

import (
	"context"

	"flightd/internal/scan"
	"flightd/internal/store"
	"flightd/internal/vector"
	"flightd/reader/internal/nest"
)

// Task is one file of a scan. It is for the engine alone.
type Task struct {
	Object store.Object
	// RowGroups, unless nil, are the only row groups to read, in order.
	RowGroups []int
	// Constants replace the table's fields at these positions, whatever the file holds.
	Constants map[int]vector.Value
	// Mapping, unless nil, has an entry for each of the table's fields. Without
	// it they are found by their own names. Tasks should share one slice where
	// they can: files with one schema and one mapping share their decoders.
	Mapping []Mapping
	// Deleted, unless nil, returns the ascending positions of the file's deleted
	// rows. It is called once at most, from any goroutine.
	Deleted func(context.Context) ([]int64, error)
	// Filters must hold in this file, beside those of the request.
	Filters []scan.Filter
	// Ranked tells that tasks come best first for the request's Order. If they
	// do not, a scan with an Order reads every footer before it starts.
	Ranked bool
}

// Mapping tells where a file keeps a field of the table, or a part of one. It
// is for the engine alone.
type Mapping = nest.Mapping

// ReadAll scans one task on the calling goroutine. It is for the engine alone.
func (c *Cache) ReadAll(ctx context.Context, fields []vector.Field, task *Task, request scan.Request, emit func(*vector.Batch) error) error {
	source, err := c.Scan(ctx, fields, only(task), request)
	if err != nil {
		return err
	}
	defer source.Close()
	lane := source.NewLane(withoutSlot)
	defer lane.Close()
	for {
		morsel, err := source.Next(ctx)
		if morsel == nil {
			return err
		}
		if err := lane.Read(ctx, morsel, emit); err != nil {
			return err
		}
	}
}

func only(task *Task) func(context.Context) (*Task, error) {
	return func(context.Context) (next *Task, _ error) {
		next, task = task, nil
		return next, nil
	}
}
