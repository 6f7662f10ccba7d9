package wire

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"flightd/internal/fault"
)

func tooDeep() error {
	return fault.Errorf(fault.Exhausted, "the plan is nested more than %d messages deep", MaxDepth)
}

// check walks an encoded message without building it.
func check(data []byte, message protoreflect.MessageDescriptor, depth int) error {
	if depth > MaxDepth {
		return tooDeep()
	}
	fields := message.Fields()
	for len(data) > 0 {
		number, kind, tagSize := protowire.ConsumeTag(data)
		if tagSize < 0 || kind == protowire.StartGroupType {
			return fault.Invalidf("malformed plan: %s is neither protobuf nor JSON", message.FullName())
		}
		size := protowire.ConsumeFieldValue(number, kind, data[tagSize:])
		if size < 0 {
			return fault.Invalidf("malformed plan: field %d of %s: %v", number, message.FullName(), protowire.ParseError(size))
		}
		value := data[tagSize : tagSize+size]
		data = data[tagSize+size:]

		field, below := fields.ByNumber(number), depth+1
		if field == nil {
			if extras := extrasOf(message); extras != nil {
				field, below = extras.ByNumber(number), depth+extraDepth
			}
		}
		switch {
		case field == nil:
			return fault.Unsupportedf("field %d of %s", number, message.FullName())
		case kind != wireType(field.Kind()) && (kind != protowire.BytesType || !field.IsList()):
			return fault.Invalidf("malformed plan: %s has the wrong wire type", field.FullName())
		case field.Message() != nil:
			inner, _ := protowire.ConsumeBytes(value)
			if err := check(inner, field.Message(), below); err != nil {
				return err
			}
		}
	}
	return nil
}

// wireType covers the kinds that Substrait uses.
func wireType(kind protoreflect.Kind) protowire.Type {
	switch kind {
	case protoreflect.MessageKind, protoreflect.StringKind, protoreflect.BytesKind:
		return protowire.BytesType
	case protoreflect.FloatKind:
		return protowire.Fixed32Type
	case protoreflect.DoubleKind:
		return protowire.Fixed64Type
	}
	return protowire.VarintType
}
