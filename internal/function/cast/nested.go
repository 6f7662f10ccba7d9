package cast

import (
	"slices"

	"flightd/internal/function/kernel"
	"flightd/internal/vector"
)

func (r route) nested() (conversion, bool) {
	switch {
	case r.from.Kind == vector.KindStruct && r.to.Kind == vector.KindMap && !isTuple(r.from):
		return r.structToMap()
	case r.from.Kind != r.to.Kind:
		return conversion{}, false
	case r.to.Kind == vector.KindStruct:
		return r.structs()
	}
	return r.spans()
}

// spans converts the elements of lists, or the keys and values of maps.
func (r route) spans() (c conversion, ok bool) {
	parts := make([]*kernel.Caller, len(r.to.Fields))
	for i, field := range r.to.Fields {
		part, ok := find(r.between(r.from.Fields[i].Type, field.Type))
		if !ok {
			return c, false
		}
		parts[i], c.fallible = part.caller(field.Type), c.fallible || part.fallible
	}
	var elements kernel.Elements
	taken := make([]vector.Vector, len(parts))
	c.run = func(args []*vector.Vector, out *vector.Vector) (err error) {
		if err := elements.List(args[0]); err != nil {
			return err
		}
		copy(vector.Values[vector.Span](out), elements.Spans)
		for i, part := range parts {
			taken[i].Take(args[0].Children[i], elements.Rows)
			if out.Children[i], err = part.Call([]*vector.Vector{&taken[i]}, len(elements.Rows)); err != nil {
				return err
			}
		}
		if keys := out.Children[0]; out.Type.Kind == vector.KindMap && keys.MayHaveNulls() {
			for element, row := range elements.Owners {
				if keys.IsNull(element) {
					out.SetNull(int(row))
				}
			}
		}
		return nil
	}
	return c, true
}

// isTuple reports whether t is a struct whose fields have no names.
func isTuple(t *vector.Type) bool {
	return t.Kind == vector.KindStruct && len(t.Fields) > 0 && t.Fields[0].Name == ""
}

// sourceFields returns, for each field of to, its position in from or -1. Fields
// match by name, and by position if either struct has no names.
func sourceFields(from, to *vector.Type) ([]int, bool) {
	sources, byPosition := make([]int, len(to.Fields)), isTuple(from) || isTuple(to)
	for i, field := range to.Fields {
		if sources[i] = i; !byPosition && (i >= len(from.Fields) || from.Fields[i].Name != field.Name) {
			sources[i] = vector.FindField(from.Fields, field.Name)
		}
	}
	if byPosition {
		return sources, len(from.Fields) == len(to.Fields)
	}
	return sources, slices.ContainsFunc(sources, func(source int) bool { return source >= 0 })
}

func (r route) structs() (c conversion, ok bool) {
	sources, ok := sourceFields(r.from, r.to)
	if !ok {
		return c, false
	}
	parts := make([]*kernel.Caller, len(sources))
	for i, source := range sources {
		if source >= 0 {
			part, ok := find(r.between(r.from.Fields[source].Type, r.to.Fields[i].Type))
			if !ok {
				return c, false
			}
			parts[i], c.fallible = part.caller(r.to.Fields[i].Type), c.fallible || part.fallible
		}
	}
	c.run = func(args []*vector.Vector, out *vector.Vector) (err error) {
		for i, source := range sources {
			if source < 0 {
				out.Children[i].ResetConstant(vector.NullValue(r.to.Fields[i].Type), out.Len)
			} else if out.Children[i], err = parts[i].Call(args[0].Children[source:source+1], out.Len); err != nil {
				return err
			}
		}
		return nil
	}
	return c, true
}

// structToMap has an entry for each field, whose name is its key.
func (r route) structToMap() (conversion, bool) {
	fields := slices.Clone(r.from.Fields)
	for i := range fields {
		fields[i].Type = r.to.Element()
	}
	alike := vector.StructOf(fields...)
	values, ok := r.between(r.from, alike).structs()
	caller, keys := values.caller(alike), make([]vector.Value, len(fields))
	for i, field := range fields {
		var err error
		keys[i], err = Value(vector.TextValue(field.Name), r.to.Key(), r.env)
		ok = ok && err == nil
	}
	return conversion{fallible: values.fallible, run: func(args []*vector.Vector, out *vector.Vector) error {
		converted, err := caller.Call(args, out.Len)
		for row := 0; row < out.Len && err == nil; row++ {
			vector.Values[vector.Span](out)[row] = vector.Span{Offset: int32(row * len(keys)), Len: int32(len(keys))}
			for i, key := range keys {
				out.Children[0].AppendValue(key)
				out.Children[1].AppendRow(converted.Children[i], row)
			}
		}
		return err
	}}, ok
}
