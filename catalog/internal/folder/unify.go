package folder

import (
	"slices"
	"strings"

	"flightd/internal/fault"
	"flightd/internal/names"
	"flightd/internal/store"
	"flightd/internal/vector"
	"flightd/reader"
)

// shape is a column, or a part of one, as all files so far have it.
type shape struct {
	name     string
	typ      *vector.Type // of a nested type, only the kind is current
	children []*shape
	// witnesses are the first file with each type that was merged.
	witnesses []witness
}

type witness struct {
	typ  *vector.Type
	file store.Object
}

// merge widens s to hold a file's type too. path names s in an error.
func (s *shape) merge(t *vector.Type, file store.Object, path string) error {
	if t.Kind == vector.KindNull && s.typ != nil {
		return nil
	}
	merged := t
	if s.typ != nil && s.typ.Kind != vector.KindNull {
		var ok bool
		if merged, ok = widest(s.typ, t); !ok {
			return s.conflict(t, file, path)
		}
	}
	s.typ = merged
	if len(s.witnesses) == 0 || !t.IsNested() && !slices.ContainsFunc(s.witnesses, func(w witness) bool { return w.typ.Equal(t) }) {
		if t.Kind != vector.KindNull {
			s.witnesses = append(s.witnesses, witness{t, file})
		}
	}
	if t.Kind == vector.KindStruct {
		return s.mergeByName(t.Fields, file, path+".")
	}
	for i, field := range t.Fields {
		if i == len(s.children) {
			s.children = append(s.children, &shape{name: field.Name})
		}
		if err := s.children[i].merge(field.Type, file, path+"."+field.Name); err != nil {
			return err
		}
	}
	return nil
}

func widest(a, b *vector.Type) (*vector.Type, bool) {
	if a.IsNested() || b.IsNested() {
		return a, a.Kind == b.Kind
	}
	return reader.Widen(a, b)
}

func (s *shape) conflict(t *vector.Type, file store.Object, path string) error {
	other := s.witnesses[max(0, slices.IndexFunc(s.witnesses, func(w witness) bool {
		_, ok := widest(w.typ, t)
		return !ok
	}))]
	return fault.Invalidf("column %s is %s in %s but %s in %s, and no type holds both", path, other.typ, other.file, t, file)
}

// mergeByName matches fields without regard to case, unless the file itself
// has names that differ only in case.
func (s *shape) mergeByName(fields []vector.Field, file store.Object, prefix string) error {
	known := make(map[string][]*shape, len(s.children))
	for _, child := range s.children {
		key := strings.ToLower(child.name)
		known[key] = append(known[key], child)
	}
	matches := make([]*shape, len(fields))
	for _, exact := range []bool{true, false} {
		for i, field := range fields {
			key := strings.ToLower(field.Name)
			at := slices.IndexFunc(known[key], func(c *shape) bool { return !exact || c.name == field.Name })
			if matches[i] == nil && at >= 0 {
				matches[i] = known[key][at]
				known[key] = slices.Delete(known[key], at, at+1)
			}
		}
	}
	for i, field := range fields {
		if matches[i] == nil {
			matches[i] = &shape{name: field.Name}
			s.children = append(s.children, matches[i])
		}
		if err := matches[i].merge(field.Type, file, prefix+names.Quote(field.Name)); err != nil {
			return err
		}
	}
	return nil
}

func (s *shape) fields() []vector.Field {
	fields := make([]vector.Field, len(s.children))
	for i, child := range s.children {
		fields[i] = vector.Field{Name: child.name, Type: child.typ}
		if child.typ.IsNested() {
			fields[i].Type = &vector.Type{Kind: child.typ.Kind, Fields: child.fields()}
		}
	}
	return fields
}

// unify returns the columns of all the files, each in a type that holds every file's.
func unify(files []*file) ([]vector.Field, error) {
	var all shape
	merged := map[*fileSchema]bool{nil: true}
	for _, f := range files {
		if !merged[f.schema] {
			merged[f.schema] = true
			if err := all.mergeByName(f.schema.fields, f.Object, ""); err != nil {
				return nil, err
			}
		}
	}
	return all.fields(), nil
}
