package nest

import (
	"slices"

	"flightd/internal/vector"
	"flightd/reader/internal/column"
)

// strand is some rows of a vector in the making: row i of values belongs at at[i].
type strand struct {
	values *vector.Vector
	at     []int32
}

// weave makes out n rows from strands that share no position, and NULL where
// none has a row. It borrows their strings.
func weave(env *column.Env, out *vector.Vector, t *vector.Type, strands []strand, n int) error {
	strands = slices.DeleteFunc(strands, func(s strand) bool {
		return len(s.at) == 0 || s.values.Form == vector.Constant && s.values.IsNull(0)
	})
	if len(strands) == 0 {
		out.ResetConstant(vector.NullValue(t), n)
		return nil
	}
	if err := env.Claim(int64(n * t.Width())); err != nil {
		return err
	}
	if len(strands) == 1 && slices.IsSorted(strands[0].at) {
		spread(out, strands[0].values, strands[0].at, n)
		return nil
	}
	out.Reset(t, n)
	weaveValidity(out, strands)
	switch t.Layout() {
	case vector.LayoutView:
		for _, s := range strands {
			scatterStrings(env, out, s)
		}
	case vector.LayoutStruct:
		return weaveChildren(env, out, strands, n)
	case vector.LayoutSpan:
		return weaveLists(env, out, strands)
	default:
		var scratch vector.Vector
		for _, s := range strands {
			scatterValues(out, s.values.Flatten(&scratch), s.at)
		}
	}
	return nil
}

func weaveValidity(out *vector.Vector, strands []strand) {
	covered := 0
	for _, s := range strands {
		covered += len(s.at)
	}
	if covered < out.Len {
		clear(out.Data)
		clear(out.OwnValidity())
		for _, s := range strands {
			for _, position := range s.at {
				out.Valid.Set(int(position))
			}
		}
	}
	for _, s := range strands {
		if !hasNulls(s.values) {
			continue
		}
		for row, position := range s.at {
			if s.values.IsNull(row) {
				out.SetNull(int(position))
			}
		}
	}
}

// hasNulls relies on NULL being the last entry of a page's dictionary.
func hasNulls(v *vector.Vector) bool {
	if v.Form == vector.Dictionary {
		return v.Dict.Valid != nil && slices.Contains(v.Codes, uint32(v.Dict.Len-1))
	}
	return v.Valid != nil
}

// scatterStrings renumbers the strand's buffers as those of out.
func scatterStrings(env *column.Env, out *vector.Vector, s strand) {
	src, first := s.values, uint32(len(out.Buffers))
	codes := vector.Reinterpret[uint32](env.Counting(len(s.at)))
	switch src.Form {
	case vector.Dictionary:
		src, codes = src.Dict, src.Codes
	case vector.Constant:
		src = src.Flatten(&vector.Vector{})
	case vector.Flat:
	}
	for _, buffer := range src.Buffers {
		out.AddBuffer(buffer)
	}
	moveViews(vector.Values[[2]uint64](out), vector.Values[[2]uint64](src), s.at, codes, uint64(first))
}

// moveViews has no branch, since short and long strings mix.
func moveViews(dst, src [][2]uint64, at []int32, codes []uint32, firstBuffer uint64) {
	codes = codes[:len(at)]
	for i, position := range at {
		from, to := &src[codes[i]], &dst[position]
		isLong := uint64((vector.MaxInline - int64(uint32(from[0]))) >> 63)
		to[0], to[1] = from[0], from[1]+firstBuffer&isLong
	}
}

// weaveChildren weaves each child of the strands, which are flat, into n rows.
func weaveChildren(env *column.Env, out *vector.Vector, strands []strand, n int) error {
	parts := make([]strand, len(strands))
	for i, child := range out.Children {
		for k, s := range strands {
			parts[k] = strand{s.values.Children[i], s.at}
		}
		if err := weave(env, child, out.Type.Fields[i].Type, parts, n); err != nil {
			return err
		}
	}
	return nil
}

// weaveLists lays the elements of the strands end to end.
func weaveLists(env *column.Env, out *vector.Vector, strands []strand) error {
	spans, total := vector.Values[vector.Span](out), 0
	elements := make([]strand, len(strands))
	for k, s := range strands {
		for row, span := range vector.Values[vector.Span](s.values) {
			spans[s.at[row]] = vector.Span{Offset: span.Offset + int32(total), Len: span.Len}
		}
		end := total + s.values.Children[0].Len
		elements[k], total = strand{s.values, env.Counting(end)[total:]}, end
	}
	return weaveChildren(env, out, elements, total)
}
