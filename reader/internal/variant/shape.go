// Package variant makes the engine's variants from Parquet's: from the binary
// encoding, and from the typed columns into which a writer shredded it.
//
//	v: metadata           the keys of the encoded objects
//	   value              the encoded value, or the keys that typed_value lacks
//	   typed_value        a primitive, a list of such pairs, or:
//	      a: value        the value of key a, if it has another type
//	         typed_value
package variant

import (
	"slices"
	"strings"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// The fields of a variant's struct.
const (
	MetadataField = "metadata"
	ValueField    = "value"
	TypedField    = "typed_value"
)

// Shape describes a struct of a value and a typed value.
type Shape struct {
	value, typed int // the fields' positions, or -1
	// One of these is set if the typed value is not a primitive.
	members []member // by name
	element *Shape
}

type member struct {
	name     string
	position int
	*Shape
}

func fieldNamed(t *vector.Type, name string) int {
	return slices.IndexFunc(t.Fields, func(f vector.Field) bool { return f.Name == name && f.Type.Kind != vector.KindNull })
}

// ShapeOf checks the struct in which a file stores a variant.
func ShapeOf(t *vector.Type) (*Shape, error) {
	if at := fieldNamed(t, MetadataField); at < 0 || t.Fields[at].Type.Kind != vector.KindBlob {
		return nil, errShape(t)
	}
	return shapeOf(t)
}

func errShape(t *vector.Type) error { return fault.Corruptf("a variant cannot be stored as %s", t) }

func shapeOf(t *vector.Type) (_ *Shape, err error) {
	s := &Shape{value: fieldNamed(t, ValueField), typed: fieldNamed(t, TypedField)}
	if t.Kind != vector.KindStruct || s.value < 0 && s.typed < 0 || s.value >= 0 && t.Fields[s.value].Type.Kind != vector.KindBlob {
		return nil, errShape(t)
	}
	if s.typed < 0 {
		return s, nil
	}
	switch typed := t.Fields[s.typed].Type; typed.Kind {
	case vector.KindList:
		s.element, err = shapeOf(typed.Element())
	case vector.KindStruct:
		s.members, err = membersOf(typed)
	case vector.KindMap, vector.KindInterval, vector.KindVariant:
		err = errShape(t)
	}
	return s, err
}

func membersOf(t *vector.Type) ([]member, error) {
	members := make([]member, len(t.Fields))
	for i, field := range t.Fields {
		shape, err := shapeOf(field.Type)
		if err != nil {
			return nil, err
		}
		members[i] = member{field.Name, i, shape}
	}
	slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.name, b.name) })
	if len(slices.CompactFunc(members, func(a, b member) bool { return a.name == b.name })) < len(t.Fields) {
		return nil, errShape(t)
	}
	return members, nil
}

func (s *Shape) member(name string) *Shape {
	if at, ok := slices.BinarySearchFunc(s.members, name, func(m member, name string) int { return strings.Compare(m.name, name) }); ok {
		return s.members[at].Shape
	}
	return nil
}

// HasValue reports whether there is a field for encoded values.
func (s *Shape) HasValue() bool { return s.value >= 0 }

// HasTyped reports whether there is a field for typed values.
func (s *Shape) HasTyped() bool { return s.typed >= 0 }

func (s *Shape) isPrimitive() bool { return s.HasTyped() && s.members == nil && s.element == nil }

// Into returns a path followed by some fields.
func Into(path plan.Path, fields ...string) plan.Path {
	path = slices.Clip(path)
	for _, name := range fields {
		path = append(path, plan.Step{Kind: plan.FieldStep, Field: name})
	}
	return path
}

// Descend follows a path of keys and positions as far as it is shredded. It
// returns the stored path to that struct, its shape, and the steps that are left
// for its encoded value. A writer may not put a shredded part anywhere else.
func (s *Shape) Descend(path plan.Path) (stored plan.Path, _ *Shape, rest plan.Path) {
	for ; len(path) > 0; path = path[1:] {
		switch step := path[0]; {
		case step.Kind == plan.IndexStep && s.element != nil:
			stored, s = append(Into(stored, TypedField), step), s.element
		case step.Kind == plan.KeyStep && s.member(step.Key.Bytes) != nil:
			stored, s = Into(stored, TypedField, step.Key.Bytes), s.member(step.Key.Bytes)
		default:
			return stored, s, path
		}
	}
	return stored, s, nil
}

// Selection is the keys that an object keeps, each with what its value keeps.
// A nil one keeps all. Values that are not objects are kept whole.
type Selection map[string]Selection

func (k Selection) of(key string) (_ Selection, isKept bool) {
	below, ok := k[key]
	return below, ok || k == nil
}

// AppendPaths appends the parts of the struct at a path that a selection needs.
func (s *Shape) AppendPaths(paths []plan.Path, at plan.Path, keep Selection) []plan.Path {
	if s.HasValue() {
		paths = append(paths, Into(at, ValueField))
	}
	switch typed := Into(at, TypedField); {
	case s.typed < 0:
	case keep == nil || s.members == nil:
		paths = append(paths, typed)
	default:
		paths = append(paths, append(slices.Clip(typed), plan.Step{Kind: plan.PresenceStep}))
		for _, m := range s.members {
			if below, isKept := keep.of(m.name); isKept {
				paths = m.AppendPaths(paths, Into(typed, m.name), below)
			}
		}
	}
	return paths
}
