// Package thrift reads Thrift's compact protocol from memory. It allocates
// nothing, and believes no length that the remaining bytes could not hold.
package thrift

import (
	"encoding/binary"
	"errors"
	"iter"
)

// The ways in which reading fails.
var (
	ErrTruncated = errors.New("it ends too soon")
	ErrMalformed = errors.New("it is not valid Thrift")
)

// maxDepth bounds the nesting of skipped values. Parquet's own is below ten.
const maxDepth = 32

type kind uint8

const (
	kindNone kind = iota
	kindTrue
	kindFalse
	kindByte
	kindInt16
	kindInt32
	kindInt64
	kindDouble
	kindBinary
	kindList
	kindSet
	kindMap
	kindStruct
	kindUUID
	kindBoolElement // a boolean outside a field header takes a byte
)

// Reader stands before one value at a time. Its first error sticks: from then
// on, values are zero and loops are empty.
type Reader struct {
	data []byte
	at   int
	next kind // kindNone once the value has been read
	err  error
}

// NewReader returns a reader that stands before a struct.
func NewReader(data []byte) Reader { return Reader{data: data, next: kindStruct} }

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// Offset returns how many bytes have been read.
func (r *Reader) Offset() int { return r.at }

// Fields yields the id of each field of a struct. A field that the loop's body
// does not read is skipped.
func (r *Reader) Fields() iter.Seq[int] {
	return func(yield func(int) bool) {
		if !r.expect(kindStruct, kindStruct) {
			return
		}
		for id := 0; r.field(&id) && yield(id); {
			r.skip(0)
		}
	}
}

// Elements yields the position of each element of a list. An element that the
// loop's body does not read is skipped.
func (r *Reader) Elements() iter.Seq[int] {
	return func(yield func(int) bool) {
		n, element := r.list()
		for i := 0; i < n && r.err == nil; i++ {
			if r.next = element; !yield(i) {
				return
			}
			r.skip(0)
		}
	}
}

// Int reads an integer of any width.
func (r *Reader) Int() int64 {
	isByte := r.next == kindByte
	switch {
	case !r.expect(kindByte, kindInt64):
		return 0
	case isByte:
		return int64(int8(r.byte()))
	}
	return r.zigzag()
}

// Int32 reads an integer that must fit 32 bits.
func (r *Reader) Int32() int32 {
	n := r.Int()
	if n != int64(int32(n)) {
		r.fail(ErrMalformed)
	}
	return int32(n)
}

// Bool reads a boolean.
func (r *Reader) Bool() bool {
	if r.next == kindBoolElement {
		r.next = kindNone
		return kind(r.byte()) == kindTrue
	}
	value := r.next == kindTrue
	return r.expect(kindTrue, kindFalse) && value
}

// Bytes reads a string, without a copy.
func (r *Reader) Bytes() []byte {
	if !r.expect(kindBinary, kindBinary) {
		return nil
	}
	return r.take(r.varint())
}

func (r *Reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.data, r.next = r.data[:r.at], kindNone
}

// expect consumes the next value's kind. If that does not lie from first to
// last it skips the value, as Thrift does: some writers gave ids to fields of
// their own that the format has since given to others.
func (r *Reader) expect(first, last kind) bool {
	if r.next < first || r.next > last {
		r.skip(0)
		return false
	}
	r.next = kindNone
	return r.err == nil
}

func (r *Reader) take(n uint64) []byte {
	if n > uint64(len(r.data)-r.at) {
		r.fail(ErrTruncated)
		return nil
	}
	r.at += int(n)
	return r.data[r.at-int(n) : r.at]
}

func (r *Reader) byte() byte {
	if b := r.take(1); b != nil {
		return b[0]
	}
	return 0
}

func (r *Reader) varint() uint64 {
	value, size := binary.Uvarint(r.data[r.at:])
	switch {
	case size == 0:
		r.fail(ErrTruncated)
	case size < 0:
		r.fail(ErrMalformed)
	default:
		r.at += size
	}
	return value
}

func (r *Reader) zigzag() int64 {
	n := r.varint()
	return int64(n>>1) ^ -int64(n&1)
}

// field reads a field's header, and reports false at the struct's end.
func (r *Reader) field(id *int) bool {
	header := r.byte()
	if r.next = kind(header & 15); r.next == kindNone {
		return false
	}
	if *id += int(header >> 4); header>>4 == 0 {
		*id = int(r.zigzag())
	}
	return r.err == nil
}

func (r *Reader) list() (int, kind) {
	if !r.expect(kindList, kindSet) {
		return 0, kindNone
	}
	header := r.byte()
	n := uint64(header >> 4)
	if n == 15 {
		n = r.varint()
	}
	return r.count(n), elementKind(header)
}

// count checks a number of elements, each of which takes a byte at least.
func (r *Reader) count(n uint64) int {
	if n > uint64(len(r.data)-r.at) {
		r.fail(ErrTruncated)
		return 0
	}
	return int(n)
}

func elementKind(nibble byte) kind {
	if k := kind(nibble & 15); k > kindFalse {
		return k
	}
	return kindBoolElement
}

func (r *Reader) skip(depth int) {
	if depth > maxDepth {
		r.fail(ErrMalformed)
	}
	switch r.next {
	case kindNone, kindTrue, kindFalse:
	case kindByte, kindBoolElement:
		r.take(1)
	case kindInt16, kindInt32, kindInt64:
		r.varint()
	case kindDouble:
		r.take(8)
	case kindUUID:
		r.take(16)
	case kindBinary:
		r.take(r.varint())
	case kindList, kindSet:
		n, element := r.list()
		r.skipElements(depth, n, element)
	case kindMap:
		if n := r.count(r.varint()); n > 0 {
			kinds := r.byte()
			r.skipElements(depth, n, elementKind(kinds>>4), elementKind(kinds))
		}
	case kindStruct:
		for id := 0; r.field(&id); {
			r.skip(depth + 1)
		}
	default:
		r.fail(ErrMalformed)
	}
	r.next = kindNone
}

func (r *Reader) skipElements(depth, n int, kinds ...kind) {
	for ; n > 0 && r.err == nil; n-- {
		for _, r.next = range kinds {
			r.skip(depth + 1)
		}
	}
}
