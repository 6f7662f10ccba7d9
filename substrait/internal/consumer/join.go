package consumer

import (
	"fmt"
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/proto"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/substrait/internal/flightdpb"
	"flightd/substrait/internal/functions"
	"flightd/substrait/internal/wire"
)

// binary is a relation with two inputs.
type binary interface {
	operator
	GetLeft() *pb.Rel
	GetRight() *pb.Rel
}

// joinSpec is what the logical and physical joins have between them.
type joinSpec struct {
	kind             pb.JoinRel_JoinType
	keys             []*pb.ComparisonJoinKey
	condition, after *pb.Expression // either may be nil
	lateral, asOf    bool
}

var joinKinds = map[pb.JoinRel_JoinType]struct {
	kind    plan.JoinKind
	swapped bool
}{
	pb.JoinRel_JOIN_TYPE_INNER:        {plan.InnerJoin, false},
	pb.JoinRel_JOIN_TYPE_OUTER:        {plan.FullJoin, false},
	pb.JoinRel_JOIN_TYPE_LEFT:         {plan.LeftJoin, false},
	pb.JoinRel_JOIN_TYPE_RIGHT:        {plan.RightJoin, false},
	pb.JoinRel_JOIN_TYPE_LEFT_SEMI:    {plan.SemiJoin, false},
	pb.JoinRel_JOIN_TYPE_RIGHT_SEMI:   {plan.SemiJoin, true},
	pb.JoinRel_JOIN_TYPE_LEFT_ANTI:    {plan.AntiJoin, false},
	pb.JoinRel_JOIN_TYPE_RIGHT_ANTI:   {plan.AntiJoin, true},
	pb.JoinRel_JOIN_TYPE_LEFT_SINGLE:  {plan.SingleJoin, false},
	pb.JoinRel_JOIN_TYPE_RIGHT_SINGLE: {plan.SingleJoin, true},
	pb.JoinRel_JOIN_TYPE_LEFT_MARK:    {plan.MarkJoin, false},
	pb.JoinRel_JOIN_TYPE_RIGHT_MARK:   {plan.MarkJoin, true},
}

// logicalKind goes by name, since the physical joins number their kinds otherwise.
func logicalKind(physical fmt.Stringer) pb.JoinRel_JoinType {
	return pb.JoinRel_JoinType(pb.JoinRel_JoinType_value[physical.String()])
}

func (b *binder) logicalJoin(op *pb.JoinRel) (relation, error) {
	asOf, err := ourEnhancement(op.GetAdvancedExtension(), &flightdpb.AsOfJoin{})
	if err != nil {
		return relation{}, err
	}
	return b.join(op, joinSpec{kind: op.GetType(), condition: op.GetExpression(), after: op.GetPostJoinFilter(), asOf: asOf})
}

// keyed is a hash join or a merge join.
type keyed interface {
	binary
	GetKeys() []*pb.ComparisonJoinKey
	GetLeftKeys() []*pb.Expression_FieldReference
	GetRightKeys() []*pb.Expression_FieldReference
	GetPostJoinFilter() *pb.Expression
}

func keyedJoin[T any, Extras interface {
	*T
	proto.Message
	GetResidualExpression() *pb.Expression
}](b *binder, op keyed, kind fmt.Stringer) (relation, error) {
	extras, err := wire.Extras[T, Extras](op)
	if err != nil {
		return relation{}, err
	}
	spec := joinSpec{kind: logicalKind(kind), keys: op.GetKeys(), condition: extras.GetResidualExpression(), after: op.GetPostJoinFilter()}
	left, right := op.GetLeftKeys(), op.GetRightKeys()
	if len(left) != len(right) {
		return relation{}, fault.Invalidf("a join has %d left keys and %d right keys", len(left), len(right))
	}
	if len(spec.keys) == 0 {
		equal := &pb.ComparisonJoinKey_ComparisonType{InnerType: &pb.ComparisonJoinKey_ComparisonType_Simple{Simple: pb.ComparisonJoinKey_SIMPLE_COMPARISON_TYPE_EQ}}
		for i := range left {
			spec.keys = append(spec.keys, &pb.ComparisonJoinKey{Left: left[i], Right: right[i], Comparison: equal})
		}
	}
	return b.join(op, spec)
}

func (b *binder) join(op binary, spec joinSpec) (relation, error) {
	how, known := joinKinds[spec.kind]
	if !known || spec.lateral && (how.swapped || how.kind == plan.RightJoin || how.kind == plan.FullJoin) {
		return relation{}, fault.Invalidf("this join cannot be of type %s", spec.kind)
	}
	left, right, err := b.joinInputs(op, spec.lateral)
	if err != nil {
		return relation{}, err
	}
	if err := b.spend(len(left.fields) + len(right.fields)); err != nil {
		return relation{}, err
	}
	condition, err := b.joinCondition(op, spec, left, right)
	if err != nil {
		return relation{}, err
	}
	fields := slices.Concat(left.fields, right.fields)
	if how.swapped {
		left, right = right, left
	}
	join := &plan.Join{Kind: how.kind, Left: left.node, Right: right.node, Condition: condition, Dependent: spec.lateral}
	if !how.kind.KeepsRight() {
		fields = left.fields
		splitTest(join)
	}
	if how.kind == plan.MarkJoin {
		join.Mark = plan.NewColumn("mark", vector.Bool)
		fields = append(slices.Clip(fields), join.Mark)
	}
	if spec.asOf {
		if err := splitAsOf(join); err != nil {
			return relation{}, err
		}
	}
	result := relation{node: join, fields: fields}
	if spec.after == nil {
		return result, nil
	}
	after, err := b.scopeOf(op, result).condition(spec.after)
	if err != nil {
		return relation{}, err
	}
	result.node = plan.Where(join, after)
	return result, nil
}

func (b *binder) joinInputs(op binary, lateral bool) (left, right relation, err error) {
	if left, err = b.rel(op.GetLeft()); err != nil {
		return left, right, err
	}
	if !lateral {
		right, err = b.rel(op.GetRight())
		return left, right, err
	}
	s := b.scopeOf(op, left)
	s.lateral = true
	right, err = s.within(op.GetRight())
	return left, right, err
}

func (b *binder) joinCondition(op binary, spec joinSpec, left, right relation) (plan.Expr, error) {
	terms, err := each(spec.keys, func(key *pb.ComparisonJoinKey) (plan.Expr, error) {
		leftKey, err := b.scopeOf(op, left).selection(key.GetLeft())
		if err != nil {
			return nil, err
		}
		rightKey, err := b.scopeOf(op, right).selection(key.GetRight())
		if err != nil {
			return nil, err
		}
		return b.keysMatch(key.GetComparison(), leftKey, rightKey)
	})
	if err != nil || spec.condition == nil {
		return plan.And(terms...), err
	}
	rest, err := b.scopeOf(op, left, right).condition(spec.condition)
	return plan.And(append(terms, rest)...), err
}

func (b *binder) keysMatch(comparison *pb.ComparisonJoinKey_ComparisonType, left, right plan.Expr) (plan.Expr, error) {
	if custom, ok := comparison.GetInnerType().(*pb.ComparisonJoinKey_ComparisonType_CustomFunctionReference); ok {
		call, err := b.callOf(custom.CustomFunctionReference)
		if err != nil {
			return nil, err
		}
		call.Args = []plan.Expr{left, right}
		match, err := functions.Scalar(call)
		if err != nil {
			return nil, err
		}
		return asCondition(match)
	}
	switch comparison.GetSimple() {
	case pb.ComparisonJoinKey_SIMPLE_COMPARISON_TYPE_EQ:
		return b.compare(plan.FuncEqual, left, right)
	case pb.ComparisonJoinKey_SIMPLE_COMPARISON_TYPE_IS_NOT_DISTINCT_FROM:
		return b.compare(plan.FuncNotDistinct, left, right)
	case pb.ComparisonJoinKey_SIMPLE_COMPARISON_TYPE_MIGHT_EQUAL:
		equal, err := b.compare(plan.FuncEqual, left, right)
		if err != nil {
			return nil, err
		}
		return plan.Not(plan.Predicate(plan.FuncNotDistinct, equal, plan.False)), nil
	}
	return nil, fault.Invalidf("a join key has no comparison")
}

// splitTest finds the terms of a condition whose NULL matters. In a mark join
// those are all that can be NULL. In an anti join, "x IS NOT FALSE" is NOT IN.
func splitTest(join *plan.Join) {
	var pairs, tests []plan.Expr
	for _, term := range plan.Conjuncts(join.Condition) {
		sure, isTrue := isExactly(term, plan.True)
		unsure, isNotFalse := isExactly(plan.Not(term), plan.False)
		_, neverNull := plan.AsCall(term, plan.FuncNotDistinct)
		switch {
		case isTrue:
			pairs = append(pairs, sure)
		case join.Kind == plan.AntiJoin && isNotFalse:
			tests = append(tests, unsure)
		case join.Kind == plan.MarkJoin && !neverNull:
			tests = append(tests, term)
		default:
			pairs = append(pairs, term)
		}
	}
	if join.Condition = plan.And(pairs...); len(tests) > 0 {
		join.Test = plan.And(tests...)
	}
}

// isExactly returns x, if e is "x IS TRUE" or "x IS FALSE".
func isExactly(e plan.Expr, truth *plan.Literal) (plan.Expr, bool) {
	if call, ok := plan.AsCall(e, plan.FuncNotDistinct); ok && plan.Equal(call.Args[1], truth) {
		return call.Args[0], true
	}
	return nil, false
}

// splitAsOf takes the last term of the condition as the inequality.
func splitAsOf(join *plan.Join) error {
	terms := plan.Conjuncts(join.Condition)
	if len(terms) > 0 {
		last, isCall := terms[len(terms)-1].(*plan.Call)
		if isCall && slices.Contains([]string{plan.FuncLess, plan.FuncLessEqual, plan.FuncGreater, plan.FuncGreaterEqual}, last.Name) &&
			!plan.Uses(last.Args[0]).Meets(plan.SetOf(join.Right.Outputs()...)) && !plan.Uses(last.Args[1]).Meets(plan.SetOf(join.Left.Outputs()...)) {
			join.Condition, join.AsOf = plan.And(terms[:len(terms)-1]...), last
			return nil
		}
	}
	return fault.Invalidf("an as-of join's expression must end in an inequality of a left and a right value")
}
