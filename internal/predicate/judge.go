package predicate

import (
	"math"
	"slices"
	"sync"

	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// outcomes is a set of truth values.
type outcomes uint8

const (
	isTrue outcomes = 1 << iota
	isFalse
	isNull
	anything = isTrue | isFalse | isNull
)

// judge returns every truth value that a condition may have within bounds.
type judge func(bounds []scan.Bounds) outcomes

func possible(mayBeTrue, mayBeFalse bool) outcomes {
	var o outcomes
	if mayBeTrue {
		o |= isTrue
	}
	if mayBeFalse {
		o |= isFalse
	}
	return o
}

func (o outcomes) not() outcomes { return possible(o&isFalse != 0, o&isTrue != 0) | o&isNull }

func (o outcomes) and(p outcomes) outcomes {
	result := o&p&isTrue | (o|p)&isFalse
	if o&^isFalse != 0 && p&^isFalse != 0 {
		result |= (o | p) & isNull
	}
	return result
}

func (o outcomes) or(p outcomes) outcomes { return o.not().and(p.not()).not() }

func (a analysis) judgeOf(e plan.Expr) judge {
	if call, ok := e.(*plan.Call); ok {
		switch call.Name {
		case plan.FuncAnd:
			return a.connect(call.Args, outcomes.and, isTrue)
		case plan.FuncOr:
			return a.connect(call.Args, outcomes.or, isFalse)
		case plan.FuncNot:
			inner := a.judgeOf(call.Args[0])
			return func(bounds []scan.Bounds) outcomes { return inner(bounds).not() }
		}
	}
	if plan.IsVolatile(e) {
		return func([]scan.Bounds) outcomes { return anything }
	}
	var columns []*plan.Column
	visitColumns(e, func(column *plan.Column) {
		if _, isInput := a.slots[column]; isInput && !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	})
	if len(columns) == 1 {
		return a.judgeOfOne(e, columns[0])
	}
	return a.judgeOfMany(e, columns)
}

func (a analysis) connect(terms []plan.Expr, combine func(o, p outcomes) outcomes, neutral outcomes) judge {
	judges := make([]judge, len(terms))
	for i, term := range terms {
		judges[i] = a.judgeOf(term)
	}
	return func(bounds []scan.Bounds) outcomes {
		result := neutral
		for _, term := range judges {
			if result = combine(result, term(bounds)); result == neutral.not() {
				break
			}
		}
		return result
	}
}

// judgeOfOne splits a column's rows into NULL, NaN and the ordered rest. The
// first two are single values, so the evaluator settles them for any condition.
func (a analysis) judgeOfOne(e plan.Expr, column *plan.Column) judge {
	slot, t := a.slots[column], column.Type()
	point := a.newProbe(e, column)
	onNull := sync.OnceValue(func() outcomes { return point.truth(vector.NullValue(t)) })
	onNaN := sync.OnceValue(func() outcomes { return point.truth(vector.Value{Type: t, Float: math.NaN()}) })
	onRange := a.rangeTestOf(e)
	return func(bounds []scan.Bounds) outcomes {
		b := &bounds[slot]
		if b.AllNull {
			return onNull()
		}
		result := onRange(bounds)
		if result != isTrue && result != isFalse && isSingle(b) {
			result = point.truth(b.Min)
		}
		if !b.NoNulls {
			result |= onNull()
		}
		if t.IsFloat() && !b.NoNaN {
			result |= onNaN()
		}
		return result
	}
}

func (a analysis) judgeOfMany(e plan.Expr, columns []*plan.Column) judge {
	point := a.newProbe(e, columns...)
	onRange := a.rangeTestOf(e)
	return func(bounds []scan.Bounds) outcomes {
		var row []vector.Value
		allOrdered := true
		for _, column := range columns {
			b := &bounds[a.slots[column]]
			ordered := b.NoNulls && (b.NoNaN || !column.Type().IsFloat())
			allOrdered = allOrdered && ordered
			if b.AllNull {
				row = append(row, vector.NullValue(column.Type()))
			} else if ordered && isSingle(b) {
				row = append(row, b.Min)
			}
		}
		switch {
		case len(row) == len(columns):
			return point.truth(row...)
		case allOrdered:
			return onRange(bounds)
		}
		return anything
	}
}

// isSingle reports whether the bounds enclose one value.
func isSingle(b *scan.Bounds) bool {
	return b.Min.Type != nil && b.Max.Type != nil && hasOneForm(b.Min) && b.Min.Compare(b.Max) == 0
}

// hasOneForm is false for values that equal others which a function can tell
// apart, such as 0 and -0, or a month and 30 days.
func hasOneForm(x vector.Value) bool {
	if x.Type.IsFloat() {
		return x.Float != 0 && !math.IsNaN(x.Float)
	}
	return x.Type.Kind != vector.KindInterval && !x.Type.IsNested()
}
