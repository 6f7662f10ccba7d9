package standard

import (
	"errors"
	"iter"
	"time"

	"github.com/dlclark/regexp2/v2"

	"flightd/internal/fault"
	"flightd/internal/function/kernel"
	"flightd/internal/vector"
)

// Kernels for regular expressions that may look around and refer back, as ICU's
// do and SQL's cannot. Each takes a text and a pattern, and then what is listed.
// Positions and occurrences count from 1.
const (
	PatternMatch    = "pattern_match"    // position, occurrence, group
	PatternMatches  = "pattern_matches"  // position, group
	PatternPosition = "pattern_position" // position, occurrence
	PatternCount    = "pattern_count"    // position
	PatternReplace  = "pattern_replace"  // replacement, position, occurrence or 0 for all
	PatternSplit    = "pattern_split"
)

// Such patterns can take exponential time.
const (
	// MaxPatternBytes bounds a pattern, whose parser is recursive.
	MaxPatternBytes = 10_000
	// maxMatchTime bounds the search in one batch of rows.
	maxMatchTime = 10 * time.Second
)

var textList = vector.ListOf(vector.Text)

func init() {
	text, number := vector.Text, vector.Int64
	define(PatternMatch, fn(text, text, text, number, number, number).MayFail().Runs(searching(texts, (*search).match)))
	define(PatternMatches, fn(textList, text, text, number, number).MayFail().Runs(searching(kernel.Boxed, (*search).allMatches)))
	define(PatternPosition, fn(number, text, text, number, number).MayFail().Runs(searching(kernel.Scalars, (*search).position)))
	define(PatternCount, fn(number, text, text, number).MayFail().Runs(searching(kernel.Scalars, (*search).count)))
	define(PatternReplace, fn(text, text, text, text, number, number).MayFail().Runs(searching(texts, (*search).replace)))
	define(PatternSplit, fn(textList, text, text).MayFail().Runs(searching(kernel.Boxed, (*search).split)))
}

// search is the state of one call in one lane.
type search struct {
	*kernel.Row
	compiled kernel.Parsed[*regexp2.Regexp]
	text     []rune
	deadline time.Time
}

func (s *search) at(r *kernel.Row) *search {
	if r.Index == 0 {
		s.deadline = time.Now().Add(maxMatchTime)
	}
	s.Row, s.text = r, s.text[:0]
	for _, character := range r.Text(0) {
		s.text = append(s.text, character)
	}
	return s
}

func searching[T any](loop func(func(*kernel.Row) T) kernel.Prepare, f func(*search) T) kernel.Prepare {
	return func(site *kernel.Site) (kernel.Func, error) {
		var s search
		return loop(func(r *kernel.Row) T { return f(s.at(r)) })(site)
	}
}

// texts is kernel.Strings for a function that returns its text.
func texts(f func(*kernel.Row) string) kernel.Prepare {
	return kernel.Strings(func(r *kernel.Row, dst []byte) []byte { return append(dst, f(r)...) })
}

func compile(pattern string) (*regexp2.Regexp, error) {
	if len(pattern) > MaxPatternBytes {
		return nil, fault.Errorf(fault.Exhausted, "a regular expression has %d bytes; the limit is %d", len(pattern), MaxPatternBytes)
	}
	compiled, err := regexp2.Compile(pattern, regexp2.OptionMaintainCaptureOrder())
	if err != nil {
		return nil, fault.Invalidf("invalid regular expression: %v", err)
	}
	compiled.MatchTimeout = maxMatchTime
	return compiled, nil
}

// matches yields each match from a position on, with its number.
func (s *search) matches(position int64) iter.Seq2[int64, *regexp2.Match] {
	return func(yield func(int64, *regexp2.Match) bool) {
		pattern, err := s.compiled.Get(s.Bytes(1), compile)
		if position < 1 {
			s.Failf("a search cannot start at position %d", position)
		}
		if !s.Check(err) || position < 1 || position > int64(len(s.text))+1 {
			return
		}
		match, err := pattern.FindRunesMatchStartingAt(s.text, int(position-1))
		for n := int64(1); s.inTime(err) && match != nil && yield(n, match); n++ {
			match, err = pattern.FindNextMatch(match)
		}
	}
}

func (s *search) inTime(err error) bool {
	if errors.Is(err, regexp2.ErrBacktrackingStackLimit) {
		return s.Check(fault.Errorf(fault.Exhausted, "the regular expression %s backtracks too deeply", kernel.Show(s.Value(1))))
	}
	if err != nil || time.Now().After(s.deadline) {
		return s.Check(fault.Errorf(fault.Exhausted, "the regular expression %s takes more than %s for a batch of rows", kernel.Show(s.Value(1)), maxMatchTime))
	}
	return true
}

// group returns what a group captured, or NULL if it took no part.
func (s *search) group(match *regexp2.Match, number int64) vector.Value {
	if number < 0 || number >= int64(match.GroupCount()) {
		s.Failf("the regular expression %s has no group %d", kernel.Show(s.Value(1)), number)
	} else if group := match.GroupByNumber(int(number)); len(group.Captures) > 0 {
		return vector.TextValue(group.String())
	}
	return vector.NullValue(vector.Text)
}

func (s *search) match() string {
	found := vector.NullValue(vector.Text)
	for n, match := range s.matches(s.Int(2)) {
		if n == s.Int(3) {
			found = s.group(match, s.Int(4))
			break
		}
	}
	if found.Null {
		s.SetNull()
	}
	return found.Bytes
}

func (s *search) allMatches() vector.Value {
	list := vector.Value{Type: textList}
	for _, match := range s.matches(s.Int(2)) {
		list.Items = append(list.Items, s.group(match, s.Int(3)))
	}
	return list
}

func (s *search) position() int64 {
	for n, match := range s.matches(s.Int(2)) {
		if n == s.Int(3) {
			return int64(match.RuneIndex) + 1
		}
	}
	return 0
}

func (s *search) count() (count int64) {
	for n := range s.matches(s.Int(2)) {
		count = n
	}
	return count
}

func (s *search) replace() string {
	var replaced []byte
	done := 0
	for n, match := range s.matches(s.Int(3)) {
		if occurrence := s.Int(4); occurrence == 0 || occurrence == n {
			replaced = s.expand(append(replaced, string(s.text[done:match.RuneIndex])...), match)
			done = match.RuneIndex + match.RuneLength
		}
		if !s.Fits(int64(len(replaced)), 1) {
			break
		}
	}
	return string(replaced) + string(s.text[done:])
}

// expand appends the replacement, in which \1 or $1 stands for a group, and a
// backslash keeps any other character as it is.
func (s *search) expand(dst []byte, match *regexp2.Match) []byte {
	replacement := s.Bytes(2)
	for i := 0; i < len(replacement) && len(dst) <= kernel.MaxBytes; i++ {
		c, isLast := replacement[i], i+1 == len(replacement)
		switch {
		case !isLast && (c == '\\' || c == '$') && replacement[i+1] >= '0' && replacement[i+1] <= '9':
			i++
			dst = append(dst, s.group(match, int64(replacement[i]-'0')).Bytes...)
		case !isLast && c == '\\':
			i++
			dst = append(dst, replacement[i])
		default:
			dst = append(dst, c)
		}
	}
	return dst
}

func (s *search) split() vector.Value {
	list, done := vector.Value{Type: textList}, 0
	for _, match := range s.matches(1) {
		if match.RuneLength > 0 || match.RuneIndex > done && match.RuneIndex < len(s.text) {
			list.Items = append(list.Items, vector.TextValue(string(s.text[done:match.RuneIndex])))
			done = match.RuneIndex + match.RuneLength
		}
	}
	list.Items = append(list.Items, vector.TextValue(string(s.text[done:])))
	return list
}
