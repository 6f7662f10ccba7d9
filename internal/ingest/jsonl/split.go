package jsonl

import (
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"

	"flightd/internal/fault"
	"flightd/internal/ingest/record"
)

// splitter cuts at line breaks, or if the records are laid out, where they end.
type splitter struct {
	cutter  record.Cutter
	origin  record.Origin
	options record.Options
	line    int64

	decided bool
	framer  *framer // nil for a record to a line
}

// Split returns the chunks of a file.
func Split(name string, from io.Reader, options record.Options) record.Splitter {
	s := &splitter{origin: record.Origin{Name: name, Unit: record.Line}, options: options, line: 1}
	s.cutter = record.Cutter{From: from, Memory: options.Memory, Boundary: s.boundary}
	return s
}

// laidOut matches the start of an array of records, and of an indented record.
var laidOut = regexp.MustCompile(`^\s*(\[\s*(\{|\]|$)|\{[ \t\r]*\n\s*("|$))`)

func (s *splitter) boundary(text []byte, atEnd bool) int {
	if !s.decided {
		if !atEnd && len(bytes.TrimSpace(text)) < 2 {
			return 0
		}
		if s.decided = true; laidOut.Match(text) {
			s.framer = &framer{line: 1}
		}
	}
	if s.framer != nil {
		return s.framer.frame(text, atEnd)
	}
	return bytes.LastIndexByte(text, '\n') + 1
}

// Next implements record.Splitter.
func (s *splitter) Next(_ context.Context, size int) (record.Chunk, error) {
	text, err := s.cutter.Next(size)
	switch {
	case errors.Is(err, record.ErrTooLong):
		return s.refuseLong()
	case err != nil:
		return nil, err
	case text == nil && s.framer != nil && s.framer.inArray:
		return nil, fault.Invalidf("line %d: the array of records has no closing bracket", s.framer.line-1)
	case text == nil:
		return nil, nil
	case s.framer != nil:
		defer text.Release()
		return FromMessages(s.origin, s.framer.messages, s.options), nil
	}
	c := &chunk{Text: text, origin: s.origin, habits: habitsOf(s.options), firstLine: s.line}
	s.line += int64(bytes.Count(text.Bytes, []byte("\n")))
	return c, nil
}

func (s *splitter) refuseLong() (_ record.Chunk, err error) {
	if s.framer != nil { // nothing tells where the next record starts
		return nil, fault.Errorf(fault.Exhausted, "line %d: %w", s.framer.line, record.ErrTooLong)
	}
	bad := &record.Bad{Origin: s.origin, Position: record.Position{Number: s.line}, Flaw: record.Malformed, Reason: record.ErrTooLong.Error()}
	s.line++
	bad.Text, err = s.cutter.SkipLine()
	return record.Refusal{Bad: bad}, err
}

// framer finds records by their brackets.
type framer struct {
	line     int64
	inArray  bool
	messages []record.Message // of the last call
}

// frame returns the end of the last whole record.
func (f *framer) frame(text []byte, atEnd bool) (at int) {
	for f.messages = f.messages[:0]; at < len(text); {
		length := 1
		switch b := text[at]; {
		case b == '\n':
			f.line++
		case b == '[' && !f.inArray, b == ']' && f.inArray:
			f.inArray = !f.inArray
		case b > ' ' && b != ',':
			if length = valueLength(text[at:]); length == 0 && !atEnd {
				return at
			} else if length == 0 {
				length, f.inArray = len(text)-at, false // the record has the error
			}
			value := text[at : at+length]
			f.messages = append(f.messages, record.Message{Position: record.Position{Number: f.line}, Value: value})
			f.line += int64(bytes.Count(value, []byte("\n")))
		}
		at += length
	}
	return at
}

// valueLength is zero if the text ends first.
func valueLength(text []byte) int {
	depth, inString := 0, false
	for at := 0; at < len(text); at++ {
		switch b := text[at]; {
		case inString && b == '\\':
			at++
		case inString:
			inString = b != '"' && b != '\n'
		case depth == 0 && at > 0 && (b == ',' || b == '\n' || b == ']'):
			return at
		case b == '"':
			inString = true
		case b == '{' || b == '[':
			depth++
		case b == '}' || b == ']':
			if depth--; depth <= 0 {
				return at + 1
			}
		}
	}
	return 0
}
