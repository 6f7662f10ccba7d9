package standard

import (
	"math"
	"math/big"
	"slices"
	"strconv"

	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

// Round takes a number, how many digits to keep after the point, and one of
// RoundingModes. A decimal keeps its scale, and gains a digit.
const Round = "round_with_mode"

// RoundingModes are Substrait's. The first is SQL's.
var RoundingModes = []string{
	"TIE_AWAY_FROM_ZERO", "TIE_TO_EVEN", "TIE_TO_ODD", "TIE_TOWARDS_ZERO", "TIE_UP", "TIE_DOWN",
	"TRUNCATE", "AWAY_FROM_ZERO", "CEILING", "FLOOR",
}

// roundingMode is a position in RoundingModes.
type roundingMode int

const (
	tieAwayFromZero roundingMode = iota
	tieToEven
	tieToOdd
	tieTowardsZero
	tieUp
	tieDown
	truncate
	awayFromZero
	ceiling
	floor
)

// roundQuotient divides and rounds.
func roundQuotient(numerator, denominator *big.Int, mode roundingMode) *big.Int {
	quotient, remainder := new(big.Int).QuoRem(numerator, denominator, new(big.Int))
	if remainder.Sign() == 0 {
		return quotient
	}
	sign, isOdd := numerator.Sign()*denominator.Sign(), quotient.Bit(0) == 1
	away := [...]bool{
		tieAwayFromZero: true, tieToEven: isOdd, tieToOdd: !isOdd, tieTowardsZero: false, tieUp: sign > 0, tieDown: sign < 0,
		truncate: false, awayFromZero: true, ceiling: sign > 0, floor: sign < 0,
	}[mode]
	if half := remainder.Lsh(remainder, 1).CmpAbs(denominator); mode < truncate && half != 0 {
		away = half > 0
	}
	if away {
		quotient.Add(quotient, big.NewInt(int64(sign)))
	}
	return quotient
}

func init() {
	exact := append([]*vector.Type{registry.AnyDecimal}, registry.Integers...)
	define(Round, registry.For(exact, func(t *vector.Type) registry.Overload {
		return fn(nil, t, vector.Int32, vector.Text).MayFail().Refined(withCarry).Runs(prepareExactRound)
	})...)
	define(Round,
		fn(nil, vector.Float64, vector.Int32, vector.Text).MayFail().Runs(kernel.Scalars(roundFloat)),
		fn(nil, vector.Float32, vector.Int32, vector.Text).MayFail().Runs(kernel.Scalars(func(r *kernel.Row) float32 { return float32(roundFloat(r)) })))
}

func withCarry(s *registry.Signature) error {
	if t := s.Params[0]; t.Kind == vector.KindDecimal {
		s.Result = vector.DecimalOf(min(t.Precision+1, vector.MaxPrecision), t.Scale)
	}
	return nil
}

func modeOf(r *kernel.Row) roundingMode {
	mode := slices.Index(RoundingModes, r.Text(2))
	if mode < 0 {
		r.Failf("there is no rounding mode %q", r.Text(2))
	}
	return roundingMode(max(mode, 0))
}

func powerOfTen(n int64) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(n), nil) }

func prepareExactRound(site *kernel.Site) (kernel.Func, error) {
	bounds := kernel.BoundsOf(site.Call.Result)
	return kernel.Each(site, func(r *kernel.Row, out *vector.Vector) {
		step := powerOfTen(min(max(int64(out.Type.Scale)-r.Int(1), 0), vector.MaxPrecision+1))
		rounded, fits := vector.Int128FromBig(times(roundQuotient(r.Value(0).Unscaled().Big(), step, modeOf(r)), step))
		if !fits {
			rounded = vector.Pow10(vector.MaxPrecision)
		}
		setExact(r, out, bounds, rounded)
	}), nil
}

// roundFloat rounds the shortest decimal that stands for a float, so that 0.1 has
// no ceiling above it at one digit.
func roundFloat(r *kernel.Row) float64 {
	const mostDigits = 400 // beyond those of any DOUBLE, on either side of the point
	x := r.Value(0)
	if math.IsInf(x.Float, 0) || math.IsNaN(x.Float) {
		return x.Float
	}
	digits := min(max(r.Int(1), -mostDigits), mostDigits)
	step := new(big.Rat).SetFrac(powerOfTen(max(-digits, 0)), powerOfTen(max(digits, 0)))
	steps, _ := new(big.Rat).SetString(strconv.FormatFloat(x.Float, 'e', -1, 8*x.Type.Width()))
	steps.Quo(steps, step)
	rounded, _ := step.Mul(step, new(big.Rat).SetInt(roundQuotient(steps.Num(), steps.Denom(), modeOf(r)))).Float64()
	return math.Copysign(rounded, x.Float)
}
