package nested

import (
	"flightd/internal/fault"
	"flightd/internal/function/cast"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

const (
	funcList        = "list_value"
	funcFromEntries = "map_from_entries"
)

func init() {
	size := kernel.Stateless(cardinality)
	registry.Define(plan.FuncCardinality, fn(vector.Int64, anyMap).RunsBlind(size), fn(vector.Int64, anyList).RunsBlind(size))
	registry.Alias("len length array_length char_length character_length", plan.FuncCardinality)
	for part, name := range []string{plan.FuncMapKeys, plan.FuncMapValues} {
		registry.Define(name, fn(nil, anyMap).Refined(func(s *registry.Signature) error {
			s.Result = vector.ListOf(s.Params[0].Fields[part].Type)
			return nil
		}).RunsBlind(kernel.Stateless(func(args []*vector.Vector, out *vector.Vector) error {
			out.Data, out.Children[0] = args[0].Data, args[0].Children[part]
			return nil
		})))
	}
	registry.Define(plan.FuncMapEntries, fn(nil, anyMap).Refined(entriesSignature).RunsBlind(kernel.Stateless(mapEntries)))
	registry.Define(funcFromEntries, fn(nil, anyList).MayFail().Refined(fromEntriesSignature).Runs(prepareFromEntries))
	registry.Define("map", fn(nil).Means(emptyMap), fn(nil, anyList, anyList).MayFail().Refined(mapSignature).Runs(prepareMap))
	registry.Define("map_concat", fn(nil, anyMap, anyMap, anyMap).Repeating().Refined(registry.Alike).RunsRaw(kernel.Boxed(concatMaps)))
	defineMacro("map_contains_value", fn(nil, anyMap, anything), func(b *builder, args []plan.Expr) plan.Expr {
		return b.Call("list_contains", b.Call(plan.FuncMapValues, args[0]), args[1])
	})
	defineMacro("map_contains_entry", fn(nil, anyMap, anything, anything), func(b *builder, args []plan.Expr) plan.Expr {
		return b.Call("list_contains", b.Call(plan.FuncMapEntries, args[0]), b.Keep(StructOf([]string{"key", "value"}, args[1:])))
	})
	registry.Define(funcList+" list_pack array_value", fn(nil, anything).Repeating().Refined(listSignature).RunsRaw(prepareList))
}

func cardinality(args []*vector.Vector, out *vector.Vector) error {
	sizes := vector.Values[int64](out)
	for i, span := range vector.Values[vector.Span](args[0]) {
		sizes[i] = int64(span.Len)
	}
	return nil
}

func entriesSignature(s *registry.Signature) error {
	s.Result = vector.ListOf(vector.StructOf(s.Params[0].Fields...))
	return nil
}

func mapEntries(args []*vector.Vector, out *vector.Vector) error {
	entries := out.Children[0]
	entries.Len, out.Data = args[0].Children[0].Len, args[0].Data
	copy(entries.Children, args[0].Children)
	return nil
}

func fromEntriesSignature(s *registry.Signature) error {
	fields, ok := entryFields(s.Params[0])
	if s.Params[0].Element().Kind == vector.KindNull {
		fields, ok = anyMap.Fields, true
		s.Params[0] = vector.ListOf(vector.StructOf(fields...))
	}
	if !ok {
		return fault.Invalidf("the list's elements are not structs of a key and a value")
	}
	s.Result = vector.MapOf(fields[0].Type, fields[1].Type)
	return nil
}

// prepareFromEntries keeps repeated keys, as stored maps may: lookups find the first.
func prepareFromEntries(*kernel.Site) (kernel.Func, error) {
	var flat vector.Vector
	return func(args []*vector.Vector, out *vector.Vector) error {
		entries := args[0].Children[0].Flatten(&flat)
		out.Data = args[0].Data
		copy(out.Children, entries.Children)
		if keys := entries.Children[0]; entries.Valid != nil || keys.MayHaveNulls() {
			for _, span := range vector.Values[vector.Span](out) {
				for row := int(span.Offset); row < int(span.End()); row++ {
					if entries.IsNull(row) || keys.IsNull(row) {
						return fault.Invalidf("a map's key cannot be NULL, as that of entry %d is", row-int(span.Offset)+1)
					}
				}
			}
		}
		return nil
	}, nil
}

func emptyMap([]plan.Expr) (plan.Expr, error) {
	return plan.Constant(vector.Value{Type: vector.MapOf(vector.Null, vector.Null)}), nil
}

func mapSignature(s *registry.Signature) error {
	s.Result = vector.MapOf(s.Params[0].Element(), s.Params[1].Element())
	return nil
}

func prepareMap(*kernel.Site) (kernel.Func, error) {
	var parts [2]kernel.Elements
	var seen set
	return func(args []*vector.Vector, out *vector.Vector) error {
		for i := range parts {
			if err := parts[i].List(args[i]); err != nil {
				return err
			}
			out.Children[i].Take(args[i].Children[0], parts[i].Rows)
		}
		for i, span := range parts[0].Spans {
			if values := parts[1].Spans[i].Len; values != span.Len {
				return fault.Invalidf("a map needs as many values as keys, not %d for %d", values, span.Len)
			}
			seen.reset()
			for row := span.Offset; row < span.End(); row++ {
				if seen.has(out.Children[0], row) || out.Children[0].IsNull(int(row)) {
					return fault.Invalidf("a map's keys must be unique and not NULL, unlike %s", kernel.Show(out.Children[0].Value(int(row))))
				}
				seen.put(true)
			}
		}
		copy(vector.Values[vector.Span](out), parts[0].Spans)
		return nil
	}, nil
}

// concatMaps lets a later map's value replace an earlier one's, in the key's first place.
func concatMaps(r *row) vector.Value {
	type origin struct{ item, arg int }
	merged, origins := vector.Value{Null: true}, map[string]origin{}
	for arg := range r.Args {
		if r.IsNull(arg) || !r.CanBox(arg) {
			continue
		}
		merged.Null = false
		span, parts := r.Span(arg)
		for entry := int(span.Offset); entry < int(span.End()); entry++ {
			key := string(vector.AppendKey(nil, parts[0], entry))
			if earlier, seen := origins[key]; !seen {
				origins[key] = origin{len(merged.Items) + 1, arg}
				merged.Items = append(merged.Items, parts[0].Value(entry), parts[1].Value(entry))
			} else if earlier.arg < arg {
				origins[key], merged.Items[earlier.item] = origin{earlier.item, arg}, parts[1].Value(entry)
			}
		}
	}
	return merged
}

func listSignature(s *registry.Signature) error {
	element, err := s.Unify(cast.Common)
	s.Result = vector.ListOf(element)
	return err
}

func prepareList(site *kernel.Site) (kernel.Func, error) {
	var pile vector.Vector
	var order []int32
	return func(args []*vector.Vector, out *vector.Vector) error {
		if out.Len*len(args) > kernel.MaxElements {
			return kernel.TooLarge(site.Call.Name)
		}
		pile.Reset(out.Type.Element(), 0)
		order = vector.Resized(order, out.Len*len(args))
		for i, arg := range args {
			step := kernel.Bit(arg.Form != vector.Constant) // a constant is copied once
			for row := range out.Len {
				order[row*len(args)+i] = int32(pile.Len + step*row)
			}
			pile.Append(arg, vector.Rows(max(1, step*out.Len)))
		}
		spans := vector.Values[vector.Span](out)
		for row := range spans {
			spans[row] = vector.Span{Offset: int32(row * len(args)), Len: int32(len(args))}
		}
		out.Children[0].Take(&pile, order)
		return nil
	}, nil
}
