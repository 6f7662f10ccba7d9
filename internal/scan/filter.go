package scan

import (
	"math"

	"flightd/internal/vector"
)

// Filter is a condition on some columns of a request. It is safe for concurrent use.
type Filter interface {
	// Columns lists the positions in Request.Columns that the filter reads.
	Columns() []int
	// Guarded marks a filter that can fail or is volatile. It may see only
	// rows that passed every filter before it, and no other value.
	Guarded() bool
	// Optional marks a run-time filter. It may tighten while the scan runs, and
	// a row that it rejects may be emitted all the same.
	Optional() bool
	// MayMatch is false if no row within the bounds can pass. The bounds are in
	// the order of Columns.
	MayMatch(bounds []Bounds) bool
	// Candidates, unless nil, are the only values of the filter's one column
	// that can pass. None is NULL. They suit a bloom filter.
	Candidates() []vector.Value
	// NewSelector returns the filter's state for one lane.
	NewSelector() (Selector, error)
}

// Selector applies a filter.
type Selector interface {
	// Select returns those of the ascending rows that pass. The batch has the
	// filter's Columns, in any form. rows is not written, and the result is
	// valid until the next call.
	Select(batch *vector.Batch, rows []int32) ([]int32, error)
}

// Bounds is what is certain about a column in some rows. The zero value says nothing.
type Bounds struct {
	// Min and Max enclose every value that is neither NULL nor NaN, and need
	// not occur. Each has the column's type, or no Type if it is unknown.
	Min, Max vector.Value
	NoNulls  bool
	AllNull  bool
	NoNaN    bool // matters for floats only
}

// Exactly returns the bounds of rows that all hold one value.
func Exactly(value vector.Value) Bounds {
	switch {
	case value.Null:
		return Bounds{AllNull: true, NoNaN: true}
	case math.IsNaN(value.Float):
		return Bounds{NoNulls: true}
	}
	return Bounds{Min: value, Max: value, NoNulls: true, NoNaN: true}
}
