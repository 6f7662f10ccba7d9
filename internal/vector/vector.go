// Package vector holds the data that flows through a query: types, columns of
// values, and batches of columns.
//
// A vector that is passed to a function is read-only, and valid only during
// that call. Whoever keeps rows copies them, with Append or Clone.
package vector

import (
	"sync/atomic"
	"unsafe"
)

// Form is how a vector's rows are encoded.
type Form uint8

// The forms.
const (
	Flat       Form = iota // a value for each row
	Constant               // one value, held as row 0, stands for every row
	Dictionary             // a code for each row, which is a row of Dict
)

// Vector is a column of values. The zero value is ready for Reset.
//
// The exported fields say where the values are, which may be another vector's
// memory or a Parquet page. What the vector has allocated itself is remembered
// apart from them, so one vector can be reused for ever, now borrowing and now
// owning. For that reason it is never copied by assignment: use Alias.
type Vector struct {
	Type *Type
	Form Form
	Len  int

	// Valid has a bit for each value that is not NULL; nil means all. The slot
	// of a NULL is arbitrary: a View or Span there must not be followed, and a
	// NULL struct's fields mean nothing.
	Valid Bitmap
	// Data holds the values in the type's Layout. Read it with Values.
	Data []byte
	// Buffers hold the bytes that Views point to.
	Buffers [][]byte
	// Children match Type.Fields, and may have any form. A struct's have a row
	// for each of its values; Spans index those of a list or map.
	Children []*Vector

	// Codes and Dict replace the four fields above in the Dictionary form. Dict
	// is flat. A NULL row is a code of a NULL entry, so that whatever is
	// computed once per entry covers NULL too.
	Codes []uint32
	Dict  *Vector
	// ID, unless zero, promises that every vector with this ID has the same
	// values. Work on a dictionary that has one can be kept between batches.
	ID uint64

	own storage
}

// storage is what a vector has allocated.
type storage struct {
	_        [0]atomic.Int32 // makes go vet report copies
	data     []uint64
	valid    Bitmap
	codes    []uint32
	rows     []int32
	buffers  [][]byte
	children []*Vector
	text     arena
}

var lastID atomic.Uint64

// NewID returns a value for Vector.ID that was never used before.
func NewID() uint64 { return lastID.Add(1) }

// New returns a flat vector as Reset leaves it.
func New(t *Type, n int) *Vector {
	v := &Vector{}
	v.Reset(t, n)
	return v
}

// Values returns the values of a flat vector, or the one value of a constant.
// T must be as wide as the type's Layout.
func Values[T any](v *Vector) []T { return Reinterpret[T](v.Data) }

// Reinterpret views a slice as elements of another type, without a copy.
// Neither type may hold pointers.
func Reinterpret[To, From any](s []From) []To {
	var to To
	var from From
	n := uintptr(len(s)) * unsafe.Sizeof(from) / unsafe.Sizeof(to)
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(&s[0])), n)
}

// Resized returns s with length n and arbitrary contents, reusing its memory.
func Resized[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return make([]T, n, max(n, 2*cap(s)))
}

// Reset makes v a flat vector of n arbitrary values, none NULL, in its own
// memory. A struct's fields get n rows too; a list's or map's children get
// none. What v held before is no longer valid.
func (v *Vector) Reset(t *Type, n int) {
	v.describe(t, Flat, n)
	v.allocate(n)
	v.own.text.reset()
	v.Buffers = v.own.buffers[:0]
	if t.Kind == KindNull {
		clear(v.OwnValidity())
	}
	childRows := 0
	if t.Kind == KindStruct {
		childRows = n
	}
	for i, child := range v.ownChildren() {
		child.Reset(t.Fields[i].Type, childRows)
	}
}

func (v *Vector) describe(t *Type, form Form, n int) {
	v.Type, v.Form, v.Len = t, form, n
	v.Valid, v.Data, v.Buffers, v.Children = nil, nil, nil, nil
	v.Codes, v.Dict, v.ID = nil, nil, 0
}

func (v *Vector) allocate(n int) {
	size := n * v.Type.Width()
	v.own.data = Resized(v.own.data, (size+7)/8)
	v.Data = Reinterpret[byte](v.own.data)[:size]
}

// ownChildren gives v children of its own. Children is a second slice, so that
// a caller may put a borrowed vector there.
func (v *Vector) ownChildren() []*Vector {
	n := len(v.Type.Fields)
	if n == 0 {
		return nil
	}
	if len(v.own.children) != 2*n {
		v.own.children = make([]*Vector, 2*n)
		for i := range n {
			v.own.children[i] = &Vector{}
		}
	}
	v.Children = v.own.children[n:]
	copy(v.Children, v.own.children[:n])
	return v.Children
}

// ResetDictionary makes v n rows of the flat vector dict, and returns their
// codes for the caller to fill.
func (v *Vector) ResetDictionary(dict *Vector, n int) []uint32 {
	v.describe(dict.Type, Dictionary, n)
	v.own.codes = Resized(v.own.codes, n)
	v.Codes, v.Dict = v.own.codes, dict
	return v.Codes
}

// Repeat turns a flat vector of one row, or a constant, into a constant of n rows.
func (v *Vector) Repeat(n int) { v.Form, v.Len = Constant, n }

// Alias makes v show the rows of src, without a copy.
func (v *Vector) Alias(src *Vector) {
	v.Type, v.Form, v.Len = src.Type, src.Form, src.Len
	v.Valid, v.Data, v.Buffers, v.Children = src.Valid, src.Data, src.Buffers, src.Children
	v.Codes, v.Dict, v.ID = src.Codes, src.Dict, src.ID
}

// Locate returns the vector and the position that hold the value of a row,
// whatever v's form. Hot loops branch on the form once instead.
func (v *Vector) Locate(row int) (*Vector, int) {
	switch v.Form {
	case Constant:
		return v, 0
	case Dictionary:
		return v.Dict, int(v.Codes[row])
	}
	return v, row
}

// IsNull reports whether a row is NULL, in any form.
func (v *Vector) IsNull(row int) bool {
	v, row = v.Locate(row)
	return v.Valid != nil && !v.Valid.Get(row)
}

// MayHaveNulls is false if no row is NULL.
func (v *Vector) MayHaveNulls() bool {
	return v.Valid != nil || v.Form == Dictionary && v.Dict.Valid != nil
}

// OwnValidity makes the Valid of a flat vector a bitmap that the caller may
// write, with the same meaning as before.
func (v *Vector) OwnValidity() Bitmap {
	before := v.Valid
	v.own.valid = Resized(v.own.valid, max(1, Words(v.Len)))
	v.Valid = v.own.valid
	if before == nil {
		v.Valid.Fill()
	} else {
		copy(v.Valid, before)
	}
	return v.Valid
}

// SetNull makes a row of a flat vector NULL.
func (v *Vector) SetNull(row int) {
	if v.Valid == nil || unsafe.SliceData(v.Valid) != unsafe.SliceData(v.own.valid) {
		v.OwnValidity()
	}
	v.Valid.Clear(row)
}

// Size returns the bytes that v has allocated, which leaves out what it borrows.
func (v *Vector) Size() int {
	own := &v.own
	size := 8*(cap(own.data)+cap(own.valid)) + 4*(cap(own.codes)+cap(own.rows)) + own.text.size
	for _, child := range own.children[:len(own.children)/2] {
		size += child.Size()
	}
	return size
}
