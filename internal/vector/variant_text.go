package vector

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// notation is a way to spell arrays and objects.
type notation struct {
	comma, colon string
	key          func(text []byte, key string) []byte
	scalar       func(x Value, text []byte, zone *time.Location) []byte
}

// AppendJSON appends v as JSON. What JSON has no type for becomes a string.
func (v VariantValue) AppendJSON(text []byte, zone *time.Location) []byte {
	json := notation{",", ":", AppendJSONString, Value.appendJSON}
	text, _ = json.append(text, v, zone)
	return text
}

// appendText spells v as a cast to VARCHAR does.
func (v VariantValue) appendText(text []byte, zone *time.Location) []byte {
	if !v.IsArray() && !v.IsObject() {
		return v.Open().AppendText(text, zone)
	}
	sql := notation{", ", ": ", appendQuoted, Value.appendItem}
	text, _ = sql.append(text, v, zone)
	return text
}

// append spells the value that v begins with, and returns the rest of v.
func (n *notation) append(text []byte, v VariantValue, zone *time.Location) ([]byte, VariantValue) {
	brackets := "[]"
	if v.IsObject() {
		brackets = "{}"
	} else if !v.IsArray() {
		return n.scalar(v[:v.token()].Open(), text, zone), v[v.token():]
	}
	text = append(text, brackets[0])
	rest := v[1:]
	for separator := ""; rest[0] != tagEnd; separator = n.comma {
		if text = append(text, separator...); v.IsObject() {
			key := rest[:rest.token()]
			text, rest = append(n.key(text, key.text()), n.colon...), rest[len(key):]
		}
		text, rest = n.append(text, rest, zone)
	}
	return append(text, brackets[1]), rest[1:]
}

func (x Value) appendJSON(text []byte, zone *time.Location) []byte {
	switch t := x.Type; {
	case x.Null:
		return append(text, "null"...)
	case t.Kind == KindText:
		return AppendJSONString(text, x.Bytes)
	case t.IsFloat():
		return AppendJSONFloat(text, x.Float)
	case t.Kind == KindDecimal:
		return appendDecimal(text, x.Unscaled(), &Type{Precision: t.Scale + 1, Scale: t.Scale}) // with a digit before the point
	case t.IsNumber() || t.Kind == KindBool:
		return x.AppendText(text, zone)
	}
	return AppendJSONString(text, string(x.AppendText(nil, zone)))
}

// AppendJSONString appends text as a JSON string.
func AppendJSONString(dst []byte, text string) []byte {
	const special, letters = "\"\\\b\f\n\r\t", `"\bfnrt`
	dst = append(dst, '"')
	for i := range len(text) {
		if b := text[i]; b >= ' ' && b != '"' && b != '\\' {
			dst = append(dst, b)
		} else if at := strings.IndexByte(special, b); at >= 0 {
			dst = append(dst, '\\', letters[at])
		} else {
			dst = fmt.Appendf(dst, `\u%04X`, b)
		}
	}
	return append(dst, '"')
}

// AppendJSONFloat appends a number as DuckDB's JSON has it, NaN and Infinity too.
func AppendJSONFloat(dst []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size >= 1e21 || size != 0 && size < 1e-6:
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', -1, 64), "e")
		power, _ := strconv.Atoi(exponent)
		return fmt.Appendf(dst, "%se%d", mantissa, power)
	case f == math.Trunc(f):
		return append(strconv.AppendFloat(dst, f, 'f', -1, 64), ".0"...)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, 64)
}
