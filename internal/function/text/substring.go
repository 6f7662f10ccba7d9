package text

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"

	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

func init() {
	registry.Define("substring substr", fn(varchar, varchar, bigint, bigint).Runs(kernel.Stateless(substring)).Optional(1)...)
	defineCut("left", leftRange)
	defineCut("right", rightRange)
	defineCut("character_at", func(count, at int64) (int64, int64) { return substringRange(count, at, 1) })
	registry.Alias("array_extract list_extract list_element", "character_at")
	registry.DefineKernel("text_slice", fn(varchar, varchar, bigint, bigint).Runs(kernel.Strings(func(r *row, dst []byte) []byte {
		from, to := kernel.SliceRange(int64(countCharacters(r.Bytes(0))), r.Int(1), r.Int(2))
		return append(dst, characters(r.Bytes(0), from, to)...)
	})))
	registry.Alias("array_slice list_slice", "text_slice")
	registry.Define("overlay", fn(varchar, varchar, varchar, bigint, bigint).Runs(kernel.Strings(overlay)).Optional(1)...)

	defineMapping("reverse", reverse)
	registry.Define("length_grapheme", fn(bigint, varchar).Runs(kernel.Scalars(func(r *row) int64 { return int64(len(clusters(r.Bytes(0)))) })))
	registry.Define("left_grapheme", fn(varchar, varchar, bigint).Runs(cutClusters(func(r *row, n int64) (int64, int64) { return leftRange(n, r.Int(1)) })))
	registry.Define("right_grapheme", fn(varchar, varchar, bigint).Runs(cutClusters(func(r *row, n int64) (int64, int64) { return rightRange(n, r.Int(1)) })))
	registry.Define("substring_grapheme", fn(varchar, varchar, bigint, bigint).Runs(cutClusters(func(r *row, n int64) (int64, int64) {
		if r.Has(2) {
			return substringRange(n, r.Int(1), r.Int(2))
		}
		return substringRange(n, r.Int(1), farthest)
	})).Optional(1)...)
}

const (
	highBits = 0x8080808080808080
	// farthest is beyond every position, and safe to add to itself.
	farthest = math.MaxInt64 / 4
)

func countCharacters(s []byte) int {
	count := len(s)
	for ; len(s) >= 8; s = s[8:] {
		word := binary.LittleEndian.Uint64(s)
		count -= bits.OnesCount64(word &^ (word << 1) & highBits)
	}
	for _, b := range s {
		count -= kernel.Bit(!utf8.RuneStart(b))
	}
	return count
}

// skip returns the length in bytes of the first n characters.
func skip(s []byte, n int64) int {
	if n >= int64(len(s)) {
		return len(s)
	}
	at := 0
	for ; n >= 8 && at+8 <= len(s) && binary.LittleEndian.Uint64(s[at:])&highBits == 0; n -= 8 {
		at += 8
	}
	for ; at < len(s); at++ {
		if n -= int64(kernel.Bit(utf8.RuneStart(s[at]))); n < 0 {
			break
		}
	}
	return at
}

// characters returns those from from to to, counted from 0.
func characters(s []byte, from, to int64) []byte {
	s = s[skip(s, from):]
	return s[:skip(s, max(to-from, 0))]
}

// substringRange needs the count of characters only for a negative position.
func substringRange(count, position, length int64) (from, to int64) {
	position, length = max(-farthest, min(position, farthest)), max(-farthest, min(length, farthest))
	if from = position - 1; position < 0 {
		from = count + position
	}
	return max(0, min(from, from+length)), max(0, from, from+length)
}

func leftRange(count, n int64) (from, to int64) {
	if n < 0 {
		return 0, max(0, count+n)
	}
	return 0, n
}

func rightRange(count, n int64) (from, to int64) {
	if n < 0 {
		return -max(n, -count), count
	}
	return max(0, count-n), count
}

// substring points into its argument's bytes instead of copying them.
func substring(args []*vector.Vector, out *vector.Vector) error {
	in, positions := args[0], vector.Values[int64](args[1])
	views, results := vector.Values[vector.View](in), vector.Values[vector.View](out)
	var lengths []int64
	if len(args) > 2 {
		lengths = vector.Values[int64](args[2])
	}
	out.Buffers = in.Buffers
	for i := range views {
		view, count, length := &views[i], 0, int64(farthest)
		s := view.Bytes(in.Buffers)
		if positions[i] < 0 {
			count = countCharacters(s)
		}
		if lengths != nil {
			length = lengths[i]
		}
		from, to := substringRange(int64(count), positions[i], length)
		start := skip(s, from)
		results[i] = vector.ViewOf(s[start:start+skip(s[start:], to-from)], int(view.Buffer), int(view.Offset)+start)
	}
	return nil
}

func defineCut(name string, cut func(count, n int64) (from, to int64)) {
	registry.Define(name, fn(varchar, varchar, bigint).Runs(kernel.Strings(func(r *row, dst []byte) []byte {
		s := r.Bytes(0)
		from, to := cut(int64(countCharacters(s)), r.Int(1))
		return append(dst, characters(s, from, to)...)
	})))
}

func overlay(r *row, dst []byte) []byte {
	s, before, replaced := r.Bytes(0), max(min(r.Int(2), farthest), -farthest)-1, int64(countCharacters(r.Bytes(1)))
	if r.Has(3) && r.Int(3) >= 0 {
		replaced = min(r.Int(3), farthest)
	}
	dst = append(append(dst, s[:skip(s, max(before, 0))]...), r.Bytes(1)...)
	return append(dst, s[skip(s, max(before+replaced, 0)):]...)
}

// clusters splits text into what readers take for characters.
func clusters(s []byte) [][]byte {
	var all [][]byte
	for next := graphemes.FromBytes(s); next.Next(); {
		all = append(all, next.Value())
	}
	return all
}

func cutClusters(cut func(r *row, count int64) (from, to int64)) kernel.Prepare {
	return kernel.Strings(func(r *row, dst []byte) []byte {
		all := clusters(r.Bytes(0))
		from, to := cut(r, int64(len(all)))
		for i := from; i < min(to, int64(len(all))); i++ {
			dst = append(dst, all[i]...)
		}
		return dst
	})
}

func reverse(dst, s []byte) []byte {
	if countCharacters(s) == len(s) {
		dst = append(dst, s...)
		slices.Reverse(dst)
		return dst
	}
	for _, cluster := range slices.Backward(clusters(s)) {
		dst = append(dst, cluster...)
	}
	return dst
}
