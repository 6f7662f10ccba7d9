package cast

import (
	"slices"
	"strings"

	"flightd/internal/function/kernel"
	"flightd/internal/vector"
)

// item is an element, entry or field of a nested value, still as text.
type item struct {
	key, value string
	null       bool
}

// splitter reads the top level of a nested value. It returns nil items for NULL.
type splitter func(text string, to *vector.Type) (items []item, ok bool)

// unpacking reads text one level at a time: it builds a value of the target's
// shape whose parts are text, and leaves those to the cast between nested types.
func (r route) unpacking(part *vector.Type, split splitter) (conversion, bool) {
	shape := &vector.Type{Kind: r.to.Kind, Fields: slices.Clone(r.to.Fields)}
	for i := range shape.Fields {
		if shape.Fields[i].Type = part; shape.Kind == vector.KindMap && i == 0 {
			shape.Fields[i].Type = vector.Text
		}
	}
	inner, ok := find(r.between(shape, r.to))
	caller := inner.caller(r.to)
	var unpacked vector.Vector
	return conversion{fallible: true, run: func(args []*vector.Vector, out *vector.Vector) error {
		unpacked.Reset(shape, 0)
		for row := range out.Len {
			items, wellFormed := split(kernel.String(args[0].Bytes(row)), r.to)
			value, fits := r.assemble(shape, items)
			if value.Null = items == nil || !wellFormed || !fits; (!wellFormed || items != nil && !fits) && !r.try {
				return r.failure(args[0].Value(row))
			}
			unpacked.AppendValue(value)
		}
		result, err := caller.Call([]*vector.Vector{&unpacked}, out.Len)
		if err == nil {
			out.Alias(result)
		}
		return err
	}}, ok && len(shape.Fields) > 0
}

// assemble wants a JSON object to have exactly the struct's fields, unless it only tries.
func (r route) assemble(shape *vector.Type, items []item) (value vector.Value, ok bool) {
	if shape.Kind != vector.KindStruct {
		for _, item := range items {
			if shape.Kind == vector.KindMap {
				value.Items = append(value.Items, vector.TextValue(item.key))
			}
			value.Items = append(value.Items, vector.Value{Bytes: item.value, Null: item.null})
		}
		return value, true
	}
	value.Items = slices.Repeat([]vector.Value{{Null: true}}, len(shape.Fields))
	lenient := r.inDocument && r.try
	for i, item := range items {
		if item.key != "" {
			i = vector.FindField(shape.Fields, item.key)
		}
		if i >= 0 && i < len(shape.Fields) {
			value.Items[i] = vector.Value{Bytes: item.value, Null: item.null}
		} else if !lenient {
			return value, false
		}
	}
	return value, lenient || !r.inDocument || len(items) == len(shape.Fields)
}

// splitText reads [a, b], {k=v}, {'f': v} or (a, b).
func splitText(text string, to *vector.Type) (items []item, ok bool) {
	text = strings.TrimSpace(text)
	brackets, separator := "{}", byte(':')
	switch {
	case to.Kind == vector.KindList:
		brackets, separator = "[]", 0
	case to.Kind == vector.KindMap:
		separator = '='
	case strings.HasPrefix(text, "("):
		brackets, separator = "()", 0
	}
	if len(text) < 2 || text[0] != brackets[0] || text[len(text)-1] != brackets[1] {
		return nil, false
	}
	items = []item{}
	for rest := strings.TrimSpace(text[1 : len(text)-1]); rest != ""; {
		var key, value string
		if separator != 0 {
			before := len(rest)
			if key, rest, ok = cutItem(rest, separator); !ok || len(key) == before {
				return nil, false
			}
		}
		if value, rest, ok = cutItem(rest, ','); !ok {
			return nil, false
		}
		value = strings.TrimSpace(value)
		items = append(items, item{unquoted(strings.TrimSpace(key)), unquoted(value), strings.EqualFold(value, "null")})
	}
	return items, true
}

// cutItem splits at the first separator outside quotes and brackets, which must be balanced.
func cutItem(text string, separator byte) (before, after string, ok bool) {
	var quote byte
	depth := 0
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == '\\' && quote != 0:
			i++
		case b == quote:
			quote = 0
		case quote != 0:
		case b == '\'' || b == '"':
			quote = b
		case b == '[' || b == '{' || b == '(':
			depth++
		case b == ']' || b == '}' || b == ')':
			depth--
		case b == separator && depth == 0:
			return text[:i], text[i+1:], true
		}
	}
	return text, "", depth == 0 && quote == 0
}

func unquoted(text string) string {
	if len(text) < 2 || text[0] != text[len(text)-1] || text[0] != '\'' && text[0] != '"' {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 1; i < len(text)-1; i++ {
		if text[i] == '\\' {
			i++
		}
		plain = append(plain, text[i])
	}
	return string(plain)
}
