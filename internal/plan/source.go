package plan

import (
	"context"

	"flightd/internal/vector"
)

// Catalog resolves names for one user's query, against one snapshot of each table.
type Catalog interface {
	// Relation returns a new node, with new columns, for a name of one to three
	// parts: a *Read for a table, and any plan for a view.
	Relation(ctx context.Context, name []string, at TimeTravel) (Node, error)
	// Files returns a new read of the Parquet files at the given paths or URIs,
	// which must all lie within one table that the user may read.
	Files(ctx context.Context, uris []string) (*Read, error)
}

// TimeTravel names an earlier state of a table. The zero value is the newest.
type TimeTravel struct {
	Version   *int64
	Timestamp *vector.Value
}

// Table is one snapshot of a table, as far as planning needs it.
type Table interface {
	// Name returns the schema's name and the table's.
	Name() []string
	// Fields lists every column, hidden ones too.
	Fields() []vector.Field
	// Rows estimates the number of rows.
	Rows() float64
	// Estimate describes the values of a field.
	Estimate(field int) Estimate
}

// Estimate is a guess that may steer a plan, and must never decide an answer.
type Estimate struct {
	Distinct     float64      // zero if unknown
	NullFraction float64      // from 0 to 1
	Min, Max     vector.Value // without a Type if unknown
}

// Read scans a table.
type Read struct {
	leaf
	plain
	Table   Table
	Columns []ReadColumn
}

// ReadColumn is a table's field as a column of the same type.
type ReadColumn struct {
	Column *Column
	Field  int // in Table.Fields
	// Subfields, unless nil, are all that may be read of the column: other map
	// keys vanish, and other struct fields are NULL.
	Subfields []Path
}

// NewRead reads every field of a table.
func NewRead(table Table) *Read {
	read := &Read{Table: table}
	for i, field := range table.Fields() {
		read.Columns = append(read.Columns, ReadColumn{Column: NewColumn(field.Name, field.Type), Field: i})
	}
	return read
}

func (r *Read) Outputs() []*Column {
	columns := make([]*Column, len(r.Columns))
	for i, column := range r.Columns {
		columns[i] = column.Column
	}
	return columns
}

// Values is rows of expressions without an input. With no rows it is the empty
// relation; with one row of no columns, the input of SELECT 1.
type Values struct {
	leaf
	Columns []*Column
	Rows    [][]Expr
	// IsLive marks rows that describe the server as it was when they were bound.
	IsLive bool
}

// OneRow returns the relation with one row and no columns.
func OneRow() *Values { return &Values{Rows: [][]Expr{nil}} }

func (v *Values) Outputs() []*Column { return v.Columns }

func (v *Values) Exprs() []*Expr {
	var exprs slots
	for _, row := range v.Rows {
		exprs = exprs.list(row)
	}
	return exprs
}

// Series is the Count BIGINTs Start, Start+Step and so on, in that order.
type Series struct {
	leaf
	plain
	Column             *Column
	Start, Step, Count int64
}

func (s *Series) Outputs() []*Column { return []*Column{s.Column} }
