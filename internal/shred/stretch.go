package shred

import (
	"context"
	"errors"
	"math"
	"slices"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// stretch is the rows of a source file that one goroutine turns into, if they
// fit, one row group: some whole row groups, or a part of a large one.
type stretch struct {
	groups     []int
	position   int64 // of the first row of those, in the file
	skip, stop int64 // the part, counted in rows that are not deleted
}

// minParts is how many parts a large row group may have even on one thread.
// Each part decodes the rows before it again, so they are few.
const minParts = 4

// stretchesOf divides a file into stretches of at most about so many rows and stored bytes.
func stretchesOf(groups []plan.StoredSize, most plan.StoredSize, threads int) (stretches []stretch) {
	var position int64
	var open plan.StoredSize // of the last stretch, if it can take more
	for number, group := range groups {
		parts := int64(math.Round(max(float64(group.Rows)/float64(most.Rows), float64(group.Stored)/float64(most.Stored))))
		parts = min(parts, int64(max(threads, minParts)), group.Rows)
		switch {
		case parts > 1:
			for part := range parts {
				stretches = append(stretches, stretch{[]int{number}, position, group.Rows * part / parts, group.Rows * (part + 1) / parts})
			}
			open = plan.StoredSize{}
		case open.Rows > 0 && open.Rows+group.Rows <= most.Rows && open.Stored+group.Stored <= most.Stored:
			last := &stretches[len(stretches)-1]
			last.groups, last.stop = append(last.groups, number), last.stop+group.Rows
			open.Rows, open.Stored = open.Rows+group.Rows, open.Stored+group.Stored
		case group.Rows > 0:
			stretches, open = append(stretches, stretch{[]int{number}, position, 0, group.Rows}), group
		}
		position += group.Rows
	}
	return stretches
}

var errStretchEnded = errors.New("the stretch has ended")

// read passes the stretch's rows to visit, each batch with the position of its first.
func (f *fileJob) read(ctx context.Context, s stretch, request scan.Request, visit func(*vector.Batch, int64) error) error {
	account := f.pool.NewAccount()
	defer account.Close()
	task := *f.task
	task.RowGroups, request.Emitted, request.Memory = slices.Clip(s.groups), len(request.Columns), account
	part := &vector.Batch{}
	for range request.Columns {
		part.Columns = append(part.Columns, &vector.Vector{})
	}
	var seen int64
	err := f.source.Read(ctx, &task, request, func(batch *vector.Batch) error {
		first, end, before := max(s.skip-seen, 0), min(s.stop-seen, int64(batch.Len)), seen
		if seen += int64(batch.Len); first < end {
			part.Len = int(end - first)
			for i, column := range part.Columns {
				column.Slice(batch.Columns[i], int(first), part.Len)
			}
			if err := visit(part, s.position+before+first); err != nil {
				return f.locate(err, s.position+before+first)
			}
		}
		if seen >= s.stop {
			return errStretchEnded
		}
		return ctx.Err()
	})
	if errors.Is(err, errStretchEnded) {
		return nil
	}
	return err
}

// locate names the file and the row of a value that is no map.
func (f *fileJob) locate(err error, position int64) error {
	if bad, ok := errors.AsType[*rowError](err); ok {
		return fault.Invalidf("%s, row %d, %s", f.source.Object, position+int64(bad.row)+1, bad)
	}
	return err
}
