package column

import (
	"errors"
	"io"
	"math"
	"slices"

	"flightd/internal/fault"
	"flightd/internal/vector"
	"flightd/reader/internal/packed"
)

var errTooFew = fault.Corruptf("it has fewer values than the row group's rows need")

// piece is those of some items that begin in one page.
type piece struct {
	page       *page
	start      int     // of at among all the items
	at         []int32 // at[i]+shift counts the page's items before this one
	shift      int32
	isComplete bool
}

// split divides items among their pages, and loads those. The result is valid
// until the cursor's next call.
func (c *Cursor) split(depth int, items Items) ([]piece, error) {
	c.pieces = c.pieces[:0]
	for start := 0; start < len(items.At); {
		at := items.At[start:]
		p, err := c.usePageOf(depth, items.Base+int64(at[0]))
		if err != nil {
			return nil, err
		}
		bounds := c.firsts[depth][p.number:]
		if end := bounds[1] - items.Base; int64(at[len(at)-1]) >= end {
			n, _ := slices.BinarySearch(at, int32(end))
			at = at[:n]
		}
		c.pieces = append(c.pieces, piece{p, start, at, int32(items.Base - bounds[0]), items.IsComplete})
		start += len(at)
	}
	return c.pieces, nil
}

func (c *Cursor) usePageOf(depth int, item int64) (*page, error) {
	number, err := c.pageOf(depth, item)
	if errors.Is(err, io.EOF) {
		return nil, errTooFew
	}
	if err != nil {
		return nil, err
	}
	return c.use(number)
}

// descend gives the items at[i]+shift of one depth their numbers at a greater
// one, counted within the page, plus base.
func (p *page) descend(from, to int, dst, at []int32, shift, base int32) {
	if to == len(p.starts) {
		p.starts[from].Select(dst, at, shift, base)
		return
	}
	p.starts[from].Select(dst, at, shift, 0)
	for i, slot := range dst[:len(at)] {
		dst[i] = p.starts[to].Rank(slot) + base
	}
}

// descend renumbers items of one depth at a greater one, reusing out's memory.
func (c *Cursor) descend(from, to int, items Items, out *Items) error {
	pieces, err := c.split(from, items)
	if err != nil {
		return err
	}
	out.At = vector.Resized(out.At, len(items.At))
	for i, piece := range pieces {
		first, err := c.first(piece.page.number, to)
		if err != nil {
			return err
		}
		if i == 0 {
			out.Base = first
		}
		if err := c.checkSpan(first + int64(piece.page.count(to)) - out.Base); err != nil {
			return err
		}
		piece.page.descend(from, to, out.At[piece.start:], piece.at, piece.shift, int32(first-out.Base))
	}
	return nil
}

func (c *Cursor) checkSpan(items int64) error {
	switch {
	case items <= math.MaxInt32:
		return nil
	case c.env.isDivisible:
		return ErrBatchTooLarge
	}
	return fault.Errorf(fault.Exhausted, "a row has more than %d elements", math.MaxInt32)
}

// Edges returns where the elements of lists begin: the numbers that items of one
// depth have at the next. There are two items at least. The last only marks an
// end, and need not exist. It reuses out's memory.
func (c *Cursor) Edges(depth int, items Items, out *Items) error {
	return c.chunk.named(c.edges(depth, items, out))
}

func (c *Cursor) edges(depth int, items Items, out *Items) error {
	last := len(items.At) - 1
	if err := c.descend(depth, depth+1, Items{Base: items.Base, At: items.At[:last]}, out); err != nil {
		return err
	}
	end, err := c.endOf(depth, items.Base+int64(items.At[last])-1)
	if err != nil {
		return err
	}
	out.At = append(out.At, int32(end-out.Base))
	return c.checkSpan(end - out.Base)
}

// endOf returns the number, at the next depth, that follows an item's elements.
func (c *Cursor) endOf(depth int, item int64) (int64, error) {
	p, err := c.usePageOf(depth, item)
	if err != nil {
		return 0, err
	}
	if c.chunk.Index != nil && item+1 == c.firsts[depth][p.number+1] {
		return c.first(p.number+1, depth+1) // no row goes on in the next page
	}
	number, err := c.pageOf(depth, item+1)
	if errors.Is(err, io.EOF) {
		return c.first(number, depth+1)
	}
	if err == nil {
		p, err = c.use(number)
	}
	if err != nil {
		return 0, err
	}
	next := [1]int32{int32(item + 1 - c.firsts[depth][number])}
	p.descend(depth, depth+1, next[:], next[:], 0, 0)
	first, err := c.first(number, depth+1)
	return first + int64(next[0]), err
}

// Undefined calls mark with the position of each of the items whose definition
// level is below the given one.
func (c *Cursor) Undefined(depth int, items Items, level int, mark func(i int)) error {
	if level == 0 {
		return nil
	}
	return c.eachNullMask(depth, items, level, func(piece piece, nulls *packed.Mask) {
		if nulls.Count == 0 {
			return
		}
		slots, shift := c.slotsOf(depth, piece)
		for i, slot := range slots {
			if nulls.Get(int(slot + shift)) {
				mark(piece.start + i)
			}
		}
	})
}

// Defined appends the positions of the items whose definition level is the
// given one at least.
func (c *Cursor) Defined(positions []int32, depth int, items Items, level int) ([]int32, error) {
	err := c.eachNullMask(depth, items, level, func(piece piece, nulls *packed.Mask) {
		slots, shift := c.slotsOf(depth, piece)
		if isDense(slots) {
			positions = nulls.AppendUnset(positions, slots[0]+shift, int32(len(slots)), int32(piece.start))
			return
		}
		for i, slot := range slots {
			if !nulls.Get(int(slot + shift)) {
				positions = append(positions, int32(piece.start+i))
			}
		}
	})
	return positions, err
}

// eachNullMask visits the pieces of some items, with their page's slots below a level.
func (c *Cursor) eachNullMask(depth int, items Items, level int, visit func(piece, *packed.Mask)) error {
	pieces, err := c.split(depth, items)
	if err != nil {
		return c.chunk.named(err)
	}
	for _, piece := range pieces {
		nulls, err := piece.page.nullsBelow(c.env, level)
		if err != nil {
			return c.chunk.named(err)
		}
		visit(piece, nulls)
	}
	return nil
}

// slotsOf returns the first slots of a piece's items, as slots[i]+shift.
func (c *Cursor) slotsOf(depth int, piece piece) (slots []int32, shift int32) {
	if depth == c.depth {
		return piece.at, piece.shift
	}
	c.env.positions = vector.Resized(c.env.positions, len(piece.at))
	piece.page.descend(depth, c.depth, c.env.positions, piece.at, piece.shift, 0)
	return c.env.positions, 0
}
