package cast

import (
	"math"
	"strconv"
	"strings"

	"flightd/internal/function/jsontext"
	"flightd/internal/function/kernel"
	"flightd/internal/vector"
)

func (r route) toJSON() conversion {
	var text []byte
	return r.each(r.from.Kind == vector.KindText, func(in, out *vector.Vector, row int) bool {
		if r.from.Kind != vector.KindText {
			text = jsontext.Append(text[:0], in.Value(row), r.env.Location())
			out.SetBytes(row, text)
			return true
		}
		out.SetBytes(row, in.Bytes(row))
		_, err := jsontext.Parse(kernel.String(in.Bytes(row)))
		return err == nil
	})
}

func (r route) fromJSON() (conversion, bool) {
	if r.to.IsNested() {
		r.inDocument = true
		return r.unpacking(vector.JSON, splitJSON)
	}
	parse := r.parser()
	return r.each(true, func(in, out *vector.Vector, row int) bool {
		document, err := jsontext.Parse(kernel.String(in.Bytes(row)))
		switch {
		case err != nil:
			return false
		case document == jsontext.Null:
			out.SetNull(row)
			return true
		case r.to.IsInteger() && !document.IsString() && strings.Contains(string(document), "."):
			x, ok := parseFloat(string(document), 64)
			return ok && parse(strconv.FormatFloat(math.RoundToEven(x), 'f', 0, 64), out, row)
		case r.to.IsNumber() && (document == "true" || document == "false"):
			return parse("01"[kernel.Bit(document == "true"):][:1], out, row)
		}
		return parse(document.Text(), out, row)
	}), parse != nil
}

func splitJSON(text string, to *vector.Type) (items []item, ok bool) {
	document, err := jsontext.Parse(text)
	if document == jsontext.Null {
		return nil, true
	}
	items = []item{}
	for key, value := range document.Items() {
		items = append(items, item{key.Text(), string(value), value == jsontext.Null && !to.Element().IsJSON})
	}
	if wantsArray := to.Kind == vector.KindList || isTuple(to); wantsArray && document.IsArray() || !wantsArray && document.IsObject() {
		return items, true
	}
	// Any other document has none of a struct's fields.
	return []item{}, err == nil && to.Kind == vector.KindStruct
}
