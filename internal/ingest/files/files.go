// Package files is the source of an ingest from files, pipes and standard input.
package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"golang.org/x/text/encoding"

	"flightd/internal/fault"
	"flightd/internal/ingest/format"
	"flightd/internal/ingest/record"
	"flightd/reader"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Config names the files and says how to read them.
type Config struct {
	Paths    []string
	Stdin    io.Reader
	Format   *format.Format    // nil tells by each file's contents and ending
	Encoding encoding.Encoding // of text without a byte order mark; nil is UTF-8
}

// Source is files, one after another.
type Source struct {
	config   Config
	options  record.Options
	footers  *reader.Cache
	isStream bool

	next    int // in the paths
	name    string
	current record.Splitter
	closers []io.Closer
	spooled []string

	read  atomic.Int64
	total int64
}

// Open checks that the files exist.
func Open(config Config, options record.Options) (*Source, error) {
	s := &Source{config: config, options: options, footers: reader.NewCache(options.Memory.Pool())}
	for _, path := range config.Paths {
		if path == Stdin {
			s.isStream = true
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, fault.Invalidf("%s: %w", path, errors.Unwrap(err))
		} else if info.IsDir() {
			return nil, fault.Invalidf("%s is a folder; name the files in it, as in %[1]s/*", path)
		}
		s.isStream, s.total = s.isStream || !info.Mode().IsRegular(), s.total+info.Size()
	}
	return s, nil
}

// IsStream reports whether a file is a pipe, whose reads may wait for ever and
// cannot be repeated.
func (s *Source) IsStream() bool { return s.isStream }

// Fraction tells how much of the regular files has been read.
func (s *Source) Fraction() float64 { return float64(s.read.Load()) / float64(max(1, s.total)) }

// Next implements record.Splitter. Its context does not end a wait for a pipe.
func (s *Source) Next(ctx context.Context, size int) (chunk record.Chunk, err error) {
	for chunk == nil && (s.current != nil || s.next < len(s.config.Paths)) {
		if s.current == nil {
			s.next++
			s.current, err = s.open(ctx, s.config.Paths[s.next-1])
		}
		if err == nil {
			chunk, err = s.current.Next(ctx, size)
		}
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, fault.Invalidf("%s is cut short: %w", s.name, err)
		case err != nil:
			return nil, fmt.Errorf("%s: %w", s.name, err)
		case chunk == nil:
			s.closeFile()
		case len(s.closers) == 0: // a chunk of Parquet reads the file itself
			s.read.Add(int64(chunk.Size()))
		}
	}
	return chunk, nil
}

// Rewind goes back to the start of regular files.
func (s *Source) Rewind() {
	s.closeFile()
	s.next = 0
	s.read.Store(0)
}

func (s *Source) closeFile() {
	for _, closer := range s.closers {
		closer.Close()
	}
	s.current, s.closers = nil, nil
}

// Close ends the reading.
func (s *Source) Close() {
	s.closeFile()
	for _, path := range s.spooled {
		os.Remove(path)
	}
}
