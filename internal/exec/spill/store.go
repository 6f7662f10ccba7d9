package spill

import (
	"cmp"
	"slices"

	"flightd/internal/exec/pipeline"
	"flightd/internal/vector"
)

// Store is a sink that keeps a whole relation in order, and spills it when
// memory is short.
type Store struct {
	types []*vector.Type
	file  *File
	lanes pipeline.Local[Buffer]
}

// NewStore returns an empty store, which must be closed.
func (f *Folder) NewStore(q *pipeline.Query, types []*vector.Type) *Store {
	file := f.NewFile(q)
	return &Store{types, file, pipeline.NewLocal(q, func() (*Buffer, error) { return file.NewBuffer(types), nil })}
}

// Push copies a batch.
func (s *Store) Push(lane *pipeline.Lane, batch *vector.Batch) error {
	buffer, err := s.lanes.Of(lane)
	if err == nil {
		err = buffer.Append(lane, batch, vector.Rows(batch.Len))
	}
	if err == nil && lane.Query.ShouldSpill(buffer.Held(), 0) {
		err = buffer.Spill(lane)
	}
	return err
}

// Flush keeps the rows of different morsels apart.
func (s *Store) Flush(lane *pipeline.Lane) error {
	if buffer := s.lanes.Opened(lane); buffer != nil {
		buffer.Seal()
	}
	return nil
}

// Rows returns what was pushed, in the order of its morsels.
func (s *Store) Rows() Rows {
	rows := Rows{Types: s.types}
	for _, buffer := range s.lanes.All() {
		rows.Blocks = append(rows.Blocks, buffer.Blocks...)
	}
	slices.SortStableFunc(rows.Blocks, func(a, b *Block) int { return cmp.Compare(a.Morsel, b.Morsel) })
	return rows
}

// Close frees the memory and the file.
func (s *Store) Close() {
	s.lanes.Close((*Buffer).Close)
	s.file.Close()
}
