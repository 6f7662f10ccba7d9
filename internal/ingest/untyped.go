package ingest

import (
	"strings"

	"flightd/internal/names"
	"flightd/internal/vector"
)

// noteUntyped tells of the columns that become text for want of a value.
func (r *round) noteUntyped() {
	if untyped := r.untyped(); untyped != "" {
		r.config.Format.Notice("no value shows a type, so these are stored as text, as their later values will be: %s; --schema gives types", untyped)
	}
}

// untyped lists the first parts of the rows whose type neither the records nor the table tell.
func (r *round) untyped() string {
	const most = 5
	var stored []vector.Field
	if r.table != nil {
		stored = r.table.Fields
	}
	paths := untypedPaths(vector.StructOf(r.transform.Fields...), vector.StructOf(stored...), "")
	if len(paths) > most {
		paths = append(paths[:most], "...")
	}
	return strings.Join(paths, ", ")
}

// untypedPaths takes NULL's type for what is not stored.
func untypedPaths(t, stored *vector.Type, path string) (paths []string) {
	switch {
	case stored.Kind != vector.KindNull && stored.Kind != t.Kind:
		return nil
	case t.Kind == vector.KindNull:
		return []string{strings.TrimPrefix(path, ".")}
	}
	for _, field := range t.Fields {
		known, below := vector.Null, path+"[]"
		if at := vector.FindField(stored.Fields, field.Name); at >= 0 {
			known = stored.Fields[at].Type
		}
		if t.Kind == vector.KindStruct {
			below = path + "." + names.Quote(field.Name)
		}
		paths = append(paths, untypedPaths(field.Type, known, below)...)
	}
	return paths
}
