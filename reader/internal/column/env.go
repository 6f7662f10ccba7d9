// Package column reads one leaf of a row group at chosen positions, and leaves
// every page that holds none of them compressed and unread.
//
// A leaf stores a slot for each value, NULL and empty list. The slots that begin
// a row are its items of depth 0. Those that begin a row or an element of the
// outermost list are its items of depth 1, and so on to the leaf's own depth,
// at which every slot is an item:
//
//	rows      {a: [1, 2], b: [3]}   {}   {c: [4]}
//	slots          1  2       3     -         4
//	depth 0        0                1         2
//	depth 1        0          1     2         3
//	depth 2        0  1       2     3         4
//
// All the leaves below a list number its elements alike. So a position found
// among a map's keys leads straight to the value, past pages whose headers
// alone say how many slots they hold.
package column

import (
	"context"
	"errors"

	"flightd/internal/memory"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// Items is some items of one depth: those numbered Base+At[i], which ascend.
type Items struct {
	Base int64
	At   []int32
	// IsComplete promises that the gaps between the items hold no value.
	IsComplete bool
}

// IsDense reports whether the items, of which there is one at least, have no gap.
func (s Items) IsDense() bool { return isDense(s.At) }

func isDense(at []int32) bool { return int(at[len(at)-1]-at[0]) == len(at)-1 }

// ErrBatchTooLarge asks for the same rows again, in smaller batches.
var ErrBatchTooLarge = errors.New("the batch is too large")

const (
	// A batch of many rows may take this part of the memory limit, up to largestBatch.
	batchShare   = 32
	largestBatch = 32 << 20
)

// Env is what the cursors of one goroutine share.
type Env struct {
	Context context.Context
	Wait    scan.Waiter
	Memory  *memory.Account

	// The bytes of the batch's vectors and of its further pages.
	vectors, pages int64
	reserved       int64
	isDivisible    bool

	stored                     []byte
	counting, positions, holes []int32
	codes, unpacked            []uint32
	marks, spread              []uint64
	cursors                    []*Cursor // those used by this batch
}

// Close frees the memory that the cursors shared.
func (e *Env) Close() {
	memory.Free(e.Memory, e.stored)
	e.Memory.Release(e.reserved)
	e.stored, e.reserved = nil, 0
}

// StartBatch ends the life of every vector that was read so far.
func (e *Env) StartBatch(rows int) {
	for _, cursor := range e.cursors {
		cursor.trim()
	}
	e.cursors, e.vectors, e.pages, e.isDivisible = e.cursors[:0], 0, 0, rows > 1
}

// BatchBytes returns about what the batch has taken so far.
func (e *Env) BatchBytes() int64 { return e.vectors + e.pages }

// Claim charges memory that the batch is about to take outside the pool.
func (e *Env) Claim(bytes int64) error {
	if e.vectors += bytes; e.isTooLarge() {
		return ErrBatchTooLarge
	}
	if e.vectors > e.reserved {
		more := e.vectors - e.reserved + e.vectors/8
		if err := e.Memory.Reserve(more); err != nil {
			return err
		}
		e.reserved += more
	}
	return nil
}

func (e *Env) isTooLarge() bool {
	return e.isDivisible && e.BatchBytes() > min(largestBatch, e.Memory.Pool().Limit()/batchShare)
}

// Counting returns 0, 1, ..., n-1, which must not be written.
func (e *Env) Counting(n int) []int32 {
	if n > len(e.counting) {
		e.counting = vector.Rows(max(n+n/4, 1<<16))
	}
	return e.counting[:n:n]
}
