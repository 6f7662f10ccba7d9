package shred

import (
	"cmp"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"flightd/internal/fault"
	"flightd/internal/store"
	"flightd/internal/writer"
)

// The width of the layout. The default is Paimon's.
const (
	DefaultMaxColumns = 256
	MostColumns       = 4096
)

// The formats of a target.
const (
	Parquet = "parquet"
	Paimon  = "paimon"
)

// Choices are how a table is shredded. An update takes those that it leaves
// empty from the run before.
type Choices struct {
	Columns []string `json:"columns"`
	// Keys get a slot of their own in each of the columns.
	Keys       []string `json:"keys,omitempty"`
	MaxColumns int      `json:"maxColumns"`
	Format     string   `json:"format"`
	Codec      string   `json:"codec"`
}

// Request says what to shred.
type Request struct {
	// Source and Target are names as a person types them.
	Source, Target string
	Choices
	// Update allows the target to exist, and adds the source files that it lacks.
	Update bool
	// KeepRemoved lets an update go on although source files have been removed.
	KeepRemoved bool
	Threads     int // zero means one for each core
	// Progress, unless nil, is kept up to date.
	Progress *Progress
}

// Progress tells how far a run has come.
type Progress struct {
	// TotalRows includes rows that a table format has deleted.
	Rows, TotalRows atomic.Int64
	Bytes           atomic.Int64 // written
}

func defaultChoices(target store.Location) Choices {
	c := Choices{MaxColumns: DefaultMaxColumns, Format: Parquet, Codec: writer.Zstd.String()}
	if target.Store.Remote() {
		c.Format = Paimon
	}
	return c
}

// or fills what c leaves empty.
func (c Choices) or(other Choices) Choices {
	if len(c.Columns) == 0 {
		c.Columns = other.Columns
	}
	if len(c.Keys) == 0 {
		c.Keys = other.Keys
	}
	c.Keys = slices.Compact(slices.Sorted(slices.Values(c.Keys)))
	c.MaxColumns, c.Format, c.Codec = cmp.Or(c.MaxColumns, other.MaxColumns), cmp.Or(c.Format, other.Format), cmp.Or(c.Codec, other.Codec)
	return c
}

func (c Choices) check() error {
	switch {
	case c.Format != Parquet && c.Format != Paimon:
		return fault.Invalidf("unknown format %q: use %s or %s", c.Format, Parquet, Paimon)
	case c.MaxColumns < 1 || c.MaxColumns > MostColumns:
		return fault.Invalidf("--max-columns must be from 1 to %d", MostColumns)
	case len(c.Keys) > c.MaxColumns:
		return fault.Invalidf("%d keys are pinned, and --max-columns allows only %d slots", len(c.Keys), c.MaxColumns)
	case slices.ContainsFunc(c.Keys, func(key string) bool { return !utf8.ValidString(key) }):
		return fault.Invalidf("a pinned key is not UTF-8")
	}
	return nil
}
