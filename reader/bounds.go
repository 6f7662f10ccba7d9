package reader

import (
	"slices"

	"flightd/internal/scan"
	"flightd/internal/vector"
	"flightd/reader/internal/nest"
)

var allNull = scan.Bounds{AllNull: true, NoNaN: true}

func (g *group) leafBounds(leaf int) scan.Bounds {
	chunk := g.chunkOf(leaf)
	return g.file.layout.Leaves[leaf].Bounds(&chunk.Statistics, chunk.Slots)
}

// bounds returns what is known of a column in the whole group.
func (g *group) bounds(column int) scan.Bounds {
	layout := g.file.layout
	switch origin := layout.Origins[column]; {
	case layout.IsConstant[column]:
		return scan.Exactly(g.Constants[layout.Columns[column].Field])
	case origin.Constant.Type != nil:
		return scan.Exactly(origin.Constant)
	case origin.IsPosition:
		first, last := vector.IntValue(vector.Int64, g.FirstRow), vector.IntValue(vector.Int64, g.FirstRow+g.meta.Rows-1)
		return scan.Bounds{Min: first, Max: last, NoNulls: true, NoNaN: true}
	default:
		bounds := g.sourceBounds(origin.Sources[0])
		for _, source := range origin.Sources[1:] {
			bounds = unite(bounds, g.sourceBounds(source))
		}
		return bounds
	}
}

// sourceBounds returns those of a column, if all its values came from one source.
func (g *group) sourceBounds(source nest.Source) scan.Bounds {
	switch {
	case slices.ContainsFunc(source.Probes, func(probe int) bool { return g.Absent[probe] }):
		return allNull
	case source.Leaf >= 0:
		return g.columnBounds(source, g.leafBounds(source.Leaf))
	}
	return scan.Bounds{}
}

// columnBounds weakens a leaf's bounds to those of a column that is made from
// it. A key may be missing, and writers differ on counting the NULLs of a
// struct among those of its fields.
func (g *group) columnBounds(source nest.Source, bounds scan.Bounds) scan.Bounds {
	if source.Translate != nil {
		return source.Translate(bounds)
	}
	node := g.file.layout.Leaves[source.Leaf].Leaf
	bounds.NoNulls = bounds.NoNulls && node.Depth == 0 && node.Path == node.Name || node.Defined == 0
	return bounds
}

func (g *group) boundsFor(filter scan.Filter) []scan.Bounds {
	bounds := make([]scan.Bounds, len(filter.Columns()))
	for i, column := range filter.Columns() {
		bounds[i] = g.bounds(column)
	}
	return bounds
}

// mayMatch is false if what is known of the whole group rules out every row.
func (g *group) mayMatch() bool {
	return !slices.ContainsFunc(g.file.filters, func(f scan.Filter) bool { return !f.MayMatch(g.boundsFor(f)) })
}

// survivesStatistics closes a group that has not been started, unless it may match.
func (g *group) survivesStatistics() bool {
	if g.mayMatch() {
		return true
	}
	g.skip(scan.Statistics)
	g.close()
	return false
}

// excludes reports whether a value cannot occur within bounds.
func excludes(bounds scan.Bounds, value vector.Value) bool {
	return bounds.AllNull ||
		bounds.Min.Type != nil && !value.Type.IsFloat() && (value.Compare(bounds.Min) < 0 || value.Compare(bounds.Max) > 0)
}

// bestOf returns the first value in an order that bounds allow. It has no Type
// if it is unknown.
func bestOf(bounds scan.Bounds, order *scan.Order) vector.Value {
	switch {
	case bounds.AllNull, order.NullsFirst && !bounds.NoNulls:
		return vector.NullValue(vector.Null)
	case order.Descending:
		return bounds.Max
	}
	return bounds.Min
}

// compareBest puts unknown values first, since nothing can rule their rows out.
func compareBest(a, b *vector.Value, order *scan.Order) int {
	if a.Type == nil || b.Type == nil {
		return compareFirst(a.Type == nil, b.Type == nil)
	}
	return order.CompareValues(*a, *b)
}

// compareFirst puts true before false.
func compareFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
