// Package jsonl decodes JSON records: one to a line, one to a message, or laid
// out over many lines, alone or in an array.
//
// There is no tree and no index. One pass checks the syntax and writes each
// needed value into its column; a string without escapes is not even copied.
package jsonl

import (
	"bytes"
	"context"
	"unicode/utf8"

	"flightd/internal/ingest/infer"
	"flightd/internal/ingest/record"
	"flightd/internal/ingest/spelling"
)

// chunk is records that each end in a line break.
type chunk struct {
	*record.Text
	origin record.Origin
	habits spelling.Habits
	// positions has one for each line, unless lines count from firstLine.
	positions []record.Position
	firstLine int64

	at, line int // how far it is decoded
}

// FromMessages returns a chunk with a record in each message.
func FromMessages(origin record.Origin, messages []record.Message, options record.Options) record.Chunk {
	size := record.Padding
	for _, message := range messages {
		size += len(message.Value) + 1
	}
	c := &chunk{origin: origin, habits: habitsOf(options), positions: make([]record.Position, len(messages))}
	text := make([]byte, 0, size)
	for i, message := range messages {
		c.positions[i], text = message.Position, appendAsLine(text, message.Value)
	}
	c.Text = &record.Text{Bytes: text}
	return c
}

// appendAsLine turns line breaks into tabs, which JSON allows in the same places.
func appendAsLine(text, value []byte) []byte {
	for {
		line, rest, found := bytes.Cut(value, []byte("\n"))
		if text = append(text, line...); !found {
			return append(text, '\n')
		}
		text, value = append(text, '\t'), rest
	}
}

func habitsOf(options record.Options) spelling.Habits {
	return spelling.Habits{Order: options.Habits.Order, Mark: spelling.Point}
}

func (c *chunk) position() record.Position {
	if c.positions != nil {
		return c.positions[c.line]
	}
	return record.Position{Number: c.firstLine + int64(c.line)}
}

func (c *chunk) scanner() scanner { return scanner{text: c.Bytes[:len(c.Bytes)+record.Padding-1]} }

const byteOrderMark = "\ufeff"

// recordStart also passes the mark of a file that was appended to another.
func (s *scanner) recordStart(at int) int {
	if string(s.text[at:at+len(byteOrderMark)]) == byteOrderMark {
		at += len(byteOrderMark)
	}
	return s.space(at)
}

func (s *scanner) nextLine(at int) int { return at + bytes.IndexByte(s.text[at:], '\n') + 1 }

// Decode implements record.Chunk.
func (c *chunk) Decode(_ context.Context, into *record.Assembler) error {
	d := &decoder{scanner: c.scanner(), habits: c.habits}
	into.Begin(c.origin, d.text)
	root, isUTF8 := newTarget(into.Root), utf8.Valid(c.Bytes[c.at:])
	for ; c.at < len(c.Bytes); c.line++ {
		start := d.recordStart(c.at)
		if d.text[start] == '\n' {
			if c.at = start + 1; c.origin.Unit == record.Offset {
				into.Void()
			}
			continue
		}
		row, err := into.Row()
		if err != nil {
			return err
		}
		end := failed
		if d.text[start] == '{' {
			end = d.lineEnd(d.structValue(root, row, start, 1))
		}
		if end >= 0 && end-start <= record.MaxBytes+1 && (isUTF8 || utf8.Valid(d.text[start:end])) {
			into.Accept(c.position(), start, end)
		} else {
			end = d.nextLine(start)
			flaw, reason := d.diagnose(start, end)
			if err := into.Refuse(c.position(), start, end, flaw, reason); err != nil {
				return err
			}
		}
		c.at = end
	}
	return into.Flush()
}

// diagnose puts damage before a misfit, which may only be its result.
func (d *decoder) diagnose(start, end int) (record.Flaw, string) {
	switch {
	case end-start > record.MaxBytes+1:
		return record.Malformed, record.ErrTooLong.Error()
	case !utf8.Valid(d.text[start:end]):
		return record.Malformed, record.ExplainEncoding
	case d.check(start) < 0:
		return record.Malformed, d.explain(start)
	}
	return d.flaw, d.reason
}

// Survey implements record.Chunk.
func (c *chunk) Survey(records *infer.Node) {
	s := c.scanner()
	for at := c.at; at < len(c.Bytes); at = s.nextLine(at) {
		at = s.recordStart(at)
		if end := s.check(at); end >= 0 && utf8.Valid(s.text[at:end]) {
			s.survey(records, at)
		}
	}
}

// survey takes a value that has been checked.
func (s *scanner) survey(node *infer.Node, start int) (at int) {
	more := false
	switch s.text[start] {
	case '{':
		at, more = s.open(start, 0, '}')
		for node.SawObject(!more); more; at, more = s.step(at, '}') {
			end, value := s.key(at)
			at = s.survey(node.Member(s.contents(at, end)), value)
		}
	case '[':
		element := node.SawList()
		for at, more = s.open(start, 0, ']'); more; at, more = s.step(at, ']') {
			at = s.survey(element, at)
		}
	default:
		at = s.skip(start, 0)
		node.Saw(s.classify(start, at))
	}
	return at
}

func (s *scanner) classify(start, end int) infer.Class {
	var moment spelling.Moment
	switch first := s.text[start]; {
	case first == 'n':
		return 0
	case first == 't' || first == 'f':
		return infer.Bool
	case first != '"':
		return infer.OfNumber(s.text[start:end])
	case spelling.ParseISO(s.contents(start, end), &moment):
		return infer.OfMoment(&moment)
	}
	return infer.Text
}
