package consumer

import (
	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/internal/function/aggregate"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func (s *scope) subquery(e *pb.Expression_Subquery) (plan.Expr, error) {
	if len(s.lambdas) > 0 {
		return nil, fault.Unsupportedf("a subquery in a lambda")
	}
	before := s.work
	subquery, negated, err := s.unnegated(e)
	if err != nil {
		return nil, err
	}
	s.unique, s.sizes[subquery] = true, s.work-before
	if negated {
		return plan.Not(subquery), nil
	}
	return subquery, nil
}

func (s *scope) unnegated(e *pb.Expression_Subquery) (_ *plan.Subquery, negated bool, _ error) {
	switch kind := e.GetSubqueryType().(type) {
	case *pb.Expression_Subquery_Scalar_:
		node, value, err := s.oneColumn(kind.Scalar.GetInput())
		return &plan.Subquery{Kind: plan.Scalar, Plan: node, Value: value}, false, err
	case *pb.Expression_Subquery_InPredicate_:
		subquery, err := s.inSubquery(kind.InPredicate)
		return subquery, false, err
	case *pb.Expression_Subquery_SetPredicate_:
		return s.setPredicate(kind.SetPredicate)
	case *pb.Expression_Subquery_SetComparison_:
		return s.setComparison(kind.SetComparison)
	}
	return nil, false, fault.Invalidf("a subquery is empty")
}

// within binds a relation that may refer to the scope's fields.
func (s *scope) within(rel *pb.Rel) (relation, error) {
	s.enclosing = append(s.enclosing, s)
	defer func() { s.enclosing = s.enclosing[:len(s.enclosing)-1] }()
	return s.rel(rel)
}

func (s *scope) oneColumn(rel *pb.Rel) (plan.Node, plan.Expr, error) {
	inner, err := s.within(rel)
	if err != nil {
		return nil, nil, err
	}
	if len(inner.fields) != 1 {
		return nil, nil, misfitf("a subquery has %d fields where one is needed", len(inner.fields))
	}
	return inner.node, inner.fields[0], nil
}

func (s *scope) inSubquery(e *pb.Expression_Subquery_InPredicate) (*plan.Subquery, error) {
	needles, err := each(e.GetNeedles(), s.expr)
	if err != nil {
		return nil, err
	}
	haystack, err := s.within(e.GetHaystack())
	if err != nil {
		return nil, err
	}
	test, err := s.rowsEqual(needles, haystack.fields)
	return &plan.Subquery{Kind: plan.Any, Plan: haystack.node, Value: test}, err
}

func (s *scope) setPredicate(e *pb.Expression_Subquery_SetPredicate) (_ *plan.Subquery, negated bool, _ error) {
	tuples, err := s.within(e.GetTuples())
	if err != nil {
		return nil, false, err
	}
	switch e.GetPredicateOp() {
	case pb.Expression_Subquery_SetPredicate_PREDICATE_OP_EXISTS:
		return &plan.Subquery{Kind: plan.Exists, Plan: tuples.node}, false, nil
	case pb.Expression_Subquery_SetPredicate_PREDICATE_OP_UNIQUE:
		repeated, err := repeatedRows(tuples.materialize())
		return &plan.Subquery{Kind: plan.Exists, Plan: repeated}, true, err
	}
	return nil, false, fault.Invalidf("a set predicate is neither EXISTS nor UNIQUE")
}

// repeatedRows returns the rows that occur twice. As in SQL's UNIQUE, a row
// with a NULL equals no other.
func repeatedRows(rows plan.Relation) (plan.Node, error) {
	count, err := aggregate.Bind("count", nil)
	if err != nil {
		return nil, err
	}
	var complete []plan.Expr
	for _, column := range rows.Columns {
		complete = append(complete, plan.Not(plan.Predicate(plan.FuncIsNull, column)))
	}
	groups := plan.Distinct(plan.Where(rows.Node, complete...), rows.Columns)
	groups.Measures = []plan.Measure{count}
	return plan.Where(groups, plan.Predicate(plan.FuncGreater, count.Column, plan.Constant(vector.IntValue(vector.Int64, 1)))), nil
}

// comparisons has each operator's kernel, and that of its opposite.
var comparisons = map[pb.Expression_Subquery_SetComparison_ComparisonOp][2]string{
	pb.Expression_Subquery_SetComparison_COMPARISON_OP_EQ: {plan.FuncEqual, plan.FuncNotEqual},
	pb.Expression_Subquery_SetComparison_COMPARISON_OP_NE: {plan.FuncNotEqual, plan.FuncEqual},
	pb.Expression_Subquery_SetComparison_COMPARISON_OP_LT: {plan.FuncLess, plan.FuncGreaterEqual},
	pb.Expression_Subquery_SetComparison_COMPARISON_OP_GT: {plan.FuncGreater, plan.FuncLessEqual},
	pb.Expression_Subquery_SetComparison_COMPARISON_OP_LE: {plan.FuncLessEqual, plan.FuncGreater},
	pb.Expression_Subquery_SetComparison_COMPARISON_OP_GE: {plan.FuncGreaterEqual, plan.FuncLess},
}

func (s *scope) setComparison(e *pb.Expression_Subquery_SetComparison) (_ *plan.Subquery, negated bool, _ error) {
	kernels, known := comparisons[e.GetComparisonOp()]
	all := e.GetReductionOp() == pb.Expression_Subquery_SetComparison_REDUCTION_OP_ALL
	if !known || !all && e.GetReductionOp() != pb.Expression_Subquery_SetComparison_REDUCTION_OP_ANY {
		return nil, false, fault.Invalidf("a set comparison lacks its comparison or its reduction")
	}
	left, err := s.expr(e.GetLeft())
	if err != nil {
		return nil, false, err
	}
	node, right, err := s.oneColumn(e.GetRight())
	if err != nil {
		return nil, false, err
	}
	kernel := kernels[0]
	if all {
		kernel = kernels[1]
	}
	test, err := s.compare(kernel, left, right)
	return &plan.Subquery{Kind: plan.Any, Plan: node, Value: test}, all, err
}
