// Package pattern holds the functions that match text: LIKE, GLOB and regular expressions.
package pattern

import (
	"bytes"
	"unicode/utf8"

	"flightd/internal/fault"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/function/text"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Short names for the definitions of this package.
var (
	fn      = registry.Fn
	varchar = vector.Text
)

type row = kernel.Row

func init() {
	for _, form := range []struct {
		name, operator string
		folds          bool
	}{{"like", "~~", false}, {"ilike", "~~*", true}} {
		compile := compiler(func(pattern, escape []byte) (*like, error) { return compileLike(pattern, escape, form.folds) })
		registry.Define(form.name+" "+form.operator, compile.overload())
		registry.Define(form.name+"_escape", fn(vector.Bool, varchar, varchar, varchar).Refined(escapeSignature).Runs(compile.prepare).Tests(compile.test))
		registry.Define("not_"+form.name+" !"+form.operator, fn(vector.Bool, varchar, varchar).Means(negation(form.name)))
		registry.Define("not_"+form.name+"_escape", fn(vector.Bool, varchar, varchar, varchar).Means(negation(form.name+"_escape")))
	}
	defineSearch("starts_with prefix ^@", bytes.HasPrefix, func(s []byte) *like { return &like{pieces: [][]byte{s, nil}} })
	defineSearch("ends_with suffix", bytes.HasSuffix, func(s []byte) *like { return &like{pieces: [][]byte{nil, s}} })
	defineSearch("contains", bytes.Contains, containing)
}

func containing(s []byte) *like { return &like{pieces: [][]byte{nil, s, nil}} }

func defineSearch(names string, found func(s, part []byte) bool, asLike func(part []byte) *like) {
	registry.Define(names, fn(vector.Bool, varchar, varchar).
		Runs(kernel.Scalars(func(r *row) bool { return found(r.Bytes(0), r.Bytes(1)) })).
		Tests(func(site *kernel.Site) kernel.Test { return asLike([]byte(site.Constants[1].Bytes)).test }))
}

func negation(name string) func([]plan.Expr) (plan.Expr, error) {
	return registry.Macro(func(b *registry.Builder, args []plan.Expr) plan.Expr { return plan.Not(b.Call(name, args...)) })
}

func escapeSignature(s *registry.Signature) (err error) {
	pattern, known := s.Literal(1)
	escape, alsoKnown := s.Literal(2)
	if s.Fallible = !known || !alsoKnown; !s.Fallible {
		_, err = compileLike([]byte(pattern.Bytes), []byte(escape.Bytes), false)
	}
	return err
}

// compiler reads the pattern of LIKE or of ILIKE.
type compiler func(pattern, escape []byte) (*like, error)

func (c compiler) overload() registry.Overload {
	return fn(vector.Bool, varchar, varchar).Runs(c.prepare).Tests(c.test)
}

func (c compiler) test(site *kernel.Site) kernel.Test {
	escape, _ := site.Constant(2)
	if pattern, err := c([]byte(site.Constants[1].Bytes), []byte(escape.Bytes)); err == nil && !pattern.isSlow {
		return pattern.test
	}
	return nil
}

func (c compiler) prepare(site *kernel.Site) (kernel.Func, error) {
	return kernel.Scalars(func(r *row) bool {
		var escape []byte
		if r.Has(2) {
			escape = r.Bytes(2)
		}
		pattern, err := c(r.Bytes(1), escape)
		if r.Check(err) && pattern.isSlow {
			pattern.watcher = r
		}
		return err == nil && pattern.matches(r.Bytes(0))
	})(site)
}

// anyCharacter stands for _ in a piece. No UTF-8 text has this byte.
const anyCharacter = 0xff

// longestQuick is the longest pattern with blanks that is matched without a look at cancellation.
const longestQuick = 1 << 10

// like is a pattern, split at each %.
type like struct {
	pieces   [][]byte
	hasBlank bool
	folds    bool
	folded   []byte
	// isSlow marks a long pattern with blanks, whose match can take time in the
	// product of the lengths. watcher then tells whether to give up.
	isSlow  bool
	watcher *row
}

func compileLike(pattern, escape []byte, folds bool) (*like, error) {
	if utf8.RuneCount(escape) > 1 {
		return nil, fault.Invalidf("the escape of LIKE must be one character, not %.20q", escape)
	}
	l := &like{folds: folds}
	var piece []byte
	for rest := pattern; len(rest) > 0; {
		escaped := len(escape) > 0 && bytes.HasPrefix(rest, escape)
		if escaped {
			if rest = rest[len(escape):]; len(rest) == 0 {
				return nil, fault.Invalidf("the LIKE pattern %.100q ends with its escape character", pattern)
			}
		}
		_, size := utf8.DecodeRune(rest)
		switch {
		case !escaped && rest[0] == '%':
			l.pieces, piece = append(l.pieces, piece), nil
		case !escaped && rest[0] == '_':
			piece, l.hasBlank = append(piece, anyCharacter), true
		case folds:
			piece = text.AppendLower(piece, rest[:size])
		default:
			piece = append(piece, rest[:size]...)
		}
		rest = rest[size:]
	}
	l.pieces, l.isSlow = append(l.pieces, piece), l.hasBlank && len(pattern) > longestQuick
	return l, nil
}

func (l *like) test(v *vector.Vector, rows, passed []int32) (n int) {
	views := vector.Values[vector.View](v)
	// The four bytes that a view holds reject most rows without a look at the rest.
	var prefix, mask uint32
	for i, b := range l.pieces[0][:min(4, len(l.pieces[0]))] {
		if b == anyCharacter || l.folds {
			break
		}
		prefix, mask = prefix|uint32(b)<<(8*i), mask|0xff<<(8*i)
	}
	for _, row := range rows {
		view := &views[row]
		passed[n] = row
		n += kernel.Bit(view.Prefix&mask == prefix && l.matches(view.Bytes(v.Buffers)))
	}
	return n
}

// matches takes the first place for each piece, which never rules out a later piece.
func (l *like) matches(s []byte) bool {
	if l.folds {
		l.folded = text.AppendLower(l.folded[:0], s)
		s = l.folded
	}
	if l.hasBlank {
		return l.matchesBlanks(s)
	}
	last := len(l.pieces) - 1
	first, final := l.pieces[0], l.pieces[last]
	if last == 0 {
		return bytes.Equal(s, first)
	}
	if len(s) < len(first)+len(final) || len(first) > 0 && !bytes.HasPrefix(s, first) || len(final) > 0 && !bytes.HasSuffix(s, final) {
		return false
	}
	s = s[len(first) : len(s)-len(final)]
	for _, piece := range l.pieces[1:last] {
		at := index(s, piece)
		if at < 0 {
			return false
		}
		s = s[at+len(piece):]
	}
	return true
}

func (l *like) matchesBlanks(s []byte) bool {
	s, ok := cutPiece(s, l.pieces[0])
	if !ok || len(l.pieces) == 1 {
		return ok && len(s) == 0
	}
	for i, piece := range l.pieces[1:] {
		isFinal := i == len(l.pieces)-2
		for {
			rest, ok := cutPiece(s, piece)
			if ok && (!isFinal || len(rest) == 0) {
				s = rest
				break
			}
			if len(s) == 0 || l.watcher != nil && l.watcher.Canceled() {
				return false
			}
			_, size := utf8.DecodeRune(s)
			s = s[size:]
		}
	}
	return true
}

// cutPiece returns what follows a piece at the start of s.
func cutPiece(s, piece []byte) ([]byte, bool) {
	for _, b := range piece {
		size := 1
		switch {
		case len(s) == 0:
			return nil, false
		case b == anyCharacter:
			_, size = utf8.DecodeRune(s)
		case b != s[0]:
			return nil, false
		}
		s = s[size:]
	}
	return s, true
}
