package simplify

import (
	"slices"

	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/rules/internal/facts"
)

// Expr applies the identities of logic, of conditionals and of nested values.
func Expr(e plan.Expr) plan.Expr { return plan.Transform(e, step) }

// step simplifies a call whose arguments are simple already.
func step(e plan.Expr) plan.Expr {
	call, ok := e.(*plan.Call)
	if !ok {
		return e
	}
	switch call.Name {
	case plan.FuncAnd, plan.FuncOr:
		return connective(call)
	case plan.FuncNot:
		return negation(call)
	case plan.FuncCase:
		return caseWhen(call)
	case plan.FuncCoalesce:
		return coalesce(call)
	case plan.FuncIn:
		if len(call.Args) == 2 && call.Args[0].Type().Equal(call.Args[1].Type()) && !call.Args[0].Type().IsNested() {
			return comparison(plan.Predicate(plan.FuncEqual, call.Args...))
		}
	case plan.FuncField, plan.FuncMapValue, plan.FuncListElement:
		return access(call)
	}
	if _, ok := plan.Mirror(call.Name); ok {
		return comparison(call)
	}
	return call
}

func asLiteral(e plan.Expr) (vector.Value, bool) {
	if literal, ok := e.(*plan.Literal); ok {
		return literal.Value, true
	}
	return vector.Value{}, false
}

func isLiteral(e plan.Expr) bool {
	_, ok := e.(*plan.Literal)
	return ok
}

func isNull(e plan.Expr) bool {
	value, ok := asLiteral(e)
	return ok && value.Null
}

// withArgs returns call with other arguments, or itself if they are the same.
func withArgs(call *plan.Call, args []plan.Expr) *plan.Call {
	if slices.Equal(call.Args, args) {
		return call
	}
	changed := *call
	changed.Args = args
	return &changed
}

// operands lists what a chain of ANDs, or of ORs, joins.
func operands(e plan.Expr, name string) []plan.Expr {
	if call, ok := plan.AsCall(e, name); ok {
		return call.Args
	}
	return []plan.Expr{e}
}

// connective flattens AND or OR, and drops what cannot matter to it.
func connective(call *plan.Call) plan.Expr {
	neutral := call.Name == plan.FuncAnd
	var args []plan.Expr
	for _, arg := range call.Args {
		if value, ok := asLiteral(arg); !ok || value.Null {
			args = append(args, operands(arg, call.Name)...)
		} else if (value.Int != 0) != neutral {
			return arg
		}
	}
	args = new(facts.Numbering).Distinct(args)
	if call.Name == plan.FuncOr {
		args = mergeEqualities(args)
	}
	switch len(args) {
	case 0:
		return plan.Constant(vector.BoolValue(neutral))
	case 1:
		return args[0]
	}
	return withArgs(call, args)
}

// mergeEqualities turns x = 1 OR x = 2 into x IN (1, 2).
func mergeEqualities(alternatives []plan.Expr) (merged []plan.Expr) {
	var numbers facts.Numbering
	lists := map[int][]plan.Expr{}
	positions := map[int]int{}
	for _, e := range alternatives {
		call, ok := e.(*plan.Call)
		if !ok || call.Name != plan.FuncEqual && call.Name != plan.FuncIn || !facts.ComparesWithConstants(call) {
			merged = append(merged, e)
			continue
		}
		number := numbers.Of(call.Args[0])
		if at, ok := positions[number]; ok {
			lists[number] = append(lists[number], call.Args[1:]...)
			merged[at] = plan.Predicate(plan.FuncIn, lists[number]...)
		} else {
			positions[number], lists[number], merged = len(merged), slices.Clip(call.Args), append(merged, e)
		}
	}
	return merged
}

var opposites = map[string]string{
	plan.FuncEqual: plan.FuncNotEqual, plan.FuncNotEqual: plan.FuncEqual,
	plan.FuncLess: plan.FuncGreaterEqual, plan.FuncGreaterEqual: plan.FuncLess,
	plan.FuncGreater: plan.FuncLessEqual, plan.FuncLessEqual: plan.FuncGreater,
}

// negation moves NOT inwards, where it exposes conjuncts and comparisons.
func negation(not *plan.Call) plan.Expr {
	if value, ok := asLiteral(not.Args[0]); ok {
		if value.Null {
			return not.Args[0]
		}
		return plan.Constant(vector.BoolValue(value.Int == 0))
	}
	call, ok := not.Args[0].(*plan.Call)
	switch {
	case !ok:
	case call.Name == plan.FuncNot:
		return call.Args[0]
	case call.Name == plan.FuncOr:
		negated := make([]plan.Expr, len(call.Args))
		for i, arg := range call.Args {
			negated[i] = negation(plan.Predicate(plan.FuncNot, arg))
		}
		return plan.And(negated...)
	case opposites[call.Name] != "" && !call.Args[0].Type().IsNested():
		return plan.Predicate(opposites[call.Name], call.Args...)
	}
	return not
}

// comparison puts the constant on the right, and settles comparisons with NULL
// and with booleans.
func comparison(call *plan.Call) plan.Expr {
	if isLiteral(call.Args[0]) && !isLiteral(call.Args[1]) {
		mirror, _ := plan.Mirror(call.Name)
		call = plan.Predicate(mirror, call.Args[1], call.Args[0])
	}
	value, ok := asLiteral(call.Args[1])
	switch {
	case !ok:
	case value.Null && call.Name == plan.FuncNotDistinct:
		return plan.Predicate(plan.FuncIsNull, call.Args[0])
	case value.Null:
		return plan.Constant(vector.NullValue(vector.Bool))
	case value.Type.Kind == vector.KindBool && (call.Name == plan.FuncEqual || call.Name == plan.FuncNotEqual):
		if (value.Int != 0) == (call.Name == plan.FuncEqual) {
			return call.Args[0]
		}
		return negation(plan.Predicate(plan.FuncNot, call.Args[0]))
	}
	return call
}

func caseWhen(call *plan.Call) plan.Expr {
	var args []plan.Expr
	otherwise := call.Args[len(call.Args)-1]
	for i := 0; i+1 < len(call.Args); i += 2 {
		if plan.IsTrue(call.Args[i]) {
			otherwise = call.Args[i+1]
			break
		}
		if !isLiteral(call.Args[i]) {
			args = append(args, call.Args[i], call.Args[i+1])
		}
	}
	if len(args) == 0 {
		return otherwise
	}
	return withArgs(call, append(args, otherwise))
}

func coalesce(call *plan.Call) plan.Expr {
	args := slices.DeleteFunc(slices.Clone(call.Args), isNull)
	if last := slices.IndexFunc(args, isLiteral); last >= 0 {
		args = args[:last+1]
	}
	switch len(args) {
	case 0:
		return call.Args[0]
	case 1:
		return args[0]
	}
	return withArgs(call, args)
}

// access skips a nested value that is built only to be taken apart, or that is
// asked for the key NULL.
func access(call *plan.Call) plan.Expr {
	if isNull(call.Args[1]) {
		return plan.Constant(vector.NullValue(call.Result))
	}
	built, ok := call.Args[0].(*plan.Call)
	if !ok {
		return call
	}
	position, isConstant := asLiteral(call.Args[1])
	switch {
	case call.Name == plan.FuncField && built.Name == facts.FuncStruct:
		return built.Args[2*position.Int+1]
	case call.Name == plan.FuncMapValue && built.Name == facts.FuncFromEntries:
		return &plan.Call{Name: plan.FuncEntriesValue, Args: []plan.Expr{built.Args[0], call.Args[1]}, Result: call.Result}
	case call.Name == plan.FuncListElement && isConstant && position.Int == 1:
		if value, ok := wrappedValue(built); ok {
			return value
		}
	}
	return call
}

// wrappedValue recognizes element_at(m, k), which is [m[k]] if m has the key
// and else a list without elements, and returns m[k].
func wrappedValue(call *plan.Call) (plan.Expr, bool) {
	if call.Name != plan.FuncCase {
		return nil, false
	}
	contains, isProbe := plan.AsCall(call.Args[0], plan.FuncMapContains)
	list, isList := plan.AsCall(call.Args[1], facts.FuncList)
	if !isProbe || !isList || len(list.Args) == 0 {
		return nil, false
	}
	for i := 2; i < len(call.Args); i += 2 {
		if other, ok := asLiteral(call.Args[min(i+1, len(call.Args)-1)]); !ok || len(other.Items) > 0 {
			return nil, false
		}
	}
	value, ok := plan.AsCall(list.Args[0], plan.FuncMapValue)
	return value, ok && slices.EqualFunc(value.Args, contains.Args, plan.Equal) && !plan.IsVolatile(value)
}

// Condition simplifies an expression of which it only matters whether it is true.
func Condition(e plan.Expr) plan.Expr {
	call, ok := e.(*plan.Call)
	switch {
	case isNull(e):
		return plan.False
	case !ok:
	case call.Name == plan.FuncAnd || call.Name == plan.FuncOr:
		if simpler := plan.MapParts(call, Condition); simpler != e {
			return step(simpler)
		}
	case call.Name == plan.FuncNotDistinct && facts.ComparesWithConstants(call) && !isNull(call.Args[1]):
		return comparison(plan.Predicate(plan.FuncEqual, call.Args...))
	}
	return e
}
