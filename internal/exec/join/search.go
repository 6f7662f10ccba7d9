package join

import (
	"flightd/internal/exec/compute"
	"flightd/internal/exec/keys"
	"flightd/internal/exec/pipeline"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// cursor is a probe row and its remaining candidates, as places in the index's order.
type cursor struct {
	row, at, end int32
	need         int64 // of the skipping inequality
}

// visitor receives matching pairs. It may overwrite them.
type visitor func(probeRows, buildRows []int32) error

// searcher is one lane's use of a matcher.
type searcher struct {
	*matcher
	finder
	lane  *pipeline.Lane
	table *hashTable

	residual *compute.Expression
	operands *assembler

	keys                 vector.Batch
	present              []int32
	heights              []int64
	cursors              []cursor
	probeRows, buildRows []int32
	// postpone, unless nil, may take cursors away, and returns the others.
	postpone func([]cursor) []cursor
}

func (t *hashTable) newSearcher(lane *pipeline.Lane, m *matcher) (s *searcher, err error) {
	s = &searcher{matcher: m, lane: lane, table: t}
	s.memo = keys.NewMemo(t.query.Memory, t.query.Allowance())
	if m.residual != nil {
		used := plan.Uses(m.residual).Sorted()
		s.operands = t.newAssembler(used)
		s.residual, err = compute.NewScope(t.env, used).Condition(m.residual)
	}
	return s, err
}

// search visits the matching pairs of the given rows of a batch: all, or only
// the first of each probe row.
func (s *searcher) search(batch *vector.Batch, rows []int32, firstOnly bool, visit visitor) error {
	for _, position := range s.required {
		rows = keys.Present(batch.Columns[position], rows, &s.present)
	}
	if s.rows == 0 || len(rows) == 0 {
		return nil
	}
	hits, numbers, err := s.find(&s.index, compute.Arrange(&s.keys, batch, s.probeKeys).Columns, rows)
	if err != nil {
		return err
	}
	if s.starts == nil {
		return s.check(batch, hits, numbers, visit)
	}
	s.openCursors(batch, hits, numbers)
	if firstOnly {
		return s.searchFirst(batch, visit)
	}
	if s.postpone != nil {
		s.cursors = s.postpone(s.cursors)
	}
	return s.searchAll(batch, visit)
}

func (s *searcher) openCursors(batch *vector.Batch, hits, numbers []int32) {
	cursors, starts := s.cursors[:0], s.starts
	for i, number := range numbers {
		if s.claimed == nil || s.claimed.set(number) {
			cursors = append(cursors, cursor{row: hits[i], at: starts[number], end: starts[number+1]})
		}
	}
	s.cursors = cursors
	for _, e := range []*inequality{s.sorted, s.skipping} {
		if e == nil {
			return
		}
		s.heights = vector.Resized(s.heights, len(hits))
		e.measure(&s.integers, batch.Columns[e.probe], hits, s.heights)
		for i := range cursors {
			c, possible := &cursors[i], false
			if c.need, possible = e.need(s.heights[i]); !possible {
				c.at = c.end
			} else if e == s.sorted {
				c.at = e.firstSorted(c.at, c.end, c.need)
			}
		}
	}
}

// advance adds up to so many of a cursor's candidates to the pairs at hand.
func (s *searcher) advance(c *cursor, most int) {
	probeRows, places := s.probeRows, s.buildRows
	if s.skipping == nil {
		for end := min(c.end, c.at+int32(most)); c.at < end; c.at++ {
			probeRows, places = append(probeRows, c.row), append(places, c.at)
		}
	}
	for ; s.skipping != nil && most > 0 && c.at < c.end; most-- {
		if c.at = s.skipping.nextInTree(c.at, c.need); c.at < c.end {
			probeRows, places = append(probeRows, c.row), append(places, c.at)
			c.at++
		}
	}
	s.probeRows, s.buildRows = probeRows, places
}

func (s *searcher) searchAll(batch *vector.Batch, visit visitor) error {
	size := s.lane.Query.BatchRows
	for cursors := s.cursors; len(cursors) > 0; {
		s.probeRows, s.buildRows = s.probeRows[:0], s.buildRows[:0]
		for len(cursors) > 0 && len(s.probeRows) < size {
			c := &cursors[0]
			if s.advance(c, size-len(s.probeRows)); c.at >= c.end {
				cursors = cursors[1:]
			}
		}
		if err := s.check(batch, s.probeRows, s.buildRows, visit); err != nil {
			return err
		}
	}
	return nil
}

// searchFirst tries one candidate of each row, then two, and so on, so that a
// row costs little more than the candidates before its first match.
func (s *searcher) searchFirst(batch *vector.Batch, visit visitor) error {
	size := s.lane.Query.BatchRows
	for quota := 1; len(s.cursors) > 0; quota = min(2*quota, max(1, size/max(1, len(s.cursors)))) {
		s.probeRows, s.buildRows = s.probeRows[:0], s.buildRows[:0]
		for i := range s.cursors {
			s.advance(&s.cursors[i], quota)
		}
		err := s.check(batch, s.probeRows, s.buildRows, func(probeRows, buildRows []int32) error {
			n := s.finishRows(probeRows, buildRows)
			return visit(probeRows[:n], buildRows[:n])
		})
		if err != nil {
			return err
		}
		open := s.cursors[:0]
		for _, c := range s.cursors {
			if c.at < c.end {
				open = append(open, c)
			}
		}
		s.cursors = open
	}
	return nil
}

// finishRows ends the cursors of the rows that have matched, and moves the
// first pair of each to the front. Cursors and pairs both ascend by row.
func (s *searcher) finishRows(probeRows, buildRows []int32) (n int) {
	cursors := s.cursors
	for i, row := range probeRows {
		if n > 0 && probeRows[n-1] == row {
			continue
		}
		for cursors[0].row != row {
			cursors = cursors[1:]
		}
		cursors[0].at = cursors[0].end
		probeRows[n], buildRows[n] = row, buildRows[i]
		n++
	}
	return n
}

// check visits those candidates that satisfy the residual condition.
func (s *searcher) check(batch *vector.Batch, probeRows, places []int32, visit visitor) error {
	buildRows := places
	if s.order != nil {
		vector.Gather(buildRows, s.order, places)
	}
	if s.residual != nil && len(probeRows) > 0 {
		passed, err := s.residual.Select(s.operands.pairs(batch, probeRows, buildRows))
		if err != nil {
			return err
		}
		vector.Gather(probeRows, probeRows, passed)
		vector.Gather(buildRows, buildRows, passed)
		probeRows, buildRows = probeRows[:len(passed)], buildRows[:len(passed)]
	}
	if len(probeRows) > 0 {
		if err := visit(probeRows, buildRows); err != nil {
			return err
		}
	}
	return s.lane.Yield()
}
