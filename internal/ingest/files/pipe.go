package files

import (
	"context"
	"io"
	"time"

	"flightd/internal/fault"
	"flightd/internal/ingest/record"
)

// linger is how long text from a pipe waits for more to fill its chunk.
const linger = 100 * time.Millisecond

// pump reads a pipe on a goroutine of its own, so that Read can tell of a pause.
type pump struct {
	pieces chan []byte
	err    error // set before pieces is closed
	closed chan struct{}

	rest []byte
	due  <-chan time.Time // nil until there is text since the last pause
}

func startPump(from io.Reader) *pump {
	p := &pump{pieces: make(chan []byte), closed: make(chan struct{})}
	go p.run(from)
	return p
}

func (p *pump) run(from io.Reader) {
	defer close(p.pieces)
	defer fault.Recover(&p.err)
	// Read is done with one buffer by the time that it takes the other.
	filling, other := make([]byte, bufferSize), make([]byte, bufferSize)
	for ; p.err == nil; filling, other = other, filling {
		var n int
		n, p.err = from.Read(filling)
		select {
		case p.pieces <- filling[:n]:
		case <-p.closed:
			return
		}
	}
}

func (p *pump) Read(into []byte) (int, error) {
	if len(p.rest) == 0 {
		var more bool
		select {
		case p.rest, more = <-p.pieces:
		case <-p.due:
			p.due = nil
			return 0, record.ErrPause
		}
		if !more {
			return 0, p.err
		} else if p.due == nil {
			p.due = time.After(linger)
		}
	}
	n := copy(into, p.rest)
	p.rest = p.rest[n:]
	return n, nil
}

func (p *pump) Close() error {
	close(p.closed)
	return nil
}

// Stream is a Source whose waits a context can end.
type Stream struct {
	source  *Source
	pending chan outcome // of the call of Next that is under way, if any
}

type outcome struct {
	chunk record.Chunk
	err   error
}

// Stream returns the source as one that cannot be rewound.
func (s *Source) Stream() *Stream { return &Stream{source: s} }

// Next implements record.Splitter.
func (s *Stream) Next(ctx context.Context, size int) (record.Chunk, error) {
	if s.pending == nil {
		s.pending = make(chan outcome, 1)
		go func(done chan<- outcome) {
			var next outcome
			defer func() { done <- next }()
			defer fault.Recover(&next.err)
			next.chunk, next.err = s.source.Next(context.WithoutCancel(ctx), size)
		}(s.pending)
	}
	select {
	case next := <-s.pending:
		s.pending = nil
		return next.chunk, next.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Close ends the reading, at once or when a read that waits has returned.
func (s *Stream) Close() {
	if s.pending == nil {
		s.source.Close()
		return
	}
	go func() {
		<-s.pending
		s.source.Close()
	}()
}
