package consumer

import (
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/substrait/internal/functions"
	"flightd/substrait/internal/types"
	"flightd/substrait/internal/versionspb"
	"flightd/substrait/internal/wire"
)

// expr binds an expression or a part of one.
func (s *scope) expr(expression *pb.Expression) (plan.Expr, error) {
	e, err := s.unmeasured(expression)
	if err != nil {
		return nil, err
	}
	return s.measured(e)
}

func (s *scope) unmeasured(expression *pb.Expression) (plan.Expr, error) {
	switch e := expression.GetRexType().(type) {
	case *pb.Expression_Literal_:
		return s.literal(e.Literal)
	case *pb.Expression_Selection:
		return s.selection(e.Selection)
	case *pb.Expression_ScalarFunction_:
		return s.scalarCall(e.ScalarFunction)
	case *pb.Expression_WindowFunction_:
		return s.windowCall(e.WindowFunction)
	case *pb.Expression_IfThen_:
		return s.ifThen(e.IfThen)
	case *pb.Expression_SwitchExpression_:
		return s.switchOn(e.SwitchExpression)
	case *pb.Expression_SingularOrList_:
		return s.inList(e.SingularOrList)
	case *pb.Expression_MultiOrList_:
		return s.inRecords(e.MultiOrList)
	case *pb.Expression_Cast_:
		return s.cast(e.Cast)
	case *pb.Expression_Subquery_:
		return s.subquery(e.Subquery)
	case *pb.Expression_Nested_:
		return s.nested(e.Nested)
	case *pb.Expression_DynamicParameter:
		return s.parameter(e.DynamicParameter)
	case *pb.Expression_LambdaInvocation_:
		return s.invoke(e.LambdaInvocation)
	case nil:
		return s.contextVariable(expression)
	}
	return nil, fault.Invalidf("a lambda or an enum stands outside a function's arguments")
}

func (b *binder) literal(literal *pb.Expression_Literal) (plan.Expr, error) {
	value, err := b.types.Literal(literal)
	return plan.Constant(value), err
}

func (s *scope) ifThen(e *pb.Expression_IfThen) (plan.Expr, error) {
	var args []plan.Expr
	for _, clause := range e.GetIfs() {
		pair, err := each([]*pb.Expression{clause.GetIf(), clause.GetThen()}, s.expr)
		if err != nil {
			return nil, err
		}
		if pair[0], err = asCondition(pair[0]); err != nil {
			return nil, err
		}
		args = append(args, pair...)
	}
	return s.orElse(args, e.GetElse())
}

func (s *scope) switchOn(e *pb.Expression_SwitchExpression) (plan.Expr, error) {
	match, err := s.expr(e.GetMatch())
	if err != nil {
		return nil, err
	}
	var args []plan.Expr
	for _, clause := range e.GetIfs() {
		when, err := s.literal(clause.GetIf())
		if err == nil {
			when, err = s.compare(plan.FuncEqual, match, when)
		}
		if err != nil {
			return nil, err
		}
		then, err := s.expr(clause.GetThen())
		if err != nil {
			return nil, err
		}
		args = append(args, when, then)
	}
	return s.orElse(args, e.GetElse())
}

// orElse ends a CASE.
func (s *scope) orElse(clauses []plan.Expr, otherwise *pb.Expression) (last plan.Expr, err error) {
	if last = untypedNull; otherwise != nil {
		last, err = s.expr(otherwise)
	}
	if err != nil || len(clauses) == 0 {
		return last, err
	}
	return function.Bind(plan.FuncCase, append(clauses, last)...)
}

// compare calls a kernel whose answer depends only on how its arguments compare.
func (b *binder) compare(kernel string, args ...plan.Expr) (plan.Expr, error) {
	return function.Bind(kernel, b.comparands(args)...)
}

func (s *scope) inList(e *pb.Expression_SingularOrList) (plan.Expr, error) {
	args, err := each(append([]*pb.Expression{e.GetValue()}, e.GetOptions()...), s.expr)
	if err != nil || len(args) == 1 {
		return plan.False, err
	}
	return s.compare(plan.FuncIn, args...)
}

func (s *scope) inRecords(e *pb.Expression_MultiOrList) (plan.Expr, error) {
	values, err := each(e.GetValue(), s.expr)
	if err != nil {
		return nil, err
	}
	matches, err := each(e.GetOptions(), func(record *pb.Expression_MultiOrList_Record) (plan.Expr, error) {
		fields, err := each(record.GetFields(), s.expr)
		if err != nil {
			return nil, err
		}
		return s.rowsEqual(values, fields)
	})
	return functions.Or(matches...), err
}

// rowsEqual compares field by field, with SQL's rules for NULL.
func (b *binder) rowsEqual(left, right []plan.Expr) (plan.Expr, error) {
	if len(left) != len(right) {
		return nil, misfitf("%d values are compared with %d", len(left), len(right))
	}
	equalities := make([]plan.Expr, len(left))
	for i := range left {
		var err error
		if equalities[i], err = b.compare(plan.FuncEqual, left[i], right[i]); err != nil {
			return nil, err
		}
	}
	return plan.And(equalities...), nil
}

func (s *scope) cast(e *pb.Expression_Cast) (plan.Expr, error) {
	input, err := s.expr(e.GetInput())
	if err != nil {
		return nil, err
	}
	target, err := s.types.Type(e.GetType())
	if err != nil {
		return nil, err
	}
	if stored := s.sameValue(input); stored.Type().Equal(target) {
		return stored, nil
	}
	return functions.Cast(input, target, e.GetFailureBehavior() == pb.Expression_Cast_FAILURE_BEHAVIOR_RETURN_NULL)
}

func (s *scope) nested(e *pb.Expression_Nested) (plan.Expr, error) {
	switch nested := e.GetNestedType().(type) {
	case *pb.Expression_Nested_Struct_:
		fields, err := each(nested.Struct.GetFields(), s.expr)
		if err != nil {
			return nil, err
		}
		return function.StructOf(make([]string, len(fields)), fields)
	case *pb.Expression_Nested_List_:
		elements, err := each(nested.List.GetValues(), s.expr)
		if err != nil {
			return nil, err
		}
		return functions.ListOf(elements...)
	case *pb.Expression_Nested_Map_:
		var keys, values []plan.Expr
		for _, entry := range nested.Map.GetKeyValues() {
			pair, err := each([]*pb.Expression{entry.GetKey(), entry.GetValue()}, s.expr)
			if err != nil {
				return nil, err
			}
			keys, values = append(keys, pair[0]), append(values, pair[1])
		}
		return functions.MapOf(keys, values)
	}
	return nil, fault.Invalidf("a nested expression is empty")
}

// lambda binds a function's argument. The arguments before it lend their field
// names to its parameters.
func (s *scope) lambda(e *pb.Expression_Lambda, before []plan.Expr) (plan.Expr, error) {
	declared, err := s.types.Types(e.GetParameters().GetTypes()...)
	if err != nil {
		return nil, err
	}
	var offered []*vector.Type
	for _, arg := range before {
		for _, part := range arg.Type().Fields {
			offered = append(offered, part.Type)
		}
	}
	lambda := &plan.Lambda{}
	for _, t := range declared {
		if i := slices.IndexFunc(offered, func(named *vector.Type) bool { return types.Alike(named, t) }); i >= 0 {
			t = offered[i]
		}
		lambda.Params = append(lambda.Params, plan.NewColumn("x", t))
	}
	lambda.Body, err = s.body(e, plan.AsExprs(lambda.Params))
	return lambda, err
}

// invoke puts a lambda's arguments in the places of its parameters.
func (s *scope) invoke(e *pb.Expression_LambdaInvocation) (plan.Expr, error) {
	args, err := each(e.GetArguments().GetFields(), s.expr)
	if err != nil {
		return nil, err
	}
	declared, err := s.types.Types(e.GetLambda().GetParameters().GetTypes()...)
	if err != nil {
		return nil, err
	}
	if len(args) != len(declared) {
		return nil, fault.Invalidf("a lambda with %d parameters is given %d arguments", len(declared), len(args))
	}
	for i, t := range declared {
		if args[i], err = functions.Cast(args[i], t, false); err != nil {
			return nil, err
		}
	}
	return s.body(e.GetLambda(), args)
}

func (s *scope) body(e *pb.Expression_Lambda, parameters []plan.Expr) (plan.Expr, error) {
	inner := *s
	inner.lambdas, inner.windows = append(s.lambdas, parameters), nil //nolint:gocritic // siblings are bound one after another
	return inner.expr(e.GetBody())
}

func (b *binder) contextVariable(expression *pb.Expression) (plan.Expr, error) {
	extras, err := wire.Extras[versionspb.Expression](expression)
	if err != nil {
		return nil, err
	}
	variable := extras.GetExecutionContextVariable()
	if variable.GetExecutionContextVariableType() == nil {
		return nil, fault.Invalidf("an expression is missing")
	}
	if b.perRecord {
		return nil, fault.Unsupportedf("execution context variables that are evaluated per record")
	}
	if variable.GetCurrentTimezone() != nil {
		return plan.Constant(vector.TextValue(b.Env.Location().String())), nil
	}
	t := vector.Date
	if timestamp := variable.GetCurrentTimestamp(); timestamp != nil {
		unit, err := types.UnitOf(timestamp.GetPrecision())
		if err != nil {
			return nil, err
		}
		t = vector.TimestampOf(unit, true)
	}
	now, err := function.BindSQL("now")
	if err != nil {
		return nil, err
	}
	return function.Cast(now, t, false)
}
