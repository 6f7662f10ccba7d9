package cast

import (
	"flightd/internal/function/kernel"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// HugeInt stands for DuckDB's HUGEINT.
var HugeInt = vector.DecimalOf(vector.MaxPrecision, 0)

// IsOpen reports whether e is a parameter whose type is not known yet.
func IsOpen(e plan.Expr) bool {
	parameter, ok := e.(*plan.Parameter)
	return ok && parameter.Inferred == nil
}

// IsLooseText reports whether e is a bare string literal.
func IsLooseText(e plan.Expr) bool {
	literal, ok := e.(*plan.Literal)
	return ok && literal.Loose && literal.Type().Kind == vector.KindText
}

func isLooseInteger(e plan.Expr) bool {
	literal, ok := e.(*plan.Literal)
	return ok && literal.Loose && literal.Type().IsInteger()
}

// adapts reports whether e is a bare integer that fits the integer type t.
func adapts(e plan.Expr, t *vector.Type) bool {
	return isLooseInteger(e) && t.IsInteger() && kernel.BoundsOf(t).Contain(e.(*plan.Literal).Value.Unscaled())
}

// AsDecimal returns the narrowest decimal that holds every value of an integer or decimal type.
func AsDecimal(t *vector.Type) *vector.Type {
	if t.Kind == vector.KindDecimal {
		return t
	}
	return vector.DecimalOf(len(kernel.BoundsOf(t).Max.String()), 0)
}

// Cost ranks the implicit casts of e: an overload with a lower sum is preferred.
// It returns false if only an explicit cast leads to the type.
func Cost(e plan.Expr, to *vector.Type) (int, bool) {
	const literalDiscount, fromLooseText, toOpenText = 90, 20, 100
	switch from := e.Type(); {
	case from.Equal(to):
		return 0, true
	case IsOpen(e) && to.Equal(vector.Text):
		return toOpenText, true
	case IsLooseText(e):
		return fromLooseText + targetCost(to), true
	case adapts(e, to):
		return targetCost(to) - literalDiscount, true
	default:
		return targetCost(to), widens(from, to)
	}
}

// targetCost follows DuckDB's order of preference. DuckDB cannot choose among
// times for a value without a type. Here TIME comes last, since it would drop a
// date. The others tie, so a function lists first the overload that loses nothing.
func targetCost(t *vector.Type) int {
	switch t.Kind {
	case vector.KindInt64:
		return 101
	case vector.KindInt32:
		return 102
	case vector.KindDecimal:
		return 103
	case vector.KindFloat64:
		return 104
	case vector.KindTimestamp:
		return 120 + 4*kernel.Bit(t.Zoned) + kernel.Bit(t.Unit != vector.Micro)
	case vector.KindDate, vector.KindInterval:
		return 120
	case vector.KindTime:
		return 130
	case vector.KindText:
		return 149
	case vector.KindList, vector.KindStruct, vector.KindMap:
		return 160
	case vector.KindVariant:
		return 500
	}
	return 110
}

func widens(from, to *vector.Type) bool {
	switch {
	case from.Kind == vector.KindNull:
		return true
	case from.Kind == vector.KindVariant:
		return to.Kind == from.Kind || to.Kind == vector.KindText
	case from.IsInteger() && to.IsInteger():
		return from.Kind == to.Kind || to.Width() > from.Width() && (from.IsUnsigned() || !to.IsUnsigned())
	case from.IsFloat():
		return from.Kind == to.Kind || to.Kind == vector.KindFloat64
	case from.IsNumber():
		return to.IsFloat() || to.Kind == vector.KindDecimal
	case from.Kind == vector.KindDate:
		return to.Kind == vector.KindDate || to.Kind == vector.KindTimestamp
	case from.Kind != to.Kind || len(from.Fields) != len(to.Fields):
		return false
	}
	for i, field := range from.Fields {
		if !widens(field.Type, to.Fields[i].Type) {
			return false
		}
	}
	return to.Zoned || !from.Zoned
}
