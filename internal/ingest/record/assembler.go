package record

import (
	"bytes"
	"fmt"

	"flightd/internal/fault"
	"flightd/internal/vector"
)

// Batch is decoded records. It is valid during the call that receives it.
type Batch struct {
	// Columns match the Shape's fields. One that is not needed may be nil.
	Columns []*vector.Vector
	// Good are the rows that hold a record. The others hold garbage.
	Good []int32
	// Bad are the records that did not decode.
	Bad []*Bad
	// Void counts tombstones, which are records without a row.
	Void int
	// Blame describes the record in a row as bad.
	Blame func(row int32, flaw Flaw, reason string) *Bad
}

const (
	// A batch is passed on at so many rows, or when its vectors have this size.
	batchRows  = 1 << 17
	batchBytes = 32 << 20
)

// Assembler builds batches for one thread. A format of text calls Begin, then
// for each record Row and either Accept or Refuse, and then Flush.
type Assembler struct {
	Shape
	// Root is the record, as a struct of the fields.
	Root *Column
	// Emit takes each batch.
	Emit func(*Batch) error

	mostRows int
	// allocated counts the bytes for the elements of lists and maps. A batch
	// ends when it has made them pass fullAt.
	allocated, fullAt int

	origin  Origin
	text    []byte
	traces  []trace
	batch   Batch
	scratch []byte
}

// trace is where a row came from.
type trace struct {
	Position
	start, end int32 // in the text
}

// NewAssembler returns an assembler whose Emit is still to be set.
func NewAssembler(shape Shape) *Assembler {
	a := &Assembler{Shape: shape}
	a.batch.Blame = a.blame
	a.build()
	return a
}

func (a *Assembler) build() {
	a.Root = a.newColumn(nil, vector.Field{Type: vector.StructOf(a.Fields...)}, a.Need)
	a.mostRows, a.allocated = min(batchRows, 1+batchBytes/a.Root.rowWidth()), 0
}

// Begin starts on a chunk, into whose text the columns may point.
func (a *Assembler) Begin(origin Origin, text []byte) {
	if a.origin, a.text = origin, text; a.allocated > 2*batchBytes {
		a.build() // one huge record does not keep its memory
	}
	a.reset()
}

func (a *Assembler) reset() {
	a.Root.reset(a.text)
	a.traces, a.fullAt = a.traces[:0], max(a.allocated, batchBytes)
	a.batch.Good, a.batch.Bad, a.batch.Void = a.batch.Good[:0], nil, 0
}

// Row returns the row of the next record.
func (a *Assembler) Row() (int, error) {
	if len(a.traces) == a.mostRows || a.allocated > a.fullAt {
		if err := a.Flush(); err != nil {
			return 0, err
		}
	}
	row := len(a.traces)
	if row == a.Root.capacity {
		a.Root.grow(max(firstCapacity, 2*row))
	}
	return row, nil
}

// Accept ends a record that lies between two offsets of the text.
func (a *Assembler) Accept(at Position, start, end int) {
	a.batch.Good = append(a.batch.Good, int32(len(a.traces)))
	a.traces = append(a.traces, trace{at, int32(start), int32(end)})
}

// Void counts a tombstone, in place of Row.
func (a *Assembler) Void() { a.batch.Void++ }

// Refuse ends a bad record. Unless it returns nil, decoding stops at that record.
func (a *Assembler) Refuse(at Position, start, end int, flaw Flaw, reason string) error {
	a.traces = append(a.traces, trace{at, int32(start), int32(end)})
	bad := a.blame(int32(len(a.traces)-1), flaw, reason)
	verdict := a.Judge(bad)
	if verdict == nil {
		a.batch.Bad = append(a.batch.Bad, bad)
	} else if err := a.Flush(); err != nil {
		return err // of an earlier record
	}
	return verdict
}

// Judge returns nil for a bad record that may be passed on, and else its error.
func (s *Shape) Judge(bad *Bad) error {
	switch {
	case bad.Flaw&s.Mends != 0:
		return fmt.Errorf("%w: %w", ErrReshape, bad)
	case s.KeepsGoing && bad.Flaw != Ambiguous:
		return nil
	}
	return fault.Invalidf("%w", bad)
}

// Reject passes on a bad record that is in no batch, or returns its error.
func (a *Assembler) Reject(bad *Bad) error {
	if err := a.Judge(bad); err != nil {
		return err
	}
	return a.Emit(&Batch{Bad: []*Bad{bad}})
}

func (a *Assembler) blame(row int32, flaw Flaw, reason string) *Bad {
	from := a.traces[row]
	text := bytes.Clone(bytes.TrimRight(a.text[from.start:from.end], "\r\n"))
	return &Bad{Origin: a.origin, Position: from.Position, Flaw: flaw, Reason: reason, Text: text, Index: row}
}

// Flush emits the records so far.
func (a *Assembler) Flush() error {
	defer a.reset()
	if len(a.batch.Good)+len(a.batch.Bad)+a.batch.Void == 0 {
		return nil
	}
	a.batch.Columns = a.Root.show(len(a.traces)).Children
	return a.Emit(&a.batch)
}
