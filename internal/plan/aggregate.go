package plan

import (
	"slices"

	"flightd/internal/vector"
)

// Measure is a call of an aggregate or window function of package aggregate,
// with arguments of exactly the types it takes. Column's type is the result's.
type Measure struct {
	Column   *Column
	Name     string // "count" without arguments counts rows
	Args     []Expr
	Distinct bool
	Filter   Expr // nil keeps every row
	Order    []SortKey
}

func (s slots) measure(m *Measure) slots { return s.list(m.Args).add(&m.Filter).keys(m.Order) }

// Aggregate outputs a row for each group of equal keys; NULL equals NULL.
// Without keys it outputs exactly one row, and without measures it is DISTINCT.
type Aggregate struct {
	Input    Node
	Keys     []Assignment
	Measures []Measure
	// Sets, unless nil, are grouping sets, as positions in Keys. Keys outside a
	// row's set are NULL, so with Sets no key passes its column through.
	Sets [][]int
	// SetIndex, unless nil, is an INTEGER: the position in Sets of a row's set.
	SetIndex *Column
}

// Distinct returns the different rows of some columns of input.
func Distinct(input Node, columns []*Column) *Aggregate {
	return &Aggregate{Input: input, Keys: Keep(Unique(columns)...)}
}

func (a *Aggregate) Inputs() []*Node { return []*Node{&a.Input} }

func (a *Aggregate) Outputs() []*Column {
	columns := Assigned(a.Keys)
	for _, measure := range a.Measures {
		columns = append(columns, measure.Column)
	}
	return withOptional(columns, a.SetIndex)
}

func (a *Aggregate) Exprs() []*Expr {
	exprs := slots{}.assignments(a.Keys)
	for i := range a.Measures {
		exprs = exprs.measure(&a.Measures[i])
	}
	return exprs
}

// Window adds a column for each call to its input's rows. Without Partition
// and Order, rows are numbered in the order of the input, and keep it.
type Window struct {
	Input     Node
	Partition []Expr
	Order     []SortKey
	Calls     []WindowCall
}

// NumberRows counts a node's rows from 1, in their order, in a new column.
func NumberRows(input Node, name string) (*Window, *Column) {
	number := NewColumn(name, vector.Int64)
	return &Window{Input: input, Calls: []WindowCall{{Measure: Measure{Column: number, Name: "row_number"}}}}, number
}

// WindowCall is a function over a frame of rows.
type WindowCall struct {
	Measure
	Frame       Frame
	IgnoreNulls bool
}

// FrameUnit is what a frame's bounds count.
type FrameUnit uint8

// The units of a frame.
const (
	FrameRange FrameUnit = iota
	FrameRows
	FrameGroups
)

// BoundKind is where a frame starts or ends.
type BoundKind uint8

// The kinds of bound.
const (
	Unbounded BoundKind = iota
	CurrentRow
	Preceding
	Following
)

// Exclusion is what a frame leaves out around the current row.
type Exclusion uint8

// The exclusions.
const (
	ExcludeNothing Exclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

// Frame is the rows that a window call sees. The zero value is the whole partition.
type Frame struct {
	Unit       FrameUnit
	Start, End Bound
	Exclude    Exclusion
}

// Bound is one end of a frame.
type Bound struct {
	Kind BoundKind
	// Value is set for Preceding and Following. For rows and groups it is their
	// number, a BIGINT. For a range it is the bounding value itself, such as
	// ts - INTERVAL 1 HOUR, in the type of the window's only Order key.
	Value Expr
}

func (w *Window) Inputs() []*Node { return []*Node{&w.Input} }

func (w *Window) Outputs() []*Column {
	columns := slices.Clone(w.Input.Outputs())
	for _, call := range w.Calls {
		columns = append(columns, call.Column)
	}
	return columns
}

func (w *Window) Exprs() []*Expr {
	exprs := slots{}.list(w.Partition).keys(w.Order)
	for i := range w.Calls {
		call := &w.Calls[i]
		exprs = exprs.measure(&call.Measure).add(&call.Frame.Start.Value, &call.Frame.End.Value)
	}
	return exprs
}
