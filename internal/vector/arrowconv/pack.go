package arrowconv

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	arrowmemory "github.com/apache/arrow-go/v18/arrow/memory"

	"flightd/internal/memory"
	"flightd/internal/vector"
)

// Packer copies batches into Arrow's layout, as many to a record as its caller
// likes. After an error it can only be closed.
type Packer struct {
	schema       *arrow.Schema
	columns      []*packedColumn
	rows         int
	account      *memory.Account
	dictionaries dictionaryCache
}

// NewPacker returns a packer whose records have the schema Schema(fields).
func NewPacker(fields []vector.Field, account *memory.Account) *Packer {
	p := &Packer{schema: Schema(fields), account: account}
	for i, field := range fields {
		p.columns = append(p.columns, p.newColumn(field.Type, p.schema.Field(i).Type))
	}
	return p
}

// Append adds a batch's rows to the open record.
func (p *Packer) Append(batch *vector.Batch) error {
	if batch.Len == 0 {
		return nil
	}
	for i, column := range p.columns {
		if err := column.append(batch.Columns[i]); err != nil {
			return err
		}
	}
	p.rows += batch.Len
	return nil
}

// Rows returns the number of rows in the open record.
func (p *Packer) Rows() int { return p.rows }

// Bytes returns the size of the open record.
func (p *Packer) Bytes() int {
	size := 0
	for _, column := range p.columns {
		size += column.bytes()
	}
	return size
}

// Flush returns the open record and starts the next. The record's buffers go
// back to the pool when it is released.
func (p *Packer) Flush() arrow.RecordBatch {
	arrays := make([]arrow.Array, len(p.columns))
	for i, column := range p.columns {
		data := column.finish()
		arrays[i] = array.MakeFromData(data)
		data.Release()
		defer arrays[i].Release()
	}
	rows := p.rows
	p.rows = 0
	return array.NewRecordBatch(p.schema, arrays, int64(rows))
}

// Close drops the open record.
func (p *Packer) Close() {
	for _, column := range p.columns {
		column.finish().Release()
	}
	p.dictionaries.close(p.account)
}

// packedBuffer is a growing Arrow buffer.
type packedBuffer struct {
	data []byte
	// expected is the size in the last record. Starting there saves growing.
	expected int
}

// slack lets a copy of fixed size run past the end of a buffer.
const slack = 64

// extend adds n arbitrary bytes, with slack behind them, and returns them.
func (b *packedBuffer) extend(account *memory.Account, n int) (added []byte, err error) {
	used := len(b.data)
	if need := used + n + slack; need > cap(b.data) {
		if b.data, err = memory.Grow(account, b.data, max(need, b.expected+b.expected/8+slack)); err != nil {
			return nil, err
		}
	}
	b.data = b.data[:used+n]
	return b.data[used:], nil
}

// finish hands the first n bytes over to Arrow.
func (b *packedBuffer) finish(account *memory.Account, n int) *arrowmemory.Buffer {
	data := b.data
	if b.data, b.expected = nil, len(data); data == nil {
		return nil
	}
	return arrowmemory.NewBufferWithAllocator(data[:n], returner{account: account})
}

// returner is an Arrow allocator that only ever frees.
type returner struct {
	arrowmemory.Allocator
	account *memory.Account
}

func (r returner) Free(buffer []byte) { memory.Free(r.account, buffer) }

// packedBits is a growing Arrow bitmap. Its bits past n are off.
type packedBits struct {
	packedBuffer
	n int
}

// append adds the first n bits of src, which is all on if nil.
func (b *packedBits) append(account *memory.Account, src vector.Bitmap, n int) error {
	added, err := b.extend(account, 8*(vector.Words(b.n+n)+1)-len(b.data))
	if err != nil {
		return err
	}
	clear(added)
	dst, shift := vector.Reinterpret[uint64](b.data)[b.n>>6:], uint(b.n)&63
	for i := range vector.Words(n) {
		word := ^uint64(0)
		if src != nil {
			word = src[i]
		}
		if rest := n - 64*i; rest < 64 {
			word &= 1<<uint(rest) - 1
		}
		dst[i] |= word << shift
		dst[i+1] = word >> (64 - shift)
	}
	b.n += n
	return nil
}

func (b *packedBits) finish(account *memory.Account) *arrowmemory.Buffer {
	size := (b.n + 7) / 8
	b.n = 0
	return b.packedBuffer.finish(account, size)
}
