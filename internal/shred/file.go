package shred

import (
	"context"
	"errors"
	"slices"
	"sync"

	"flightd/catalog"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/shredding"
	"flightd/internal/vector"
	"flightd/internal/writer"
	"flightd/reader"
)

// mappingItems bounds the rows of a batch times the slots of a column.
const mappingItems = 1 << 18

// fileJob rewrites one source file in two passes: the first samples its keys and
// chooses its slots, and the second writes its rows. In both, stretches of the
// file are read side by side.
type fileJob struct {
	*run
	source    catalog.DataFile
	task      *reader.Task
	stretches []stretch

	placements []placement    // for each of the run's columns
	physical   []vector.Field // of the files that are written
	options    writer.Options
	output     output

	mu   sync.Mutex
	keys *keyTables
}

// keyTables has a table for each column. Row groups with the same one can share a file.
type keyTables []*keyTable

func (t keyTables) isFull() bool { return slices.ContainsFunc(t, (*keyTable).isFull) }

// rewrite returns the files that hold the source file's rows.
func (r *run) rewrite(ctx context.Context, source catalog.DataFile, number int) ([]written, error) {
	account := r.pool.NewAccount()
	defer account.Close()
	footer, err := source.Footer(ctx)
	if err != nil {
		return nil, err
	}
	f := &fileJob{run: r, source: source, task: source.Task(account)}
	if f.task.Deleted != nil {
		deleted, err := f.task.Deleted(ctx)
		if err != nil {
			return nil, err
		}
		f.task.Deleted = func(context.Context) ([]int64, error) { return deleted, nil }
	}
	most := plan.StoredSize{Rows: writer.DefaultRowGroupRows, Stored: r.groupBytes / 2}
	f.stretches = stretchesOf(footer.GroupSizes(), most, r.threads)
	if err := f.survey(ctx, footer.Rows); err != nil {
		return nil, err
	}
	f.options = writer.Options{Codec: r.codec, RowGroupRows: 2 * int(most.Rows), RowGroupBytes: int(r.groupBytes), Memory: account}
	f.options.IDs = r.target.fieldIDs(f.physical)
	f.output = output{ctx: ctx, job: f, number: number}
	defer f.output.abort()
	if err := f.writeStretches(ctx); err != nil {
		return nil, err
	}
	return f.output.finish()
}

// survey chooses the slots.
func (f *fileJob) survey(ctx context.Context, rows int64) error {
	f.physical = slices.Clone(f.fields)
	for _, c := range f.columns {
		keys := newSample(rows)
		if err := f.each(ctx, len(f.stretches), func(ctx context.Context, i int) error { return f.sample(ctx, f.stretches[i], c, keys) }); err != nil {
			return err
		}
		slots := place(keys.census(), f.Keys, f.MaxColumns)
		f.placements, f.physical[c.field].Type = append(f.placements, slots), shredding.PhysicalType(c.into, len(slots))
	}
	return nil
}

func (f *fileJob) sample(ctx context.Context, s stretch, c column, into *sample) error {
	var rows []int32
	var chosen vector.Vector
	values := converter{column: c}
	return f.read(ctx, s, scan.Request{Columns: []scan.Column{c.keysOnly()}}, func(batch *vector.Batch, position int64) error {
		rows = into.wanted(rows[:0], position, batch.Len)
		chosen.Take(batch.Columns[0], rows)
		maps, err := values.convert(&chosen)
		if bad, ok := errors.AsType[*rowError](err); ok {
			bad.row = int(rows[bad.row])
		} else if err == nil {
			into.add(maps, position, rows)
		}
		return err
	})
}

// writeStretches encodes stretches side by side, and stores their row groups in order.
func (f *fileJob) writeStretches(ctx context.Context) error {
	turns := make([]chan struct{}, len(f.stretches)+1)
	for i := range turns {
		turns[i] = make(chan struct{})
	}
	close(turns[0])
	return f.each(ctx, len(f.stretches), func(ctx context.Context, i int) error {
		e := &encoder{job: f, turn: turns[i]}
		defer e.release()
		request := scan.Request{BatchRows: vector.BatchRows}
		for field, each := range f.sourceFields {
			request.Columns = append(request.Columns, scan.Column{Field: field, Type: each.Type})
		}
		for _, slots := range f.placements {
			request.BatchRows = min(request.BatchRows, mappingItems/len(slots))
		}
		err := f.read(ctx, f.stretches[i], request, func(batch *vector.Batch, _ int64) error { return e.write(ctx, batch) })
		if err == nil {
			err = e.store(ctx)
		}
		if err == nil {
			close(turns[i+1])
		}
		return err
	})
}

// openKeys returns the tables for a new row group.
func (f *fileJob) openKeys() *keyTables {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.keys == nil || f.keys.isFull() {
		f.keys = &keyTables{}
		for _, slots := range f.placements {
			*f.keys = append(*f.keys, newKeyTable(slots))
		}
	}
	return f.keys
}

// encoder fills the row groups of one stretch.
type encoder struct {
	job  *fileJob
	turn <-chan struct{} // closed once the stretches before are stored

	group     *writer.RowGroup
	keys      *keyTables
	shredders []*shredder // nil between row groups
	physical  vector.Batch
}

func (e *encoder) begin() (err error) {
	e.keys = e.job.openKeys()
	for i, c := range e.job.columns {
		e.shredders = append(e.shredders, newShredder(c, (*e.keys)[i]))
	}
	if e.group == nil {
		e.group, err = writer.NewRowGroup(e.job.physical, e.job.options)
	}
	return err
}

func (e *encoder) write(ctx context.Context, batch *vector.Batch) (err error) {
	if e.shredders == nil {
		if err := e.begin(); err != nil {
			return err
		}
	}
	e.physical.Columns, e.physical.Len = append(e.physical.Columns[:0], batch.Columns...), batch.Len
	for _, s := range e.shredders {
		if e.physical.Columns[s.field], err = s.shred(batch.Columns[s.field]); err != nil {
			return err
		}
	}
	if err := e.group.Write(&e.physical); err != nil {
		return err
	}
	if e.job.progress.Rows.Add(int64(batch.Len)); e.group.Full() || e.keys.isFull() {
		return e.store(ctx)
	}
	return nil
}

// store waits for the stretch's turn, and hands over the open row group.
func (e *encoder) store(ctx context.Context) error {
	if e.shredders != nil {
		if err := e.group.Seal(); err != nil {
			return err
		}
	}
	select {
	case <-e.turn:
	case <-ctx.Done():
		return ctx.Err()
	}
	shredders := e.shredders
	if e.shredders = nil; shredders == nil {
		return nil
	}
	return e.job.output.add(e.group, e.keys, shredders)
}

func (e *encoder) release() {
	if e.group != nil {
		e.group.Release()
	}
}
