package vector

// A batch holds at most BatchRows rows, and fewer if their strings and nested
// values would pass about BatchBytes.
const (
	BatchRows  = 4096
	BatchBytes = 4 << 20
)

// Batch is some rows of a relation. Every row counts: a filter narrows a
// selection, which is an ascending list of rows, and then calls Take.
type Batch struct {
	Columns []*Vector
	Len     int
}

// NewBatch returns a batch with no rows, ready for Append.
func NewBatch(types []*Type) *Batch {
	b := &Batch{Columns: make([]*Vector, len(types))}
	for i, t := range types {
		b.Columns[i] = New(t, 0)
	}
	return b
}

// Clear removes every row and keeps the memory.
func (b *Batch) Clear() {
	for _, column := range b.Columns {
		column.Reset(column.Type, 0)
	}
	b.Len = 0
}

// Take is Vector.Take for each column.
func (b *Batch) Take(src *Batch, rows []int32) {
	for i, column := range b.Columns {
		column.Take(src.Columns[i], rows)
	}
	b.Len = len(rows)
}

// Append is Vector.Append for each column.
func (b *Batch) Append(src *Batch, rows []int32) {
	for i, column := range b.Columns {
		column.Append(src.Columns[i], rows)
	}
	b.Len += len(rows)
}

// Size returns the bytes that the batch's vectors have allocated.
func (b *Batch) Size() int {
	size := 0
	for _, column := range b.Columns {
		size += column.Size()
	}
	return size
}

var firstRows = countTo(1 << 16)

// Rows returns the selection 0, 1, ..., n-1, which must not be written.
func Rows(n int) []int32 {
	if n <= len(firstRows) {
		return firstRows[:n:n]
	}
	return countTo(n)
}

func countTo(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}
