// Package vectortest makes random vectors for property tests.
package vectortest

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"flightd/internal/vector"
)

var scalarTypes = []*vector.Type{
	vector.Bool, vector.Int8, vector.Int16, vector.Int32, vector.Int64, vector.Uint8, vector.Uint64, vector.Float32, vector.Float64, vector.DecimalOf(9, 2), vector.DecimalOf(30, 4),
	vector.Text, vector.Text, vector.Text, vector.Blob, vector.Date, vector.Time, vector.TimestampOf(vector.Nano, true), vector.IntervalType,
}

// RandomType returns a type that nests at most depth times.
func RandomType(r *rand.Rand, depth int) *vector.Type {
	switch choice := r.IntN(7); {
	case depth == 0 || choice > 2:
		return scalarTypes[r.IntN(len(scalarTypes))]
	case choice == 0:
		return vector.ListOf(RandomType(r, depth-1))
	case choice == 1:
		return vector.MapOf(RandomType(r, 0), RandomType(r, depth-1))
	}
	return vector.StructOf(vector.Field{Name: "a", Type: RandomType(r, depth-1)}, vector.Field{Name: "b", Type: RandomType(r, depth-1)})
}

func randomValue(r *rand.Rand, t *vector.Type, mayBeNull bool) vector.Value {
	x := vector.Value{Type: t, Null: mayBeNull && r.IntN(5) == 0}
	switch n := r.Int64N(200) - 100; {
	case x.Null:
	case t.IsFloat():
		x.Float = []float64{math.NaN(), math.Inf(-1), math.Copysign(0, -1), 0, float64(n) / 4}[r.IntN(5)]
	case t.Layout() == vector.LayoutInt128:
		x.Wide = vector.Mul64(n, math.MaxInt64)
	case t.Kind == vector.KindInterval:
		x.Interval = vector.Interval{Months: int32(n % 2), Days: int32(n), Micros: n}
	case t.Layout() == vector.LayoutView:
		x.Bytes = strings.Repeat("a\x00é"[:r.IntN(3)]+"b", r.IntN(30))
	case t.IsNested():
		for i, count := 0, r.IntN(4); i < count && t.Kind != vector.KindStruct || i == 0 && t.Kind == vector.KindStruct; i++ {
			for f, field := range t.Fields {
				x.Items = append(x.Items, randomValue(r, field.Type, t.Kind != vector.KindMap || f == 1))
			}
		}
	case t.Kind == vector.KindBool:
		x.Int = n & 1
	case t.Kind == vector.KindUint8 || t.Kind == vector.KindTime:
		x.Int = n & 127
	default:
		x.Int = n
	}
	return x
}

// RandomVector returns a vector in a random form, and its rows.
func RandomVector(r *rand.Rand, t *vector.Type) (*vector.Vector, []vector.Value) {
	entries := make([]vector.Value, 1+r.IntN(80))
	for i := range entries {
		entries[i] = randomValue(r, t, true)
	}
	flat, v := vector.FromValues(t, entries...), &vector.Vector{}
	rows, values := make([]int32, r.IntN(200)), []vector.Value(nil)
	for i := range rows {
		rows[i] = r.Int32N(int32(len(entries)))
		values = append(values, entries[rows[i]])
	}
	switch first := r.IntN(len(entries)); r.IntN(4) {
	case 0:
		v.ResetConstant(entries[0], len(rows))
		values = slices.Repeat(entries[:1], len(rows))
	case 1:
		flat.ID = vector.NewID()
		copy(v.ResetDictionary(flat, len(rows)), vector.Reinterpret[uint32](rows))
	case 2:
		v.Take(flat, rows)
	default:
		v.Slice(flat, first, len(entries)-first)
		values = entries[first:]
	}
	return v, values
}

// CheckRows fails the test unless v has the wanted rows.
func CheckRows(t *testing.T, seed uint64, what string, v *vector.Vector, want []vector.Value) {
	t.Helper()
	if v.Len != len(want) {
		t.Fatalf("seed %d: %s has %d rows, want %d", seed, what, v.Len, len(want))
	}
	for row, x := range want {
		if got := v.Value(row); got.Compare(x) != 0 {
			t.Fatalf("seed %d: %s of %s: row %d is %s, want %s", seed, what, v.Type, row, got, x)
		}
	}
}
