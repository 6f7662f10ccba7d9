package vector

import (
	"bytes"
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
	"time"
)

func variantOf(x Value) VariantValue { return VariantValue(x.AsVariant().Bytes) }

func randomNumber(random *rand.Rand) Value {
	n := random.Int64() >> random.IntN(64) * int64(1-2*random.IntN(2))
	switch random.IntN(5) {
	case 0:
		return IntValue(Int64, n)
	case 1:
		return DecimalValue(DecimalOf(MaxPrecision, random.IntN(MaxPrecision)), Mul64(n, random.Int64()>>random.IntN(64)))
	case 2:
		return DecimalValue(DecimalOf(MaxPrecision, 2), Int128From(n%20*50))
	case 3:
		return DoubleValue(float64(n%20) / 2)
	}
	return DoubleValue(math.Ldexp(random.Float64()-0.5, random.IntN(2000)-1000))
}

func TestVariantNumbersKeepTheirValueAndOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	exactly := func(x Value) *big.Rat {
		r, _ := new(big.Rat).SetString(x.String())
		return r
	}
	for range 5000 {
		x, y := randomNumber(random), randomNumber(random)
		if back := variantOf(x).Open(); back.String() != x.String() {
			t.Fatalf("%s came back as %s", x, back)
		}
		want := exactly(x).Cmp(exactly(y))
		if got := bytes.Compare(variantOf(x).AppendComparable(nil), variantOf(y).AppendComparable(nil)); got != want {
			t.Fatalf("%s against %s: got %d, want %d", x, y, got, want)
		}
		if got := cmp.Compare(variantOf(x), variantOf(y)); want != 0 && got != want {
			t.Fatalf("%s sorts wrongly beside %s", x, y)
		}
	}
}

func TestVariantsSortByKindAndComeBack(t *testing.T) {
	list := func(items ...Value) Value { return Value{Type: VariantArray, Items: items} }
	one := IntValue(Int64, 1)
	ascending := []Value{
		BoolValue(false), BoolValue(true), DoubleValue(math.Inf(-1)), IntValue(Int64, math.MinInt64), DoubleValue(math.Copysign(0, -1)),
		{Type: Float32, Float: float64(float32(10.11))}, IntValue(Uint64, -1), DoubleValue(math.Inf(1)), DoubleValue(math.NaN()),
		TextValue(""), TextValue("a"), TextValue("a\x00"), TextValue("a\x00\x00b"), TextValue("a\x01"), {Type: Blob, Bytes: "\x00\xff"},
		{Type: UUID, Bytes: "0123456789abcdef"}, IntValue(TimestampOf(Nano, false), -1), IntValue(Date, 0), IntValue(Timestamp, 1),
		IntValue(Timestamp, math.MaxInt64), IntValue(TimestampTZ, -1_500_000), IntValue(Time, 1),
		list(), list(one.AsVariant()), list(one.AsVariant(), NullValue(Variant)), {Type: VariantObject},
	}
	for i, x := range ascending {
		v := variantOf(x)
		if v.Open().String() != x.String() || i > 0 && variantOf(ascending[i-1]) >= v {
			t.Errorf("%s came back as %s, or is out of order", x, v.Open())
		}
		if got := variantOf(list(x, one)); got.Element(1) != v || got.Element(2) != variantOf(one) || got.Element(3) != "" {
			t.Errorf("%s is not found in an array", x)
		}
	}
}

func TestVariantObjects(t *testing.T) {
	inner := Value{Type: StructOf(Field{"z", Date}, Field{"", Null}), Items: []Value{IntValue(Date, 1), NullValue(Null)}}
	v := variantOf(Value{Type: VariantObject, Items: []Value{
		TextValue("b"), inner, TextValue("a\n"), DecimalValue(DecimalOf(MaxPrecision, MaxPrecision), Int128From(-5)), TextValue("b"), TextValue("second"),
	}})
	const want = `{"a\n":-0.00000000000000000000000000000000000005,"b":{"":null,"z":"1970-01-02"}}`
	if got := string(v.AppendJSON(nil, time.UTC)); got != want {
		t.Errorf("got %s", got)
	}
	if v.Member("b") != variantOf(inner) || v.Member("a") != "" || v.Member("c") != "" || v.Element(1) != "" || !v.Member("b").Member("").IsNull() {
		t.Error("a member is wrong")
	}
}
