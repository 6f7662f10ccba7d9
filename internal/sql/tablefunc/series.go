package tablefunc

import (
	"context"
	"math/big"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// seriesRows counts without a list where the bounds are constant integers.
func seriesRows(_ context.Context, call Call) (Rows, error) {
	name, args := call.Name, call.Args
	list, err := function.BindSQL(name, args...)
	if err != nil {
		return Rows{}, err
	}
	column := plan.NewColumn(name, list.Type().Element())
	result := Rows{Names: []string{name}, Values: []plan.Expr{column}}
	if !plan.IsConstant(list) || column.Type().Kind != vector.KindInt64 {
		result.Node = &plan.Unnest{Input: plan.OneRow(), Lists: []plan.Assignment{{Column: column, Expr: list}}}
		return result, nil
	}
	series := &plan.Series{Column: column, Step: 1}
	result.Node = series
	var stop int64
	slots := []*int64{&series.Start, &stop, &series.Step}
	if len(args) == 1 {
		slots = slots[1:]
	}
	for i, arg := range args {
		cast, err := function.Cast(arg, vector.Int64, false)
		if err != nil {
			return result, err
		}
		value, err := function.Constant(cast, call.Env)
		if err != nil || value.Null {
			return result, err
		}
		*slots[i] = value.Int
	}
	series.Count, err = seriesLength(series.Start, stop, series.Step, name == "generate_series")
	return result, err
}

func seriesLength(start, stop, step int64, inclusive bool) (int64, error) {
	if step == 0 {
		return 0, fault.Invalidf("the step of a series cannot be 0")
	}
	distance := new(big.Int).Sub(big.NewInt(stop), big.NewInt(start))
	if distance.Sign() != 0 && (distance.Sign() < 0) != (step < 0) {
		return 0, nil
	}
	count, rest := distance.QuoRem(distance, big.NewInt(step), new(big.Int))
	if inclusive || rest.Sign() != 0 {
		count.Add(count, big.NewInt(1))
	}
	if !count.IsInt64() {
		return 0, fault.Invalidf("a series of %s rows is too long", count)
	}
	return count.Int64(), nil
}
