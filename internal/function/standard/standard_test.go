package standard_test

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/function/standard"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func evaluate(name string, args ...plan.Expr) (vector.Value, error) {
	call, err := function.Bind(name, args...)
	if err != nil {
		return vector.Value{}, err
	}
	return function.Constant(call, nil)
}

func TestOverflowAgreesWithBigIntegers(t *testing.T) {
	operations := map[string]func(z, x, y *big.Int) *big.Int{
		"add": (*big.Int).Add, "subtract": (*big.Int).Sub, "multiply": (*big.Int).Mul, "divide": (*big.Int).Quo,
		"power": func(z, x, y *big.Int) *big.Int { return z.Exp(x, y, nil) },
	}
	for name, operation := range operations {
		random := rand.New(rand.NewPCG(1, 2))
		for _, typ := range registry.Integers {
			bounds := kernel.BoundsOf(typ)
			least, span := bounds.Min.Big(), new(big.Int).Lsh(big.NewInt(1), uint(8*typ.Width()))
			wrap := func(n *big.Int) *big.Int {
				wrapped := new(big.Int).Sub(n, least)
				return wrapped.Add(wrapped.Mod(wrapped, span), least)
			}
			some := func() *big.Int {
				near := []*big.Int{least, new(big.Int), new(big.Int).SetUint64(random.Uint64())}[random.IntN(3)]
				return wrap(new(big.Int).Add(near, big.NewInt(random.Int64N(5)-2)))
			}
			literal := func(n *big.Int) plan.Expr {
				digits, _ := vector.Int128FromBig(n)
				return plan.Constant(vector.IntValue(typ, int64(digits.Lo)))
			}
			for range 100 {
				a, b := some(), some()
				if name == "power" || b.Sign() == 0 {
					b = big.NewInt(1 + random.Int64N(70))
				}
				exact := operation(new(big.Int), a, b)
				nearest := slices.MinFunc([]*big.Int{slices.MaxFunc([]*big.Int{exact, least}, (*big.Int).Cmp), bounds.Max.Big()}, (*big.Int).Cmp)
				for kernel, want := range map[string]*big.Int{standard.Wrapping(name): wrap(exact), standard.Saturating(name): nearest} {
					if got, err := evaluate(kernel, literal(a), literal(b)); err != nil || got.Unscaled().Big().Cmp(want) != 0 {
						t.Fatalf("%s(%s, %s) of %s = %v, %v; want %s", kernel, a, b, typ, got, err, want)
					}
				}
			}
		}
	}
}

func TestBadArgumentsAreTheQuerysFault(t *testing.T) {
	text, number := registry.Text, registry.Int
	noon := plan.Constant(vector.IntValue(vector.Timestamp, vector.MicrosPerDay/2))
	for _, test := range []struct {
		kernel  string
		args    []plan.Expr
		message string
	}{
		{standard.PatternCount, []plan.Expr{text("a"), text("("), number(1)}, "invalid regular expression"},
		{standard.PatternCount, []plan.Expr{text("a"), text(strings.Repeat("(", standard.MaxPatternBytes+1)), number(1)}, "the limit is"},
		{standard.PatternCount, []plan.Expr{text("a"), text("a"), number(0)}, "position 0"},
		{standard.PatternMatch, []plan.Expr{text("a"), text("a"), number(1), number(1), number(1)}, "no group 1"},
		{standard.Center, []plan.Expr{text("a"), number(1 << 40), text("*"), plan.True}, "too large"},
		{standard.Instant, []plan.Expr{noon, text("Mars/Olympus")}, "Mars/Olympus"},
		{standard.RoundFromOrigin, []plan.Expr{noon, text("FLOOR"), text("DAY"), number(0), noon}, "a multiple of 0"},
		{standard.RoundWithinUnit, []plan.Expr{noon, text("FLOOR"), text("DAY"), number(1), text("AEON")}, "AEON"},
	} {
		if _, err := evaluate(test.kernel, test.args...); err == nil || fault.KindOf(err) == fault.Internal || !strings.Contains(err.Error(), test.message) {
			t.Errorf("%s: got %.200v, want %q", test.kernel, err, test.message)
		}
	}
}
