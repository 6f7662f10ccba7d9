package subfield

import (
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// A map's entries that a condition on the key would drop need not be read.

// wantedKeys returns the only keys that pass a filter on an unnest, if all that
// it unnests are the entries, keys or values of one map.
func wantedKeys(condition plan.Expr, unnest *plan.Unnest) (wanted []vector.Value) {
	if unnest.Ordinal != nil {
		return nil
	}
	var of plan.Expr
	for _, list := range unnest.Lists {
		call, ok := list.Expr.(*plan.Call)
		if !ok || len(call.Args) != 1 || of != nil && !plan.Equal(of, call.Args[0]) {
			return nil
		}
		var key plan.Expr
		switch of = call.Args[0]; call.Name {
		case plan.FuncMapEntries:
			key = plan.Field(list.Column, 0)
		case plan.FuncMapKeys:
			key = list.Column
		case plan.FuncMapValues:
		default:
			return nil
		}
		if key != nil && wanted == nil {
			wanted = confinedTo(condition, key)
		}
	}
	return wanted
}

// requireEntries records that only some keys matter to a list of a map's
// entries, keys or values, whose elements are needed as given.
func (a *analysis) requireEntries(list *plan.Call, wanted []vector.Value, element *need) {
	var value *need
	switch list.Name {
	case plan.FuncMapEntries:
		value = element.field(list.Result.Element().Fields[1].Name)
	case plan.FuncMapValues:
		value = element
	}
	var all *need
	for _, key := range wanted {
		all = merge(all, throughKey(key, value))
	}
	a.require(list.Args[0], all)
}

// confinedTo returns the constants to which a part of the condition confines a key, if one does.
func confinedTo(condition, key plan.Expr) []vector.Value {
	for _, part := range plan.Conjuncts(condition) {
		if wanted := allowedValues(part, key); len(wanted) > 0 && !key.Type().IsNested() {
			return wanted
		}
	}
	return nil
}

// allowedValues returns the constants to which a condition confines e, if it does.
func allowedValues(condition, e plan.Expr) (values []vector.Value) {
	call, ok := condition.(*plan.Call)
	if !ok {
		return nil
	}
	args := call.Args
	switch call.Name {
	case plan.FuncOr:
		for _, arg := range args {
			more := allowedValues(arg, e)
			if more == nil {
				return nil
			}
			values = append(values, more...)
		}
		return values
	case plan.FuncEqual:
		if plan.Equal(args[1], e) {
			args = []plan.Expr{args[1], args[0]}
		}
	case plan.FuncIn:
	default:
		return nil
	}
	if !plan.Equal(args[0], e) {
		return nil
	}
	for _, arg := range args[1:] {
		literal, ok := arg.(*plan.Literal)
		if !ok {
			return nil
		}
		if !literal.Value.Null {
			values = append(values, literal.Value)
		}
	}
	return values
}
