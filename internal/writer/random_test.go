package writer

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"flightd/internal/vector"
)

var leafTypes = []*vector.Type{
	vector.Bool, vector.Int8, vector.Int16, vector.Int32, vector.Int64, vector.Uint8, vector.Uint16, vector.Uint32, vector.Uint64,
	vector.Float32, vector.Float64, vector.DecimalOf(9, 2), vector.DecimalOf(18, 0), vector.DecimalOf(38, 10),
	vector.Text, vector.JSON, vector.Blob, vector.UUID, vector.Date, vector.Time, vector.TimeOf(vector.Nano),
	vector.Timestamp, vector.TimestampTZ, vector.TimestampOf(vector.Nano, false),
}

// maker makes random types and columns.
type maker struct {
	*rand.Rand
	distinct uint64 // about how many values a leaf has
	nulls    float64
}

func newMaker(seed uint64) *maker {
	r := rand.New(rand.NewPCG(seed, 0))
	return &maker{r, []uint64{1, 3, 300, 1 << 40}[r.IntN(4)], []float64{0, 0.1, 0.9}[r.IntN(3)]}
}

func (m *maker) typ(depth int) *vector.Type {
	switch m.IntN(3 + 4*depth*depth) {
	case 0:
		return vector.ListOf(m.typ(depth + 1))
	case 1:
		return vector.MapOf(vector.Text, m.typ(depth+1))
	case 2:
		return vector.StructOf(vector.Field{Name: "a", Type: m.typ(depth + 1)}, vector.Field{Name: "b", Type: m.typ(depth + 1)})
	}
	return leafTypes[m.IntN(len(leafTypes))]
}

func (m *maker) value(t *vector.Type) vector.Value {
	if m.Float64() < m.nulls {
		return vector.NullValue(t)
	}
	x := vector.Value{Type: t}
	switch t.Kind {
	case vector.KindStruct:
		x.Items = []vector.Value{m.value(t.Fields[0].Type), m.value(t.Fields[1].Type)}
	case vector.KindList, vector.KindMap:
		for range m.IntN(4) {
			if t.Kind == vector.KindMap {
				x.Items = append(x.Items, m.leaf(vector.Text))
			}
			x.Items = append(x.Items, m.value(t.Element()))
		}
	default:
		return m.leaf(t)
	}
	return x
}

func (m *maker) leaf(t *vector.Type) vector.Value {
	bits := (m.Uint64N(m.distinct) + 1) * 0x9e3779b97f4a7c15
	x := vector.Value{Type: t, Int: int64(bits) >> (64 - 8*min(t.Width(), 8))}
	switch {
	case t.Kind == vector.KindBool:
		x.Int &= 1
	case t.IsUnsigned():
		x.Int = int64(bits >> (64 - 8*t.Width()))
	case t.IsFloat():
		x.Float = []float64{float64(int16(bits)) / 4, float64(int8(bits)), 0, math.Inf(-1)}[bits>>62]
	case t.Layout() == vector.LayoutInt128:
		x.Wide = vector.Int128{Hi: x.Int >> 8, Lo: bits}
	case t.Kind == vector.KindDecimal:
		x.Int %= 1e9
	case t.Kind == vector.KindTime:
		x.Int = int64(bits % 86_400_000_000)
	case t.Kind == vector.KindUUID:
		x.Bytes = fmt.Sprintf("%016x", bits)
	case t.Layout() == vector.LayoutView:
		x.Bytes = strings.Repeat("é", int(bits>>40%4*15)) + fmt.Sprint(bits)[:bits>>50%15]
	}
	return x
}

// column returns n rows in a random form.
func (m *maker) column(t *vector.Type, n int) *vector.Vector {
	flat := func(n int) *vector.Vector {
		v := vector.New(t, 0)
		for range n {
			v.AppendValue(m.value(t))
		}
		return v
	}
	v := &vector.Vector{}
	switch m.IntN(5) {
	case 0:
		v.ResetConstant(m.value(t), n)
	case 1:
		entries := flat(1 + m.IntN(2*n))
		entries.ID = vector.NewID() * m.Uint64N(2)
		for i := range v.ResetDictionary(entries, n) {
			v.Codes[i] = uint32(m.IntN(entries.Len))
		}
	default:
		return flat(n)
	}
	return v
}
