package format

import "strconv"

// Physical is how a leaf's values are stored.
type Physical int32

// The physical types.
const (
	Boolean Physical = iota
	Int32
	Int64
	Int96
	Float
	Double
	ByteArray
	FixedByteArray
)

func (p Physical) String() string {
	return nameOf(p, "BOOLEAN", "INT32", "INT64", "INT96", "FLOAT", "DOUBLE", "BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY")
}

// Encoding is how a page spells its levels or values.
type Encoding int32

// The encodings.
const (
	Plain Encoding = iota
	_
	PlainDictionary
	RLE
	BitPacked
	DeltaBinaryPacked
	DeltaLengthByteArray
	DeltaByteArray
	RLEDictionary
	ByteStreamSplit
	ALP
)

// IsDictionary reports whether a data page in this encoding holds codes.
func (e Encoding) IsDictionary() bool { return e == PlainDictionary || e == RLEDictionary }

func (e Encoding) String() string {
	return nameOf(e, "PLAIN", "GROUP_VAR_INT", "PLAIN_DICTIONARY", "RLE", "BIT_PACKED", "DELTA_BINARY_PACKED",
		"DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY", "RLE_DICTIONARY", "BYTE_STREAM_SPLIT", "ALP")
}

// Codec is how pages are compressed.
type Codec int32

// The codecs.
const (
	Uncompressed Codec = iota
	Snappy
	Gzip
	LZO
	Brotli
	LZ4
	Zstd
	LZ4Raw
)

func (c Codec) String() string {
	return nameOf(c, "UNCOMPRESSED", "SNAPPY", "GZIP", "LZO", "BROTLI", "LZ4", "ZSTD", "LZ4_RAW")
}

// PageKind is what a page holds.
type PageKind int32

// The kinds of page.
const (
	DataPage PageKind = iota
	_
	DictionaryPage
	DataPageV2
)

// IsData reports whether the page holds levels and values.
func (k PageKind) IsData() bool { return k == DataPage || k == DataPageV2 }

func nameOf[T ~int32](value T, names ...string) string {
	if value >= 0 && int(value) < len(names) {
		return names[value]
	}
	return "number " + strconv.Itoa(int(value))
}
