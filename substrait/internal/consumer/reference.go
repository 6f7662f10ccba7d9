package consumer

import (
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/substrait/internal/versionspb"
	"flightd/substrait/internal/wire"
)

// selection binds a field reference. One without a root, as older DataFusion
// writes it, starts at the input record.
func (s *scope) selection(reference *pb.Expression_FieldReference) (plan.Expr, error) {
	record := s.fields
	var err error
	switch root := reference.GetRootType().(type) {
	case *pb.Expression_FieldReference_Expression:
		return s.selectionOf(root.Expression, reference)
	case *pb.Expression_FieldReference_OuterReference_:
		record, err = s.outerRecord(root.OuterReference)
	case *pb.Expression_FieldReference_LambdaParameterReference_:
		steps := int(root.LambdaParameterReference.GetStepsOut())
		if steps >= len(s.lambdas) {
			return nil, fault.Invalidf("a reference goes %d lambdas out, from within %d", steps, len(s.lambdas))
		}
		record = s.lambdas[len(s.lambdas)-1-steps]
	}
	if err != nil {
		return nil, err
	}
	if mask := reference.GetMaskedReference(); mask != nil {
		return s.maskOf(mask).record(record, mask.GetSelect())
	}
	first := reference.GetDirectReference().GetStructField()
	if first == nil {
		return nil, fault.Invalidf("a reference into a record must start with a struct field")
	}
	field, err := fieldAt(record, first.GetField())
	if err != nil {
		return nil, err
	}
	return s.follow(field, first.GetChild())
}

func (s *scope) selectionOf(root *pb.Expression, reference *pb.Expression_FieldReference) (plan.Expr, error) {
	value, err := s.expr(root)
	if err != nil {
		return nil, err
	}
	if mask := reference.GetMaskedReference(); mask != nil {
		return s.maskOf(mask).structure(value, mask.GetSelect())
	}
	return s.follow(value, reference.GetDirectReference())
}

func (b *binder) outerRecord(reference *pb.Expression_FieldReference_OuterReference) ([]plan.Expr, error) {
	extras, err := wire.Extras[versionspb.OuterReference](reference)
	if err != nil {
		return nil, err
	}
	steps := reference.GetStepsOut()
	for _, outer := range slices.Backward(b.enclosing) {
		if record, found := outer.anchored[extras.GetRelReference()]; found {
			return record, nil
		}
		if !outer.lateral && steps > 0 {
			if steps--; steps == 0 {
				return outer.fields, nil
			}
		}
	}
	if extras != nil {
		return nil, fault.Invalidf("no relation around an outer reference has the anchor %d", extras.GetRelReference())
	}
	return nil, fault.Invalidf("no query is %d steps out from an outer reference", reference.GetStepsOut())
}

// follow takes the steps of a reference into a nested value.
func (b *binder) follow(value plan.Expr, segment *pb.Expression_ReferenceSegment) (plan.Expr, error) {
	var err error
	for segment != nil && err == nil {
		switch step := segment.GetReferenceType().(type) {
		case *pb.Expression_ReferenceSegment_StructField_:
			value, err = b.structField(value, step.StructField.GetField())
			segment = step.StructField.GetChild()
		case *pb.Expression_ReferenceSegment_ListElement_:
			value, err = b.listElement(value, step.ListElement.GetOffset())
			segment = step.ListElement.GetChild()
		case *pb.Expression_ReferenceSegment_MapKey_:
			value, err = b.mapValue(value, step.MapKey.GetMapKey())
			segment = step.MapKey.GetChild()
		default:
			err = fault.Invalidf("a reference has an empty segment")
		}
	}
	return value, err
}

func expectKind(value plan.Expr, kind vector.Kind) error {
	if value.Type().Kind != kind {
		return misfitf("a reference takes %s for a %s, but it is %s", plan.FormatExpr(value), kind, value.Type())
	}
	return nil
}

func (b *binder) structField(value plan.Expr, position int32) (plan.Expr, error) {
	if err := expectKind(value, vector.KindStruct); err != nil {
		return nil, err
	}
	if position < 0 || int(position) >= len(value.Type().Fields) {
		return nil, misfitf("there is no field %d in %s", position, value.Type())
	}
	declared, stored := value.Type().Fields[position], b.underlying(value)
	if stored == value || declared.Name == "" || !stored.Type().IsNested() {
		return plan.Field(value, int(position)), nil
	}
	return b.conform(plan.Field(stored, vector.FindField(stored.Type().Fields, declared.Name)), declared.Type)
}

func (b *binder) listElement(value plan.Expr, offset int32) (plan.Expr, error) {
	if err := expectKind(value, vector.KindList); err != nil {
		return nil, err
	}
	return b.element(plan.FuncListElement, value, listPosition(offset))
}

// listPosition counts from 1. A negative offset counts from the end for us too.
func listPosition(offset int32) plan.Expr {
	position := int64(offset)
	if position >= 0 {
		position++
	}
	return plan.Constant(vector.IntValue(vector.Int64, position))
}

func (b *binder) mapValue(value plan.Expr, literal *pb.Expression_Literal) (plan.Expr, error) {
	if err := expectKind(value, vector.KindMap); err != nil {
		return nil, err
	}
	key, err := b.literal(literal)
	if err != nil {
		return nil, err
	}
	return b.lookUp(value, key)
}

// lookUp returns a map's value for a key. A constant key takes the type of the
// stored keys, so that the read can be pruned to it.
func (b *binder) lookUp(value, key plan.Expr) (plan.Expr, error) {
	stored := b.underlying(value).Type()
	if stored.Kind != vector.KindMap {
		return function.Bind(plan.FuncMapValue, value, key)
	}
	if !key.Type().Equal(stored.Key()) {
		converted, exact := b.exactly(key, stored.Key())
		if !exact {
			return function.Bind(plan.FuncMapValue, value, key)
		}
		key = converted
		if constant, err := b.constant(key, stored.Key()); err == nil {
			key = plan.Constant(constant)
		}
	}
	return b.element(plan.FuncMapValue, value, key)
}

// element picks from the stored list or map, and casts only what it picked.
func (b *binder) element(kernel string, collection, key plan.Expr) (plan.Expr, error) {
	stored := b.underlying(collection)
	if stored == collection || !stored.Type().IsNested() {
		return function.Bind(kernel, collection, key)
	}
	picked, err := function.Bind(kernel, stored, key)
	if err != nil {
		return nil, err
	}
	return b.conform(picked, collection.Type().Element())
}
