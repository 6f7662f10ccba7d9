package vector

import (
	"bytes"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	arrowmemory "github.com/apache/arrow-go/v18/arrow/memory"

	"flightd/internal/memory"
)

var scalarTypes = []*Type{
	Bool, Int8, Int16, Int32, Int64, Uint8, Uint64, Float32, Float64, DecimalOf(9, 2), DecimalOf(30, 4),
	Text, Text, Text, Blob, Date, Time, TimestampOf(Nano, true), IntervalType,
}

func randomType(r *rand.Rand, depth int) *Type {
	switch choice := r.IntN(7); {
	case depth == 0 || choice > 2:
		return scalarTypes[r.IntN(len(scalarTypes))]
	case choice == 0:
		return ListOf(randomType(r, depth-1))
	case choice == 1:
		return MapOf(randomType(r, 0), randomType(r, depth-1))
	}
	return StructOf(Field{"a", randomType(r, depth-1)}, Field{"b", randomType(r, depth-1)})
}

func randomValue(r *rand.Rand, t *Type, mayBeNull bool) Value {
	x := Value{Type: t, Null: mayBeNull && r.IntN(5) == 0}
	switch n := r.Int64N(200) - 100; {
	case x.Null:
	case t.IsFloat():
		x.Float = []float64{math.NaN(), math.Inf(-1), math.Copysign(0, -1), 0, float64(n) / 4}[r.IntN(5)]
	case t.Layout() == LayoutInt128:
		x.Wide = Mul64(n, math.MaxInt64)
	case t.Kind == KindInterval:
		x.Interval = Interval{int32(n % 2), int32(n), n}
	case t.Layout() == LayoutView:
		x.Bytes = strings.Repeat("a\x00é"[:r.IntN(3)]+"b", r.IntN(30))
	case t.IsNested():
		for i, count := 0, r.IntN(4); i < count && t.Kind != KindStruct || i == 0 && t.Kind == KindStruct; i++ {
			for f, field := range t.Fields {
				x.Items = append(x.Items, randomValue(r, field.Type, t.Kind != KindMap || f == 1))
			}
		}
	case t.Kind == KindBool:
		x.Int = n & 1
	case t.Kind == KindUint8 || t.Kind == KindTime:
		x.Int = n & 127
	default:
		x.Int = n
	}
	return x
}

// randomVector returns a vector in a random form, and its rows.
func randomVector(r *rand.Rand, t *Type) (*Vector, []Value) {
	entries := make([]Value, 1+r.IntN(80))
	for i := range entries {
		entries[i] = randomValue(r, t, true)
	}
	flat, v := FromValues(t, entries...), &Vector{}
	rows, values := make([]int32, r.IntN(200)), []Value(nil)
	for i := range rows {
		rows[i] = r.Int32N(int32(len(entries)))
		values = append(values, entries[rows[i]])
	}
	switch first := r.IntN(len(entries)); r.IntN(4) {
	case 0:
		v.ResetConstant(entries[0], len(rows))
		values = slices.Repeat(entries[:1], len(rows))
	case 1:
		flat.ID = NewID()
		copy(v.ResetDictionary(flat, len(rows)), Reinterpret[uint32](rows))
	case 2:
		v.Take(flat, rows)
	default:
		v.Slice(flat, first, len(entries)-first)
		values = entries[first:]
	}
	return v, values
}

func checkRows(t *testing.T, seed uint64, what string, v *Vector, want []Value) {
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

func TestCopiesKeepTheirRows(t *testing.T) {
	var scratch, all Vector // reused across types, as operators reuse theirs
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 1))
		typ, want := randomType(r, 3), []Value(nil)
		all.Reset(typ, 0)
		for range 3 {
			v, values := randomVector(r, typ)
			checkRows(t, seed, "the vector", v, values)
			checkRows(t, seed, "Flatten", v.Flatten(&scratch), values)
			all.Append(v, Rows(v.Len))
			want = append(want, values...)
		}
		checkRows(t, seed, "Append", &all, want)
	}
}

func TestPackedRecordsReadBack(t *testing.T) {
	pool := memory.NewPool(1 << 30)
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 2))
		typ := randomType(r, 3)
		packer := NewPacker([]Field{{"c", typ}}, pool.NewAccount())
		for range 2 {
			var want []Value
			for range r.IntN(4) {
				v, values := randomVector(r, typ)
				if err := packer.Append(&Batch{[]*Vector{v}, v.Len}); err != nil {
					t.Fatal(err)
				}
				want = append(want, values...)
			}
			record, _ := packer.Flush()
			if err := array.ValidateRecordFull(record); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			back, err := FromArrow(record.Column(0))
			if err != nil {
				t.Fatal(err)
			}
			checkRows(t, seed, "the record", back, want)
			record.Release()
		}
		if packer.Close(); pool.Used() != 0 {
			t.Fatalf("seed %d: %d bytes were not freed", seed, pool.Used())
		}
	}
}

func TestPackingAgreesWithArrowsBuilders(t *testing.T) {
	typ := MapOf(Text, StructOf(Field{"n", DecimalOf(5, 2)}, Field{"l", ListOf(Bool)}))
	want, _, err := array.FromJSON(arrowmemory.DefaultAllocator, typ.Arrow(), strings.NewReader(
		`[[{"key":"a key longer than a view","value":{"n":"-1.25","l":[true,null]}},{"key":"","value":null}], null, []]`))
	if err != nil {
		t.Fatal(err)
	}
	v, err := FromArrow(want)
	if err != nil {
		t.Fatal(err)
	}
	if got := v.Value(0).String(); got != `{a key longer than a view={'n': -1.25, 'l': [true, NULL]}, ''=NULL}` {
		t.Errorf("imported %s", got)
	}
	packer := NewPacker([]Field{{"c", typ}}, memory.NewPool(1<<20).NewAccount())
	if err := packer.Append(&Batch{[]*Vector{v}, v.Len}); err != nil {
		t.Fatal(err)
	}
	if record, _ := packer.Flush(); !array.Equal(record.Column(0), want) {
		t.Errorf("packed %s, want %s", record.Column(0), want)
	}
}

func TestKeysOrderAsValuesDo(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 3))
		v, values := randomVector(r, randomType(r, 2))
		for row := 1; row < v.Len; row++ {
			want := values[row-1].Compare(values[row])
			byKey := bytes.Compare(AppendKey(nil, v, row-1), AppendKey(nil, v, row))
			if byRow := Compare(v, row-1, v, row); byRow != want || byKey != want {
				t.Fatalf("seed %d: %s against %s: value %d, row %d, key %d", seed, values[row-1], values[row], want, byRow, byKey)
			}
		}
	}
}

func TestInt128AgreesWithBigIntegers(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	random := func() Int128 {
		n := Int128{r.Uint64(), int64(r.Uint64())}.Big()
		narrowed, _ := Int128FromBig(n.Rsh(n, r.UintN(127)))
		return narrowed
	}
	check := func(op string, a, b, got Int128, ok bool, want *big.Int) {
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
		check("* of low words", a, b, Mul64(int64(a.Lo), int64(b.Lo)), true, new(big.Int).Mul(big.NewInt(int64(a.Lo)), big.NewInt(int64(b.Lo))))
		if b != (Int128{}) {
			quotient, remainder := a.QuoRem(b)
			check("/", a, b, quotient, true, new(big.Int).Quo(a.Big(), b.Big()))
			check("%", a, b, remainder, true, new(big.Int).Rem(a.Big(), b.Big()))
		}
	}
}
