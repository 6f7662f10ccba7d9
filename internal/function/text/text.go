// Package text holds the functions on text and blobs. Positions count
// characters, from 1.
package text

import (
	"bytes"
	"encoding/binary"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

// Short names for the definitions of this package.
var (
	fn      = registry.Fn
	varchar = vector.Text
	blob    = vector.Blob
	bigint  = vector.Int64
)

type row = kernel.Row

func init() {
	registry.Define("length len char_length character_length", fn(bigint, varchar).Runs(kernel.Stateless(length)))
	bytesLong := kernel.Scalars(func(r *row) int64 { return int64(len(r.Bytes(0))) })
	registry.Define("strlen octet_length", fn(bigint, varchar).Runs(bytesLong), fn(bigint, blob).Runs(bytesLong))
	registry.Define("bit_length", fn(bigint, varchar).Runs(kernel.Scalars(func(r *row) int64 { return 8 * int64(len(r.Bytes(0))) })))

	defineMapping("lower lcase", AppendLower)
	defineMapping("upper ucase", func(dst, s []byte) []byte { return appendCased(dst, s, 'a', toUpper) })
	defineMapping("nfc_normalize", func(dst, s []byte) []byte { return norm.NFC.Append(dst, s...) })
	defineMapping("strip_accents", stripAccents)

	registry.Define("ascii", fn(vector.Int32, varchar).Runs(firstCharacter(0)))
	registry.Define("unicode ord", fn(vector.Int32, varchar).Runs(firstCharacter(-1)))
	registry.Define("chr", fn(varchar, bigint).MayFail().Runs(kernel.Strings(func(r *row, dst []byte) []byte {
		if code := r.Int(0); code != int64(rune(code)) || !utf8.ValidRune(rune(code)) {
			r.Failf("chr(%d): there is no such character", code)
		}
		return utf8.AppendRune(dst, rune(r.Int(0)))
	})))
	registry.Define("strpos instr position", fn(bigint, varchar, varchar).Runs(kernel.Scalars(func(r *row) int64 {
		at := bytes.Index(r.Bytes(0), r.Bytes(1))
		if at < 0 {
			return 0
		}
		return int64(utf8.RuneCount(r.Bytes(0)[:at])) + 1
	})))
}

func defineMapping(names string, appendMapped func(dst, s []byte) []byte) {
	registry.Define(names, fn(varchar, varchar).Runs(kernel.Strings(func(r *row, dst []byte) []byte { return appendMapped(dst, r.Bytes(0)) })))
}

func length(args []*vector.Vector, out *vector.Vector) error {
	views, lengths := vector.Values[vector.View](args[0]), vector.Values[int64](out)
	for i := range views {
		lengths[i] = int64(countCharacters(views[i].Bytes(args[0].Buffers)))
	}
	return nil
}

func firstCharacter(ofEmpty int32) kernel.Prepare {
	return kernel.Scalars(func(r *row) int32 {
		if first, size := utf8.DecodeRune(r.Bytes(0)); size > 0 {
			return first
		}
		return ofEmpty
	})
}

// AppendLower appends s in lower case.
func AppendLower(dst, s []byte) []byte { return appendCased(dst, s, 'A', unicode.ToLower) }

func toUpper(r rune) rune {
	if r == 'ß' {
		return 'ẞ'
	}
	return unicode.ToUpper(r)
}

// appendCased flips the case of the ASCII letters from first on, and converts other characters.
func appendCased(dst, s []byte, first byte, convert func(rune) rune) []byte {
	const ones = highBits >> 7
	// Adding these sets the high bit of a byte from the first letter on, and past the last.
	fromFirst, pastLast := uint64(0x80-first)*ones, uint64(0x80-first-26)*ones
	for ; len(s) >= 8 && binary.LittleEndian.Uint64(s)&highBits == 0; s = s[8:] {
		word := binary.LittleEndian.Uint64(s)
		dst = binary.LittleEndian.AppendUint64(dst, word^((word+fromFirst)&^(word+pastLast)&highBits)>>2)
	}
	start := len(dst)
	dst = append(dst, s...)
	for i, b := range dst[start:] {
		if b >= utf8.RuneSelf {
			dst = dst[:start+i]
			for _, r := range kernel.String(s[i:]) {
				dst = utf8.AppendRune(dst, convert(r))
			}
			return dst
		}
		dst[start+i] = b ^ byte(kernel.Bit(b-first < 26))<<5
	}
	return dst
}

func stripAccents(dst, s []byte) []byte {
	bare := bytes.Map(func(r rune) rune {
		if unicode.IsMark(r) {
			return -1
		}
		return r
	}, norm.NFD.Bytes(s))
	return norm.NFC.Append(dst, bare...)
}
