// Package table keeps copies of rows in memory that is charged to a query.
package table

import (
	"flightd/internal/memory"
	"flightd/internal/vector"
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

// Reserve makes room for so many rows in all, strings and nested values aside.
func (t *Table) Reserve(rows int) error {
	for i := range t.columns {
		if err := t.columns[i].reserve(t.account, rows); err != nil {
			return err
		}
	}
	return nil
}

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
