// Package sieve holds run-time filters: what a join or a top-N has learnt about
// the values of one column, in a form that a scan can use to drop rows early.
package sieve

import (
	"slices"

	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// Sieve tells which values of a column can still matter to a query's result.
// It is safe for concurrent use.
type Sieve interface {
	// MayMatch and Candidates are those of scan.Filter.
	MayMatch(scan.Bounds) bool
	Candidates() []vector.Value
	// NewTester returns the test of rows for one lane.
	NewTester() Tester
}

// Tester returns those of the ascending rows that pass, valid until the next call.
type Tester func(column *vector.Vector, rows []int32) []int32

// ColumnOf returns the column to which a sieve for an expression's values
// applies, if there is one. A sieve does not mind the width of an integer, so
// it sees through the cast that joins an INTEGER to a BIGINT.
func ColumnOf(e plan.Expr) (*plan.Column, bool) {
	if cast, ok := plan.AsCall(e, plan.FuncCast); ok {
		from, to := cast.Args[0].Type(), cast.Result
		if from.IsInteger() && to.IsInteger() && !to.IsUnsigned() && from.Width() < to.Width() {
			return ColumnOf(cast.Args[0])
		}
	}
	column, ok := e.(*plan.Column)
	return column, ok
}

// Filter returns a sieve as an optional filter on a column of a scan.
func Filter(s Sieve, column int, t *vector.Type) scan.Filter {
	f := filter{s, column, slices.Clone(s.Candidates())}
	if t.IsInteger() {
		f.candidates = narrowed(f.candidates, t)
	}
	return f
}

// narrowed keeps the integers that a type can hold, as values of that type.
func narrowed(values []vector.Value, t *vector.Type) []vector.Value {
	unused := 64 - 8*t.Width()
	kept := values[:0]
	for _, value := range values {
		back := value.Int << unused >> unused
		if t.IsUnsigned() {
			back = int64(uint64(value.Int) << unused >> unused)
		}
		if back == value.Int {
			kept = append(kept, vector.IntValue(t, back))
		}
	}
	return kept
}

type filter struct {
	Sieve
	column     int
	candidates []vector.Value
}

func (f filter) Candidates() []vector.Value         { return f.candidates }
func (f filter) Columns() []int                     { return []int{f.column} }
func (f filter) Guarded() bool                      { return false }
func (f filter) Optional() bool                     { return true }
func (f filter) MayMatch(bounds []scan.Bounds) bool { return f.Sieve.MayMatch(bounds[0]) }

func (f filter) NewSelector() (scan.Selector, error) {
	_, tightens := f.Sieve.(*Threshold)
	return &selector{test: f.NewTester(), tightens: tightens}, nil
}

const (
	// trialRows is how many rows a filter tests before it is judged.
	trialRows = 16 << 10
	// restRows is how many rows go untested after a trial that kept more than
	// three in four. Trials recur because data is often clustered.
	restRows = 16 * trialRows
)

// selector turns a filter off while it removes little.
type selector struct {
	test                  Tester
	tightens              bool // so its past says nothing of its future
	tested, kept, resting int
}

func (s *selector) Select(batch *vector.Batch, rows []int32) ([]int32, error) {
	if s.resting > 0 {
		s.resting -= len(rows)
		return rows, nil
	}
	kept := s.test(batch.Columns[0], rows)
	if s.tested, s.kept = s.tested+len(rows), s.kept+len(kept); s.tested >= trialRows {
		if 4*s.kept > 3*s.tested && !s.tightens {
			s.resting = restRows
		}
		s.tested, s.kept = 0, 0
	}
	return kept, nil
}

// verdicts applies a test once to each used entry of a dictionary.
type verdicts struct {
	dictionary uint64
	entries    []verdict
	fresh      []int32
	kept       []int32
}

type verdict uint8

const (
	untested verdict = iota
	failed
	passed
)

// apply is test(column, rows). The test must accept rows in any order.
func (v *verdicts) apply(test Tester, column *vector.Vector, rows []int32) []int32 {
	if column.Form != vector.Dictionary || column.Dict.ID == 0 {
		return test(column, rows)
	}
	if v.dictionary != column.Dict.ID {
		v.dictionary, v.entries = column.Dict.ID, vector.Resized(v.entries, column.Dict.Len)
		clear(v.entries)
	}
	entries, codes := v.entries, column.Codes
	v.fresh = v.fresh[:0]
	for _, row := range rows {
		if code := codes[row]; entries[code] == untested {
			entries[code], v.fresh = failed, append(v.fresh, int32(code))
		}
	}
	for _, code := range test(column.Dict, v.fresh) {
		entries[code] = passed
	}
	v.kept = vector.Resized(v.kept, len(rows))
	kept, n := v.kept, 0
	for _, row := range rows {
		kept[n] = row
		n += int(entries[codes[row]] / passed)
	}
	return kept[:n]
}
