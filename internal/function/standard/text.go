package standard

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"flightd/internal/function/kernel"
	"flightd/internal/vector"
)

// Kernels on text. Positions count characters, from 1.
const (
	// Substring takes a text, a start, a length, and whether a negative start
	// counts from the end. Otherwise it lies left of the first character.
	Substring = "substring_with_mode"
	// ReplaceSlice takes a text, a start, a length and a replacement.
	ReplaceSlice        = "replace_slice"
	ReplaceIgnoringCase = "replace_ignoring_case"
	CountSubstring      = "count_substring"
	// Center takes a text, a width, a character, and whether an odd one goes left.
	Center = "center"
)

// Recase names the kernel for lower, upper, swapcase, capitalize, title or
// initcap. It takes a text, and whether to change ASCII letters only.
func Recase(name string) string { return "recase_" + name }

// recasings change the letter that starts a text's remainder.
var recasings = map[string]func(letter rune, before, rest string) rune{
	"lower": func(letter rune, _, _ string) rune { return unicode.ToLower(letter) },
	"upper": func(letter rune, _, _ string) rune { return unicode.ToUpper(letter) },
	"swapcase": func(letter rune, _, _ string) rune {
		if unicode.IsUpper(letter) {
			return unicode.ToLower(letter)
		}
		return unicode.ToUpper(letter)
	},
	"capitalize": func(letter rune, before, _ string) rune { return capitalIf(before == "", letter, letter) },
	"initcap": func(letter rune, before, _ string) rune {
		return capitalIf(startsWord(before), letter, unicode.ToLower(letter))
	},
	"title": func(letter rune, before, rest string) rune {
		return capitalIf(before == "" || startsWord(before) && !startsWithArticle(rest), letter, unicode.ToLower(letter))
	},
}

func capitalIf(condition bool, letter, otherwise rune) rune {
	if condition {
		return unicode.ToTitle(letter)
	}
	return otherwise
}

func separatesWords(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func startsWord(before string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	return separatesWords(last)
}

func startsWithArticle(text string) bool {
	if end := strings.IndexFunc(text, separatesWords); end >= 0 {
		text = text[:end]
	}
	return slices.ContainsFunc([]string{"a", "an", "the"}, func(article string) bool { return strings.EqualFold(text, article) })
}

func init() {
	text, number := vector.Text, vector.Int64
	define(Substring, fn(text, text, number, number, vector.Bool).Runs(kernel.Strings(substring)))
	define(ReplaceSlice, fn(text, text, number, number, text).Runs(kernel.Strings(replaceSlice)))
	define(ReplaceIgnoringCase, fn(text, text, text, text).MayFail().Runs(prepareReplaceIgnoringCase))
	define(Center, fn(text, text, number, text, vector.Bool).MayFail().Runs(kernel.Strings(center)))
	define(CountSubstring, fn(number, text, text).Runs(kernel.Scalars(func(r *kernel.Row) int64 {
		return int64(kernel.Bit(len(r.Bytes(1)) > 0) * bytes.Count(r.Bytes(0), r.Bytes(1)))
	})))
	for name, change := range recasings {
		define(Recase(name), fn(text, text, vector.Bool).Runs(kernel.Strings(func(r *kernel.Row, dst []byte) []byte {
			text, asciiOnly := r.Text(0), r.Int(1) != 0
			for i, letter := range text {
				if !asciiOnly || letter < utf8.RuneSelf {
					letter = change(letter, text[:i], text[i:])
				}
				dst = utf8.AppendRune(dst, letter)
			}
			return dst
		})))
	}
}

// cut splits a text after n characters, or at its end.
func cut(text string, n int64) (head, tail string) {
	for i := range text {
		if n--; n < 0 {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

func substring(r *kernel.Row, dst []byte) []byte {
	text, start, length := r.Text(0), max(r.Int(1), math.MinInt32), max(r.Int(2), 0)
	if start < 0 && r.Int(3) != 0 {
		start += int64(utf8.RuneCountInString(text)) + 1
	}
	_, text = cut(text, start-1)
	text, _ = cut(text, length+min(start-1, 0))
	return append(dst, text...)
}

func replaceSlice(r *kernel.Row, dst []byte) []byte {
	start, length := r.Int(1), r.Int(2)
	head, rest := cut(r.Text(0), max(start, 1)-1)
	if start < 1 || rest == "" || length < 0 {
		r.SetNull()
	}
	_, tail := cut(rest, length)
	return append(append(append(dst, head...), r.Bytes(3)...), tail...)
}

func prepareReplaceIgnoringCase(site *kernel.Site) (kernel.Func, error) {
	var finder kernel.Parsed[*regexp.Regexp]
	return kernel.Strings(func(r *kernel.Row, dst []byte) []byte {
		if len(r.Bytes(1)) == 0 {
			return append(dst, r.Bytes(0)...)
		}
		find, err := finder.Get(r.Bytes(1), func(sought string) (*regexp.Regexp, error) { return regexp.Compile("(?i)" + regexp.QuoteMeta(sought)) })
		if err != nil {
			r.Failf("cannot search for %s: %v", kernel.Show(r.Value(1)), err)
		}
		if err != nil || !r.Fits(int64(len(find.FindAllIndex(r.Bytes(0), -1))), len(r.Bytes(2))) {
			return dst
		}
		return find.ReplaceAllLiteral(r.Bytes(0), r.Bytes(2))
	})(site)
}

func center(r *kernel.Row, dst []byte) []byte {
	missing, filler := max(r.Int(1), 0)-int64(utf8.RuneCount(r.Bytes(0))), r.Bytes(2)
	if missing <= 0 || !r.Fits(missing, len(filler)) {
		return append(dst, r.Bytes(0)...)
	}
	left := int(missing+r.Int(3)) / 2
	return slices.Concat(bytes.Repeat(filler, left), r.Bytes(0), bytes.Repeat(filler, int(missing)-left))
}
