package aggregate

import (
	"math"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// folded is a rarer aggregate of fixed size, which pays a call for each row.
// It skips rows in which an argument is NULL.
type folded[S any] struct {
	fixed[S]
	arity  int
	result *vector.Type
	// one returns the state of a single row. y is nil with one argument.
	one    func(x, y *vector.Vector, row int) S
	finish func(*S) (vector.Value, error)
}

func (f *folded[S]) Update(groups []uint32, args []*vector.Vector) error {
	x, y := args[0].Flatten(&f.flat[0]), (*vector.Vector)(nil)
	if f.arity > 1 {
		y = args[1].Flatten(&f.flat[1])
	}
	f.imported = vector.Resized(f.imported, 1)
	for _, row := range f.validRows(x) {
		if y == nil || !y.IsNull(int(row)) {
			f.imported[0] = f.one(x, y, int(row))
			f.merge(&f.states[groups[row]], &f.imported[0])
		}
	}
	return nil
}

func (f *folded[S]) UpdateOne(rows int, args []*vector.Vector) error {
	return f.Update(groupZero(&f.zeros, rows), args)
}

func (f *folded[S]) Finish(first, n int, into *vector.Vector) error {
	into.Reset(f.result, 0)
	for group := first; group < first+n; group++ {
		value, err := f.finish(&f.states[group])
		if err != nil {
			return err
		}
		into.AppendValue(value)
	}
	return nil
}

// reduced is the combination of count values.
type reduced[T any] struct {
	value T
	count int64
}

// newReduced folds values with an associative function. Without any, it is NULL.
func newReduced[T any](account *memory.Account, result *vector.Type, read func(*vector.Vector, int) T,
	combine func(a, b T) T, finish func(value T, count int64) (vector.Value, error),
) States {
	f := &folded[reduced[T]]{arity: 1, result: result}
	f.account = account
	f.one = func(x, _ *vector.Vector, row int) reduced[T] { return reduced[T]{read(x, row), 1} }
	f.merge = func(into, from *reduced[T]) {
		if into.count == 0 {
			*into = *from
		} else if from.count > 0 {
			*into = reduced[T]{combine(into.value, from.value), into.count + from.count}
		}
	}
	f.finish = func(state *reduced[T]) (vector.Value, error) {
		if state.count == 0 {
			return vector.NullValue(result), nil
		}
		return finish(state.value, state.count)
	}
	return f
}

func init() {
	defineBits("bit_and", func(a, b int64) int64 { return a & b })
	defineBits("bit_or", func(a, b int64) int64 { return a | b })
	defineBits("bit_xor", func(a, b int64) int64 { return a ^ b })
	define("product", definition{bind: doubles(1, vector.Float64), states: func(_ plan.Measure, account *memory.Account) States {
		return newReduced(account, vector.Float64, doubleAt, func(a, b float64) float64 { return a * b },
			func(product float64, _ int64) (vector.Value, error) { return vector.DoubleValue(product), nil })
	}})
	define("geomean geometric_mean", definition{bind: doubles(1, vector.Float64), states: newGeometricMean})
}

func doubleAt(v *vector.Vector, row int) float64 { return vector.Values[float64](v)[row] }

func defineBits(name string, combine func(a, b int64) int64) {
	define(name, definition{
		bind: func(args []plan.Expr) (*vector.Type, error) {
			if len(args) != 1 || !args[0].Type().IsInteger() && args[0].Type().Kind != vector.KindNull {
				return nil, errNoOverload
			}
			return args[0].Type(), nil
		},
		states: func(m plan.Measure, account *memory.Account) States {
			t := m.Column.Type()
			return newReduced(account, t, func(v *vector.Vector, row int) int64 { return v.Value(row).Int }, combine,
				func(bits, _ int64) (vector.Value, error) { return vector.IntValue(t, bits), nil })
		},
	})
}

func newGeometricMean(_ plan.Measure, account *memory.Account) States {
	type logarithms struct{ sum, least float64 }
	return newReduced(account, vector.Float64,
		func(v *vector.Vector, row int) logarithms {
			return logarithms{math.Log(doubleAt(v, row)), doubleAt(v, row)}
		},
		func(a, b logarithms) logarithms { return logarithms{a.sum + b.sum, min(a.least, b.least)} },
		func(total logarithms, count int64) (vector.Value, error) {
			if total.least < 0 {
				return vector.Value{}, fault.Invalidf("geomean: %v has no logarithm", total.least)
			}
			return vector.DoubleValue(math.Exp(total.sum / float64(count))), nil
		})
}

// compensatedStates sums doubles and keeps what each addition rounds away.
func compensatedStates(average bool) func(plan.Measure, *memory.Account) States {
	type total struct{ sum, lost float64 }
	return func(_ plan.Measure, account *memory.Account) States {
		return newReduced(account, vector.Float64,
			func(v *vector.Vector, row int) total { return total{sum: doubleAt(v, row)} },
			func(a, b total) total {
				sum := a.sum + b.sum
				ofB := sum - a.sum
				return total{sum, a.lost + b.lost + (a.sum - (sum - ofB)) + (b.sum - ofB)}
			},
			func(t total, count int64) (vector.Value, error) {
				if !math.IsNaN(t.lost) {
					t.sum += t.lost
				}
				if average {
					t.sum /= float64(count)
				}
				return vector.DoubleValue(t.sum), nil
			})
	}
}

func newIntervalSum(account *memory.Account, average bool) States {
	type total struct {
		months, days int64
		micros       vector.Int128
	}
	return newReduced(account, vector.IntervalType,
		func(v *vector.Vector, row int) total {
			i := vector.Values[vector.Interval](v)[row]
			return total{int64(i.Months), int64(i.Days), vector.Int128From(i.Micros)}
		},
		func(a, b total) total {
			micros, _ := a.micros.Add(b.micros)
			return total{a.months + b.months, a.days + b.days, micros}
		},
		func(t total, count int64) (vector.Value, error) {
			if average {
				// What a larger unit leaves over goes into the next smaller one.
				spareDays := t.months % count * 30
				t.micros, _ = t.micros.Add(vector.Mul64(t.days%count+spareDays%count, vector.MicrosPerDay))
				t.micros, _ = t.micros.QuoRem(vector.Int128From(count))
				t.months, t.days = t.months/count, t.days/count+spareDays/count
			}
			micros, fits := t.micros.Int64()
			if !fits || int64(int32(t.months)) != t.months || int64(int32(t.days)) != t.days {
				return vector.Value{}, fault.Invalidf("overflow: %d months, %d days and %s microseconds are no INTERVAL", t.months, t.days, t.micros)
			}
			return vector.Value{Type: vector.IntervalType, Interval: vector.Interval{Months: int32(t.months), Days: int32(t.days), Micros: micros}}, nil
		})
}
