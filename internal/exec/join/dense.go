package join

import (
	"math/bits"

	"flightd/internal/exec/keys"
	"flightd/internal/memory"
	"flightd/internal/vector"
)

// A dense numbering may span this many values for each row, or the second
// number in all. A value costs two bits.
const (
	denseValuesPerRow = 128
	freeDenseValues   = 1 << 23
)

// dense numbers integer keys from a small range without hashing. The keys of a
// row are packed into one code, a bitmap tells which codes occur, and a code's
// number is the count of those below it.
type dense struct {
	ranges []keys.Range
	codes  uint64 // how many there are; this code itself never occurs
	// blocks hold 32 codes each: their bits, and above them the count so far.
	blocks   []uint64
	distinct int
}

// newDense returns nil if the keys are no integers, or lie too far apart.
func newDense(columns []*vector.Vector, rows int) *dense {
	d := &dense{codes: 1}
	limit := uint64(min(max(freeDenseValues, denseValuesPerRow*rows), 1<<31))
	for _, column := range columns {
		if !keys.IsInteger(column.Type) {
			return nil
		}
		r := keys.RangeOf(column)
		if r.Span() >= limit/d.codes {
			return nil
		}
		d.ranges, d.codes = append(d.ranges, r), d.codes*(r.Span()+1)
	}
	return d
}

// coder is a lane's scratch space for a dense numbering.
type coder struct{ integers keys.Integers }

// encode sets the code of each row, which has no NULL key.
func (d *dense) encode(c *coder, columns []*vector.Vector, rows []int32, codes []uint32) {
	codes = codes[:len(rows)]
	if len(columns) == 0 {
		clear(codes)
	}
	stride, outside := uint64(1), d.codes
	for k, column := range columns {
		base, size := d.ranges[k].Min, d.ranges[k].Span()+1
		values := c.integers.Of(column, rows)[:len(codes)]
		if len(columns) == 1 {
			for i, value := range values {
				codes[i] = uint32(min(uint64(value-base), outside))
			}
			return
		}
		if k == 0 {
			clear(codes)
		}
		for i, value := range values {
			offset := uint64(value - base)
			code := min(uint64(codes[i])+offset*stride, outside)
			if offset >= size {
				code = outside
			}
			codes[i] = uint32(code)
		}
		stride *= size
	}
}

// fill records the codes that occur.
func (d *dense) fill(account *memory.Account, codes []uint32) (err error) {
	if d.blocks, err = memory.Make[uint64](account, int(d.codes/32+1)); err != nil {
		return err
	}
	blocks := d.blocks
	clear(blocks)
	for _, code := range codes {
		blocks[code/32] |= 1 << (code % 32)
	}
	distinct := 0
	for i, block := range blocks {
		blocks[i] |= uint64(distinct) << 32
		distinct += bits.OnesCount64(block)
	}
	d.distinct = distinct
	return nil
}

// number replaces codes that all occur by their numbers.
func (d *dense) number(codes []uint32) {
	if uint64(d.distinct) == d.codes {
		return
	}
	blocks := d.blocks
	for i, code := range codes {
		block := blocks[code/32]
		codes[i] = uint32(block>>32) + uint32(bits.OnesCount32(uint32(block)&(1<<(code%32)-1)))
	}
}

// find keeps in hits the rows whose keys occur, and sets their numbers.
func (d *dense) find(c *coder, columns []*vector.Vector, rows, hits, numbers []int32) int {
	codes, blocks, n := vector.Reinterpret[uint32](numbers), d.blocks, 0
	d.encode(c, columns, rows, codes)
	for i, code := range codes[:len(rows)] {
		hits[n], codes[n] = rows[i], code
		n += int(blocks[code/32] >> (code % 32) & 1)
	}
	d.number(codes[:n])
	return n
}
