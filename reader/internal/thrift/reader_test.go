package thrift

import (
	"errors"
	"strings"
	"testing"
)

func TestUnknownFieldsAreSkipped(t *testing.T) {
	// A boolean, a double, a list of booleans, a map, a struct; then field 300.
	data := "\x11" + "\x1712345678" + "\x19\x21\x01\x02" + "\x1b\x01\x85\x01k\x02" + "\x1c\x18\x02ab\x00" + "\x05\xd8\x04\x05" + "\x00"
	r := NewReader([]byte(data))
	var got int64
	for id := range r.Fields() {
		if id == 300 {
			got = r.Int()
		}
	}
	if got != -3 || r.Err() != nil || r.Offset() != len(data) {
		t.Errorf("got %d and %v after %d bytes", got, r.Err(), r.Offset())
	}
}

func TestBadInput(t *testing.T) {
	for data, want := range map[string]error{
		"\x18\x7fab":                       ErrTruncated,
		"\x19\xfc\xff\xff\xff\xff\x07\x00": ErrTruncated, // two billion structs
		strings.Repeat("\x1c", 100_000):    ErrMalformed,
		"\x1f":                             ErrMalformed,
		"\x28\x00\x00":                     nil, // a string where an integer is read
	} {
		r := NewReader([]byte(data))
		for id := range r.Fields() {
			if id == 2 {
				r.Int()
			}
		}
		if !errors.Is(r.Err(), want) {
			t.Errorf("%.20q: got %v, want %v", data, r.Err(), want)
		}
	}
}
