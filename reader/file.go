package reader

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"flightd/internal/fault"
	"flightd/internal/scan"
	"flightd/reader/internal/format"
	"flightd/reader/internal/nest"
)

// file is a task while it is scanned.
type file struct {
	*Task
	footer  *job
	meta    *format.File
	layout  *nest.Layout
	filters []scan.Filter // the request's, then the task's

	deletions *job
	deleted   []int64

	groups   int
	unclosed atomic.Int32
	skipped  atomic.Int32
}

func (s *source) openFile(task *Task) *file {
	f := &file{Task: task, footer: newJob(), deletions: newJob(), filters: s.Filters}
	if len(task.Filters) > 0 {
		f.filters = slices.Concat(s.Filters, task.Filters)
	}
	load := func() error {
		footer, err := s.cache.footer(task.Object, func(into []byte, offset int64) error {
			return s.fetcher.Read(s.ctx, task.Object, into, offset)
		})
		if err == nil {
			f.meta = footer.file
		}
		return err
	}
	if s.cache.has(cacheKey{object: task.Object}) {
		f.footer.run(load)
	} else {
		s.background.Go(func() { f.footer.run(load) })
	}
	return f
}

// groupNumbers lists the wanted row groups that have rows.
func (f *file) groupNumbers() ([]int, error) {
	numbers := slices.Clone(f.RowGroups)
	if f.RowGroups == nil {
		for number := range f.meta.Groups {
			numbers = append(numbers, number)
		}
	}
	if slices.ContainsFunc(numbers, func(n int) bool { return n < 0 || n >= len(f.meta.Groups) }) {
		return nil, fault.Invalidf("%s has only %d row groups", f.Object, len(f.meta.Groups))
	}
	return slices.DeleteFunc(numbers, func(n int) bool { return f.meta.Groups[n].Rows == 0 }), nil
}

// loadDeleted makes f.deleted valid.
func (f *file) loadDeleted(w *worker) error {
	if f.Deleted == nil {
		return nil
	}
	if !f.deletions.isDone() {
		w.env.Wait(func() {
			f.deletions.run(func() error {
				deleted, err := f.Deleted(w.env.Context)
				if err == nil {
					err = w.env.Memory.Reserve(8 * int64(len(deleted)))
				}
				if err == nil {
					f.deleted = deleted
				}
				return err
			})
		})
	}
	return f.deletions.await(w.env.Context, w.env.Wait)
}

// layouts remembers those of the latest files, which the next one probably shares.
type layouts []*nest.Layout

func (known *layouts) of(s *source, f *file) (*nest.Layout, error) {
	const most = 16
	spec := nest.Spec{
		Schema: f.meta.Schema, Fields: s.fields, Mapping: f.Mapping, Columns: s.Columns,
		IsConstant: make([]bool, len(s.Columns)), IsEarly: make([]bool, len(s.Columns)),
	}
	for i, column := range s.Columns {
		_, spec.IsConstant[i] = f.Constants[column.Field]
	}
	for _, filter := range f.filters {
		for _, i := range filter.Columns() {
			spec.IsEarly[i] = true
		}
	}
	if s.isTopN() {
		spec.IsEarly[s.Order.Column] = true
	}
	for _, l := range *known {
		if l.Schema == spec.Schema && unsafe.SliceData(l.Mapping) == unsafe.SliceData(spec.Mapping) &&
			slices.Equal(l.IsConstant, spec.IsConstant) && slices.Equal(l.IsEarly, spec.IsEarly) {
			return l, nil
		}
	}
	layout, err := nest.NewLayout(spec)
	if err == nil {
		*known = append(layouts{layout}, (*known)[:min(len(*known), most-1)]...)
	}
	return layout, err
}
