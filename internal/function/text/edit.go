package text

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

func init() {
	joined := kernel.Strings(func(r *row, dst []byte) []byte { return append(append(dst, r.Bytes(0)...), r.Bytes(1)...) })
	registry.DefineKernel("join_text", fn(varchar, varchar, varchar).Runs(joined), fn(blob, blob, blob).Runs(joined),
		fn(varchar, registry.Any, registry.Any).Refined(asText).Runs(joined))
	registry.Alias("||", "join_text")
	registry.Define("concat", fn(varchar, registry.Any, registry.Any).Repeating().Refined(asText).RunsRaw(kernel.Strings(concat)))
	registry.Define("concat_ws", fn(varchar, varchar, registry.Any, registry.Any).Repeating().Refined(asTextOrLists).RunsRaw(kernel.Strings(concatWithSeparator)))

	registry.Define("trim btrim", fn(varchar, varchar, varchar).Runs(trimming(bytes.Trim, bytes.TrimFunc)).Optional(1)...)
	registry.Define("ltrim", fn(varchar, varchar, varchar).Runs(trimming(bytes.TrimLeft, bytes.TrimLeftFunc)).Optional(1)...)
	registry.Define("rtrim", fn(varchar, varchar, varchar).Runs(trimming(bytes.TrimRight, bytes.TrimRightFunc)).Optional(1)...)
	registry.Define("lpad", fn(varchar, varchar, bigint, varchar).MayFail().Runs(padding(true)))
	registry.Define("rpad", fn(varchar, varchar, bigint, varchar).MayFail().Runs(padding(false)))
	registry.Define("repeat", fn(varchar, varchar, bigint).MayFail().Runs(kernel.Strings(repeat)), fn(blob, blob, bigint).MayFail().Runs(kernel.Strings(repeat)))
	registry.Define("replace", fn(varchar, varchar, varchar, varchar).Runs(kernel.Strings(replace)))
	registry.Define("translate", fn(varchar, varchar, varchar, varchar).Runs(kernel.Strings(translate)))

	registry.Define("string_split str_split string_to_array split", fn(vector.ListOf(varchar), varchar, varchar).RunsRaw(kernel.Lists(split)))
	registry.Define("split_part", fn(varchar, varchar, varchar, bigint).Runs(kernel.Strings(splitPart)))
	registry.Define("array_to_string", fn(varchar, registry.AnyList, varchar).Refined(asTextOrLists).Runs(kernel.Strings(arrayToString)))
}

func asText(s *registry.Signature) error {
	for i := range s.Params {
		s.Params[i] = varchar
	}
	return nil
}

func asTextOrLists(s *registry.Signature) error {
	for i, t := range s.Params {
		if s.Params[i] = varchar; t.Kind == vector.KindList {
			s.Params[i] = vector.ListOf(varchar)
		}
	}
	return nil
}

func concat(r *row, dst []byte) []byte {
	for i := range r.Args {
		if !r.IsNull(i) {
			dst = append(dst, r.Bytes(i)...)
		}
	}
	return dst
}

func concatWithSeparator(r *row, dst []byte) []byte {
	if r.IsNull(0) {
		r.SetNull()
		return dst
	}
	started := false
	for i, parts := range r.Args[1:] {
		span := vector.Span{Offset: int32(r.Index), Len: 1}
		if parts.Type.Kind == vector.KindList && !r.IsNull(i+1) {
			var children []*vector.Vector
			span, children = r.Span(i + 1)
			parts = children[0]
		}
		dst, started = appendJoined(r, dst, parts, span, r.Bytes(0), started)
	}
	return dst
}

// arrayToString is NULL for a list of NULLs alone, and empty for an empty list.
func arrayToString(r *row, dst []byte) []byte {
	span, children := r.Span(0)
	dst, joined := appendJoined(r, dst, children[0], span, r.Bytes(1), false)
	if !joined && span.Len > 0 {
		r.SetNull()
	}
	return dst
}

// appendJoined appends the parts that are not NULL, and reports whether there has been one.
func appendJoined(r *row, dst []byte, parts *vector.Vector, span vector.Span, separator []byte, started bool) ([]byte, bool) {
	for at := int(span.Offset); at < int(span.End()) && r.Fits(int64(len(dst)), 1); at++ {
		if !parts.IsNull(at) {
			dst, started = append(append(dst, separator[:len(separator)*kernel.Bit(started)]...), parts.Bytes(at)...), true
		}
	}
	return dst, started
}

// longSet is the bytes of a set of characters in which a search takes a while.
const longSet = 1 << 10

func trimming(bySet func([]byte, string) []byte, byTest func([]byte, func(rune) bool) []byte) kernel.Prepare {
	isSpace := func(r rune) bool { return r == ' ' || r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r) }
	return kernel.Strings(func(r *row, dst []byte) []byte {
		switch {
		case !r.Has(1):
			return append(dst, byTest(r.Bytes(0), isSpace)...)
		case len(r.Bytes(1)) > longSet:
			return append(dst, byTest(r.Bytes(0), func(c rune) bool { return !r.Canceled() && bytes.ContainsRune(r.Bytes(1), c) })...)
		}
		return append(dst, bySet(r.Bytes(0), r.Text(1))...)
	})
}

func padding(onLeft bool) kernel.Prepare {
	return kernel.Strings(func(r *row, dst []byte) []byte {
		width, fill := max(r.Int(1), 0), r.Bytes(2)
		s := characters(r.Bytes(0), 0, width)
		missing, step := width-int64(countCharacters(s)), int64(countCharacters(fill))
		if missing > 0 && step == 0 {
			r.Failf("%s: cannot pad %s with empty text", r.Call.Name, kernel.Show(r.Value(0)))
		}
		if step == 0 || !r.Fits(missing/step, len(fill)) {
			return append(dst, s...)
		}
		if !onLeft {
			dst, s = append(dst, s...), nil
		}
		for ; missing > 0; missing -= step {
			dst = append(dst, fill[:skip(fill, missing)]...)
		}
		return append(dst, s...)
	})
}

func repeat(r *row, dst []byte) []byte {
	s, count := r.Bytes(0), r.Int(1)
	if count <= 0 || len(s) == 0 || !r.Fits(count, len(s)) {
		return dst
	}
	size := int(count) * len(s)
	for dst = append(slices.Grow(dst, size), s...); len(dst) < size; {
		dst = append(dst, dst[:min(len(dst), size-len(dst))]...)
	}
	return dst
}

func replace(r *row, dst []byte) []byte {
	s, old, replacement := r.Bytes(0), r.Bytes(1), r.Bytes(2)
	for len(old) > 0 && r.Fits(int64(len(dst)), 1) {
		before, after, found := bytes.Cut(s, old)
		if !found {
			break
		}
		dst, s = append(append(dst, before...), replacement...), after
	}
	return append(dst, s...)
}

func translate(r *row, dst []byte) []byte {
	from, to := r.Bytes(1), r.Bytes(2)
	for _, c := range r.Text(0) {
		if len(from)+len(to) > longSet && r.Canceled() {
			break
		}
		if at := bytes.IndexRune(from, c); at < 0 {
			dst = utf8.AppendRune(dst, c)
		} else {
			position := int64(countCharacters(from[:at]))
			dst = append(dst, characters(to, position, position+1)...)
		}
	}
	return dst
}

func split(r *row, parts *vector.Vector) {
	switch {
	case r.IsNull(0):
		r.SetNull()
	case r.IsNull(1) || len(r.Bytes(0)) == 0:
		parts.AppendBytes(r.Bytes(0))
	default:
		for part := range bytes.SplitSeq(r.Bytes(0), r.Bytes(1)) {
			if parts.AppendBytes(part); parts.Len > kernel.MaxElements {
				return
			}
		}
	}
}

func splitPart(r *row, dst []byte) []byte {
	s, separator, wanted := r.Text(0), r.Text(1), r.Int(2)
	if wanted < 0 {
		wanted += int64(strings.Count(s, separator) + 2 - 2*kernel.Bit(separator == ""))
	}
	for part := range strings.SplitSeq(s, separator) {
		if wanted--; wanted == 0 {
			return append(dst, part...)
		}
	}
	return dst
}
