package writer

import (
	"bytes"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"flightd/internal/fault"
	"flightd/internal/vector"
)

// Codec is how pages are compressed.
type Codec uint8

// The codecs.
const (
	Zstd Codec = iota
	Snappy
	Gzip
	LZ4 // the format's LZ4_RAW
	Uncompressed
)

var codecs = [...]struct {
	name   string
	number int
	// compress returns the compressed page, in the memory of dst if it can.
	compress func(dst, page []byte) []byte
}{
	Zstd:         {"zstd", 6, compressZstd},
	Snappy:       {"snappy", 1, func(dst, page []byte) []byte { return s2.EncodeSnappy(dst[:cap(dst)], page) }},
	Gzip:         {"gzip", 2, compressGzip},
	LZ4:          {"lz4", 7, compressLZ4},
	Uncompressed: {"none", 0, func(dst, page []byte) []byte { return append(dst[:0], page...) }},
}

func (c Codec) String() string { return codecs[c].name }

// Set reads a codec's name, so that a Codec can be a flag.
func (c *Codec) Set(name string) error {
	var known []string
	for i, codec := range codecs {
		if known = append(known, codec.name); strings.EqualFold(name, codec.name) {
			*c = Codec(i)
			return nil
		}
	}
	return fault.Invalidf("unknown codec %q: use one of %s", name, strings.Join(known, ", "))
}

// Type names a flag's value in help texts.
func (*Codec) Type() string { return "codec" }

// The errors dropped below come only from invalid options, from writing to
// memory, or from a buffer shorter than the codec's bound.

// smallPage is the size below which entropy coding saves less than its tables cost a reader.
const smallPage = 4 << 10

var (
	zstdEncoder      = newZstdEncoder(zstd.WithAllLitEntropyCompression(true))
	smallZstdEncoder = newZstdEncoder(zstd.WithNoEntropyCompression(true))
)

func newZstdEncoder(entropy zstd.EOption) func() *zstd.Encoder {
	return sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false),
			zstd.WithZeroFrames(true), zstd.WithWindowSize(1<<20), entropy)
		return encoder
	})
}

func compressZstd(dst, page []byte) []byte {
	if len(page) < smallPage {
		return smallZstdEncoder().EncodeAll(page, dst[:0])
	}
	return zstdEncoder().EncodeAll(page, dst[:0])
}

var gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

func compressGzip(dst, page []byte) []byte {
	stream, _ := gzipWriters.Get().(*gzip.Writer)
	defer gzipWriters.Put(stream)
	out := bytes.NewBuffer(dst[:0])
	stream.Reset(out)
	_, _ = stream.Write(page)
	_ = stream.Close()
	return out.Bytes()
}

func compressLZ4(dst, page []byte) []byte {
	dst = vector.Resized(dst, lz4.CompressBlockBound(len(page)))
	n, _ := lz4.CompressBlock(page, dst, nil)
	return dst[:n]
}
