package vector

import "slices"

// Extend adds n arbitrary values that are not NULL, and returns the first new
// row. Like every method that appends, it needs a vector that has borrowed
// nothing since its Reset. Slices from Values must be taken again.
func (v *Vector) Extend(n int) int {
	first := v.extendTop(n)
	if v.Type.Kind == KindStruct {
		for _, child := range v.Children {
			child.Extend(n)
		}
	}
	return first
}

func (v *Vector) extendTop(n int) int {
	first := v.Len
	v.Len += n
	size := v.Len * v.Type.Width()
	v.own.data = grown(v.own.data, (size+7)/8)
	v.Data = Reinterpret[byte](v.own.data)[:size]
	if v.Valid != nil && n > 0 {
		v.own.valid = grown(v.own.valid, Words(v.Len))
		v.Valid = v.own.valid
		v.Valid[first>>6] |= ^uint64(0) << (uint(first) & 63)
		v.Valid[first>>6+1:].Fill()
	}
	if v.Type.Kind == KindNull {
		clear(v.Valid[first>>6:])
	}
	return first
}

// grown returns s with length n and its contents kept, doubling its capacity.
func grown[S ~[]T, T any](s S, n int) S {
	if n > cap(s) {
		s = slices.Grow(s, max(n, 2*cap(s))-len(s))
	}
	return s[:n]
}

// AppendNulls adds n NULL rows.
func (v *Vector) AppendNulls(n int) {
	for row := v.extendTop(n); row < v.Len; row++ {
		v.SetNull(row)
	}
	if v.Type.Kind == KindStruct {
		for _, child := range v.Children {
			child.AppendNulls(n)
		}
	}
}

// AppendBytes adds a copy of a string.
func (v *Vector) AppendBytes(s []byte) { v.SetBytes(v.extendTop(1), s) }

// Append adds a deep copy of the given rows of src, which may have any form.
// v and its children stay flat, and borrow nothing.
func (v *Vector) Append(src *Vector, rows []int32) {
	if src.Form != Flat {
		v.own.rows = Resized(v.own.rows, len(rows))
		if src.Form == Constant {
			clear(v.own.rows)
		} else {
			Gather(v.own.rows, Reinterpret[int32](src.Codes), rows)
			src = src.Dict
		}
		rows = v.own.rows
	}
	first, width := v.extendTop(len(rows)), v.Type.Width()
	gatherData(v.Data[first*width:], src.Data, width, rows)
	if src.Valid != nil {
		for i, row := range rows {
			if !src.Valid.Get(int(row)) {
				v.SetNull(first + i)
				clear(v.Data[(first+i)*width:][:width])
			}
		}
	}
	switch v.Type.Layout() {
	case LayoutView:
		v.copyStrings(Values[View](v)[first:], src.Buffers)
	case LayoutSpan:
		v.copyElements(Values[Span](v)[first:], src.Children)
	case LayoutStruct:
		v.copyFields(src, rows)
	}
}

func (v *Vector) copyStrings(views []View, buffers [][]byte) {
	for i := range views {
		if view := &views[i]; view.Len > MaxInline {
			*view = v.Store(view.Bytes(buffers))
		}
	}
}

func (v *Vector) copyElements(spans []Span, children []*Vector) {
	elements, next := v.own.rows[:0], int32(v.Children[0].Len)
	for i, span := range spans {
		for element := span.Offset; element < span.End(); element++ {
			elements = append(elements, element)
		}
		spans[i].Offset = next
		next += span.Len
	}
	v.own.rows = elements
	for i, child := range v.Children {
		child.Append(children[i], elements)
	}
}

// copyFields leaves out the fields of NULL structs, which may be garbage.
func (v *Vector) copyFields(src *Vector, rows []int32) {
	for len(rows) > 0 {
		run, valid := len(rows), true
		if src.Valid != nil {
			run, valid = 1, src.Valid.Get(int(rows[0]))
			for run < len(rows) && src.Valid.Get(int(rows[run])) == valid {
				run++
			}
		}
		for i, child := range v.Children {
			if valid {
				child.Append(src.Children[i], rows[:run])
			} else {
				child.AppendNulls(run)
			}
		}
		rows = rows[run:]
	}
}

// AppendRow is Append for one row.
func (v *Vector) AppendRow(src *Vector, row int) { v.Append(src, []int32{int32(row)}) }

// Clone returns a flat, deep copy of v.
func (v *Vector) Clone() *Vector {
	clone := New(v.Type, 0)
	clone.Append(v, Rows(v.Len))
	return clone
}
