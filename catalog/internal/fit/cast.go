package fit

import (
	"strings"
	"sync"
	"time"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/function/kernel"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Caster converts batches to a table's fields. It is safe for concurrent use.
type Caster struct {
	inputs  []*plan.Column
	columns []column
	lanes   sync.Pool // of *lane
}

// column says how one of the table's columns is made.
type column struct {
	vector.Field
	source int // among the inputs, or -1
	value  plan.Expr
	// changed, unless nil, is true of the rows that would not read back the same.
	changed plan.Expr
}

// lane has the evaluators of each column.
type lane struct {
	values, changes []*function.Evaluator
	result          vector.Batch
}

// NewCaster returns the conversion to fields that Widen has returned.
func NewCaster(table, incoming []vector.Field) (*Caster, error) {
	c, sources := &Caster{}, positions(incoming)
	for _, field := range incoming {
		c.inputs = append(c.inputs, plan.NewColumn(field.Name, field.Type))
	}
	for _, field := range table {
		made := column{Field: field, source: -1, value: plan.Constant(vector.NullValue(field.Type))}
		if i, ok := sources[strings.ToLower(field.Name)]; ok {
			made.source = i
			if err := made.castFrom(c.inputs[i]); err != nil {
				return nil, inColumn(field.Name, err)
			}
		}
		c.columns = append(c.columns, made)
	}
	return c, nil
}

func (c *column) castFrom(input *plan.Column) (err error) {
	if c.value, err = function.Cast(input, c.Type, false); err != nil {
		return err
	}
	witness, isAtRisk := witnessType(input.Type(), c.Type)
	if !isAtRisk {
		return nil
	}
	before, err := function.Cast(input, witness, false)
	if err != nil {
		return err
	}
	after, err := function.Cast(c.value, witness, true)
	c.changed = plan.Predicate(plan.FuncNot, plan.Predicate(plan.FuncNotDistinct, before, after))
	return err
}

// witnessType returns a type in which a value and its cast differ if the cast
// has lost a part of it: the source's own where that can happen, else the target's.
func witnessType(from, to *vector.Type) (witness *vector.Type, isAtRisk bool) {
	if !from.IsNested() || from.Kind != to.Kind {
		if isSafe(from, to) {
			return to, false
		}
		return from, true
	}
	witness = &vector.Type{Kind: to.Kind}
	sources := positions(from.Fields)
	for i, field := range to.Fields {
		source, ok := sources[strings.ToLower(field.Name)]
		if isTuple(from) || isTuple(to) {
			source, ok = i, true
		}
		if ok {
			var risk bool
			field.Type, risk = witnessType(from.Fields[source].Type, field.Type)
			isAtRisk = isAtRisk || risk
		}
		witness.Fields = append(witness.Fields, field)
	}
	return witness, isAtRisk
}

// isSafe is true of the casts that keep a value or fail, of parsing, and of
// rounding to a float, which is what a float is for.
func isSafe(from, to *vector.Type) bool {
	return from.Equal(to) || from.Kind == vector.KindNull || from.Kind == vector.KindText || from.IsNested() ||
		to.Kind == vector.KindText || to.IsFloat() || from.IsInteger() && to.IsNumber() ||
		from.Kind == vector.KindTimestamp && to.Kind == from.Kind && from.Unit <= to.Unit
}

// Apply passes the converted batch to use. It is valid during that call.
func (c *Caster) Apply(batch *vector.Batch, use func(*vector.Batch) error) (err error) {
	l, ok := c.lanes.Get().(*lane)
	if !ok {
		if l, err = c.newLane(&function.Env{Zone: time.UTC}); err != nil {
			return err
		}
	}
	defer c.lanes.Put(l)
	for i := range c.columns {
		if err := l.convert(i, &c.columns[i], batch); err != nil {
			return inColumn(c.columns[i].Name, err)
		}
	}
	l.result.Len = batch.Len
	return use(&l.result)
}

func (c *Caster) newLane(env *function.Env) (l *lane, err error) {
	n := len(c.columns)
	l = &lane{values: make([]*function.Evaluator, n), changes: make([]*function.Evaluator, n), result: vector.Batch{Columns: make([]*vector.Vector, n)}}
	for i, column := range c.columns {
		if l.values[i], err = function.Compile(column.value, c.inputs, env); err == nil && column.changed != nil {
			l.changes[i], err = function.Compile(column.changed, c.inputs, env)
		}
		if err != nil {
			return nil, err
		}
	}
	return l, nil
}

func (l *lane) convert(i int, c *column, batch *vector.Batch) (err error) {
	if l.result.Columns[i], err = l.values[i].Eval(batch); err != nil || c.changed == nil {
		return err
	}
	changed, err := l.changes[i].Select(batch, vector.Rows(batch.Len))
	if len(changed) == 0 {
		return err
	}
	return fault.Invalidf("%s would not read back the same from the type %s; cast it to that type, if rounding is what you want",
		kernel.Show(batch.Columns[c.source].Value(int(changed[0]))), c.Type)
}

// ColumnCaster is a Caster for one column and one goroutine.
type ColumnCaster struct {
	column column
	lane   *lane
}

// NewColumnCaster returns the conversion between two types, in the time zone of env.
func NewColumnCaster(from, to *vector.Type, env *function.Env) (*ColumnCaster, error) {
	input, made := plan.NewColumn("value", from), column{Field: vector.Field{Type: to}}
	if err := made.castFrom(input); err != nil {
		return nil, err
	}
	whole := &Caster{inputs: []*plan.Column{input}, columns: []column{made}}
	l, err := whole.newLane(env)
	return &ColumnCaster{made, l}, err
}

// Cast converts the first rows of a vector. The result is valid until the next call.
func (c *ColumnCaster) Cast(values *vector.Vector, rows int) (*vector.Vector, error) {
	err := c.lane.convert(0, &c.column, &vector.Batch{Columns: []*vector.Vector{values}, Len: rows})
	return c.lane.result.Columns[0], err
}
