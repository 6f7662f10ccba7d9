package writer

import "encoding/binary"

// The types of Thrift's compact protocol.
const (
	thriftTrue   = 1
	thriftFalse  = 2
	thriftInt8   = 3
	thriftInt32  = 5
	thriftInt64  = 6
	thriftString = 8
	thriftList   = 9
	thriftStruct = 12
)

// thrift appends values in the compact protocol. The fields of a struct must
// come in the order of their ids.
type thrift struct {
	out  []byte
	last int // the id of the open struct's last field
}

func (t *thrift) field(id int, kind byte) {
	if step := id - t.last; step <= 15 {
		t.out = append(t.out, byte(step)<<4|kind)
	} else {
		t.out = binary.AppendVarint(append(t.out, kind), int64(id))
	}
	t.last = id
}

func (t *thrift) bool(id int, value bool) { t.field(id, truth(value)) }

func truth(value bool) byte {
	if value {
		return thriftTrue
	}
	return thriftFalse
}

func (t *thrift) int8(id, value int) {
	t.field(id, thriftInt8)
	t.out = append(t.out, byte(value))
}

func (t *thrift) int32(id, value int) {
	t.field(id, thriftInt32)
	t.number(int64(value))
}

func (t *thrift) int64(id int, value int64) {
	t.field(id, thriftInt64)
	t.number(value)
}

func (t *thrift) string(id int, value string) {
	t.field(id, thriftString)
	t.text(value)
}

func (t *thrift) structure(id int, fields func()) {
	t.field(id, thriftStruct)
	t.body(fields)
}

// list writes a field of n items, for which item calls number, flag, text or,
// if they are structs, writes the fields.
func (t *thrift) list(id int, kind byte, n int, item func(i int)) {
	if t.field(id, thriftList); n < 15 {
		t.out = append(t.out, byte(n)<<4|kind)
	} else {
		t.out = binary.AppendUvarint(append(t.out, 0xf0|kind), uint64(n))
	}
	for i := range n {
		if kind == thriftStruct {
			t.body(func() { item(i) })
		} else {
			item(i)
		}
	}
}

func (t *thrift) number(value int64) { t.out = binary.AppendVarint(t.out, value) }

func (t *thrift) flag(value bool) { t.out = append(t.out, truth(value)) }

func (t *thrift) text(value string) {
	t.out = append(binary.AppendUvarint(t.out, uint64(len(value))), value...)
}

// body writes a struct that is not a field.
func (t *thrift) body(fields func()) {
	outer := t.last
	t.last = 0
	fields()
	t.out, t.last = append(t.out, 0), outer
}
