package variant

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"flightd/internal/fault"
	"flightd/internal/plan"
)

const (
	// MaxDepth is how deeply encoded arrays and objects may nest.
	MaxDepth = 1000
	// MaxSize bounds one variant with its keys spelled out.
	MaxSize = 128 << 20
)

// entry is a key of an encoded object, and bytes that begin with its value.
type entry struct{ key, value []byte }

// follow returns the part of an encoded value at a path, or nil.
func (a *Assembler) follow(value []byte, path plan.Path) (_ []byte, err error) {
	for _, step := range path {
		switch {
		case value == nil:
		case step.Kind == plan.KeyStep && basicType(value) == basicObject:
			value, err = a.lookUp(value, step.Key.Bytes)
		case step.Kind == plan.IndexStep && basicType(value) == basicArray:
			value, err = element(value, step.Index)
		default:
			value = nil
		}
	}
	return value, err
}

func element(array []byte, position int64) ([]byte, error) {
	c, err := parseContainer(array)
	if position > int64(c.count) {
		return nil, err
	}
	return c.item(int(position - 1))
}

// lookUp tries every key, since writers disagree on their order.
func (a *Assembler) lookUp(object []byte, wanted string) ([]byte, error) {
	c, keys, err := a.openObject(object)
	for i := range c.count {
		if key, err := keys.key(c.ids.at(i)); err != nil {
			return nil, err
		} else if string(key) == wanted {
			return c.item(i)
		}
	}
	return nil, err
}

// openObject returns an empty container with an error.
func (a *Assembler) openObject(object []byte) (container, *dictionary, error) {
	c, err := parseContainer(object)
	if err != nil || c.count == 0 {
		return c, nil, err
	}
	keys, err := a.dictionary()
	if err != nil {
		return container{}, nil, err
	}
	return c, keys, nil
}

// pushEntries returns an object's entries in order, with the first of equal
// keys. They lie on a.entries, which the caller cuts back.
func (a *Assembler) pushEntries(object []byte) ([]entry, error) {
	c, keys, err := a.openObject(object)
	first := len(a.entries)
	for i := 0; i < c.count && err == nil; i++ {
		var e entry
		if e.key, err = keys.key(c.ids.at(i)); err == nil {
			e.value, err = c.item(i)
		}
		a.entries = append(a.entries, e)
	}
	if err == nil {
		err = a.spend(c.count)
	}
	if err != nil {
		return nil, err
	}
	entries := a.entries[first:]
	slices.SortStableFunc(entries, func(x, y entry) int { return bytes.Compare(x.key, y.key) })
	return slices.CompactFunc(entries, func(x, y entry) bool { return bytes.Equal(x.key, y.key) }), nil
}

// spend counts the items of a container. Each takes a byte at least, unless
// offsets point at one value many times, which could multiply it without end.
func (a *Assembler) spend(items int) error {
	if a.unspent -= items; a.unspent < 0 {
		return damaged("its values overlap")
	}
	return nil
}

// writeEncoded adds what is kept of an encoded value.
func (a *Assembler) writeEncoded(value []byte, keep Selection, depth int) error {
	switch basic := basicType(value); {
	case len(a.out.Bytes) > MaxSize:
		return fault.Errorf(fault.Exhausted, "a variant is larger than %d MiB", MaxSize>>20)
	case basic < basicObject:
		return writeScalar(&a.out, value)
	case depth >= MaxDepth:
		return fault.Errorf(fault.Exhausted, "a variant nests more than %d deep", MaxDepth)
	case basic == basicArray:
		return a.writeEncodedArray(value, depth)
	}
	before := len(a.entries)
	entries, err := a.pushEntries(value)
	if a.out.BeginObject(); err == nil {
		err = a.writeEntries(entries, keep, depth)
	}
	a.out.End()
	a.entries = a.entries[:before]
	return err
}

func (a *Assembler) writeEncodedArray(array []byte, depth int) error {
	c, err := parseContainer(array)
	if a.out.BeginArray(); err == nil {
		err = a.spend(c.count)
	}
	for i := 0; i < c.count && err == nil; i++ {
		var item []byte
		if item, err = c.item(i); err == nil {
			err = a.writeEncoded(item, nil, depth+1)
		}
	}
	a.out.End()
	return err
}

func (a *Assembler) writeEntries(entries []entry, keep Selection, depth int) error {
	for _, e := range entries {
		below, isKept := keep[string(e.key)]
		if !isKept && keep != nil {
			continue
		}
		if !utf8.Valid(e.key) {
			return errNotUTF8
		}
		a.out.Text(e.key)
		if err := a.writeEncoded(e.value, below, depth+1); err != nil {
			return err
		}
	}
	return nil
}
