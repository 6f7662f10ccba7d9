package rules

import (
	"slices"

	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

var projectionMerging = rule{name: "projection_merging", apply: mergeProjections}

// mergeProjections removes projections that only rename or select columns, so
// that the joins around them see each other, and merges those that are stacked.
//
//	Project y + 1                Project a * 2 + 1
//	  Project x * 2 AS y    =>     Scan t
//	    Project a AS x
//	      Scan t
//
// It never has a value computed twice, and never moves a volatile one.
func mergeProjections(o *optimizer) bool {
	aliases := aliases{}
	changed := o.rewriteNodes(func(n plan.Node) plan.Node {
		facts.Rename(n, aliases)
		switch n := n.(type) {
		case *plan.Aggregate:
			if n.Sets == nil {
				n.Keys = aliases.absorb(n.Keys)
			}
		case *plan.Project:
			n.Items = aliases.absorb(n.Items)
			if !slices.ContainsFunc(n.Items, func(item plan.Assignment) bool { return !facts.PassesThrough(item) }) {
				return n.Input
			}
			if lower, ok := n.Input.(*plan.Project); ok && mergeInto(n, lower) {
				return n
			}
		}
		return nil
	})
	o.query.Columns = facts.RenameList(o.query.Columns, aliases)
	return changed || len(aliases) > 0
}

// aliases maps each column that was another's new name to that column.
type aliases map[*plan.Column]plan.Expr

// absorb has the items that rename a column pass it through instead, once.
func (a aliases) absorb(items []plan.Assignment) []plan.Assignment {
	passed := make(plan.ColumnSet, len(items))
	kept := items[:0]
	for _, item := range items {
		if original, ok := item.Expr.(*plan.Column); ok {
			if original != item.Column {
				a[item.Column], item.Column = original, original
			}
			if passed[original] {
				continue
			}
			passed[original] = true
		}
		kept = append(kept, item)
	}
	return kept
}

// mergeInto has upper do lower's work.
func mergeInto(upper, lower *plan.Project) bool {
	uses := map[*plan.Column]int{}
	for _, item := range upper.Items {
		countEvaluations(item.Expr, 1, uses)
	}
	for _, item := range lower.Items {
		_, _, isPath := plan.PathOf(item.Expr)
		_, isLiteral := item.Expr.(*plan.Literal)
		if uses[item.Column] > 1 && !isPath && !isLiteral || uses[item.Column] > 0 && plan.IsVolatile(item.Expr) {
			return false
		}
	}
	definitions := facts.Definitions(lower.Items)
	for i, item := range upper.Items {
		upper.Items[i].Expr = plan.Substitute(item.Expr, definitions)
	}
	upper.Input = lower.Input
	return true
}

// countEvaluations counts the uses of each column. One in a lambda counts as
// many, and so does one in TRY, which would hide the definition's errors.
func countEvaluations(e plan.Expr, weight int, uses map[*plan.Column]int) {
	switch e := e.(type) {
	case *plan.Column:
		uses[e] += weight
	case *plan.Lambda:
		countEvaluations(e.Body, 2, uses)
	case *plan.Call:
		if e.Name == facts.FuncTry {
			weight = 2
		}
		for _, arg := range e.Args {
			countEvaluations(arg, weight, uses)
		}
	}
}
