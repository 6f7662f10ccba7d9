package reader

import (
	"cmp"
	"slices"
	"time"

	"flightd/internal/scan"
	"flightd/internal/vector"
)

const (
	// trialRows is how many rows a filter sees before it is judged.
	trialRows = 8192
	// An optional filter that passes more than this share of the rows rests, for
	// twice as many batches each time. It may have tightened when it wakes.
	uselessShare = 0.8
	shortestRest = 16
	longestRest  = 1024
)

// test is a filter as one goroutine applies it, with what it has measured.
type test struct {
	scan.Filter
	selector scan.Selector
	input    vector.Batch

	// These decay, so that they follow the data.
	seen, passed float64
	spent        time.Duration

	rank              float64 // the time that it takes to drop a row
	resting, lastRest int     // in batches
}

func newTest(filter scan.Filter) (*test, error) {
	selector, err := filter.NewSelector()
	return &test{Filter: filter, selector: selector, input: vector.Batch{Columns: make([]*vector.Vector, len(filter.Columns()))}}, err
}

func (t *test) isResting() bool { return t.resting > 0 }

// record notes one use, and reports whether the filter's rank has changed.
func (t *test) record(seen, passed int, spent time.Duration) bool {
	t.seen, t.passed, t.spent = t.seen+float64(seen), t.passed+float64(passed), t.spent+spent
	if t.seen < trialRows {
		return false
	}
	t.rank = float64(t.spent) / (t.seen - t.passed + 1)
	if t.Optional() && t.passed > uselessShare*t.seen {
		t.lastRest = min(max(2*t.lastRest, shortestRest), longestRest)
		t.resting = t.lastRest
	}
	t.seen, t.passed, t.spent = t.seen/4, t.passed/4, t.spent/4
	return true
}

// sortTests puts first the filters that drop rows most cheaply. Guarded ones
// come last, in their given order.
func sortTests(tests []*test) {
	slices.SortStableFunc(tests, func(a, b *test) int {
		if a.Guarded() || b.Guarded() {
			return compareFirst(!a.Guarded(), !b.Guarded())
		}
		return cmp.Compare(a.rank, b.rank)
	})
}

// passesAny reports whether an entry of a dictionary passes, or else NULL if
// that is to be tried.
func (t *test) passesAny(entries *vector.Vector, withNull bool) (bool, error) {
	var part vector.Vector
	try := func() (bool, error) {
		t.input.Columns[0], t.input.Len = &part, part.Len
		passed, err := t.selector.Select(&t.input, vector.Rows(part.Len))
		return len(passed) > 0, err
	}
	if withNull {
		part.ResetConstant(vector.NullValue(entries.Type), 1)
		if passes, err := try(); passes || err != nil {
			return passes, err
		}
	}
	for first, n := 0, 64; first < entries.Len; first, n = first+n, min(4*n, vector.BatchRows) {
		part.Slice(entries, first, min(n, entries.Len-first))
		if passes, err := try(); passes || err != nil {
			return passes, err
		}
	}
	return false, nil
}
