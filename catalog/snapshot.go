package catalog

import (
	"slices"
	"sync"

	"flightd/catalog/internal/table"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// filenameColumn is the hidden column with the URI of each row's file.
const filenameColumn = "filename"

// Snapshot is one version of a table, and a plan.Table. It never changes, is
// safe for concurrent use, and is for the engine alone.
type Snapshot struct {
	table  *cachedTable
	state  *table.State
	fields []vector.Field // the state's, then the file's name
	only   *selection     // nil for all of the state's files

	rows      func() float64
	estimates *sync.Map // from a field to its plan.Estimate

	// How a query asked for it, if by more than the table's name.
	uris []string
	at   plan.TimeTravel
}

var _ plan.Table = (*Snapshot)(nil)

func newSnapshot(t *cachedTable, state *table.State) *Snapshot {
	name := filenameColumn
	for vector.FindField(state.Fields, name) >= 0 {
		name = "_" + name
	}
	fields := append(slices.Clip(state.Fields), vector.Field{Name: name, Type: vector.Text})
	s := &Snapshot{table: t, state: state, fields: fields, estimates: &sync.Map{}}
	s.rows = sync.OnceValue(s.countRows)
	return s
}

// Name returns the schema's name and the table's.
func (s *Snapshot) Name() []string { return []string{s.table.name.Schema, s.table.name.Table} }

// Origin returns the files or the earlier state that the snapshot was asked for
// by. Both are zero for a whole table as it is now. It is for the engine alone.
func (s *Snapshot) Origin() (uris []string, at plan.TimeTravel) { return s.uris, s.at }

func (s *Snapshot) askedFor(uris []string, at plan.TimeTravel) *Snapshot {
	asked := *s
	asked.uris, asked.at = uris, at
	return &asked
}

// Version is the text from which Lake.Snapshot gives this snapshot again, in any process.
func (s *Snapshot) Version() string { return s.state.Version }

// Fields lists every column, hidden ones too. It is for the engine alone.
func (s *Snapshot) Fields() []vector.Field { return s.fields }

// Hidden reports whether a field stays out of SELECT *.
func (s *Snapshot) Hidden(field int) bool { return field == s.filenameField() }

func (s *Snapshot) filenameField() int { return len(s.state.Fields) }

// Rows estimates the number of rows.
func (s *Snapshot) Rows() float64 { return s.rows() }
