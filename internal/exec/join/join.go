package join

import (
	"flightd/internal/exec/pipeline"
	"flightd/internal/exec/sieve"
	"flightd/internal/exec/spill"
	"flightd/internal/exec/table"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// mostBoundRows is the longest build side whose extreme value bounds an inequality.
const mostBoundRows = 1 << 10

// Join is a spec in a running query.
type Join struct {
	*Spec
	query  *pipeline.Query
	env    *function.Env
	folder *spill.Folder
}

// Built is a join whose build side has been read: into a table if it fits, and
// else into partitions.
type Built struct {
	*Join
	depth int
	table *hashTable

	file       *spill.File
	partitions *spill.Partitions

	members []*sieve.Members
}

// Start reads the build side. The result must be closed.
func (s *Spec) Start(q *pipeline.Query, env *function.Env, folder *spill.Folder, build pipeline.Relation) (*Built, error) {
	return (&Join{s, q, env, folder}).collect(build, 0)
}

func (j *Join) collect(input pipeline.Relation, depth int) (*Built, error) {
	b := &Built{Join: j, depth: depth, file: j.folder.NewFile(j.query)}
	complete := false
	defer func() {
		if !complete { // after a panic too
			b.Close()
		}
	}()
	if err := b.fill(input); err != nil {
		return nil, err
	}
	complete = true
	return b, nil
}

func (b *Built) fill(input pipeline.Relation) (err error) {
	c := b.newCollector()
	defer c.piles.Close((*table.Pile).Close)
	if err := input(c); err != nil {
		return err
	}
	if c.overflowed.Load() {
		return c.partitionRest()
	}
	if _, err := c.piles.Of(b.query.Main()); err != nil { // so that there is one
		return err
	}
	b.table, err = b.index(b.role(b.Build), c.piles.All()...)
	return err
}

func (j *Join) types(side Side) []*vector.Type { return plan.Types(j.Inputs[side].Columns) }

// index takes over the rows of the piles. The result is nil after an error.
func (j *Join) index(r role, piles ...*table.Pile) (*hashTable, error) {
	merged, err := table.Merge(j.query, piles...)
	if err != nil {
		return nil, err
	}
	t, err := j.newHashTable(r, merged)
	if err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

// HasSpilled reports whether the build side is in partitions. Probe rows then lose their order.
func (b *Built) HasSpilled() bool { return b.table == nil }

// Probe joins the build side with a relation. It may be called again with another.
func (b *Built) Probe(input pipeline.Relation, sink pipeline.Sink) error {
	if b.table != nil {
		return b.table.probe(input, sink)
	}
	return b.probePartitions(input, sink)
}

// Sieves calls add with run-time filters that the probe side's columns must
// pass for a row to matter. They are valid until Close.
func (b *Built) Sieves(add func(*plan.Column, sieve.Sieve)) {
	probe := b.Build.Other()
	if b.table == nil || !b.dropsLonely(b.table.role, probe) {
		return
	}
	for _, c := range b.comparisons {
		column, isColumn := sieve.ColumnOf(b.Inputs[probe].Exprs[c.at[probe]])
		values := b.table.rows.Columns[c.at[b.Build]]
		switch {
		case !isColumn || column.Type().IsNested() || values.Len == 0:
		case c.operator == plan.FuncEqual || c.operator == plan.FuncNotDistinct && !values.MayHaveNulls():
			b.members = append(b.members, sieve.NewMembers(values, b.query.Memory))
			add(column, b.members[len(b.members)-1])
		case !isEquality(c.operator) && values.Len <= mostBoundRows:
			add(column, boundOf(c.operator, probe, values))
		}
	}
}

// boundOf returns the values that satisfy an inequality with any of a column's.
func boundOf(operator string, probe Side, values *vector.Vector) sieve.Sieve {
	isLess := operator == plan.FuncLess || operator == plan.FuncLessEqual
	direction := vector.Direction{Descending: isLess != (probe == Left)}
	bound := &sieve.Threshold{Direction: direction, Strict: operator == plan.FuncLess || operator == plan.FuncGreater}
	loosest := -1
	for row := range values.Len {
		if !values.IsNull(row) && (loosest < 0 || direction.Compare(values, row, values, loosest) > 0) {
			loosest = row
		}
	}
	if loosest >= 0 {
		bound.Tighten(values.Value(loosest))
	}
	return bound
}

// Close frees the memory and the file.
func (b *Built) Close() {
	for _, members := range b.members {
		members.Close()
	}
	if b.table != nil {
		b.table.close()
	}
	if b.partitions != nil {
		b.partitions.Close()
	}
	b.file.Close()
}
