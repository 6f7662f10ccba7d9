package nested

import (
	"slices"

	"flightd/internal/fault"
	"flightd/internal/function/cast"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

const funcConcat = "list_concat"

func init() {
	bigint := vector.Int64
	registry.Define("list_slice array_slice", fn(nil, anyList, bigint, bigint).RunsBlind(kernel.Stateless(slice)),
		fn(nil, anyList, bigint, bigint, bigint).MayFail().Runs(picking(sliceWithStep)))
	registry.Define("list_reverse array_reverse", fn(nil, anyList).Runs(picking(func(r *row, picks []int32) []int32 {
		first := len(picks)
		picks = appendRows(picks, spanOf(r))
		slices.Reverse(picks[first:])
		return picks
	})))
	defineMacro("array_pop_back", fn(nil, anyList), func(b *builder, args []plan.Expr) plan.Expr {
		return b.Call("list_slice", args[0], registry.Int(1), registry.Int(-2))
	})
	defineMacro("array_pop_front", fn(nil, anyList), func(b *builder, args []plan.Expr) plan.Expr {
		return b.Call("list_slice", args[0], registry.Int(2), registry.Int(-1))
	})
	registry.Define("list_select array_select", fn(nil, anyList, vector.ListOf(bigint)).MayFail().Runs(picking(selectByPosition)))
	registry.Define("list_where array_where", fn(nil, anyList, vector.ListOf(vector.Bool)).MayFail().Runs(picking(selectByMask)))
	registry.DefineKernel("list_repeat", fn(nil, anyList, bigint).MayFail().Runs(picking(repeat)))
	registry.Alias("repeat", "list_repeat")
	registry.Define("list_resize array_resize", fn(nil, anyList, bigint, anything).MayFail().Refined(resizeSignature).RunsRaw(kernel.Lists(resize)).Optional(1)...)
	registry.Define("flatten", fn(nil, anyList).Refined(flattenSignature).Runs(kernel.Lists(flatten)))
	registry.Define("list_zip array_zip", fn(nil, anything, anything).Repeating().Refined(zipSignature).RunsRaw(kernel.Boxed(zip)))
	defineMacro("array_length", fn(nil, anyList, bigint), lengthOfDimension)
	defineConcatenation()
}

func defineConcatenation() {
	registry.Define(funcConcat+" list_cat array_concat array_cat", fn(nil, anyList, anyList).Repeating().Refined(registry.Alike).RunsRaw(kernel.Lists(concat)))
	registry.DefineKernel("join_lists", fn(nil, anyList, anyList).Refined(registry.Alike).Runs(kernel.Lists(concat)))
	registry.Alias("||", "join_lists")
	registry.Alias("+", funcConcat)
	// These join text too, so a NULL beside a list must not tip them that way.
	for _, overload := range []registry.Overload{fn(nil, anyList, anything).Repeating(), fn(nil, anything, anyList, anything).Repeating()} {
		defineMacro("concat", overload, func(b *builder, args []plan.Expr) plan.Expr { return b.Call(funcConcat, args...) })
	}
	for _, overload := range []registry.Overload{fn(nil, anyList, anything), fn(nil, anything, anyList)} {
		registry.DefineKernel("join_with_list", overload.Means(func(args []plan.Expr) (plan.Expr, error) { return registry.Bind("join_lists", args...) }))
	}
	registry.Alias("||", "join_with_list")
	defineMacro("list_append array_append array_push_back", fn(nil, anyList, anything), func(b *builder, args []plan.Expr) plan.Expr {
		return b.Call(funcConcat, args[0], b.Call(funcList, args[1]))
	})
	defineMacro("list_prepend array_prepend", fn(nil, anything, anyList), func(b *builder, args []plan.Expr) plan.Expr {
		return b.Call(funcConcat, b.Call(funcList, args[0]), args[1])
	})
	defineMacro("array_push_front", fn(nil, anyList, anything), func(b *builder, args []plan.Expr) plan.Expr {
		return b.Call("list_prepend", args[1], args[0])
	})
}

func defineMacro(names string, overload registry.Overload, build func(*builder, []plan.Expr) plan.Expr) {
	registry.Define(names, overload.Means(registry.Macro(build)))
}

func lengthOfDimension(b *builder, args []plan.Expr) plan.Expr {
	if dimension, ok := args[1].(*plan.Literal); !ok || dimension.Value.Int != 1 {
		return b.Keep(nil, fault.Unsupportedf("array_length of a dimension other than 1"))
	}
	return b.Call(plan.FuncCardinality, args[0])
}

// spanOf returns the elements of the first argument.
func spanOf(r *row) vector.Span {
	span, _ := r.Span(0)
	return span
}

func appendRows(rows []int32, span vector.Span) []int32 {
	for row := span.Offset; row < span.End(); row++ {
		rows = append(rows, row)
	}
	return rows
}

// picking prepares a function whose list has elements of its first argument. It
// appends their rows, or -1 for NULL, to picks.
func picking(pick func(r *row, picks []int32) []int32) kernel.Prepare {
	return func(site *kernel.Site) (kernel.Func, error) {
		var picker kernel.Picker
		var picks []int32
		pickAll := kernel.Each(site, func(r *row, out *vector.Vector) {
			first := len(picks)
			picks = pick(r, picks)
			vector.Values[vector.Span](out)[r.Index] = vector.Span{Offset: int32(first), Len: int32(len(picks) - first)}
			r.Holds(int64(len(picks)))
		})
		return func(args []*vector.Vector, out *vector.Vector) error {
			picks = picks[:0]
			if err := pickAll(args, out); err != nil {
				return err
			}
			picker.Pick(out.Children[0], args[0].Children[0], picks)
			return nil
		}, nil
	}
}

func slice(args []*vector.Vector, out *vector.Vector) error {
	firsts, lasts, results := vector.Values[int64](args[1]), vector.Values[int64](args[2]), vector.Values[vector.Span](out)
	for i, span := range vector.Values[vector.Span](args[0]) {
		from, to := kernel.SliceRange(int64(span.Len), firsts[i], lasts[i])
		results[i] = vector.Span{Offset: span.Offset + int32(from), Len: int32(to - from)}
	}
	out.Children[0] = args[0].Children[0]
	return nil
}

func sliceWithStep(r *row, picks []int32) []int32 {
	span, first, last := spanOf(r), r.Int(1), r.Int(2)
	step := max(-int64(span.Len)-1, min(r.Int(3), int64(span.Len)+1))
	if step == 0 {
		r.Failf("the step of a slice cannot be zero")
		return picks
	}
	if step < 0 {
		first, last = last, first
	}
	from, to := kernel.SliceRange(int64(span.Len), first, last)
	at := from
	if step < 0 {
		at = to - 1
	}
	for ; at >= from && at < to; at += step {
		picks = append(picks, span.Offset+int32(at))
	}
	return picks
}

// selecting appends the elements at the positions, from 0, that the second list's items stand for.
func selecting(r *row, picks []int32, position func(item vector.Value, index int) (int64, bool)) []int32 {
	span := spanOf(r)
	for i, item := range r.Value(1).Items {
		switch at, wanted := position(item, i); {
		case item.Null:
			r.Failf("%s: the second list cannot hold NULL", r.Call.Name)
		case wanted && at >= 0 && at < int64(span.Len):
			picks = append(picks, span.Offset+int32(at))
		case wanted:
			picks = append(picks, -1)
		}
	}
	return picks
}

func selectByPosition(r *row, picks []int32) []int32 {
	return selecting(r, picks, func(item vector.Value, _ int) (int64, bool) { return item.Int - 1, true })
}

func selectByMask(r *row, picks []int32) []int32 {
	return selecting(r, picks, func(item vector.Value, index int) (int64, bool) { return int64(index), item.Int != 0 })
}

func repeat(r *row, picks []int32) []int32 {
	span, count := spanOf(r), min(r.Int(1), kernel.MaxElements+1)
	if span.Len > 0 && r.Holds(count*int64(span.Len)) {
		for range count {
			picks = appendRows(picks, span)
		}
	}
	return picks
}

// appendElements adds a copy of some rows of src, and fails the row if that is too much.
func appendElements(r *row, dst, src *vector.Vector, span vector.Span) {
	var part vector.Vector
	if part.Slice(src, int(span.Offset), int(span.Len)); r.Holds(int64(dst.Len) + int64(span.Len)) {
		dst.Append(&part, vector.Rows(part.Len))
	}
}

func concat(r *row, elements *vector.Vector) {
	for i := range r.Args {
		if !r.IsNull(i) {
			span, children := r.Span(i)
			appendElements(r, elements, children[0], span)
		}
	}
}

func resizeSignature(s *registry.Signature) error {
	if len(s.Args) > 2 {
		s.Params[2] = s.Params[0].Element()
	}
	return nil
}

func resize(r *row, elements *vector.Vector) {
	switch {
	case r.IsNull(0):
		r.SetNull()
	case r.IsNull(1):
	case r.Int(1) < 0:
		r.OutOfRange()
	case r.Holds(r.Int(1)):
		span, children := r.Span(0)
		span.Len = min(span.Len, int32(r.Int(1)))
		appendElements(r, elements, children[0], span)
		if missing := int(r.Int(1)) - int(span.Len); r.Has(2) {
			pad(r, elements, missing)
		} else {
			elements.AppendNulls(missing)
		}
	}
}

// pad appends copies of the third argument.
func pad(r *row, elements *vector.Vector, count int) {
	var filler vector.Vector
	filler.Slice(r.Args[2], r.Index, 1)
	if kernel.Weight(&filler, 1)*int64(count) > kernel.MaxCopy {
		r.Check(kernel.TooLarge(r.Call.Name))
		return
	}
	elements.Append(&filler, make([]int32, count))
}

func flattenSignature(s *registry.Signature) error {
	if s.Result = s.Params[0].Element(); s.Result.Kind == vector.KindNull {
		s.Result, s.Params[0] = s.Params[0], vector.ListOf(s.Params[0])
	}
	if s.Result.Kind != vector.KindList {
		return fault.Invalidf("the list's elements are not lists")
	}
	return nil
}

func flatten(r *row, elements *vector.Vector) {
	span, children := r.Span(0)
	for i := int(span.Offset); i < int(span.End()); i++ {
		if lists, at := children[0].Locate(i); !children[0].IsNull(i) {
			appendElements(r, elements, lists.Children[0], vector.Values[vector.Span](lists)[at])
		}
	}
}

// zipSignature allows a last boolean, which cuts to the shortest list.
func zipSignature(s *registry.Signature) error {
	var fields []vector.Field
	for i, t := range s.Params {
		switch {
		case t.Kind == vector.KindBool && i > 0 && i == len(s.Params)-1:
			continue
		case t.Kind == vector.KindNull && !cast.IsOpen(s.Args[i]):
			s.Params[i] = vector.ListOf(t)
		case t.Kind != vector.KindList:
			return fault.Invalidf("argument %d is not a list", i+1)
		}
		fields = append(fields, vector.Field{Type: s.Params[i].Element()})
	}
	s.Result = vector.ListOf(vector.StructOf(fields...))
	return nil
}

func zip(r *row) (zipped vector.Value) {
	count := len(r.Call.Result.Element().Fields)
	lists, lengths := make([][]vector.Value, count), make([]int, count)
	for i := range lists {
		lists[i] = r.Value(i).Items
		lengths[i] = len(lists[i])
	}
	length := slices.Max(lengths)
	if r.Has(count) && r.Value(count).Int != 0 {
		length = slices.Min(lengths)
	}
	for position := range length {
		tuple := slices.Repeat([]vector.Value{{Null: true}}, count)
		for i, list := range lists {
			if position < len(list) {
				tuple[i] = list[position]
			}
		}
		zipped.Items = append(zipped.Items, vector.Value{Items: tuple})
	}
	return zipped
}
