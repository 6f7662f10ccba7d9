package aggregate

import (
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// The directions in which a value is better than another.
const (
	least    = -1
	greatest = 1
)

func init() {
	define("min", definition{bind: withCount(1), states: extremeStates(least)})
	define("max", definition{bind: withCount(1), states: extremeStates(greatest)})
	define("bool_and every", definition{bind: oneAs(vector.Bool, vector.Bool), states: extremeStates(least)})
	define("bool_or", definition{bind: oneAs(vector.Bool, vector.Bool), states: extremeStates(greatest)})
}

// withCount binds n arguments to the first one's type, or to a list of it if a
// number of values follows them.
func withCount(n int) binder {
	return func(args []plan.Expr) (*vector.Type, error) {
		switch len(args) {
		case n:
			return args[0].Type(), nil
		case n + 1:
			return vector.ListOf(args[0].Type()), bindCount(&args[n])
		}
		return nil, errNoOverload
	}
}

func extremeStates(direction int) func(plan.Measure, *memory.Account) States {
	return func(m plan.Measure, account *memory.Account) States {
		if len(m.Args) > 1 {
			return newBest(m, account, direction)
		}
		switch t := m.Column.Type(); t.Layout() {
		case vector.LayoutBool, vector.LayoutUint8:
			return newExtreme[uint8](t, account, direction)
		case vector.LayoutInt32:
			return newExtreme[int32](t, account, direction)
		case vector.LayoutInt64:
			return newExtreme[int64](t, account, direction)
		case vector.LayoutFloat32:
			return newExtreme[float32](t, account, direction)
		case vector.LayoutFloat64:
			return newExtreme[float64](t, account, direction)
		case vector.LayoutInt128:
			return newWideExtreme(t, account, direction)
		}
		return newChosen(m, account, choice{direction: direction, skipNull: true})
	}
}

func newWideExtreme(t *vector.Type, account *memory.Account, direction int) States {
	return newReduced(account, t,
		func(v *vector.Vector, row int) vector.Int128 { return vector.Values[vector.Int128](v)[row] },
		func(a, b vector.Int128) vector.Int128 {
			if b.Cmp(a) == direction {
				return b
			}
			return a
		},
		func(best vector.Int128, _ int64) (vector.Value, error) { return vector.DecimalValue(t, best), nil })
}

type extremeState[T vector.Number] struct {
	_     [0]int64 // rounds the size up to whole words
	value T
	seen  bool
}

// extreme is min or max of the commonest layouts.
type extreme[T vector.Number] struct {
	fixed[extremeState[T]]
	result *vector.Type
	isMax  bool
}

func newExtreme[T vector.Number](result *vector.Type, account *memory.Account, direction int) States {
	e := &extreme[T]{result: result, isMax: direction == greatest}
	e.account = account
	e.merge = func(into, from *extremeState[T]) {
		if from.seen {
			into.offer(from.value, e.isMax)
		}
	}
	return e
}

// offer counts NaN, which alone differs from itself, as the greatest value.
func (s *extremeState[T]) offer(value T, isMax bool) {
	low, high := value, s.value
	if isMax {
		low, high = high, low
	}
	if !s.seen || low < high || high != high { //nolint:gocritic // the test for NaN
		s.value, s.seen = value, true
	}
}

func (e *extreme[T]) Update(groups []uint32, args []*vector.Vector) error {
	v, states, isMax := args[0].Flatten(&e.flat[0]), e.states, e.isMax
	values := vector.Values[T](v)
	for _, row := range e.validRows(v) {
		states[groups[row]].offer(values[row], isMax)
	}
	return nil
}

func (e *extreme[T]) UpdateOne(rows int, args []*vector.Vector) error {
	return e.Update(groupZero(&e.zeros, rows), args)
}

func (e *extreme[T]) Finish(first, n int, into *vector.Vector) error {
	into.Reset(e.result, n)
	values := vector.Values[T](into)
	for row, state := range e.states[first : first+n] {
		if values[row] = state.value; !state.seen {
			into.SetNull(row)
		}
	}
	return nil
}
