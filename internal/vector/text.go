package vector

import (
	"bytes"
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// String returns the value as a cast to VARCHAR does in UTC, or NULL.
func (x Value) String() string { return string(x.AppendText(nil, time.UTC)) }

// AppendText appends the value as a cast to VARCHAR spells it, or NULL.
func (x Value) AppendText(text []byte, zone *time.Location) []byte {
	if x.Null {
		return append(text, "NULL"...)
	}
	switch t := x.Type; t.Kind {
	case KindBool:
		return strconv.AppendBool(text, x.Int != 0)
	case KindFloat32, KindFloat64:
		return appendFloat(text, x.Float, 8*t.Width())
	case KindDecimal:
		return appendDecimal(text, x.Unscaled(), t)
	case KindText:
		return append(text, x.Bytes...)
	case KindBlob:
		return appendBlob(text, x.Bytes)
	case KindUUID:
		return AppendUUID(text, []byte(x.Bytes))
	case KindDate:
		return appendDate(text, x.Int)
	case KindTime:
		return appendClock(text, uint64(x.Int), t.Unit)
	case KindTimestamp:
		return appendTimestamp(text, x.Int, t, zone)
	case KindInterval:
		return appendInterval(text, x.Interval)
	case KindVariant:
		return VariantValue(x.Bytes).appendText(text, zone)
	case KindList, KindStruct, KindMap:
		return x.appendNested(text, zone)
	}
	return x.Unscaled().AppendDigits(text)
}

func appendFloat(text []byte, f float64, bits int) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(text, "nan"...)
	case math.IsInf(f, 1):
		return append(text, "inf"...)
	case math.IsInf(f, -1):
		return append(text, "-inf"...)
	case size >= 1e16 || size != 0 && float32(size) < 1e-4:
		return strconv.AppendFloat(text, f, 'e', -1, bits)
	case f == math.Trunc(f):
		return append(strconv.AppendFloat(text, f, 'f', -1, bits), ".0"...)
	}
	return strconv.AppendFloat(text, f, 'f', -1, bits)
}

func appendDecimal(text []byte, unscaled Int128, t *Type) []byte {
	if unscaled.Hi < 0 {
		text = append(text, '-')
	}
	start := len(text)
	text = unscaled.Abs().AppendDigits(text)
	if t.Scale == 0 {
		return text
	}
	for len(text)-start < min(t.Scale+1, t.Precision) {
		text = slices.Insert(text, start, '0')
	}
	return slices.Insert(text, len(text)-t.Scale, '.')
}

func appendBlob(text []byte, blob string) []byte {
	const digits = "0123456789ABCDEF"
	for _, b := range []byte(blob) {
		if b < ' ' || b > '~' || b == '\\' || b == '\'' || b == '"' {
			text = append(text, '\\', 'x', digits[b>>4], digits[b&15])
		} else {
			text = append(text, b)
		}
	}
	return text
}

// AppendUUID appends the text of a UUID's 16 bytes.
func AppendUUID(text, id []byte) []byte {
	for _, size := range [...]int{4, 2, 2, 2} {
		text, id = append(hex.AppendEncode(text, id[:size]), '-'), id[size:]
	}
	return hex.AppendEncode(text, id)
}

func (x Value) appendNested(text []byte, zone *time.Location) []byte {
	brackets, unnamed := "{}", x.Type.Kind == KindStruct && len(x.Items) > 0 && x.Type.Fields[0].Name == ""
	if x.Type.Kind == KindList {
		brackets = "[]"
	} else if unnamed {
		brackets = "()"
	}
	text = append(text, brackets[0])
	for i, item := range x.Items {
		if x.Type.Kind == KindMap && i%2 == 1 {
			text = append(text, '=')
		} else if i > 0 {
			text = append(text, ", "...)
		}
		if x.Type.Kind == KindStruct && !unnamed {
			text = append(appendQuoted(text, x.Type.Fields[i].Name), ": "...)
		}
		text = item.appendItem(text, zone)
	}
	return append(text, brackets[1])
}

// appendItem is AppendText for a part of a nested value.
func (x Value) appendItem(text []byte, zone *time.Location) []byte {
	start := len(text)
	text = x.AppendText(text, zone)
	if !x.Null && !x.Type.HasParts() && !x.Type.IsJSON && needsQuotes(text[start:]) {
		return appendQuoted(text[:start], string(text[start:]))
	}
	return text
}

// needsQuotes reports whether an item of a nested value could be misread bare.
func needsQuotes(item []byte) bool {
	return len(item) == 0 || len(bytes.Trim(item, " \t\n\v\f\r")) < len(item) ||
		bytes.ContainsAny(item, `"'(),:=[]{}`) || bytes.EqualFold(item, []byte("null"))
}

var itemEscaper = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

func appendQuoted(text []byte, s string) []byte {
	return append(append(append(text, '\''), itemEscaper.Replace(s)...), '\'')
}
