package simplify

import (
	"slices"

	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

// Factor rewrites each (a AND b) OR (a AND c) in e as a AND (b OR c).
func Factor(e plan.Expr) plan.Expr {
	return plan.Transform(e, func(part plan.Expr) plan.Expr {
		if or, ok := plan.AsCall(part, plan.FuncOr); ok {
			return factor(or)
		}
		return part
	})
}

func factor(or *plan.Call) plan.Expr {
	var numbers facts.Numbering
	branches := map[int]int{} // in how many of the first branches a conjunct occurs
	for i, branch := range or.Args {
		for _, e := range plan.Conjuncts(branch) {
			if number := numbers.Of(e); branches[number] == i {
				branches[number]++
			}
		}
	}
	isCommon := func(e plan.Expr) bool { return branches[numbers.Of(e)] == len(or.Args) && plan.IsMovable(e) }
	common := slices.DeleteFunc(plan.Conjuncts(or.Args[0]), func(e plan.Expr) bool { return !isCommon(e) })
	if len(common) == 0 {
		return or
	}
	rest := make([]plan.Expr, len(or.Args))
	for i, branch := range or.Args {
		rest[i] = plan.And(slices.DeleteFunc(plan.Conjuncts(branch), isCommon)...)
	}
	return plan.And(append(common, connective(plan.Predicate(plan.FuncOr, rest...)))...)
}

// Implied returns a condition that holds wherever e does, made of those of its
// parts that keep accepts. It is TRUE if there is nothing to say.
func Implied(e plan.Expr, keep func(plan.Expr) bool) plan.Expr {
	if keep(e) {
		return e
	}
	call, ok := e.(*plan.Call)
	if !ok || call.Name != plan.FuncAnd && call.Name != plan.FuncOr {
		return plan.True
	}
	return step(plan.MapParts(call, func(part plan.Expr) plan.Expr { return Implied(part, keep) }))
}

// AnyOf joins conditions by OR, with what they share taken out.
func AnyOf(conditions []plan.Expr) plan.Expr {
	return Factor(connective(plan.Predicate(plan.FuncOr, conditions...)))
}
