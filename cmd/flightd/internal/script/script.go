// Package script finds where SQL statements end. It knows DuckDB's quotes and
// comments, and nothing else of the language.
package script

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Statements returns the statements of a script. Each is preceded by blanks
// that keep it at its line and column, so an error's position is the script's.
func Statements(text string) []string {
	statements, _ := split(text)
	return statements
}

// IsComplete reports whether text holds nothing that awaits a semicolon.
func IsComplete(text string) bool {
	_, complete := split(text)
	return complete
}

func split(text string) (statements []string, complete bool) {
	var position cursor
	start, hasCode := 0, false
	flush := func(end int) {
		if hasCode {
			statements = append(statements, position.blanks()+text[start:end])
		}
		position.advance(text[start:min(end+1, len(text))])
		start, hasCode = end+1, false
	}
	for at := 0; at < len(text); {
		length, isCode, closed := token(text[at:])
		if text[at] == ';' {
			flush(at)
		} else {
			hasCode = hasCode || isCode || !closed
		}
		at += length
	}
	complete = !hasCode
	flush(len(text))
	return statements, complete
}

// cursor is a place in the script, counted from zero.
type cursor struct{ line, column int }

// maxColumn stops a script that is one long line from costing its square.
const maxColumn = 1024

func (c *cursor) blanks() string {
	return strings.Repeat("\n", c.line) + strings.Repeat(" ", min(c.column, maxColumn))
}

func (c *cursor) advance(passed string) {
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		c.line, c.column, passed = c.line+strings.Count(passed, "\n"), 0, passed[last+1:]
	}
	c.column += utf8.RuneCountInString(passed)
}

var (
	dollarQuote = regexp.MustCompile(`^\$([\pL_][\pL\pN_]*)?\$`)
	word        = regexp.MustCompile(`^[\pL_][\pL\pN_$]*`)
)

// token measures the token that text starts with. One that is not closed runs to the end.
func token(text string) (length int, isCode, closed bool) {
	switch first, size := utf8.DecodeRuneInString(text); {
	case strings.HasPrefix(text, "--"):
		if end := strings.IndexAny(text, "\r\n"); end >= 0 {
			return end, false, true
		}
		return len(text), false, true
	case strings.HasPrefix(text, "/*"):
		length, closed = blockComment(text)
		return length, false, closed
	case first == '\'' || first == '"':
		return until(text, text[:1])
	case strings.HasPrefix(text, "e'") || strings.HasPrefix(text, "E'"):
		return escapedString(text)
	case first == '$' && dollarQuote.MatchString(text):
		return until(text, dollarQuote.FindString(text))
	case first == '_' || unicode.IsLetter(first):
		return len(word.FindString(text)), true, true
	default:
		return size, !unicode.IsSpace(first), true
	}
}

// until measures text between two equal delimiters. A doubled quote reads as
// two such tokens, which end in the same place.
func until(text, delimiter string) (length int, isCode, closed bool) {
	end := strings.Index(text[len(delimiter):], delimiter)
	if end < 0 {
		return len(text), true, false
	}
	return end + 2*len(delimiter), true, true
}

func escapedString(text string) (length int, isCode, closed bool) {
	for at := len("e'"); at < len(text); at++ {
		if text[at] == '\\' || strings.HasPrefix(text[at:], "''") {
			at++
		} else if text[at] == '\'' {
			return at + 1, true, true
		}
	}
	return len(text), true, false
}

// blockComment measures a comment, in which others may nest.
func blockComment(text string) (length int, closed bool) {
	for at, depth := 0, 0; at+1 < len(text); at++ {
		switch text[at : at+2] {
		case "/*":
			depth, at = depth+1, at+1
		case "*/":
			if depth, at = depth-1, at+1; depth == 0 {
				return at + 1, true
			}
		}
	}
	return len(text), false
}

// OneLine returns text that means the same on one line, without its comments.
// There is none if a quoted string spans lines.
func OneLine(text string) (string, bool) {
	var line strings.Builder
	for spaced := true; text != ""; {
		length, isCode, _ := token(text)
		if isCode {
			line.WriteString(text[:length])
		} else if !spaced {
			line.WriteByte(' ')
		}
		text, spaced = text[length:], !isCode
	}
	return strings.TrimSpace(line.String()), !strings.ContainsAny(line.String(), "\r\n")
}
