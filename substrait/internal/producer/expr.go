package producer

import (
	"slices"
	"strconv"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/internal/function/nested"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/substrait/internal/functions"
	"flightd/substrait/internal/types"
)

// record has the position of each column.
type record = map[*plan.Column]int

// scope is what the expressions of one relation can refer to.
type scope struct {
	*writer
	record record
	// lambdas has the parameters of each lambda around, the outermost first.
	lambdas []record
}

func (w *writer) scope(columns []*plan.Column) *scope {
	return &scope{writer: w, record: plan.Positions(columns)}
}

func (s *scope) exprs(exprs []plan.Expr) []*pb.Expression {
	converted := make([]*pb.Expression, len(exprs))
	for i, e := range exprs {
		converted[i] = s.expr(e)
	}
	return converted
}

func (s *scope) expr(e plan.Expr) *pb.Expression {
	switch e := e.(type) {
	case *plan.Column:
		return s.selection(e, nil)
	case *plan.Literal:
		return s.literal(e.Value)
	case *plan.Parameter:
		parameter := &pb.DynamicParameter{Type: s.types.Type(e.Type()), ParameterReference: uint32(e.Index + 1)}
		return &pb.Expression{RexType: &pb.Expression_DynamicParameter{DynamicParameter: parameter}}
	case *plan.Lambda:
		return s.lambda(e)
	case *plan.Subquery:
		return s.subquery(e)
	case *plan.Call:
		return s.call(e)
	}
	s.fail(fault.Unsupportedf("%T in Substrait", e))
	return nil
}

func (s *scope) literal(value vector.Value) *pb.Expression {
	literal := &pb.Expression{RexType: &pb.Expression_Literal_{Literal: s.types.Literal(value)}}
	if !slices.ContainsFunc(types.FieldNames(value.Type), func(name string) bool { return name != "" }) {
		return literal
	}
	return s.namedCast(functions.NamedCast, literal, value.Type)
}

// namedCast casts to a type with field names, which Substrait's own types lack.
func (s *scope) namedCast(name string, input *pb.Expression, t *vector.Type) *pb.Expression {
	var names []plan.Expr
	for _, field := range types.FieldNames(t) {
		names = append(names, plan.Constant(vector.TextValue(field)))
	}
	call := s.function(functions.Ours(name, names, t))
	f := call.GetScalarFunction()
	f.Arguments = slices.Insert(f.Arguments, 0, valueArgument(input))
	return call
}

func (s *scope) cast(input *pb.Expression, t *vector.Type, try bool) *pb.Expression {
	name, behavior := functions.NamedCast, pb.Expression_Cast_FAILURE_BEHAVIOR_THROW_EXCEPTION
	if try {
		name, behavior = functions.NamedTryCast, pb.Expression_Cast_FAILURE_BEHAVIOR_RETURN_NULL
	}
	if len(types.FieldNames(t)) > 0 {
		return s.namedCast(name, input, t)
	}
	return &pb.Expression{RexType: &pb.Expression_Cast_{Cast: &pb.Expression_Cast{Type: s.types.Type(t), Input: input, FailureBehavior: behavior}}}
}

func (s *scope) call(call *plan.Call) *pb.Expression {
	if isSegment(call) {
		return s.selection(call, nil)
	}
	args := call.Args
	switch call.Name {
	case plan.FuncCast, plan.FuncTryCast:
		return s.cast(s.expr(args[0]), call.Result, call.Name == plan.FuncTryCast)
	case plan.FuncCase:
		ifThen := &pb.Expression_IfThen{}
		for ; len(args) > 1; args = args[2:] {
			ifThen.Ifs = append(ifThen.Ifs, &pb.Expression_IfThen_IfClause{If: s.expr(args[0]), Then: s.expr(args[1])})
		}
		ifThen.Else = s.expr(args[0])
		return &pb.Expression{RexType: &pb.Expression_IfThen_{IfThen: ifThen}}
	case plan.FuncIn:
		list := &pb.Expression_SingularOrList{Value: s.expr(args[0]), Options: s.exprs(args[1:])}
		return &pb.Expression{RexType: &pb.Expression_SingularOrList_{SingularOrList: list}}
	}
	if built := s.nested(call); built != nil {
		return &pb.Expression{RexType: &pb.Expression_Nested_{Nested: built}}
	}
	if test, ok := testOf(call); ok {
		return s.function(test)
	}
	export := functions.ExportScalar(call)
	if !export.Result.Equal(call.Result) {
		return s.cast(s.function(export), call.Result, false)
	}
	return s.function(export)
}

// testOf recognizes IS TRUE, IS FALSE, their negations and IS NOT NULL.
func testOf(call *plan.Call) (functions.Export, bool) {
	prefix := "is_"
	if call.Name == plan.FuncNot {
		inner, ok := call.Args[0].(*plan.Call)
		if !ok {
			return functions.Export{}, false
		}
		if call, prefix = inner, "is_not_"; call.Name == plan.FuncIsNull {
			return functions.Standard("is_not_null", "any", call.Args[0]), true
		}
	}
	if call.Name == plan.FuncNotDistinct && (plan.Equal(call.Args[1], plan.True) || plan.Equal(call.Args[1], plan.False)) {
		return functions.Standard(prefix+strconv.FormatBool(plan.IsTrue(call.Args[1])), "bool", call.Args[0]), true
	}
	return functions.Export{}, false
}

// nested returns the standard form of a call that builds a list or a tuple, or nil.
func (s *scope) nested(call *plan.Call) *pb.Expression_Nested {
	switch {
	case len(call.Args) == 0:
	case call.Name == "list_value":
		return &pb.Expression_Nested{Nullable: true, NestedType: &pb.Expression_Nested_List_{List: &pb.Expression_Nested_List{Values: s.exprs(call.Args)}}}
	case call.Name == nested.FuncStruct && !slices.ContainsFunc(call.Result.Fields, func(f vector.Field) bool { return f.Name != "" }):
		tuple := &pb.Expression_Nested_Struct{}
		for i := 1; i < len(call.Args); i += 2 {
			tuple.Fields = append(tuple.Fields, s.expr(call.Args[i]))
		}
		return &pb.Expression_Nested{Nullable: true, NestedType: &pb.Expression_Nested_Struct_{Struct: tuple}}
	}
	return nil
}

func (s *scope) function(export functions.Export) *pb.Expression {
	return &pb.Expression{RexType: &pb.Expression_ScalarFunction_{ScalarFunction: &pb.Expression_ScalarFunction{
		FunctionReference: s.declareFunction(export.URN, export.Name), Arguments: s.arguments(export),
		Options: export.Options, OutputType: s.types.Type(export.Result),
	}}}
}

func valueArgument(value *pb.Expression) *pb.FunctionArgument {
	return &pb.FunctionArgument{ArgType: &pb.FunctionArgument_Value{Value: value}}
}

func (s *scope) arguments(export functions.Export) []*pb.FunctionArgument {
	var arguments []*pb.FunctionArgument
	for _, enum := range export.Enums {
		arguments = append(arguments, &pb.FunctionArgument{ArgType: &pb.FunctionArgument_Enum{Enum: enum}})
	}
	for _, arg := range export.Args {
		arguments = append(arguments, valueArgument(s.expr(arg)))
	}
	return arguments
}

func (s *scope) lambda(e *plan.Lambda) *pb.Expression {
	inner := *s
	inner.lambdas = append(slices.Clip(s.lambdas), plan.Positions(e.Params))
	lambda := &pb.Expression_Lambda{Parameters: s.types.Struct(types.Tuple(plan.Types(e.Params)).Fields), Body: inner.expr(e.Body)}
	return &pb.Expression{RexType: &pb.Expression_Lambda_{Lambda: lambda}}
}

var directions = map[vector.Direction]pb.SortField_SortDirection{
	{}:                                   pb.SortField_SORT_DIRECTION_ASC_NULLS_LAST,
	{NullsFirst: true}:                   pb.SortField_SORT_DIRECTION_ASC_NULLS_FIRST,
	{Descending: true}:                   pb.SortField_SORT_DIRECTION_DESC_NULLS_LAST,
	{Descending: true, NullsFirst: true}: pb.SortField_SORT_DIRECTION_DESC_NULLS_FIRST,
}

func (s *scope) sorts(keys []plan.SortKey) []*pb.SortField {
	var sorts []*pb.SortField
	for _, key := range keys {
		direction := directions[key.Direction]
		sorts = append(sorts, &pb.SortField{Expr: s.expr(key.Expr), SortKind: &pb.SortField_Direction{Direction: direction}})
	}
	return sorts
}
