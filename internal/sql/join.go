package sql

import (
	"slices"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/names"
	"flightd/internal/plan"
)

var joinKinds = map[ast.JoinType]plan.JoinKind{
	ast.JoinInner: plan.InnerJoin, ast.JoinLeft: plan.LeftJoin, ast.JoinRight: plan.RightJoin,
	ast.JoinFull: plan.FullJoin, ast.JoinSemi: plan.SemiJoin, ast.JoinAnti: plan.AntiJoin,
}

func (s scope) join(ref *ast.JoinRef) (*source, error) {
	kind, ok := joinKinds[ref.JoinType]
	if !ok {
		return nil, fault.Unsupportedf("JOIN BY (TYPE %s)", ref.JoinType)
	}
	if ref.RefType == ast.JoinRefNearest {
		return nil, fault.Unsupportedf("JOIN ... NEAREST BY")
	}
	left, err := s.tableRef(ref.Left)
	if err != nil {
		return nil, err
	}
	left.uses = 0
	right, err := s.over(left, "a lateral join").nested().tableRef(ref.Right)
	if err != nil {
		return nil, err
	}
	join := &plan.Join{Kind: kind, Left: left.node, Right: right.node, Dependent: left.uses > 0}
	if join.Dependent && (kind == plan.RightJoin || kind == plan.FullJoin || ref.RefType == ast.JoinRefPositional || ref.RefType == ast.JoinRefAsof) {
		return nil, fault.Invalidf("the right side of a RIGHT, FULL, ASOF or POSITIONAL join cannot use the columns of its left")
	}
	terms, err := mergeColumns(ref, kind, left, right)
	if err != nil {
		return nil, err
	}
	both := left
	if kind.KeepsRight() {
		left.absorb(right)
	} else {
		both = left.with(right)
	}
	on, err := s.over(both, "a join's condition").filter(ref.Condition)
	if err != nil {
		return nil, err
	}
	join.Condition = plan.And(append(terms, on)...)
	switch ref.RefType {
	case ast.JoinRefAsof:
		left.node, err = join, splitAsOf(join, right.columns)
	case ast.JoinRefPositional:
		left.node, err = byPosition(join)
	default:
		left.node = graftUnnest(join)
	}
	return left, err
}

// mergeColumns returns the conditions of USING or NATURAL, and makes each pair of columns one.
func mergeColumns(ref *ast.JoinRef, kind plan.JoinKind, left, right *source) (terms []plan.Expr, err error) {
	shared := ref.UsingColumns
	if ref.RefType == ast.JoinRefNatural {
		shared = slices.DeleteFunc(namesOf(left.visible()), func(name string) bool {
			f, err := right.field(nil, name)
			return err == nil && (f == nil || f.hidden)
		})
		if len(shared) == 0 {
			return nil, fault.Invalidf("the sides of the NATURAL JOIN have no column in common")
		}
	}
	var b builder
	seen := map[string]bool{}
	for i, name := range shared {
		if seen[fold(name)] {
			continue
		}
		seen[fold(name)] = true
		l, err := usingField(left, "left", name)
		if err != nil {
			return nil, err
		}
		r, err := usingField(right, "right", name)
		if err != nil {
			return nil, err
		}
		comparison := plan.FuncEqual
		if ref.RefType == ast.JoinRefAsof && i == len(shared)-1 {
			comparison = plan.FuncGreaterEqual
		}
		terms = append(terms, b.kernel(comparison, l.bare, r.bare))
		switch kind {
		case plan.RightJoin:
			l.bare = r.bare
		case plan.FullJoin:
			l.bare = b.kernel(plan.FuncCoalesce, l.bare, r.bare)
		}
		r.bare = nil
	}
	return terms, b.err
}

func usingField(side *source, sideName, name string) (*field, error) {
	f, err := side.field(nil, name)
	if f == nil && err == nil {
		err = fault.Invalidf("the %s side of the join has no column %q%s", sideName, name, names.Hint(name, namesOf(side.fields)))
	}
	return f, err
}

// splitAsOf takes the one inequality of the two sides out of a join's condition.
func splitAsOf(join *plan.Join, right plan.ColumnSet) error {
	left := plan.SetOf(join.Left.Outputs()...)
	isOf := func(e plan.Expr, side, other plan.ColumnSet) bool {
		uses := plan.Uses(e)
		return uses.Meets(side) && !uses.Meets(other)
	}
	var rest, inequalities []plan.Expr
	for _, term := range plan.Conjuncts(join.Condition) {
		call, _ := term.(*plan.Call)
		switch {
		case call == nil || !slices.Contains([]string{plan.FuncLess, plan.FuncLessEqual, plan.FuncGreater, plan.FuncGreaterEqual}, call.Name):
			rest = append(rest, term)
		case isOf(call.Args[0], left, right) && isOf(call.Args[1], right, left):
			inequalities = append(inequalities, call)
		case isOf(call.Args[0], right, left) && isOf(call.Args[1], left, right):
			mirror, _ := plan.Mirror(call.Name)
			inequalities = append(inequalities, plan.Predicate(mirror, call.Args[1], call.Args[0]))
		default:
			rest = append(rest, term)
		}
	}
	if len(inequalities) != 1 {
		return fault.Invalidf("an ASOF join needs exactly one inequality between its sides, and has %d", len(inequalities))
	}
	join.AsOf, join.Condition = inequalities[0], plan.And(rest...)
	return nil
}

// byPosition pairs the n-th rows of both sides.
func byPosition(join *plan.Join) (plan.Node, error) {
	var b builder
	var left, right *plan.Column
	join.Left, left = plan.NumberRows(join.Left, "row_number")
	join.Right, right = plan.NumberRows(join.Right, "row_number")
	join.Kind, join.Condition = plan.FullJoin, plan.Predicate(plan.FuncEqual, left, right)
	return &plan.Sort{Input: join, Keys: []plan.SortKey{{Expr: b.kernel(plan.FuncCoalesce, left, right)}}}, b.err
}

// graftUnnest puts a lateral UNNEST directly on the left input, where that means the same.
func graftUnnest(join *plan.Join) plan.Node {
	unnest, ok := join.Right.(*plan.Unnest)
	if !ok || !join.Dependent || len(unnest.Input.Outputs()) > 0 || len(unnest.Input.Inputs()) > 0 {
		return join
	}
	if join.Kind != plan.InnerJoin && (join.Kind != plan.LeftJoin || !plan.IsTrue(join.Condition)) {
		return join
	}
	unnest.Input, unnest.Outer = join.Left, join.Kind == plan.LeftJoin
	return plan.Where(unnest, join.Condition)
}
