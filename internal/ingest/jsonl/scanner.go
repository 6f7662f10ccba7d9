package jsonl

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"flightd/internal/function/kernel"
	"flightd/internal/ingest/record"
)

// scanner reads the tokens of records that each end in a line break. No token
// holds one, so it stops every loop, and none needs to know where the text ends.
//
// Its methods take the offset at which something starts and return the offset
// after it, or failed.
type scanner struct {
	text []byte // with record.Padding after the last line break
	// What the last string or number was like.
	escaped bool
	number  number
	scratch []byte
	// Where the syntax broke, and what was wrong.
	failedAt int
	problem  string
}

const failed = -1

func (s *scanner) fail(at int, problem string) int {
	s.failedAt, s.problem = at, problem
	return failed
}

// explain words the last failure in the record that begins at start.
func (s *scanner) explain(start int) string {
	if s.text[s.failedAt] == '\n' {
		return "malformed JSON: the record ends too early"
	}
	return fmt.Sprintf("malformed JSON at byte %d: %s", s.failedAt-start+1, s.problem)
}

func (s *scanner) space(at int) int {
	const spaces = 1<<' ' | 1<<'\t' | 1<<'\r'
	for s.text[at] <= ' ' && uint64(spaces)>>s.text[at]&1 != 0 {
		at++
	}
	return at
}

func (s *scanner) word(at int) uint64 { return binary.LittleEndian.Uint64(s.text[at : at+8]) }

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// specials marks the first byte of a word that is a quote, a backslash or a
// control character. Marks after the first mean nothing.
func specials(word uint64) uint64 {
	// The exclusive or moves the quote next to the control characters.
	quotesAndControls := (word ^ lowBits*2) - lowBits*0x21
	backslashes := (word ^ lowBits*'\\') - lowBits
	return (quotesAndControls | backslashes) &^ word & highBits
}

// quoted passes a string, from its opening quote.
func (s *scanner) quoted(at int) int {
	s.escaped = false
	for at++; ; {
		found := specials(s.word(at))
		if found == 0 {
			at += 8
			continue
		}
		at += bits.TrailingZeros64(found) >> 3
		switch s.text[at] {
		case '"':
			return at + 1
		case '\\':
			if _, at = s.escape(at); at < 0 {
				return failed
			}
			s.escaped = true
		default:
			return s.fail(at, "a string holds a control character")
		}
	}
}

var escapes = [256]rune{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func (s *scanner) escape(at int) (rune, int) {
	if plain := escapes[s.text[at+1]]; plain != 0 {
		return plain, at + 2
	}
	if s.text[at+1] == 'u' {
		if code, err := strconv.ParseUint(kernel.String(s.text[at+2:at+6]), 16, 16); err == nil {
			return rune(code), at + 6
		}
	}
	return 0, s.fail(at, "a string holds an unknown escape")
}

// contents returns the string that quoted has just passed. Half of a surrogate
// pair becomes U+FFFD.
func (s *scanner) contents(start, end int) []byte {
	if !s.escaped {
		return s.text[start+1 : end-1]
	}
	s.scratch = s.scratch[:0]
	for at := start + 1; at < end-1; {
		if s.text[at] != '\\' {
			s.scratch, at = append(s.scratch, s.text[at]), at+1
			continue
		}
		var r rune
		if r, at = s.escape(at); utf16.IsSurrogate(r) && s.text[at] == '\\' {
			if low, next := s.escape(at); utf16.DecodeRune(r, low) != utf8.RuneError {
				r, at = utf16.DecodeRune(r, low), next
			}
		}
		s.scratch = utf8.AppendRune(s.scratch, r)
	}
	return s.scratch
}

// number is the digits of a JSON number, without its point.
type number struct {
	mantissa         uint64 // wraps past 19 digits
	digits, fraction int
	negative         bool
	// isOdd marks one with an exponent, NaN and Infinity.
	isOdd bool
}

func (s *scanner) digits(at int, mantissa uint64) (int, uint64) {
	for text := s.text; text[at]-'0' <= 9; at++ {
		mantissa = mantissa*10 + uint64(text[at]-'0')
	}
	return at, mantissa
}

// numeral passes a number. NaN and Infinity are not JSON, but Python writes them.
func (s *scanner) numeral(start int) int {
	n := &s.number
	n.negative, n.fraction, n.isOdd = s.text[start] == '-', 0, false
	first := start + kernel.Bit(n.negative)
	at, mantissa := s.digits(first, 0)
	if n.digits = at - first; n.digits == 0 {
		n.isOdd = true
		return s.literal(first, "NaN", "Infinity")
	} else if n.digits > 1 && s.text[first] == '0' {
		return s.fail(first, "a number starts with a zero")
	}
	if s.text[at] == '.' {
		point := at
		at, mantissa = s.digits(at+1, mantissa)
		if n.fraction = at - point - 1; n.fraction == 0 {
			return s.fail(at, "a digit must follow the point")
		}
		n.digits += n.fraction
	}
	if n.mantissa = mantissa; s.text[at]|' ' == 'e' {
		return s.exponent(at + 1)
	}
	return at
}

func (s *scanner) exponent(at int) int {
	if s.number.isOdd = true; s.text[at] == '+' || s.text[at] == '-' {
		at++
	}
	end, _ := s.digits(at, 0)
	if end == at {
		return s.fail(at, "an exponent has no digits")
	}
	return end
}

func (s *scanner) literal(at int, words ...string) int {
	for _, word := range words {
		if string(s.text[at:at+len(word)]) == word {
			return at + len(word)
		}
	}
	return s.fail(at, "expected a value")
}

// open enters an object or array. It returns its first item, or if there is
// none, its end.
func (s *scanner) open(at, depth int, closer byte) (next int, more bool) {
	if depth > record.MaxDepth {
		return s.fail(at, fmt.Sprintf("it is nested deeper than the limit of %d levels", record.MaxDepth)), false
	}
	if at = s.space(at + 1); s.text[at] == closer {
		return at + 1, false
	}
	return at, true
}

// step goes from the end of an item to the next one, or to the end of all.
func (s *scanner) step(at int, closer byte) (next int, more bool) {
	if at < 0 {
		return failed, false
	}
	switch at = s.space(at); s.text[at] {
	case ',':
		return s.space(at + 1), true
	case closer:
		return at + 1, false
	}
	return s.fail(at, "expected a comma or "+string(rune(closer))), false
}

// key passes a member's key and its colon, and also returns the key's end.
func (s *scanner) key(at int) (end, value int) {
	if s.text[at] != '"' {
		return failed, s.fail(at, "expected a key in double quotes")
	}
	if end = s.quoted(at); end < 0 {
		return failed, failed
	}
	if at = s.space(end); s.text[at] != ':' {
		return failed, s.fail(at, "expected a colon")
	}
	return end, s.space(at + 1)
}

// skip checks a value and keeps nothing.
func (s *scanner) skip(at, depth int) int {
	more := false
	switch s.text[at] {
	case '"':
		return s.quoted(at)
	case '{':
		for at, more = s.open(at, depth+1, '}'); more; at, more = s.step(at, '}') {
			if _, at = s.key(at); at >= 0 {
				at = s.skip(at, depth+1)
			}
		}
		return at
	case '[':
		for at, more = s.open(at, depth+1, ']'); more; at, more = s.step(at, ']') {
			at = s.skip(at, depth+1)
		}
		return at
	case 't', 'f', 'n':
		return s.literal(at, "true", "false", "null")
	}
	return s.numeral(at)
}

// check passes a whole record and its line break.
func (s *scanner) check(at int) int {
	if s.text[at] != '{' {
		return s.fail(at, "a record must be an object")
	}
	return s.lineEnd(s.skip(at, 0))
}

func (s *scanner) lineEnd(at int) int {
	if at < 0 {
		return failed
	}
	if at = s.space(at); s.text[at] != '\n' {
		return s.fail(at, "there is more after the record")
	}
	return at + 1
}
