package pipeline

import (
	"errors"

	"flightd/internal/vector"
)

// Sink receives a relation's rows, from several lanes at once and from any
// number of pipelines in turn.
type Sink interface {
	// Push takes a batch that is not empty, and is valid only during the call.
	Push(lane *Lane, batch *vector.Batch) error
	// Flush marks the end of the lane's morsel.
	Flush(lane *Lane) error
}

// Relation produces rows: it runs pipelines into the sink until all are out.
type Relation func(Sink) error

// Into is a sink that ends a pipeline, and takes no notice of morsels.
type Into func(lane *Lane, batch *vector.Batch) error

// Push calls the function.
func (f Into) Push(lane *Lane, batch *vector.Batch) error { return f(lane, batch) }

// Flush does nothing.
func (Into) Flush(*Lane) error { return nil }

// Through returns a sink that holds no rows back: push hands them on to next.
func Through(next Sink, push Into) Sink { return &stage{push, next} }

type stage struct {
	Into
	next Sink
}

func (s *stage) Flush(lane *Lane) error { return s.next.Flush(lane) }

// Enough is what a sink returns when it wants no more rows. Morsels that have
// begun are cut short and flushed, and the error travels back to the operator
// that made it, which knows it by its pointer.
type Enough struct{ _ byte }

func (*Enough) Error() string { return "no more rows are wanted" }

// IsEnough reports whether err is an *Enough.
func IsEnough(err error) bool {
	_, ok := errors.AsType[*Enough](err)
	return ok
}

// Slicer pushes long batches in pieces. The zero value is ready.
type Slicer struct{ piece vector.Batch }

// Slice returns n rows of src from first on, valid until the next call.
func (s *Slicer) Slice(src *vector.Batch, first, n int) *vector.Batch {
	if n == src.Len {
		return src
	}
	Widen(&s.piece, len(src.Columns))
	for i, column := range s.piece.Columns {
		column.Slice(src.Columns[i], first, n)
	}
	s.piece.Len = n
	return &s.piece
}

// Push sends the rows of src in [from, to) to a sink.
func (s *Slicer) Push(lane *Lane, src *vector.Batch, from, to int, sink Sink) error {
	for size := lane.Query.BatchRows; from < to; from += size {
		if err := lane.Yield(); err != nil {
			return err
		}
		if err := sink.Push(lane, s.Slice(src, from, min(size, to-from))); err != nil {
			return err
		}
	}
	return nil
}

// Picker gathers rows of batches. The zero value is ready.
type Picker struct{ picked vector.Batch }

// Take returns the given rows of src, in any order and with repetitions. The
// result borrows from src, and is valid until the next call.
func (p *Picker) Take(src *vector.Batch, rows []int32) *vector.Batch {
	Widen(&p.picked, len(src.Columns))
	p.picked.Take(src, rows)
	return &p.picked
}

// Select is Take for an ascending selection, which is free if it keeps all.
func (p *Picker) Select(src *vector.Batch, rows []int32) *vector.Batch {
	if len(rows) == src.Len {
		return src
	}
	return p.Take(src, rows)
}

// Widen gives a scratch batch the given number of vectors.
func Widen(batch *vector.Batch, columns int) {
	if len(batch.Columns) == columns {
		return
	}
	vectors := make([]vector.Vector, columns)
	batch.Columns = make([]*vector.Vector, columns)
	for i := range vectors {
		batch.Columns[i] = &vectors[i]
	}
}
