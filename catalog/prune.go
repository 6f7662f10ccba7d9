package catalog

import (
	"slices"

	"flightd/catalog/internal/table"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
	"flightd/reader"
)

// knownColumn finds what a table's metadata says about a column of a request.
type knownColumn struct {
	leaf       table.Leaf
	hasLeaf    bool // false for a map's key, say, of which metadata knows nothing
	isFilename bool
	typ        *vector.Type

	// Neighbouring files nearly always share a layout.
	layout *table.Layout
	slot   table.Slot
}

func (s *Snapshot) knownColumn(column scan.Column) *knownColumn {
	c := &knownColumn{leaf: table.Leaf{Field: column.Field}, typ: column.Type, isFilename: column.Field == s.filenameField()}
	// What lies outside the subfields is NULL, whatever is stored.
	c.hasLeaf = !column.Type.HasParts() && (column.Subfields == nil || slices.ContainsFunc(column.Subfields, column.Path.HasPrefix))
	for _, step := range column.Path {
		c.leaf, c.hasLeaf = c.leaf.Child(step.Field), c.hasLeaf && step.Kind == plan.FieldStep
	}
	return c
}

func (c *knownColumn) boundsOfPartition(partition *table.Partition) (bounds scan.Bounds, isExact bool) {
	if !c.hasLeaf || partition == nil {
		return bounds, false
	}
	if value, ok := partition.Constant(c.leaf.Field); ok && c.leaf.Path == "" {
		return scan.Exactly(value), true
	}
	for i := range partition.Ranges {
		if partition.Ranges[i].Leaf == c.leaf {
			bounds = intersect(bounds, partition.Ranges[i].Bounds)
		}
	}
	return bounds, false
}

func (c *knownColumn) boundsIn(file *table.File) scan.Bounds {
	if c.isFilename {
		return scan.Exactly(vector.TextValue(file.Object.String()))
	}
	bounds, isExact := c.boundsOfPartition(file.Partition)
	if isExact || !c.hasLeaf {
		return bounds
	}
	if c.layout != file.Layout {
		c.layout, c.slot = file.Layout, file.Layout.Slots[c.leaf]
	}
	return intersect(bounds, file.Stats.Bounds(c.slot, c.typ))
}

// intersect returns all that two true statements about the same rows say.
func intersect(a, b scan.Bounds) scan.Bounds {
	return scan.Bounds{
		Min: extreme(a.Min, b.Min, 1), Max: extreme(a.Max, b.Max, -1),
		NoNulls: a.NoNulls || b.NoNulls, AllNull: a.AllNull || b.AllNull, NoNaN: a.NoNaN || b.NoNaN,
	}
}

// pruner rules out files by a request's filters, as those stand at the time of
// each call. It is for one goroutine at a time.
type pruner []*filterCheck

// filterCheck is a filter on at least one column that metadata may know.
type filterCheck struct {
	filter  scan.Filter
	columns []*knownColumn
	bounds  []scan.Bounds

	// A filter that never changes is asked once for a run of files of one partition.
	partition *table.Partition
	admitted  bool
}

func (s *Snapshot) newPruner(request *scan.Request) pruner {
	var p pruner
	for _, filter := range request.Filters {
		c := &filterCheck{filter: filter, bounds: make([]scan.Bounds, len(filter.Columns())), admitted: true}
		for _, position := range filter.Columns() {
			c.columns = append(c.columns, s.knownColumn(request.Columns[position]))
		}
		if slices.ContainsFunc(c.columns, func(column *knownColumn) bool { return column.hasLeaf }) {
			p = append(p, c)
		}
	}
	return p
}

func (p pruner) admits(partition *table.Partition) bool {
	if partition == nil || len(partition.Constants)+len(partition.Ranges)+len(partition.Buckets) == 0 {
		return true
	}
	for _, c := range p {
		if c.partition != partition || c.filter.Optional() {
			c.partition, c.admitted = partition, c.admits(partition)
		}
		if !c.admitted {
			return false
		}
	}
	return true
}

func (c *filterCheck) admits(partition *table.Partition) bool {
	for i, column := range c.columns {
		c.bounds[i], _ = column.boundsOfPartition(partition)
	}
	if !c.filter.MayMatch(c.bounds) {
		return false
	}
	for _, bucket := range partition.Buckets {
		if len(c.columns) == 1 && bucket.Leaf == c.columns[0].leaf {
			if values := c.filter.Candidates(); values != nil && !slices.ContainsFunc(values, bucket.Holds) {
				return false
			}
		}
	}
	return true
}

// rejects tells whether a file has no wanted row, and what showed that.
func (p pruner) rejects(file *table.File) (scan.Reason, bool) {
	if !p.admits(file.Partition) {
		return scan.Partition, true
	}
	return scan.Statistics, !p.mayMatch(func(column *knownColumn) scan.Bounds { return column.boundsIn(file) })
}

func (p pruner) mayMatch(boundsOf func(*knownColumn) scan.Bounds) bool {
	for _, c := range p {
		for i, column := range c.columns {
			c.bounds[i] = boundsOf(column)
		}
		if !c.filter.MayMatch(c.bounds) {
			return false
		}
	}
	return true
}

// pruners keep whatever any of several scans of one table may need.
type pruners []pruner

func (s *Snapshot) newPruners(scans []scan.Request) pruners {
	all := make(pruners, len(scans))
	for i := range scans {
		all[i] = s.newPruner(&scans[i])
	}
	return all
}

func (all pruners) admit(partition *table.Partition) bool {
	return slices.ContainsFunc(all, func(p pruner) bool { return p.admits(partition) })
}

func (all pruners) want(file *table.File) bool {
	return slices.ContainsFunc(all, func(p pruner) bool {
		_, isRejected := p.rejects(file)
		return !isRejected
	})
}

func (all pruners) wantGroup(s *Snapshot, file *table.File, group *reader.Footer) bool {
	boundsOf := func(column *knownColumn) scan.Bounds {
		bounds := column.boundsIn(file)
		if _, isConstant := file.Partition.Constant(column.leaf.Field); isConstant || column.isFilename || !column.hasLeaf || column.leaf.Path != "" {
			return bounds
		}
		if at := s.findInFooter(column.leaf.Field, file.Layout, group); at >= 0 && group.Fields[at].Type.Equal(column.typ) {
			return intersect(bounds, group.Bounds(at))
		}
		return bounds
	}
	return slices.ContainsFunc(all, func(p pruner) bool { return p.mayMatch(boundsOf) })
}
