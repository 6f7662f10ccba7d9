package reader

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	arrowmemory "github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/store"
	"flightd/internal/vector"
	"flightd/internal/vector/arrowconv"
)

// table is rows of boxed values.
type table struct {
	fields []vector.Field
	rows   [][]vector.Value
}

// tableOf makes n rows by a function.
func tableOf(fields []vector.Field, n int, row func(i int) []vector.Value) table {
	t := table{fields: fields}
	for i := range n {
		t.rows = append(t.rows, row(i))
	}
	return t
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (tb table) record() arrow.RecordBatch {
	batch := &vector.Batch{Len: len(tb.rows)}
	for i, field := range tb.fields {
		batch.Columns = append(batch.Columns, vector.New(field.Type, 0))
		for _, row := range tb.rows {
			batch.Columns[i].AppendValue(row[i])
		}
	}
	packer := arrowconv.NewPacker(tb.fields, memory.NewPool(1<<32).NewAccount())
	if err := packer.Append(batch); err != nil {
		panic(err)
	}
	return packer.Flush()
}

// write makes a file with arrow-go's writer.
func (tb table) write(t testing.TB, options ...parquet.WriterProperty) []byte {
	t.Helper()
	return writeRecord(t, tb.record(), pqarrow.DefaultWriterProps(), options...)
}

func writeRecord(t testing.TB, record arrow.RecordBatch, arrowOptions pqarrow.ArrowWriterProperties, options ...parquet.WriterProperty) []byte {
	t.Helper()
	var file bytes.Buffer
	writer := must(pqarrow.NewFileWriter(record.Schema(), &file, parquet.NewWriterProperties(options...), arrowOptions))
	if err := writer.Write(record); err != nil {
		t.Fatal(err)
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func footerOf(t testing.TB, file []byte) *Footer {
	t.Helper()
	return must(NewCache(memory.NewPool(1<<30)).Footer(t.Context(), local(file).Object))
}

// readWithArrow returns a file's rows as pqarrow reads them.
func readWithArrow(t testing.TB, file []byte) (rows [][]vector.Value) {
	t.Helper()
	read, err := pqarrow.ReadTable(t.Context(), bytes.NewReader(file), nil, pqarrow.ArrowReadProperties{}, arrowmemory.DefaultAllocator)
	if err != nil {
		t.Fatal(err)
	}
	rows = make([][]vector.Value, read.NumRows())
	for i := range int(read.NumCols()) {
		first := 0
		for _, chunk := range read.Column(i).Data().Chunks() {
			column := must(arrowconv.VectorOf(chunk))
			for row := range column.Len {
				rows[first+row] = append(rows[first+row], column.Value(row))
			}
			first += column.Len
		}
	}
	return rows
}

// memoryStore holds one file.
type memoryStore struct {
	store.Store // a scan calls none of its other methods
	data        []byte
	isRemote    bool
	// before, unless nil, runs before each read, and may fail it.
	before func(offset int64, size int) error
}

var objectNumber atomic.Int64

func (s *memoryStore) object() store.Object {
	return store.Object{Store: s, Path: fmt.Sprintf("file-%d.parquet", objectNumber.Add(1)), Size: int64(len(s.data))}
}

func local(data []byte) *Task { return &Task{Object: (&memoryStore{data: data}).object()} }
func remote(data []byte) *Task {
	return &Task{Object: (&memoryStore{data: data, isRemote: true}).object()}
}

func (s *memoryStore) URI(path string) string { return "memory://" + path }
func (s *memoryStore) Remote() bool           { return s.isRemote }

func (s *memoryStore) ReadAt(_ context.Context, _ store.Object, into []byte, offset int64) error {
	if s.before != nil {
		if err := s.before(offset, len(into)); err != nil {
			return err
		}
	}
	copy(into, s.data[offset:])
	return nil
}

// query is a scan, and what is needed to run it.
type query struct {
	scan.Request
	fields []vector.Field
	tasks  []*Task
	lanes  int
	limit  int64 // of memory
	cache  *Cache
	// seen, unless nil, is called for each batch.
	seen func(*vector.Batch)
}

// selecting returns a query that emits the columns, whose types it fills in.
func selecting(fields []vector.Field, columns ...scan.Column) *query {
	for i, c := range columns {
		columns[i].Type = follow(vector.NullValue(fields[c.Field].Type), c.Path).Type
	}
	return &query{fields: fields, Request: scan.Request{Columns: columns, Emitted: len(columns)}}
}

func selectingAll(fields []vector.Field) *query {
	columns := make([]scan.Column, len(fields))
	for i := range columns {
		columns[i].Field = i
	}
	return selecting(fields, columns...)
}

func (q *query) from(tasks ...*Task) *query {
	q.tasks = tasks
	return q
}

func (q *query) where(filters ...scan.Filter) *query {
	q.Filters = filters
	return q
}

// run returns the rows in the order of the morsels, and checks that the scan
// gives back all its memory.
func (q *query) run(t testing.TB) (rows [][]vector.Value, err error) {
	t.Helper()
	if q.limit == 0 {
		q.limit = 1 << 30
	}
	if q.cache == nil {
		q.cache = NewCache(memory.NewPool(q.limit))
	}
	q.Memory, q.Counters = q.cache.account.Pool().NewAccount(), &scan.Counters{}
	tasks := q.tasks
	source := must(q.cache.Scan(t.Context(), q.fields, func(context.Context) (next *Task, _ error) {
		if len(tasks) > 0 {
			next, tasks = tasks[0], tasks[1:]
		}
		return next, nil
	}, q.Request))
	var mu sync.Mutex
	var results []*[][]vector.Value
	next := func(failure error) (morsel scan.Morsel, into *[][]vector.Value) {
		mu.Lock()
		defer mu.Unlock()
		if err == nil {
			err = failure
		}
		if err == nil {
			morsel, err = source.Next(t.Context())
		}
		results = append(results, new([][]vector.Value))
		return morsel, results[len(results)-1]
	}
	var lanes sync.WaitGroup
	for range max(q.lanes, 1) {
		lane := source.NewLane(withoutSlot)
		lanes.Go(func() {
			defer lane.Close()
			for morsel, into := next(nil); morsel != nil; {
				morsel, into = next(q.read(t, lane, morsel, into))
			}
		})
	}
	lanes.Wait()
	if source.Close(); err == nil && q.Memory.Used() != 0 {
		t.Errorf("the scan still holds %d bytes", q.Memory.Used())
	}
	q.Memory.Close()
	for _, part := range results {
		rows = append(rows, *part...)
	}
	return rows, err
}

func (q *query) read(t testing.TB, lane scan.Lane, morsel scan.Morsel, into *[][]vector.Value) (err error) {
	defer func() {
		if known, ok := err.(*fault.Error); ok && known.Stack != nil { //nolint:errorlint // Recover does not wrap
			t.Errorf("%v\n%s", err, known.Stack)
		}
	}()
	defer fault.Recover(&err)
	return lane.Read(t.Context(), morsel, func(batch *vector.Batch) error {
		if batch.Len == 0 || q.BatchRows > 0 && batch.Len > q.BatchRows {
			t.Errorf("a batch has %d rows", batch.Len)
		}
		for i, column := range batch.Columns {
			if column.Len != batch.Len || !column.Type.Equal(q.Columns[i].Type) {
				t.Errorf("column %d is %d rows of %s, want %d of %s", i, column.Len, column.Type, batch.Len, q.Columns[i].Type)
			}
		}
		if q.seen != nil {
			q.seen(batch)
			return nil
		}
		for row := range batch.Len {
			values := make([]vector.Value, len(batch.Columns))
			for i, column := range batch.Columns {
				values[i] = column.Value(row)
			}
			*into = append(*into, values)
		}
		return nil
	})
}

func (q *query) rows(t testing.TB) [][]vector.Value {
	t.Helper()
	rows, err := q.run(t)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// expected answers the query from a table's boxed rows.
func (q *query) expected(rows [][]vector.Value) (result [][]vector.Value) {
	for _, row := range rows {
		values := make([]vector.Value, len(q.Columns))
		for i, c := range q.Columns {
			if values[i] = row[c.Field]; c.Subfields != nil {
				values[i] = prune(values[i], c.Subfields)
			}
			values[i] = follow(values[i], c.Path)
		}
		if !slices.ContainsFunc(q.Filters, func(f scan.Filter) bool { return !f.(*comparison).passes(values[f.Columns()[0]]) }) {
			result = append(result, values[:q.Emitted])
		}
	}
	return result
}

func assertRows(t testing.TB, got, want [][]vector.Value) {
	t.Helper()
	for row := range min(len(got), len(want)) {
		for i := range want[row] {
			if got[row][i].Compare(want[row][i]) != 0 {
				t.Fatalf("row %d, column %d: got %v, want %v", row, i, got[row][i], want[row][i])
			}
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
}

// comparison is a filter on one column: = < > or "null".
type comparison struct {
	column            int
	operator          string
	value             vector.Value
	guarded, optional bool
	rowsSeen          atomic.Int64
}

func compare(column int, operator string, value vector.Value) *comparison {
	return &comparison{column: column, operator: operator, value: value}
}

func (c *comparison) Columns() []int { return []int{c.column} }
func (c *comparison) Guarded() bool  { return c.guarded }
func (c *comparison) Optional() bool { return c.optional }

func (c *comparison) NewSelector() (scan.Selector, error) { return c, nil }

func (c *comparison) Candidates() []vector.Value {
	if c.operator == "=" {
		return []vector.Value{c.value}
	}
	return nil
}

func (c *comparison) passes(x vector.Value) bool {
	if c.operator == "null" || x.Null {
		return c.operator == "null" && x.Null
	}
	return "<=>"[x.Compare(c.value)+1] == c.operator[0]
}

func (c *comparison) MayMatch(bounds []scan.Bounds) bool {
	switch b := bounds[0]; {
	case c.operator == "null":
		return !b.NoNulls
	case b.AllNull:
		return false
	case b.Min.Type == nil || c.value.Type.IsFloat() && !b.NoNaN && c.operator != "<":
		return true
	case c.operator == "=":
		return b.Min.Compare(c.value) <= 0 && b.Max.Compare(c.value) >= 0
	default:
		return c.passes(b.Min) || c.passes(b.Max)
	}
}

func (c *comparison) Select(batch *vector.Batch, rows []int32) (passed []int32, _ error) {
	c.rowsSeen.Add(int64(len(rows)))
	for _, row := range rows {
		if c.passes(batch.Columns[0].Value(int(row))) {
			passed = append(passed, row)
		}
	}
	return passed, nil
}

func key(k string) plan.Step       { return plan.Step{Kind: plan.KeyStep, Key: vector.TextValue(k)} }
func member(name string) plan.Step { return plan.Step{Kind: plan.FieldStep, Field: name} }
func bigint(n int) vector.Value    { return vector.IntValue(vector.Int64, int64(n)) }

var textMap = vector.MapOf(vector.Text, vector.Text)

// tags makes a map of keys and values in turns.
func tags(items ...string) vector.Value {
	m := vector.Value{Type: textMap}
	for _, item := range items {
		m.Items = append(m.Items, vector.TextValue(item))
	}
	return m
}
