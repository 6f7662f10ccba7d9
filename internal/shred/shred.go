// Package shred rewrites a table into a new one whose maps have the layout of
// package shredding.
//
// Each source file becomes a file of the target, with slots chosen from its own
// keys. The target keeps a record of the source files that it holds, which is
// published in the same step as their rows.
package shred

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"flightd/catalog"
	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/store"
	"flightd/internal/vector"
	"flightd/internal/writer"
)

const (
	// threadBytes is the least memory that a thread is started for.
	threadBytes = 96 << 20
	// maxGroupBytes bounds a row group, where memory would allow more.
	maxGroupBytes = 128 << 20
)

// run is one call of Run.
type run struct {
	Choices
	codec        writer.Codec
	pool         *memory.Pool
	progress     *Progress
	threads      int
	turns        *semaphore.Weighted // one for each thread
	groupBytes   int64
	sourceFields []vector.Field
	fields       []vector.Field // of the target
	columns      []column
	target       target

	mu      sync.Mutex
	created []store.Location
}

// Run shreds a table of a lake into another. The target appears, or grows, all at
// once or not at all.
func Run(ctx context.Context, lake *catalog.Lake, pool *memory.Pool, request Request) (_ *Result, err error) {
	defer fault.Recover(&err)
	from, err := openSource(ctx, lake, request.Source)
	if err != nil {
		return nil, err
	}
	if !request.Update || len(request.Columns) > 0 {
		if _, err := findColumns(from.Columns(), request.Columns); err != nil {
			return nil, err
		}
	}
	to, err := openSite(ctx, lake, from, request)
	if err != nil {
		return nil, err
	}
	defer to.close()
	r, err := newRun(from, to, pool, request)
	if err != nil {
		return nil, err
	}
	next, files, err := to.record.advance(ctx, from, r, request.KeepRemoved)
	if err != nil {
		return nil, err
	}
	result := &Result{Source: from.name, Target: to.name, Format: r.Format, FilesBefore: len(to.record.Files)}
	if to.exists && len(files) == 0 {
		return result, nil
	}
	if r.target, err = to.open(ctx, r, from, next); err != nil {
		return nil, err
	}
	outputs, err := r.rewriteAll(ctx, files, result)
	if err == nil {
		err = r.target.publish(ctx, outputs, next)
	}
	if err != nil && !errors.Is(err, store.ErrUnconfirmed) {
		for _, file := range r.created {
			_ = file.Delete(context.WithoutCancel(ctx)) // what stays is in no table
		}
	}
	return result, err
}

// source is the table to shred.
type source struct {
	*catalog.Snapshot
	name    catalog.Name
	isPlain bool
	files   []catalog.DataFile
}

func openSource(ctx context.Context, lake *catalog.Lake, name string) (s *source, err error) {
	s = &source{}
	if s.name, err = lake.FindTable(ctx, name); err != nil {
		return nil, err
	}
	if s.Snapshot, err = lake.Snapshot(ctx, s.name, plan.TimeTravel{}, ""); err != nil {
		return nil, err
	}
	if s.isPlain, err = s.IsPlain(ctx); err != nil {
		return nil, err
	}
	s.files, err = s.DataFiles(ctx)
	return s, err
}

func newRun(from *source, to *site, pool *memory.Pool, request Request) (r *run, err error) {
	r = &run{Choices: request.Choices.or(to.record.Choices).or(defaultChoices(to.at)), pool: pool, progress: cmp.Or(request.Progress, &Progress{})}
	if err := cmp.Or(r.check(), r.codec.Set(r.Codec)); err != nil {
		return nil, err
	}
	r.sourceFields, r.fields = from.Columns(), slices.Clone(from.Columns())
	if r.columns, err = findColumns(r.sourceFields, r.Columns); err != nil {
		return nil, err
	}
	r.Columns = nil
	for _, c := range r.columns {
		r.Columns, r.fields[c.field].Type = append(r.Columns, c.name), c.into
	}
	r.threads = max(min(cmp.Or(request.Threads, runtime.GOMAXPROCS(0)), int(pool.Limit()/threadBytes)), 1)
	// A row group's buffers grow to about twice its size, and the reader needs as much.
	r.turns, r.groupBytes = semaphore.NewWeighted(int64(r.threads)), min(maxGroupBytes, pool.Limit()/int64(8*r.threads))
	return r, nil
}

// rewriteAll returns the files that it has written, in the order of their rows.
func (r *run) rewriteAll(ctx context.Context, files []catalog.DataFile, result *Result) ([]written, error) {
	result.begin(r.columns)
	err := r.each(ctx, len(files), func(ctx context.Context, i int) error {
		footer, err := files[i].Footer(ctx)
		if err == nil {
			r.progress.TotalRows.Add(footer.Rows)
			r.mu.Lock()
			defer r.mu.Unlock()
			result.addSource(files[i], footer)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	outputs := make([][]written, len(files))
	err = inParallel(ctx, len(files), semaphore.NewWeighted(int64(r.threads)), func(ctx context.Context, i int) (err error) {
		outputs[i], err = r.rewrite(ctx, files[i], result.FilesBefore+i)
		return err
	})
	all := slices.Concat(outputs...)
	result.addWritten(all)
	return all, err
}

// each is inParallel on the run's threads.
func (r *run) each(ctx context.Context, n int, visit func(ctx context.Context, i int) error) error {
	return inParallel(ctx, n, r.turns, visit)
}

// inParallel starts visit for 0 to n-1 in order, each once it has a turn, and
// stops at the first error. So a call may wait for an earlier one.
func inParallel(ctx context.Context, n int, turns *semaphore.Weighted, visit func(ctx context.Context, i int) error) error {
	group, inner := errgroup.WithContext(ctx)
	for i := 0; i < n && turns.Acquire(inner, 1) == nil; i++ {
		group.Go(func() (err error) {
			defer turns.Release(1)
			defer fault.Recover(&err)
			return visit(inner, i)
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

func (r *run) noteCreated(file store.Location) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.created = append(r.created, file)
}
