package text

import (
	"bytes"
	"crypto/md5"  // users ask for it by name
	"crypto/sha1" // users ask for it by name
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/big"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"flightd/internal/function/cast"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

func init() {
	defineEncoder("md5", func(dst, s []byte) []byte { sum := md5.Sum(s); return hex.AppendEncode(dst, sum[:]) })
	defineEncoder("sha1", func(dst, s []byte) []byte { sum := sha1.Sum(s); return hex.AppendEncode(dst, sum[:]) })
	defineEncoder("sha256", func(dst, s []byte) []byte { sum := sha256.Sum256(s); return hex.AppendEncode(dst, sum[:]) })
	defineEncoder("base64 to_base64", base64.StdEncoding.AppendEncode)
	defineEncoder("url_encode", func(dst, s []byte) []byte {
		return append(dst, strings.ReplaceAll(url.QueryEscape(kernel.String(s)), "+", "%20")...)
	})
	defineDigits("hex to_hex", 4)
	defineDigits("bin to_binary", 1)
	registry.Define("to_base", fn(varchar, bigint, bigint, bigint).MayFail().Runs(kernel.Strings(toBase)).Optional(1)...)

	defineDecoder("from_base64", blob, varchar, base64.StdEncoding.AppendDecode)
	defineDecoder("unhex from_hex", blob, varchar, func(dst, s []byte) ([]byte, error) { return readDigits(dst, s, 4) })
	defineDecoder("unbin from_binary", blob, varchar, func(dst, s []byte) ([]byte, error) { return readDigits(dst, s, 1) })
	defineDecoder("url_decode", varchar, varchar, func(dst, s []byte) ([]byte, error) { return urlDecode(dst, s), nil })
	defineDecoder("decode", varchar, blob, func(dst, s []byte) ([]byte, error) { return append(dst, s...), nil })
	registry.Define("decode", fn(varchar, blob, varchar).MayFail().Runs(kernel.Strings(decodeLeniently)))
	registry.Define("encode", fn(blob, varchar).Runs(kernel.Strings(func(r *row, dst []byte) []byte { return append(dst, r.Bytes(0)...) })))

	registry.Define("hash", fn(vector.Uint64, registry.Any, registry.Any).Repeating().RunsRaw(kernel.With(hash)))
}

func defineEncoder(names string, encode func(dst, s []byte) []byte) {
	prepare := kernel.Strings(func(r *row, dst []byte) []byte { return encode(dst, r.Bytes(0)) })
	registry.Define(names, fn(varchar, varchar).Runs(prepare), fn(varchar, blob).Runs(prepare))
}

func defineDecoder(names string, to, from *vector.Type, decode func(dst, s []byte) ([]byte, error)) {
	registry.Define(names, fn(to, from).MayFail().Runs(kernel.Strings(func(r *row, dst []byte) []byte {
		dst, err := decode(dst, r.Bytes(0))
		if err != nil {
			r.Failf("%s cannot decode %s", r.Call.Name, kernel.Show(r.Value(0)))
		} else if to == varchar && !utf8.Valid(dst) {
			r.Failf("%s of %s is not valid UTF-8", r.Call.Name, kernel.Show(r.Value(0)))
		}
		return dst
	})))
}

// defineDigits spells bytes, and integers in two's complement, with so many bits to a digit.
func defineDigits(names string, bits int) {
	ofBytes := kernel.Strings(func(r *row, dst []byte) []byte {
		s := r.Bytes(0)
		if !r.Fits(int64(len(s)), 8/bits) {
			return dst
		}
		for _, b := range s {
			for shift := 8 - bits; shift >= 0; shift -= bits {
				dst = append(dst, "0123456789ABCDEF"[b>>shift&(1<<bits-1)])
			}
		}
		return dst
	})
	registry.Define(names, fn(varchar, varchar).Runs(ofBytes), fn(varchar, blob).Runs(ofBytes))
	for _, t := range []*vector.Type{bigint, vector.Uint64, cast.HugeInt} {
		registry.Define(names, fn(varchar, t).Runs(kernel.Strings(func(r *row, dst []byte) []byte {
			n := r.Value(0).Unscaled().Big()
			if n.Sign() < 0 {
				n.Add(n, new(big.Int).Lsh(big.NewInt(1), uint(8*t.Width())))
			}
			return append(dst, strings.ToUpper(n.Text(1<<bits))...)
		})))
	}
}

// decodeLeniently replaces each byte that is not UTF-8 by a question mark, or drops it.
func decodeLeniently(r *row, dst []byte) []byte {
	replacement, lenient := map[string]string{"replace": "?", "ignore": ""}[strings.ToLower(r.Text(1))]
	for s := r.Bytes(0); len(s) > 0; {
		c, size := utf8.DecodeRune(s)
		switch {
		case c != utf8.RuneError || size > 1:
			dst = append(dst, s[:size]...)
		case lenient:
			dst = append(dst, replacement...)
		default:
			r.Failf("decode of %s is not valid UTF-8; 'replace' and 'ignore' would allow that", kernel.Show(r.Value(0)))
		}
		s = s[size:]
	}
	return dst
}

// readDigits pads the first byte's digits on the left.
func readDigits(dst, s []byte, bits int) ([]byte, error) {
	for perByte := 8 / bits; len(s) > 0; {
		size := (len(s)-1)%perByte + 1
		n, err := strconv.ParseUint(kernel.String(s[:size]), 1<<bits, 8)
		if err != nil {
			return dst, err
		}
		dst, s = append(dst, byte(n)), s[size:]
	}
	return dst, nil
}

// urlDecode leaves a % that no two digits follow as it is.
func urlDecode(dst, s []byte) []byte {
	for i := 0; i < len(s); i++ {
		if s[i] == '%' && i+2 < len(s) {
			if decoded, err := hex.AppendDecode(dst, s[i+1:i+3]); err == nil {
				dst, i = decoded, i+2
				continue
			}
		}
		dst = append(dst, s[i])
	}
	return dst
}

func toBase(r *row, dst []byte) []byte {
	n, base, width := r.Int(0), r.Int(1), int64(0)
	if r.Has(2) {
		width = r.Int(2)
	}
	if n < 0 || base < 2 || base > 36 || width < 0 || width > 64 {
		r.Failf("to_base(%d, %d) needs a number from 0 on, a base from 2 to 36, and a length of at most 64", n, base)
		return dst
	}
	return fmt.Appendf(dst, "%0*s", width, bytes.ToUpper(strconv.AppendInt(nil, n, int(base))))
}

func hash(key *[]byte) kernel.Prepare {
	return kernel.Scalars(func(r *row) uint64 {
		*key = (*key)[:0]
		for _, arg := range r.Args {
			*key = vector.AppendKey(*key, arg, r.Index)
		}
		return xxh3.Hash(*key)
	})
}
