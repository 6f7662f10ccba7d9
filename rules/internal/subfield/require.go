package subfield

import (
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/rules/internal/facts"
)

// require records what the columns in e must hold, if n is needed of its value.
func (a *analysis) require(e plan.Expr, n *need) {
	if n == nil {
		return
	}
	if !e.Type().HasParts() {
		n = whole
	}
	switch e := e.(type) {
	case *plan.Column:
		if e.Type().HasParts() {
			a.needs[e] = merge(a.needs[e], n)
		}
	case *plan.Lambda:
		a.require(e.Body, whole)
	case *plan.Call:
		if e.Name == facts.FuncStruct {
			a.requireFields(e, n)
			return
		}
		first, rest := a.needsOfArguments(e, n)
		for i, arg := range e.Args {
			if i == 0 {
				a.require(arg, first)
			} else {
				a.require(arg, rest)
			}
		}
	}
}

func (a *analysis) requireFields(call *plan.Call, n *need) {
	for i, field := range call.Result.Fields {
		a.require(call.Args[2*i+1], merge(&need{}, n.field(field.Name)))
	}
}

// needsOfArguments returns what a call needs of its first argument and of
// the others, if n is needed of its result.
func (a *analysis) needsOfArguments(call *plan.Call, n *need) (first, rest *need) {
	if step, ok := plan.StepOf(call); ok {
		return through(step, n), nil
	}
	switch call.Name {
	case plan.FuncCase, plan.FuncCoalesce: // conditions are booleans, and so needed whole
		return n, n
	case facts.FuncList:
		element := merge(&need{}, n.element())
		return element, element
	case plan.FuncListElement:
		return everyElement(n), whole
	case plan.FuncMapKeys:
		return keys, nil
	case plan.FuncMapContains:
		if key, ok := constantKey(call.Args[1]); ok {
			return throughKey(key, nil), nil
		}
		return keys, whole
	case plan.FuncMapValues:
		return everyElement(n.element()), nil
	case plan.FuncMapEntries:
		if value := n.element().field(call.Result.Element().Fields[1].Name); value != nil {
			return everyElement(value), nil
		}
		return keys, nil
	case facts.FuncSlice, facts.FuncReverse:
		return everyElement(n.element()), whole
	case facts.FuncTransform, facts.FuncFilter:
		return a.needOfIteratedList(call, n), nil
	}
	return whole, whole
}

func constantKey(e plan.Expr) (vector.Value, bool) {
	literal, ok := e.(*plan.Literal)
	if !ok {
		return vector.Value{}, false
	}
	return literal.Value, !literal.Value.Null && !literal.Type().IsNested()
}

// needOfIteratedList follows a need through a lambda to its parameter.
func (a *analysis) needOfIteratedList(call *plan.Call, n *need) *need {
	lambda := call.Args[1].(*plan.Lambda)
	a.require(lambda.Body, merge(&need{}, n.element()))
	param := lambda.Params[0]
	if !param.Type().HasParts() {
		return whole
	}
	element := merge(nil, a.needs[param])
	if call.Name != facts.FuncFilter {
		return everyElement(element)
	}
	element = merge(element, n.element())
	if entries, ok := plan.AsCall(call.Args[0], plan.FuncMapEntries); ok && len(lambda.Params) == 1 {
		if wanted := confinedTo(lambda.Body, plan.Field(param, 0)); wanted != nil {
			a.requireEntries(entries, wanted, element)
			return nil
		}
	}
	return everyElement(element)
}
