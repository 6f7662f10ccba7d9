package sieve

import (
	"sync/atomic"

	"flightd/internal/exec/keys"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// Threshold passes the values of a top-N's first key that can still win. It
// passes everything until it is first tightened.
type Threshold struct {
	vector.Direction
	// Strict rejects ties too, which is right if there is no second key.
	Strict bool

	worst atomic.Pointer[limit]
}

// limit is one value, both boxed and as a vector.
type limit struct {
	value  vector.Value
	vector *vector.Vector
}

// Tighten declares that enough rows are at least as good as the value.
func (t *Threshold) Tighten(value vector.Value) {
	next := &limit{value, vector.FromValues(value.Type, value)}
	for {
		now := t.worst.Load()
		if now != nil && t.CompareValues(value, now.value) >= 0 || t.worst.CompareAndSwap(now, next) {
			return
		}
	}
}

func (t *Threshold) wins(order int) bool { return order < 0 || order == 0 && !t.Strict }

func (t *Threshold) admits(value vector.Value, worst *limit) bool {
	return t.wins(t.CompareValues(value, worst.value))
}

// Candidates returns nil.
func (t *Threshold) Candidates() []vector.Value { return nil }

// MayMatch reports whether a value within the bounds can win.
func (t *Threshold) MayMatch(bounds scan.Bounds) bool {
	worst := t.worst.Load()
	if worst == nil || !bounds.NoNulls && t.admits(vector.NullValue(worst.value.Type), worst) {
		return true
	}
	best := bounds.Min
	if t.Descending {
		best = bounds.Max
	}
	hidesNaN := worst.value.Type.IsFloat() && !bounds.NoNaN && t.Descending
	return !bounds.AllNull && (best.Type == nil || hidesNaN || t.admits(best, worst))
}

// NewTester returns a test against the threshold as it is at each call.
func (t *Threshold) NewTester() Tester {
	tester := &thresholdTester{Threshold: t}
	return tester.test
}

type thresholdTester struct {
	*Threshold
	against  *limit
	known    verdicts
	integers keys.Integers
	kept     []int32
}

func (t *thresholdTester) test(column *vector.Vector, rows []int32) []int32 {
	worst := t.worst.Load()
	if worst == nil {
		return rows
	}
	if worst != t.against {
		t.against, t.known.dictionary = worst, 0
	}
	if keys.IsWord(column.Type) && !worst.value.Null {
		return t.testWords(column, rows)
	}
	return t.known.apply(t.testAny, column, rows)
}

func (t *thresholdTester) testWords(column *vector.Vector, rows []int32) []int32 {
	var flip int64
	if t.Descending {
		flip = -1
	}
	worst := t.integers.Of(t.against.vector, vector.Rows(1))[0] ^ flip
	hasNulls := column.MayHaveNulls()
	kept := t.kept[:0]
	for i, word := range t.integers.Of(column, rows) {
		word ^= flip
		wins := word <= worst && (word < worst || !t.Strict)
		if hasNulls && column.IsNull(int(rows[i])) {
			wins = t.NullsFirst
		}
		if wins {
			kept = append(kept, rows[i])
		}
	}
	t.kept = kept
	return kept
}

func (t *thresholdTester) testAny(column *vector.Vector, rows []int32) []int32 {
	t.kept = t.kept[:0]
	for _, row := range rows {
		if t.wins(t.Compare(column, int(row), t.against.vector, 0)) {
			t.kept = append(t.kept, row)
		}
	}
	return t.kept
}
