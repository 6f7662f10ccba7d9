package aggregate

import (
	"slices"

	"flightd/internal/fault"
	"flightd/internal/function/kernel"
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func init() {
	define("list array_agg", definition{ordered: true, bind: anyOne(vector.ListOf), states: newList})
	define("string_agg group_concat listagg", definition{ordered: true, bind: bindStringAgg, states: ofValues(joinStrings)})
}

func newList(m plan.Measure, account *memory.Account) States {
	return newCollected(m, account, plan.Types(m.Args), -1, func(into *vector.Vector, columns []*vector.Vector, rows []int32) error {
		appendList(into, columns[0], rows)
		return nil
	})
}

func bindStringAgg(args []plan.Expr) (*vector.Type, error) {
	if len(args) == 2 {
		if _, err := constant(&args[1], vector.Text, "the separator of string_agg"); err != nil {
			return nil, err
		}
		args = args[:1]
	}
	return oneAs(vector.Text, vector.Text)(args)
}

func joinStrings(m plan.Measure) finisher {
	separator, text := ",", []byte(nil)
	if len(m.Args) > 1 {
		separator = constantArg(m, 1).Bytes
	}
	return func(into *vector.Vector, columns []*vector.Vector, rows []int32) error {
		length := len(rows) * len(separator)
		for _, row := range rows {
			length += len(columns[0].Bytes(int(row)))
		}
		if length > kernel.MaxBytes {
			return kernel.TooLarge("string_agg")
		}
		text = slices.Grow(text[:0], length)
		for _, row := range rows {
			text = append(append(text, separator...), columns[0].Bytes(int(row))...)
		}
		into.AppendBytes(text[len(separator):])
		return nil
	}
}

func bindCount(arg *plan.Expr) error {
	n, err := constant(arg, vector.Int64, "the number of values")
	if err == nil && !n.Null && n.Int < 1 {
		return fault.Invalidf("the number of values must be positive, not %d", n.Int)
	}
	return err
}

// newBest is min, max, arg_min or arg_max with a number of values. The
// argument before that number is the one compared.
func newBest(m plan.Measure, account *memory.Account, direction int) States {
	key := len(m.Args) - 2
	n := constantArg(m, key+1).Int
	return newCollected(m, account, plan.Types(m.Args[:key+1]), key, func(into *vector.Vector, columns []*vector.Vector, rows []int32) error {
		if rows = slices.DeleteFunc(rows, func(row int32) bool { return columns[0].IsNull(int(row)) }); len(rows) == 0 {
			into.AppendNulls(1)
			return nil
		}
		slices.SortStableFunc(rows, func(a, b int32) int { return -direction * vector.Compare(columns[key], int(a), columns[key], int(b)) })
		appendList(into, columns[0], rows[:min(int64(len(rows)), n)])
		return nil
	})
}
