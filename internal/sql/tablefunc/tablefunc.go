// Package tablefunc plans the table functions whose arguments are ordinary expressions.
package tablefunc

import (
	"context"
	"maps"
	"slices"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Call is a table function with its arguments bound.
type Call struct {
	Name string
	Args []plan.Expr
	// Aliases is how many of the columns the query names.
	Aliases    int
	Ordinality bool

	Catalog plan.Catalog
	Env     *function.Env
}

// Rows is a table function's result before it gets its alias.
type Rows struct {
	Node   plan.Node
	Names  []string
	Values []plan.Expr // over Node's columns
}

var functions = map[string]func(context.Context, Call) (Rows, error){
	"range": seriesRows, "generate_series": seriesRows, "unnest": unnestRows,
	"json_each": kernelRows, "json_tree": kernelRows, "table_files": fileRows, "table_columns": columnRows,
}

// Names lists the functions, in order.
func Names() []string { return slices.Sorted(maps.Keys(functions)) }

// Bind returns the rows of a call of one of the Names.
func Bind(ctx context.Context, call Call) (Rows, error) {
	result, err := functions[call.Name](ctx, call)
	if err == nil && call.Ordinality {
		result.addOrdinality()
	}
	return result, err
}

func (r *Rows) addOrdinality() {
	var ordinal *plan.Column
	if unnest, ok := r.Node.(*plan.Unnest); ok {
		ordinal = plan.NewColumn("ordinality", vector.Int64)
		unnest.Ordinal = ordinal
	} else {
		r.Node, ordinal = plan.NumberRows(r.Node, "row_number")
	}
	r.Names, r.Values = append(r.Names, "ordinality"), append(r.Values, ordinal)
}

// unnestRows makes a column of each list. A map makes two, key and value,
// unless the query names only one.
func unnestRows(_ context.Context, call Call) (Rows, error) {
	if len(call.Args) == 0 {
		return Rows{}, fault.Invalidf("UNNEST takes a list or a map")
	}
	unnest := &plan.Unnest{Input: plan.OneRow()}
	result := Rows{Node: unnest}
	for _, arg := range call.Args {
		list, err := AsList(arg)
		if err != nil {
			return Rows{}, err
		}
		element := plan.NewColumn("unnest", list.Type().Element())
		unnest.Lists = append(unnest.Lists, plan.Assignment{Column: element, Expr: list})
		if arg.Type().Kind == vector.KindMap && (call.Aliases != 1 || call.Ordinality) {
			result.Names = append(result.Names, "key", "value")
			result.Values = append(result.Values, plan.Field(element, 0), plan.Field(element, 1))
		} else {
			result.Names, result.Values = append(result.Names, "unnest"), append(result.Values, element)
		}
	}
	return result, nil
}

// kernelRows makes a column of each field of the structs that a kernel lists.
func kernelRows(_ context.Context, call Call) (Rows, error) {
	list, err := function.Bind(call.Name, call.Args...)
	if err != nil {
		return Rows{}, err
	}
	row := plan.NewColumn(call.Name, list.Type().Element())
	result := Rows{Node: &plan.Unnest{Input: plan.OneRow(), Lists: []plan.Assignment{{Column: row, Expr: list}}}}
	for i, field := range row.Type().Fields {
		result.Names, result.Values = append(result.Names, field.Name), append(result.Values, plan.Field(row, i))
	}
	return result, nil
}

// AsList returns a map as its entries, and an untyped NULL as a list.
func AsList(value plan.Expr) (plan.Expr, error) {
	switch value.Type().Kind {
	case vector.KindList:
		return value, nil
	case vector.KindMap:
		return function.Bind(plan.FuncMapEntries, value)
	case vector.KindNull:
		if plan.IsUntyped(value) {
			return function.Cast(value, vector.ListOf(vector.Text), false)
		}
		return function.Cast(value, vector.ListOf(vector.Null), false)
	}
	return nil, fault.Invalidf("UNNEST takes a list or a map, not %s", value.Type())
}
