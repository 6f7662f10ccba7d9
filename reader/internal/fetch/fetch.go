// Package fetch brings a scan's bytes from the store. A local file is read on
// demand, straight into the caller's buffer. For a remote one the scan says
// ahead what it will want; nearby ranges are merged into blocks, which are
// fetched in parallel within a budget of bytes.
package fetch

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/scan"
	"flightd/internal/store"
)

const (
	// A scan may hold this part of the memory limit in blocks, up to largestBudget.
	budgetShare   = 8
	largestBudget = 128 << 20
	// mostRequests is how many requests a scan has running ahead of need.
	mostRequests = 32
)

// Fetcher does the reads of one scan. It is safe for concurrent use.
type Fetcher struct {
	ctx      context.Context
	account  *memory.Account
	counters *scan.Counters
	budget   int64
	running  sync.WaitGroup

	mu       sync.Mutex
	queue    []*block // to fetch ahead, the most urgent first
	held     []*block // fetched, or on their way
	bytes    int64    // of those
	requests int
	// clock counts the bytes of the blocks that have been read from. A block that
	// has lain unread while it went on by half the budget is dropped.
	clock int64
}

// New returns a fetcher whose requests end with the context.
func New(ctx context.Context, account *memory.Account, counters *scan.Counters) *Fetcher {
	return &Fetcher{ctx: ctx, account: account, counters: counters, budget: min(largestBudget, account.Pool().Limit()/budgetShare)}
}

// Wait returns when no request runs. Once every file is closed too, the fetcher
// holds no memory.
func (f *Fetcher) Wait() { f.running.Wait() }

// Read makes one request now.
func (f *Fetcher) Read(ctx context.Context, object store.Object, into []byte, offset int64) error {
	f.counters.Requests.Add(1)
	f.counters.BytesRead.Add(int64(len(into)))
	return object.ReadAt(ctx, into, offset)
}

// block is the bytes of one request.
type block struct {
	file           *File
	offset, length int64
	progress       float64 // how far into the row group it is first wanted, from 0 to 1

	fetch   *request // nil while it is not held
	readers int
	lastUse int64 // by the fetcher's clock; zero if it was never read
}

type request struct {
	done       chan struct{}
	isFinished bool
	data       []byte
	err        error
}

func (b *block) end() int64 { return b.offset + b.length }

func byUrgency(a, b *block) int {
	return cmp.Or(cmp.Compare(a.file.turn, b.file.turn), cmp.Compare(a.progress, b.progress))
}

// advance drops the blocks that have served, and starts those for which there
// is room. The caller holds the lock, as for start.
func (f *Fetcher) advance() {
	f.held = slices.DeleteFunc(f.held, func(b *block) bool {
		hasServed := b.file.isClosed || b.lastUse > 0 && f.clock-b.lastUse > f.budget/2
		if !hasServed || b.readers > 0 || !b.fetch.isFinished {
			return false
		}
		memory.Free(f.account, b.fetch.data)
		b.fetch, f.bytes = nil, f.bytes-b.length
		return true
	})
	for len(f.queue) > 0 && f.requests < mostRequests && f.bytes < f.budget && f.ctx.Err() == nil {
		if b := f.queue[0]; !b.file.isClosed && b.lastUse == 0 {
			f.start(b)
		}
		f.queue = f.queue[1:]
	}
}

func (f *Fetcher) start(b *block) {
	if b.fetch != nil {
		return
	}
	r := &request{done: make(chan struct{})}
	b.fetch, f.held, f.bytes, f.requests = r, append(f.held, b), f.bytes+b.length, f.requests+1
	f.running.Go(func() {
		r.err = f.run(b, r)
		close(r.done)
		f.mu.Lock()
		defer f.mu.Unlock()
		r.isFinished, f.requests = true, f.requests-1
		f.advance()
	})
}

func (f *Fetcher) run(b *block, r *request) (err error) {
	defer fault.Recover(&err)
	if r.data, err = memory.Make[byte](f.account, int(b.length)); err != nil {
		return err
	}
	return f.Read(f.ctx, b.file.object, r.data, b.offset)
}
