package ingest

import (
	"context"
	"errors"
	"slices"
	"sync"

	"flightd/internal/ingest/record"
)

const (
	// chunkBytes keeps a chunk and its vectors near the processor's cache.
	chunkBytes = 2 << 20
	// lookupChunkBytes is larger, since each chunk reads the lookup tables again.
	lookupChunkBytes = 16 << 20
)

// task is a chunk, and what has come of it so far.
type task struct {
	number int // from 0, in the order of the source
	chunk  record.Chunk
	counts Counts
	bad    []*record.Bad
}

// feed hands out a source's chunks. It is safe for concurrent use.
type feed struct {
	source     Source
	chunkBytes int

	reading sync.Mutex // held while the source is asked
	next    int
	ended   bool

	mu   sync.Mutex
	held []*task // read, and still to be done; in order
}

// take returns the next task. It is nil after the last, and when the context
// has ended and none is held.
func (f *feed) take(ctx context.Context) (*task, error) {
	f.mu.Lock()
	if len(f.held) > 0 {
		defer f.mu.Unlock()
		first := f.held[0]
		f.held = f.held[1:]
		return first, nil
	}
	f.mu.Unlock()
	return f.read(ctx)
}

// read is take for a task that nobody has seen.
func (f *feed) read(ctx context.Context) (*task, error) {
	f.reading.Lock()
	defer f.reading.Unlock()
	if f.ended || ctx.Err() != nil {
		return nil, nil
	}
	chunk, err := f.source.Next(ctx, f.chunkBytes)
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return nil, nil
	}
	if f.ended = chunk == nil || err != nil; f.ended {
		return nil, err
	}
	f.next++
	return &task{number: f.next - 1, chunk: chunk}, nil
}

// hold keeps a task for a later take.
func (f *feed) hold(t *task) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.held = append(f.held, t)
	slices.SortFunc(f.held, func(a, b *task) int { return a.number - b.number })
}

// await reports whether there is a task, once there is one or none will come.
func (f *feed) await(ctx context.Context) (bool, error) {
	t, err := f.take(ctx)
	if t != nil {
		f.hold(t)
	}
	return t != nil, err
}

// restart drops the held tasks, and numbers from zero again. No take may be under way.
func (f *feed) restart() {
	for _, t := range f.held {
		t.chunk.Release()
	}
	f.held, f.next, f.ended = nil, 0, false
}

// rewind is restart for a source of files.
func (f *feed) rewind() {
	f.restart()
	f.source.(rewinder).Rewind()
}
