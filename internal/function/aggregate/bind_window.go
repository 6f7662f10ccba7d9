package aggregate

import (
	"maps"
	"slices"
	"strings"

	"flightd/internal/fault"
	"flightd/internal/names"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// windowBinders are the functions that exist only over a window.
var windowBinders = map[string]binder{
	"row_number": noArguments(vector.Int64), "rank": noArguments(vector.Int64), "dense_rank": noArguments(vector.Int64),
	"percent_rank": noArguments(vector.Float64), "cume_dist": noArguments(vector.Float64),
	"ntile":       oneAs(vector.Int64, vector.Int64),
	"first_value": anyOne(sameType), "last_value": anyOne(sameType),
	"nth_value": positional(2, 2), "lag": positional(1, 3), "lead": positional(1, 3),
}

var windowAliases = map[string]string{"rank_dense": "dense_rank", "first": "first_value", "last": "last_value"}

// WindowNames lists the functions that need an OVER clause.
func WindowNames() []string { return slices.Sorted(maps.Keys(windowBinders)) }

// BindWindow is Bind for a call with an OVER clause.
func BindWindow(name string, args []plan.Expr) (plan.Measure, error) {
	name = strings.ToLower(name)
	if canonical, ok := windowAliases[name]; ok {
		name = canonical
	}
	if bind, ok := windowBinders[name]; ok {
		return bindWith(bind, name, args)
	}
	if !Exists(name) {
		return plan.Measure{}, fault.Invalidf("unknown window function %q%s", name, names.Hint(name, append(Names(), WindowNames()...)))
	}
	return Bind(name, args)
}

func noArguments(result *vector.Type) binder {
	return func(args []plan.Expr) (*vector.Type, error) {
		if len(args) > 0 {
			return nil, errNoOverload
		}
		return result, nil
	}
}

// positional binds a value, a number of rows and a default.
func positional(least, most int) binder {
	return func(args []plan.Expr) (*vector.Type, error) {
		if len(args) < least || len(args) > most {
			return nil, errNoOverload
		}
		if len(args) > 1 {
			if err := castNumber(&args[1], vector.Int64); err != nil {
				return nil, err
			}
		}
		if len(args) < 3 {
			return args[0].Type(), nil
		}
		if args[0].Type().Kind == vector.KindNull {
			return args[2].Type(), cast(&args[0], args[2].Type())
		}
		return args[0].Type(), cast(&args[2], args[0].Type())
	}
}
