package fetch

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/scan"
	"flightd/internal/store"
	"flightd/reader/internal/format"
)

const (
	// widestGap is how many unwanted bytes are fetched to save a request.
	widestGap = 64 << 10
	// A block is this part of the budget, within the limits below.
	blockShare    = 64
	smallestBlock = 128 << 10
	// onDemandBlocks is how many blocks start when the first is wanted and has
	// not been fetched ahead.
	onDemandBlocks = 3
	// largestPreload is about what a local read can copy in the time of a few calls.
	largestPreload = 32 << 10
)

// File reads the parts of a file that one row group needs.
type File struct {
	fetcher *Fetcher
	object  store.Object
	turn    int

	small       []byte // from Preload
	smallOffset int64

	// The fetcher's lock guards the rest.
	blocks   []*block // in order, without overlap
	isClosed bool
}

// Open returns a file. Those with a lower turn are fetched first.
func (f *Fetcher) Open(object store.Object, turn int) *File {
	return &File{fetcher: f, object: object, turn: turn}
}

// Close drops what was fetched ahead.
func (f *File) Close() {
	memory.Free(f.fetcher.account, f.small)
	f.small = nil
	if f.object.Remote() {
		f.fetcher.mu.Lock()
		defer f.fetcher.mu.Unlock()
		f.isClosed = true
		f.fetcher.advance()
	}
}

// Preload reads a range of a local file at once, if it is so small that calls
// would cost more than bytes. It comes before any other use of the file.
func (f *File) Preload(ctx context.Context, r format.Range) (err error) {
	if f.object.Remote() || r.Length <= 0 || r.Length > largestPreload {
		return nil
	}
	if f.small, err = memory.Make[byte](f.fetcher.account, int(r.Length)); err != nil {
		return err
	}
	f.smallOffset = r.Offset
	return f.fetcher.Read(ctx, f.object, f.small, r.Offset)
}

// Expect says that the ranges will be read, each from front to back and all at
// about the same pace.
func (f *File) Expect(ranges []format.Range) {
	if !f.object.Remote() {
		return
	}
	slices.SortFunc(ranges, func(a, b format.Range) int { return cmp.Compare(a.Offset, b.Offset) })
	fetcher := f.fetcher
	fetcher.mu.Lock()
	defer fetcher.mu.Unlock()
	var added []*block
	for _, r := range ranges {
		added = f.cover(added, r)
	}
	f.blocks = append(f.blocks, added...)
	slices.SortFunc(f.blocks, func(a, b *block) int { return cmp.Compare(a.offset, b.offset) })
	fetcher.queue = append(fetcher.queue, added...)
	slices.SortStableFunc(fetcher.queue, byUrgency)
	fetcher.advance()
}

// cover extends added by the bytes of a range that no block has yet.
func (f *File) cover(added []*block, r format.Range) []*block {
	size := max(f.fetcher.budget/blockShare, smallestBlock)
	for at, end := r.Offset, min(r.End(), f.object.Size); at < end; {
		var last *block
		if len(added) > 0 {
			last = added[len(added)-1]
		}
		next, stop := f.blockAfter(at), min(end, at+size)
		if next < len(f.blocks) {
			stop = min(stop, f.blocks[next].offset)
		}
		switch {
		case last != nil && at < last.end():
			at = last.end()
		case stop <= at:
			at = f.blocks[next].end()
		case last != nil && at-last.end() <= widestGap && stop-last.offset <= size && f.blockAfter(last.end()) == next:
			last.length, last.progress, at = stop-last.offset, min(last.progress, progress(r, at)), stop
		default:
			added, at = append(added, &block{file: f, offset: at, length: stop - at, progress: progress(r, at)}), stop
		}
	}
	return added
}

func progress(r format.Range, at int64) float64 { return float64(at-r.Offset) / float64(r.Length) }

// blockAfter returns the position of the first block that ends after an offset.
func (f *File) blockAfter(offset int64) int {
	return sort.Search(len(f.blocks), func(i int) bool { return f.blocks[i].end() > offset })
}

// ReadAt fills a buffer. It blocks on a remote store only inside wait.
func (f *File) ReadAt(ctx context.Context, wait scan.Waiter, into []byte, offset int64) (err error) {
	if at := offset - f.smallOffset; at >= 0 && at+int64(len(into)) <= int64(len(f.small)) {
		copy(into, f.small[at:])
		return nil
	}
	if !f.object.Remote() {
		return f.fetcher.Read(ctx, f.object, into, offset)
	}
	for len(into) > 0 && err == nil {
		b, n := f.pin(offset, int64(len(into)))
		isRead := false
		if b != nil {
			isRead, err = b.copyTo(ctx, wait, into[:n], offset)
			f.unpin(b)
		}
		if !isRead && err == nil {
			wait(func() { err = f.fetcher.Read(ctx, f.object, into[:n], offset) })
		}
		into, offset = into[n:], offset+n
	}
	return err
}

// pin returns the block that holds an offset, if any does, and for how many of
// the next n bytes that answer stands.
func (f *File) pin(offset, n int64) (*block, int64) {
	fetcher := f.fetcher
	fetcher.mu.Lock()
	defer fetcher.mu.Unlock()
	i := f.blockAfter(offset)
	if i == len(f.blocks) {
		return nil, n
	}
	b := f.blocks[i]
	if b.offset > offset {
		return nil, min(n, b.offset-offset)
	}
	isNew := b.lastUse == 0 || b.fetch == nil
	if fetcher.start(b); isNew {
		fetcher.clock += b.length
	}
	b.readers, b.lastUse = b.readers+1, fetcher.clock
	if isNew {
		for k := i + 1; k < min(i+onDemandBlocks, len(f.blocks)) && f.blocks[k].lastUse == 0 && f.blocks[k].progress > 0; k++ {
			fetcher.start(f.blocks[k])
		}
		fetcher.advance()
	}
	return b, min(n, b.end()-offset)
}

func (f *File) unpin(b *block) {
	f.fetcher.mu.Lock()
	defer f.fetcher.mu.Unlock()
	b.readers--
}

// copyTo reports false if there was no memory for the block.
func (b *block) copyTo(ctx context.Context, wait scan.Waiter, into []byte, offset int64) (bool, error) {
	r := b.fetch
	select {
	case <-r.done:
	default:
		wait(func() {
			select {
			case <-r.done:
			case <-ctx.Done():
			}
		})
	}
	switch {
	case ctx.Err() != nil:
		return false, ctx.Err()
	case r.err == nil:
		copy(into, r.data[offset-b.offset:])
		return true, nil
	case r.data == nil && fault.KindOf(r.err) == fault.Exhausted:
		return false, nil
	}
	return false, r.err
}
