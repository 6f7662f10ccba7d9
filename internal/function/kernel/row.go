package kernel

import (
	"unsafe"

	"flightd/internal/fault"
	"flightd/internal/vector"
)

// Row is the arguments of one row, for kernels that are off the hot path.
type Row struct {
	*Site
	Args  []*vector.Vector
	Index int

	null bool
	err  error
}

// At returns the value of a row that is not NULL, in any form.
func At[T any](v *vector.Vector, row int) T {
	v, row = v.Locate(row)
	return vector.Values[T](v)[row]
}

// String views bytes as a string, which is valid only as long as they are.
func String(s []byte) string { return unsafe.String(unsafe.SliceData(s), len(s)) }

// Has reports whether the call has that argument.
func (r *Row) Has(arg int) bool { return arg < len(r.Args) }

// IsNull reports whether a Raw argument is NULL.
func (r *Row) IsNull(arg int) bool { return r.Args[arg].IsNull(r.Index) }

// Int returns an argument of any integer layout.
func (r *Row) Int(arg int) int64 {
	switch v := r.Args[arg]; v.Type.Layout() {
	case vector.LayoutInt64:
		return At[int64](v, r.Index)
	case vector.LayoutInt32:
		return int64(At[int32](v, r.Index))
	default:
		return v.Value(r.Index).Int
	}
}

// Float returns a DOUBLE argument.
func (r *Row) Float(arg int) float64 { return At[float64](r.Args[arg], r.Index) }

// Interval returns an INTERVAL argument.
func (r *Row) Interval(arg int) vector.Interval { return At[vector.Interval](r.Args[arg], r.Index) }

// Span returns the elements of a list or map argument, as rows of its children.
func (r *Row) Span(arg int) (vector.Span, []*vector.Vector) {
	v, row := r.Args[arg].Locate(r.Index)
	return vector.Values[vector.Span](v)[row], v.Children
}

// Bytes returns a text or blob argument.
func (r *Row) Bytes(arg int) []byte { return r.Args[arg].Bytes(r.Index) }

// Text is Bytes as a string, which must be cloned to outlive the batch.
func (r *Row) Text(arg int) string { return String(r.Bytes(arg)) }

// Value boxes an argument.
// One that is too large fails the call, and is NULL.
func (r *Row) Value(arg int) vector.Value {
	if !r.CanBox(arg) {
		return vector.NullValue(r.Args[arg].Type)
	}
	return r.Args[arg].Value(r.Index)
}

// CanBox fails the call unless an argument is small enough to be boxed.
func (r *Row) CanBox(arg int) bool {
	return CanBox(r.Args[arg], r.Index) || r.Check(TooLarge(r.Call.Name))
}

// SetNull makes the row's result NULL, whatever the function returns.
func (r *Row) SetNull() { r.null = true }

// Failf fails the call for a mistake in the query or its data.
func (r *Row) Failf(format string, args ...any) { r.Check(fault.Invalidf(format, args...)) }

// OutOfRange fails the call with the row's RangeError.
func (r *Row) OutOfRange() { r.Check(r.RangeError(r.Args, r.Index)) }

// Check fails the call unless err is nil, and reports whether it is.
func (r *Row) Check(err error) bool {
	if r.err == nil {
		r.err = err
	}
	return err == nil
}

// Canceled fails the call if the query has been canceled. A function asks it
// within a row if its time can grow with the product of two arguments' sizes.
func (r *Row) Canceled() bool { return r.err != nil || !r.Check(r.Env.Err()) }

// Fits fails the call unless count pieces of that many bytes are within MaxBytes.
func (r *Row) Fits(count int64, size int) bool {
	return size == 0 || count <= MaxBytes/int64(size) || r.Check(TooLarge(r.Call.Name))
}

// Holds fails the call unless so many elements are within MaxElements.
func (r *Row) Holds(count int64) bool { return count <= MaxElements || r.Check(TooLarge(r.Call.Name)) }

// Keeps charges for a vector that the kernel is filling, and reports whether the call may go on.
func (r *Row) Keeps(v *vector.Vector) bool {
	return r.Check(r.Charge.Cover(int64(v.Size()))) && r.err == nil
}

func (r *Row) moveTo(index int) {
	const rowsPerCheck = 32
	if r.Index, r.null = index, false; index&(rowsPerCheck-1) == 0 {
		r.err = r.Env.Err()
	}
}

// Each makes a kernel of a function that writes row r.Index of out.
func Each(site *Site, f func(r *Row, out *vector.Vector)) Func {
	r := &Row{Site: site}
	return func(args []*vector.Vector, out *vector.Vector) error {
		r.Args, r.err = args, nil
		for i := range out.Len {
			r.moveTo(i)
			if f(r, out); r.err != nil {
				return r.err
			}
			if r.null {
				out.SetNull(i)
			}
		}
		return nil
	}
}

// Scalars prepares a function whose result is held as a T.
func Scalars[T any](f func(r *Row) T) Prepare {
	return func(site *Site) (Func, error) {
		return Each(site, func(r *Row, out *vector.Vector) { vector.Values[T](out)[r.Index] = f(r) }), nil
	}
}

// Strings prepares a function that appends its text or blob to an empty dst.
func Strings(f func(r *Row, dst []byte) []byte) Prepare {
	return func(site *Site) (Func, error) {
		var text []byte
		var total int64
		return Each(site, func(r *Row, out *vector.Vector) {
			if r.Index == 0 {
				total = 0
			}
			text = f(r, text[:0])
			if total += int64(len(text)); r.Fits(total, 1) {
				out.SetBytes(r.Index, text)
			}
		}), nil
	}
}

// Appending prepares a function that appends its one result to out.
func Appending(f func(r *Row, out *vector.Vector)) Prepare {
	return func(site *Site) (Func, error) {
		r := &Row{Site: site}
		return func(args []*vector.Vector, out *vector.Vector) error {
			n := out.Len
			out.Reset(out.Type, 0)
			r.Args, r.err = args, nil
			for i := 0; i < n && r.err == nil; i++ {
				r.moveTo(i)
				if f(r, out); out.Children != nil && r.Keeps(out) {
					r.Holds(int64(out.Children[0].Len))
				}
			}
			return r.err
		}, nil
	}
}

// Boxed prepares a function with a result of any type.
func Boxed(f func(r *Row) vector.Value) Prepare {
	return Appending(func(r *Row, out *vector.Vector) {
		result := f(r)
		result.Null = result.Null || r.null || r.err != nil
		out.AppendValue(result)
	})
}

// Parsed remembers what was last made of a text argument, so that a constant
// pattern or format is parsed once. The zero value is ready for use.
type Parsed[T any] struct {
	source string
	value  T
	ok     bool
}

// Get returns parse(source). parse may keep its argument.
func (p *Parsed[T]) Get(source []byte, parse func(string) (T, error)) (_ T, err error) {
	if !p.ok || p.source != string(source) {
		p.source = string(source)
		p.value, err = parse(p.source)
		p.ok = err == nil
	}
	return p.value, err
}

// FromTest makes the Strict kernel that gives a test's verdicts.
func FromTest(test Test) Func {
	var passed []int32
	return func(args []*vector.Vector, out *vector.Vector) error {
		passed = vector.Resized(passed, out.Len)
		clear(out.Data)
		for _, row := range passed[:test(args[0], vector.Rows(out.Len), passed)] {
			out.Data[row] = 1
		}
		return nil
	}
}

// With prepares a kernel that has a state of its own in each lane, at first zero.
func With[State any](prepare func(*State) Prepare) Prepare {
	return func(site *Site) (Func, error) { return prepare(new(State))(site) }
}
