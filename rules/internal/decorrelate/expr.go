package decorrelate

import (
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func isNot(e plan.Expr, value *plan.Literal) plan.Expr {
	return plan.Not(plan.Predicate(plan.FuncNotDistinct, e, value))
}

func isNull(e plan.Expr) plan.Expr { return plan.Predicate(plan.FuncIsNull, e) }

// when is CASE WHEN condition THEN value ELSE otherwise END.
func when(condition, value, otherwise plan.Expr) plan.Expr {
	return &plan.Call{Name: plan.FuncCase, Args: []plan.Expr{condition, value, otherwise}, Result: value.Type()}
}

func null(t *vector.Type) plan.Expr { return plan.Constant(vector.NullValue(t)) }

func coalesce(value, otherwise plan.Expr) plan.Expr {
	return &plan.Call{Name: plan.FuncCoalesce, Args: []plan.Expr{value, otherwise}, Result: value.Type()}
}
