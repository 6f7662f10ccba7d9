package reader

import (
	"slices"
	"time"

	"flightd/internal/vector"
	"flightd/reader/internal/column"
)

// sieve narrows a window's rows, filter by filter. It reads a filter's columns
// only for the rows that have come so far, and keeps them for the batch.
type sieve struct {
	tests   []*test
	columns []heldColumn
	held    []int // those of the columns that have been read
	// readers counts, for each column, the batch and the filters that want it.
	readers []int
	rows    [2][]int32
	turn    int
}

// heldColumn has the values of the surviving rows, in one of three vectors.
type heldColumn struct {
	current *vector.Vector
	taken   [2]vector.Vector
	uses    int
}

func (s *sieve) turnTo(l *lane) error {
	f := l.group.file
	if s.columns == nil {
		s.columns, s.readers = make([]heldColumn, len(l.source.Columns)), make([]int, len(l.source.Columns))
	}
	for i := range s.readers {
		if s.readers[i] = 0; i < l.source.Emitted || l.source.isTopN() && i == l.source.Order.Column {
			s.readers[i]++
		}
	}
	s.tests = s.tests[:0]
	for i, filter := range f.filters {
		t, err := l.test(f, i)
		if err != nil {
			return err
		}
		s.tests = append(s.tests, t)
		for _, column := range filter.Columns() {
			s.readers[column]++
		}
	}
	sortTests(s.tests)
	return nil
}

func (s *sieve) reset() {
	for _, i := range s.held {
		s.columns[i].current, s.columns[i].uses = nil, 0
	}
	s.held = s.held[:0]
}

// column returns an early column for the surviving rows.
func (s *sieve) column(l *lane, i int, rows column.Items) (*vector.Vector, error) {
	held := &s.columns[i]
	if held.uses++; held.current == nil {
		held.current, s.held = l.decoder.Columns[i], append(s.held, i)
		return held.current, l.decoder.ReadEarly(i, rows)
	}
	return held.current, nil
}

// apply returns those of a window's rows that are not deleted and pass the filters.
func (s *sieve) apply(l *lane, rows column.Items) (column.Items, error) {
	rows = s.dropDeleted(rows, l.group)
	mustSort := false
	for _, t := range s.tests {
		if len(rows.At) == 0 {
			break
		}
		if t.isResting() {
			t.resting--
			continue
		}
		start := time.Now()
		passed, err := s.run(l, t, rows)
		if err != nil {
			return rows, err
		}
		mustSort = t.record(len(rows.At), len(passed), time.Since(start)) || mustSort
		rows = s.narrow(rows, passed)
	}
	if mustSort {
		sortTests(s.tests)
	}
	l.source.noteWindow(len(rows.At) > 0)
	return rows, nil
}

func (s *sieve) run(l *lane, t *test, rows column.Items) (_ []int32, err error) {
	for k, i := range t.Columns() {
		if t.input.Columns[k], err = s.column(l, i, rows); err != nil {
			return nil, err
		}
	}
	t.input.Len = len(rows.At)
	passed, err := t.selector.Select(&t.input, l.env.Counting(len(rows.At)))
	if err != nil {
		return nil, emitted{err} // the query's fault, not the file's
	}
	return passed, nil
}

// spareRows returns room for n rows, apart from those that were returned last.
func (s *sieve) spareRows(n int) []int32 {
	s.turn ^= 1
	s.rows[s.turn] = vector.Resized(s.rows[s.turn], n)
	return s.rows[s.turn]
}

// narrow keeps the rows at some positions, in the columns that are still wanted too.
func (s *sieve) narrow(rows column.Items, positions []int32) column.Items {
	if len(positions) == len(rows.At) {
		return rows
	}
	for _, i := range s.held {
		if held := &s.columns[i]; held.uses < s.readers[i] && len(positions) > 0 {
			spare := &held.taken[0]
			if spare == held.current {
				spare = &held.taken[1]
			}
			spare.Take(held.current, positions)
			held.current = spare
		}
	}
	kept := s.spareRows(len(positions))
	vector.Gather(kept, rows.At, positions)
	return column.Items{Base: rows.Base, At: kept}
}

// dropDeleted takes a window without gaps.
func (s *sieve) dropDeleted(rows column.Items, g *group) column.Items {
	first := g.FirstRow + rows.Base
	from, _ := slices.BinarySearch(g.file.deleted, first)
	deleted := g.file.deleted[from:]
	if len(deleted) == 0 || deleted[0] >= first+int64(len(rows.At)) {
		return rows
	}
	kept := s.spareRows(len(rows.At))[:0]
	for _, row := range rows.At {
		for len(deleted) > 0 && deleted[0] < first+int64(row) {
			deleted = deleted[1:]
		}
		if len(deleted) == 0 || deleted[0] != first+int64(row) {
			kept = append(kept, row)
		}
	}
	return column.Items{Base: rows.Base, At: kept}
}
