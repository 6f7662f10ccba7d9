package cast

import (
	"slices"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Common returns the type that holds the values of all the expressions, as for
// the branches of a CASE. Open parameters alone are text.
func Common(exprs ...plan.Expr) (*vector.Type, error) { return unifier{}.all(exprs) }

// Comparable returns the type in which the expressions are compared. Unlike in
// Common, text may meet any type, and is read as that type, and decimals keep their scale.
func Comparable(exprs ...plan.Expr) (*vector.Type, error) { return unifier{comparing: true}.all(exprs) }

// Unify is Common for two types.
func Unify(a, b *vector.Type) (*vector.Type, bool) {
	t := unifier{}.pair(a, b)
	return t, t != nil
}

type unifier struct{ comparing bool }

func (u unifier) all(exprs []plan.Expr) (*vector.Type, error) {
	common := vector.Null
	// Bare integers come second, because they take the others' type if they fit it.
	for _, loose := range [...]bool{false, true} {
		for _, e := range exprs {
			if IsLooseText(e) || isLooseInteger(e) != loose || adapts(e, common) {
				continue
			}
			next := u.pair(common, e.Type())
			if next != nil && loose && common.Kind == vector.KindText {
				next = u.pair(next, vector.Int64) // the text may be a larger number than the literal
			}
			if next == nil {
				return nil, fault.Invalidf("cannot mix %s and %s without a cast", common, e.Type())
			}
			common = next
		}
	}
	if common.Kind == vector.KindNull && slices.ContainsFunc(exprs, func(e plan.Expr) bool { return IsLooseText(e) || IsOpen(e) }) {
		return vector.Text, nil
	}
	return common, nil
}

// pair returns nil for types that have none in common.
func (u unifier) pair(a, b *vector.Type) *vector.Type {
	if a.Equal(b) {
		return a
	}
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a.Kind == vector.KindNull, a.Kind == vector.KindBool && b.IsInteger():
		return b
	case a.Kind == vector.KindVariant || b.Kind == vector.KindVariant:
		return vector.Variant
	case a.IsNumber() && b.IsNumber():
		return u.number(a, b)
	case a.Kind == vector.KindText && b.Kind == vector.KindText:
		return vector.Text
	case a.Kind == vector.KindText && (u.comparing || a.IsJSON || b.Kind == vector.KindUUID),
		a.Kind == vector.KindBool && b.IsNumber() && u.comparing:
		return b
	case b.Kind == vector.KindText && (u.comparing || b.IsJSON):
		return a
	case a.Kind == vector.KindDate && b.Kind == vector.KindTimestamp:
		return b
	case a.Kind != b.Kind:
		return nil
	case a.IsNested():
		return u.nested(a, b)
	}
	return &vector.Type{Kind: a.Kind, Unit: max(a.Unit, b.Unit), Zoned: a.Zoned || b.Zoned}
}

var signedOfWidth = map[int]*vector.Type{2: vector.Int16, 4: vector.Int32, 8: vector.Int64, 16: HugeInt}

// number takes its types in the order of their kinds.
func (u unifier) number(a, b *vector.Type) *vector.Type {
	switch {
	case b.IsFloat():
		return b
	case a.IsFloat():
		return a
	case b.Kind == vector.KindDecimal:
		return commonDecimal(AsDecimal(a), b, a.IsInteger() || u.comparing)
	case a.IsUnsigned() == b.IsUnsigned():
		return b
	}
	return signedOfWidth[max(a.Width(), 2*b.Width())]
}

// commonDecimal gives up digits of the fraction if 38 are too few, unless keepScale.
func commonDecimal(a, b *vector.Type, keepScale bool) *vector.Type {
	whole, scale := max(a.Precision-a.Scale, b.Precision-b.Scale), max(a.Scale, b.Scale)
	if !keepScale && !a.Equal(HugeInt) && !b.Equal(HugeInt) {
		scale = min(scale, vector.MaxPrecision-whole)
	}
	return vector.DecimalOf(min(whole+scale, vector.MaxPrecision), scale)
}

// nested unites the fields of structs by name.
func (u unifier) nested(a, b *vector.Type) *vector.Type {
	if isTuple(a) {
		a, b = b, a
	}
	byName := a.Kind == vector.KindStruct && !isTuple(b)
	if !byName && len(a.Fields) != len(b.Fields) {
		return nil
	}
	fields := slices.Clone(a.Fields)
	for i, field := range b.Fields {
		if byName {
			i = vector.FindField(a.Fields, field.Name)
		}
		if i < 0 {
			fields = append(fields, field)
		} else if fields[i].Type = u.pair(fields[i].Type, field.Type); fields[i].Type == nil {
			return nil
		}
	}
	return &vector.Type{Kind: a.Kind, Fields: fields}
}

// Exactly returns a literal as a value of another type, if that is the same
// number or moment. Floats are left out, as they compare inexactly.
func Exactly(e plan.Expr, to *vector.Type) (*plan.Literal, bool) {
	literal, ok := e.(*plan.Literal)
	if !ok || !isExact(e.Type()) || !isExact(to) || e.Type().IsNumber() != to.IsNumber() || needsZone(e.Type(), to) {
		return nil, false
	}
	there, err := Value(literal.Value, to, nil)
	if err != nil {
		return nil, false
	}
	back, err := Value(there, e.Type(), nil)
	return plan.Constant(there), err == nil && back.Compare(literal.Value) == 0
}

func isExact(t *vector.Type) bool {
	return t.IsNumber() && !t.IsFloat() || t.Kind == vector.KindDate || t.Kind == vector.KindTimestamp
}
