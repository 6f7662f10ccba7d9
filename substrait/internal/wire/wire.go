// Package wire decodes plans of any version of Substrait, from binary protobuf
// or its JSON form, and never drops a field.
//
// JSON is first turned into binary. The binary form is checked for depth and
// for fields that no version has, and only then parsed. Fields of other
// versions stay in each message's unknown bytes, where Extras finds them.
package wire

import (
	"bytes"
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/anypb"

	"flightd/internal/fault"
	"flightd/substrait/internal/versionspb"
)

const (
	// MaxBytes bounds a plan in either form.
	MaxBytes = 64 << 20
	// MaxDepth bounds the nesting of messages. A relation takes two levels, and a
	// function call three.
	MaxDepth = 9000
	// extraDepth is what a message of another version counts for. Its bytes are
	// copied once for each such message around it.
	extraDepth = 100
)

// Decode parses a plan.
func Decode(data []byte) (*pb.Plan, error) {
	if len(data) > MaxBytes {
		return nil, fault.Errorf(fault.Exhausted, "the plan has %d bytes; the limit is %d", len(data), MaxBytes)
	}
	plan := &pb.Plan{}
	if text := bytes.TrimPrefix(data, []byte("\ufeff")); isJSON(text) {
		var err error
		if data, err = transcode(text, plan.ProtoReflect().Descriptor()); err != nil {
			return nil, err
		}
	} else if !bytes.ContainsFunc(data, isControl) {
		return nil, fault.Invalidf("malformed plan: %.20q is neither binary Substrait nor a JSON object", data)
	}
	if err := unmarshal(data, plan); err != nil {
		return nil, err
	}
	return plan, nil
}

// isJSON tells the forms apart. A binary plan may start with a newline and a
// brace too, as field 1 of length 123, but control characters follow at once.
func isJSON(data []byte) bool {
	rest, found := bytes.CutPrefix(bytes.TrimLeft(data, whitespace), []byte("{"))
	rest = bytes.TrimLeft(rest, whitespace)
	return found && (len(rest) == 0 || rest[0] >= ' ')
}

// isControl finds what every binary plan has, such as the tag of its relations.
func isControl(r rune) bool { return r < ' ' && !strings.ContainsRune(whitespace, r) }

const whitespace = " \t\r\n"

func unmarshal(data []byte, into proto.Message) error {
	if err := check(data, into.ProtoReflect().Descriptor(), 0); err != nil {
		return err
	}
	if err := proto.Unmarshal(data, into); err != nil {
		return fault.Invalidf("malformed plan: %v", err)
	}
	return nil
}

// Check applies Decode's checks of depth and of unknown fields to a plan that
// may have come from elsewhere.
func Check(plan *pb.Plan) error {
	data, err := proto.Marshal(plan)
	if err != nil {
		return fault.Invalidf("malformed plan: %v", err)
	}
	return check(data, plan.ProtoReflect().Descriptor(), 0)
}

// Extras decodes the fields of other versions that a message carries. T is the
// message of package versionspb with the same name.
func Extras[T any, Message interface {
	*T
	proto.Message
}](of proto.Message) (Message, error) {
	unknown := of.ProtoReflect().GetUnknown()
	if len(unknown) == 0 {
		return nil, nil
	}
	extras := Message(new(T))
	if err := proto.Unmarshal(unknown, extras); err != nil {
		return nil, fault.Invalidf("malformed plan: %v", err)
	}
	return extras, nil
}

// extrasOf returns the fields that other versions add to a message, or nil.
func extrasOf(message protoreflect.MessageDescriptor) protoreflect.FieldDescriptors {
	extras := versionspb.File_substrait_internal_versionspb_versions_proto.Messages().ByName(message.Name())
	if extras == nil || !strings.HasPrefix(string(message.FullName()), "substrait.") {
		return nil
	}
	return extras.Fields()
}

// typeName returns the full name of the message that a type URL stands for.
// Gluten's subfield extension is a subset of ours, whatever its package.
func typeName(url string) protoreflect.FullName {
	name := protoreflect.FullName(url[strings.LastIndexByte(url, '/')+1:])
	if name.Name() == "RequiredSubfieldsExtension" {
		return "flightd.RequiredSubfieldsExtension"
	}
	return name
}

// Holds reports whether packed holds a message of the given message's type.
func Holds(packed *anypb.Any, like proto.Message) bool {
	return typeName(packed.GetTypeUrl()) == proto.MessageName(like)
}

// Unpack decodes packed, which Holds a message like into.
func Unpack(packed *anypb.Any, into proto.Message) error { return unmarshal(packed.GetValue(), into) }
