package functions

import (
	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

var logicFunctions = table{
	"and": takes(0, many, func(c *Call) plan.Expr { return plan.And(c.conditions()...) }),
	"or":  takes(0, many, func(c *Call) plan.Expr { return Or(c.conditions()...) }),
	"not": takes(1, 1, func(c *Call) plan.Expr { return plan.Not(c.conditions()[0]) }),
	"xor": takes(2, 2, func(c *Call) plan.Expr { return c.Kernel(plan.FuncNotEqual, c.conditions()...) }),
	"and_not": takes(2, 2, func(c *Call) plan.Expr {
		both := c.conditions()
		return plan.And(both[0], plan.Not(both[1]))
	}),

	"equal":                comparison(plan.FuncEqual),
	"not_equal":            comparison(plan.FuncNotEqual),
	"lt":                   comparison(plan.FuncLess),
	"lte":                  comparison(plan.FuncLessEqual),
	"gt":                   comparison(plan.FuncGreater),
	"gte":                  comparison(plan.FuncGreaterEqual),
	"is_not_distinct_from": comparison(plan.FuncNotDistinct),
	"is_distinct_from":     negation(comparison(plan.FuncNotDistinct)),
	"between":              takes(3, 3, between),

	"is_true": truthTest(plan.True), "is_not_true": negation(truthTest(plan.True)),
	"is_false": truthTest(plan.False), "is_not_false": negation(truthTest(plan.False)),
	"is_null": isNull, "is_not_null": negation(isNull),
	"is_nan": sql("isnan", 1, 1), "is_finite": sql("isfinite", 1, 1), "is_infinite": sql("isinf", 1, 1),

	"nullif": sql("nullif", 2, 2), "coalesce": sql(plan.FuncCoalesce, 1, many),
	"least_skip_null": sql("least", 1, many), "greatest_skip_null": sql("greatest", 1, many),
	"least": strictExtreme("least"), "greatest": strictExtreme("greatest"),
}

func (c *Call) conditions() []plan.Expr {
	conditions := make([]plan.Expr, len(c.Args))
	for i, arg := range c.Args {
		if kind := arg.Type().Kind; kind != vector.KindBool && kind != vector.KindNull {
			c.fail(fault.Invalidf("%s is %s, not BOOLEAN", plan.FormatExpr(arg), arg.Type()))
		}
		conditions[i] = c.Cast(arg, vector.Bool)
	}
	return conditions
}

func (c *Call) compare(kernel string, args ...plan.Expr) plan.Expr {
	return c.Kernel(kernel, c.Comparands(args)...)
}

func comparison(kernel string) definition {
	return takes(2, 2, func(c *Call) plan.Expr { return c.compare(kernel, c.Args...) })
}

func negation(d definition) definition {
	return takes(d.least, d.most, func(c *Call) plan.Expr { return plan.Not(d.build(c)) })
}

func truthTest(truth *plan.Literal) definition {
	return takes(1, 1, func(c *Call) plan.Expr { return plan.Predicate(plan.FuncNotDistinct, c.conditions()[0], truth) })
}

var isNull = takes(1, 1, func(c *Call) plan.Expr { return c.Kernel(plan.FuncIsNull, c.Stored(c.Args[0])) })

// between differs from SQL's: with a NULL bound it is NULL, and never false.
func between(c *Call) plan.Expr {
	value, low, high := c.Args[0], c.Args[1], c.Args[2]
	within := plan.And(c.compare(plan.FuncGreaterEqual, value, low), c.compare(plan.FuncLessEqual, value, high))
	_, lowIsSet := constantOf(low)
	if _, highIsSet := constantOf(high); lowIsSet && highIsSet {
		return within
	}
	return c.unlessNull(within, low, high)
}

func strictExtreme(name string) definition {
	return takes(1, many, func(c *Call) plan.Expr { return c.unlessNull(c.SQL(name, c.Args...), c.Args...) })
}
