package vector_test

import (
	"bytes"
	"math/big"
	"math/rand/v2"
	"testing"

	"flightd/internal/vector"
	"flightd/internal/vector/vectortest"
)

func TestCopiesKeepTheirRows(t *testing.T) {
	var scratch, all vector.Vector // reused across types, as operators reuse theirs
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 1))
		typ, want := vectortest.RandomType(r, 3), []vector.Value(nil)
		all.Reset(typ, 0)
		for range 3 {
			v, values := vectortest.RandomVector(r, typ)
			vectortest.CheckRows(t, seed, "the vector", v, values)
			vectortest.CheckRows(t, seed, "Flatten", v.Flatten(&scratch), values)
			all.Append(v, vector.Rows(v.Len))
			want = append(want, values...)
		}
		vectortest.CheckRows(t, seed, "Append", &all, want)
	}
}

func TestKeysOrderAsValuesDo(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 3))
		v, values := vectortest.RandomVector(r, vectortest.RandomType(r, 2))
		for row := 1; row < v.Len; row++ {
			want := values[row-1].Compare(values[row])
			byKey := bytes.Compare(vector.AppendKey(nil, v, row-1), vector.AppendKey(nil, v, row))
			if byRow := vector.Compare(v, row-1, v, row); byRow != want || byKey != want {
				t.Fatalf("seed %d: %s against %s: value %d, row %d, key %d", seed, values[row-1], values[row], want, byRow, byKey)
			}
		}
	}
}

func TestInt128AgreesWithBigIntegers(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	random := func() vector.Int128 {
		n := vector.Int128{Lo: r.Uint64(), Hi: int64(r.Uint64())}.Big()
		narrowed, _ := vector.Int128FromBig(n.Rsh(n, r.UintN(127)))
		return narrowed
	}
	check := func(op string, a, b, got vector.Int128, ok bool, want *big.Int) {
		if fits := want.BitLen() < 128; ok != fits || fits && got.Big().Cmp(want) != 0 {
			t.Fatalf("%s %s %s = %s (%v), want %s", a, op, b, got, ok, want)
		}
	}
	for range 20_000 {
		a, b := random(), random()
		got, ok := a.Add(b)
		check("+", a, b, got, ok, new(big.Int).Add(a.Big(), b.Big()))
		got, ok = a.Sub(b)
		check("-", a, b, got, ok, new(big.Int).Sub(a.Big(), b.Big()))
		got, ok = a.Mul(b)
		check("*", a, b, got, ok, new(big.Int).Mul(a.Big(), b.Big()))
		check("* of low words", a, b, vector.Mul64(int64(a.Lo), int64(b.Lo)), true, new(big.Int).Mul(big.NewInt(int64(a.Lo)), big.NewInt(int64(b.Lo))))
		if b != (vector.Int128{}) {
			quotient, remainder := a.QuoRem(b)
			check("/", a, b, quotient, true, new(big.Int).Quo(a.Big(), b.Big()))
			check("%", a, b, remainder, true, new(big.Int).Rem(a.Big(), b.Big()))
		}
	}
}
