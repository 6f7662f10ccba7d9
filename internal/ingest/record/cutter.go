package record

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"flightd/internal/ingest/infer"
	"flightd/internal/memory"
)

// Padding is the room that a Text has after its end, for a final line break
// and for loads of whole words.
const Padding = 32

// ErrPause comes from a reader that has no more for now. A chunk then ends early.
var ErrPause = errors.New("the stream pauses")

// ErrTooLong tells that the next record is longer than MaxBytes.
var ErrTooLong = fmt.Errorf("the record is longer than the limit of %d MiB", MaxBytes>>20)

// Text is pooled memory that holds whole records.
type Text struct {
	Bytes   []byte
	account *memory.Account
	buffer  []byte
}

// Size returns the length of the text.
func (t *Text) Size() int { return len(t.Bytes) }

// Release frees the memory.
func (t *Text) Release() {
	memory.Free(t.account, t.buffer)
	t.Bytes, t.buffer = nil, nil
}

// Cutter cuts a reader's text at the ends of records.
type Cutter struct {
	From   io.Reader
	Memory *memory.Account
	// Boundary returns where the last whole record of some text ends, or zero.
	// At the end of the input its result is ignored: the rest is one piece.
	Boundary func(text []byte, atEnd bool) int

	rest  []byte // what follows the last cut
	ended bool
}

// Next returns about so many bytes, or more for one long record. They end in a
// line break at the end of the input. After that it returns nil.
func (c *Cutter) Next(size int) (_ *Text, err error) {
	text := &Text{account: c.Memory}
	defer func() {
		if err != nil {
			text.Release()
		}
	}()
	size = max(size-Padding, len(c.rest))
	if text.buffer, err = memory.Make[byte](c.Memory, size+Padding); err != nil {
		return nil, err
	}
	for filled := copy(text.buffer, c.rest); ; {
		if filled, err = c.fill(text.buffer[:size], filled); err != nil {
			return nil, err
		}
		if c.ended {
			return c.last(text, filled), nil
		}
		if end := c.Boundary(text.buffer[:filled], false); end > 0 {
			text.Bytes, c.rest = text.buffer[:end], append(c.rest[:0], text.buffer[end:filled]...)
			return text, nil
		}
		if filled > MaxBytes {
			c.rest = append(c.rest[:0], text.buffer[:filled]...)
			return nil, ErrTooLong
		}
		if filled == size {
			size = min(2*size, MaxBytes+1)
			if text.buffer, err = memory.Grow(c.Memory, text.buffer, size+Padding); err != nil {
				return nil, err
			}
		}
	}
}

// fill reads until the buffer is full, or the input pauses or ends.
func (c *Cutter) fill(buffer []byte, filled int) (int, error) {
	for filled < len(buffer) && !c.ended {
		n, err := c.From.Read(buffer[filled:])
		switch filled += n; {
		case err == io.EOF: // a wrapped EOF is damage
			c.ended = true
		case errors.Is(err, ErrPause):
			return filled, nil
		case err != nil:
			return filled, err
		}
	}
	return filled, nil
}

func (c *Cutter) last(text *Text, filled int) *Text {
	if c.rest = nil; filled == 0 {
		text.Release()
		return nil
	}
	if text.buffer[filled-1] != '\n' {
		text.buffer[filled] = '\n'
		filled++
	}
	text.Bytes = text.buffer[:filled]
	c.Boundary(text.Bytes, true)
	return text
}

// SkipLine drops the line that was too long, and returns its beginning.
func (c *Cutter) SkipLine() ([]byte, error) {
	const kept = 1 << 10
	head, buffer := bytes.Clone(c.rest[:kept]), c.rest
	for c.rest = nil; !c.ended; {
		filled, err := c.fill(buffer[:64<<10], 0)
		if err != nil {
			return nil, err
		}
		if _, rest, found := bytes.Cut(buffer[:filled], []byte("\n")); found {
			c.rest = bytes.Clone(rest)
			break
		}
	}
	return head, nil
}

// Refusal is a chunk of one record that could not even be framed.
type Refusal struct{ *Bad }

// Size implements Chunk.
func (r Refusal) Size() int { return len(r.Text) }

// Survey implements Chunk.
func (Refusal) Survey(*infer.Node) {}

// Decode implements Chunk.
func (r Refusal) Decode(_ context.Context, into *Assembler) error { return into.Reject(r.Bad) }

// Release implements Chunk.
func (Refusal) Release() {}
