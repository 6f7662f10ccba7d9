package plan

import "slices"

// Filter keeps the rows for which Condition is true, in order.
type Filter struct {
	Input     Node
	Condition Expr
}

// Where filters input by conditions, if there are any.
func Where(input Node, conditions ...Expr) Node {
	if condition := And(conditions...); !IsTrue(condition) {
		return &Filter{input, condition}
	}
	return input
}

func (f *Filter) Outputs() []*Column { return f.Input.Outputs() }
func (f *Filter) Inputs() []*Node    { return []*Node{&f.Input} }
func (f *Filter) Exprs() []*Expr     { return []*Expr{&f.Condition} }

// Project outputs Items and nothing else, in the order of its input.
type Project struct {
	Input Node
	Items []Assignment
}

// Extend adds columns to those of input.
func Extend(input Node, items ...Assignment) *Project {
	return &Project{input, append(Keep(input.Outputs()...), items...)}
}

func (p *Project) Outputs() []*Column { return Assigned(p.Items) }
func (p *Project) Inputs() []*Node    { return []*Node{&p.Input} }
func (p *Project) Exprs() []*Expr     { return slots{}.assignments(p.Items) }

// Sort orders rows. Filters, projections, unnests and limits above it keep the order.
type Sort struct {
	Input Node
	Keys  []SortKey
}

func (s *Sort) Outputs() []*Column { return s.Input.Outputs() }
func (s *Sort) Inputs() []*Node    { return []*Node{&s.Input} }
func (s *Sort) Exprs() []*Expr     { return slots{}.keys(s.Keys) }

// NoLimit is the Count of a Limit that only skips.
const NoLimit = -1

// Limit skips Offset rows and keeps the next Count. On a Sort it runs as a top-N.
type Limit struct {
	plain
	Input         Node
	Offset, Count int64
}

func (l *Limit) Outputs() []*Column { return l.Input.Outputs() }
func (l *Limit) Inputs() []*Node    { return []*Node{&l.Input} }

// Unnest repeats each input row for each element of its lists, which advance
// together; the shorter are padded with NULL. Maps arrive as map_entries.
type Unnest struct {
	Input Node
	// Lists pairs each list with the column that holds its elements.
	Lists []Assignment
	// Ordinal, unless nil, is a BIGINT that counts the elements from 1.
	Ordinal *Column
	// Outer keeps a row without elements, with NULL in the new columns.
	Outer bool
}

func (u *Unnest) Inputs() []*Node { return []*Node{&u.Input} }
func (u *Unnest) Exprs() []*Expr  { return slots{}.assignments(u.Lists) }

func (u *Unnest) Outputs() []*Column {
	return withOptional(slices.Concat(u.Input.Outputs(), Assigned(u.Lists)), u.Ordinal)
}

func withOptional(columns []*Column, optional *Column) []*Column {
	if optional == nil {
		return columns
	}
	return append(slices.Clip(columns), optional)
}
