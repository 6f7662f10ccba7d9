package arrowconv

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	arrowmemory "github.com/apache/arrow-go/v18/arrow/memory"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/vector"
	"flightd/internal/vector/vectortest"
)

func TestPackedRecordsReadBack(t *testing.T) {
	pool := memory.NewPool(1 << 30)
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 2))
		typ := vectortest.RandomType(r, 3)
		packer := NewPacker([]vector.Field{{Name: "c", Type: typ}}, pool.NewAccount())
		for range 2 {
			var want []vector.Value
			for range r.IntN(4) {
				v, values := vectortest.RandomVector(r, typ)
				if err := packer.Append(&vector.Batch{Columns: []*vector.Vector{v}, Len: v.Len}); err != nil {
					t.Fatal(err)
				}
				want = append(want, values...)
			}
			record := packer.Flush()
			if err := array.ValidateRecordFull(record); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			back, err := VectorOf(record.Column(0))
			if err != nil {
				t.Fatal(err)
			}
			vectortest.CheckRows(t, seed, "the record", back, want)
			record.Release()
		}
		if packer.Close(); pool.Used() != 0 {
			t.Fatalf("seed %d: %d bytes were not freed", seed, pool.Used())
		}
	}
}

func TestPackingAgreesWithArrowsBuilders(t *testing.T) {
	typ := vector.MapOf(vector.Text, vector.StructOf(vector.Field{Name: "n", Type: vector.DecimalOf(5, 2)}, vector.Field{Name: "l", Type: vector.ListOf(vector.Bool)}))
	want, _, err := array.FromJSON(arrowmemory.DefaultAllocator, DataType(typ), strings.NewReader(
		`[[{"key":"a key longer than a view","value":{"n":"-1.25","l":[true,null]}},{"key":"","value":null}], null, []]`))
	if err != nil {
		t.Fatal(err)
	}
	v, err := VectorOf(want)
	if err != nil {
		t.Fatal(err)
	}
	if got := v.Value(0).String(); got != `{a key longer than a view={'n': -1.25, 'l': [true, NULL]}, ''=NULL}` {
		t.Errorf("imported %s", got)
	}
	packer := NewPacker([]vector.Field{{Name: "c", Type: typ}}, memory.NewPool(1<<20).NewAccount())
	if err := packer.Append(&vector.Batch{Columns: []*vector.Vector{v}, Len: v.Len}); err != nil {
		t.Fatal(err)
	}
	if record := packer.Flush(); !array.Equal(record.Column(0), want) {
		t.Errorf("packed %s, want %s", record.Column(0), want)
	}
}

func TestDurationsDoNotWrapAround(t *testing.T) {
	read := func(unit arrow.TimeUnit, count arrow.Duration) (*vector.Vector, error) {
		builder := array.NewDurationBuilder(arrowmemory.DefaultAllocator, &arrow.DurationType{Unit: unit})
		builder.Append(count)
		return VectorOf(builder.NewArray())
	}
	if v, err := read(arrow.Nanosecond, -1<<62); err != nil || v.Value(0).Interval.Micros != -1<<62/1000 {
		t.Errorf("nanoseconds gave %v, %v", v, err)
	}
	if _, err := read(arrow.Second, 1<<62); fault.KindOf(err) != fault.Invalid {
		t.Errorf("too many seconds gave %v", err)
	}
}
