package reader

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/vector"
	"flightd/reader/internal/format"
)

const smallLimit = 32 << 20

// readAnything runs random queries on any bytes. They may fail, but only with an
// error of a known kind that names the file.
func readAnything(t *testing.T, file []byte, seed uint64) {
	t.Helper()
	g := newGenerator(seed)
	task, cache := pick(g, local, local, remote)(file), NewCache(memory.NewPool(smallLimit))
	check := func(err error) {
		t.Helper()
		if err != nil && (fault.KindOf(err) == fault.Internal || !strings.Contains(err.Error(), task.Object.Path)) {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
	footer, err := cache.Footer(t.Context(), task.Object)
	if check(err); err != nil || len(footer.Fields) == 0 || footer.Rows > 1<<16 {
		return
	}
	blank := tableOf(footer.Fields, 1, func(int) (row []vector.Value) {
		for i, f := range footer.Fields {
			footer.Estimate(i)
			row = append(row, vector.NullValue(f.Type))
		}
		return row
	})
	queries := []*query{selectingAll(footer.Fields)}
	if !slices.ContainsFunc(footer.Fields, isBeyondGenerator) {
		queries = append(queries, g.query(blank))
	}
	for _, q := range queries {
		q.cache, q.BatchRows = cache, max(q.BatchRows, 64)
		q.seen = func(batch *vector.Batch) {
			for _, column := range batch.Columns {
				column.Clone() // follows every span, code and view
			}
		}
		_, err := q.from(task).run(t)
		check(err)
	}
}

// isBeyondGenerator reports whether the generator cannot make paths into a field.
func isBeyondGenerator(f vector.Field) bool {
	names := map[string]bool{}
	for _, part := range f.Type.Fields {
		if names[part.Name] || part.Name == "key" && part.Type.IsNested() || isBeyondGenerator(part) {
			return true
		}
		names[part.Name] = true
	}
	return f.Type.Kind == vector.KindNull
}

// smallFile is a random table, in random encodings.
func smallFile(t testing.TB, seed uint64) []byte {
	g := newGenerator(seed)
	tb := g.table()
	tb.rows = tb.rows[:min(len(tb.rows), 40)]
	return tb.write(t, append(g.options(), parquet.WithCompression(pick(g, compress.Codecs.Uncompressed, compress.Codecs.Uncompressed, compress.Codecs.Snappy)))...)
}

// damaged returns a copy with a few bytes changed.
func (g *generator) damaged(data []byte) []byte {
	data = bytes.Clone(data)
	for range 1 + g.IntN(3) {
		at := g.IntN(len(data))
		data[at] = pick(g, 0, 0xff, data[at]+1, data[at]+2, data[at]-2, data[at]^0x80, byte(g.Uint32()))
	}
	return data
}

func TestRandomDamage(t *testing.T) {
	for seed := range seeds(40, 600) {
		file, g := smallFile(t, seed), newGenerator(seed)
		for round := range uint64(50) {
			readAnything(t, g.damaged(file), seed<<16|round)
		}
	}
}

func FuzzFile(f *testing.F) {
	for seed := range uint64(12) {
		f.Add(smallFile(f, seed), seed)
	}
	f.Fuzz(readAnything)
}

func TestDamageIsNamed(t *testing.T) {
	tb := blobs(100, func(int) int { return 1000 })
	options := []parquet.WriterProperty{parquet.WithDictionaryDefault(false), parquet.WithStats(false)}
	plain, squeezed := tb.write(t, options...), tb.write(t, append(options, parquet.WithCompression(compress.Codecs.Zstd))...)
	varint := func(n int64) []byte { return binary.AppendVarint(nil, n) }
	replace := func(file, old, with []byte) []byte {
		if len(old) != len(with) || !bytes.Contains(file, old) {
			t.Fatalf("cannot put %x in the place of %x", with, old)
		}
		return bytes.Replace(file, old, with, 1)
	}
	header := must(format.ParsePageHeader(squeezed[4:]))
	tail := func(file []byte, end string) []byte { return append(bytes.Clone(file[:len(file)-len(end)]), end...) }
	for want, file := range map[string][]byte{
		"it has only 0 bytes":                    {},
		"truncated":                              plain[:len(plain)/2],
		"the footer claims 2147483647 bytes":     tail(plain, "\xff\xff\xff\x7fPAR1"),
		"unsupported: encrypted":                 tail(plain, "PARE"),
		"column x claims":                        slices.Concat(plain[:100], plain[len(plain)/2:]),
		"column x claims 101 values":             replace(plain, slices.Concat([]byte{0x15, 0, 0x16}, varint(100)), slices.Concat([]byte{0x15, 0, 0x16}, varint(101))),
		"column x: a page in ZSTD is damaged":    replace(squeezed, varint(int64(header.Size)), varint(int64(header.Size)/2)),
		"column x: a text value is not valid":    replace(plain, []byte("cc"), []byte("c\xff")),
		"column x: a page holds fewer values":    replace(plain, []byte{0xe8, 3, 0, 0, 'd'}, []byte{0xe8, 3, 0, 0x7f, 'd'}),
		"column x: its pages claim 200 values":   replace(plain, append([]byte{0x15}, varint(100)...), append([]byte{0x15}, varint(200)...)),
		"column x: it has fewer values than the": replace(plain, append([]byte{0x15}, varint(100)...), append([]byte{0x15}, varint(99)...)),
	} {
		task := local(file)
		if _, err := selectingAll(tb.fields).from(task).run(t); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), task.Object.Path) {
			t.Errorf("got %v, want the file's name and %q", err, want)
		}
	}
}

func TestAPageThatExpandsPastTheLimit(t *testing.T) {
	tb := blobs(1, func(int) int { return 2 * smallLimit })
	q := selectingAll(tb.fields).from(local(tb.write(t, parquet.WithDictionaryDefault(false), parquet.WithStats(false), parquet.WithCompression(compress.Codecs.Zstd))))
	q.limit = smallLimit
	if _, err := q.run(t); fault.KindOf(err) != fault.Exhausted || !strings.Contains(err.Error(), "column x") {
		t.Errorf("got %v", err)
	}
}
