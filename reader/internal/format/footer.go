// Package format parses what a Parquet file says about itself: its footer,
// page headers, page indexes and bloom filters. Whatever it returns has been
// checked against the size of the file.
package format

import (
	"encoding/binary"
	"math"
	"strings"
	"unsafe"

	"flightd/internal/fault"
	"flightd/reader/internal/thrift"
)

// A file begins with the magic, and ends with the footer's length and the magic.
const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	TrailerSize    = 8
)

var errEncrypted = fault.Unsupportedf("encrypted Parquet files")

// File is a parsed footer.
type File struct {
	Schema *Schema
	Rows   int64
	Groups []RowGroup
}

// RowGroup is a range of rows, with a chunk for each leaf.
type RowGroup struct {
	FirstRow, Rows int64
	Chunks         []Chunk
}

// Range is some bytes of a file.
type Range struct{ Offset, Length int64 }

// End returns the offset after the range.
func (r Range) End() int64 { return r.Offset + r.Length }

func (r Range) within(size int64) bool {
	return r.Offset >= int64(len(magic)) && r.Length >= 0 && r.Offset <= size && r.Length <= size-r.Offset
}

// Chunk is one leaf's pages in one row group.
type Chunk struct {
	Range
	// DictionaryLength is how many of its first bytes are a dictionary page, or
	// zero if the footer does not tell.
	DictionaryLength int64
	Slots            int64 // how many levels it has: values, NULLs and empty lists
	Uncompressed     int64
	Codec            Codec
	// AllCoded promises that every value is in the dictionary.
	AllCoded bool
	Statistics
	// These are empty if absent. The length of a bloom filter may be unknown.
	OffsetIndex, ColumnIndex, Bloom Range
}

// FooterLength reads the trailer of a file of the given size.
func FooterLength(trailer []byte, size int64) (int64, error) {
	if size < int64(len(magic)+TrailerSize) {
		return 0, fault.Corruptf("not a Parquet file: it has only %d bytes", size)
	}
	switch length := int64(binary.LittleEndian.Uint32(trailer)); {
	case string(trailer[4:]) == encryptedMagic:
		return 0, errEncrypted
	case string(trailer[4:]) != magic:
		return 0, fault.Corruptf("not a Parquet file, or a truncated one: it does not end in %s", magic)
	case length > size-int64(len(magic)+TrailerSize):
		return 0, fault.Corruptf("the footer claims %d bytes of a file of %d", length, size)
	default:
		return length, nil
	}
}

// footerParser keeps what is needed only while a footer is parsed.
type footerParser struct {
	thrift.Reader
	File
	fileSize int64
	reserve  func(bytes int64) error
	unpaid   int64
	refusal  error

	elements []*element
	orders   []int // the kind of each leaf's ColumnOrder
	writer   string
	// arrowSchema is borrowed from the footer, and nil if that has none.
	arrowSchema []byte
}

// ParseFooter parses the footer of a file of the given size. It calls reserve
// as the result grows, and stops if that fails. The result borrows nothing.
func ParseFooter(footer []byte, fileSize int64, reserve func(bytes int64) error) (*File, error) {
	p := footerParser{Reader: thrift.NewReader(footer), fileSize: fileSize, reserve: reserve}
	p.readFile()
	if p.Err() != nil {
		p.refuse(fault.Corruptf("the footer is damaged: %w", p.Err()))
	}
	if p.refusal != nil {
		return nil, p.refusal
	}
	var err error
	if p.Schema, err = newSchema(p.elements); err != nil {
		return nil, err
	}
	for i := range p.Groups {
		if err := p.checkGroup(&p.Groups[i]); err != nil {
			return nil, err
		}
	}
	if err := p.findShreddedMaps(); err != nil {
		return nil, err
	}
	file := p.File
	return &file, reserve(p.unpaid)
}

func (p *footerParser) refuse(err error) {
	if p.refusal == nil {
		p.refusal = err
	}
}

// grow notes that the result takes more memory, and reports whether to go on.
func (p *footerParser) grow(bytes uintptr) bool {
	const instalment = 1 << 20
	if p.unpaid += int64(bytes); p.unpaid >= instalment {
		p.refuse(p.reserve(p.unpaid))
		p.unpaid = 0
	}
	return p.refusal == nil
}

func (p *footerParser) readFile() {
	for id := range p.Fields() {
		switch id {
		case 2:
			for range p.Elements() {
				if p.grow(2 * unsafe.Sizeof(Node{})) {
					p.elements = append(p.elements, readElement(&p.Reader))
				}
			}
		case 4:
			for range p.Elements() {
				if p.grow(unsafe.Sizeof(RowGroup{})) {
					p.Groups = append(p.Groups, p.readGroup())
				}
			}
		case 5:
			for range p.Elements() {
				p.readEntry()
			}
		case 6:
			p.writer = string(p.Bytes())
		case 7:
			for range p.Elements() {
				for order := range p.Fields() {
					p.orders = append(p.orders, order)
				}
			}
		case 8:
			p.refuse(errEncrypted)
		}
	}
}

func (p *footerParser) readEntry() {
	var parts [3][]byte // the key and the value, by id
	for id := range p.Fields() {
		if id >= 1 && id < len(parts) {
			parts[id] = p.Bytes()
		}
	}
	if string(parts[1]) == arrowSchemaEntry {
		p.arrowSchema = parts[2]
	}
}

func (p *footerParser) readGroup() (group RowGroup) {
	if n := len(p.Groups); n > 0 {
		group.Chunks = make([]Chunk, 0, len(p.Groups[n-1].Chunks))
	}
	for id := range p.Fields() {
		switch id {
		case 1:
			for range p.Elements() {
				if p.grow(unsafe.Sizeof(Chunk{})) {
					group.Chunks = append(group.Chunks, p.readChunk())
				}
			}
		case 3:
			group.Rows = p.Int()
		}
	}
	return group
}

func (p *footerParser) readChunk() (c Chunk) {
	for id := range p.Fields() {
		switch id {
		case 1:
			if len(p.Bytes()) > 0 {
				p.refuse(fault.Unsupportedf("column chunks stored in another file"))
			}
		case 3:
			p.readChunkMetadata(&c)
		case 4:
			c.OffsetIndex.Offset = p.Int()
		case 5:
			c.OffsetIndex.Length = p.Int()
		case 6:
			c.ColumnIndex.Offset = p.Int()
		case 7:
			c.ColumnIndex.Length = p.Int()
		case 8:
			p.refuse(errEncrypted)
		}
	}
	p.grow(uintptr(len(c.Min) + len(c.Max)))
	return c
}

func (p *footerParser) readChunkMetadata(c *Chunk) {
	var dictionaryOffset int64
	c.Statistics = noStatistics
	for id := range p.Fields() {
		switch id {
		case 2:
			c.AllCoded = p.readEncodings()
		case 4:
			c.Codec = Codec(p.Int32())
		case 5:
			c.Slots = p.Int()
		case 6:
			c.Uncompressed = p.Int()
		case 7:
			c.Length = p.Int()
		case 9:
			c.Offset = p.Int()
		case 11:
			dictionaryOffset = p.Int()
		case 12:
			c.Statistics = readStatistics(&p.Reader)
		case 13:
			c.AllCoded = p.readEncodingCounts()
		case 14:
			c.Bloom.Offset = p.Int()
		case 15:
			c.Bloom.Length = p.Int()
		}
	}
	if dictionaryOffset > 0 && (dictionaryOffset < c.Offset || c.Offset == 0) {
		c.DictionaryLength = min(max(c.Offset-dictionaryOffset, 0), c.Length)
		c.Offset = dictionaryOffset
	}
}

// readEncodings reports whether a chunk lists no encoding of values but codes.
func (p *footerParser) readEncodings() bool {
	coded, other := false, false
	for range p.Elements() {
		encoding := Encoding(p.Int32())
		coded = coded || encoding.IsDictionary()
		other = other || !encoding.IsDictionary() && encoding != RLE && encoding != BitPacked
	}
	return coded && !other
}

// readEncodingCounts reports whether there are data pages, and all hold codes.
func (p *footerParser) readEncodingCounts() bool {
	coded, other := false, false
	for range p.Elements() {
		var fields [4]int32 // the kind of page, the encoding and the count, by id
		for id := range p.Fields() {
			if id >= 1 && id < len(fields) {
				fields[id] = p.Int32()
			}
		}
		if PageKind(fields[1]).IsData() && fields[3] != 0 {
			coded = true
			other = other || !Encoding(fields[2]).IsDictionary()
		}
	}
	return coded && !other
}

// checkGroup counts a row group's rows, and drops the metadata that is unsafe.
func (p *footerParser) checkGroup(group *RowGroup) error {
	if group.Rows < 0 || group.Rows > math.MaxInt64/2-p.Rows {
		return fault.Corruptf("a row group claims %d rows", group.Rows)
	}
	if len(group.Chunks) != len(p.Schema.Leaves) {
		return fault.Corruptf("a row group has %d columns, and the schema %d", len(group.Chunks), len(p.Schema.Leaves))
	}
	group.FirstRow = p.Rows
	if p.Rows += group.Rows; group.Rows == 0 {
		return nil
	}
	for i, leaf := range p.Schema.Leaves {
		c := &group.Chunks[i]
		if !c.within(p.fileSize) || c.Uncompressed < 0 {
			return fault.Corruptf("column %s claims %d bytes at offset %d of a file of %d", leaf.Path, c.Length, c.Offset, p.fileSize)
		}
		if c.Slots < group.Rows || c.Slots > group.Rows && leaf.Depth == 0 {
			return fault.Corruptf("column %s claims %d values in a row group of %d rows", leaf.Path, c.Slots, group.Rows)
		}
		for _, part := range []*Range{&c.OffsetIndex, &c.ColumnIndex, &c.Bloom} {
			if !part.within(p.fileSize) {
				*part = Range{}
			}
		}
		if !p.isOrdered(leaf, c.legacy) {
			c.Min, c.Max, c.HasRange = "", "", false
		}
		if !p.isOrdered(leaf, false) {
			c.ColumnIndex = Range{}
		}
	}
	return nil
}

// isOrdered reports whether the writer compared a leaf's values as we do. The
// legacy statistics always compare as signed numbers or signed bytes.
func (p *footerParser) isOrdered(leaf *Node, legacy bool) bool {
	const typeOrder, totalOrder = 1, 2
	order := 0
	if len(p.orders) == len(p.Schema.Leaves) {
		order = p.orders[leaf.Column]
	}
	isBytes := leaf.Physical == ByteArray || leaf.Physical == FixedByteArray
	switch {
	case leaf.Physical == Int96 || leaf.Logical == LogicalInterval || leaf.Logical == logicalUnknown:
		return false
	case order > totalOrder || order == totalOrder && !leaf.Type.IsFloat():
		return false
	case !isBytes && !leaf.Unsigned:
		return true
	case leaf.Logical == LogicalDecimal && strings.HasPrefix(p.writer, "parquet-cpp version"):
		return false // it compared decimals wrongly until it became parquet-cpp-arrow
	}
	return !legacy && order >= typeOrder
}
