package shred

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"flightd/internal/testenv"
	"flightd/internal/vector"
	"flightd/internal/writer"
)

var (
	oddKeys    = []string{"", "é", "日本語", "🙂", "a b", `"quoted"`, "it's", `back\slash`, "A", "a", "<&>", "tab\t", "\u2028", strings.Repeat("long ", 30)}
	valueTypes = []*vector.Type{
		vector.Text, vector.Text, vector.Bool, vector.Int8, vector.Int64, vector.Float64, vector.DecimalOf(30, 2), vector.Blob, vector.Date, vector.TimestampTZ,
		vector.ListOf(vector.Text), vector.MapOf(vector.Text, vector.Int64),
		vector.StructOf(vector.Field{Name: "x", Type: vector.Int64}, vector.Field{Name: "y", Type: vector.ListOf(vector.Bool)}),
	}
)

// mapMaker makes the rows of one table. Its keys come in groups, of which a row mostly uses one.
type mapMaker struct {
	*rand.Rand
	typ               *vector.Type
	keys              []string
	groups            int
	nulls, duplicates float64
}

func newMapMaker(seed uint64) *mapMaker {
	r := rand.New(rand.NewPCG(seed, 1))
	m := &mapMaker{
		Rand: r, typ: vector.MapOf(vector.Text, valueTypes[seed%uint64(len(valueTypes))]), keys: slices.Clone(oddKeys),
		groups: 1 + r.IntN(6), nulls: float64(r.IntN(3)) / 10, duplicates: float64(r.IntN(3)) / 20,
	}
	for i := range r.IntN(40) {
		m.keys = append(m.keys, fmt.Sprint("key", i))
	}
	r.Shuffle(len(m.keys), func(i, j int) { m.keys[i], m.keys[j] = m.keys[j], m.keys[i] })
	return m
}

func (m *mapMaker) row() vector.Value {
	row := vector.Value{Type: m.typ, Null: m.IntN(12) == 0}
	if row.Null || m.IntN(12) == 0 {
		return row
	}
	group := m.IntN(m.groups)
	for _, i := range m.Perm(len(m.keys)) {
		if i%m.groups == group && m.IntN(1+i/8) == 0 || m.IntN(400) == 0 {
			for once := true; once || m.Float64() < m.duplicates; once = false {
				row.Items = append(row.Items, vector.TextValue(m.keys[i]), m.value(m.typ.Element()))
			}
		}
	}
	return row
}

func (m *mapMaker) value(t *vector.Type) vector.Value {
	x, n := vector.Value{Type: t, Null: m.Float64() < m.nulls}, m.Int64N(100)
	switch {
	case x.Null:
	case t.Kind == vector.KindStruct:
		x.Items = []vector.Value{m.value(t.Fields[0].Type), m.value(t.Fields[1].Type)}
	case t.IsNested():
		for i := range n % 3 {
			if t.Kind == vector.KindMap {
				x.Items = append(x.Items, vector.TextValue(fmt.Sprint(9-i)))
			}
			x.Items = append(x.Items, m.value(t.Element()))
		}
	case t.Kind == vector.KindBool:
		x.Int = n % 2
	default:
		x.Int, x.Float, x.Wide, x.Bytes = n, float64(n)/8, vector.Int128From(-n), strings.Repeat("ü", int(n%12))
	}
	return x
}

// asEntries turns a map into a list of key and value structs.
func asEntries(m vector.Value) vector.Value {
	entry := vector.StructOf(m.Type.Fields...)
	list := vector.Value{Type: vector.ListOf(entry), Null: m.Null}
	for items := range slices.Chunk(m.Items, 2) {
		list.Items = append(list.Items, vector.Value{Type: entry, Items: items})
	}
	return list
}

func inKeyOrder(m vector.Value) vector.Value {
	entries := slices.Collect(slices.Chunk(m.Items, 2))
	slices.SortStableFunc(entries, func(a, b []vector.Value) int { return a[0].Compare(b[0]) })
	m.Items = slices.Concat(entries...)
	return m
}

func lookUp(m vector.Value, key string) vector.Value {
	for entry := range slices.Chunk(m.Items, 2) {
		if entry[0].Bytes == key {
			return entry[1]
		}
	}
	return vector.NullValue(m.Type.Element())
}

func sizeOf(m vector.Value) vector.Value {
	return vector.Value{Type: vector.Int64, Null: m.Null, Int: int64(len(m.Items) / 2)}
}

func mapped(rows []vector.Value, change func(vector.Value) vector.Value) []vector.Value {
	changed := make([]vector.Value, len(rows))
	for i, row := range rows {
		changed[i] = change(row)
	}
	return changed
}

func TestAnyMapsReadBackWholeAndByKey(t *testing.T) {
	seeds := uint64(2 * len(valueTypes))
	if testenv.Full() {
		seeds *= 10
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			l, m := newLake(t), newMapMaker(seed)
			var rows []vector.Value
			isList := m.IntN(3) == 0
			for file := range 1 + m.IntN(2) {
				first := len(rows)
				for range 1 + m.IntN([]int{3, 300, 1500}[m.IntN(3)]) {
					rows = append(rows, m.row())
				}
				stored := rows[first:]
				if isList {
					stored = mapped(stored, asEntries)
				}
				l.write(fmt.Sprintf("source/%d.parquet", file), first, writer.Options{RowGroupRows: m.IntN(400)}, stored...)
			}
			choices := Choices{MaxColumns: []int{1, 3, 8, 20, 0}[m.IntN(5)], Keys: m.keys[:m.IntN(2)], Format: []string{Parquet, Paimon}[m.IntN(2)]}
			_, err := l.shred(Request{Choices: choices, Threads: 1 + m.IntN(3)})
			l.check(err)

			keys, statements := slices.Concat(m.keys, []string{"absent"}), []string{"select m from target"}
			for _, key := range keys {
				statements = append(statements, fmt.Sprintf("select m['%s'] from target", strings.ReplaceAll(key, "'", "''")))
			}
			results := l.query(statements...)
			l.assertSame("the whole map", results[0], mapped(rows, inKeyOrder))
			for i, key := range keys {
				l.assertSame(statements[1+i], results[1+i], mapped(rows, func(row vector.Value) vector.Value { return lookUp(row, key) }))
			}
			for _, step := range []int{1, 3, 50} {
				var want []vector.Value
				for run := range slices.Chunk(rows, step) {
					want = append(want, sizeOf(run[0]))
				}
				sizes := fmt.Sprintf("select cardinality(m) from target where id %% %d = 0", step)
				l.assertSame(sizes, l.query(sizes)[0], want)
			}
		})
	}
}
