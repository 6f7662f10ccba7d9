package aggregate

import (
	"slices"
	"unsafe"

	"flightd/internal/memory"
	"flightd/internal/vector"
)

// fixed is the part of States that all states of a fixed size share. S is a
// whole number of words without pointers, and starts as zero. It is exported
// as a BIGINT for each word.
type fixed[S any] struct {
	account *memory.Account
	states  []S
	merge   func(into, from *S)

	imported []S
	flat     [2]vector.Vector
	rows     []int32
	zeros    []uint32
}

func (f *fixed[S]) Grow(groups int) error { return growZeroed(f.account, &f.states, groups) }

func (f *fixed[S]) Close() {
	memory.Free(f.account, f.states)
	f.states = nil
}

func (f *fixed[S]) PartialTypes() []*vector.Type {
	var state S
	return slices.Repeat([]*vector.Type{vector.Int64}, int(unsafe.Sizeof(state)/8))
}

func (f *fixed[S]) Export(groups []int32, into []*vector.Vector) error {
	words := vector.Reinterpret[int64](f.states)
	for word, column := range into {
		column.Reset(vector.Int64, len(groups))
		values := vector.Values[int64](column)
		for i, group := range groups {
			values[i] = words[int(group)*len(into)+word]
		}
	}
	return nil
}

func (f *fixed[S]) Import(groups []uint32, from []*vector.Vector) error {
	f.imported = vector.Resized(f.imported, len(groups))
	words := vector.Reinterpret[int64](f.imported)
	for word, column := range from {
		for i, value := range vector.Values[int64](column.Flatten(&f.flat[0]))[:len(groups)] {
			words[i*len(from)+word] = value
		}
	}
	for i, group := range groups {
		f.merge(&f.states[group], &f.imported[i])
	}
	return nil
}

// validRows lists the rows of a flat vector that are not NULL.
func (f *fixed[S]) validRows(v *vector.Vector) []int32 {
	if v.Valid == nil {
		return vector.Rows(v.Len)
	}
	f.rows = v.Valid.AppendRows(f.rows[:0], v.Len)
	return f.rows
}

// growZeroed makes pooled states at least n long. The new ones are zero.
func growZeroed[S any](account *memory.Account, states *[]S, n int) (err error) {
	if old := len(*states); n > old {
		*states, err = memory.Grow(account, *states, n)
		clear((*states)[old:])
	}
	return err
}

// groupZero returns n zeros, in reused memory.
func groupZero(zeros *[]uint32, n int) []uint32 {
	*zeros = vector.Resized(*zeros, n)
	return *zeros
}
