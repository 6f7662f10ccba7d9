package reader

import (
	"flightd/internal/scan"
	"flightd/reader/internal/column"
)

// worker is what one goroutine needs to prepare and to read row groups.
type worker struct {
	source *source
	env    column.Env
	// tests holds the request's filters and then those of file, once used.
	tests []*test
	file  *file
}

func (s *source) newWorker(wait scan.Waiter) *worker {
	return &worker{source: s, env: column.Env{Wait: wait, Memory: s.Memory}, tests: make([]*test, len(s.Filters))}
}

func (w *worker) close() { w.env.Close() }

// test returns the worker's own state for one of a file's filters.
func (w *worker) test(f *file, filter int) (*test, error) {
	if f != w.file {
		w.file, w.tests = f, append(w.tests[:len(w.source.Filters)], make([]*test, len(f.Filters))...)
	}
	if w.tests[filter] == nil {
		made, err := newTest(f.filters[filter])
		if err != nil {
			return nil, err
		}
		w.tests[filter] = made
	}
	return w.tests[filter], nil
}

// withoutSlot is the scan.Waiter of a goroutine that holds no CPU slot.
func withoutSlot(block func()) { block() }
