package functions

import (
	"flightd/internal/fault"
	"flightd/internal/function/standard"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// realFunctions give NaN outside their domain, unless an option says otherwise.
var realFunctions = table{
	"exp": total("exp"), "sin": total("sin"), "cos": total("cos"), "tan": total("tan"), "atan": total("atan"),
	"sinh": total("sinh"), "cosh": total("cosh"), "tanh": total("tanh"), "asinh": total("asinh"),
	"radians": total("radians"), "degrees": total("degrees"),
	"asin": partial("asin", beyondOne), "acos": partial("acos", beyondOne), "atanh": partial("atanh", beyondOne),
	"acosh": partial("acosh", below(1)), "sqrt": takes(1, 1, squareRoot), "atan2": takes(2, 2, arcTangent),
	"ln": logarithm("ln", 0), "log2": logarithm("log2", 0), "log10": logarithm("log10", 0), "log1p": logarithm("log1p", -1),
	"logb": takes(2, 2, func(c *Call) plan.Expr {
		return c.fail(fault.Unsupportedf("logb, whose base comes second in its definition and first in its test cases; divide ln(x) by ln(base)"))
	}),
}

// floats returns the values as FLOATs if all are, and else as DOUBLEs.
func (c *Call) floats() []plan.Expr {
	if c.all(vector.Float32.Equal) && !vector.Float64.Equal(c.result(vector.KindFloat64, vector.Float32)) {
		return c.Args
	}
	converted := make([]plan.Expr, len(c.Args))
	for i, arg := range c.Args {
		if t := arg.Type(); !t.IsNumber() && t.Kind != vector.KindNull {
			c.fail(fault.Invalidf("%s is %s, not a number", plan.FormatExpr(arg), t))
		}
		converted[i] = c.Cast(arg, vector.Float64)
	}
	return converted
}

// onDomainError applies an option that chooses between NaN, NULL and an error.
// The standard's test cases also spell NULL as NONE.
func (c *Call) onDomainError(option string, value plan.Expr, outside func() plan.Expr) plan.Expr {
	switch c.option(option, "NAN", "NULL", "NONE", raise) {
	case "NAN":
		return value
	case raise:
		return c.when(outside(), c.outOfDomain(), value)
	}
	return c.when(outside(), null, value)
}

func (c *Call) outOfDomain() plan.Expr {
	return c.Kernel("error", c.SQL("concat", text(c.Name+" is not defined for "), c.Cast(c.Args[0], vector.Text)))
}

func total(name string) definition {
	return takes(1, 1, func(c *Call) plan.Expr {
		c.nearestFloat()
		return c.Kernel(standard.IEEE(name), c.floats()...)
	})
}

// outside tells the values that a function is not defined for.
type outside func(c *Call, x plan.Expr) plan.Expr

func below(limit float64) outside {
	return func(c *Call, x plan.Expr) plan.Expr { return c.Kernel(plan.FuncLess, x, double(limit)) }
}

// beyondOne leaves out NaN, which compares above all numbers.
func beyondOne(c *Call, x plan.Expr) plan.Expr {
	return plan.And(c.Kernel(plan.FuncGreater, c.SQL("abs", x), double(1)), plan.Not(c.SQL("isnan", x)))
}

func partial(name string, undefined outside) definition {
	return takes(1, 1, func(c *Call) plan.Expr {
		return c.onDomainError("on_domain_error", total(name).build(c), func() plan.Expr { return undefined(c, c.floats()[0]) })
	})
}

// squareRoot follows the standard's test cases for exact numbers, which have no
// NaN: a negative decimal is an error, and NAN on an integer asks for NULL.
func squareRoot(c *Call) plan.Expr {
	if !c.all(isExact) {
		return partial("sqrt", below(0)).build(c)
	}
	otherwise := plan.Expr(null)
	if c.option("on_domain_error", raise, "NAN") == raise {
		otherwise = c.outOfDomain()
	}
	return c.when(below(0)(c, c.floats()[0]), otherwise, total("sqrt").build(c))
}

func arcTangent(c *Call) plan.Expr {
	c.nearestFloat()
	c.option("on_domain_error", "NAN", raise) // it is defined everywhere
	return c.Kernel(standard.IEEE("atan2"), c.floats()...)
}

// logarithm defines one whose argument is zero at pole. The standard's test
// cases take on_log_zero = NAN for NULL, against its name, so that is refused.
func logarithm(name string, pole float64) definition {
	return takes(1, 1, func(c *Call) plan.Expr {
		return c.onLogOfZero(partial(name, below(pole)).build(c), c.floats()[0], pole)
	})
}

func (c *Call) onLogOfZero(value, x plan.Expr, pole float64) plan.Expr {
	if c.option("on_log_zero", "MINUS_INFINITY", raise) == raise {
		return c.when(c.Kernel(plan.FuncEqual, x, double(pole)), c.outOfDomain(), value)
	}
	return value
}

// logToBase defines logb for a producer whose order of arguments is known.
func logToBase(number, base int) definition {
	return takes(2, 2, func(c *Call) plan.Expr {
		c.nearestFloat()
		args := c.floats()
		value := c.SQL("/", c.Kernel(standard.IEEE("ln"), args[number]), c.Kernel(standard.IEEE("ln"), args[base]))
		value = c.onDomainError("on_domain_error", value, func() plan.Expr { return Or(below(0)(c, args[0]), below(0)(c, args[1])) })
		return c.onLogOfZero(value, args[number], 0)
	})
}
