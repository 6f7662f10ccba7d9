package functions

import (
	"flightd/internal/function/cast"
	"flightd/internal/function/standard"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// The values of the overflow option.
const (
	raise    = "ERROR"
	saturate = "SATURATE"
	silent   = "SILENT"
)

var arithmeticFunctions = table{
	"add": operator("add"), "subtract": operator("subtract"), "multiply": operator("multiply"),
	"divide": takes(2, 2, divide), "modulus": takes(2, 2, modulus),
	"negate": takes(1, 1, negate), "abs": takes(1, 1, absolute), "power": takes(2, 2, power),
	"sign":      takes(1, 1, func(c *Call) plan.Expr { return c.Kernel(standard.Signum, c.Args[0]) }),
	"factorial": takes(1, 1, factorial),

	"bitwise_not": sql("~", 1, 1),
	"bitwise_and": bitwise("&", standard.DecimalAnd), "bitwise_or": bitwise("|", standard.DecimalOr),
	"bitwise_xor": bitwise("xor", standard.DecimalXor),
	"shift_left":  direct(standard.ShiftLeft, 2), "shift_right": direct(standard.ShiftRight, 2),
	"shift_right_unsigned": direct(standard.ShiftRightUnsigned, 2),

	"ceil": toWhole("ceil"), "floor": toWhole("floor"), "round": takes(1, 2, round),
}

// direct defines a function that is one kernel.
func direct(name string, args int) definition {
	return takes(args, args, func(c *Call) plan.Expr { return c.Kernel(name, c.Args...) })
}

func isExact(t *vector.Type) bool { return t.IsInteger() || t.Kind == vector.KindDecimal }

// onDecimals reports whether the values are decimals, or a decimal and an integer.
func (c *Call) onDecimals() bool { return c.all(isExact) && !c.all((*vector.Type).IsInteger) }

// nearestFloat accepts the one rounding that floating-point hardware does.
func (c *Call) nearestFloat() { c.option("rounding", "TIE_TO_EVEN") }

func operator(name string) definition {
	return takes(2, 3, func(c *Call) plan.Expr {
		switch {
		case len(c.Args) == 3 || !c.all((*vector.Type).IsNumber):
			return timeArithmetic(c, name)
		case c.onDecimals():
			return c.decimalOperation(name)
		case c.all((*vector.Type).IsInteger):
			return c.integerOperation(name, c.Args...)
		}
		c.option("overflow", raise, saturate, silent) // floats have infinities instead
		c.nearestFloat()
		return c.Kernel(name, c.Args...)
	})
}

// integerOperation computes in the declared type if that is wider than the values'.
func (c *Call) integerOperation(name string, args ...plan.Expr) plan.Expr {
	if wide := c.Declared; wide != nil && wide.IsInteger() && wide.Width() > args[0].Type().Width() && !wide.IsUnsigned() {
		args = []plan.Expr{c.Cast(args[0], wide), args[1]}
	}
	switch c.option("overflow", raise, saturate, silent) {
	case saturate:
		name = standard.Saturating(name)
	case silent:
		name = standard.Wrapping(name)
	}
	return c.Kernel(name, args...)
}

// decimalResult returns the type that the standard derives for add, subtract,
// multiply, divide or modulo.
func decimalResult(name string, a, b *vector.Type) *vector.Type {
	const leastScale = 6
	scale := max(a.Scale, b.Scale)
	precision := scale + max(a.Precision-a.Scale, b.Precision-b.Scale) + 1
	switch name {
	case "multiply":
		precision, scale = a.Precision+b.Precision+1, a.Scale+b.Scale
	case "divide":
		scale = max(leastScale, a.Scale+b.Precision+1)
		precision = a.Precision - a.Scale + b.Precision + scale
	case "modulo":
		precision = min(a.Precision-a.Scale, b.Precision-b.Scale) + scale
	}
	if excess := precision - vector.MaxPrecision; excess > 0 {
		precision, scale = vector.MaxPrecision, max(scale-excess, min(scale, leastScale))
	}
	return vector.DecimalOf(max(precision, 1), scale)
}

func (c *Call) asDecimal(e plan.Expr) plan.Expr {
	if e.Type().IsInteger() {
		return c.Cast(e, cast.AsDecimal(e.Type()))
	}
	return e
}

// decimalOperation uses SQL's operator where that is exact and cannot overflow.
func (c *Call) decimalOperation(name string) plan.Expr {
	a, b := c.asDecimal(c.Args[0]), c.asDecimal(c.Args[1])
	result := c.result(vector.KindDecimal, decimalResult(name, a.Type(), b.Type()))
	overflow := c.option("overflow", raise, saturate, silent)
	if name != "divide" && overflow == raise {
		var attempt Composer
		plain, isCall := attempt.Kernel(name, a, b).(*plan.Call)
		if isCall && plain.Result.Kind == vector.KindDecimal && (!plain.Fallible || plain.Result.Equal(result)) {
			return c.Cast(plain, result)
		}
	}
	return c.decimalKernel(name, a, b, result, overflow != raise)
}

func (c *Call) decimalKernel(name string, a, b plan.Expr, result *vector.Type, saturating bool) plan.Expr {
	return c.Kernel(standard.Decimal(name), a, b, small(result.Precision), small(result.Scale), plan.Constant(vector.BoolValue(saturating)))
}

// asPlainProduct returns SQL's product if that is what a cast of an exact product
// to t amounts to. It is how we write one, and it is faster.
func asPlainProduct(e plan.Expr, t *vector.Type) (plan.Expr, bool) {
	exact, ok := plan.AsCall(e, standard.Decimal("multiply"))
	if !ok || exact.Fallible {
		return nil, false
	}
	var x Composer
	plain := x.Kernel("multiply", exact.Args[:2]...)
	return plain, plain.Type().Equal(t)
}

func (c *Call) nullIfZero(divisor plan.Expr) plan.Expr {
	return c.SQL("nullif", divisor, c.Cast(small(0), divisor.Type()))
}

func divide(c *Call) plan.Expr {
	if !c.all(isExact) || c.declaresFloat() {
		return divideFloats(c)
	}
	// Exact numbers have no NaN, and no domain error but division by zero.
	onZero := c.option("on_domain_error", raise, "NULL")
	if c.option("on_division_by_zero", onZero, raise, "NULL", "NAN") != raise {
		c.Args[1] = c.nullIfZero(c.Args[1])
	}
	if c.onDecimals() {
		return c.decimalOperation("divide")
	}
	return c.integerOperation("divide", c.Args...)
}

func divideFloats(c *Call) plan.Expr {
	c.nearestFloat()
	if c.all(isExact) {
		c.Args = c.floats()
	}
	dividend, divisor, name := c.Args[0], c.Args[1], "/"
	switch c.option("on_division_by_zero", "IEEE", "LIMIT", "NULL", raise) {
	case "NULL":
		divisor = c.nullIfZero(divisor)
	case raise:
		name = "//"
	case "LIMIT": // zero by zero is infinite too
		bothZero := plan.And(c.Kernel(plan.FuncEqual, dividend, double(0)), c.Kernel(plan.FuncEqual, divisor, double(0)))
		dividend = c.when(bothZero, c.Cast(small(1), dividend.Type()), dividend)
	}
	quotient := c.SQL(name, dividend, divisor)
	return c.onDomainError("on_domain_error", quotient, func() plan.Expr {
		return Or(c.SQL("isnan", dividend), c.SQL("isnan", divisor), plan.And(c.SQL("isinf", dividend), c.SQL("isinf", divisor)))
	})
}

func modulus(c *Call) plan.Expr {
	if c.option("on_domain_error", raise, "NULL") != raise {
		c.Args[1] = c.nullIfZero(c.Args[1])
	}
	divisor, floored := c.Args[1], c.option("division_type", "TRUNCATE", "FLOOR") == "FLOOR"
	var remainder plan.Expr
	if c.onDecimals() {
		remainder = c.decimalOperation("modulo")
	} else {
		if c.option("overflow", raise, saturate, silent) != raise && isSigned(divisor.Type()) {
			// Only the least integer by -1 overflows, on the way to the 0 that 1 gives too.
			c.Args[1] = c.when(c.Kernel(plan.FuncEqual, divisor, small(-1)), c.Cast(small(1), divisor.Type()), divisor)
		}
		remainder = c.Kernel("modulo", c.Args...)
	}
	if !floored {
		return remainder
	}
	isNegative := func(e plan.Expr) plan.Expr { return c.Kernel(plan.FuncLess, e, small(0)) }
	crosses := plan.And(c.Kernel(plan.FuncNotEqual, remainder, small(0)), c.Kernel(plan.FuncNotEqual, isNegative(remainder), isNegative(divisor)))
	return c.when(crosses, c.Kernel("add", remainder, divisor), remainder)
}

func negate(c *Call) plan.Expr {
	x := c.Args[0]
	switch overflow := c.option("overflow", raise, saturate, silent); {
	case overflow == raise || !x.Type().IsInteger():
		return c.SQL("-", x)
	case overflow == saturate:
		return c.Kernel(standard.Saturating("subtract"), c.Cast(small(0), x.Type()), x)
	}
	return c.Kernel(standard.Wrapping("subtract"), c.Cast(small(0), x.Type()), x)
}

func absolute(c *Call) plan.Expr {
	x := c.Args[0]
	if !x.Type().IsInteger() || len(c.Options)+len(c.Enums) == 0 {
		c.option("overflow", raise, saturate, silent)
		return c.SQL("abs", x)
	}
	return c.when(c.Kernel(plan.FuncLess, x, small(0)), negate(c), x)
}

func power(c *Call) plan.Expr {
	if c.all((*vector.Type).IsInteger) && !c.declaresFloat() {
		name := standard.IntegerPower
		switch c.option("overflow", raise, saturate, silent) {
		case saturate:
			name = standard.Saturating("power")
		case silent:
			name = standard.Wrapping("power")
		}
		return c.Kernel(name, c.Cast(c.Args[0], vector.Int64), c.Cast(c.Args[1], vector.Int64))
	}
	c.option("overflow", raise, saturate, silent)
	args := c.floats()
	return c.onDomainError("complex_number_result", c.Kernel(standard.IEEE("power"), args...), func() plan.Expr {
		return plan.And(c.Kernel(plan.FuncLess, args[0], double(0)), c.Kernel(plan.FuncNotEqual, args[1], c.SQL("floor", args[1])))
	})
}

func factorial(c *Call) plan.Expr {
	c.option("overflow", raise)
	product := c.Kernel("factorial", c.Cast(c.Args[0], vector.Int64))
	if t := c.Args[0].Type(); t.IsInteger() && c.Declared == nil {
		return c.Cast(product, t)
	}
	return product
}

func bitwise(operator, onDecimals string) definition {
	return takes(2, 2, func(c *Call) plan.Expr {
		if c.onDecimals() {
			return c.Kernel(onDecimals, c.Args...)
		}
		return c.SQL(operator, c.Args...)
	})
}

func toWhole(name string) definition {
	return takes(1, 1, func(c *Call) plan.Expr {
		x, t := c.Args[0], c.Args[0].Type()
		switch {
		case t.IsInteger():
			return x
		case t.Kind == vector.KindDecimal:
			return c.Cast(c.SQL(name, x), vector.DecimalOf(min(t.Precision-t.Scale+1, vector.MaxPrecision), 0))
		}
		return c.SQL(name, x)
	})
}

func round(c *Call) plan.Expr {
	x, digits := c.Args[0], c.Cast(c.arg(1, small(0)), vector.Int32)
	mode := c.option("rounding", standard.RoundingModes...)
	if mode == standard.RoundingModes[0] && x.Type().IsFloat() {
		return c.SQL("round", x, digits)
	}
	return c.Kernel(standard.Round, x, digits, text(mode))
}
