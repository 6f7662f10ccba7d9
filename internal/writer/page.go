package writer

import (
	"slices"

	"flightd/internal/vector"
)

// The kinds of page, and the encodings, that are written.
const (
	dataPage       = 0
	dictionaryPage = 2

	encodingPlain      = 0
	encodingRLE        = 3
	encodingDelta      = 5
	encodingDictionary = 8
)

// endPage encodes and compresses the open page, unless it is empty.
func (c *column) endPage() {
	p := &c.open
	if p.slots == 0 {
		return
	}
	c.body = p.definitions.drain(p.repetitions.drain(c.body[:0], c.depth), c.defined)
	encoding, values := encodingPlain, p.values
	switch {
	case c.coding:
		width := c.dictionary.codeWidth()
		c.body = appendHybrid(append(c.body, byte(width)), p.indices, width)
		encoding, values, c.entries = encodingDictionary, c.usedEntries(), c.dictionary.len()
	case c.physical == physicalBool:
		c.body = appendPacked(c.body, p.values, 1)
	default:
		encoding = c.appendValues(p.values)
	}
	c.chunk.pagesIn[encoding]++
	record := pageRecord{offset: len(c.pages), rows: p.rows, slots: p.slots, extent: c.measure(values)}
	record.nulls = int64(record.slots - p.count)
	c.pages = c.appendPage(c.pages, dataPage, c.body, func(t *thrift) {
		t.structure(5, func() {
			t.int32(1, record.slots)
			t.int32(2, encoding)
			t.int32(3, encodingRLE)
			t.int32(4, encodingRLE)
		})
	})
	record.size = len(c.pages) - record.offset
	c.chunk.pages = append(c.chunk.pages, record)
	c.chunk.add(record.extent)
	p.rows, p.slots, p.count, p.values, p.indices = 0, 0, 0, p.values[:0], p.indices[:0]
}

// appendValues adds PLAIN values to the page's body, and returns the encoding that it chose.
func (c *column) appendValues(plain []byte) (encoding int) {
	if asDeltas := deltaEncoders[c.physical]; asDeltas != nil && len(plain) > 0 {
		if body, ok := asDeltas(c.body, plain); ok {
			c.body = body
			return encodingDelta
		}
	}
	c.body = append(c.body, plain...)
	return encodingPlain
}

// usedEntries returns, once each, the PLAIN values that the open page's codes stand for.
func (c *column) usedEntries() []byte {
	if c.entries == 0 {
		return c.dictionary.plain
	}
	c.seen = vector.Resized(c.seen, c.dictionary.len())
	seen := c.seen
	clear(seen)
	for _, code := range c.open.indices {
		seen[code] = true
	}
	c.plain = c.plain[:0]
	for code, used := range seen {
		if used {
			c.plain = append(c.plain, c.dictionary.entry(uint32(code))...)
		}
	}
	return c.plain
}

// appendPage appends a header, whose last field details writes, and the compressed body.
func (c *column) appendPage(out []byte, kind int, body []byte, details func(*thrift)) []byte {
	c.compressed = codecs[c.options.Codec].compress(c.compressed, body)
	header := thrift{out: out}
	header.body(func() {
		header.int32(1, kind)
		header.int32(2, len(body))
		header.int32(3, len(c.compressed))
		details(&header)
	})
	c.chunk.uncompressed += int64(len(header.out) - len(out) + len(body))
	copy(extend(&header.out, len(c.compressed)), c.compressed)
	return header.out
}

// seal ends the last page and writes the dictionary, which precedes the pages in the file.
func (c *column) seal() {
	if c.endPage(); !c.chunk.hasDictionary() {
		return
	}
	c.dictionaryPage = c.appendPage(c.dictionaryPage, dictionaryPage, c.dictionary.plain, func(t *thrift) {
		t.structure(7, func() {
			t.int32(1, c.dictionary.len())
			t.int32(2, encodingPlain)
		})
	})
}

// record describes the sealed chunk, once it is known where in the file it starts.
func (c *column) record(offset int64) chunkRecord {
	record := c.chunk
	record.codec, record.pages = c.options.Codec, slices.Clip(record.pages)
	record.offset, record.pagesOffset = offset, offset+int64(len(c.dictionaryPage))
	record.size = int64(len(c.dictionaryPage) + len(c.pages))
	return record
}
