package predicate

import (
	"time"

	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// span encloses values that are not NULL. A nil end is open.
type span struct{ min, max *vector.Value }

// operand encloses an expression's values on the rows whose columns are neither
// NULL nor NaN. It is false if it cannot rule out a NULL.
type operand func(bounds []scan.Bounds) (span, bool)

func (o operand) test(judgeSpan func(span, []scan.Bounds) outcomes) judge {
	return func(bounds []scan.Bounds) outcomes {
		x, ok := o(bounds)
		if !ok {
			return anything
		}
		return judgeSpan(x, bounds)
	}
}

// operandOf is nil unless e is a constant, a column, or functions of a column
// that keep its order.
func (a analysis) operandOf(e plan.Expr) operand {
	if e.Type().IsNested() {
		if _, isColumn := e.(*plan.Column); !isColumn {
			return nil
		}
	}
	switch e := e.(type) {
	case *plan.Literal:
		return func([]scan.Bounds) (span, bool) { return span{&e.Value, &e.Value}, !e.Value.Null }
	case *plan.Column:
		slot := a.slots[e]
		return func(bounds []scan.Bounds) (span, bool) {
			return span{known(&bounds[slot].Min), known(&bounds[slot].Max)}, true
		}
	case *plan.Call:
		if varying := a.orderedArgument(e); varying != nil {
			return a.operandOfCall(e, varying)
		}
	}
	return nil
}

func known(x *vector.Value) *vector.Value {
	if x.Type == nil {
		return nil
	}
	return x
}

// operandOfCall applies an order-preserving call to both ends of its argument.
func (a analysis) operandOfCall(call *plan.Call, varying plan.Expr) operand {
	inner := a.operandOf(varying)
	if inner == nil {
		return nil
	}
	if varying.Type().Kind == vector.KindVariant && call.Name != plan.FuncVariantOrder {
		inner = inner.ofOneClass(call.Result)
	}
	input := plan.NewColumn("bound", varying.Type())
	point := a.newProbe(plan.MapParts(call, func(arg plan.Expr) plan.Expr {
		if arg == varying {
			return input
		}
		return arg
	}), input)
	apply := func(end *vector.Value) *vector.Value {
		if end != nil {
			if x, ok := point.value(*end); ok && !x.Null {
				return &x
			}
		}
		return nil
	}
	isCast := call.Name == plan.FuncCast
	return func(bounds []scan.Bounds) (span, bool) {
		x, ok := inner(bounds)
		if !ok {
			return span{}, false
		}
		// Whatever lies between two values that have results has one too.
		result := span{apply(x.min), apply(x.max)}
		return result, isCast || result.min != nil && result.max != nil
	}
}

// ofOneClass knows nothing of variants, unless both ends, and so all between
// them, are values that keep their order as a type.
func (o operand) ofOneClass(to *vector.Type) operand {
	suits := func(end *vector.Value) bool {
		if end == nil {
			return false
		}
		from := vector.VariantValue(end.Bytes).Open().Type
		return from.Zoned == to.Zoned && (isRescaling(from, to) || from.Equal(vector.Text) && to.Equal(from))
	}
	return func(bounds []scan.Bounds) (span, bool) {
		x, ok := o(bounds)
		return x, ok && suits(x.min) && suits(x.max)
	}
}

// orderedArgument returns the one argument of a call that is not constant, if
// the call never decreases as that argument grows.
func (a analysis) orderedArgument(call *plan.Call) plan.Expr {
	var varying plan.Expr
	for _, arg := range call.Args {
		if _, isConstant := arg.(*plan.Literal); !isConstant {
			if varying != nil {
				return nil
			}
			varying = arg
		}
	}
	if varying == nil || !a.keepsOrder(call, varying) {
		return nil
	}
	return varying
}

func (a analysis) keepsOrder(call *plan.Call, varying plan.Expr) bool {
	from, to := varying.Type(), call.Result
	// Where clocks are set back, local time runs backwards.
	if usesZone := from.Zoned || to.Zoned; usesZone && !isFixed(a.env.Zone) {
		return call.Name == plan.FuncCast && from.Zoned && to.Zoned
	}
	switch call.Name {
	case plan.FuncCast, plan.FuncTryCast:
		return isRescaling(from, to) || from.Kind == vector.KindVariant
	case plan.FuncVariantOrder:
		return true
	case "date_trunc", "year":
		return isDated(from)
	case "add":
		return isExact(from) && isSteady(call.Args)
	case "subtract":
		return isExact(from) && isSteady(call.Args) && varying == call.Args[0]
	}
	return false
}

func isRescaling(from, to *vector.Type) bool {
	return from.IsNumber() && to.IsNumber() || isDated(from) && isDated(to)
}

func isDated(t *vector.Type) bool { return t.Kind == vector.KindDate || t.Kind == vector.KindTimestamp }

func isExact(t *vector.Type) bool { return t.IsNumber() && !t.IsFloat() || isDated(t) }

// isSteady rules out steps of months, which take January 30 at 23:00 past
// January 31 at 01:00, and times of day, which wrap around.
func isSteady(args []plan.Expr) bool {
	for _, arg := range args {
		if literal, ok := arg.(*plan.Literal); ok && (literal.Value.Interval.Months != 0 || arg.Type().Kind == vector.KindTime) {
			return false
		}
	}
	return true
}

// isFixed reports whether a zone has never changed its offset.
func isFixed(zone *time.Location) bool {
	if zone == nil {
		return true
	}
	start, end := time.Unix(0, 0).In(zone).ZoneBounds()
	return start.IsZero() && end.IsZero()
}
