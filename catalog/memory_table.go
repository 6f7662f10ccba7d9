package catalog

import (
	"context"

	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/scan/inmemory"
	"flightd/internal/vector"
)

// MemoryTable is one version of a temporary table, and a plan.Table. It never
// changes, and is for the engine alone.
type MemoryTable struct {
	name, version string
	fields        []vector.Field
	batches       []*vector.Batch
	rows, bytes   int64
}

// Name returns the schema's name and the table's.
func (m *MemoryTable) Name() []string { return []string{TemporarySchema, m.name} }

// Version differs from that of every other table and version.
func (m *MemoryTable) Version() string { return m.version }

// Fields lists the columns.
func (m *MemoryTable) Fields() []vector.Field { return m.fields }

// Rows is exact.
func (m *MemoryTable) Rows() float64 { return float64(m.rows) }

// Estimate knows nothing.
func (*MemoryTable) Estimate(int) plan.Estimate { return plan.Estimate{} }

// Scan starts reading the table.
func (m *MemoryTable) Scan(_ context.Context, request scan.Request) (scan.Source, error) {
	rest := m.batches
	return inmemory.NewSource(m.fields, request, func(context.Context) (load inmemory.Load, _ error) {
		if len(rest) == 0 {
			return nil, nil
		}
		batch := rest[0]
		rest = rest[1:]
		return func(use func(*vector.Batch) error) error { return use(batch) }, nil
	}), nil
}

// append copies rows into a table that nobody reads yet, and returns the bytes that it grew by.
func (m *MemoryTable) append(rows *vector.Batch) int64 {
	var last *vector.Batch
	before := 0
	if n := len(m.batches); n > 0 {
		last, before = m.batches[n-1], m.batches[n-1].Size()
	}
	if last == nil || last.Len+rows.Len > vector.BatchRows || before > vector.BatchBytes/2 {
		last, before = &vector.Batch{}, 0
		for _, field := range m.fields {
			last.Columns = append(last.Columns, vector.New(field.Type, 0))
		}
		m.batches = append(m.batches, last)
	}
	last.Append(rows, vector.Rows(rows.Len))
	m.rows += int64(rows.Len)
	return int64(last.Size() - before)
}
