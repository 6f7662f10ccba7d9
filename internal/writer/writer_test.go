package writer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	arrowmemory "github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/vector"
	"flightd/internal/vector/arrowconv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func batchOf(columns ...*vector.Vector) *vector.Batch {
	return &vector.Batch{Columns: columns, Len: columns[0].Len}
}

// encode writes batches of one column named c.
func encode(options Options, columns ...*vector.Vector) ([]byte, Summary, error) {
	var out bytes.Buffer
	w, err := New(&out, []vector.Field{{Name: "c", Type: columns[0].Type}}, options)
	for i := 0; err == nil && i < len(columns); i++ {
		err = w.Write(batchOf(columns[i]))
	}
	if err != nil {
		return nil, Summary{}, err
	}
	summary, err := w.Close()
	return out.Bytes(), summary, err
}

func open(data []byte) *file.Reader { return must(file.NewParquetReader(bytes.NewReader(data))) }

func readTable(t *testing.T, data []byte) arrow.Table {
	return must(pqarrow.ReadTable(t.Context(), bytes.NewReader(data), nil, pqarrow.ArrowReadProperties{}, arrowmemory.DefaultAllocator))
}

func valuesOf(columns ...*vector.Vector) (values []vector.Value) {
	for _, column := range columns {
		for row := range column.Len {
			values = append(values, column.Value(row))
		}
	}
	return values
}

// assertHolds reads a file's first column with arrow-go.
func assertHolds(t *testing.T, data []byte, want []vector.Value) {
	t.Helper()
	var got []vector.Value
	for _, chunk := range readTable(t, data).Column(0).Data().Chunks() {
		got = append(got, valuesOf(must(arrowconv.VectorOf(chunk)))...)
	}
	if len(got) != len(want) {
		t.Fatalf("%d rows, want %d", len(got), len(want))
	}
	for row := range want {
		if got[row].Compare(want[row]) != 0 {
			t.Fatalf("row %d of %s is %s, want %s", row, want[row].Type, got[row], want[row])
		}
	}
}

func assertDescribes(t *testing.T, s Statistics, typ *vector.Type, values []vector.Value) {
	t.Helper()
	present := slices.DeleteFunc(slices.Clone(values), func(x vector.Value) bool { return x.Null })
	if want := int64(len(values) - len(present)); s.Nulls != want {
		t.Fatalf("%s: %d nulls, want %d", typ, s.Nulls, want)
	}
	for i := range s.Fields {
		field := slices.Clone(values)
		for row, x := range values {
			if !x.Null {
				field[row] = x.Items[i]
			}
		}
		assertDescribes(t, s.Fields[i], typ.Fields[i].Type, field)
	}
	if typ.IsNested() || len(present) == 0 {
		if s.Min.Type != nil || s.Max.Type != nil {
			t.Fatalf("%s has the range %s to %s", typ, s.Min, s.Max)
		}
		return
	}
	least, greatest := slices.MinFunc(present, vector.Value.Compare), slices.MaxFunc(present, vector.Value.Compare)
	isCut := slices.ContainsFunc(present, func(x vector.Value) bool { return len(x.Bytes) > MaxBoundBytes })
	if low, high := s.Min.Compare(least), s.Max.Compare(greatest); low > 0 || high < 0 || !isCut && low != high {
		t.Fatalf("%s: the range is %s to %s, want %s to %s", typ, s.Min, s.Max, least, greatest)
	}
}

func TestRandomColumnsReadBack(t *testing.T) {
	for seed := range uint64(250) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := newMaker(seed)
			typ := m.typ(int(seed % 2))
			if seed < 2*uint64(len(leafTypes)) {
				typ = leafTypes[seed/2]
			}
			options := Options{Codec: Codec(m.IntN(len(codecs))), RowGroupRows: m.IntN(900), PageRows: m.IntN(200), PageBytes: m.IntN(500)}
			columns := []*vector.Vector{m.column(typ, 1+m.IntN(500)), m.column(typ, 1+m.IntN(70)), m.column(typ, 1+m.IntN(500))}
			columns = append(columns, columns[1])
			data, summary, err := encode(options, columns...)
			want := valuesOf(columns...)
			if err != nil || summary.Rows != int64(len(want)) || summary.Bytes != int64(len(data)) {
				t.Fatal(summary, err)
			}
			assertHolds(t, data, want)
			assertDescribes(t, summary.Columns[0], typ, want)
		})
	}
}

func numbered(n int, value func(i int) vector.Value) *vector.Vector {
	v := vector.New(value(0).Type, 0)
	for i := range n {
		v.AppendValue(value(i))
	}
	return v
}

func TestDictionaryIsKeptOnlyWhereItPays(t *testing.T) {
	const rows = 40_000
	for name, c := range map[string]struct {
		number       func(i int) int
		coded, plain bool
	}{
		"repeating":      {func(i int) int { return i * 7919 % 1000 }, true, false},
		"distinct":       {func(i int) int { return i }, false, true},
		"distinct later": {func(i int) int { return max(i, rows/2) }, true, true},
	} {
		column := numbered(rows, func(i int) vector.Value { return vector.TextValue(fmt.Sprintf("%0300d", c.number(i))) })
		data, _, _ := encode(Options{PageRows: 8192}, column)
		assertHolds(t, data, valuesOf(column))
		var coded, plain bool
		for _, pages := range must(open(data).MetaData().RowGroup(0).ColumnChunk(0)).EncodingStats() {
			coded = coded || pages.Encoding == encodingDictionary
			plain = plain || pages.Encoding == encodingPlain && pages.PageType == dataPage
		}
		if coded != c.coded || plain != c.plain {
			t.Errorf("%s: coded pages %t, plain pages %t", name, coded, plain)
		}
	}
}

func TestCloseIntegersAreWrittenAsDifferences(t *testing.T) {
	for _, typ := range []*vector.Type{vector.Int32, vector.Uint32, vector.Int64, vector.Uint64} {
		m, shift := newMaker(1), 64-8*typ.Width()
		next := int64(math.MaxInt64)>>shift - 9000 // so that they wrap around
		column := numbered(40_000, func(i int) vector.Value {
			next += m.Int64N(1<<(i/1000%(4*typ.Width()))) + 1
			if i == 39_000 {
				next += 1 << (8*typ.Width() - 2)
			}
			if typ.IsUnsigned() {
				return vector.Value{Type: typ, Int: int64(uint64(next) << shift >> shift), Null: i%1000 == 7}
			}
			return vector.Value{Type: typ, Int: next << shift >> shift, Null: i%1000 == 7}
		})
		data, _, _ := encode(Options{PageRows: 1 + 2*blockValues, RowGroupRows: 36_000}, column)
		assertHolds(t, data, valuesOf(column))
		if got := fmt.Sprint(must(open(data).MetaData().RowGroup(0).ColumnChunk(0)).Encodings()); !strings.Contains(got, "DELTA_BINARY_PACKED") {
			t.Errorf("%s: the encodings are %s", typ, got)
		}
	}
}

func TestLevelsOfLongPages(t *testing.T) {
	m, typ := newMaker(3), vector.ListOf(vector.Bool)
	column := numbered(5*maxPendingLevels, func(i int) vector.Value {
		m.nulls = float64(i/777%3) / 2
		return m.value(typ)
	})
	data, _, _ := encode(Options{}, column)
	assertHolds(t, data, valuesOf(column))
}

func TestLongListsStayWholeInTheirPages(t *testing.T) {
	typ := vector.ListOf(vector.ListOf(vector.Int32))
	inner := vector.Value{Type: typ.Element(), Items: valuesOf(numbered(3000, func(i int) vector.Value { return vector.IntValue(vector.Int32, int64(i)) }))}
	column := &vector.Vector{}
	column.ResetConstant(vector.Value{Type: typ, Items: []vector.Value{inner, inner, inner}}, 5)
	data, _, _ := encode(Options{PageBytes: 1}, column)
	assertHolds(t, data, valuesOf(column))
	pages := must(must(open(data).GetPageIndexReader().RowGroup(0)).GetOffsetIndex(0)).GetPageLocations()
	if len(pages) != 5 || pages[4].FirstRowIndex != 4 {
		t.Fatalf("got the pages %v, want one for each row", pages)
	}
}

func TestPageIndexDescribesEachPage(t *testing.T) {
	data, _, _ := encode(Options{PageRows: 10}, numbered(40, func(i int) vector.Value {
		return vector.Value{Type: vector.Text, Bytes: fmt.Sprint(99 - i), Null: i >= 9 && i < 20 || i >= 30}
	}))
	index := must(must(open(data).GetPageIndexReader().RowGroup(0)).GetColumnIndex(0))
	got := fmt.Sprintf("%v %s %s %v", index.GetNullPages(), index.GetMinValues(), index.GetMaxValues(), index.GetNullCounts())
	if want := "[false false true] [91 70 ] [99 79 ] [1 10 10]"; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
}

func TestFileStatesNoRangeBesideNaN(t *testing.T) {
	data, summary, _ := encode(Options{}, vector.FromValues(vector.Float64, vector.DoubleValue(math.NaN()), vector.DoubleValue(0)))
	chunk, s := must(open(data).MetaData().RowGroup(0).ColumnChunk(0)), summary.Columns[0]
	if must(chunk.Statistics()).HasMinMax() || chunk.GetColumnIndexLocation() != nil {
		t.Error("the file has a range")
	}
	if !s.HasNaN || !math.Signbit(s.Min.Float) || math.Signbit(s.Max.Float) || s.Min.Float != 0 || s.Max.Float != 0 {
		t.Errorf("got %+v", s)
	}
}

func TestLongStringsAreCutAndRaised(t *testing.T) {
	x := strings.Repeat
	for _, c := range []struct {
		typ                    *vector.Type
		value, least, greatest string
	}{
		{vector.Text, x("a", 63) + "éé", x("a", 63), x("a", 62) + "b"},
		{vector.Text, "a" + x("\U0010ffff", 20), "a" + x("\U0010ffff", 15), "b"},
		{vector.Text, "a" + x("\ud7ff", 30), "a" + x("\ud7ff", 21), "b"},
		{vector.Blob, "a" + x("\xff", 70), "a" + x("\xff", 63), "b"},
		{vector.Blob, x("\xff", 70), x("\xff", 64), x("\xff", 70)},
	} {
		_, summary, _ := encode(Options{}, vector.FromValues(c.typ, vector.Value{Type: c.typ, Bytes: c.value}))
		if s := summary.Columns[0]; s.Min.Bytes != c.least || s.Max.Bytes != c.greatest {
			t.Errorf("%q: got %q to %q", c.value, s.Min.Bytes, s.Max.Bytes)
		}
	}
}

func TestSecondsAreWrittenAsMicroseconds(t *testing.T) {
	seconds := vector.TimestampOf(vector.Second, false)
	data, summary, _ := encode(Options{}, vector.FromValues(seconds, vector.IntValue(seconds, -7), vector.IntValue(seconds, math.MaxInt64)))
	assertHolds(t, data, []vector.Value{vector.IntValue(vector.Timestamp, -7e6), vector.IntValue(vector.Timestamp, math.MaxInt64)})
	if s := summary.Columns[0]; s.Min.Int != -7 || s.Max.Int != math.MaxInt64 {
		t.Errorf("got %+v", s)
	}
}

func TestRowGroupsAreAppendedInTheirOrder(t *testing.T) {
	fields, m := []vector.Field{{Name: "c", Type: vector.ListOf(vector.Text)}}, newMaker(5)
	var out bytes.Buffer
	w, group := must(New(&out, fields, Options{IDs: []FieldID{{ID: 7}}})), must(NewRowGroup(fields, Options{Codec: Snappy}))
	var want []vector.Value
	for range 3 {
		direct, apart := m.column(fields[0].Type, 50), m.column(fields[0].Type, 50)
		if err := errors.Join(group.Write(batchOf(apart)), group.Seal(), w.Write(batchOf(direct)), w.Append(group)); err != nil {
			t.Fatal(err)
		}
		want = append(want, valuesOf(direct, apart)...)
	}
	w.SetFieldMetadata(0, map[string]string{"note": "é"})
	must(w.Close())
	assertHolds(t, out.Bytes(), want)
	metadata := readTable(t, out.Bytes()).Schema().Field(0).Metadata.ToMap()
	if metadata["note"] != "é" || metadata["PARQUET:field_id"] != "7" {
		t.Errorf("got the metadata %v", metadata)
	}
}

func TestFileWithoutRows(t *testing.T) {
	data, _, _ := encode(Options{}, vector.New(vector.Date, 0))
	if f := open(data); f.NumRows() != 0 || f.MetaData().Schema.Column(0).Name() != "c" {
		t.Fatal(f.MetaData())
	}
}

func TestWhatParquetCannotHoldIsRefused(t *testing.T) {
	one := func(x vector.Value) *vector.Vector { return vector.FromValues(x.Type, x) }
	deep := vector.Int32
	for range maxNesting / 2 {
		deep = vector.ListOf(deep)
	}
	null := vector.NullValue(vector.Text)
	for want, column := range map[string]*vector.Vector{
		"a struct without fields":  vector.New(vector.StructOf(), 1),
		"nested more than 200":     vector.New(deep, 0),
		"NULL key":                 one(vector.Value{Type: vector.MapOf(vector.Text, vector.Text), Items: []vector.Value{null, null}}),
		"cannot hold the interval": one(vector.Value{Type: vector.IntervalType, Interval: vector.Interval{Days: -1}}),
		"out of Parquet's range":   one(vector.IntValue(vector.TimestampOf(vector.Second, false), 1<<50)),
	} {
		_, _, err := encode(Options{}, column)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), `column "c"`) || fault.KindOf(err) == fault.Internal {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMemoryIsChargedAndGivenBack(t *testing.T) {
	column := numbered(50_000, func(i int) vector.Value { return vector.IntValue(vector.Int64, int64(i)) })
	account := memory.NewPool(1 << 30).NewAccount()
	if _, _, err := encode(Options{Memory: account}, column); err != nil || account.Peak() < 100_000 || account.Used() != 0 {
		t.Errorf("peak %d, left %d, %v", account.Peak(), account.Used(), err)
	}
	if _, _, err := encode(Options{Memory: memory.NewPool(100_000).NewAccount()}, column); fault.KindOf(err) != fault.Exhausted {
		t.Errorf("got %v", err)
	}
}

func TestWriteErrorIsReturned(t *testing.T) {
	closed := must(os.Create(filepath.Join(t.TempDir(), "closed")))
	closed.Close()
	if _, err := must(New(closed, []vector.Field{{Name: "c", Type: vector.Date}}, Options{})).Close(); !errors.Is(err, os.ErrClosed) {
		t.Fatalf("got %v", err)
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, typ := range []*vector.Type{vector.Int64, vector.Text, vector.ListOf(vector.Int64)} {
		for _, distinct := range []uint64{300, 1 << 40} {
			b.Run(fmt.Sprint(typ, "/", distinct), func(b *testing.B) {
				m := newMaker(1)
				m.distinct, m.nulls = distinct, 0
				const rows = 1 << 17
				batch := batchOf(numbered(rows, func(int) vector.Value { return m.value(typ) }))
				w := must(New(io.Discard, []vector.Field{{Name: "c", Type: typ}}, Options{Codec: Snappy, RowGroupRows: rows}))
				for b.Loop() {
					if err := w.Write(batch); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
			})
		}
	}
}
