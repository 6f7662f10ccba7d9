package reader

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/zeebo/xxh3"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/shredding"
	"flightd/internal/vector"
)

// shredder places keys by chance, by a hash that they share, or in slots of their own.
func (g *generator) shredder() *shredder {
	s := &shredder{Layout: shredding.Layout{Slots: pick(g, 1, 2, 5, 30)}, tellsNulls: g.IntN(3) > 0}
	hashed := func(key string) int { return int(xxh3.HashString(key)%uint64(s.Slots+1)) - 1 }
	own := func(key string) int {
		if id := int(s.keyNamed(key).ID); id < s.Slots {
			return id
		}
		return -1
	}
	s.slotOf = pick(g, func(string) int { return g.IntN(s.Slots) }, hashed, own, own)
	return s
}

func (g *generator) tableOfMaps(rows int) table {
	mapType := vector.MapOf(vector.Text, g.typeOf(pick(g, 0, 0, 1, 2)))
	return tableOf([]vector.Field{{Name: "id", Type: vector.Int64}, {Name: "m", Type: mapType}}, rows, func(i int) []vector.Value {
		return []vector.Value{bigint(i), g.value(mapType)}
	})
}

func TestRandomQueriesOnShreddedMaps(t *testing.T) {
	for seed := range seeds(60, 1000) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := newGenerator(seed)
			if g.IntN(2) == 0 {
				splitFinely(t)
			}
			tb := g.tableOfMaps(pick(g, 1, 40, 200))
			first, firstRows := g.shredder().write(t, tb, g.options()...)
			second, secondRows := g.shredder().write(t, tb, g.options()...)
			files, rows := [][]byte{first, tb.write(t), second}, slices.Concat(firstRows, tb.rows, secondRows)
			for round := range 6 {
				q := g.query(tb)
				if round == 0 {
					q = selectingAll(tb.fields)
				}
				for _, file := range files {
					q.tasks = append(q.tasks, pick(g, local, remote)(file))
				}
				assertRows(t, q.rows(t), q.expected(rows))
			}
		})
	}
}

var (
	alone    = [][]string{{"level"}, {"trace"}, {"rare"}}
	sharing  = [][]string{{"level", "rare"}, {"trace"}} // "rare" meets "level", and overflows
	crowded  = [][]string{{"level", "trace"}}
	wholeMap = scan.Column{Field: 2}
)

func TestShreddedKeysReadOnlyTheirLeaves(t *testing.T) {
	tb := logs()
	const mapping, overflow = "tags." + shredding.MappingField, "tags." + shredding.OverflowField
	for name, c := range map[string]struct {
		slots      [][]string
		tellsNulls bool
		column     scan.Column
		leaves     []string
	}{
		"a slot of its own":            {alone, false, tag("trace"), []string{"tags.__col_1"}},
		"beside keys that overflow":    {crowded, false, tag("level"), []string{"tags.__col_0"}},
		"a key that the file lacks":    {sharing, false, tag("none"), nil},
		"a key that always overflows":  {sharing, false, tag("rare"), []string{overflow}},
		"a whole map without NULLs":    {alone, true, wholeMap, []string{"tags.__col_"}},
		"the size":                     {alone, true, scan.Column{Field: 2, Path: plan.Path{{Kind: plan.SizeStep}}}, []string{mapping}},
		"a map with only one key kept": {alone, true, scan.Column{Field: 2, Subfields: []plan.Path{{key("rare")}}}, []string{"tags.__col_2"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := placing(c.slots...)
			s.tellsNulls = c.tellsNulls
			file, rows := s.write(t, tb, inSmallPages()...)
			q := selecting(tb.fields, c.column).from(local(wipe(t, file, c.leaves...)))
			assertRows(t, q.rows(t), q.expected(rows))
		})
	}
}

func TestShreddedStructValuesArePruned(t *testing.T) {
	value := vector.StructOf(vector.Field{Name: "score", Type: vector.Int64}, vector.Field{Name: "note", Type: vector.Text})
	mapType := vector.MapOf(vector.Text, value)
	tb := tableOf([]vector.Field{{Name: "m", Type: mapType}}, 100, func(i int) []vector.Value {
		m := vector.Value{Type: mapType}
		for _, k := range []string{"a", "b", "c"}[i%3:] {
			m.Items = append(m.Items, vector.TextValue(k), vector.Value{Type: value, Items: []vector.Value{bigint(i), vector.TextValue(k)}})
		}
		return []vector.Value{m}
	})
	file, rows := placing([]string{"a", "b"}, []string{"c"}).write(t, tb)
	wiped := wipe(t, file, "m.__field_mapping", "m.__col_0.score", "m.__overflow.key_value.key", "m.__overflow.key_value.value.score")
	q := selecting(tb.fields, scan.Column{Path: plan.Path{key("b"), member("score")}}).from(local(wiped))
	assertRows(t, q.rows(t), q.expected(rows))
}

// wandering puts a key in any of three slots, or in the overflow.
func wandering() *shredder {
	turn := 0
	return &shredder{Layout: shredding.Layout{Slots: 3}, slotOf: func(string) int { turn++; return turn%7%4 - 1 }}
}

func TestShreddedSkipping(t *testing.T) {
	tb := logs()
	for _, row := range tb.rows {
		row[2].Items[3] = vector.TextValue(fmt.Sprint("t", row[0].Int/100+100)) // few enough traces for a dictionary
	}
	tb.rows[1000][2].Items[1], tb.rows[1999][2].Items[1] = vector.TextValue("yelp"), vector.TextValue("yelp")
	plain, indexed, bloom := parquet.WithDictionaryDefault(false), parquet.WithPageIndexEnabled(true), parquet.WithBloomFilterEnabled(true)
	type options = []parquet.WriterProperty
	for _, c := range []struct {
		name          string
		options       options
		key, operator string
		value         string
		reason        scan.Reason
		skipped       int64
	}{
		{"statistics", nil, "level", ">", "x", scan.Statistics, 3},
		{"a key that the file lacks", nil, "none", "=", "x", scan.Statistics, 4},
		{"a key that the row group lacks", nil, "rare", ">", "", scan.Statistics, 3},
		{"dictionaries", options{parquet.WithBatchSize(groupRows)}, "level", "=", "fatal", scan.DictionaryMiss, 3},
		{"bloom filters", options{plain, bloom}, "level", "=", "fatal", scan.BloomFilter, 3},
		{"page index", options{plain, indexed}, "level", "=", "yelp", scan.PageIndex, 3},
		{"a missing key is NULL", options{indexed}, "rare", "null", "", scan.UnusedColumn, 0},
	} {
		for layout, s := range map[string]*shredder{"alone": placing(alone...), "wandering": wandering()} {
			file, rows := s.write(t, tb, append(inSmallPages(), c.options...)...)
			for _, open := range []func([]byte) *Task{local, remote} {
				t.Run(c.name+"/"+layout, func(t *testing.T) {
					q := selecting(tb.fields, tag(c.key), scan.Column{Field: 0}).from(open(file)).where(compare(0, c.operator, vector.TextValue(c.value)))
					assertRows(t, q.rows(t), q.expected(rows))
					if got := q.Counters.RowGroupsSkipped.Load(); got < c.skipped {
						t.Errorf("skipped %d row groups, want %d", got, c.skipped)
					}
					if q.Counters.BytesSkipped[c.reason].Load() == 0 {
						t.Errorf("no byte was skipped for %s", c.reason)
					}
				})
			}
		}
	}
}

func TestLayoutsAtOddsWithTheColumnsAreNamed(t *testing.T) {
	tb := logs()
	tb.rows = tb.rows[1490:1510]
	mapping := func(stored *table, row int) *[]vector.Value { return &stored.rows[row][2].Items[0].Items }
	for want, edit := range map[string]func(*table, *shredding.Layout){
		"it claims 3 slots, and the struct has 2": func(_ *table, l *shredding.Layout) { l.Slots++ },
		"it names slot 2 of 2":                    func(_ *table, l *shredding.Layout) { l.Keys[0].Slots = []int{2} },
		"__col_1 holds values, and no key":        func(_ *table, l *shredding.Layout) { l.Keys[1].Slots = nil },
		"__overflow holds values, and no key":     func(_ *table, l *shredding.Layout) { l.Keys[2].Overflows = false },
		`key "level" is in slot 0, where`:         func(_ *table, l *shredding.Layout) { l.Keys[0].Slots, l.Keys[1].Slots = []int{1}, []int{0} },
		`key "rare" is in the overflow, where`:    func(_ *table, l *shredding.Layout) { l.Keys[0].Overflows, l.Keys[2].Overflows = true, false },
		"has __col_7 VARCHAR in the place of":     func(s *table, _ *shredding.Layout) { s.fields[2].Type.Fields[2].Name = "__col_7" },
		"__field_mapping has 42 items in 20 rows": func(s *table, _ *shredding.Layout) { *mapping(s, 3) = slices.Repeat(*mapping(s, 3), 2) },
		"a row of __field_mapping has 1 items":    func(s *table, _ *shredding.Layout) { *mapping(s, 3) = (*mapping(s, 3))[:1] },
	} {
		s := placing(sharing...)
		s.edit = edit
		file, _ := s.write(t, tb)
		task := local(file)
		_, err := selectingAll(tb.fields).from(task).run(t)
		if fault.KindOf(err) != fault.Corrupt || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), task.Object.Path+": column tags: ") {
			t.Errorf("got %v, want the file, the column and %q", err, want)
		}
	}
}

func TestAnUnmarkedStructStaysAStruct(t *testing.T) {
	physical := shredding.PhysicalType(textMap, 1)
	tb := tableOf([]vector.Field{{Name: "m", Type: physical}}, 1, func(int) []vector.Value { return []vector.Value{vector.NullValue(physical)} })
	if got := footerOf(t, writeWithMetadata(t, tb, map[string]string{"other": "entry"})); !got.Fields[0].Type.Equal(physical) || got.Shredding(0) != nil {
		t.Errorf("got %s", got.Fields[0].Type)
	}
}

func smallShreddedFile(t testing.TB, seed uint64) []byte {
	g := newGenerator(seed)
	s := g.shredder()
	s.Slots = min(s.Slots, 3)
	file, _ := s.write(t, g.tableOfMaps(30), parquet.WithPageIndexEnabled(seed%2 == 0), parquet.WithDictionaryDefault(seed%3 > 0))
	return file
}

// withArrowSchema changes the bytes that a file's ARROW:schema spells in base64.
func withArrowSchema(file []byte, change func(schema []byte)) []byte {
	file = bytes.Clone(file)
	text := file[bytes.Index(file, []byte("/////")):] //nolint:gocritic // a miss must fail the test
	text = text[:bytes.IndexFunc(text, func(r rune) bool { return r < '+' })/4*4]
	schema := must(base64.StdEncoding.AppendDecode(nil, text))
	change(schema)
	base64.StdEncoding.Encode(text, schema)
	return file
}

func TestRandomDamageToShreddedFiles(t *testing.T) {
	for seed := range seeds(6, 100) {
		file, g := smallShreddedFile(t, seed), newGenerator(seed)
		for round := range uint64(40) {
			readAnything(t, g.damaged(file), seed<<16|round)
			readAnything(t, withArrowSchema(file, func(schema []byte) { copy(schema, g.damaged(schema)) }), seed<<16|round)
		}
	}
}

func FuzzShreddedFile(f *testing.F) {
	for seed := range uint64(6) {
		f.Add(smallShreddedFile(f, seed), seed)
	}
	f.Fuzz(readAnything)
}
