package cast

import (
	"slices"
	"strings"

	"flightd/internal/function/jsontext"
	"flightd/internal/function/kernel"
	"flightd/internal/vector"
)

// toVariant keeps a value's type. Only JSON is read, as the values that it spells.
func (r route) toVariant() (conversion, bool) {
	var w vector.VariantWriter
	from := r.from
	switch {
	case from.Kind == vector.KindInterval || from.Kind == vector.KindMap || isTuple(from):
		return conversion{}, false
	case slices.ContainsFunc(from.Fields, func(f vector.Field) bool { return f.Type.Kind != vector.KindVariant }):
		return r.partsToVariant()
	}
	return r.each(from.IsJSON, func(in, out *vector.Vector, row int) bool {
		if w.Bytes = w.Bytes[:0]; !from.IsJSON {
			w.Row(in, row)
		} else if document, err := jsontext.Parse(kernel.String(in.Bytes(row))); err == nil {
			w.Value(valueOfJSON(document))
		} else {
			return false
		}
		out.SetVariant(row, vector.VariantOf(w.Bytes))
		return true
	}), true
}

// partsToVariant goes by way of a list or struct of variants.
func (r route) partsToVariant() (conversion, bool) {
	shape := &vector.Type{Kind: r.from.Kind, Fields: slices.Clone(r.from.Fields)}
	for i := range shape.Fields {
		shape.Fields[i].Type = vector.Variant
	}
	parts, ok := r.between(r.from, shape).nested()
	whole, _ := r.between(shape, r.to).toVariant()
	first := parts.caller(shape)
	return conversion{fallible: parts.fallible, run: func(args []*vector.Vector, out *vector.Vector) error {
		converted, err := first.Call(args, out.Len)
		if err != nil {
			return err
		}
		return whole.run([]*vector.Vector{converted}, out)
	}}, ok
}

// valueOfJSON gives each item of an array or object a type of its own.
func valueOfJSON(document jsontext.Value) vector.Value {
	switch {
	case document == jsontext.Null:
		return vector.NullValue(vector.Null)
	case document == "true" || document == "false":
		return vector.BoolValue(document == "true")
	case document.IsString():
		return vector.TextValue(document.Text())
	case !document.IsArray() && !document.IsObject():
		return numberOfJSON(string(document))
	}
	x := vector.Value{Type: vector.VariantArray}
	if document.IsObject() {
		x.Type = vector.VariantObject
	}
	for key, item := range document.Items() {
		if document.IsObject() {
			x.Items = append(x.Items, vector.TextValue(key.Text()))
		}
		x.Items = append(x.Items, valueOfJSON(item))
	}
	return x
}

func numberOfJSON(text string) vector.Value {
	if strings.Trim(text, "-0123456789") == "" {
		if n, ok := parseExact(text, HugeInt); ok && n.Fits(vector.MaxPrecision) {
			return vector.DecimalValue(HugeInt, n)
		}
	}
	f, _ := parseFloat(text, 64)
	return vector.DoubleValue(f)
}

// fromVariant casts each value as its own type would be.
func (r route) fromVariant() (conversion, bool) {
	switch {
	case r.to.IsJSON:
		return r.toJSON(), true
	case r.to.IsNested():
		return r.unpacking(vector.Variant, splitVariant)
	}
	s := &sorter{route: r}
	return conversion{run: s.run, fallible: r.to.Kind != vector.KindText}, true
}

// splitVariant wants an object to have each of a struct's fields.
func splitVariant(text string, to *vector.Type) (items []item, ok bool) {
	v, items := vector.VariantValue(text), []item{}
	if to.Kind == vector.KindStruct && !isTuple(to) {
		for _, field := range to.Fields {
			value := v.Member(field.Name)
			if value == "" {
				return nil, false
			}
			items = append(items, item{field.Name, string(value), value.IsNull()})
		}
		return items, true
	}
	for key, value := range v.Items() {
		items = append(items, item{key, string(value), value.IsNull()})
	}
	return items, to.Kind == vector.KindMap && v.IsObject() || to.Kind != vector.KindMap && v.IsArray()
}

// sorter splits a batch of variants into one pile for each type.
type sorter struct {
	route
	piles     []*pile
	positions []int32
	joined    vector.Vector
}

type pile struct {
	values vector.Vector
	rows   []int32
	caller *kernel.Caller // nil if the type has no such cast
}

func (s *sorter) pileOf(t *vector.Type) *pile {
	for _, p := range s.piles {
		if p.values.Type == t {
			return p
		}
	}
	p := &pile{}
	p.values.Reset(t, 0)
	if c, ok := find(s.between(t, s.to)); ok {
		p.caller = c.caller(s.to)
	}
	s.piles = append(s.piles, p)
	return p
}

func (s *sorter) run(args []*vector.Vector, out *vector.Vector) error {
	for _, p := range s.piles {
		p.values.Reset(p.values.Type, 0)
		p.rows = p.rows[:0]
	}
	for row := range out.Len {
		x := s.open(vector.VariantOf(args[0].Bytes(row)))
		p := s.pileOf(x.Type)
		if p.caller == nil && !s.try {
			return s.failure(args[0].Value(row))
		}
		p.values.AppendValue(x)
		p.rows = append(p.rows, int32(row))
	}
	return s.join(out)
}

// open spells an array or object that is to become text.
func (s *sorter) open(v vector.VariantValue) vector.Value {
	if s.to.Kind == vector.KindText && (v.IsArray() || v.IsObject()) {
		return vector.TextValue(string(vector.Value{Type: vector.Variant, Bytes: string(v)}.AppendText(nil, s.env.Location())))
	}
	return v.Open()
}

// join converts the piles, and puts their rows back in order.
func (s *sorter) join(out *vector.Vector) error {
	s.joined.Reset(s.to, 0)
	s.positions = vector.Resized(s.positions, out.Len)
	for _, p := range s.piles {
		for i, row := range p.rows {
			s.positions[row] = int32(s.joined.Len + i)
		}
		if p.caller == nil || len(p.rows) == 0 {
			s.joined.AppendNulls(len(p.rows))
			continue
		}
		converted, err := p.caller.Call([]*vector.Vector{&p.values}, len(p.rows))
		if err != nil {
			return err
		}
		if len(p.rows) == out.Len {
			out.Alias(converted)
			return nil
		}
		s.joined.Append(converted, vector.Rows(len(p.rows)))
	}
	out.Take(&s.joined, s.positions)
	return nil
}
