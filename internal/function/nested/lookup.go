package nested

import (
	"flightd/internal/fault"
	"flightd/internal/function/cast"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func init() {
	registry.Define(plan.FuncListElement+" list_extract array_extract",
		fn(nil, anyList, vector.Int64).Refined(elementResult).Runs(prepareElement))
	registry.DefineKernel(plan.FuncMapValue, fn(nil, anyMap, anything).Refined(keySignature).Runs(prepareValue))
	registry.DefineKernel(plan.FuncEntriesValue, fn(nil, anyList, anything).Refined(keySignature).Runs(prepareValue))
	registry.DefineKernel(plan.FuncMapContains, fn(vector.Bool, anyMap, anything).Refined(keySignature).Runs(prepareContains))

	registry.Define("map_extract_value array_extract", fn(nil, anyMap, anything).Means(registry.Macro(valueOfKey)))
	registry.Define("array_extract", fn(nil, anyList, vector.Text).Refined(subscriptSignature).Means(registry.Macro(subscriptByText)))
	registry.DefineKernel("map_has_key", fn(vector.Bool, anyMap, anything).Means(registry.Macro(hasKey)))
	registry.Alias("map_contains contains", "map_has_key")
	registry.Define("map_extract element_at", fn(nil, anyMap, anything).Means(registry.Macro(valuesOfKey)))
}

func elementResult(s *registry.Signature) error {
	s.Result = s.Params[0].Element()
	return nil
}

func prepareElement(*kernel.Site) (kernel.Func, error) {
	var picker kernel.Picker
	var rows []int32
	return func(args []*vector.Vector, out *vector.Vector) error {
		rows = vector.Resized(rows, out.Len)
		indexes := vector.Values[int64](args[1])
		for i, span := range vector.Values[vector.Span](args[0]) {
			index := indexes[i] - 1
			if indexes[i] < 0 {
				index = indexes[i] + int64(span.Len)
			}
			if rows[i] = -1; index >= 0 && index < int64(span.Len) {
				rows[i] = span.Offset + int32(index)
			}
		}
		picker.Pick(out, args[0].Children[0], rows)
		return nil
	}, nil
}

// entryFields returns the key and the value of a map, or of a list of two-field structs.
func entryFields(t *vector.Type) ([]vector.Field, bool) {
	if t.Kind == vector.KindList {
		t = t.Element()
		return t.Fields, t.Kind == vector.KindStruct && len(t.Fields) == 2
	}
	return t.Fields, t.Kind == vector.KindMap
}

// keySignature turns a key that the key type cannot hold exactly into NULL.
func keySignature(s *registry.Signature) (err error) {
	fields, ok := entryFields(s.Params[0])
	if !ok {
		return fault.Invalidf("the list's elements are not structs of a key and a value")
	}
	if s.Result == nil {
		s.Result = fields[1].Type
	}
	s.Params[1] = fields[0].Type
	s.Args[1], _, err = narrowKey(s.Args[1], fields[0].Type)
	return err
}

// narrowKey converts a key to a map's key type, and reports whether that may lose it.
func narrowKey(key plan.Expr, to *vector.Type) (_ plan.Expr, lossy bool, err error) {
	if to.Kind == vector.KindNull {
		return registry.Null(to), true, nil
	}
	if literal, ok := cast.Exactly(key, to); ok {
		return literal, false, nil
	}
	common, err := cast.Common(plan.NewColumn("", to), key)
	if err != nil || common.Equal(to) {
		return key, false, err
	}
	narrowed, err := registry.Macro(func(b *registry.Builder, _ []plan.Expr) plan.Expr {
		converted := b.Keep(cast.To(key, to, true))
		return b.Call(plan.FuncCase, b.Call(plan.FuncEqual, converted, key), converted)
	})(nil)
	return narrowed, true, err
}

func valueOfKey(b *registry.Builder, args []plan.Expr) plan.Expr {
	if conversion, ok := plan.AsCall(args[0], funcFromEntries); ok {
		return b.Call(plan.FuncEntriesValue, conversion.Args[0], args[1])
	}
	return b.Call(plan.FuncMapValue, args...)
}

// subscriptByText is l['k']: a key of a list of entries, or else a position.
func subscriptByText(b *registry.Builder, args []plan.Expr) plan.Expr {
	if _, ok := entryFields(args[0].Type()); ok {
		return b.Call(plan.FuncEntriesValue, args...)
	}
	return b.Call(plan.FuncListElement, args...)
}

func subscriptSignature(s *registry.Signature) error {
	if fields, ok := entryFields(s.Params[0]); !ok {
		s.Params[1] = vector.Int64
	} else if cast.IsOpen(s.Args[1]) || cast.IsLooseText(s.Args[1]) {
		s.Params[1] = fields[0].Type
	}
	return nil
}

func hasKey(b *registry.Builder, args []plan.Expr) plan.Expr {
	contains := b.Call(plan.FuncMapContains, args...)
	if _, lossy, _ := narrowKey(args[1], args[0].Type().Key()); !lossy {
		return contains
	}
	known := plan.And(plan.Not(b.Call(plan.FuncIsNull, args[0])), plan.Not(b.Call(plan.FuncIsNull, args[1])))
	return b.Call(plan.FuncCase, known, b.Call(plan.FuncCoalesce, contains, plan.False))
}

// valuesOfKey is a list of the key's value, or an empty one.
func valuesOfKey(b *registry.Builder, args []plan.Expr) plan.Expr {
	value := b.Call(funcList, valueOfKey(b, args))
	return b.Call(plan.FuncCase, hasKey(b, args), value, plan.Not(b.Call(plan.FuncIsNull, args[0])), plan.Constant(vector.Value{Type: value.Type()}))
}

// finder looks a value up among each row's elements.
type finder struct {
	found    []int32
	verdicts []uint8 // on a dictionary's entries: 0 unknown, 1 another value, 2 the one wanted
	dictID   uint64
	constant bool
}

// find returns, for each span, the row of its first element that equals the wanted value, or -1.
func (f *finder) find(spans []vector.Span, elements, wanted *vector.Vector) []int32 {
	f.found = vector.Resized(f.found, len(spans))
	switch {
	case f.constant && elements.Form == vector.Dictionary && elements.Dict.ID != 0:
		f.findCodes(spans, elements, wanted)
	case elements.Type.Layout() == vector.LayoutView && !elements.MayHaveNulls() && wanted.Valid == nil && elements.Form == vector.Flat:
		views, keys := vector.Values[vector.View](elements), vector.Values[vector.View](wanted)
		for i, span := range spans {
			f.found[i] = -1
			for row := span.Offset; row < span.End(); row++ {
				if views[row].Prefix == keys[i].Prefix && vector.EqualViews(&views[row], elements.Buffers, &keys[i], wanted.Buffers) {
					f.found[i] = row
					break
				}
			}
		}
	default:
		for i, span := range spans {
			f.found[i] = -1
			for row := span.Offset; row < span.End(); row++ {
				if vector.Compare(elements, int(row), wanted, i) == 0 {
					f.found[i] = row
					break
				}
			}
		}
	}
	return f.found
}

// findCodes compares a constant with each entry of a dictionary at most once.
func (f *finder) findCodes(spans []vector.Span, elements, wanted *vector.Vector) {
	const other, match = 1, 2
	if dict := elements.Dict; f.dictID != dict.ID {
		f.dictID, f.verdicts = dict.ID, vector.Resized(f.verdicts, dict.Len)
		clear(f.verdicts)
	}
	verdicts := f.verdicts
	for i, span := range spans {
		f.found[i] = -1
		for j, code := range elements.Codes[span.Offset:span.End()] {
			if verdicts[code] == other {
				continue
			}
			if verdicts[code] == 0 {
				verdicts[code] = uint8(other + kernel.Bit(vector.Compare(elements.Dict, int(code), wanted, 0) == 0))
			}
			if verdicts[code] == match {
				f.found[i] = span.Offset + int32(j)
				break
			}
		}
	}
}

func newFinder(site *kernel.Site) *finder { return &finder{constant: site.Constants[1] != nil} }

func prepareValue(site *kernel.Site) (kernel.Func, error) {
	finder := newFinder(site)
	var picker, keyPicker kernel.Picker
	var entries, keys vector.Vector
	var present []int32
	return func(args []*vector.Vector, out *vector.Vector) error {
		parts := args[0].Children
		if args[0].Type.Kind == vector.KindList {
			structs := parts[0].Flatten(&entries)
			if parts = structs.Children; structs.Valid != nil {
				present = presentRows(present, structs)
				keyPicker.Pick(&keys, parts[0], present)
				parts = []*vector.Vector{&keys, parts[1]}
			}
		}
		picker.Pick(out, parts[1], finder.find(vector.Values[vector.Span](args[0]), parts[0], args[1]))
		return nil
	}, nil
}

// presentRows lists every row of a flat vector with a bitmap, with -1 for NULL.
func presentRows(rows []int32, v *vector.Vector) []int32 {
	rows = vector.Resized(rows, v.Len)
	for i := range rows {
		rows[i] = int32(i | (kernel.Bit(v.Valid.Get(i)) - 1))
	}
	return rows
}

func prepareContains(site *kernel.Site) (kernel.Func, error) {
	finder := newFinder(site)
	return func(args []*vector.Vector, out *vector.Vector) error {
		for i, row := range finder.find(vector.Values[vector.Span](args[0]), args[0].Children[0], args[1]) {
			out.Data[i] = byte(kernel.Bit(row >= 0))
		}
		return nil
	}, nil
}
