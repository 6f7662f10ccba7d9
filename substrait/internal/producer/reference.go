package producer

import (
	"math"
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/substrait/internal/types"
)

type segment = pb.Expression_ReferenceSegment

// isSegment reports whether a call is a step of a field reference.
func isSegment(call *plan.Call) bool {
	if call.Name != plan.FuncField && call.Name != plan.FuncMapValue && call.Name != plan.FuncListElement {
		return false
	}
	literal, ok := call.Args[1].(*plan.Literal)
	if !ok || literal.Value.Null {
		return false
	}
	if n := literal.Value.Int; call.Name == plan.FuncListElement {
		return n != 0 && n >= math.MinInt32 && n <= math.MaxInt32
	}
	return len(types.FieldNames(literal.Type())) == 0
}

func (s *scope) segment(call *plan.Call, child *segment) *segment {
	literal, _ := call.Args[1].(*plan.Literal)
	switch n := int32(literal.Value.Int); call.Name {
	case plan.FuncField:
		return structField(int(n), child)
	case plan.FuncListElement:
		if n > 0 {
			n--
		}
		return &segment{ReferenceType: &pb.Expression_ReferenceSegment_ListElement_{ListElement: &pb.Expression_ReferenceSegment_ListElement{Offset: n, Child: child}}}
	}
	return &segment{ReferenceType: &pb.Expression_ReferenceSegment_MapKey_{MapKey: &pb.Expression_ReferenceSegment_MapKey{MapKey: s.types.Key(literal.Value), Child: child}}}
}

func structField(position int, child *segment) *segment {
	return &segment{ReferenceType: &pb.Expression_ReferenceSegment_StructField_{StructField: &pb.Expression_ReferenceSegment_StructField{Field: int32(position), Child: child}}}
}

// selection writes a reference to the part of e that path leads to.
func (s *scope) selection(e plan.Expr, path *segment) *pb.Expression {
	if call, ok := e.(*plan.Call); ok && isSegment(call) {
		return s.selection(call.Args[0], s.segment(call, path))
	}
	reference := &pb.Expression_FieldReference{}
	if column, ok := e.(*plan.Column); ok {
		path = structField(s.find(column, reference), path)
	} else {
		reference.RootType = &pb.Expression_FieldReference_Expression{Expression: s.expr(e)}
	}
	reference.ReferenceType = &pb.Expression_FieldReference_DirectReference{DirectReference: path}
	return &pb.Expression{RexType: &pb.Expression_Selection{Selection: reference}}
}

// find sets a reference's root to the record that has a column, and returns its position there.
func (s *scope) find(column *plan.Column, reference *pb.Expression_FieldReference) int {
	for i, parameters := range slices.Backward(s.lambdas) {
		if position, found := parameters[column]; found {
			root := &pb.Expression_FieldReference_LambdaParameterReference{StepsOut: uint32(len(s.lambdas) - 1 - i)}
			reference.RootType = &pb.Expression_FieldReference_LambdaParameterReference_{LambdaParameterReference: root}
			return position
		}
	}
	if position, found := s.record[column]; found {
		reference.RootType = &pb.Expression_FieldReference_RootReference_{RootReference: &pb.Expression_FieldReference_RootReference{}}
		return position
	}
	for i, outer := range slices.Backward(s.enclosing) {
		if position, found := outer[column]; found {
			root := &pb.Expression_FieldReference_OuterReference{StepsOut: uint32(len(s.enclosing) - i)}
			reference.RootType = &pb.Expression_FieldReference_OuterReference_{OuterReference: root}
			return position
		}
	}
	s.fail(fault.Internalf("column %s is used where it is not defined", column.Name))
	return 0
}

// subquery writes one that the rules have not turned into a join.
func (s *scope) subquery(e *plan.Subquery) *pb.Expression {
	out := &pb.Expression_Subquery{}
	switch e.Kind {
	case plan.Scalar:
		out.SubqueryType = &pb.Expression_Subquery_Scalar_{Scalar: &pb.Expression_Subquery_Scalar{Input: s.within(e.Plan, e.Value)}}
	case plan.Exists:
		out.SubqueryType = &pb.Expression_Subquery_SetPredicate_{SetPredicate: &pb.Expression_Subquery_SetPredicate{
			PredicateOp: pb.Expression_Subquery_SetPredicate_PREDICATE_OP_EXISTS, Tuples: s.within(e.Plan, nil),
		}}
	case plan.Any:
		// Any test is TRUE IN (SELECT test ...).
		needle, value := plan.Expr(plan.True), e.Value
		if equal, ok := plan.AsCall(e.Value, plan.FuncEqual); ok && !plan.Uses(equal.Args[0]).Meets(plan.SetOf(e.Plan.Outputs()...)) {
			needle, value = equal.Args[0], equal.Args[1]
		}
		out.SubqueryType = &pb.Expression_Subquery_InPredicate_{InPredicate: &pb.Expression_Subquery_InPredicate{
			Needles: []*pb.Expression{s.expr(needle)}, Haystack: s.within(e.Plan, value),
		}}
	}
	return &pb.Expression{RexType: &pb.Expression_Subquery_{Subquery: out}}
}

// within writes a subquery's rows, with only the one value unless that is nil.
func (s *scope) within(node plan.Node, value plan.Expr) *pb.Rel {
	s.enclosing = append(s.enclosing, s.record)
	defer func() { s.enclosing = s.enclosing[:len(s.enclosing)-1] }()
	rows := s.node(node)
	if value == nil {
		return rows.rel
	}
	column, isColumn := value.(*plan.Column)
	if !isColumn || !slices.Contains(rows.columns, column) {
		item := plan.Assign("value", value)
		rows, column = s.extend(rows, []plan.Assignment{item}), item.Column
	}
	return s.emit(rows, []*plan.Column{column}).rel
}
