// Package scan is the contract between the engine, which knows nothing of
// Parquet, and whatever reads a table.
package scan

import (
	"context"

	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Request says what one scan produces.
type Request struct {
	// Columns are the emitted columns, then those that only filters use.
	Columns []Column
	Emitted int
	// Filters must all hold for a row to be emitted.
	Filters []Filter
	// Order, unless nil, is a hint that a top-N waits above: morsels should
	// come best first, and need not come in file order.
	Order *Order
	// Limit, unless zero, is a hint that only so many rows are wanted.
	Limit int64

	BatchRows int
	Memory    *memory.Account
	Counters  *Counters
}

// Column is a table's field, or a part of one.
type Column struct {
	Field int // in plan.Table.Fields
	// Subfields, unless nil, are all that may be read of the field. A Path
	// that leaves them gives NULL.
	Subfields []plan.Path
	// Path leads to the value to produce, as plan.PathOf describes.
	Path plan.Path
	Type *vector.Type
}

// Order names the first key of a top-N.
type Order struct {
	Column int
	vector.Direction
}

// Source is a running scan.
type Source interface {
	// Next returns the next morsel in file order, or nil after the last. Calls
	// do not overlap. It may wait for storage.
	Next(ctx context.Context) (Morsel, error)
	// NewLane returns a decoder for the use of one goroutine at a time.
	NewLane(Waiter) Lane
	// Close stops reading ahead and frees the source's memory. The lanes are
	// closed first.
	Close()
}

// Morsel is a unit of work, such as a row group. Only its source knows more.
type Morsel any

// Lane decodes morsels, and keeps its buffers from one to the next.
type Lane interface {
	// Read passes the morsel's rows to emit, in order, and stops at emit's first
	// error, which it returns unwrapped. No batch is empty.
	Read(ctx context.Context, morsel Morsel, emit func(*vector.Batch) error) error
	Close()
}

// Waiter runs a function that blocks, with the lane's CPU slot given up meanwhile.
type Waiter func(block func())
