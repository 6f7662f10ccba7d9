package csv

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"unicode/utf8"

	"flightd/internal/ingest/infer"
	"flightd/internal/ingest/record"
	"flightd/internal/ingest/spelling"
	"flightd/internal/vector"
)

// chunk is whole records below the header.
type chunk struct {
	*record.Text
	origin record.Origin
	layout *layout
	// frames, unless nil, are the messages that the text is made of.
	frames []frame

	at   int // how far it is decoded
	line int64
}

type frame struct {
	record.Position
	end int
}

// FromMessages returns a chunk with a record in each message. Its fields are
// those of the schema, in order.
func FromMessages(origin record.Origin, messages []record.Message, options record.Options) record.Chunk {
	l := &layout{separator: cmp.Or(options.Separator, ','), names: options.Names, width: len(options.Names), null: options.Null}
	l.learnHabits(nil, options.Habits)
	c := &chunk{Text: &record.Text{}, origin: origin, layout: l}
	for _, message := range messages {
		c.Bytes = append(append(c.Bytes, bytes.TrimRight(message.Value, "\r\n")...), '\n')
		c.frames = append(c.frames, frame{message.Position, len(c.Bytes)})
	}
	return c
}

func (c *chunk) lexer() *lexer {
	return &lexer{text: c.Bytes, separator: c.layout.separator, isSpaced: c.layout.isSpaced}
}

// read splits the next record, and returns its position and its end.
func (c *chunk) read(l *lexer) (record.Position, int) {
	if c.frames == nil {
		end, _ := l.next(c.at)
		return record.Position{Number: c.line}, end
	}
	f := c.frames[0]
	l.text = c.Bytes[:f.end]
	if end, _ := l.next(c.at); end < f.end {
		l.problem = "the message has more than one line"
	}
	return f.Position, f.end
}

func (c *chunk) advance(l *lexer, end int) {
	if c.at, c.line = end, c.line+int64(l.lines); c.frames != nil {
		c.frames = c.frames[1:]
	}
}

// damage says why a record is none of this file, or is empty.
func (c *chunk) damage(l *lexer, end int) string {
	switch {
	case end-c.at > record.MaxBytes+1:
		return record.ErrTooLong.Error()
	case !utf8.Valid(c.Bytes[c.at:end]):
		return record.ExplainEncoding
	case l.problem != "":
		return l.problem
	case len(l.cells) < c.layout.width:
		return fmt.Sprintf("the record has %d of the %d fields", len(l.cells), c.layout.width)
	case l.width() > c.layout.width:
		return fmt.Sprintf("the record has %d fields, and there are names for %d; the separator is %q (--separator)",
			l.width(), c.layout.width, c.layout.separator)
	}
	return ""
}

// Decode implements record.Chunk.
func (c *chunk) Decode(_ context.Context, into *record.Assembler) error {
	into.Begin(c.origin, c.Bytes)
	columns := make([]*record.Column, c.layout.width)
	for i, name := range c.layout.names {
		columns[i] = into.Root.Find([]byte(name))
	}
	l := c.lexer()
	for c.at < len(c.Bytes) {
		position, end := c.read(l)
		if !l.isBlank() {
			if err := c.decodeRecord(l, columns, position, end, into); err != nil {
				return err
			}
		} else if c.frames != nil {
			into.Void()
		}
		c.advance(l, end)
	}
	return into.Flush()
}

func (c *chunk) decodeRecord(l *lexer, columns []*record.Column, position record.Position, end int, into *record.Assembler) error {
	row, err := into.Row()
	if err != nil {
		return err
	}
	if damage := c.damage(l, end); damage != "" {
		return into.Refuse(position, c.at, end, record.Malformed, damage)
	}
	for i, column := range columns {
		switch cell := l.cells[i]; {
		case c.isNull(l, cell):
		case column == nil && into.Need.Whole:
			return into.Refuse(position, c.at, end, record.NewField, record.ExplainNewField(into.Root.PathTo(c.layout.names[i])))
		case column != nil && column.Need != nil:
			if flaw := set(column, row, l, cell, c.layout.habits[i]); flaw != 0 {
				return into.Refuse(position, c.at, end, flaw, column.Explain(flaw, fmt.Appendf(nil, "%q", l.trimmed(cell))))
			}
		}
	}
	into.Accept(position, c.at, end)
	return nil
}

func (c *chunk) isNull(l *lexer, cell cell) bool {
	return !cell.quoted && (cell.start == cell.end || string(l.contents(cell)) == c.layout.null)
}

func set(column *record.Column, row int, l *lexer, c cell, habits spelling.Habits) record.Flaw {
	switch text := l.contents(c); {
	case !column.Type.Equal(vector.Text):
		if text = bytes.TrimSpace(text); !isMissing(text) || len(text) > 0 && column.Type.Kind == vector.KindNull {
			return column.Parse(row, text, habits)
		}
	case c.escaped:
		column.Copy(row, text)
	default:
		column.Borrow(row, text, c.start)
	}
	return 0
}

// missingMarks stand for NULL in any column but one of text.
var missingMarks = []string{"", "NULL", "null", "NA", "N/A", "n/a", "#N/A", `\N`}

func isMissing(text []byte) bool {
	return (len(text) == 0 || text[0]-'0' > 9) && slices.Contains(missingMarks, string(text))
}

// Survey implements record.Chunk.
func (c *chunk) Survey(records *infer.Node) {
	nodes := make([]*infer.Node, c.layout.width)
	for i, name := range c.layout.names {
		nodes[i] = records.Member([]byte(name))
	}
	rest, l := *c, c.lexer()
	for rest.at < len(c.Bytes) {
		_, end := rest.read(l)
		if rest.damage(l, end) == "" {
			for i, node := range nodes {
				if !node.IsText() && !c.isNull(l, l.cells[i]) {
					node.Saw(classify(l.trimmed(l.cells[i]), c.layout.habits[i]))
				}
			}
		}
		rest.advance(l, end)
	}
}

func classify(text []byte, habits spelling.Habits) infer.Class {
	var moment spelling.Moment
	var scratch [64]byte
	switch plain, verdict := habits.AppendNumber(scratch[:0], text); {
	case verdict != spelling.Unreadable:
		return infer.OfNumber(plain)
	case len(text) == 0:
		return 0
	case isMissing(text):
		return infer.Missing
	case record.IsBool(text):
		return infer.Bool
	case record.IsNonFinite(text):
		return infer.NonFinite
	case habits.ParseMoment(text, &moment) != spelling.Unreadable:
		return infer.OfMoment(&moment)
	}
	return infer.Text
}
