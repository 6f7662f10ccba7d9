package predicate

import (
	"slices"
	"strings"

	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// rangeTestOf judges a condition on the rows whose columns are neither NULL nor NaN.
func (a analysis) rangeTestOf(e plan.Expr) judge {
	var test judge
	if call, ok := e.(*plan.Call); ok && len(call.Args) > 0 {
		if operand := a.operandOf(call.Args[0]); operand != nil {
			test = a.rangeTestOfCall(call, operand)
		}
	}
	if test == nil {
		return func([]scan.Bounds) outcomes { return anything }
	}
	return test
}

func (a analysis) rangeTestOfCall(call *plan.Call, first operand) judge {
	if _, isComparison := plan.Mirror(call.Name); isComparison {
		second := a.operandOf(call.Args[1])
		if second == nil {
			return nil
		}
		return first.test(func(x span, bounds []scan.Bounds) outcomes {
			y, ok := second(bounds)
			if !ok {
				return anything
			}
			return compare(call.Name, x, y)
		})
	}
	if !allLiterals(call.Args[1:]) {
		return nil
	}
	switch call.Name {
	case plan.FuncIsNull:
		return first.test(func(span, []scan.Bounds) outcomes { return isFalse })
	case plan.FuncIn:
		return first.test(inTest(call.Args[1:]))
	}
	if prefix, isAll, ok := prefixOf(call); ok {
		return first.test(func(x span, _ []scan.Bounds) outcomes { return startsWith(x, prefix, isAll) })
	}
	return nil
}

// below reports whether every value of x is less than every value of y, or with
// orEqual not greater.
func below(x, y span, orEqual bool) bool {
	if x.max == nil || y.min == nil {
		return false
	}
	order := x.max.Compare(*y.min)
	return order < 0 || orEqual && order == 0
}

func compare(name string, x, y span) outcomes {
	switch name {
	case plan.FuncLess:
		return possible(!below(y, x, true), !below(x, y, false))
	case plan.FuncLessEqual:
		return possible(!below(y, x, false), !below(x, y, true))
	case plan.FuncGreater:
		return compare(plan.FuncLess, y, x)
	case plan.FuncGreaterEqual:
		return compare(plan.FuncLessEqual, y, x)
	case plan.FuncNotEqual:
		return compare(plan.FuncEqual, x, y).not()
	}
	return possible(!below(x, y, false) && !below(y, x, false), !below(x, y, true) || !below(y, x, true))
}

func inTest(list []plan.Expr) func(span, []scan.Bounds) outcomes {
	items, hasNull := distinctValues(list)
	miss := isFalse
	if hasNull {
		miss = isNull
	}
	return func(x span, _ []scan.Bounds) outcomes {
		first := 0
		if x.min != nil {
			first, _ = slices.BinarySearchFunc(items, *x.min, vector.Value.Compare)
		}
		switch {
		case first == len(items) || x.max != nil && items[first].Compare(*x.max) > 0:
			return miss
		case below(x, x, true):
			return isTrue
		}
		return isTrue | miss
	}
}

// distinctValues sorts those of the literals that are not NULL.
func distinctValues(literals []plan.Expr) (values []vector.Value, hasNull bool) {
	values = make([]vector.Value, 0, len(literals))
	for _, e := range literals {
		if x := e.(*plan.Literal).Value; x.Null {
			hasNull = true
		} else {
			values = append(values, x)
		}
	}
	slices.SortFunc(values, vector.Value.Compare)
	return slices.CompactFunc(values, func(x, y vector.Value) bool { return x.Compare(y) == 0 }), hasNull
}

// prefixOf returns what a text must start with for a call to be true, and
// whether that is all the call asks.
func prefixOf(call *plan.Call) (prefix string, isAll, ok bool) {
	if len(call.Args) != 2 || call.Args[0].Type().Kind != vector.KindText {
		return "", false, false
	}
	pattern := call.Args[1].(*plan.Literal).Value
	switch {
	case pattern.Null:
	case call.Name == "starts_with":
		return pattern.Bytes, true, true
	case call.Name == "like":
		end := strings.IndexAny(pattern.Bytes, `%_\`)
		if end < 0 {
			return pattern.Bytes, false, true
		}
		return pattern.Bytes[:end], pattern.Bytes[end:] == "%", true
	}
	return "", false, false
}

func startsWith(x span, prefix string, isAll bool) outcomes {
	startsIn := x.min != nil && strings.HasPrefix(x.min.Bytes, prefix)
	endsIn := x.max != nil && strings.HasPrefix(x.max.Bytes, prefix)
	isBefore := x.max != nil && x.max.Bytes < prefix
	isAfter := x.min != nil && x.min.Bytes > prefix && !startsIn
	return possible(!isBefore && !isAfter, !isAll || !startsIn || !endsIn)
}
