package reader

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"

	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/testenv"
	"flightd/internal/vector"
)

// generator makes random tables, files and queries.
type generator struct {
	*rand.Rand
	nullShare float64
	distinct  int // values of a leaf
	longest   int // list or map
}

func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
	g.nullShare, g.distinct, g.longest = pick(g, 0, 0, 0.02, 0.3, 0.9), pick(g, 1, 3, 20, 1000), pick(g, 2, 4, 4, 12)
	return g
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) keyType() *vector.Type {
	return pick(g, vector.Text, vector.Text, vector.Int32, vector.Int64, vector.Int16, vector.Float64)
}

func (g *generator) typeOf(depth int) *vector.Type {
	switch choice := g.IntN(7); {
	case depth == 0 || choice < 2:
		return pick(g, vector.Text, vector.Text, vector.Text, vector.Int64, vector.Int64, vector.Bool, vector.Int8, vector.Uint16, vector.Int32,
			vector.Uint32, vector.Uint64, vector.Float32, vector.Float64, vector.Blob, vector.Date, vector.Timestamp,
			vector.DecimalOf(9, 2), vector.DecimalOf(30, 4))
	case choice == 2:
		return vector.ListOf(g.typeOf(depth - 1))
	case choice == 3:
		return vector.StructOf(g.fields(1+g.IntN(3), depth-1)...)
	case choice == 4:
		return vector.ListOf(vector.StructOf(vector.Field{Name: "key", Type: g.keyType()}, vector.Field{Name: "value", Type: g.typeOf(depth - 1)}))
	}
	return vector.MapOf(g.keyType(), g.typeOf(depth-1))
}

func (g *generator) fields(n, depth int) (fields []vector.Field) {
	for i := range n {
		fields = append(fields, vector.Field{Name: fmt.Sprint("f", i), Type: g.typeOf(depth)})
	}
	return fields
}

// nth returns one of the values of a type that is not nested.
func nth(t *vector.Type, n int) vector.Value {
	switch {
	case t.Layout() == vector.LayoutView:
		return vector.Value{Type: t, Bytes: strings.Repeat(fmt.Sprint(n, "é"), n%7)}
	case t.IsFloat() && n == 13:
		return vector.Value{Type: t, Float: math.NaN()}
	case t.IsFloat():
		return vector.Value{Type: t, Float: float64(n-2) / 4}
	case t.Kind == vector.KindBool:
		return vector.BoolValue(n%2 == 1)
	case t.Kind == vector.KindDecimal:
		return vector.DecimalValue(t, vector.Int128From(int64(n-5)*1001))
	}
	v := vector.FromValues(t, vector.IntValue(t, int64(n-2)*37))
	return v.Value(0)
}

const keyCount = 24

func (g *generator) key(t *vector.Type) vector.Value { return nth(t, g.IntN(1+g.IntN(keyCount))) }

func (g *generator) value(t *vector.Type) vector.Value {
	x := vector.Value{Type: t}
	switch {
	case g.Float64() < g.nullShare:
		x.Null = true
	case t.Kind == vector.KindStruct:
		for _, field := range t.Fields {
			if field.Name == "key" && g.IntN(20) > 0 {
				x.Items = append(x.Items, g.key(field.Type))
			} else {
				x.Items = append(x.Items, g.value(field.Type))
			}
		}
	case t.IsNested():
		for range g.IntN(g.longest + 1) {
			if t.Kind == vector.KindMap {
				x.Items = append(x.Items, g.key(t.Key()))
			}
			x.Items = append(x.Items, g.value(t.Element()))
		}
	default:
		return nth(t, g.IntN(g.distinct))
	}
	return x
}

// table has a row number first. Rows often repeat, which makes long runs.
func (g *generator) table() table {
	fields := append([]vector.Field{{Name: "id", Type: vector.Int64}}, g.fields(1+g.IntN(3), pick(g, 1, 1, 2, 3))...)
	repeats := pick(g, 1, 1, 30)
	var last []vector.Value
	return tableOf(fields, pick(g, 1, 40, 300, 700), func(i int) []vector.Value {
		if last == nil || g.IntN(repeats) == 0 {
			last = nil
			for _, field := range fields[1:] {
				last = append(last, g.value(field.Type))
			}
		}
		return append([]vector.Value{bigint(i)}, last...)
	})
}

func (g *generator) options() []parquet.WriterProperty {
	codecs := compress.Codecs
	return []parquet.WriterProperty{
		parquet.WithCompression(pick(g, codecs.Uncompressed, codecs.Uncompressed, codecs.Snappy, codecs.Snappy, codecs.Lz4Raw, codecs.Zstd)),
		parquet.WithDataPageVersion(pick(g, parquet.DataPageV1, parquet.DataPageV2)),
		parquet.WithDataPageSize(pick[int64](g, 1, 100, 1000, 1<<20)),
		parquet.WithBatchSize(pick[int64](g, 7, 64, 1024)),
		parquet.WithDictionaryDefault(g.IntN(4) > 0),
		parquet.WithDictionaryPageSizeLimit(pick[int64](g, 60, 500, 1<<20, 1<<20)),
		parquet.WithMaxRowGroupLength(pick[int64](g, 90, 1<<20)),
		parquet.WithPageIndexEnabled(g.IntN(2) == 0),
		parquet.WithStats(g.IntN(4) > 0),
		parquet.WithStoreDecimalAsInteger(g.IntN(2) == 0),
	}
}

// path leads into a type. Subfields may take more kinds of step than a column's path.
func (g *generator) path(t *vector.Type, isSubfield bool) (path plan.Path) {
	for t.IsNested() && g.IntN(5) > 0 {
		step := plan.Step{Kind: plan.PresenceStep}
		isKeyed := t.Kind == vector.KindMap || t.Kind == vector.KindList && len(t.Element().Fields) == 2 && t.Element().Fields[0].Name == "key" && t.Element().Kind == vector.KindStruct
		switch choice := g.IntN(12); {
		case choice == 0:
		case t.Kind == vector.KindStruct:
			field := pick(g, t.Fields...)
			step, t = member(field.Name), field.Type
		case choice == 1:
			step.Kind = plan.SizeStep
		case choice == 2 && isSubfield && t.Kind == vector.KindMap:
			step.Kind = plan.KeysStep
		case choice == 3 && isSubfield:
			step.Kind, t = plan.EveryStep, t.Element()
		case isKeyed:
			step, t = plan.Step{Kind: plan.KeyStep, Key: g.key(pairFields(t)[0].Type)}, pairFields(t)[1].Type
		default:
			step, t = plan.Step{Kind: plan.IndexStep, Index: 1 + g.Int64N(3)}, t.Element()
		}
		if path = append(path, step); step.Kind >= plan.KeysStep {
			break
		}
	}
	return path
}

func (g *generator) query(tb table) *query {
	columns := []scan.Column{{Field: 0}}
	for i, field := range tb.fields[1:] {
		var paths, subfields []plan.Path
		for range pick(g, 1, 1, 3, 25) {
			paths = append(paths, g.path(field.Type, false))
		}
		if g.IntN(3) > 0 {
			subfields = slices.DeleteFunc(slices.Clone(paths), func(p plan.Path) bool { return len(p) == 0 })
			for range 1 + g.IntN(3) {
				subfields = append(subfields, g.path(field.Type, true))
			}
		}
		for _, path := range paths {
			columns = append(columns, scan.Column{Field: 1 + i, Path: path, Subfields: subfields})
		}
	}
	g.Shuffle(len(columns), func(i, j int) { columns[i], columns[j] = columns[j], columns[i] })
	q := selecting(tb.fields, columns...)
	q.BatchRows, q.lanes = pick(g, 1, 3, 64, 4096), pick(g, 1, 2)
	sample := q.expected([][]vector.Value{pick(g, tb.rows...)})[0]
	for range pick(g, 0, 1, 1, 2, 3) {
		i := g.IntN(len(columns))
		filter := compare(i, pick(g, "=", "<", ">"), sample[i])
		if filter.guarded = g.IntN(5) == 0; sample[i].Null || sample[i].Type.IsNested() {
			filter.operator = "null"
		}
		q.Filters = append(q.Filters, filter)
	}
	q.Emitted -= g.IntN(2)
	return q
}

func seeds(short, full uint64) uint64 {
	if testenv.Full() {
		return full
	}
	if testing.Short() { // as under the race detector
		return max(1, short/4)
	}
	return short
}

// splitFinely makes every row group several morsels.
func splitFinely(t *testing.T) {
	before := partSizes
	partSizes.usual, partSizes.smallest = 2000, 100
	t.Cleanup(func() { partSizes = before })
}

func TestRandomQueriesAgreeWithArrow(t *testing.T) {
	for seed := range seeds(100, 5000) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := newGenerator(seed)
			if g.IntN(2) == 0 {
				splitFinely(t)
			}
			tb := g.table()
			file := tb.write(t, g.options()...)
			rows := readWithArrow(t, file)
			assertRows(t, selectingAll(tb.fields).from(local(file)).rows(t), rows)
			for range 6 {
				q := g.query(tb).from(pick(g, local, remote)(file))
				assertRows(t, q.rows(t), q.expected(rows))
			}
		})
	}
}
