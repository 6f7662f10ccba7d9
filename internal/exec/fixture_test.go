package exec_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"flightd/internal/exec"
	"flightd/internal/function"
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
	"flightd/internal/vector/arrowconv"
)

type row = []vector.Value

// memoryTable is a table whose scans vary the forms of their vectors.
type memoryTable struct {
	fields     []vector.Field
	rows       []row
	morselRows int
	// before, unless nil, is called at the start of each morsel.
	before  func(morsel int) error
	opened  atomic.Int32
	emitted atomic.Int64
}

func tableOf(rows []row, types ...*vector.Type) *memoryTable {
	table := &memoryTable{rows: rows, morselRows: max(7, len(rows)/9)}
	for i, t := range types {
		table.fields = append(table.fields, vector.Field{Name: fmt.Sprint("c", i), Type: t})
	}
	return table
}

func (m *memoryTable) Name() []string             { return []string{"main", "t"} }
func (m *memoryTable) Fields() []vector.Field     { return m.fields }
func (m *memoryTable) Rows() float64              { return float64(len(m.rows)) }
func (m *memoryTable) Estimate(int) plan.Estimate { return plan.Estimate{} }

type memoryScan struct {
	*memoryTable
	scan.Request
	morsels int
}

func openScan(_ context.Context, table plan.Table, request scan.Request) (scan.Source, error) {
	table.(*memoryTable).opened.Add(1)
	return &memoryScan{memoryTable: table.(*memoryTable), Request: request}, nil
}

func (s *memoryScan) Next(context.Context) (scan.Morsel, error) {
	if s.morsels*s.morselRows >= len(s.rows) {
		return nil, nil
	}
	s.morsels++
	return s.morsels - 1, nil
}

func (s *memoryScan) NewLane(scan.Waiter) scan.Lane { return s }
func (s *memoryScan) Close()                        {}

func (s *memoryScan) Read(_ context.Context, morsel scan.Morsel, emit func(*vector.Batch) error) error {
	number := morsel.(int)
	if s.before != nil {
		if err := s.before(number); err != nil {
			return err
		}
	}
	rows := s.rows[number*s.morselRows : min(len(s.rows), (number+1)*s.morselRows)]
	whole := &vector.Batch{Len: len(rows)}
	for i, column := range s.Columns {
		whole.Columns = append(whole.Columns, encode(rows, column, (number+i)%2 == 0))
	}
	kept, skip, err := s.filter(whole, rows)
	if skip || err != nil {
		return err
	}
	for piece := range slices.Chunk(kept, s.BatchRows) {
		batch := &vector.Batch{Len: len(piece)}
		for _, column := range whole.Columns[:s.Emitted] {
			taken := &vector.Vector{}
			taken.Take(column, piece)
			batch.Columns = append(batch.Columns, taken)
		}
		s.emitted.Add(int64(len(piece)))
		if err := emit(batch); err != nil {
			return err
		}
	}
	return nil
}

func (s *memoryScan) filter(whole *vector.Batch, rows []row) (kept []int32, skip bool, err error) {
	kept = vector.Rows(whole.Len)
	for _, filter := range s.Filters {
		inputs, bounds := &vector.Batch{Len: whole.Len}, []scan.Bounds(nil)
		for _, position := range filter.Columns() {
			inputs.Columns = append(inputs.Columns, whole.Columns[position])
			bounds = append(bounds, boundsOf(rows, s.Columns[position].Field))
		}
		if !filter.MayMatch(bounds) {
			return nil, true, nil
		}
		selector, err := filter.NewSelector()
		if err != nil {
			return nil, false, err
		}
		if kept, err = selector.Select(inputs, kept); err != nil {
			return nil, false, err
		}
	}
	return kept, false, nil
}

func boundsOf(rows []row, field int) scan.Bounds {
	bounds := scan.Bounds{NoNulls: true, AllNull: true, NoNaN: true}
	for _, r := range rows {
		value := r[field]
		bounds.NoNulls, bounds.AllNull = bounds.NoNulls && !value.Null, bounds.AllNull && value.Null
		bounds.NoNaN = bounds.NoNaN && !math.IsNaN(value.Float)
		if value.Null || math.IsNaN(value.Float) {
			continue
		}
		if bounds.Min.Type == nil || value.Compare(bounds.Min) < 0 {
			bounds.Min = value
		}
		if bounds.Max.Type == nil || value.Compare(bounds.Max) > 0 {
			bounds.Max = value
		}
	}
	return bounds
}

func encode(rows []row, column scan.Column, compactly bool) *vector.Vector {
	values, codes := vector.New(column.Type, 0), make([]uint32, len(rows))
	known := map[string]uint32{}
	for i, r := range rows {
		if !compactly {
			values.AppendValue(r[column.Field])
			continue
		}
		text := r[column.Field].String()
		if _, ok := known[text]; !ok {
			known[text] = uint32(values.Len)
			values.AppendValue(r[column.Field])
		}
		codes[i] = known[text]
	}
	if !compactly {
		return values
	}
	if values.Len == 1 {
		values.Repeat(len(rows))
		return values
	}
	encoded := &vector.Vector{}
	values.ID = vector.NewID()
	copy(encoded.ResetDictionary(values, len(rows)), codes)
	return encoded
}

// way is one way to run a plan. All must give the same rows.
type way struct {
	threads, batchRows int
	forceSpill         bool
	limit              int64
}

var ways = []way{{threads: 1}, {threads: 3, batchRows: 5}, {threads: 3, batchRows: 16, forceSpill: true}}

func (w way) options(t testing.TB) exec.Options {
	t.Helper()
	if w.limit == 0 {
		w.limit = 1 << 30
	}
	folder, err := exec.OpenSpillFolder(t.TempDir(), 0)
	check(t, err)
	return exec.Options{
		Scheduler: exec.NewScheduler(w.threads), Memory: memory.NewPool(w.limit).NewAccount(), Env: &function.Env{},
		BatchRows: w.batchRows, PreserveOrder: true, RuntimeFilters: true, ForceSpill: w.forceSpill, Spill: folder, Scan: openScan,
	}
}

func queryOf(node plan.Node) *plan.Query {
	columns := node.Outputs()
	return &plan.Query{Relation: plan.Relation{Node: node, Columns: columns}, Names: make([]string, len(columns))}
}

// stream runs a plan, and checks that it leaves no memory or spill space in use.
func stream(ctx context.Context, t testing.TB, options exec.Options, node plan.Node, use func(arrow.RecordBatch) error) error {
	t.Helper()
	err := exec.Run(ctx, queryOf(node), options, func(record arrow.RecordBatch) error {
		defer record.Release()
		return use(record)
	})
	if used := options.Memory.Used(); used != 0 {
		t.Errorf("%d bytes are still charged after the query", used)
	}
	if used := options.Spill.Used(); used != 0 {
		t.Errorf("%d bytes are still spilled after the query", used)
	}
	return err
}

func run(t testing.TB, options exec.Options, node plan.Node) (rows []row, err error) {
	t.Helper()
	err = stream(t.Context(), t, options, node, func(record arrow.RecordBatch) error {
		first := len(rows)
		rows = append(rows, make([]row, record.NumRows())...)
		for _, array := range record.Columns() {
			column, err := arrowconv.VectorOf(array)
			if err != nil {
				return err
			}
			for i := range column.Len {
				rows[first+i] = append(rows[first+i], column.Value(i))
			}
		}
		return nil
	})
	return rows, err
}

func mustRun(t testing.TB, options exec.Options, node plan.Node) []row {
	t.Helper()
	rows, err := run(t, options, node)
	check(t, err)
	return rows
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func compareRows(a, b row) int { return slices.CompareFunc(a, b, vector.Value.Compare) }

func sorted(rows []row) []row { return slices.SortedFunc(slices.Values(rows), compareRows) }

func expectRows(t testing.TB, what string, got, want []row) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if compareRows(got[i], want[i]) != 0 {
			t.Fatalf("%s: row %d of %d is %v, want %v of %d", what, i, len(got), got[i], want[i], len(want))
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%s: %d rows, want %d", what, len(got), len(want))
	}
}

func integer[T int | int64](n T) vector.Value { return vector.IntValue(vector.Int64, int64(n)) }

// domain makes the values of a type from small numbers.
type domain struct {
	typ   *vector.Type
	value func(t *vector.Type, n int) vector.Value
}

var domains = []domain{
	{vector.Int64, func(_ *vector.Type, n int) vector.Value { return integer(n - 3) }},
	{vector.Int64, func(_ *vector.Type, n int) vector.Value {
		return integer([]int64{math.MinInt64, math.MaxInt64, 0}[n%3] ^ int64(n/3))
	}},
	{vector.Int8, func(t *vector.Type, n int) vector.Value { return vector.IntValue(t, int64(int8(n*37))) }},
	{vector.Date, func(t *vector.Type, n int) vector.Value { return vector.IntValue(t, int64(n*n-40)) }},
	{vector.Uint64, func(t *vector.Type, n int) vector.Value { return vector.IntValue(t, math.MaxInt64-2+int64(n)) }},
	{vector.Bool, func(_ *vector.Type, n int) vector.Value { return vector.BoolValue(n%2 == 0) }},
	{vector.Float64, func(_ *vector.Type, n int) vector.Value {
		special := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(-1), -1.5, float64(n) / 3}
		return vector.DoubleValue(special[min(n, len(special)-1)])
	}},
	{vector.DecimalOf(38, 2), func(t *vector.Type, n int) vector.Value {
		return vector.DecimalValue(t, vector.Int128{Lo: uint64(n) << 62, Hi: int64(n/4 - 1)})
	}},
	{vector.DecimalOf(38, 0), func(t *vector.Type, n int) vector.Value {
		return vector.DecimalValue(t, vector.Mul64(int64(n-4), 1<<min(2*n, 62)))
	}},
	{vector.Text, textOf},
	{vector.IntervalType, func(t *vector.Type, n int) vector.Value {
		return vector.Value{Type: t, Interval: vector.Interval{Months: int32(n % 2), Days: int32(n / 2 * 15)}}
	}},
	{vector.ListOf(vector.Int64), func(t *vector.Type, n int) vector.Value {
		return vector.Value{Type: t, Items: row{integer(n / 4), vector.NullValue(vector.Int64), integer(n)}[:n%4]}
	}},
	{vector.MapOf(vector.Text, vector.Int64), func(t *vector.Type, n int) vector.Value {
		return vector.Value{Type: t, Items: row{textOf(nil, n/3), integer(1), vector.TextValue("k"), integer(n)}[:n%3*2]}
	}},
	{vector.StructOf(vector.Field{Name: "a", Type: vector.Int64}, vector.Field{Name: "b", Type: vector.Text}), func(t *vector.Type, n int) vector.Value {
		return vector.Value{Type: t, Items: row{integer(n % 2), textOf(nil, n/2)}}
	}},
}

// textOf makes strings that are prefixes of each other, hold zeros, and end on
// both sides of the lengths at which views and sort words change.
func textOf(_ *vector.Type, n int) vector.Value {
	return vector.TextValue(strings.Repeat("a", []int{0, 6, 7, 12, 14, 30}[n%6]) + []string{"", "\x00", "b", fmt.Sprint(n)}[min(n/6, 3)])
}

func pickOne[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

// randomTable has a column for each domain, and then the row's number.
func randomTable(r *rand.Rand, rows int, columns []domain) *memoryTable {
	data, types := make([]row, rows), []*vector.Type(nil)
	for _, d := range columns {
		distinct, nullOneIn := pickOne(r, 2, 9, 40, 1+4*rows), pickOne(r, 4, 40, math.MaxInt)
		for i := range data {
			value := d.value(d.typ, r.IntN(distinct))
			if r.IntN(nullOneIn) == 0 {
				value = vector.NullValue(d.typ)
			}
			data[i] = append(data[i], value)
		}
		types = append(types, d.typ)
	}
	for i := range data {
		data[i] = append(data[i], integer(i))
	}
	return tableOf(data, append(types, vector.Int64)...)
}

// randomDomains favours small integers, which have the most paths of their own.
func randomDomains(r *rand.Rand, n int) (picked []domain) {
	for range n {
		picked = append(picked, pickOne(r, domains[0], pickOne(r, domains...), pickOne(r, domains...)))
	}
	return picked
}

func series(count int64) *plan.Series {
	return &plan.Series{Column: plan.NewColumn("i", vector.Int64), Step: 1, Count: count}
}

func call(t testing.TB, name string, args ...plan.Expr) plan.Expr {
	t.Helper()
	bound, err := function.BindSQL(name, args...)
	check(t, err)
	return bound
}
