package shredding

import (
	"cmp"
	"encoding/binary"
	"errors"
	"strings"
	"sync"
	"unicode"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"flightd/internal/fault"
)

// The dictionary of keys is JSON, compressed, and then spelled with one Latin-1
// character for each byte, since Arrow's metadata is text.

var (
	zstdEncoder = sync.OnceValues(func() (*zstd.Encoder, error) { return zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1)) })
	zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) { return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true)) })
)

func packDictionary(dictionary string) (string, error) {
	encoder, err := zstdEncoder()
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, b := range encoder.EncodeAll([]byte(dictionary), nil) {
		text.WriteRune(rune(b))
	}
	return text.String(), nil
}

// codec expands stored bytes, which can stand for bestRatio times as many, into
// the capacity of dst.
type codec struct {
	expand    func(dst, stored []byte) ([]byte, error)
	bestRatio int
}

var codecs = map[string]codec{
	"none": {func(_, stored []byte) ([]byte, error) { return stored, nil }, 1},
	"lz4":  {expandLZ4, 256},
	"zstd": {expandZstd, 1 << 16},
}

func unpackDictionary(metadata map[string]string, size int, reserve func(int64) error) ([]byte, error) {
	name := strings.ToLower(cmp.Or(metadata[compressionEntry], "zstd"))
	c, isKnown := codecs[name]
	stored, isThere := metadata[dictionaryEntry]
	switch {
	case !isKnown:
		return nil, fault.Unsupportedf("shredding metadata with the compression %q", name)
	case !isThere:
		return nil, damaged("it lacks %s", dictionaryEntry)
	case size > c.bestRatio*len(stored):
		return nil, damaged("%s has %d bytes, and claims to hold %d", dictionaryEntry, len(stored), size)
	}
	if err := reserve(expansion * int64(size)); err != nil {
		return nil, err
	}
	// One version of Paimon's C++ writer stored the bytes themselves.
	var first error
	for _, spelling := range [][]byte{fromLatin1(stored), []byte(stored)} {
		text, err := c.expand(make([]byte, 0, size), spelling)
		if err == nil && len(text) == size {
			return text, nil
		}
		first = cmp.Or(first, err, errSize)
	}
	return nil, damaged("%s: %w", dictionaryEntry, first)
}

var errSize = errors.New("it has another size than it claims")

// fromLatin1 returns nil for text with other characters.
func fromLatin1(text string) (data []byte) {
	for _, r := range text {
		if r > unicode.MaxLatin1 {
			return nil
		}
		data = append(data, byte(r))
	}
	return data
}

func expandZstd(dst, stored []byte) ([]byte, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	return decoder.DecodeAll(stored, dst)
}

// expandLZ4 reads the compressed size, the original size and one raw block.
func expandLZ4(dst, stored []byte) ([]byte, error) {
	const headerSize = 8
	if len(stored) < headerSize || int(binary.LittleEndian.Uint32(stored)) != len(stored)-headerSize ||
		int(binary.LittleEndian.Uint32(stored[4:])) != cap(dst) {
		return nil, errSize
	}
	n, err := lz4.UncompressBlock(stored[headerSize:], dst[:cap(dst)])
	return dst[:n], err
}
