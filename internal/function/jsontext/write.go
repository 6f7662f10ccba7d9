package jsontext

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"time"

	"flightd/internal/vector"
)

// AppendString appends text as a JSON string.
func AppendString(dst []byte, text string) []byte { return vector.AppendJSONString(dst, text) }

// AppendCompact appends v without spaces, with one spelling for each string and number.
func (v Value) AppendCompact(dst []byte) []byte {
	for v != "" {
		token := string(v[:v.token()])
		switch first := token[0]; {
		case isSpace(first):
		case first == '}' || first == ']':
			dst = Close(dst, first)
		case first == '"' && strings.Contains(token, `\`):
			dst = AppendString(dst, Value(token).Text())
		case (first == '-' || first-'0' <= 9) && strings.ContainsAny(token, ".eE"):
			if f, err := strconv.ParseFloat(token, 64); err == nil {
				dst = vector.AppendJSONFloat(dst, f)
				break
			}
			fallthrough
		default:
			dst = append(dst, token...)
		}
		v = v[len(token):]
	}
	return dst
}

// Close ends an array or object whose items were each followed by a comma.
func Close(dst []byte, closer byte) []byte { return append(bytes.TrimSuffix(dst, []byte(",")), closer) }

// mostExactDigits is the precision up to which a decimal is written as a double.
const mostExactDigits = 15

// Append appends a value of any type as JSON.
func Append(dst []byte, x vector.Value, zone *time.Location) []byte {
	switch t := x.Type; {
	case x.Null:
		return append(dst, Null...)
	case t.IsJSON:
		if document, err := Parse(x.Bytes); err == nil {
			return document.AppendCompact(dst)
		}
		return AppendString(dst, x.Bytes)
	case t.Kind == vector.KindText:
		return AppendString(dst, x.Bytes)
	case t.Kind == vector.KindVariant:
		return vector.VariantValue(x.Bytes).AppendJSON(dst, zone)
	case t.IsFloat():
		return vector.AppendJSONFloat(dst, x.Float)
	case t.Kind == vector.KindDecimal && t.Precision <= mostExactDigits:
		return vector.AppendJSONFloat(dst, float64(x.Int)/math.Pow10(t.Scale))
	case t.IsNumber() || t.Kind == vector.KindBool:
		return x.AppendText(dst, zone)
	case t.IsNested():
		return appendNested(dst, x, zone)
	}
	return AppendString(dst, string(x.AppendText(nil, zone)))
}

func appendNested(dst []byte, x vector.Value, zone *time.Location) []byte {
	kind, brackets := x.Type.Kind, "{}"
	if kind == vector.KindList || len(x.Type.Fields) > 0 && x.Type.Fields[0].Name == "" {
		kind, brackets = vector.KindList, "[]"
	}
	dst = append(dst, brackets[0])
	for i, item := range x.Items {
		if kind == vector.KindMap && i%2 == 0 {
			dst = append(AppendString(dst, string(item.AppendText(nil, zone))), ':')
			continue
		}
		if kind == vector.KindStruct {
			dst = append(AppendString(dst, x.Type.Fields[i].Name), ':')
		}
		dst = append(Append(dst, item, zone), ',')
	}
	return Close(dst, brackets[1])
}
