package functions

import (
	"strings"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

var listFunctions = table{
	"cardinality": takes(1, 1, func(c *Call) plan.Expr { return c.Kernel(plan.FuncCardinality, c.Stored(c.Args[0])) }),
	"transform":   withLambda(func(c *Call) plan.Expr { return c.SQL("list_transform", c.Args...) }),
	"filter":      withLambda(func(c *Call) plan.Expr { return c.SQL("list_filter", c.Args...) }),
	"any_match":   match(plan.True, plan.False), "all_match": match(plan.False, plan.True),
	"sort": takes(1, 1, sortList), "index_in": takes(2, 2, indexIn),
}

// withLambda defines a function of a list and a lambda, which may be NULL.
func withLambda(build func(*Call) plan.Expr) definition {
	return definition{least: 2, most: 2, lambdas: true, build: func(c *Call) plan.Expr {
		if _, isLambda := c.Args[1].(*plan.Lambda); isLambda {
			return build(c)
		}
		if c.Args[1].Type().Kind != vector.KindNull {
			return c.fail(fault.Invalidf("its second value must be a lambda"))
		}
		return null
	}}
}

// match joins the lambda's verdicts as OR or AND does: one decisive verdict
// settles it, and else a NULL makes it NULL.
func match(decisive, otherwise *plan.Literal) definition {
	return withLambda(func(c *Call) plan.Expr {
		verdicts := c.SQL("list_transform", c.Args...)
		verdict := plan.NewColumn("verdict", vector.Bool)
		unknown := c.SQL("list_filter", verdicts, &plan.Lambda{Params: []*plan.Column{verdict}, Body: plan.Predicate(plan.FuncIsNull, verdict)})
		allKnown := c.Kernel(plan.FuncEqual, c.Kernel(plan.FuncCardinality, unknown), integer(0))
		return c.Kernel(plan.FuncCase, c.SQL("list_contains", verdicts, decisive), decisive, allKnown, otherwise, null)
	})
}

func sortList(c *Call) plan.Expr {
	direction := c.option("direction", "ASC_NULLS_FIRST", "ASC_NULLS_LAST", "DESC_NULLS_FIRST", "DESC_NULLS_LAST")
	order, nulls, _ := strings.Cut(direction, "_")
	return c.SQL("list_sort", c.Args[0], text(order), text(strings.ReplaceAll(nulls, "_", " ")))
}

func indexIn(c *Call) plan.Expr {
	needle := c.Args[0]
	index := c.Kernel("subtract", c.Cast(c.SQL("list_position", c.Args[1], needle), vector.Int64), integer(1))
	if c.option("nan_equality", "NAN_IS_NAN", "NAN_IS_NOT_NAN") == "NAN_IS_NOT_NAN" && needle.Type().IsFloat() {
		index = c.when(c.SQL("isnan", needle), null, index)
	}
	return c.unlessNull(index, needle)
}
