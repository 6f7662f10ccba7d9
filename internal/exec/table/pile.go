package table

import (
	"flightd/internal/exec/pipeline"
	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/vector"
)

const (
	// MaxRows is the most rows that an operator gathers for one table, which
	// keeps their numbers within 32 bits.
	MaxRows = 1 << 30
	// pileRows is the length of each table of a pile.
	pileRows = 32 << 10
)

// Pile collects many rows for a later Merge. A single table would move several
// times as it grew, each time to memory that the system must first provide; a
// pile's tables are all of one size, which the pool has at hand.
type Pile struct {
	Tables []*Table
	Len    int

	types   []*vector.Type
	account *memory.Account
	sealed  int64 // bytes in all tables but the last
}

// NewPile returns an empty pile, which must be closed.
func NewPile(types []*vector.Type, account *memory.Account) *Pile {
	return &Pile{types: types, account: account}
}

// Append copies every row of a batch.
func (p *Pile) Append(batch *vector.Batch) error {
	if n := len(p.Tables); n == 0 || p.Tables[n-1].Len+batch.Len > pileRows {
		p.sealed, p.Tables = p.Size(), append(p.Tables, New(p.types, p.account))
		if n > 0 {
			if err := p.Tables[n].Reserve(pileRows); err != nil {
				return err
			}
		}
	}
	p.Len += batch.Len
	return p.Tables[len(p.Tables)-1].AppendAll(batch)
}

// Size returns the bytes that the pile holds.
func (p *Pile) Size() int64 {
	if len(p.Tables) == 0 {
		return 0
	}
	return p.sealed + p.Tables[len(p.Tables)-1].Size()
}

// Close removes every row and frees the memory. The pile may be filled again.
func (p *Pile) Close() {
	for _, t := range p.take() {
		t.Close()
	}
}

func (p *Pile) take() []*Table {
	tables := p.Tables
	p.Tables, p.Len, p.sealed = nil, 0, 0
	return tables
}

// Merge moves the rows of some piles, at least one, into a table. It is nil
// after an error. Columns move one by one, so little exists twice at any time.
func Merge(workers pipeline.Workers, piles ...*Pile) (*Table, error) {
	merged := New(piles[0].types, piles[0].account)
	var parts []*Table
	for _, pile := range piles {
		merged.Len += pile.Len
		parts = append(parts, pile.take()...)
	}
	if len(parts) == 1 {
		return parts[0], nil
	}
	err := merged.absorb(workers, parts)
	for _, part := range parts {
		part.Close()
	}
	if err != nil {
		merged.Close()
		return nil, err
	}
	return merged, nil
}

func (t *Table) absorb(workers pipeline.Workers, parts []*Table) error {
	if t.Len >= 2*MaxRows {
		return fault.Errorf(fault.Exhausted, "%d rows are too many for one window partition or join table", t.Len)
	}
	perTask := 1
	if t.Len < pileRows {
		perTask = max(1, len(t.columns))
	}
	return pipeline.EachRange(workers, len(t.columns), perTask, func(_ *pipeline.Lane, from, to int) error {
		for i := from; i < to; i++ {
			err := t.columns[i].reserve(t.account, t.Len)
			for p := 0; p < len(parts) && err == nil; p++ {
				err = t.columns[i].absorb(t.account, &parts[p].columns[i])
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
