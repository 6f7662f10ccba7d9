package wire

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"flightd/internal/fault"
)

// renamedValues gives today's names of enum values that Substrait renamed.
var renamedValues = map[string]string{
	"JOIN_TYPE_SEMI":   "JOIN_TYPE_LEFT_SEMI",
	"JOIN_TYPE_ANTI":   "JOIN_TYPE_LEFT_ANTI",
	"JOIN_TYPE_SINGLE": "JOIN_TYPE_LEFT_SINGLE",
}

// standardBase64 admits what protobuf's JSON does: either alphabet, padded or not.
var standardBase64 = strings.NewReplacer("-", "+", "_", "/", "=", "")

// appendScalar encodes a JSON value as a field's kind.
func appendScalar(out []byte, field protoreflect.FieldDescriptor, token json.Token) ([]byte, error) {
	text, quoted := token.(string)
	if number, ok := token.(json.Number); ok {
		text = string(number)
	}
	valid := false
	switch kind := field.Kind(); {
	case kind == protoreflect.BoolKind:
		var truth bool
		truth, valid = token.(bool)
		out = protowire.AppendVarint(out, protowire.EncodeBool(truth))
	case kind == protoreflect.StringKind:
		out, valid = protowire.AppendString(out, text), quoted
	case kind == protoreflect.BytesKind:
		decoded, err := base64.RawStdEncoding.DecodeString(standardBase64.Replace(text))
		out, valid = protowire.AppendBytes(out, decoded), quoted && err == nil
	case kind == protoreflect.EnumKind && quoted:
		if renamed, ok := renamedValues[text]; ok {
			text = renamed
		}
		value := field.Enum().Values().ByName(protoreflect.Name(text))
		if value == nil {
			return nil, fault.Unsupportedf("value %q of %s", text, field.Enum().FullName())
		}
		out, valid = protowire.AppendVarint(out, uint64(value.Number())), true
	default:
		out, valid = appendNumber(out, kind, text)
	}
	if !valid {
		return nil, fmt.Errorf("%s must be a valid %s, not %.40q", field.FullName(), field.Kind(), fmt.Sprint(token))
	}
	return out, nil
}

func appendNumber(out []byte, kind protoreflect.Kind, text string) ([]byte, bool) {
	bits := 32
	if kind == protoreflect.DoubleKind || kind == protoreflect.Int64Kind || kind == protoreflect.Uint64Kind {
		bits = 64
	}
	switch kind {
	case protoreflect.FloatKind:
		f, err := strconv.ParseFloat(text, bits)
		return protowire.AppendFixed32(out, math.Float32bits(float32(f))), err == nil
	case protoreflect.DoubleKind:
		f, err := strconv.ParseFloat(text, bits)
		return protowire.AppendFixed64(out, math.Float64bits(f)), err == nil
	case protoreflect.Uint32Kind, protoreflect.Uint64Kind:
		n, err := strconv.ParseUint(plainDigits(text), 10, bits)
		return protowire.AppendVarint(out, n), err == nil
	}
	n, err := strconv.ParseInt(plainDigits(text), 10, bits)
	return protowire.AppendVarint(out, uint64(n)), err == nil
}

// plainDigits respells an integer such as 5.0 or 1e3, if a double holds it exactly.
func plainDigits(text string) string {
	if !strings.ContainsAny(text, ".eE") {
		return text
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(f) < 1<<53 {
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	return text
}
