// Package codec decompresses pages into buffers of the size that they claim.
// No page can make it write, or allocate, more.
package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	zstdlib "github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"flightd/internal/fault"
	"flightd/reader/internal/format"
	"flightd/reader/internal/snappy"
	"flightd/reader/internal/zstd"
)

// Slack is the spare capacity, after both buffers, that lets the fastest decoders
// copy in whole registers.
const Slack = 128

type codec struct {
	decompress func(dst, src []byte) error
	// bestRatio is the most bytes that one stored byte can stand for.
	bestRatio int64
}

var codecs = map[format.Codec]codec{
	format.Uncompressed: {store, 1},
	format.Snappy:       {unsnappy, 32},
	format.Gzip:         {gunzip, 1032},
	format.Brotli:       {unbrotli, math.MaxInt32},
	format.LZ4:          {unlz4, 256},
	format.Zstd:         {unzstd, 1 << 16},
	format.LZ4Raw:       {unlz4Block, 256},
}

var errSize = errors.New("it has another size than its header claims")

// Check tells, before memory is spent, whether so many stored bytes can be
// decompressed to the given size.
func Check(kind format.Codec, stored, size int) error {
	c, ok := codecs[kind]
	switch {
	case !ok:
		return fault.Unsupportedf("the compression codec %s", kind)
	case int64(size) > c.bestRatio*int64(stored):
		return fault.Corruptf("a page of %d bytes in %s claims to hold %d", stored, kind, size)
	}
	return nil
}

// Decompress fills dst, for a codec that passed Check. It may overwrite Slack
// bytes of the capacity after dst.
func Decompress(kind format.Codec, dst, src []byte) error {
	if len(dst) == 0 {
		return nil
	}
	if err := codecs[kind].decompress(dst, src); err != nil {
		return fault.Corruptf("a page in %s is damaged: %w", kind, err)
	}
	return nil
}

func checkSize(n int, dst []byte, err error) error {
	if err == nil && n != len(dst) {
		return errSize
	}
	return err
}

func store(dst, src []byte) error {
	copy(dst, src)
	return checkSize(len(src), dst, nil)
}

// hasSlack reports whether our own decoders may run. The libraries serve other
// processors, and say what is wrong with a page that ours refuse.
func hasSlack(dst, src []byte) bool { return min(cap(dst)-len(dst), cap(src)-len(src)) >= Slack }

func unsnappy(dst, src []byte) error {
	if hasSlack(dst, src) && snappy.Decode(dst, src) {
		return nil
	}
	n, err := s2.DecodedLen(src)
	if err = checkSize(n, dst, err); err == nil {
		_, err = s2.Decode(dst, src)
	}
	return err
}

var zstdDecoder = sync.OnceValues(func() (*zstdlib.Decoder, error) {
	return zstdlib.NewReader(nil, zstdlib.WithDecoderConcurrency(0), zstdlib.WithDecodeAllCapLimit(true))
})

func unzstd(dst, src []byte) error {
	if hasSlack(dst, src) && zstd.Decode(dst, src) {
		return nil
	}
	decoder, err := zstdDecoder()
	if err != nil {
		return err
	}
	out, err := decoder.DecodeAll(src, dst[:0:min(cap(dst), len(dst)+Slack)])
	return checkSize(len(out), dst, err)
}

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

func gunzip(dst, src []byte) error {
	reader, _ := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(reader)
	if err := reader.Reset(bytes.NewReader(src)); err != nil {
		return err
	}
	return readExactly(reader, dst)
}

func unbrotli(dst, src []byte) error { return readExactly(brotli.NewReader(bytes.NewReader(src)), dst) }

// readExactly reads on to the stream's end, where its checksum is.
func readExactly(stream io.Reader, dst []byte) error {
	if _, err := io.ReadFull(stream, dst); err != nil {
		return err
	}
	switch _, err := io.ReadFull(stream, make([]byte, 1)); {
	case err == nil:
		return errSize
	case errors.Is(err, io.EOF):
		return nil
	default:
		return err
	}
}

func unlz4Block(dst, src []byte) error {
	n, err := lz4.UncompressBlock(src, dst)
	return checkSize(n, dst, err)
}

// unlz4 reads the deprecated codec, for which Hadoop wrote frames of its own
// and other writers a bare block.
func unlz4(dst, src []byte) error {
	if unlz4Hadoop(dst, src) {
		return nil
	}
	return unlz4Block(dst, src)
}

// unlz4Hadoop reads frames that give their size when decompressed, and then
// blocks that each give their stored size.
func unlz4Hadoop(dst, src []byte) bool {
	next := func() int {
		if len(src) < 4 {
			return math.MaxInt
		}
		n := binary.BigEndian.Uint32(src)
		src = src[4:]
		return int(n)
	}
	for len(dst) > 0 {
		size := next()
		if size > len(dst) {
			return false
		}
		for size > 0 {
			stored := next()
			if stored > len(src) {
				return false
			}
			n, err := lz4.UncompressBlock(src[:stored], dst[:size])
			if err != nil {
				return false
			}
			dst, src, size = dst[n:], src[stored:], size-n
		}
	}
	return len(src) == 0
}
