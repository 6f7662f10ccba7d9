package files

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"flightd/internal/fault"
	"flightd/internal/ingest/format"
	"flightd/internal/ingest/record"
	"flightd/internal/ingest/typed"
)

const (
	gzipMagic, zstdMagic = "\x1f\x8b", "\x28\xb5\x2f\xfd"
	// magicBytes tell every binary format, and are fewer than a line of text has.
	magicBytes = 8
	bufferSize = 64 << 10
)

func (s *Source) open(ctx context.Context, path string) (record.Splitter, error) {
	from, isRegular, err := s.openBytes(path)
	if err != nil {
		return nil, err
	}
	plain, err := s.decompressed(from)
	if err != nil {
		return nil, err
	}
	found := format.OfBytes(head(plain))
	chosen := cmp.Or(s.config.Format, found, format.OfPath(path))
	switch {
	case found != nil && found != chosen:
		return nil, fault.Invalidf("this is %s data, and --format says %s", found.Name, chosen.Name)
	case chosen == format.Parquet || bytes.HasPrefix(head(plain), []byte(typed.ArrowFileMagic)):
		if !isRegular || plain != from {
			if path, err = s.spool(plain); err != nil {
				return nil, err
			}
		}
		return s.openIndexed(ctx, path, chosen)
	case chosen != nil && !chosen.IsText:
		return chosen.Split(s.name, plain, s.options), nil
	}
	decoded := s.decoded(plain)
	chosen = cmp.Or(chosen, format.OfText(head(decoded)))
	if isRegular {
		return chosen.Split(s.name, decoded, s.options), nil
	}
	pump := startPump(decoded)
	s.closers = append(s.closers, pump)
	return chosen.Split(s.name, pump, s.options), nil
}

// openIndexed opens a format whose index is at its end.
func (s *Source) openIndexed(ctx context.Context, path string, chosen *format.Format) (record.Splitter, error) {
	if s.closeFile(); chosen == format.Parquet {
		return typed.SplitParquet(ctx, s.name, path, s.footers, s.options)
	}
	file, info, err := s.openFile(path)
	if err != nil {
		return nil, err
	}
	stream, err := typed.ArrowFileAsStream(file, info.Size())
	return chosen.Split(s.name, counted{stream, &s.read}, s.options), err
}

func (s *Source) openFile(path string) (*os.File, os.FileInfo, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, fault.Invalidf("%w", errors.Unwrap(err))
	}
	s.closers = append(s.closers, file)
	info, err := file.Stat()
	return file, info, err
}

func (s *Source) openBytes(path string) (_ *bufio.Reader, isRegular bool, _ error) {
	if s.name = path; path == Stdin {
		s.name = "standard input"
		return bufio.NewReaderSize(s.config.Stdin, bufferSize), false, nil
	}
	file, info, err := s.openFile(path)
	if err != nil {
		return nil, false, err
	}
	return bufio.NewReaderSize(counted{file, &s.read}, bufferSize), info.Mode().IsRegular(), nil
}

// head returns what one read gives. Peek would forget an error, and a reader
// that has failed fails again.
func head(from *bufio.Reader) []byte {
	_, _ = from.Peek(magicBytes)
	buffered, _ := from.Peek(from.Buffered())
	return buffered
}

func (s *Source) decompressed(from *bufio.Reader) (*bufio.Reader, error) {
	var plain io.Reader
	var err error
	switch magic := head(from); {
	case bytes.HasPrefix(magic, []byte(gzipMagic)):
		plain, err = gzip.NewReader(from)
	case bytes.HasPrefix(magic, []byte(zstdMagic)):
		plain, err = zstd.NewReader(from, zstd.WithDecoderConcurrency(1)) // which starts no goroutine
	default:
		return from, nil
	}
	return bufio.NewReaderSize(plain, bufferSize), err
}

// decoded returns the text as UTF-8.
func (s *Source) decoded(from *bufio.Reader) *bufio.Reader {
	if start := head(from); s.config.Encoding == nil && len(start) > 0 && start[0] < '\xef' {
		return from // no byte order mark starts so, and decoding would only copy
	}
	fallback := cmp.Or(s.config.Encoding, encoding.Nop)
	return bufio.NewReaderSize(transform.NewReader(from, unicode.BOMOverride(fallback.NewDecoder())), bufferSize)
}

// spool copies a pipe to a file.
func (s *Source) spool(from io.Reader) (string, error) {
	file, err := os.CreateTemp("", "flightd-ingest-*")
	if err != nil {
		return "", err
	}
	s.spooled = append(s.spooled, file.Name())
	_, err = io.Copy(file, from)
	return file.Name(), errors.Join(err, file.Close())
}

type counted struct {
	io.Reader
	bytes *atomic.Int64
}

func (c counted) Read(into []byte) (int, error) {
	n, err := c.Reader.Read(into)
	c.bytes.Add(int64(n))
	return n, err
}
