// Package jsontext reads and writes JSON in place, without building a tree.
// Like DuckDB it accepts NaN, Infinity and trailing commas.
package jsontext

import (
	"encoding/json"
	"iter"
	"strings"

	"flightd/internal/fault"
)

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 1000

// Value is the text of one valid JSON value, without space around it. The empty
// Value stands for one that is missing.
type Value string

// Null is JSON's null.
const Null Value = "null"

// Parse checks a document. Its result shares the memory of text.
func Parse(text string) (Value, error) {
	c := checker{text: text}
	c.space()
	start := c.at
	ok := c.value(0)
	end := c.at
	if c.space(); ok && c.at == len(text) {
		return Value(text[start:end]), nil
	}
	if c.tooDeep {
		return "", fault.Invalidf("JSON is nested more than %d levels deep", MaxDepth)
	}
	return "", fault.Invalidf("malformed JSON at byte %d of %.100q", c.at, text)
}

type checker struct {
	text    string
	at      int
	tooDeep bool
}

func isSpace(b byte) bool { return b <= ' ' && (b == ' ' || b == '\n' || b == '\t' || b == '\r') }

func (c *checker) space() {
	for c.at < len(c.text) && isSpace(c.text[c.at]) {
		c.at++
	}
}

func (c *checker) skip(b byte) bool {
	if c.at < len(c.text) && c.text[c.at] == b {
		c.at++
		return true
	}
	return false
}

func (c *checker) word(word string) bool {
	if !strings.HasPrefix(c.text[c.at:], word) {
		return false
	}
	c.at += len(word)
	return true
}

func (c *checker) value(depth int) bool {
	switch {
	case c.skip('"'):
		return c.restOfString()
	case c.skip('{'):
		return c.items('}', depth+1)
	case c.skip('['):
		return c.items(']', depth+1)
	}
	return c.word("true") || c.word("false") || c.word("null") || c.number()
}

func (c *checker) items(closer byte, depth int) bool {
	if c.tooDeep = depth > MaxDepth; c.tooDeep {
		return false
	}
	for c.space(); !c.skip(closer); c.space() {
		if closer == '}' && !c.key() || !c.value(depth) {
			return false
		}
		if c.space(); !c.skip(',') {
			return c.skip(closer)
		}
	}
	return true
}

func (c *checker) key() bool {
	if !c.skip('"') || !c.restOfString() {
		return false
	}
	c.space()
	ok := c.skip(':')
	c.space()
	return ok
}

func (c *checker) restOfString() bool {
	text := c.text
	for at := c.at; at < len(text); at++ {
		switch b := text[at]; {
		case b == '"':
			c.at = at + 1
			return true
		case b < ' ' || b == '\\' && !isEscape(text[at+1:]):
			c.at = at
			return false
		case b == '\\':
			at++
		}
	}
	c.at = len(text)
	return false
}

func isEscape(s string) bool {
	return len(s) > 0 && strings.IndexByte(`"\/bfnrt`, s[0]) >= 0 ||
		len(s) > 4 && s[0] == 'u' && strings.Trim(s[1:5], "0123456789abcdefABCDEF") == ""
}

func (c *checker) digits() bool {
	start := c.at
	for c.at < len(c.text) && c.text[c.at]-'0' <= 9 {
		c.at++
	}
	return c.at > start
}

func (c *checker) number() bool {
	if c.skip('-'); !c.skip('0') && !c.digits() {
		return c.word("NaN") || c.word("Infinity") || c.word("nan") || c.word("inf")
	}
	if c.skip('.') && !c.digits() {
		return false
	}
	if c.skip('e') || c.skip('E') {
		_ = c.skip('+') || c.skip('-')
		return c.digits()
	}
	return true
}

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return v != "" && v[0] == '{' }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return v != "" && v[0] == '[' }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return v != "" && v[0] == '"' }

// Text returns the contents of a string, and any other value in compact form.
func (v Value) Text() string {
	if !v.IsString() {
		return string(v.AppendCompact(nil))
	}
	text := string(v[1 : len(v)-1])
	if strings.Contains(text, `\`) {
		return unescaped(v)
	}
	return text
}

func unescaped(v Value) (text string) {
	_ = json.Unmarshal([]byte(v), &text) // v has been checked
	return text
}

// token returns the length of the string, number, word or sign at the start of v.
func (v Value) token() int {
	at := 1
	switch v[0] {
	case '"':
		for ; v[at] != '"'; at++ {
			if v[at] == '\\' {
				at++
			}
		}
		return at + 1
	case '{', '}', '[', ']', ',', ':':
		return 1
	}
	for at < len(v) && v[0] > ' ' && v[at] > ' ' && v[at] != ',' && v[at] != '}' && v[at] != ']' {
		at++
	}
	return at
}

// cut splits the next value off the inside of an array or object.
func (v Value) cut() (next, rest Value) {
	for isSpace(v[0]) || v[0] == ',' || v[0] == ':' {
		v = v[1:]
	}
	if v[0] == '}' || v[0] == ']' {
		return "", v
	}
	for at, depth := 0, 0; ; {
		switch v[at] {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		if at += v[at:].token(); depth == 0 {
			return v[:at], v[at:]
		}
	}
}

// Items yields the keys, still quoted, and values of an object, or the elements
// of an array with empty keys. Other values have no items.
func (v Value) Items() iter.Seq2[Value, Value] {
	return func(yield func(key, item Value) bool) {
		if !v.IsObject() && !v.IsArray() {
			return
		}
		for rest := v[1:]; ; {
			var key, item Value
			if v.IsObject() {
				key, rest = rest.cut()
			}
			if item, rest = rest.cut(); item == "" || !yield(key, item) {
				return
			}
		}
	}
}

// Len returns the number of items.
func (v Value) Len() (count int) {
	for range v.Items() {
		count++
	}
	return count
}

// Member returns the first value of a key in an object.
func (v Value) Member(name string) Value {
	for key, item := range v.Items() {
		if key == "" {
			break
		}
		if len(key) >= len(name)+2 && key.Text() == name {
			return item
		}
	}
	return ""
}

// Element returns an array's element, counted from 0 or from -1 backwards.
func (v Value) Element(index int) Value {
	if index < 0 {
		index += v.Len()
	}
	for key, item := range v.Items() {
		if index == 0 && key == "" {
			return item
		}
		index--
	}
	return ""
}
