package spill

import (
	"encoding/binary"

	"flightd/internal/exec/pipeline"
	"flightd/internal/exec/table"
	"flightd/internal/memory"
	"flightd/internal/vector"
)

// Block is some rows, in memory or in a file.
type Block struct {
	Len  int
	Size int64
	// Morsel is the morsel that the rows came from, for those who keep order.
	Morsel int64

	rows   *table.Table // nil once spilled
	file   *File
	offset int64
}

// Write moves the rows of a table to the file, and leaves the table empty.
func (f *File) Write(lane *pipeline.Lane, rows *table.Table) (*Block, error) {
	block := &Block{Len: rows.Len, rows: rows}
	return block, block.spill(lane, f)
}

func (b *Block) spill(lane *pipeline.Lane, file *File) error {
	size := 0
	encode(b.rows.Columns, func(segment []byte) { size += wordBytes + padded(len(segment)) })
	data, err := memory.Make[byte](lane.Query.Memory, size)
	if err != nil {
		return err
	}
	defer memory.Free(lane.Query.Memory, data)
	rest := data
	encode(b.rows.Columns, func(segment []byte) {
		binary.LittleEndian.PutUint64(rest, uint64(len(segment)))
		copy(rest[wordBytes:], segment)
		rest = rest[wordBytes+padded(len(segment)):]
	})
	b.Close()
	b.file, b.Size = file, int64(size)
	b.offset, err = file.write(lane, data)
	return err
}

// Close frees the block's memory.
func (b *Block) Close() {
	if b.rows != nil {
		b.rows.Close()
		b.rows = nil
	}
}

// A spilled block is the buffers of its flat vectors, as they lie in memory.
// Each is a segment: its length in a word, then its bytes padded to a word.
//
//	vector = shape (rows, string buffers), validity, values, string buffers, children
const wordBytes = 8

func padded(size int) int { return (size + wordBytes - 1) &^ (wordBytes - 1) }

func encode(vectors []*vector.Vector, put func(segment []byte)) {
	for _, v := range vectors {
		put(vector.Reinterpret[byte]([]int{v.Len, len(v.Buffers)}))
		put(vector.Reinterpret[byte](v.Valid))
		put(v.Data)
		for _, buffer := range v.Buffers {
			put(buffer)
		}
		encode(v.Children, put)
	}
}

type decoder struct{ rest []byte }

func (d *decoder) segment() []byte {
	size := int(binary.LittleEndian.Uint64(d.rest))
	segment := d.rest[wordBytes:][:size:size]
	d.rest = d.rest[wordBytes+padded(size):]
	return segment
}

func (d *decoder) vector(t *vector.Type) *vector.Vector {
	shape := vector.Reinterpret[int](d.segment())
	v := &vector.Vector{Type: t, Len: shape[0]}
	v.Valid = vector.Reinterpret[uint64](d.segment())
	v.Data = d.segment()
	for range shape[1] {
		v.Buffers = append(v.Buffers, d.segment())
	}
	for _, field := range t.Fields {
		v.Children = append(v.Children, d.vector(field.Type))
	}
	return v
}

// Read passes all the block's rows, which have the given types, to use.
func (b *Block) Read(lane *pipeline.Lane, types []*vector.Type, use func(*vector.Batch) error) error {
	if b.rows != nil {
		return use(&b.rows.Batch)
	}
	data, err := memory.Make[byte](lane.Query.Memory, int(b.Size))
	if err != nil {
		return err
	}
	defer memory.Free(lane.Query.Memory, data)
	if err := b.file.read(lane, data, b.offset); err != nil {
		return err
	}
	batch, d := vector.Batch{Len: b.Len}, decoder{data}
	for _, t := range types {
		batch.Columns = append(batch.Columns, d.vector(t))
	}
	return use(&batch)
}

// Rows is a relation that is kept in blocks.
type Rows struct {
	Types  []*vector.Type
	Blocks []*Block
}

// Count returns the number of rows and their bytes.
func (r Rows) Count() (rows int, size int64) {
	for _, block := range r.Blocks {
		rows, size = rows+block.Len, size+block.Size
	}
	return rows, size
}

// Push sends every row to a sink from one lane.
func (r Rows) Push(lane *pipeline.Lane, sink pipeline.Sink) error {
	var slicer pipeline.Slicer
	for _, block := range r.Blocks {
		err := block.Read(lane, r.Types, func(batch *vector.Batch) error { return slicer.Push(lane, batch, 0, batch.Len, sink) })
		if err != nil {
			return err
		}
	}
	return nil
}

// Relation returns the rows as a source. Small blocks share a morsel.
func (r Rows) Relation(q *pipeline.Query) pipeline.Relation {
	morsels := r.Split(func(rows int, _ int64) bool { return rows >= q.BatchRows })
	return func(sink pipeline.Sink) error {
		return q.Feed(len(morsels), sink, func(lane *pipeline.Lane, morsel int) error { return morsels[morsel].Push(lane, sink) })
	}
}

// Split cuts the blocks into runs, each ending as soon as it is full.
func (r Rows) Split(full func(rows int, size int64) bool) []Rows {
	var runs []Rows
	first, rows, size := 0, 0, int64(0)
	for i, block := range r.Blocks {
		if rows, size = rows+block.Len, size+block.Size; full(rows, size) || i == len(r.Blocks)-1 {
			runs = append(runs, Rows{r.Types, r.Blocks[first : i+1]})
			first, rows, size = i+1, 0, 0
		}
	}
	return runs
}

// Close frees the memory of every block.
func (r Rows) Close() {
	for _, block := range r.Blocks {
		block.Close()
	}
}
