package rules

import (
	"slices"

	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

var outerToAntiJoin = rule{name: "outer_to_anti_join", apply: convertUnmatchedRows, needs: hasOuterJoin}

// convertUnmatchedRows recognizes a left join that is filtered for the rows
// without a partner.
//
//	Filter r.id IS NULL            Project o.*, NULL AS r.id
//	  LeftJoin o.id = r.id    =>     AntiJoin o.id = r.id
//	    Scan o                         Scan o
//	    Scan r                         Scan r
//
// The tested column must be one that no partner can have NULL.
func convertUnmatchedRows(o *optimizer) bool {
	return o.rewriteNodes(func(n plan.Node) plan.Node {
		filter, ok := n.(*plan.Filter)
		if !ok {
			return nil
		}
		join, ok := filter.Input.(*plan.Join)
		if !ok || join.Kind != plan.LeftJoin || join.AsOf != nil {
			return nil
		}
		conditions := plan.Conjuncts(filter.Condition)
		at := slices.IndexFunc(conditions, func(e plan.Expr) bool { return selectsUnmatched(e, join) })
		if at < 0 {
			return nil
		}
		padded := facts.Outputs(join.Right)
		right := plan.Clone(plan.Relation{Node: join.Right, Columns: padded})
		join.Kind, join.Right = plan.AntiJoin, right.Node
		join.Condition = plan.Substitute(join.Condition, facts.Renaming(padded, right.Columns))
		return plan.Where(withNulls(join, padded), slices.Delete(conditions, at, at+1)...)
	})
}

func selectsUnmatched(condition plan.Expr, join *plan.Join) bool {
	test, ok := plan.AsCall(condition, plan.FuncIsNull)
	if !ok {
		return false
	}
	column, ok := test.Args[0].(*plan.Column)
	return ok && facts.OutputSet(join.Right)[column] && facts.RejectsNulls(join.Condition, plan.SetOf(column))
}
