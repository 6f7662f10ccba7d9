// Package table keeps copies of rows in memory that is charged to a query.
package table

import (
	"slices"

	"flightd/internal/exec/pipeline"
	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/vector"
)

const (
	// MaxRows is the most rows that an operator gathers in one table, which keeps
	// their numbers within 32 bits.
	MaxRows = 1 << 30
	// parallelRows is the shortest table that is worth merging in parallel.
	parallelRows = 64 << 10
)

// Table is a batch of flat columns that grows. Its vectors are read-only, and
// their slices are valid until the next change.
type Table struct {
	vector.Batch
	columns []column
	account *memory.Account
}

// New returns an empty table, which must be closed.
func New(types []*vector.Type, account *memory.Account) *Table {
	t := &Table{columns: make([]column, len(types)), account: account}
	t.Columns = make([]*vector.Vector, len(types))
	for i := range t.columns {
		t.Columns[i] = t.columns[i].open(types[i])
	}
	return t
}

// Append copies the given rows of the first columns of src. After an error the
// table may only be closed.
func (t *Table) Append(src *vector.Batch, rows []int32) error {
	for i := range t.columns {
		if err := t.columns[i].append(t.account, src.Columns[i], rows); err != nil {
			return err
		}
	}
	t.Len += len(rows)
	return nil
}

// AppendAll copies every row of src.
func (t *Table) AppendAll(src *vector.Batch) error { return t.Append(src, vector.Rows(src.Len)) }

// Size returns the bytes that the table holds.
func (t *Table) Size() int64 {
	var size int64
	for i := range t.columns {
		size += t.columns[i].size()
	}
	return size
}

// Close removes every row and frees the memory. The table may be filled again.
func (t *Table) Close() {
	for i := range t.columns {
		t.columns[i].close(t.account)
	}
	t.Len = 0
}

// Merge moves the rows of all the tables, which have the given types, into one,
// which may be one of them. The caller closes it even after an error.
func Merge(workers pipeline.Workers, types []*vector.Type, account *memory.Account, parts []*Table) (*Table, error) {
	parts = slices.DeleteFunc(slices.Clone(parts), func(part *Table) bool { return part.Len == 0 })
	if len(parts) == 1 {
		return parts[0], nil
	}
	t := New(types, account)
	for _, part := range parts {
		t.Len += part.Len
	}
	perTask := 1
	if t.Len > 2*MaxRows-1 {
		return t, fault.Errorf(fault.Exhausted, "%d rows are too many for one sort, window or join table", t.Len)
	} else if t.Len < parallelRows {
		perTask = max(1, len(types))
	}
	err := pipeline.EachRange(workers, len(types), perTask, func(_ *pipeline.Lane, from, to int) error {
		for i := from; i < to; i++ {
			for _, part := range parts {
				if err := t.columns[i].absorb(account, &part.columns[i], t.Len); err != nil {
					return err
				}
			}
		}
		return nil
	})
	for _, part := range parts {
		part.Close()
	}
	return t, err
}
