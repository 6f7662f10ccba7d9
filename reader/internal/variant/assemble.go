package variant

import (
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Assembler makes one part of a variant column, row by row, for one goroutine.
type Assembler struct {
	// Shape is that of the struct that holds the part. Rest, unless empty, leads
	// from its encoded value to the part.
	Shape *Shape
	Rest  plan.Path
	Keep  Selection
	// Metadata returns that of a row. It is called only for rows that need it.
	Metadata func(row int) ([]byte, error)

	out     vector.VariantWriter
	row     int
	keys    dictionary
	hasKeys bool
	entries []entry
	unspent int
}

// Paths returns the parts of the struct that Row reads.
func (a *Assembler) Paths() []plan.Path {
	switch {
	case len(a.Rest) == 0:
		return a.Shape.AppendPaths(nil, nil, a.Keep)
	case a.Shape.HasValue():
		return []plan.Path{Into(nil, ValueField)}
	}
	return nil
}

// Row returns the variant in a row of the struct, valid until the next call.
func (a *Assembler) Row(stored *vector.Vector, row int) (_ vector.VariantValue, err error) {
	a.out.Bytes, a.entries, a.row, a.hasKeys, a.unspent = a.out.Bytes[:0], a.entries[:0], row, false, 0
	if len(a.Rest) == 0 {
		err = a.write(a.Shape, stored, row, a.Keep)
	} else if !stored.IsNull(row) {
		err = a.writePart(stored, row)
	}
	return vector.VariantOf(a.out.Bytes), err
}

// Typed returns the leaf that alone holds every row of the struct, or nil.
func (a *Assembler) Typed(stored *vector.Vector) *vector.Vector {
	if len(a.Rest) > 0 || !a.Shape.isPrimitive() || stored.Form != vector.Flat {
		return nil
	}
	if a.Shape.HasValue() {
		if values := stored.Children[a.Shape.value]; values.Form != vector.Flat || values.Valid == nil || values.Valid.Count(values.Len) > 0 {
			return nil
		}
	}
	return stored.Children[a.Shape.typed]
}

func (a *Assembler) dictionary() (*dictionary, error) {
	if !a.hasKeys {
		data, err := a.Metadata(a.row)
		if err == nil {
			a.keys, err = parseDictionary(data)
		}
		if err != nil {
			return nil, err
		}
		a.hasKeys = true
	}
	return &a.keys, nil
}

// encoded returns a row's encoded value, or nil if it has none.
func (a *Assembler) encoded(s *Shape, stored *vector.Vector, row int) ([]byte, error) {
	if !s.HasValue() || stored.Children[s.value].IsNull(row) {
		return nil, nil
	}
	value := stored.Children[s.value].Bytes(row)
	if a.unspent += len(value); len(value) == 0 {
		return nil, errShort
	}
	return value, nil
}

func (a *Assembler) writePart(stored *vector.Vector, row int) error {
	value, err := a.encoded(a.Shape, stored, row)
	if err == nil {
		value, err = a.follow(value, a.Rest)
	}
	if err != nil || value == nil {
		return err
	}
	return a.writeEncoded(value, a.Keep, 0)
}

// write adds the value in a row of a struct, or nothing if it is missing.
func (a *Assembler) write(s *Shape, stored *vector.Vector, row int, keep Selection) error {
	if stored.IsNull(row) {
		return nil
	}
	value, err := a.encoded(s, stored, row)
	isTyped := s.HasTyped() && !stored.Children[s.typed].IsNull(row)
	switch {
	case err != nil || !isTyped && value == nil:
		return err
	case !isTyped && (s.members != nil && basicType(value) == basicObject || s.element != nil && basicType(value) == basicArray):
		return damaged("an object or array that should be shredded is not")
	case !isTyped:
		return a.writeEncoded(value, keep, 0)
	case value != nil && (s.members == nil || basicType(value) != basicObject):
		return damaged("a value has both a %s and a %s", ValueField, TypedField)
	case s.members != nil:
		return a.writeObject(s, stored.Children[s.typed], row, value, keep)
	case s.element != nil:
		return a.writeArray(s.element, stored.Children[s.typed], row)
	}
	a.out.Row(stored.Children[s.typed], row)
	return nil
}

func (a *Assembler) writeArray(element *Shape, lists *vector.Vector, row int) error {
	a.out.BeginArray()
	span := vector.Values[vector.Span](lists)[row]
	for i := span.Offset; i < span.End(); i++ {
		before := len(a.out.Bytes)
		if err := a.write(element, lists.Children[0], int(i), nil); err != nil {
			return err
		}
		if len(a.out.Bytes) == before {
			a.out.Null()
		}
	}
	a.out.End()
	return nil
}

// writeObject merges the shredded keys with those of the encoded rest, which may
// be nil. A key that is shredded counts only there.
func (a *Assembler) writeObject(s *Shape, typed *vector.Vector, row int, rest []byte, keep Selection) (err error) {
	var others []entry
	before := len(a.entries)
	if rest != nil {
		if others, err = a.pushEntries(rest); err != nil {
			return err
		}
	}
	a.out.BeginObject()
	for _, m := range s.members {
		n := 0
		for n < len(others) && string(others[n].key) < m.name {
			n++
		}
		if err := a.writeEntries(others[:n], keep, 0); err != nil {
			return err
		}
		if others = others[n:]; len(others) > 0 && string(others[0].key) == m.name {
			others = others[1:]
		}
		if err := a.writeMember(m, typed, row, keep); err != nil {
			return err
		}
	}
	err = a.writeEntries(others, keep, 0)
	a.out.End()
	a.entries = a.entries[:before]
	return err
}

func (a *Assembler) writeMember(m member, typed *vector.Vector, row int, keep Selection) error {
	below, isKept := keep.of(m.name)
	if !isKept {
		return nil
	}
	start := len(a.out.Bytes)
	a.out.Value(vector.TextValue(m.name))
	afterKey := len(a.out.Bytes)
	err := a.write(m.Shape, typed.Children[m.position], row, below)
	if len(a.out.Bytes) == afterKey {
		a.out.Bytes = a.out.Bytes[:start]
	}
	return err
}
