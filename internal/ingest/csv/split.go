// Package csv decodes delimited text as people save it: with any usual
// separator, a title above the header, and local ways to write numbers and dates.
package csv

import (
	"bytes"
	"context"
	"errors"
	"io"

	"flightd/internal/fault"
	"flightd/internal/ingest/record"
)

type splitter struct {
	cutter  record.Cutter
	origin  record.Origin
	options record.Options
	layout  *layout
	line    int64 // of the next chunk
	breaks  int64 // in the text that boundary last cut
}

// Split returns the chunks of a file.
func Split(name string, from io.Reader, options record.Options) record.Splitter {
	s := &splitter{origin: record.Origin{Name: name, Unit: record.Line}, options: options, line: 1}
	s.cutter = record.Cutter{From: from, Memory: options.Memory, Boundary: s.boundary}
	return s
}

func (s *splitter) separator(text []byte) byte {
	switch {
	case s.layout != nil:
		return s.layout.separator
	case s.options.Separator != 0:
		return s.options.Separator
	}
	return findSeparator(text, s.options.HeaderLine)
}

func (s *splitter) boundary(text []byte, atEnd bool) (end int) {
	if s.layout != nil && bytes.IndexByte(text, '"') < 0 {
		feeds := bytes.Count(text, []byte("\n"))
		if returns := bytes.Count(text, []byte("\r")); returns == 0 || returns == bytes.Count(text, []byte("\r\n")) {
			s.breaks = int64(feeds)
			return bytes.LastIndexByte(text, '\n') + 1
		}
	}
	l := lexer{text: text, separator: s.separator(text)}
	records := 0
	for s.breaks = 0; ; {
		next, whole := l.next(end)
		if !whole {
			break
		}
		if end, s.breaks = next, s.breaks+int64(l.lines); !l.isBlank() {
			records++
		}
	}
	if s.layout == nil && !atEnd && records < max(2, s.options.HeaderLine) {
		return 0 // too few to tell the header
	}
	return end
}

// Next implements record.Splitter.
func (s *splitter) Next(_ context.Context, size int) (record.Chunk, error) {
	text, err := s.cutter.Next(size)
	if errors.Is(err, record.ErrTooLong) {
		return nil, fault.Errorf(fault.Exhausted, "line %d: %w; a closing quote may be missing", s.line, err)
	}
	if text == nil {
		return nil, err
	}
	c := &chunk{Text: text, origin: s.origin, layout: s.layout, line: s.line}
	if s.line += s.breaks; s.layout == nil {
		if err := s.begin(c); err != nil || s.layout == nil {
			text.Release()
			return nil, err
		}
	}
	return c, nil
}

// begin reads the layout from the first chunk, and moves that past the header.
func (s *splitter) begin(c *chunk) error {
	layout, header, err := readLayout(c.Bytes, s.separator(c.Bytes), s.options)
	if err != nil {
		return err
	}
	s.layout, c.layout, c.at, c.line = layout, layout, header.end, int64(header.breaks)+1
	if header.line > 1 && s.options.HeaderLine == 0 {
		s.options.Notice("%s: line %d is taken for the header, and what is above it for a title; if the header is there, say --header-line N",
			s.origin.Name, header.line)
	}
	return nil
}
