package sql

import (
	"slices"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/sql/typename"
	"flightd/internal/vector"
)

func literal(e *ast.ConstantExpression) (plan.Expr, error) {
	v := e.Value
	digits := vector.Int128From(v.Int64)
	if v.Kind == ast.ValueHugeint {
		digits = vector.Int128{Lo: v.Hugeint.Lower, Hi: v.Hugeint.Upper}
	}
	switch t := typename.Plain(v.Type.ID); {
	case v.IsNull && e.Literal.IsNumeric():
		return nil, fault.Invalidf("%s is no number", e.Literal.Text)
	case v.IsNull:
		return null, nil
	case v.Type.ID == "DECIMAL":
		return plan.Constant(vector.DecimalValue(vector.DecimalOf(v.Type.Width, v.Type.Scale), digits)), nil
	case t == typename.Hugeint && digits.Fits(vector.MaxPrecision):
		return plan.Constant(vector.DecimalValue(t, digits)), nil
	case v.Kind == ast.ValueHugeint:
		return nil, fault.Unsupportedf("integers of more than %d digits", vector.MaxPrecision)
	case t == vector.Bool:
		return plan.Constant(vector.BoolValue(v.Bool)), nil
	case t != nil:
		value := vector.Value{Type: t, Int: v.Int64, Float: v.Float64, Bytes: v.Str}
		return &plan.Literal{Value: value, Loose: t == vector.Text || t.IsInteger()}, nil
	}
	return nil, fault.Unsupportedf("the type %s", v.Type.ID)
}

// orText is the type of a value about which nothing else is known.
func orText(t *vector.Type) *vector.Type {
	if t.Kind == vector.KindNull {
		return vector.Text
	}
	return t
}

// unionType is the type of a column that holds values of two types. Unlike in
// a comparison, text takes in any other type.
func unionType(a, b *vector.Type) (*vector.Type, error) {
	if a.Equal(b) {
		return a, nil
	}
	common, err := function.CommonType(plan.NewColumn("", a), plan.NewColumn("", b))
	switch {
	case err == nil:
		return common, nil
	case a.Kind == vector.KindText || b.Kind == vector.KindText:
		return vector.Text, nil
	case a.Kind == vector.KindBool && b.IsNumber():
		return b, nil
	case b.Kind == vector.KindBool && a.IsNumber():
		return a, nil
	case a.Kind != b.Kind || !a.IsNested() || len(a.Fields) != len(b.Fields):
		return nil, err
	}
	merged := &vector.Type{Kind: a.Kind, Fields: slices.Clone(a.Fields)}
	for i, f := range merged.Fields {
		if merged.Fields[i].Type, err = unionType(f.Type, b.Fields[i].Type); err != nil {
			return nil, err
		}
	}
	return merged, nil
}
