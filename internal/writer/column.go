package writer

import (
	"bytes"

	"flightd/internal/vector"
)

const (
	// A dictionary is given up when it passes maxDictionaryBytes, or passes
	// trialDictionaryBytes while most values are still new to it.
	trialDictionaryBytes = 128 << 10
	maxDictionaryBytes   = 4 << 20
	// restingGroups is how many row groups go without a dictionary after one
	// that gave it up on its first page.
	restingGroups = 3
	// maxPageSlots bounds the memory of a page whose values take next to none.
	maxPageSlots = 1 << 18
)

// workspace is what the columns of a row group share.
type workspace struct {
	options          Options
	body, compressed []byte
	plain            []byte
	positions        []int32
	codes            []uint32
	seen             []bool
}

// column encodes the chunk of one leaf.
type column struct {
	*workspace
	place
	storage

	open       page
	dictionary dictionary
	coding     bool // the open page holds codes
	coded      int  // values that went through the dictionary
	entries    int  // of the dictionary, as far as ended pages use it
	resting    int

	// translation has, for each value of the vector with the ID translated, one
	// more than its code, or zero.
	translation []uint32
	translated  uint64

	dictionaryPage, pages []byte // as the file has them
	chunk                 chunkRecord
}

// page is a page that is being filled.
type page struct {
	definitions, repetitions levelStream
	rows, slots, count       int // count is of the values that are not NULL
	values                   []byte
	indices                  []uint32
}

func (c *column) reset() {
	c.coding = c.physical != physicalBool && c.resting == 0
	c.resting = max(c.resting-1, 0)
	c.coded, c.entries, c.translated = 0, 0, 0
	c.dictionary.reset()
	c.dictionaryPage, c.pages, c.chunk = c.dictionaryPage[:0], c.pages[:0], chunkRecord{}
}

// write adds the slots of whole rows. If repeats is set, their positions are
// those of a dictionary or a constant.
func (c *column) write(v *vector.Vector, repeats bool, in slots) (err error) {
	p := &c.open
	p.definitions.add(in.definitions, c.defined)
	p.repetitions.add(in.repetitions, c.depth)
	p.slots += len(in.definitions)
	if p.count += len(in.positions); in.repetitions == nil {
		p.rows += len(in.definitions)
	} else {
		p.rows += bytes.Count(in.repetitions, []byte{0})
	}
	switch {
	case len(in.positions) == 0:
	case !c.coding:
		p.values, err = c.encode(p.values, v, in.positions)
	case repeats && (v.ID != 0 || heldValues(v) <= 2*len(in.positions)):
		err = c.translate(extend(&p.indices, len(in.positions)), v, in.positions)
	default:
		err = c.lookUp(extend(&p.indices, len(in.positions)), v, in.positions)
	}
	if err != nil {
		return err
	}
	if c.coded += len(in.positions); c.coding && !c.dictionaryPays() {
		c.giveUpDictionary()
	}
	if c.openBytes() >= c.options.PageBytes || p.slots >= maxPageSlots {
		c.endPage()
	}
	return nil
}

// isSparse reports whether the open page holds too little to be worth what any page costs a reader.
func (c *column) isSparse() bool {
	return c.open.count < c.options.PageRows/4 && c.openBytes() < c.options.PageBytes/8
}

func heldValues(v *vector.Vector) int {
	if v.Form == vector.Constant {
		return 1
	}
	return v.Len
}

func (c *column) lookUp(codes []uint32, v *vector.Vector, positions []int32) (err error) {
	if c.plain, err = c.encode(c.plain[:0], v, positions); err == nil {
		c.dictionary.encode(codes, c.plain, c.width)
	}
	return err
}

// translate looks each entry of a vector's dictionary up only once.
func (c *column) translate(codes []uint32, v *vector.Vector, positions []int32) error {
	if v.ID == 0 || v.ID != c.translated {
		c.translation, c.translated = vector.Resized(c.translation, heldValues(v)), v.ID
		clear(c.translation)
	}
	const pending = ^uint32(0)
	unknown, translation := c.positions[:0], c.translation
	for i, position := range positions {
		number := translation[position]
		if codes[i] = number - 1; number == 0 {
			translation[position], unknown = pending, append(unknown, position)
		}
	}
	if c.positions = unknown; len(unknown) == 0 {
		return nil
	}
	c.codes = vector.Resized(c.codes, len(unknown))
	if err := c.lookUp(c.codes, v, unknown); err != nil {
		return err
	}
	for i, position := range unknown {
		translation[position] = c.codes[i] + 1
	}
	for i, position := range positions {
		codes[i] = translation[position] - 1
	}
	return nil
}

func (c *column) dictionaryPays() bool {
	size := len(c.dictionary.plain)
	return size < trialDictionaryBytes || size <= maxDictionaryBytes && 10*c.dictionary.len() < 9*c.coded
}

// giveUpDictionary goes on in PLAIN. It spells the open page out if that is
// short, which spares a chunk of distinct values its dictionary altogether.
func (c *column) giveUpDictionary() {
	size := 0
	for _, code := range c.open.indices {
		size += len(c.dictionary.entry(code))
	}
	if size > 2*maxDictionaryBytes {
		c.endPage()
	}
	for _, code := range c.open.indices {
		c.open.values = append(c.open.values, c.dictionary.entry(code)...)
	}
	c.open.indices, c.coding = c.open.indices[:0], false
	if c.dictionary.truncate(c.entries); c.entries == 0 {
		c.resting = restingGroups
	}
}

func (c *column) openBytes() int {
	return len(c.open.definitions.encoded) + len(c.open.repetitions.encoded) + len(c.open.values) + len(c.open.indices)*c.dictionary.codeWidth()/8
}

func (c *column) size() int { return len(c.pages) + len(c.dictionary.plain) + c.openBytes() }

func (c *column) footprint() int {
	p := &c.open
	return p.definitions.footprint() + p.repetitions.footprint() + cap(p.values) + 4*(cap(p.indices)+cap(c.translation)) +
		c.dictionary.footprint() + cap(c.dictionaryPage) + cap(c.pages)
}
