package rules

import (
	"math"
	"slices"

	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

var limitPushdown = rule{name: "limit_pushdown", apply: pushLimits, needs: hasLimit | hasSemiJoin}

// pushLimits moves limits and top-Ns below projections, and copies them into
// unions and into the left input of a join that keeps every left row.
//
//	Limit 5                  Project upper(name)
//	  Sort ts           =>     Limit 5
//	    Project upper(name)      Sort ts
//	      Scan logs                Scan logs
//
// It stops at a filter, and at whatever else drops or merges rows.
func pushLimits(o *optimizer) bool {
	return o.rewriteNodes(func(n plan.Node) plan.Node {
		switch n := n.(type) {
		case *plan.Limit:
			return sinkLimit(n)
		case *plan.Join:
			return limitExistenceCheck(n)
		}
		return nil
	})
}

// sinkLimit returns nil if the limit can go no lower.
func sinkLimit(limit *plan.Limit) plan.Node {
	switch input := limit.Input.(type) {
	case *plan.Project:
		limit.Input = input.Input
		input.Input = sunk(limit)
		return input
	case *plan.With:
		limit.Input = input.Body
		input.Body = sunk(limit)
		return input
	case *plan.Limit:
		return mergeLimits(limit, input)
	case *plan.Sort:
		if project, ok := input.Input.(*plan.Project); ok && sortsBelow(input, project) {
			project.Input = sunk(limit)
			return project
		}
		return copyLimit(limit, input.Input, input.Keys)
	}
	return copyLimit(limit, limit.Input, nil)
}

func sunk(limit *plan.Limit) plan.Node {
	if lower := sinkLimit(limit); lower != nil {
		return lower
	}
	return limit
}

func mergeLimits(upper, lower *plan.Limit) plan.Node {
	if upper.Offset > math.MaxInt64-lower.Offset {
		return nil
	}
	if lower.Count != plan.NoLimit {
		if left := max(lower.Count-upper.Offset, 0); upper.Count == plan.NoLimit || left < upper.Count {
			upper.Count = left
		}
	}
	upper.Input, upper.Offset = lower.Input, upper.Offset+lower.Offset
	return sunk(upper)
}

// sortsBelow moves a sort below a projection, if that computes none of its keys.
func sortsBelow(sort *plan.Sort, project *plan.Project) bool {
	definitions := facts.Definitions(project.Items)
	keys := slices.Clone(sort.Keys)
	for i := range keys {
		keys[i].Expr = plan.Substitute(keys[i].Expr, definitions)
		if _, _, ok := plan.PathOf(keys[i].Expr); !ok {
			return false
		}
	}
	sort.Input, sort.Keys = project.Input, keys
	return true
}

// copyLimit limits the inputs of n, whose rows the limit takes in the order of keys.
func copyLimit(limit *plan.Limit, n plan.Node, keys []plan.SortKey) plan.Node {
	if limit.Count == plan.NoLimit || limit.Count > math.MaxInt64-limit.Offset ||
		slices.ContainsFunc(keys, func(key plan.SortKey) bool { return !plan.IsMovable(key.Expr) }) {
		return nil
	}
	first := func(input plan.Node, renaming map[*plan.Column]plan.Expr) plan.Node {
		if keys != nil {
			sort := &plan.Sort{Input: input, Keys: slices.Clone(keys)}
			for _, key := range sort.Exprs() {
				*key = plan.Substitute(*key, renaming)
			}
			input = sort
		}
		return sunk(&plan.Limit{Input: input, Count: limit.Offset + limit.Count})
	}
	switch n := n.(type) {
	case *plan.Union:
		for i, branch := range n.Branches {
			n.Branches[i].Node = first(branch.Node, facts.Renaming(n.Columns, branch.Columns))
		}
		return limit
	case *plan.Join:
		right := plan.ColumnSet(facts.SidesOf(n))
		if facts.KeepsEveryLeftRow(n) && !slices.ContainsFunc(keys, func(key plan.SortKey) bool { return facts.UsesAny(key.Expr, right) }) {
			n.Left = first(n.Left, nil)
			return limit
		}
	}
	return nil
}

// limitExistenceCheck reads one row of an input of which it only matters
// whether it has any.
func limitExistenceCheck(join *plan.Join) plan.Node {
	if join.Kind.KeepsRight() || facts.UniqueOn(join.Right, nil) {
		return nil
	}
	if sides := facts.SidesOf(join); (sides.Of(join.Condition)|sides.Of(join.Test))&facts.Right != 0 || facts.HasVolatile(join) {
		return nil
	}
	join.Right = sunk(&plan.Limit{Input: join.Right, Count: 1})
	return join
}
