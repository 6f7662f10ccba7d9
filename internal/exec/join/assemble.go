package join

import (
	"slices"

	"flightd/internal/exec/keys"
	"flightd/internal/exec/table"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// assembler gathers some columns of joined rows, for one lane.
type assembler struct {
	table   *hashTable
	sources []source
	scratch []vector.Vector
	out     vector.Batch
	filled  []int32
}

type source struct {
	origin   origin
	position int
	typ      *vector.Type
}

type origin uint8

const (
	fromProbe origin = iota
	fromBuild
	fromMark
)

func (t *hashTable) newAssembler(columns []*plan.Column) *assembler {
	a := &assembler{table: t, sources: make([]source, len(columns)), scratch: make([]vector.Vector, len(columns))}
	a.out.Columns = make([]*vector.Vector, len(columns))
	for i, column := range columns {
		side, position := t.locate(column)
		a.sources[i] = source{fromProbe, position, column.Type()}
		if column == t.mark {
			a.sources[i].origin = fromMark
		} else if side == t.build {
			a.sources[i].origin = fromBuild
		}
	}
	return a
}

// pairs returns a row for each pair. A side whose rows are nil is all NULL.
func (a *assembler) pairs(probe *vector.Batch, probeRows, buildRows []int32) *vector.Batch {
	n := max(len(probeRows), len(buildRows))
	whole := probeRows != nil && n == probe.Len && (table.IsIdentity(probeRows) || slices.Equal(probeRows, vector.Rows(n)))
	for i, s := range a.sources {
		column := &a.scratch[i]
		switch {
		case s.origin == fromProbe && whole:
			column = probe.Columns[s.position]
		case s.origin == fromProbe && probeRows != nil:
			column.Take(probe.Columns[s.position], probeRows)
		case s.origin == fromBuild && buildRows != nil:
			a.gatherBuilt(column, s.position, buildRows)
		default:
			column.ResetConstant(vector.NullValue(s.typ), n)
		}
		a.out.Columns[i] = column
	}
	a.out.Len = n
	return &a.out
}

func (a *assembler) gatherBuilt(into *vector.Vector, position int, rows []int32) {
	column := a.table.rows.Columns[position]
	switch dict := a.table.dictionaries[position]; {
	case column.Len == 1:
		into.Alias(column)
		into.Repeat(len(rows))
	case dict != nil:
		into.Alias(&vector.Vector{Type: dict.Type, Form: vector.Dictionary, Len: len(rows), Dict: dict, Codes: vector.Reinterpret[uint32](rows)})
	default:
		into.Take(column, rows)
	}
}

// aligned returns each probe row with its partner, which may be keys.None.
func (a *assembler) aligned(probe *vector.Batch, partners []int32) *vector.Batch {
	all := vector.Rows(probe.Len)
	switch {
	case slices.Max(partners) == keys.None:
		return a.pairs(probe, all, nil)
	case slices.Min(partners) != keys.None:
		return a.pairs(probe, all, partners)
	}
	out := a.pairs(probe, all, nil)
	a.filled = vector.Resized(a.filled, len(partners))
	for i, partner := range partners {
		a.filled[i] = max(partner, 0)
	}
	for i, s := range a.sources {
		if s.origin != fromBuild {
			continue
		}
		out.Columns[i].Take(a.table.rows.Columns[s.position], a.filled)
		valid := out.Columns[i].OwnValidity()
		for row, partner := range partners {
			valid[row>>6] &^= uint64(uint32(partner)>>31) << (row & 63)
		}
	}
	return out
}

// setMarks fills in the mark of the batch that was last assembled.
func (a *assembler) setMarks(marks []verdict) {
	for i, s := range a.sources {
		if s.origin != fromMark {
			continue
		}
		column := a.out.Columns[i]
		column.Reset(vector.Bool, len(marks))
		values := vector.Values[bool](column)
		for row, mark := range marks {
			if values[row] = mark == matched; mark == unknown {
				column.SetNull(row)
			}
		}
	}
}
