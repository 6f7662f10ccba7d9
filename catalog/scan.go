package catalog

import (
	"cmp"
	"context"
	"slices"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/scan"
	"flightd/internal/vector"
	"flightd/reader"
)

// fewFiles are left to the reader to rank, which then orders the row groups of all together.
const fewFiles = 8

// Scan starts reading the files that may hold wanted rows. It is for the engine alone.
func (s *Snapshot) Scan(ctx context.Context, request scan.Request) (scan.Source, error) {
	if request.Counters == nil {
		request.Counters = &scan.Counters{}
	}
	cache := s.table.lake.env.Reader
	f := &feed{
		Snapshot: s, request: &request, pruner: s.newPruner(&request), mappings: map[*table.Layout][]reader.Mapping{},
		job:        &table.Job{Reader: cache, Memory: request.Memory, Counters: request.Counters},
		namesFiles: slices.ContainsFunc(request.Columns, func(c scan.Column) bool { return c.Field == s.filenameField() }),
	}
	if !s.IsLazy() {
		if err := f.enqueue(ctx, s.files()); err != nil {
			return nil, err
		}
	} else if order := request.Order; order == nil {
		f.explore = s.state.Explore(-1, false)
	} else {
		f.explore = s.state.Explore(request.Columns[order.Column].Field, order.Descending)
	}
	inner, err := cache.Scan(ctx, s.fields, f.next, request)
	if err != nil {
		return nil, s.table.blame(err)
	}
	return source{inner, s.table}, nil
}

// feed hands a scan's files to the reader. Each is checked at the last moment,
// when run-time filters are tightest.
type feed struct {
	*Snapshot
	request    *scan.Request
	pruner     pruner
	job        *table.Job
	namesFiles bool
	explore    table.Explorer

	files  []table.File
	ranks  []rank // the order of files, or nil for their own
	handed int

	mappings  map[*table.Layout][]reader.Mapping
	partition *table.Partition
	constants map[int]vector.Value // of partition
}

// rank is a file with the best value that it may hold.
type rank struct {
	file  int
	class rankClass
	best  *vector.Value
}

type rankClass uint8

const (
	mayBeBest rankClass = iota // it has no bounds, or NULLs that come first
	bounded
	worst // all NULL, and those come last
)

func (f *feed) enqueue(ctx context.Context, files []table.File) error {
	f.files, f.ranks, f.handed = files, nil, 0
	order := f.request.Order
	if order == nil || len(files) <= fewFiles && f.explore == nil {
		return nil
	}
	column := f.knownColumn(f.request.Columns[order.Column])
	ranks := make([]rank, len(files))
	for i := range files {
		ranks[i] = rankOf(i, column.boundsIn(&files[i]), order)
	}
	if slices.ContainsFunc(ranks, func(r rank) bool { return r.best != nil }) {
		slices.SortFunc(ranks, func(a, b rank) int { return a.compare(b, order.Direction) })
		f.ranks = ranks
	}
	return ctx.Err()
}

func rankOf(file int, bounds scan.Bounds, order *scan.Order) rank {
	r, best := rank{file: file}, bounds.Min
	if order.Descending {
		best = bounds.Max
	}
	if best.Type != nil {
		r.best = &best
	}
	switch {
	case order.NullsFirst && !bounds.NoNulls:
	case bounds.AllNull:
		r.class = worst
	case r.best != nil:
		r.class = bounded
	}
	return r
}

func (a rank) compare(b rank, direction vector.Direction) int {
	order := cmp.Compare(a.class, b.class)
	switch {
	case order != 0:
	case a.best == nil && b.best != nil:
		order = -1
	case a.best != nil && b.best == nil:
		order = 1
	case a.best != nil:
		order = direction.CompareValues(*a.best, *b.best)
	}
	return cmp.Or(order, a.file-b.file)
}

func (f *feed) next(ctx context.Context) (*reader.Task, error) {
	counters := f.request.Counters
	for ctx.Err() == nil {
		file, err := f.take(ctx)
		if file == nil {
			return nil, err
		}
		reason, isRejected := f.pruner.rejects(file)
		if !isRejected {
			return f.taskOf(file), nil
		}
		counters.Files.Add(1)
		counters.FilesSkipped.Add(1)
		counters.BytesSkipped[reason].Add(file.Object.Size)
	}
	return nil, ctx.Err()
}

func (f *feed) take(ctx context.Context) (*table.File, error) {
	if f.handed == len(f.files) && f.explore != nil {
		files, err := f.explore(ctx, f.pruner.admits)
		if err == nil {
			err = f.enqueue(ctx, files)
		}
		if err != nil {
			return nil, err
		}
	}
	if f.handed == len(f.files) {
		return nil, nil
	}
	at := f.handed
	if f.handed++; f.ranks != nil {
		at = f.ranks[at].file
	}
	return &f.files[at], nil
}

func (f *feed) taskOf(file *table.File) *reader.Task {
	task := &reader.Task{Object: file.Object, Ranked: f.ranks != nil || f.explore != nil}
	if f.only != nil {
		task.RowGroups = f.only.rowGroups[file]
	}
	if mapping := file.Layout.Mapping; mapping != nil {
		if f.mappings[file.Layout] == nil {
			f.mappings[file.Layout] = append(slices.Clip(mapping), reader.Mapping{Missing: true}) // for the file's name
		}
		task.Mapping = f.mappings[file.Layout]
	}
	if file.Partition != f.partition || f.namesFiles {
		f.partition, f.constants = file.Partition, map[int]vector.Value{}
		if file.Partition != nil {
			for _, constant := range file.Partition.Constants {
				f.constants[constant.Field] = constant.Value
			}
		}
		if f.namesFiles {
			f.constants[f.filenameField()] = vector.TextValue(file.Object.String())
		}
	}
	task.Constants = f.constants
	if file.Deleted != nil {
		task.Deleted = func(ctx context.Context) ([]int64, error) { return file.Deleted(ctx, f.job) }
	}
	return task
}

// blame names the table in an error about its files, and makes the next query
// look at the table again, so that a retry can work.
func (t *cachedTable) blame(err error) error {
	switch fault.KindOf(err) {
	case fault.Corrupt, fault.Stale, fault.Denied, fault.Unsupported:
		t.changed.set()
		return inTable(t.name, err)
	}
	return err
}

// source and lane pass the reader's errors through blame.
type source struct {
	scan.Source
	table *cachedTable
}

type lane struct {
	scan.Lane
	table *cachedTable
}

func (s source) Next(ctx context.Context) (scan.Morsel, error) {
	morsel, err := s.Source.Next(ctx)
	return morsel, s.table.blame(err)
}

func (s source) NewLane(wait scan.Waiter) scan.Lane { return lane{s.Source.NewLane(wait), s.table} }

func (l lane) Read(ctx context.Context, morsel scan.Morsel, emit func(*vector.Batch) error) error {
	var emitErr error
	err := l.Lane.Read(ctx, morsel, func(batch *vector.Batch) error {
		emitErr = emit(batch)
		return emitErr
	})
	if emitErr != nil {
		return err
	}
	return l.table.blame(err)
}
