package consumer

import (
	"slices"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/substrait/internal/functions"
)

// A column whose declared type is not the stored one becomes a cast, which would
// hide it from subfield pruning, statistics and join filters. So the cast is put
// off: paths, comparisons and groups work on the stored value where that gives
// the same answer, and only a value that is really used gets cast.

// conform returns a stored value in its declared type.
func (b *binder) conform(stored plan.Expr, declared *vector.Type) (plan.Expr, error) {
	if declared.Equal(stored.Type()) {
		return stored, nil
	}
	target, err := inStoredNames(declared, stored.Type())
	if err != nil {
		return nil, err
	}
	cast, err := function.Cast(stored, target, false)
	if err == nil && cast != stored {
		b.stored[cast] = stored
	}
	return cast, err
}

// inStoredNames spells a declared type's fields as the stored type does.
func inStoredNames(declared, stored *vector.Type) (*vector.Type, error) {
	if declared.Kind != stored.Kind && (declared.IsNested() || stored.IsNested()) && stored.Kind != vector.KindNull {
		return nil, fault.Invalidf("it is declared as %s, but stored as %s", declared, stored)
	}
	if !declared.IsNested() || !stored.IsNested() {
		return declared, nil
	}
	target := &vector.Type{Kind: declared.Kind, Fields: slices.Clone(declared.Fields)}
	index := indexFields(stored.Fields)
	for i, field := range declared.Fields {
		position := i
		var err error
		if declared.Kind == vector.KindStruct && (field.Name != "" || len(declared.Fields) != len(stored.Fields)) {
			if position, err = index.find(field.Name, "the stored struct"); err != nil {
				return nil, err
			}
		}
		target.Fields[i].Name = stored.Fields[position].Name
		if target.Fields[i].Type, err = inStoredNames(field.Type, stored.Fields[position].Type); err != nil {
			return nil, err
		}
	}
	return target, nil
}

// underlying returns the stored value under a cast of base_schema, or else e.
func (b *binder) underlying(e plan.Expr) plan.Expr {
	if stored, found := b.stored[e]; found {
		return stored
	}
	return e
}

// sameValue returns the stored value if its cast to e changes no value: it
// either fails or gives an equal one.
func (b *binder) sameValue(e plan.Expr) plan.Expr {
	stored := b.underlying(e)
	from, to := stored.Type(), e.Type()
	exact := func(t *vector.Type) bool { return t.IsInteger() || t.Kind == vector.KindDecimal }
	switch {
	case exact(from) && exact(to) && to.Scale >= from.Scale,
		from.Kind == vector.KindTimestamp && to.Kind == from.Kind && to.Zoned == from.Zoned && to.Unit >= from.Unit:
		return stored
	}
	return e
}

// comparands returns values that compare as the given ones do, without the
// casts of base_schema if all of them then have one type.
func (b *binder) comparands(args []plan.Expr) []plan.Expr {
	var common *vector.Type
	bare := make([]plan.Expr, len(args))
	for i, arg := range args {
		if bare[i] = b.sameValue(arg); bare[i] != arg {
			common = bare[i].Type()
		}
	}
	if common == nil {
		return args
	}
	for i, arg := range bare {
		if !arg.Type().Equal(common) {
			var ok bool
			if bare[i], ok = b.exactly(arg, common); !ok {
				return args
			}
		}
	}
	return bare
}

// exactly returns a constant in another type, if that has the same value.
func (b *binder) exactly(e plan.Expr, t *vector.Type) (plan.Expr, bool) {
	if t.IsInteger() && e.Type().IsInteger() && t.IsUnsigned() == e.Type().IsUnsigned() && t.Width() >= e.Type().Width() {
		widened, err := functions.Convert(e, t)
		return widened, err == nil
	}
	if t.IsNumber() != e.Type().IsNumber() || e.Type().Kind == vector.KindText {
		return nil, false
	}
	original, err := b.constant(e, e.Type())
	if err != nil {
		return nil, false
	}
	converted, err := b.constant(plan.Constant(original), t)
	if err != nil {
		return nil, false
	}
	back, err := b.constant(plan.Constant(converted), e.Type())
	return plan.Constant(converted), err == nil && plan.Equal(plan.Constant(back), plan.Constant(original))
}

// constant evaluates an expression that uses no column, in a type.
func (b *binder) constant(e plan.Expr, t *vector.Type) (vector.Value, error) {
	if !plan.IsConstant(e) {
		return vector.Value{}, fault.Unsupportedf("%s where only a constant is supported", plan.FormatExpr(e))
	}
	converted, err := functions.Convert(e, t)
	if err != nil {
		return vector.Value{}, err
	}
	if literal, ok := converted.(*plan.Literal); ok {
		return literal.Value, nil
	}
	return function.Constant(converted, b.Env)
}
