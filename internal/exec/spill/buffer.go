package spill

import (
	"math/bits"

	"flightd/internal/exec/pipeline"
	"flightd/internal/exec/table"
	"flightd/internal/vector"
)

// The blocks of a buffer begin small and double, so that they need not grow.
const (
	firstBlockRows = 1 << 9
	mostBlockRows  = 1 << 14
	blockBytes     = 1 << 20
)

// Buffer collects rows for one lane, in blocks that stay in memory until Spill.
type Buffer struct {
	Rows
	file    *File
	open    *Block // the last of Blocks, unless it is sealed
	room    int    // for rows in open
	spilled int    // how many of Blocks are
	held    int64
}

// NewBuffer returns an empty buffer, which must be closed.
func (f *File) NewBuffer(types []*vector.Type) *Buffer {
	return &Buffer{Rows: Rows{Types: types}, file: f}
}

// Append copies the given rows of the first columns of a batch.
func (b *Buffer) Append(lane *pipeline.Lane, batch *vector.Batch, rows []int32) error {
	if b.open == nil || b.open.Len+len(rows) > b.room {
		if err := b.openBlock(lane, len(rows)); err != nil {
			return err
		}
	}
	block := b.open
	err := block.rows.Append(batch, rows)
	size := block.rows.Size()
	b.held += size - block.Size
	if block.Len, block.Size = block.rows.Len, size; size >= blockBytes {
		b.Seal()
	}
	return err
}

func (b *Buffer) openBlock(lane *pipeline.Lane, rows int) error {
	width := 1
	for _, t := range b.Types {
		width += t.Width()
	}
	wanted := firstBlockRows
	if b.open != nil {
		wanted = 2 << bits.Len(uint(b.room-1))
	} else if b.spilled < len(b.Blocks) {
		wanted = b.Blocks[len(b.Blocks)-1].Len
	}
	b.room = max(min(wanted, mostBlockRows, blockBytes/2/width), rows)
	b.open = &Block{Morsel: lane.Morsel(), rows: table.New(b.Types, lane.Query.Memory)}
	b.Blocks = append(b.Blocks, b.open)
	if len(b.Blocks) == 1 {
		return nil // it may stay tiny
	}
	return b.open.rows.Reserve(b.room)
}

// Seal makes the next row begin a new block.
func (b *Buffer) Seal() { b.open = nil }

// Held returns the bytes in memory.
func (b *Buffer) Held() int64 { return b.held }

// Spill moves every block to the file.
func (b *Buffer) Spill(lane *pipeline.Lane) error {
	b.open, b.held = nil, 0
	for ; b.spilled < len(b.Blocks); b.spilled++ {
		if err := b.Blocks[b.spilled].spill(lane, b.file); err != nil {
			return err
		}
	}
	return nil
}
