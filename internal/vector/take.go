package vector

// Take makes v the given rows of src, in src's form. Rows may repeat and come
// in any order. Strings, elements and dictionaries are borrowed, so v is valid
// as long as src is. v must not be src.
func (v *Vector) Take(src *Vector, rows []int32) {
	switch src.Form {
	case Constant:
		v.Alias(src)
		v.Len = len(rows)
	case Dictionary:
		Gather(v.ResetDictionary(src.Dict, len(rows)), src.Codes, rows)
	case Flat:
		v.takeValues(src, rows)
	}
}

// Flatten returns v if it is flat, and else decodes it into scratch, which
// borrows as in Take. Children keep their forms.
func (v *Vector) Flatten(scratch *Vector) *Vector {
	switch v.Form {
	case Constant:
		scratch.own.rows = Resized(scratch.own.rows, v.Len)
		clear(scratch.own.rows)
		scratch.takeValues(v, scratch.own.rows)
	case Dictionary:
		scratch.takeValues(v.Dict, Reinterpret[int32](v.Codes))
	case Flat:
		return v
	}
	return scratch
}

// Slice makes v the n rows of src from first on, borrowing as in Take.
func (v *Vector) Slice(src *Vector, first, n int) {
	v.Alias(src)
	v.Len, v.ID = n, 0
	switch src.Form {
	case Dictionary:
		v.Codes = src.Codes[first : first+n]
	case Flat:
		width := src.Type.Width()
		v.Data = src.Data[first*width : (first+n)*width]
		v.sliceValidity(src.Valid, first)
		if src.Type.Kind == KindStruct {
			for i, child := range v.ownChildren() {
				child.Slice(src.Children[i], first, n)
			}
		}
	case Constant:
	}
}

func (v *Vector) sliceValidity(src Bitmap, first int) {
	if v.Valid = nil; src == nil || v.Len == 0 {
		return
	}
	src, shift := src[first>>6:], uint(first)&63
	for i := range v.OwnValidity() {
		v.Valid[i] = src[i] >> shift
		if i+1 < len(src) {
			v.Valid[i] |= src[i+1] << (64 - shift)
		}
	}
}

// takeValues makes v flat, from positions among the values that src holds.
func (v *Vector) takeValues(src *Vector, rows []int32) {
	v.describe(src.Type, Flat, len(rows))
	v.allocate(len(rows))
	gatherData(v.Data, src.Data, src.Type.Width(), rows)
	if src.Valid != nil {
		gatherBits(v.OwnValidity(), src.Valid, rows)
	}
	v.Buffers, v.Children = src.Buffers, src.Children
	if src.Type.Kind == KindStruct {
		for i, child := range v.ownChildren() {
			child.Take(src.Children[i], rows)
		}
	}
}

// Gather sets dst[i] to src[rows[i]].
func Gather[T any](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = src[row]
	}
}

func gatherData(dst, src []byte, width int, rows []int32) {
	switch width {
	case 1:
		Gather(dst, src, rows)
	case 2:
		Gather(Reinterpret[uint16](dst), Reinterpret[uint16](src), rows)
	case 4:
		Gather(Reinterpret[uint32](dst), Reinterpret[uint32](src), rows)
	case 8:
		Gather(Reinterpret[uint64](dst), Reinterpret[uint64](src), rows)
	case 16:
		Gather(Reinterpret[Int128](dst), Reinterpret[Int128](src), rows)
	}
}

func gatherBits(dst, src Bitmap, rows []int32) {
	for i := 0; len(rows) > 0; i++ {
		group := rows[:min(64, len(rows))]
		var word uint64
		for bit, row := range group {
			word |= (src[row>>6] >> (uint(row) & 63) & 1) << (uint(bit) & 63)
		}
		dst[i], rows = word, rows[len(group):]
	}
}
