package shred

import (
	"slices"

	"flightd/catalog"
	"flightd/internal/shredding"
	"flightd/reader"
)

// Result describes what a run has added to its target.
type Result struct {
	Source, Target catalog.Name
	Format         string
	// FilesBefore counts the source files that earlier runs took.
	FilesBefore   int
	Rows          int64
	Before, After Size
	Columns       []ColumnResult
}

// Size is that of some files.
type Size struct {
	Files int
	Bytes int64
}

// ColumnResult describes a shredded column.
type ColumnResult struct {
	Name          string
	Before, After int64 // bytes
	// Spread is that of the file with the most keys.
	Spread

	field int
}

// Spread counts a file's slots, and its keys by where they are.
type Spread struct{ Slots, Alone, Sharing, Overflowing int }

func (s Spread) keys() int { return s.Alone + s.Sharing + s.Overflowing }

func spreadOf(layout *shredding.Layout) Spread {
	s, tenants := Spread{Slots: layout.Slots}, make([]int, layout.Slots)
	for _, key := range layout.Keys {
		for _, slot := range key.Slots {
			tenants[slot]++
		}
	}
	for _, key := range layout.Keys {
		switch {
		case len(key.Slots) == 0:
			s.Overflowing++
		case slices.ContainsFunc(key.Slots, func(slot int) bool { return tenants[slot] > 1 }):
			s.Sharing++
		default:
			s.Alone++
		}
	}
	return s
}

func (r *Result) begin(columns []column) {
	for _, c := range columns {
		r.Columns = append(r.Columns, ColumnResult{Name: c.name, field: c.field})
	}
}

func (r *Result) addSource(file catalog.DataFile, footer *reader.Footer) {
	r.Before.Files, r.Before.Bytes = r.Before.Files+1, r.Before.Bytes+file.Object.Size
	for i := range r.Columns {
		if at := file.Find(footer, r.Columns[i].field); at >= 0 {
			r.Columns[i].Before += footer.FieldSize(at).Stored
		}
	}
}

func (r *Result) addWritten(files []written) {
	for _, file := range files {
		r.Rows, r.After.Files, r.After.Bytes = r.Rows+file.summary.Rows, r.After.Files+1, r.After.Bytes+file.summary.Bytes
		for i, spread := range file.spreads {
			c := &r.Columns[i]
			if c.After += file.summary.Columns[c.field].Bytes; spread.keys() >= c.keys() {
				c.Spread = spread
			}
		}
	}
}
