package csv

import "bytes"

// cell is one field of a record.
type cell struct {
	start, end int // within its quotes, if it has any
	quoted     bool
	escaped    bool // it holds doubled quotes
}

// lexer splits records as RFC 4180 does. A line may also end in CR or LF alone,
// spaces may surround a quoted field, and a quote within a bare field is text.
type lexer struct {
	text      []byte
	separator byte
	isSpaced  bool // a bare field starts after its spaces

	// Of the last record.
	cells   []cell
	lines   int    // the line breaks in it, its last included
	problem string // empty if it is well formed
}

// next returns where the record at an offset ends, and false if the text ends
// before it does.
func (l *lexer) next(at int) (end int, whole bool) {
	l.cells, l.lines, l.problem = l.cells[:0], 0, ""
	for {
		if at = l.field(at); at == len(l.text) {
			return at, false
		}
		switch l.text[at] {
		case '\r':
			if at+1 == len(l.text) {
				return at + 1, false // a line feed may follow
			} else if l.text[at+1] == '\n' {
				at++
			}
			fallthrough
		case '\n':
			l.lines++
			return at + 1, true
		}
		at++
	}
}

func (l *lexer) field(start int) int {
	at := l.spaces(start)
	if at == len(l.text) || l.text[at] != '"' {
		if l.isSpaced {
			start = at
		}
		at = l.bareEnd(at)
		l.add(cell{start: start, end: at})
		return at
	}
	c := cell{start: at + 1, quoted: true}
	for at = c.start; ; at, c.escaped = at+1, true {
		length := bytes.IndexByte(l.text[at:], '"')
		if length < 0 {
			l.problem = "a quoted field has no closing quote"
			return len(l.text)
		}
		if at += length + 1; at == len(l.text) || l.text[at] != '"' {
			break
		}
	}
	c.end = at - 1
	l.add(c)
	l.lines += bytes.Count(l.text[c.start:c.end], []byte("\n"))
	end := l.bareEnd(at)
	if l.spaces(at) != end {
		l.problem = "a field goes on after its closing quote"
	}
	return end
}

// maxCells is above the most fields of a record, so that one with more shows.
const maxCells = 1 << 15

func (l *lexer) add(c cell) {
	if len(l.cells) < maxCells {
		l.cells = append(l.cells, c)
	}
}

func (l *lexer) spaces(at int) int {
	for at < len(l.text) && l.text[at] == ' ' && l.separator != ' ' {
		at++
	}
	return at
}

func (l *lexer) bareEnd(at int) int {
	for text := l.text; at < len(text); at++ {
		if b := text[at]; b == l.separator || b == '\n' || b == '\r' {
			break
		}
	}
	return at
}

// contents returns a cell's text, which is a part of the lexer's unless it is escaped.
func (l *lexer) contents(c cell) []byte {
	if c.escaped {
		return bytes.ReplaceAll(l.text[c.start:c.end], []byte(`""`), []byte(`"`))
	}
	return l.text[c.start:c.end]
}

func (l *lexer) trimmed(c cell) []byte { return bytes.TrimSpace(l.contents(c)) }

// width counts the last record's cells, without the empty ones at its end.
func (l *lexer) width() int {
	width := len(l.cells)
	for width > 0 && len(l.trimmed(l.cells[width-1])) == 0 {
		width--
	}
	return width
}

// isBlank reports whether the last record has only separators and spaces.
func (l *lexer) isBlank() bool {
	return l.problem == "" && l.width() == 0 && (len(l.cells) > 1 || !l.cells[0].quoted)
}
