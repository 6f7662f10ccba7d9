package json

import (
	"regexp"
	"strconv"
	"strings"

	"flightd/internal/fault"
	"flightd/internal/function/jsontext"
)

// step leads from a JSON value to some of its items.
type step struct {
	key             string
	index           int
	byKey, byIndex  bool // a step of a JSON pointer may be both
	every, anyDepth bool
	pastEnd         bool // [#], where an edit appends
}

type path []step

var (
	pathStep       = regexp.MustCompile(`^(?:\.?\.\*\*|(\.\.?)(?:(\*)|"((?:[^"\\]|\\.)*)"|([^.\["]+))|(\.\.?)?\[(?:(\*)|#?(-\d{1,9})|(\d{1,9})|#)\])`)
	pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")
	keyEscapes     = strings.NewReplacer(`\"`, `"`, `\\`, `\`)
)

// parsePath reads $.a[0].*, a JSON pointer such as /a/0, or a bare key.
func parsePath(text string) (p path, err error) {
	switch {
	case text == "":
		return nil, nil
	case text[0] == '/':
		for part := range strings.SplitSeq(text[1:], "/") {
			index, err := strconv.Atoi(part)
			p = append(p, step{key: pointerEscapes.Replace(part), byKey: true, index: index, byIndex: err == nil && index >= 0})
		}
		return p, nil
	case text[0] != '$':
		return path{{key: text, byKey: true}}, nil
	}
	for rest := text[1:]; rest != ""; {
		m := pathStep.FindStringSubmatch(rest)
		if m == nil {
			return nil, fault.Invalidf("malformed JSON path %.100q near %.20q", text, rest)
		}
		if strings.HasSuffix(m[0], ".**") {
			p = append(p, step{anyDepth: true})
		} else {
			if m[1]+m[5] == ".." {
				p = append(p, step{anyDepth: true})
			}
			index, err := strconv.Atoi(m[7] + m[8])
			p = append(p, step{
				key: keyEscapes.Replace(m[3]) + m[4], index: index, byKey: m[1] != "", byIndex: err == nil || m[6] != "",
				every: m[2]+m[6] != "", pastEnd: strings.HasSuffix(m[0], "[#]"),
			})
		}
		rest = rest[len(m[0]):]
	}
	return p, nil
}

// isPlural reports whether the path may lead to several values.
func (p path) isPlural() bool {
	for _, s := range p {
		if s.every || s.anyDepth {
			return true
		}
	}
	return false
}

func (s step) of(v jsontext.Value) jsontext.Value {
	switch {
	case s.byKey && v.IsObject():
		return v.Member(s.key)
	case s.byIndex && v.IsArray():
		return v.Element(s.index)
	}
	return ""
}

// find follows a path that is not plural.
func (p path) find(v jsontext.Value) jsontext.Value {
	for _, s := range p {
		v = s.of(v)
	}
	return v
}

// mostMatches bounds a plural path, whose repeated .. steps multiply.
const mostMatches = 1 << 22

// findAll returns the values that a path leads to, and false if they are too many.
func (p path) findAll(v jsontext.Value) ([]jsontext.Value, bool) {
	found := []jsontext.Value{v}
	for _, s := range p {
		var next []jsontext.Value
		for i := 0; i < len(found); i++ {
			if v := found[i]; s.anyDepth {
				for _, item := range v.Items() {
					found = append(found, item)
				}
				next = found
			} else if !s.every {
				if item := s.of(v); item != "" {
					next = append(next, item)
				}
			} else if s.byKey == v.IsObject() {
				for _, item := range v.Items() {
					next = append(next, item)
				}
			}
			if len(next) > mostMatches {
				return nil, false
			}
		}
		found = next
	}
	return found, true
}
