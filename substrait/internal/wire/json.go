package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"flightd/internal/fault"
	"flightd/internal/names"
	_ "flightd/substrait/internal/flightdpb" // registers the types that an Any may hold
)

// transcoder turns protobuf's JSON form into its binary form. Package protojson
// cannot: it has no place for the fields of other versions, and it rejects an
// Any of an unknown type even where Substrait says to ignore it.
type transcoder struct {
	in  *json.Decoder
	out []byte
}

func newTranscoder(text []byte) *transcoder {
	t := &transcoder{in: json.NewDecoder(bytes.NewReader(text))}
	t.in.UseNumber()
	return t
}

func transcode(text []byte, message protoreflect.MessageDescriptor) ([]byte, error) {
	t := newTranscoder(text)
	err := t.document(message)
	if err == nil {
		return t.out, nil
	}
	kind := fault.KindOf(err)
	if kind == fault.Internal {
		kind = fault.Invalid
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	before := text[:t.in.InputOffset()]
	line, column := 1+bytes.Count(before, []byte("\n")), len(before)-bytes.LastIndexByte(before, '\n')
	return nil, fault.Errorf(kind, "JSON plan, line %d, column %d: %w", line, column, err)
}

func (t *transcoder) document(message protoreflect.MessageDescriptor) error {
	if first, err := t.in.Token(); err != nil || first != json.Delim('{') {
		return fmt.Errorf("%s must be an object", message.FullName())
	}
	if err := t.members(message, 0); err != nil {
		return err
	}
	if _, err := t.in.Token(); !errors.Is(err, io.EOF) {
		return errors.New("text follows the plan")
	}
	return nil
}

// members reads an object, from after its opening brace.
func (t *transcoder) members(message protoreflect.MessageDescriptor, depth int) error {
	if depth > MaxDepth {
		return tooDeep()
	}
	var seen []protoreflect.Descriptor
	for t.in.More() {
		key, err := t.key()
		if err != nil {
			return err
		}
		field, err := fieldNamed(message, key)
		if err != nil {
			return err
		}
		first, err := t.in.Token()
		if err != nil {
			return err
		}
		if first == nil {
			continue
		}
		var slot protoreflect.Descriptor = field
		if oneof := field.ContainingOneof(); oneof != nil {
			slot = oneof
		}
		if slices.Contains(seen, slot) {
			return fmt.Errorf("%s is set twice", slot.FullName())
		}
		seen = append(seen, slot)
		if err := t.field(field, first, depth); err != nil {
			return err
		}
	}
	_, err := t.in.Token()
	return err
}

func (t *transcoder) key() (string, error) {
	token, err := t.in.Token()
	key, _ := token.(string) // the decoder admits nothing else here
	return key, err
}

func fieldNamed(message protoreflect.MessageDescriptor, name string) (protoreflect.FieldDescriptor, error) {
	for _, fields := range [...]protoreflect.FieldDescriptors{message.Fields(), extrasOf(message)} {
		if fields == nil {
			continue
		}
		if field := fields.ByJSONName(name); field != nil {
			return field, nil
		}
		if field := fields.ByTextName(name); field != nil {
			return field, nil
		}
	}
	known := make([]string, message.Fields().Len())
	for i := range known {
		known[i] = message.Fields().Get(i).JSONName()
	}
	return nil, fault.Unsupportedf("field %q of %s%s", name, message.FullName(), names.Hint(name, known))
}

// field reads a member's value, given its first token. A list may be a lone
// value, since AdvancedExtension.optimization once was.
func (t *transcoder) field(field protoreflect.FieldDescriptor, first json.Token, depth int) error {
	if !field.IsList() || first != json.Delim('[') {
		return t.value(field, first, depth)
	}
	for {
		token, err := t.in.Token()
		if err != nil || token == json.Delim(']') {
			return err
		}
		if err := t.value(field, token, depth); err != nil {
			return err
		}
	}
}

// lengthSize is the fixed size of a message's length, which is written after
// the message itself. A varint may have more bytes than it needs.
const lengthSize = 5

func (t *transcoder) value(field protoreflect.FieldDescriptor, first json.Token, depth int) (err error) {
	t.out = protowire.AppendTag(t.out, field.Number(), wireType(field.Kind()))
	if field.Message() == nil {
		t.out, err = appendScalar(t.out, field, first)
		return err
	}
	if first != json.Delim('{') {
		return fmt.Errorf("%s must be an object", field.FullName())
	}
	start := len(t.out)
	t.out = append(t.out, make([]byte, lengthSize)...)
	if field.Message().FullName() == "google.protobuf.Any" {
		err = t.packed(field.Message())
	} else {
		err = t.members(field.Message(), depth+1)
	}
	if err != nil {
		return err
	}
	length := len(t.out) - start - lengthSize
	for i := range lengthSize {
		t.out[start+i] = byte(length>>(7*i)) | 0x80
	}
	t.out[start+lengthSize-1] &^= 0x80
	return nil
}

// packed reads an Any. Of a type that is not ours, only the name is kept.
func (t *transcoder) packed(anyMessage protoreflect.MessageDescriptor) error {
	members := map[string]json.RawMessage{}
	for t.in.More() {
		key, err := t.key()
		if err != nil {
			return err
		}
		var value json.RawMessage
		if err := t.in.Decode(&value); err != nil {
			return err
		}
		members[key] = value
	}
	if _, err := t.in.Token(); err != nil {
		return err
	}
	if members["@type"] == nil {
		// Rust's producers write the fields of the Any itself.
		encoded, err := retranscode(members, anyMessage)
		t.out = append(t.out, encoded...)
		return err
	}
	var url string
	if err := json.Unmarshal(members["@type"], &url); err != nil {
		return err
	}
	delete(members, "@type")
	t.out = protowire.AppendString(protowire.AppendTag(t.out, 1, protowire.BytesType), url)
	known, err := protoregistry.GlobalTypes.FindMessageByName(typeName(url))
	if err != nil || known.Descriptor().ParentFile().Package() != "flightd" {
		return nil // the binder ignores or refuses it by its name
	}
	encoded, err := retranscode(members, known.Descriptor())
	t.out = protowire.AppendBytes(protowire.AppendTag(t.out, 2, protowire.BytesType), encoded)
	return err
}

func retranscode(members map[string]json.RawMessage, message protoreflect.MessageDescriptor) ([]byte, error) {
	text, err := json.Marshal(members)
	if err != nil {
		return nil, err
	}
	t := newTranscoder(text)
	err = t.document(message)
	return t.out, err
}
