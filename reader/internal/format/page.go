package format

import (
	"flightd/internal/fault"
	"flightd/reader/internal/thrift"
)

// PageHeader describes the page that follows it.
type PageHeader struct {
	Kind     PageKind
	Encoding Encoding
	// The sizes of the header, and of the page as stored and when decompressed.
	HeaderSize, StoredSize, Size int32
	// Slots counts a data page's levels, or a dictionary's entries.
	Slots       int32
	Checksum    uint32
	HasChecksum bool

	// A DataPage compresses its levels with its values, in these encodings.
	RepetitionEncoding, DefinitionEncoding Encoding
	// A DataPageV2 stores its levels first, as they are, and perhaps its values too.
	RepetitionSize, DefinitionSize int32
	IsPlainlyStored                bool
}

// Length returns the stored size of the header and its page.
func (h *PageHeader) Length() int64 { return int64(h.HeaderSize) + int64(h.StoredSize) }

// ParsePageHeader parses the header at the start of data. If the error matches
// thrift.ErrTruncated, more data may help.
func ParsePageHeader(data []byte) (PageHeader, error) {
	h := PageHeader{Slots: -1}
	r := thrift.NewReader(data)
	for id := range r.Fields() {
		switch id {
		case 1:
			h.Kind = PageKind(r.Int32())
		case 2:
			h.Size = r.Int32()
		case 3:
			h.StoredSize = r.Int32()
		case 4:
			h.Checksum, h.HasChecksum = uint32(r.Int()), true
		case 5, 7:
			h.readFirstVersion(&r, id == 5)
		case 8:
			h.readSecondVersion(&r)
		}
	}
	h.HeaderSize = int32(r.Offset())
	levels := int64(h.RepetitionSize) + int64(h.DefinitionSize)
	switch {
	case r.Err() != nil:
		return h, fault.Corruptf("a page header is damaged: %w", r.Err())
	case h.RepetitionSize < 0 || h.DefinitionSize < 0 || levels > int64(min(h.Size, h.StoredSize)):
		return h, fault.Corruptf("a page claims %d bytes, %d when decompressed, and %d of levels", h.StoredSize, h.Size, levels)
	case h.Slots < 0 && (h.Kind.IsData() || h.Kind == DictionaryPage):
		return h, fault.Corruptf("a page claims %d values", h.Slots)
	}
	return h, nil
}

func (h *PageHeader) readFirstVersion(r *thrift.Reader, hasLevels bool) {
	for id := range r.Fields() {
		switch {
		case id == 1:
			h.Slots = r.Int32()
		case id == 2:
			h.Encoding = Encoding(r.Int32())
		case id == 3 && hasLevels:
			h.DefinitionEncoding = Encoding(r.Int32())
		case id == 4 && hasLevels:
			h.RepetitionEncoding = Encoding(r.Int32())
		}
	}
}

func (h *PageHeader) readSecondVersion(r *thrift.Reader) {
	for id := range r.Fields() {
		switch id {
		case 1:
			h.Slots = r.Int32()
		case 4:
			h.Encoding = Encoding(r.Int32())
		case 5:
			h.DefinitionSize = r.Int32()
		case 6:
			h.RepetitionSize = r.Int32()
		case 7:
			h.IsPlainlyStored = !r.Bool()
		}
	}
}
