package column

import (
	"io"
	"slices"

	"flightd/internal/fault"
	"flightd/reader/internal/format"
)

// Cursor reads one leaf for one goroutine. It keeps a directory of the pages
// that it has passed, and holds in memory only those of the current batch.
type Cursor struct {
	env   *Env
	chunk *Chunk
	depth int

	// With an anchor, the directory begins at the page that holds that row, and
	// the items inside rows are numbered from there.
	anchor    int64
	firstPage int // in the chunk's index
	entries   []entry
	// firsts has, for each depth, the number of each page's first item, and
	// then one more. It grows as far as it is needed.
	firsts [][]int64
	next   int64 // the offset after the last entry, if there is no index
	slots  int64 // in the entries, likewise

	loaded, spare []*page
	furthest      *page // that this batch has used
	pieces        []piece
}

// entry is what is known of a page that need not be in memory.
type entry struct {
	offset    int64
	header    format.PageHeader
	hasHeader bool
	counts    []int32 // of the items of each depth but the leaf's own, once loaded
	page      *page
}

// NewCursor returns a cursor for chunks of a leaf.
func NewCursor(env *Env, leaf *format.Node) *Cursor {
	return &Cursor{env: env, depth: leaf.Depth, firsts: make([][]int64, leaf.Depth+1)}
}

// Open turns to a chunk. An anchor above zero needs its index, and saves
// reading the headers before that row; no earlier row can then be read. All the
// leaves of a column must have the same anchor.
func (c *Cursor) Open(chunk *Chunk, anchor int64) {
	if c.depth == 0 {
		anchor = 0
	}
	if chunk == c.chunk && anchor == c.anchor {
		return
	}
	c.unloadAllBut(nil)
	c.chunk, c.anchor, c.firstPage, c.furthest = chunk, anchor, 0, nil
	c.entries, c.next, c.slots = c.entries[:0], chunk.Meta.Offset, 0
	for depth := range c.firsts {
		c.firsts[depth] = c.firsts[depth][:0]
	}
	if anchor > 0 {
		c.firstPage = chunk.Index.PageOf(anchor)
	}
}

// Close frees the cursor's pages.
func (c *Cursor) Close() {
	for _, p := range append(c.loaded, c.spare...) {
		p.free(c.env.Memory)
	}
	c.loaded, c.spare, c.chunk, c.furthest = nil, nil, nil, nil
}

// trim keeps only the page in which the next batch may go on.
func (c *Cursor) trim() {
	c.unloadAllBut(c.furthest)
	c.furthest = nil
}

func (c *Cursor) unloadAllBut(kept *page) {
	for _, p := range slices.Backward(c.loaded) {
		if p != kept {
			c.unload(p)
		}
	}
}

func (c *Cursor) unload(p *page) {
	const mostSpare = 3
	at := slices.Index(c.loaded, p)
	c.entries[p.number].page, c.loaded = nil, slices.Delete(c.loaded, at, at+1)
	if len(c.spare) < mostSpare {
		c.spare = append(c.spare, p)
	} else {
		p.free(c.env.Memory)
	}
}

// use returns a page, which stays in memory until the batch ends.
func (c *Cursor) use(number int) (*page, error) {
	p, err := c.load(number)
	if err != nil {
		return nil, err
	}
	if c.furthest == nil {
		c.env.cursors = append(c.env.cursors, c)
	}
	if c.furthest == nil || number > c.furthest.number {
		// Any batch may span two pages, however large. Only further ones count.
		if c.furthest != nil && len(c.loaded) > 2 {
			c.env.pages += int64(p.header.Size)
		}
		c.furthest = p
	}
	if c.env.isTooLarge() {
		return nil, ErrBatchTooLarge
	}
	return p, nil
}

func (c *Cursor) load(number int) (*page, error) {
	e, err := c.entryWithHeader(number)
	if err != nil {
		return nil, err
	}
	if e.page != nil {
		return e.page, nil
	}
	p := &page{}
	if n := len(c.spare); n > 0 {
		p, c.spare = c.spare[n-1], c.spare[:n-1]
	}
	if err = p.load(c.env, c.chunk, e.offset, e.header); err == nil {
		err = c.checkRows(number, p)
	}
	if err != nil {
		c.spare = append(c.spare, p)
		return nil, err
	}
	p.number, e.page, c.loaded = number, p, append(c.loaded, p)
	for depth := len(e.counts); depth < c.depth; depth++ {
		e.counts = append(e.counts, p.count(depth))
	}
	return p, nil
}

// checkRows compares a page with what was assumed before it was read.
func (c *Cursor) checkRows(number int, p *page) error {
	index := c.chunk.Index
	if c.depth > 0 && (index != nil || number == 0) && p.header.Slots > 0 && !p.starts[0].Get(0) {
		return fault.Corruptf("a page that must begin a row has a first repetition level above 0")
	}
	if index != nil {
		if place := index[c.firstPage+number]; int64(p.count(0)) != place.EndRow-place.FirstRow {
			return fault.Corruptf("a page has %d rows, and the offset index says %d", p.count(0), place.EndRow-place.FirstRow)
		}
	}
	return nil
}

// entry returns a page's entry, or io.EOF if the chunk has fewer pages.
func (c *Cursor) entry(number int) (*entry, error) {
	for index := c.chunk.Index; number >= len(c.entries); {
		switch at := c.firstPage + len(c.entries); {
		case index == nil:
			if err := c.walk(); err != nil {
				return nil, err
			}
		case at < len(index):
			c.entries = append(c.entries, entry{offset: index[at].Offset})
		default:
			return nil, io.EOF
		}
	}
	return &c.entries[number], nil
}

// walk reads the next page header, and notes it if it is a data page's.
func (c *Cursor) walk() error {
	meta := c.chunk.Meta
	if c.slots >= meta.Slots || c.next >= meta.End() {
		return io.EOF
	}
	header, err := c.chunk.readHeader(c.env, format.Range{Offset: c.next, Length: meta.End() - c.next})
	if err != nil {
		return err
	}
	if header.Kind.IsData() && header.Slots > 0 {
		c.entries = append(c.entries, entry{offset: c.next, header: header, hasHeader: true})
		c.slots += int64(header.Slots)
	}
	if c.next += header.Length(); c.slots > meta.Slots {
		return errTooManySlots(c.slots, meta)
	}
	return nil
}

func errTooManySlots(slots int64, meta *format.Chunk) error {
	return fault.Corruptf("its pages claim %d values, and the footer %d", slots, meta.Slots)
}

func (c *Cursor) entryWithHeader(number int) (*entry, error) {
	e, err := c.entry(number)
	if err != nil || e.hasHeader {
		return e, err
	}
	switch e.header, err = c.chunk.readHeader(c.env, c.chunk.Index[c.firstPage+number].Range); {
	case err != nil:
		return nil, err
	case !e.header.Kind.IsData():
		return nil, fault.Corruptf("the offset index leads to something else than a data page")
	case int64(e.header.Slots) > c.chunk.Meta.Slots:
		return nil, errTooManySlots(int64(e.header.Slots), c.chunk.Meta)
	}
	e.hasHeader = true
	return e, nil
}

// count returns how many items of a depth begin in a page. It loads the page
// only if neither its header nor the index tells.
func (c *Cursor) count(number, depth int) (int64, error) {
	e, err := c.entry(number)
	switch {
	case err != nil:
		return 0, err
	case depth == 0 && c.chunk.Index != nil:
		place := c.chunk.Index[c.firstPage+number]
		return place.EndRow - place.FirstRow, nil
	case depth == c.depth:
		_, err = c.entryWithHeader(number)
		return int64(e.header.Slots), err
	case e.counts == nil:
		if _, err = c.load(number); err != nil {
			return 0, err
		}
	}
	return int64(e.counts[depth]), nil
}

// origin returns the number of the first item of a depth in the directory.
func (c *Cursor) origin(depth int) (int64, error) {
	if c.anchor == 0 {
		return 0, nil
	}
	firstRow := c.chunk.Index[c.firstPage].FirstRow
	if depth == 0 {
		return firstRow, nil
	}
	if firstRow == c.anchor {
		return 0, nil
	}
	p, err := c.load(0)
	if err != nil {
		return 0, err
	}
	before := []int32{int32(c.anchor - firstRow)}
	p.descend(0, depth, before, before, 0, 0)
	return -int64(before[0]), nil
}

// first returns the number of the first item of a depth in a page, which may be
// the one after the last.
func (c *Cursor) first(number, depth int) (int64, error) {
	for number >= len(c.firsts[depth]) {
		var next int64
		var err error
		if n := len(c.firsts[depth]); n == 0 {
			next, err = c.origin(depth)
		} else {
			next, err = c.count(n-1, depth)
			next += c.firsts[depth][n-1]
		}
		if err != nil {
			return 0, err
		}
		c.firsts[depth] = append(c.firsts[depth], next)
	}
	return c.firsts[depth][number], nil
}

// pageOf returns the page in which an item begins, or io.EOF. Pages that it
// loads only to count their items are dropped again, unless the batch has used
// an earlier one and so may want them.
func (c *Cursor) pageOf(depth int, item int64) (int, error) {
	number, _ := slices.BinarySearch(c.firsts[depth], item+1)
	for number = max(number-1, 0); ; number++ {
		end, err := c.first(number+1, depth)
		if err != nil || item < end {
			return number, err
		}
		if c.entries[number].page == nil {
			continue
		}
		if c.furthest == nil {
			c.unload(c.entries[number].page)
		} else if _, err := c.use(number); err != nil {
			return 0, err
		}
	}
}
