// Package subfields converts between the required subfields extension of a
// ReadRel and the paths of the engine's reads.
package subfields

import (
	"fmt"
	"slices"
	"time"

	"github.com/substrait-io/substrait-protobuf/go/substraitpb/extensions"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/emptypb"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/names"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/substrait/internal/flightdpb"
	"flightd/substrait/internal/wire"
)

// The extension's messages.
type (
	Extension = flightdpb.RequiredSubfieldsExtension
	Column    = flightdpb.RequiredSubfieldsExtension_ColumnSubfields
	Subfield  = flightdpb.RequiredSubfieldsExtension_Subfield
	Element   = flightdpb.RequiredSubfieldsExtension_PathElement
)

// Find returns the columns that a read declares: those of its enhancement, or
// else those among its optimizations. Another enhancement is an error.
func Find(advanced *extensions.AdvancedExtension) ([]*Column, error) {
	candidates := advanced.GetOptimization()
	if enhancement := advanced.GetEnhancement(); enhancement != nil {
		if !wire.Holds(enhancement, &Extension{}) {
			return nil, fault.Unsupportedf("enhancement %q", enhancement.GetTypeUrl())
		}
		candidates = []*anypb.Any{enhancement}
	}
	var columns []*Column
	for _, packed := range candidates {
		if extension := (&Extension{}); wire.Holds(packed, extension) {
			if err := wire.Unpack(packed, extension); err != nil {
				return nil, err
			}
			columns = append(columns, extension.GetColumns()...)
		}
	}
	return columns, nil
}

// Paths resolves a declared column's subfields against its type.
func Paths(column *Column, t *vector.Type) ([]plan.Path, error) {
	if len(column.GetSubfields()) == 0 {
		return nil, fault.Invalidf("required subfields: column %q is listed without a subfield", column.GetColumn())
	}
	paths := make([]plan.Path, len(column.GetSubfields()))
	for i, subfield := range column.GetSubfields() {
		paths[i] = plan.Path{}
		below := t
		for _, element := range subfield.GetElements() {
			step, next, err := resolve(element, below)
			if err != nil {
				return nil, fmt.Errorf("required subfields of %s%s: %w", column.GetColumn(), paths[i], err)
			}
			paths[i], below = append(paths[i], step), next
		}
	}
	return paths, nil
}

// resolve returns an element's step from a value of type t, and the type that
// it leads to, which is nil at the end of a path.
func resolve(element *Element, t *vector.Type) (plan.Step, *vector.Type, error) {
	if t == nil {
		return plan.Step{}, nil, fault.Invalidf("the path must end here")
	}
	if step, ok := variantStep(element); ok && t.Kind == vector.KindVariant {
		return step, t, nil
	}
	isList, isMap := t.Kind == vector.KindList, t.Kind == vector.KindMap
	switch e := element.GetElement().(type) {
	case *flightdpb.RequiredSubfieldsExtension_PathElement_Field:
		if t.Kind == vector.KindStruct {
			return fieldStep(t, e.Field)
		}
	case *flightdpb.RequiredSubfieldsExtension_PathElement_StringKey:
		if entry := entryOf(t); entry != nil && entry.Key().Kind == vector.KindText {
			return keyStep(entry, vector.TextValue(e.StringKey))
		}
	case *flightdpb.RequiredSubfieldsExtension_PathElement_LongKey:
		if isMap && t.Key().IsInteger() {
			return keyStep(t, vector.IntValue(vector.Int64, e.LongKey))
		}
		if isList && e.LongKey > 0 {
			return plan.Step{Kind: plan.IndexStep, Index: e.LongKey}, t.Element(), nil
		}
	case *flightdpb.RequiredSubfieldsExtension_PathElement_CastKey:
		if entry := entryOf(t); entry != nil && !entry.Key().IsNested() {
			return keyStep(entry, vector.TextValue(e.CastKey))
		}
	case *flightdpb.RequiredSubfieldsExtension_PathElement_Every:
		if isList || isMap {
			return plan.Step{Kind: plan.EveryStep}, t.Element(), nil
		}
	case *flightdpb.RequiredSubfieldsExtension_PathElement_Keys:
		if entryOf(t) != nil {
			return plan.Step{Kind: plan.KeysStep}, nil, nil
		}
	case *flightdpb.RequiredSubfieldsExtension_PathElement_Size:
		if isList || isMap {
			return plan.Step{Kind: plan.SizeStep}, nil, nil
		}
	case *flightdpb.RequiredSubfieldsExtension_PathElement_Presence:
		return plan.Step{Kind: plan.PresenceStep}, nil, nil
	}
	return plan.Step{}, nil, fault.Invalidf("the element {%v} matches nothing in %s", element, t)
}

// variantStep takes a field's name for a key, spelled exactly.
func variantStep(element *Element) (plan.Step, bool) {
	switch e := element.GetElement().(type) {
	case *flightdpb.RequiredSubfieldsExtension_PathElement_Field:
		return plan.Step{Kind: plan.KeyStep, Key: vector.TextValue(e.Field)}, true
	case *flightdpb.RequiredSubfieldsExtension_PathElement_StringKey:
		return plan.Step{Kind: plan.KeyStep, Key: vector.TextValue(e.StringKey)}, true
	case *flightdpb.RequiredSubfieldsExtension_PathElement_LongKey:
		return plan.Step{Kind: plan.IndexStep, Index: e.LongKey}, e.LongKey > 0
	}
	return plan.Step{}, false
}

// entryOf returns the type whose Key and Element are those of a map, or of a
// list of key and value structs, or nil.
func entryOf(t *vector.Type) *vector.Type {
	switch {
	case t.Kind == vector.KindMap:
		return t
	case t.Kind == vector.KindList && t.Element().Kind == vector.KindStruct && len(t.Element().Fields) == 2:
		return t.Element()
	}
	return nil
}

func fieldStep(t *vector.Type, name string) (plan.Step, *vector.Type, error) {
	i := vector.FindField(t.Fields, name)
	if i < 0 {
		return plan.Step{}, nil, fault.Invalidf("there is no field %q%s", name, Hint(name, t.Fields))
	}
	return plan.Step{Kind: plan.FieldStep, Field: t.Fields[i].Name}, t.Fields[i].Type, nil
}

// Hint suggests the field whose name is nearest, as the end of an error message.
func Hint(name string, fields []vector.Field) string {
	candidates := make([]string, len(fields))
	for i, field := range fields {
		candidates[i] = field.Name
	}
	return names.Hint(name, candidates)
}

func keyStep(entry *vector.Type, key vector.Value) (plan.Step, *vector.Type, error) {
	if !key.Type.Equal(entry.Key()) {
		cast, err := function.Cast(plan.Constant(key), entry.Key(), false)
		if err == nil {
			key, err = function.Constant(cast, &function.Env{})
		}
		if err != nil {
			return plan.Step{}, nil, err
		}
	}
	return plan.Step{Kind: plan.KeyStep, Key: key}, entry.Element(), nil
}

// Declare returns the declaration of a column's paths, or nil if they cover it whole.
func Declare(field vector.Field, paths []plan.Path) *Column {
	if paths == nil || slices.ContainsFunc(paths, func(path plan.Path) bool { return len(path) == 0 }) {
		return nil
	}
	if len(paths) == 0 {
		paths = []plan.Path{{{Kind: plan.PresenceStep}}}
	}
	column := &Column{Column: field.Name}
	for _, path := range paths {
		subfield, t := &Subfield{}, field.Type
		for _, step := range path {
			subfield.Elements = append(subfield.Elements, elementOf(step, t))
			t = typeAfter(step, t)
		}
		column.Subfields = append(column.Subfields, subfield)
	}
	return column
}

func typeAfter(step plan.Step, t *vector.Type) *vector.Type {
	if t.Kind == vector.KindVariant {
		return t
	}
	switch step.Kind {
	case plan.FieldStep:
		return t.Fields[vector.FindField(t.Fields, step.Field)].Type
	case plan.KeyStep:
		return entryOf(t).Element()
	case plan.IndexStep, plan.EveryStep:
		return t.Element()
	}
	return nil
}

func elementOf(step plan.Step, from *vector.Type) *Element {
	out, key := &Element{}, step.Key
	switch step.Kind {
	case plan.FieldStep:
		out.Element = &flightdpb.RequiredSubfieldsExtension_PathElement_Field{Field: step.Field}
	case plan.IndexStep:
		out.Element = &flightdpb.RequiredSubfieldsExtension_PathElement_LongKey{LongKey: step.Index}
	case plan.EveryStep:
		out.Element = &flightdpb.RequiredSubfieldsExtension_PathElement_Every{Every: &emptypb.Empty{}}
	case plan.KeysStep:
		out.Element = &flightdpb.RequiredSubfieldsExtension_PathElement_Keys{Keys: &emptypb.Empty{}}
	case plan.SizeStep:
		out.Element = &flightdpb.RequiredSubfieldsExtension_PathElement_Size{Size: &emptypb.Empty{}}
	case plan.PresenceStep:
		out.Element = &flightdpb.RequiredSubfieldsExtension_PathElement_Presence{Presence: &emptypb.Empty{}}
	case plan.KeyStep:
		switch {
		case key.Type.Kind == vector.KindText:
			out.Element = &flightdpb.RequiredSubfieldsExtension_PathElement_StringKey{StringKey: key.Bytes}
		case key.Type.IsInteger() && from.Kind == vector.KindMap && (key.Int >= 0 || !key.Type.IsUnsigned()):
			out.Element = &flightdpb.RequiredSubfieldsExtension_PathElement_LongKey{LongKey: key.Int}
		default:
			out.Element = &flightdpb.RequiredSubfieldsExtension_PathElement_CastKey{CastKey: string(key.AppendText(nil, time.UTC))}
		}
	}
	return out
}
