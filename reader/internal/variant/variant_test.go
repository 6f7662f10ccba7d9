package variant

import (
	"encoding/binary"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// These are spelled by hand from Parquet's VariantEncoding.md.
const (
	keysBA = "\x01\x02\x00\x01\x02ba"
	// {"b": [7, null], "a": "hi"}, with its keys out of order.
	object = "\x02\x02\x00\x01\x03\x00\x0b" + "\x09hi" + "\x03\x02\x00\x02\x03" + "\x0c\x07" + "\x00"
)

func blob(s string) vector.Value { return vector.Value{Type: vector.Blob, Bytes: s} }

func pair(typed *vector.Type) *vector.Type {
	return vector.StructOf(vector.Field{Name: ValueField, Type: vector.Blob}, vector.Field{Name: TypedField, Type: typed})
}

// assemble returns as JSON a part of a variant with the given encoded and typed value.
func assemble(metadata, value string, typed vector.Value, keep Selection, path ...plan.Step) (string, error) {
	t := pair(typed.Type)
	shape, err := shapeOf(t)
	if err != nil {
		return "", err
	}
	a := Assembler{Shape: shape, Rest: path, Keep: keep, Metadata: func(int) ([]byte, error) { return []byte(metadata), nil }}
	v, err := a.Row(vector.FromValues(t, vector.Value{Type: t, Items: []vector.Value{blob(value), typed}}), 0)
	if err != nil || v == "" {
		return "", err
	}
	return string(v.AppendJSON(nil, time.UTC)), nil
}

var untyped = vector.NullValue(vector.Int64)

func key(name string) plan.Step { return plan.Step{Kind: plan.KeyStep, Key: vector.TextValue(name)} }
func index(n int64) plan.Step   { return plan.Step{Kind: plan.IndexStep, Index: n} }

// shreddedA is an object's typed value, in which the key a has a number.
func shreddedA(number vector.Value) vector.Value {
	member := vector.Value{Type: pair(vector.Int64), Items: []vector.Value{vector.NullValue(vector.Blob), number}}
	return vector.Value{Type: vector.StructOf(vector.Field{Name: "a", Type: member.Type}), Items: []vector.Value{member}}
}

func TestEncodedValues(t *testing.T) {
	const (
		wideKeys   = "\xc1\x01\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00k"
		wideObject = "\x66\x01\x00\x00\x00" + "\x00\x00\x00" + "\x00\x00\x01\x00" + "\x04"
	)
	for _, c := range []struct {
		metadata, value string
		typed           vector.Value
		keep            Selection
		path            plan.Path
		want            string
	}{
		{keysBA, object, untyped, nil, nil, `{"a":"hi","b":[7,null]}`},
		{keysBA, object, untyped, Selection{"b": nil, "c": nil}, nil, `{"b":[7,null]}`},
		{keysBA, object, untyped, nil, plan.Path{key("b"), index(1)}, "7"},
		{keysBA, object, untyped, nil, plan.Path{key("b"), index(3)}, ""},
		{keysBA, object, untyped, nil, plan.Path{key("a"), key("b")}, ""},
		{keysBA, object, untyped, nil, plan.Path{index(1)}, ""},
		{keysBA, object, shreddedA(vector.IntValue(vector.Int64, 5)), nil, nil, `{"a":5,"b":[7,null]}`},
		{keysBA, object, shreddedA(untyped), nil, nil, `{"b":[7,null]}`},
		{wideKeys, wideObject, untyped, nil, nil, `{"k":true}`},
	} {
		if got, err := assemble(c.metadata, c.value, c.typed, c.keep, c.path...); got != c.want || err != nil {
			t.Errorf("%q%s: got %s, %v, want %s", c.value, c.path, got, err, c.want)
		}
	}
}

// nest wraps a value in arrays that each point at it so many times.
func nest(value string, depth, times int) string {
	for range depth {
		header := append([]byte{0x0f, byte(times)}, make([]byte, 4*times)...)
		value = string(binary.LittleEndian.AppendUint32(header, uint32(len(value)))) + value
	}
	return value
}

func TestDamageIsNamed(t *testing.T) {
	notShredded := shreddedA(untyped)
	notShredded.Null = true
	for _, c := range []struct {
		metadata, value string
		typed           vector.Value
		want            string
	}{
		{keysBA, "", untyped, "shorter than it claims"},
		{keysBA, object[:len(object)-1], untyped, "shorter than it claims"},
		{keysBA, "\x40\xff\xff\xff\xff", untyped, "shorter than it claims"},
		{keysBA, "\x13\xff\xff\xff\xff\x00", untyped, "shorter than it claims"},
		{keysBA, "\x05\xff", untyped, "not valid UTF-8"},
		{keysBA, "\x20\x27\x00\x00\x00\x00", untyped, "more than 38 digits"},
		{keysBA, "\xfc", untyped, "unsupported: the primitive type 63"},
		{keysBA, nest("\x00", 60, 2), untyped, "its values overlap"},
		{keysBA, nest("\x00", MaxDepth+1, 1), untyped, "nests more than 1000 deep"},
		{"\x02" + keysBA[1:], object, untyped, "unsupported: version 2"},
		{"\x01\x01\x00\x01b", object, untyped, "lacks a key"},
		{"\x01\x02\x00\x01\x02b\xff", object, untyped, "not valid UTF-8"},
		{keysBA, "\x04", vector.IntValue(vector.Int64, 1), "both a value and a typed_value"},
		{keysBA, "\x04", shreddedA(untyped), "both a value and a typed_value"},
		{keysBA, object, notShredded, "should be shredded"},
		{keysBA, object, vector.NullValue(vector.ListOf(vector.Int64)), "cannot be stored as BIGINT"},
	} {
		_, err := assemble(c.metadata, c.value, c.typed, nil)
		if fault.KindOf(err) == fault.Internal || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %q", c.value, err, c.want)
		}
	}
}

// assembleAnything checks that a part, read by itself, is that of the whole.
func assembleAnything(t *testing.T, metadata, value string) {
	whole, wholeErr := assemble(metadata, value, untyped, Selection{"b": nil})
	part, partErr := assemble(metadata, value, untyped, nil, key("b"))
	_, mergedErr := assemble(metadata, value, shreddedA(untyped), nil)
	for _, err := range []error{wholeErr, partErr, mergedErr} {
		if err != nil && fault.KindOf(err) == fault.Internal {
			t.Fatal(err)
		}
	}
	if wholeErr == nil && (partErr != nil || part != "" && whole != `{"b":`+part+`}`) {
		t.Fatalf("%q, %q: the whole is %s, and its part %s, %v", metadata, value, whole, part, partErr)
	}
}

func TestRandomDamage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		data := []byte(keysBA + object)
		for range 1 + random.IntN(2) {
			data[random.IntN(len(data))] = byte(random.Uint32() >> (24 + random.IntN(8)))
		}
		assembleAnything(t, string(data[:len(keysBA)]), string(data[len(keysBA):]))
	}
}

func FuzzEncoded(f *testing.F) {
	for _, value := range []string{object, nest(object, 2, 1), "\x28\x02" + strings.Repeat("\x01", 16), "\x48" + strings.Repeat("\x7f", 8)} {
		f.Add(keysBA, value)
	}
	f.Fuzz(assembleAnything)
}
