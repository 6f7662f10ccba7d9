package pattern

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"flightd/internal/fault"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func init() {
	texts, group := vector.ListOf(varchar), vector.Int64
	search, whole := syntax{options: 2}, syntax{options: 2, whole: true}
	search.define("regexp_matches", 1, fn(vector.Bool, varchar, varchar, varchar).Tests(search.test), matches)
	whole.define("regexp_full_match ~", 1, fn(vector.Bool, varchar, varchar, varchar).Tests(whole.test), matches)
	registry.Define("regexp_no_full_match !~", fn(vector.Bool, varchar, varchar).Means(negation("regexp_full_match")))
	search.define("regexp_split_to_array string_split_regex str_split_regex", 1, fn(texts, varchar, varchar, varchar), split)

	fourth := syntax{options: 3}
	fourth.define("regexp_replace", 1, fn(varchar, varchar, varchar, varchar, varchar).Refined(replaceSignature), replace)
	fourth.define("regexp_extract", 2, fn(varchar, varchar, varchar, group, varchar).Refined(groupSignature), extract)
	fourth.define("regexp_extract_all", 2, fn(texts, varchar, varchar, group, varchar).Refined(groupSignature), extractAll)
	registry.Define("regexp_extract", fn(nil, varchar, varchar, registry.AnyList, varchar).Means(registry.Macro(extractNamed)).Optional(1)...)
	registry.Define("regexp_escape", fn(varchar, varchar).Runs(kernel.Strings(escape)))
}

// syntax is how a function takes its regular expression, which is its second argument.
type syntax struct {
	options int // the position of the optional flags
	whole   bool
}

// expression is a compiled regular expression.
type expression struct {
	*regexp.Regexp
	global bool
}

// source returns the expression of a row, or nil after failing the row.
type source func(r *row) *expression

func (y syntax) define(names string, optional int, overload registry.Overload, build func(source) kernel.Prepare) {
	refine := overload.Refine
	registry.Define(names, overload.Runs(func(site *kernel.Site) (kernel.Func, error) {
		return build(y.source())(site)
	}).Refined(func(s *registry.Signature) (err error) {
		pattern, known := s.Literal(1)
		flags, flagsKnown := s.Literal(y.options)
		if s.Fallible = !known || !flagsKnown && len(s.Args) > y.options; !s.Fallible {
			_, err = y.compile(pattern.Bytes, flags.Bytes)
		}
		if err != nil || refine == nil {
			return err
		}
		return refine(s)
	}).Optional(optional)...)
}

func (y syntax) source() source {
	var last kernel.Parsed[*expression]
	var lastFlags string
	return func(r *row) *expression {
		if r.Has(y.options) && r.Text(y.options) != lastFlags {
			last, lastFlags = kernel.Parsed[*expression]{}, strings.Clone(r.Text(y.options))
		}
		e, err := last.Get(r.Bytes(1), func(pattern string) (*expression, error) { return y.compile(pattern, lastFlags) })
		r.Check(err)
		return e
	}
}

func (y syntax) compile(pattern, flags string) (*expression, error) {
	var folds, dotAll, literal, global bool
	for _, flag := range flags {
		switch flag {
		case 'c', 'i':
			folds = flag == 'i'
		case 'm', 'n', 'p', 's':
			dotAll = flag == 's'
		case 'l':
			literal = true
		case 'g':
			global = true
		case ' ', '\t', '\n':
		default:
			return nil, fault.Invalidf("%q is no option of regular expressions", flag)
		}
	}
	if literal {
		pattern = regexp.QuoteMeta(pattern)
	}
	if modes := "i"[:kernel.Bit(folds)] + "s"[:kernel.Bit(dotAll)]; modes != "" {
		pattern = "(?" + modes + ")" + pattern
	}
	compiled, err := regexp.Compile(pattern)
	if err == nil && y.whole {
		compiled, err = regexp.Compile(`^(?:` + pattern + `)$`)
	}
	if err != nil {
		return nil, fault.Invalidf("%.300s", err.Error())
	}
	return &expression{compiled, global}, nil
}

// test searches for a plain word as LIKE does.
func (y syntax) test(site *kernel.Site) kernel.Test {
	flags, _ := site.Constant(y.options)
	pattern := site.Constants[1].Bytes
	e, err := y.compile(pattern, flags.Bytes)
	if err != nil {
		return nil
	}
	if !y.whole && flags.Bytes == "" && regexp.QuoteMeta(pattern) == pattern {
		return containing([]byte(pattern)).test
	}
	return func(v *vector.Vector, rows, passed []int32) (n int) {
		for _, row := range rows {
			passed[n] = row
			n += kernel.Bit(e.Match(v.Bytes(int(row))))
		}
		return n
	}
}

func matches(compiled source) kernel.Prepare {
	return kernel.Scalars(func(r *row) bool {
		e := compiled(r)
		return e != nil && e.Match(r.Bytes(0))
	})
}

// allMatches finds up to most matches in the first argument, or all if most is -1.
// It fails the row if their positions would take more than kernel.MaxBytes.
func allMatches(r *row, e *expression, most int) [][]int {
	const bytesOfMatch, bytesOfGroup = 40, 16
	size := bytesOfMatch + bytesOfGroup*e.NumSubexp()
	if most < 0 {
		most = kernel.MaxBytes/size + 1
	}
	found := e.FindAllSubmatchIndex(r.Bytes(0), most)
	if !r.Fits(int64(len(found)), size) {
		return nil
	}
	return found
}

// captured returns a group of a match, and false if it took no part in it.
func captured(s []byte, match []int, group int64) ([]byte, bool) {
	if group < 0 || group >= int64(len(match)/2) || match[2*group] < 0 {
		return nil, false
	}
	return s[match[2*group]:match[2*group+1]], true
}

func groupSignature(s *registry.Signature) error {
	if group, known := s.Literal(2); len(s.Args) > 2 && (!known || group.Int < 0 || s.Result.Kind == vector.KindList && group.Int > 0) {
		s.Fallible = true
	}
	return nil
}

func groupOf(r *row) int64 {
	if !r.Has(2) {
		return 0
	}
	if r.Int(2) < 0 {
		r.Failf("%s: there is no group %d", r.Call.Name, r.Int(2))
	}
	return r.Int(2)
}

func extract(compiled source) kernel.Prepare {
	return kernel.Strings(func(r *row, dst []byte) []byte {
		if e := compiled(r); e != nil {
			part, _ := captured(r.Bytes(0), e.FindSubmatchIndex(r.Bytes(0)), groupOf(r))
			dst = append(dst, part...)
		}
		return dst
	})
}

// extractNamed is a struct of the first groups, under the names in a constant list.
func extractNamed(b *registry.Builder, args []plan.Expr) plan.Expr {
	list, ok := plan.AsCall(args[2], "list_value")
	if !ok {
		return b.Keep(nil, fault.Invalidf("regexp_extract needs the names of its groups as a list of literals"))
	}
	var fields []plan.Expr
	for i, name := range list.Args {
		groupArgs := slices.Clone(args)
		groupArgs[2] = registry.Int(int64(i + 1))
		fields = append(fields, name, b.Call("regexp_extract", groupArgs...))
	}
	return b.UnlessNull(args[0], b.Call("named_struct", fields...))
}

func extractAll(compiled source) kernel.Prepare {
	return kernel.Lists(func(r *row, parts *vector.Vector) {
		e, s, group := compiled(r), r.Bytes(0), groupOf(r)
		if e == nil {
			return
		}
		for _, match := range allMatches(r, e, -1) {
			if part, ok := captured(s, match, group); ok {
				parts.AppendBytes(part)
			} else if parts.AppendNulls(1); group > int64(e.NumSubexp()) {
				r.Failf("regexp_extract_all: the pattern has %d groups, and no group %d", e.NumSubexp(), group)
			}
		}
	})
}

func split(compiled source) kernel.Prepare {
	return kernel.Lists(func(r *row, parts *vector.Vector) {
		e, s := compiled(r), r.Bytes(0)
		for e != nil && parts.Len <= kernel.MaxElements {
			match := e.FindIndex(s)
			if match != nil && match[1] == 0 {
				_, size := utf8.DecodeRune(s)
				if match[0], match[1] = size, size; size == len(s) {
					match = nil
				}
			}
			if match == nil {
				parts.AppendBytes(s)
				return
			}
			parts.AppendBytes(s[:match[0]])
			s = s[match[1]:]
		}
	})
}

func replaceSignature(s *registry.Signature) error {
	template, known := s.Literal(2)
	s.Fallible = s.Fallible || !known || strings.Contains(template.Bytes, `\`)
	return nil
}

func replace(compiled source) kernel.Prepare {
	return kernel.Strings(func(r *row, dst []byte) []byte {
		e, s, done, most := compiled(r), r.Bytes(0), 0, 1
		if e == nil {
			return dst
		}
		if e.global {
			most = -1
		}
		for _, match := range allMatches(r, e, most) {
			if dst, done = expand(r, append(dst, s[done:match[0]]...), match), match[1]; !r.Fits(int64(len(dst)), 1) {
				break
			}
		}
		return append(dst, s[done:]...)
	})
}

// expand appends the replacement, in which \1 is a group and \\ a backslash.
func expand(r *row, dst []byte, match []int) []byte {
	for template := r.Text(2); ; template = template[1:] {
		plain, rest, found := strings.Cut(template, `\`)
		dst, template = append(dst, plain...), rest
		switch {
		case !found || !r.Fits(int64(len(dst)), 1):
			return dst
		case strings.HasPrefix(rest, `\`):
			dst = append(dst, '\\')
		case rest != "" && int(rest[0]-'0') < min(10, len(match)/2):
			part, _ := captured(r.Bytes(0), match, int64(rest[0]-'0'))
			dst = append(dst, part...)
		default:
			r.Failf("regexp_replace: in %s, a backslash must come before another or before the number of a group", kernel.Show(r.Value(2)))
			return dst
		}
	}
}

func escape(r *row, dst []byte) []byte {
	for _, b := range r.Bytes(0) {
		if b < utf8.RuneSelf && b != '_' && !unicode.IsLetter(rune(b)) && !unicode.IsDigit(rune(b)) {
			dst = append(dst, '\\')
		}
		dst = append(dst, b)
	}
	return dst
}
