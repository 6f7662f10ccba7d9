package rules

import (
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/rules/internal/facts"
)

var keyWidening = rule{name: "key_widening", apply: widenKeys, needs: hasJoin}

// widenKeys compares a column with another plus a constant in a type where the
// sum cannot overflow. It then needs no guard, and can be a hash key like any
// other; left as it is, a self-join on neighbouring rows might be quadratic.
//
//	Join a.k = b.k AND a.n = b.n + 1   =>   Join a.k = b.k AND a.n::BIGINT = b.n::BIGINT + 1
//
// It knows only sums and differences of an integer column and a constant.
func widenKeys(o *optimizer) bool {
	return o.rewriteNodes(func(n plan.Node) plan.Node {
		var condition *plan.Expr
		switch n := n.(type) {
		case *plan.Filter:
			condition = &n.Condition
		case *plan.Join:
			condition = &n.Condition
		}
		if condition == nil || !replace(condition, widenKey) {
			return nil
		}
		return n
	})
}

func widenKey(e plan.Expr) plan.Expr {
	if _, ok := plan.AsCall(e, plan.FuncAnd); ok {
		return plan.MapParts(e, widenKey)
	}
	key, ok := facts.AsEquality(e)
	if !ok || plan.IsMovable(e) || !key.Left.Type().IsInteger() || len(plan.Uses(e)) != 2 {
		return e
	}
	wide := vector.Int64
	if kind := key.Left.Type().Kind; kind == vector.KindInt64 || kind == vector.KindUint64 {
		wide = vector.DecimalOf(vector.MaxPrecision, 0)
	}
	if key.Left, key.Right = widened(key.Left, wide), widened(key.Right, wide); key.Left == nil || key.Right == nil {
		return e
	}
	return key.Expr()
}

// widened computes e in a type that is wider than its own, or returns nil.
func widened(e plan.Expr, wide *vector.Type) plan.Expr {
	if literal, ok := e.(*plan.Literal); ok && !literal.Value.Null {
		return plan.Constant(vector.DecimalValue(wide, literal.Value.Unscaled()))
	}
	if plan.IsMovable(e) {
		if cast, err := function.Cast(e, wide, false); err == nil && plan.IsMovable(cast) {
			return cast
		}
		return nil
	}
	call := e.(*plan.Call)
	if call.Name != "add" && call.Name != "subtract" || !call.Args[0].Type().IsInteger() || !plan.IsMovable(call.Args[0]) {
		return nil
	}
	if _, isConstant := call.Args[1].(*plan.Literal); !isConstant {
		return nil
	}
	value, offset := widened(call.Args[0], wide), widened(call.Args[1], wide)
	if value == nil || offset == nil {
		return nil
	}
	return &plan.Call{Name: call.Name, Args: []plan.Expr{value, offset}, Result: wide}
}
