package sql

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/sql/syntax"
	"flightd/internal/sql/typename"
	"flightd/internal/vector"
)

// expr binds an expression. An error names the innermost part that is at fault.
func (s scope) expr(e ast.Expr) (plan.Expr, error) {
	before := s.parts
	defer s.leave()
	if err := s.enter(); err != nil {
		return nil, err
	}
	bound, err := s.dispatch(e)
	if err != nil {
		return nil, s.blame(e, err)
	}
	if s.shapes.TypeSize(bound.Type()) > maxTypeSize {
		return nil, fault.Errorf(fault.Exhausted, "a value's type has more than %d parts", maxTypeSize)
	}
	// A formula such as NULLIF repeats its arguments, and later stages visit each copy.
	return bound, s.spend(max(0, s.shapes.Size(bound)-(s.parts-before)))
}

func (s scope) exprs(list []ast.Expr) ([]plan.Expr, error) { return mapEach(list, s.expr) }

// blame adds an expression and its place to an error.
func (s scope) blame(e ast.Expr, err error) error {
	if _, placed := errors.AsType[placedError](err); placed || e.Pos() < 0 || fault.KindOf(err) == fault.Exhausted || s.ctx.Err() != nil {
		return err
	}
	if _, isName := e.(*ast.ColumnRefExpression); !isName {
		err = fmt.Errorf("in %s: %w", syntax.Shorten(syntax.Text(e)), err)
	}
	return s.at(e, err)
}

func (s scope) dispatch(e ast.Expr) (plan.Expr, error) {
	switch e := e.(type) {
	case *ast.ColumnRefExpression:
		return s.column(e.ColumnNames)
	case *ast.PositionalReferenceExpression:
		return s.positional(e)
	case *ast.ConstantExpression:
		return literal(e)
	case *ast.ParameterExpression:
		return s.parameters[e.Number-1], nil
	case *ast.CastExpression:
		return s.cast(e)
	case *ast.ComparisonExpression:
		return s.comparison(e)
	case *ast.BetweenExpression:
		return s.between(e)
	case *ast.ConjunctionExpression:
		return s.conjunction(e)
	case *ast.CaseExpression:
		return s.caseWhen(e)
	case *ast.OperatorExpression:
		return s.operator(e)
	case *ast.FunctionExpression:
		return s.call(e)
	case *ast.WindowExpression:
		return s.window(e)
	case *ast.SubqueryExpression:
		return s.subquery(e)
	case *ast.StarExpression:
		return s.starValue(e)
	case *ast.LambdaExpression:
		return s.jsonArrow(e)
	case *ast.CollateExpression:
		if name := fold(e.Collation); name == "binary" || name == "c" || name == "posix" {
			return s.expr(e.Child)
		}
		return nil, fault.Unsupportedf("COLLATE %s here; only NOCASE is known, in comparisons and ORDER BY", e.Collation)
	}
	return nil, fault.Invalidf("DEFAULT has no meaning in a query")
}

// typed binds an expression and casts it.
func (s scope) typed(e ast.Expr, t *vector.Type) (plan.Expr, error) {
	bound, err := s.expr(e)
	if err != nil {
		return nil, err
	}
	if bound, err = function.Cast(bound, t, false); err != nil {
		return nil, s.blame(e, err)
	}
	return bound, nil
}

func (s scope) condition(e ast.Expr) (plan.Expr, error) { return s.typed(e, vector.Bool) }

// constant computes an expression without columns, cast to t unless t is nil.
// It is not known while a parameter in it has no value.
func (s scope) constant(clauseName string, e ast.Expr, t *vector.Type) (value vector.Value, known bool, err error) {
	alone := scope{binder: s.binder, ctes: s.ctes, clause: clause{name: clauseName}}
	bound, err := alone.expr(e)
	if err == nil && t != nil {
		bound, err = function.Cast(bound, t, false)
	}
	switch {
	case err != nil:
		return value, false, s.blame(e, err)
	case plan.Contains(bound, isParameter):
		return vector.NullValue(bound.Type()), false, nil
	case !plan.IsConstant(bound):
		return value, false, s.blame(e, fault.Invalidf("%s takes a constant", clauseName))
	}
	value, err = function.Constant(bound, s.options.Env)
	return value, err == nil, s.at(e, err)
}

func (s scope) cast(e *ast.CastExpression) (plan.Expr, error) {
	target := e.CastType
	if target == nil {
		target = &ast.TypeExpression{TypeName: e.ResolvedType}
	}
	t, err := typename.Resolve(target)
	if err != nil {
		return nil, err
	}
	value, err := s.expr(e.Child)
	if err != nil {
		return nil, err
	}
	return function.Cast(firm(value, t), t, e.TryCast)
}

// firm keeps a literal that is cast to its own type from adapting to its context.
func firm(e plan.Expr, t *vector.Type) plan.Expr {
	if literal, ok := e.(*plan.Literal); ok && literal.Loose && literal.Type().Equal(t) {
		return plan.Constant(literal.Value)
	}
	return e
}

func (s scope) conjunction(e *ast.ConjunctionExpression) (plan.Expr, error) {
	terms, err := mapEach(e.Operands, s.condition)
	if e.Type == ast.ConjunctionAnd {
		return plan.Predicate(plan.FuncAnd, terms...), err
	}
	return or(terms), err
}

func or(terms []plan.Expr) plan.Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	return plan.Predicate(plan.FuncOr, terms...)
}

func (s scope) caseWhen(e *ast.CaseExpression) (plan.Expr, error) {
	var b builder
	var args []plan.Expr
	for i := 0; i < len(e.CaseChecks) && b.err == nil; i++ {
		args = append(args, b.keep(s.condition(e.CaseChecks[i].When)), b.keep(s.expr(e.CaseChecks[i].Then)))
	}
	return b.done(b.kernel(plan.FuncCase, append(args, b.keep(s.expr(e.ElseExpr)))...))
}

func (s scope) operator(e *ast.OperatorExpression) (plan.Expr, error) {
	switch e.Type {
	case ast.OperatorNot:
		condition, err := s.condition(e.Operands[0])
		return plan.Predicate(plan.FuncNot, condition), err
	case ast.GroupingFunction:
		return s.grouping(e.Operands)
	case ast.ArraySlice:
		return s.slice(e.Operands)
	case ast.OperatorUnpack:
		return nil, fault.Invalidf("*COLUMNS and UNPACK stand only among a function's arguments")
	}
	args, _, err := s.unpacked(e.Operands)
	if err != nil {
		return nil, err
	}
	switch e.Type {
	case ast.OperatorIsNull:
		return isNull(args[0]), nil
	case ast.OperatorIsNotNull:
		return plan.Not(isNull(args[0])), nil
	case ast.OperatorCoalesce:
		return function.Bind(plan.FuncCoalesce, args...)
	case ast.CompareIn:
		return function.Bind(plan.FuncIn, args...)
	case ast.OperatorTry:
		return function.BindSQL("try", args...)
	case ast.ArrayConstructor:
		return function.BindSQL("list_value", args...)
	case ast.StructExtract:
		return s.members(args[0], []string{args[1].(*plan.Literal).Value.Bytes})
	case ast.ArrayExtract:
		return subscript(args[0], args[1])
	}
	return nil, fault.Unsupportedf("the operator %s", e.Type)
}

func subscript(value, index plan.Expr) (plan.Expr, error) {
	switch t := value.Type(); {
	case t.Kind == vector.KindMap:
		return function.BindSQL("map_extract_value", value, index)
	case t.Kind == vector.KindStruct:
		return function.BindSQL("struct_extract", value, index)
	case t.IsJSON:
		return function.BindSQL("json_extract", value, index)
	}
	var b builder
	if plan.IsUntyped(index) {
		index = b.cast(index, vector.Int64)
	}
	return b.done(b.call("array_extract", value, index))
}

// slice binds value[begin:end:step].
func (s scope) slice(operands []ast.Expr) (plan.Expr, error) {
	var b builder
	args := make([]plan.Expr, len(operands))
	for i, operand := range operands {
		if i == 0 || !syntax.IsOmitted(operand) {
			args[i] = b.keep(s.expr(operand))
		}
	}
	if len(args) == 4 && args[3] == nil {
		args = args[:3]
	}
	for i, end := range []int64{1, -1} {
		if args[1+i] != nil {
			continue
		}
		args[1+i] = bigint(end)
		if len(args) == 4 {
			args[1+i] = b.kernel(plan.FuncCase, b.kernel(plan.FuncLess, args[3], bigint(0)), bigint(-end), bigint(end))
		}
	}
	return b.done(b.call("array_slice", args...))
}

// jsonArrow binds document -> path, which parses as a lambda.
func (s scope) jsonArrow(e *ast.LambdaExpression) (plan.Expr, error) {
	if e.SyntaxType == ast.LambdaKeyword {
		return nil, fault.Invalidf("a lambda stands only as an argument of a function such as list_transform")
	}
	return s.expr(syntax.ApplyArrow(e.LHS, e.Expr))
}

// withoutCase returns the operand of COLLATE NOCASE.
func withoutCase(e ast.Expr) (ast.Expr, bool) {
	if collate, ok := e.(*ast.CollateExpression); ok && strings.EqualFold(collate.Collation, "nocase") {
		return collate.Child, true
	}
	return e, false
}
