package plan

import (
	"strconv"

	"flightd/internal/names"
)

// operator is a kernel that prints between its arguments.
type operator struct {
	symbol     string
	precedence int
}

const (
	notPrecedence = iota + 3
	comparePrecedence
	addPrecedence
	multiplyPrecedence
	atomPrecedence
)

var operators = map[string]operator{
	FuncOr: {"OR", 1}, FuncAnd: {"AND", 2},
	FuncEqual: {"=", comparePrecedence}, FuncNotEqual: {"<>", comparePrecedence},
	FuncLess: {"<", comparePrecedence}, FuncLessEqual: {"<=", comparePrecedence},
	FuncGreater: {">", comparePrecedence}, FuncGreaterEqual: {">=", comparePrecedence},
	FuncNotDistinct: {"IS NOT DISTINCT FROM", comparePrecedence},
	"add":           {"+", addPrecedence}, "subtract": {"-", addPrecedence}, "multiply": {"*", multiplyPrecedence},
}

func (d *describer) expr(e Expr) string { return d.operand(e, 0) }

// operand puts e in parentheses unless it binds tighter than its context.
func (d *describer) operand(e Expr, context int) string {
	switch e := e.(type) {
	case *Column:
		return d.label(e)
	case *Literal:
		return formatValue(e.Value)
	case *Parameter:
		return "$" + strconv.Itoa(e.Index+1)
	case *Lambda:
		return "lambda " + list(e.Params, d.label) + ": " + d.expr(e.Body)
	case *Subquery:
		return d.subquery(e)
	case *Call:
		text, precedence := d.call(e)
		if precedence <= context {
			return "(" + text + ")"
		}
		return text
	}
	return ""
}

func (d *describer) call(c *Call) (text string, precedence int) {
	if op, ok := operators[c.Name]; ok {
		return joined(c.Args, " "+op.symbol+" ", func(arg Expr) string { return d.operand(arg, op.precedence) }), op.precedence
	}
	switch c.Name {
	case FuncNot:
		return "NOT " + d.operand(c.Args[0], notPrecedence), notPrecedence
	case FuncIsNull:
		return d.operand(c.Args[0], comparePrecedence) + " IS NULL", comparePrecedence
	case FuncIn:
		return d.operand(c.Args[0], comparePrecedence) + " IN (" + list(c.Args[1:], d.expr) + ")", comparePrecedence
	case FuncCast:
		return d.operand(c.Args[0], multiplyPrecedence) + "::" + c.Result.String(), atomPrecedence
	case FuncTryCast:
		return "try_cast(" + d.expr(c.Args[0]) + " AS " + c.Result.String() + ")", atomPrecedence
	case FuncMapValue, FuncEntriesValue, FuncListElement, FuncVariantPart:
		return d.operand(c.Args[0], multiplyPrecedence) + "[" + d.expr(c.Args[1]) + "]", atomPrecedence
	case FuncField:
		if step, ok := StepOf(c); ok {
			return d.operand(c.Args[0], multiplyPrecedence) + "." + names.Quote(step.Field), atomPrecedence
		}
	}
	return c.Name + "(" + list(c.Args, d.expr) + ")", atomPrecedence
}

func (d *describer) subquery(s *Subquery) string {
	d.numbered++
	number := strconv.Itoa(d.numbered)
	heading := &Outline{Operator: "Subquery", Detail: number, Inputs: []*Outline{d.node(s.Plan)}}
	d.subqueries = append(d.subqueries, heading)
	kind := [...]string{Scalar: "scalar", Exists: "exists", Any: "any"}[s.Kind]
	return kind + "(" + words(d.expr(s.Value), when(s.Value != nil, "of"), "subquery", number) + ")"
}
