// Package script finds where SQL statements end. It knows DuckDB's quotes and
// comments, and nothing else of the language.
package script

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Statement is one statement of a script.
type Statement struct {
	SQL   string
	Start Place
}

// Statements returns the statements of a script.
func Statements(text string) []Statement {
	statements, _ := split(text)
	return statements
}

// IsComplete reports whether text holds nothing that awaits a semicolon.
func IsComplete(text string) bool {
	_, complete := split(text)
	return complete
}

func split(text string) (statements []Statement, complete bool) {
	var position Place
	start, hasCode := 0, false
	flush := func(end int) {
		if hasCode {
			statements = append(statements, Statement{text[start:end], position})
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

// Place is a place in a script, counted from zero.
type Place struct{ line, column int }

// Locate moves the line and column that an error starts with from its
// statement, which starts here, to the script.
func (p Place) Locate(err error) error {
	if err == nil {
		return nil
	}
	const format = "line %d, column %d:"
	var line, column int
	if _, unplaced := fmt.Sscanf(err.Error(), format, &line, &column); unplaced != nil {
		return err
	}
	if line == 1 {
		column += p.column
	}
	_, cause, _ := strings.Cut(err.Error(), ":")
	return fmt.Errorf(format+"%s", line+p.line, column, cause)
}

func (p *Place) advance(passed string) {
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		p.line, p.column, passed = p.line+strings.Count(passed, "\n"), 0, passed[last+1:]
	}
	p.column += utf8.RuneCountInString(passed)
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
