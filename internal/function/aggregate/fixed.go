package aggregate

import (
	"slices"
	"unsafe"

	"flightd/internal/function/kernel"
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

func (f *fixed[S]) Grow(groups int) (err error) {
	if old := len(f.states); groups > old {
		f.states, err = memory.Grow(f.account, f.states, groups)
		clear(f.states[old:])
	}
	return err
}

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

// groupZero returns n zeros, in reused memory.
func groupZero(zeros *[]uint32, n int) []uint32 {
	*zeros = vector.Resized(*zeros, n)
	return *zeros
}

// charge keeps an account in step with memory that Go allocates.
type charge struct {
	account *memory.Account
	bytes   int64
}

func (c *charge) set(bytes int) error {
	if more := int64(bytes) - c.bytes; more < 0 {
		c.account.Release(-more)
	} else if more > 0 {
		if err := c.account.Reserve(more); err != nil {
			return err
		}
	}
	c.bytes = int64(bytes)
	return nil
}

// ahead charges for copies of some rows before they are made. Rows may share
// one long string or list, so that their copies dwarf the batch.
func (c *charge) ahead(columns []*vector.Vector, rows []int32) error {
	var bytes int64
	for _, column := range columns {
		if column.Type.Layout() == vector.LayoutView || column.Type.IsNested() {
			bytes += kernel.WeightOf(column, rows)
		}
	}
	if bytes > kernel.MaxCopy {
		return kernel.TooLarge("an aggregate")
	}
	return c.set(int(c.bytes + bytes))
}

func (c *charge) release() {
	c.account.Release(c.bytes)
	c.bytes = 0
}
