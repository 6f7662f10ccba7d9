package writer

import (
	"fmt"

	"flightd/internal/fault"
	"flightd/internal/vector"
)

// stepRows is how many rows are encoded between two looks at the sizes of
// pages and dictionaries.
const stepRows = 2048

// RowGroup encodes rows apart from any file, so that several goroutines can
// each fill one for Writer.Append.
type RowGroup struct {
	options Options
	shared  *workspace
	roots   []*node
	columns []*column

	rows      int
	sealed    bool
	positions []int32
	held      int64
}

// NewRowGroup returns an empty row group.
func NewRowGroup(fields []vector.Field, options Options) (*RowGroup, error) {
	if len(fields) == 0 {
		return nil, fault.Unsupportedf("a Parquet file without columns")
	}
	g := &RowGroup{options: options.withDefaults()}
	g.shared = &workspace{options: g.options}
	for i, field := range fields {
		root, err := newNode(field, place{}, idOf(options.IDs, i), g.shared)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", field.Name, err)
		}
		g.roots, g.columns = append(g.roots, root), root.appendColumns(g.columns)
	}
	return g, nil
}

// Write adds the rows of a batch, even to a row group that is Full.
func (g *RowGroup) Write(batch *vector.Batch) error { return g.writeRows(batch, 0, batch.Len) }

// topLevels are the levels of rows before any field is entered.
var topLevels [stepRows]uint8

func (g *RowGroup) writeRows(batch *vector.Batch, first, end int) error {
	if g.sealed {
		return fault.Internalf("rows were added to a sealed row group")
	}
	for first < end {
		n := min(end-first, stepRows, g.options.PageRows-g.rows%g.options.PageRows)
		g.positions = vector.Resized(g.positions, n)
		countFrom(g.positions, int32(first))
		for i, root := range g.roots {
			if err := root.write(batch.Columns[i], slots{definitions: topLevels[:n], positions: g.positions}); err != nil {
				return fmt.Errorf("column %q: %w", root.name, err)
			}
		}
		first, g.rows = first+n, g.rows+n
		if g.rows%g.options.PageRows == 0 {
			g.endPages()
		}
	}
	return g.charge()
}

func (g *RowGroup) endPages() {
	for _, column := range g.columns {
		if !column.isSparse() {
			column.endPage()
		}
	}
}

// Rows returns how many rows the group holds.
func (g *RowGroup) Rows() int { return g.rows }

// Size estimates the bytes that the group will take in a file. It counts open
// pages and dictionaries uncompressed.
func (g *RowGroup) Size() int {
	size := 0
	for _, column := range g.columns {
		size += column.size()
	}
	return size
}

// Held returns the memory that Release would free.
func (g *RowGroup) Held() int64 { return g.held }

// Full reports whether the group has reached a limit of its Options.
func (g *RowGroup) Full() bool {
	return g.rows >= g.options.RowGroupRows || g.Size() >= g.options.RowGroupBytes
}

// Seal does the rest of the encoding, which Writer.Append would otherwise do.
// No rows can be added until the group has been appended.
func (g *RowGroup) Seal() error {
	if g.sealed || g.rows == 0 {
		return nil
	}
	g.sealed = true
	for _, column := range g.columns {
		column.seal()
	}
	return g.charge()
}

func (g *RowGroup) reset() {
	g.rows, g.sealed = 0, false
	for _, root := range g.roots {
		root.reset()
	}
}

// charge counts what the buffers have grown by.
func (g *RowGroup) charge() error {
	held := int64(cap(g.shared.body) + cap(g.shared.compressed) + cap(g.shared.plain))
	for _, column := range g.columns {
		held += int64(column.footprint())
	}
	if g.options.Memory != nil && held > g.held {
		if err := g.options.Memory.Reserve(held - g.held); err != nil {
			return err
		}
	}
	g.held = max(g.held, held)
	return nil
}

// Release drops the group's rows, frees its buffers and ends their charge.
func (g *RowGroup) Release() {
	if g.options.Memory != nil {
		g.options.Memory.Release(g.held)
	}
	g.held, *g.shared = 0, workspace{options: g.options}
	for _, c := range g.columns {
		*c = column{workspace: c.workspace, place: c.place, storage: c.storage}
	}
	g.reset()
}
