package cast

import (
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf8"

	"flightd/internal/function/calendar"
	"flightd/internal/function/kernel"
	"flightd/internal/vector"
)

const uuidBytes = 16

func (r route) toText() conversion {
	var text []byte
	zone := r.env.Location()
	if r.from.IsInteger() && fitsInt64(r.from) {
		var widened kernel.Widened
		return conversion{run: func(args []*vector.Vector, out *vector.Vector) error {
			for row, n := range widened.Int64s(args[0]) {
				text = strconv.AppendInt(text[:0], n, 10)
				out.SetBytes(row, text)
			}
			return nil
		}}
	}
	return r.each(false, func(in, out *vector.Vector, row int) bool {
		text = in.Value(row).AppendText(text[:0], zone)
		out.SetBytes(row, text)
		return true
	})
}

func (r route) fromText() (conversion, bool) {
	parse := r.parser()
	return r.each(true, func(in, out *vector.Vector, row int) bool {
		return parse(kernel.String(in.Bytes(row)), out, row)
	}), parse != nil
}

// TextParser returns the cast from text to a type, for one value at a time: it
// fills a row of a flat vector, and reports whether it could. It serves one
// lane, and is nil for a nested type.
func TextParser(to *vector.Type, env *kernel.Env) func(text string, out *vector.Vector, row int) bool {
	return route{from: vector.Text, to: to, env: env}.parser()
}

// parser reads text into a row of out, and reports whether it could.
type parser func(text string, out *vector.Vector, row int) bool

// storing makes a parser for a type that is held as a T.
func storing[T any](parse func(string) (T, bool)) parser {
	return func(text string, out *vector.Vector, row int) (ok bool) {
		vector.Values[T](out)[row], ok = parse(text)
		return ok
	}
}

func storingBytes(parse func(dst []byte, text string) ([]byte, bool)) parser {
	var parsed []byte
	return func(text string, out *vector.Vector, row int) (ok bool) {
		parsed, ok = parse(parsed[:0], text)
		out.SetBytes(row, parsed)
		return ok
	}
}

func (r route) parser() parser {
	switch to := r.to; to.Kind {
	case vector.KindBool:
		return storing(parseBool)
	case vector.KindFloat32:
		return storing(func(text string) (float32, bool) {
			x, ok := parseFloat(text, 32)
			return float32(x), ok
		})
	case vector.KindFloat64:
		return storing(func(text string) (float64, bool) { return parseFloat(text, 64) })
	case vector.KindText:
		return storingBytes(func(dst []byte, text string) ([]byte, bool) { return append(dst, text...), true })
	case vector.KindBlob:
		return storingBytes(parseBlob)
	case vector.KindUUID:
		return storingBytes(parseUUID)
	case vector.KindDate:
		return storing(func(text string) (int32, bool) {
			moment, ok := calendar.ParseMoment(text)
			return int32(moment.Days + moment.Infinite*vector.InfiniteDate), ok
		})
	case vector.KindTime:
		return storing(func(text string) (int64, bool) { return calendar.ParseTime(text, to.Unit) })
	case vector.KindTimestamp:
		clock := calendar.ClockOf(to, r.env.Location())
		return storing(func(text string) (int64, bool) {
			moment, ok := calendar.ParseMoment(text)
			count, fits := moment.Timestamp(to, clock)
			return count, ok && fits
		})
	case vector.KindInterval:
		return storing(calendar.ParseInterval)
	}
	if !r.to.IsNumber() {
		return nil
	}
	bounds := kernel.BoundsOf(r.to)
	return func(text string, out *vector.Vector, row int) bool {
		n, ok := parseExact(text, out.Type)
		kernel.SetUnscaled(out, row, n)
		return ok && bounds.Contain(n)
	}
}

// parseBlob reads ASCII, with \xHH for any byte.
func parseBlob(blob []byte, text string) ([]byte, bool) {
	for i := 0; i < len(text); i++ {
		b := text[i]
		if b >= utf8.RuneSelf || b == '\\' && (i+3 >= len(text) || text[i+1] != 'x') {
			return blob, false
		}
		if b == '\\' {
			n, err := strconv.ParseUint(text[i+2:i+4], 16, 8)
			if err != nil {
				return blob, false
			}
			b, i = byte(n), i+3
		}
		blob = append(blob, b)
	}
	return blob, true
}

func parseUUID(id []byte, text string) ([]byte, bool) {
	if strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") {
		text = text[1 : len(text)-1]
	}
	id, err := hex.AppendDecode(id, []byte(strings.ReplaceAll(text, "-", "")))
	return id, err == nil && len(id) == uuidBytes
}
