package simplify

import (
	"time"

	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// UnwrapCasts rewrites each comparison of a cast value with constants as one of
// the value itself, which statistics and dictionaries can answer.
func UnwrapCasts(e plan.Expr, env *function.Env) plan.Expr {
	return plan.Transform(e, func(part plan.Expr) plan.Expr {
		for {
			call, ok := part.(*plan.Call)
			if !ok {
				return part
			}
			if part = (unwrapper{env}).unwrap(call); part == plan.Expr(call) {
				return part
			}
		}
	})
}

type unwrapper struct{ env *function.Env }

func (u unwrapper) unwrap(call *plan.Call) plan.Expr {
	if _, isComparison := plan.Mirror(call.Name); !isComparison && call.Name != plan.FuncIn {
		return call
	}
	cast, ok := plan.AsCall(call.Args[0], plan.FuncCast)
	if !ok {
		return call
	}
	for _, arg := range call.Args[1:] {
		if !isLiteral(arg) || isNull(arg) {
			return call
		}
	}
	value := cast.Args[0]
	switch from, to := value.Type(), cast.Result; {
	case from.Kind == vector.KindTimestamp && to.Kind == vector.KindDate && (!from.Zoned || u.isUTC()):
		return u.compareDays(call, value)
	case !u.keepsOrder(from, to):
		return call
	case call.Name == plan.FuncIn:
		return u.unwrapList(call, value)
	}
	return u.unwrapComparison(call, value)
}

func (u unwrapper) isUTC() bool { return u.env != nil && u.env.Zone.String() == time.UTC.String() }

// integerDigits is the most digits of each kind of integer.
var integerDigits = map[vector.Kind]int{
	vector.KindInt8: 3, vector.KindInt16: 5, vector.KindInt32: 10, vector.KindInt64: 19,
	vector.KindUint8: 3, vector.KindUint16: 5, vector.KindUint32: 10, vector.KindUint64: 20,
}

// exactDoubleDigits is how many decimal digits a DOUBLE always tells apart.
const exactDoubleDigits = 15

// keepsOrder reports whether a cast loses nothing, so that smaller values stay smaller.
func (u unwrapper) keepsOrder(from, to *vector.Type) bool {
	digits, scale := integerDigits[from.Kind], 0
	if from.Kind == vector.KindDecimal {
		digits, scale = from.Precision-from.Scale, from.Scale
	}
	isExact := from.IsInteger() || from.Kind == vector.KindDecimal
	switch {
	case from.IsInteger() && to.IsInteger():
		return integerDigits[to.Kind] > digits && (from.IsUnsigned() || !to.IsUnsigned())
	case isExact && to.Kind == vector.KindDecimal:
		return to.Scale >= scale && to.Precision-to.Scale >= digits
	case to.Kind == vector.KindFloat64:
		return from.Kind == vector.KindFloat32 || isExact && digits+scale <= exactDoubleDigits
	case to.Kind == vector.KindTimestamp && (from.Kind == vector.KindDate || from.Kind == vector.KindTimestamp):
		return to.Unit >= from.Unit && (to.Zoned == from.Zoned || u.isUTC())
	}
	return false
}

func (u unwrapper) convert(value vector.Value, to *vector.Type) (vector.Value, bool) {
	cast, err := function.Cast(plan.Constant(value), to, false)
	if err != nil {
		return value, false
	}
	converted, ok := evaluate(cast, u.env)
	return converted.Value, ok && !converted.Value.Null
}

// nearest returns a neighbour of a constant in another type, and how it compares with the constant.
func (u unwrapper) nearest(constant plan.Expr, t *vector.Type) (_ plan.Expr, order int, ok bool) {
	value, _ := asLiteral(constant)
	near, ok := u.convert(value, t)
	if !ok {
		return nil, 0, false
	}
	back, ok := u.convert(near, value.Type)
	if !ok {
		return nil, 0, false
	}
	return plan.Constant(near), back.Compare(value), true
}

// The comparisons that hold once a constant has been rounded down, or up.
var (
	roundedDown = map[string]string{
		plan.FuncLess: plan.FuncLessEqual, plan.FuncLessEqual: plan.FuncLessEqual,
		plan.FuncGreater: plan.FuncGreater, plan.FuncGreaterEqual: plan.FuncGreater,
	}
	roundedUp = map[string]string{
		plan.FuncLess: plan.FuncLess, plan.FuncLessEqual: plan.FuncLess,
		plan.FuncGreater: plan.FuncGreaterEqual, plan.FuncGreaterEqual: plan.FuncGreaterEqual,
	}
)

func (u unwrapper) unwrapComparison(call *plan.Call, value plan.Expr) plan.Expr {
	near, order, ok := u.nearest(call.Args[1], value.Type())
	name := call.Name
	if order < 0 {
		name = roundedDown[name]
	} else if order > 0 {
		name = roundedUp[name]
	}
	if !ok || name == "" {
		return call
	}
	return plan.Predicate(name, value, near)
}

func (u unwrapper) unwrapList(in *plan.Call, value plan.Expr) plan.Expr {
	args := []plan.Expr{value}
	for _, item := range in.Args[1:] {
		near, order, ok := u.nearest(item, value.Type())
		if !ok || order != 0 {
			return in
		}
		args = append(args, near)
	}
	return plan.Predicate(plan.FuncIn, args...)
}

// compareDays compares a timestamp with the bounds of a day, instead of its date with the day.
func (u unwrapper) compareDays(call *plan.Call, timestamp plan.Expr) plan.Expr {
	day, _ := asLiteral(call.Args[1])
	if max(day.Int, -day.Int) >= vector.InfiniteDate-1 || plan.IsVolatile(timestamp) {
		return call
	}
	start, hasStart := u.convert(day, timestamp.Type())
	end, hasEnd := u.convert(vector.IntValue(vector.Date, day.Int+1), timestamp.Type())
	if !hasStart || !hasEnd {
		return call
	}
	before := func(bound vector.Value) plan.Expr {
		return plan.Predicate(plan.FuncLess, timestamp, plan.Constant(bound))
	}
	from := func(bound vector.Value) plan.Expr {
		return plan.Predicate(plan.FuncGreaterEqual, timestamp, plan.Constant(bound))
	}
	switch call.Name {
	case plan.FuncEqual:
		return plan.And(from(start), before(end))
	case plan.FuncLess:
		return before(start)
	case plan.FuncLessEqual:
		return before(end)
	case plan.FuncGreater:
		return from(end)
	case plan.FuncGreaterEqual:
		return from(start)
	}
	return call
}
