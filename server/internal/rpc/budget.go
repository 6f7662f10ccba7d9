package rpc

import (
	"github.com/dustin/go-humanize"
	"golang.org/x/sync/semaphore"

	"flightd/internal/fault"
)

const (
	// MaxRequest is the largest message that a client may send.
	MaxRequest = 64 << 20
	// MaxHeaders leaves room for a JWT with many claims.
	MaxHeaders = 64 << 10
)

// smallRequest is about what gRPC buffers for any call. It needs no room, so a
// full server still takes a query, or its cancellation.
const smallRequest = 64 << 10

// Budget bounds the requests that a server holds, which no query is charged for.
type Budget struct {
	each, total int64
	room        *semaphore.Weighted
}

// NewBudget takes the bytes of one request at most, and of all large ones together.
func NewBudget(each, total int64) *Budget {
	return &Budget{each: each, total: total, room: semaphore.NewWeighted(total)}
}

// Claim is one call's part of a budget. It is not safe for concurrent use.
type Claim struct {
	budget *Budget
	held   int64
}

// Claim returns an empty claim. The caller must Release it.
func (b *Budget) Claim() *Claim { return &Claim{budget: b} }

// Hold makes room for a request in place of the last. It never waits, since
// gRPC would buffer the requests that do.
func (c *Claim) Hold(bytes int64) error {
	c.Release()
	switch b := c.budget; {
	case bytes > b.each:
		return fault.Errorf(fault.Exhausted, "the request is larger than the limit of %s", humanize.IBytes(uint64(b.each)))
	case bytes <= smallRequest:
		return nil
	case !b.room.TryAcquire(bytes):
		return fault.Errorf(fault.Exhausted, "the server is busy: large requests may take %s together, and there is no room for this one; try again later",
			humanize.IBytes(uint64(b.total)))
	}
	c.held = bytes
	return nil
}

// Release gives the claim's room back.
func (c *Claim) Release() {
	if c.held > 0 {
		c.budget.room.Release(c.held)
		c.held = 0
	}
}
