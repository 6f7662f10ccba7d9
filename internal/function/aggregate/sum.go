package aggregate

import (
	"math/bits"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func init() {
	define("sum", definition{bind: bindSum, states: sumStates(false)})
	define("avg mean", definition{bind: bindAverage, states: sumStates(true)})
	define("count_if countif", definition{bind: bindCountIf, states: sumStates(false)})
	define("fsum kahan_sum sumkahan", definition{bind: doubles(1, vector.Float64), states: compensatedStates(false)})
	define("favg", definition{bind: doubles(1, vector.Float64), states: compensatedStates(true)})
}

func bindSum(args []plan.Expr) (*vector.Type, error) {
	if len(args) != 1 {
		return nil, errNoOverload
	}
	switch t := args[0].Type(); {
	case t.Kind == vector.KindDecimal:
		return vector.DecimalOf(vector.MaxPrecision, t.Scale), nil
	case t.Kind == vector.KindUint64:
		return vector.DecimalOf(vector.MaxPrecision, 0), cast(&args[0], vector.DecimalOf(20, 0))
	case t.IsFloat():
		return vector.Float64, cast(&args[0], vector.Float64)
	case t.Kind == vector.KindBool:
		return vector.Int64, cast(&args[0], vector.Int64)
	case t.Kind == vector.KindInterval:
		return t, nil
	}
	return vector.Int64, castNumber(&args[0], vector.Int64)
}

func bindCountIf(args []plan.Expr) (*vector.Type, error) {
	if _, err := oneAs(vector.Bool, nil)(args); err != nil {
		return nil, err
	}
	return bindSum(args)
}

func bindAverage(args []plan.Expr) (*vector.Type, error) {
	if len(args) == 1 {
		switch t := args[0].Type(); t.Kind {
		case vector.KindDate:
			return vector.Timestamp, cast(&args[0], vector.Timestamp)
		case vector.KindTimestamp, vector.KindTime, vector.KindInterval:
			return t, nil
		}
	}
	_, err := bindSum(args)
	return vector.Float64, err
}

func sumStates(average bool) func(plan.Measure, *memory.Account) States {
	return func(m plan.Measure, account *memory.Account) States {
		switch m.Args[0].Type().Layout() {
		case vector.LayoutFloat64:
			return &floatSum{fixed[floatTotal]{account: account, merge: (*floatTotal).merge}, average}
		case vector.LayoutInterval:
			return newIntervalSum(account, average)
		}
		s := &exactSum{argument: m.Args[0].Type(), result: m.Column.Type(), average: average}
		s.account, s.merge = account, s.mergeTotals
		return s
	}
}

// exactTotal is wide enough that no sum of 64-bit values overflows on the way.
type exactTotal struct {
	sum   vector.Int128
	count int64
}

func (t *exactTotal) add(n int64) {
	lo, carry := bits.Add64(t.sum.Lo, uint64(n), 0)
	hi, _ := bits.Add64(uint64(t.sum.Hi), uint64(n>>63), carry)
	t.sum = vector.Int128{Lo: lo, Hi: int64(hi)}
	t.count++
}

// exactSum adds integers, decimals and timestamps.
type exactSum struct {
	fixed[exactTotal]
	argument, result *vector.Type
	average          bool
	overflowed       bool
}

func (s *exactSum) mergeTotals(into, from *exactTotal) {
	sum, ok := into.sum.Add(from.sum)
	into.sum, into.count, s.overflowed = sum, into.count+from.count, s.overflowed || !ok
}

func (s *exactSum) overflow() error {
	if s.overflowed {
		return fault.Invalidf("overflow: a sum of %s has more than %d digits", s.argument, vector.MaxPrecision)
	}
	return nil
}

func (s *exactSum) Update(groups []uint32, args []*vector.Vector) error {
	v, totals := args[0].Flatten(&s.flat[0]), s.states
	if s.argument.Layout() == vector.LayoutInt128 {
		values, fits := vector.Values[vector.Int128](v), true
		for _, row := range s.validRows(v) {
			total := &totals[groups[row]]
			sum, ok := total.sum.Add(values[row])
			total.sum, fits = sum, fits && ok
			total.count++
		}
		s.overflowed = !fits
		return s.overflow()
	}
	values := vector.Values[int64](v)[:len(groups)]
	if v.Valid == nil {
		for row, group := range groups {
			totals[group].add(values[row])
		}
		return nil
	}
	for _, row := range s.validRows(v) {
		totals[groups[row]].add(values[row])
	}
	return nil
}

func (s *exactSum) UpdateOne(rows int, args []*vector.Vector) error {
	if s.argument.Layout() == vector.LayoutInt128 {
		return s.Update(groupZero(&s.zeros, rows), args)
	}
	// The halves of the values cannot overflow within a batch, and need no carry.
	v := args[0].Flatten(&s.flat[0])
	values, valid := vector.Values[int64](v), s.validRows(v)
	var low, high int64
	for _, row := range valid {
		low += int64(uint32(values[row]))
		high += values[row] >> 32
	}
	sum, _ := vector.Mul64(high, 1<<32).Add(vector.Int128From(low))
	s.mergeTotals(&s.states[0], &exactTotal{sum, int64(len(valid))})
	return s.overflow()
}

func (s *exactSum) Import(groups []uint32, from []*vector.Vector) error {
	if err := s.fixed.Import(groups, from); err != nil {
		return err
	}
	return s.overflow()
}

func (s *exactSum) Finish(first, n int, into *vector.Vector) error {
	into.Reset(s.result, n)
	floats, wide, narrow := vector.Values[float64](into), vector.Values[vector.Int128](into), vector.Values[int64](into)
	scale := vector.Pow10(s.argument.Scale).Float64()
	for row, total := range s.states[first : first+n] {
		fits := true
		switch {
		case total.count == 0:
			into.SetNull(row)
		case s.result.IsFloat():
			floats[row] = total.sum.Float64() / (float64(total.count) * scale)
		case s.average:
			narrow[row], _ = total.sum.QuoRound(vector.Int128From(total.count)).Int64()
		case s.result.Kind == vector.KindDecimal:
			wide[row], fits = total.sum, total.sum.Fits(vector.MaxPrecision)
		default:
			narrow[row], fits = total.sum.Int64()
		}
		if !fits {
			sum := vector.DecimalValue(vector.DecimalOf(vector.MaxPrecision, s.argument.Scale), total.sum)
			return fault.Invalidf("overflow: the sum %s does not fit in %s", sum, s.result)
		}
	}
	return nil
}

type floatTotal struct {
	sum   float64
	count int64
}

func (t *floatTotal) merge(from *floatTotal) { t.sum, t.count = t.sum+from.sum, t.count+from.count }

type floatSum struct {
	fixed[floatTotal]
	average bool
}

func (s *floatSum) Update(groups []uint32, args []*vector.Vector) error {
	v, totals := args[0].Flatten(&s.flat[0]), s.states
	values := vector.Values[float64](v)
	for _, row := range s.validRows(v) {
		total := &totals[groups[row]]
		total.sum += values[row]
		total.count++
	}
	return nil
}

func (s *floatSum) UpdateOne(_ int, args []*vector.Vector) error {
	v := args[0].Flatten(&s.flat[0])
	values, valid, sum := vector.Values[float64](v), s.validRows(v), s.states[0].sum
	for _, row := range valid {
		sum += values[row]
	}
	s.states[0] = floatTotal{sum, s.states[0].count + int64(len(valid))}
	return nil
}

func (s *floatSum) Finish(first, n int, into *vector.Vector) error {
	into.Reset(vector.Float64, n)
	values := vector.Values[float64](into)
	for row, total := range s.states[first : first+n] {
		if values[row] = total.sum; total.count == 0 {
			into.SetNull(row)
		} else if s.average {
			values[row] /= float64(total.count)
		}
	}
	return nil
}
