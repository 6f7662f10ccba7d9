package table

import (
	"context"
	"path"
	"slices"

	"flightd/internal/store"
)

// Format is a way to lay out a table in a folder.
type Format struct {
	Name string
	// Folder gives the format away: by itself, or if Holds is set, by a file in it.
	Folder string
	Holds  func(name string) bool
	// NewLoader is nil for a format that is only known in order to be refused.
	NewLoader func(env *Env, root store.Location) Loader
}

func (f *Format) String() string { return f.Name }

// Plain is the format of a folder that has no other.
var Plain = &Format{Name: "Parquet"}

var formats []*Format

// Register adds formats, as the program starts. A table that two of them describe is read by the first.
func Register(more ...*Format) { formats = append(formats, more...) }

// Detect tells a folder's format, given what lies directly in it.
func Detect(ctx context.Context, entries []store.Entry) (*Format, error) {
	for _, f := range formats {
		i := slices.IndexFunc(entries, func(e store.Entry) bool { return e.Name() == f.Folder })
		switch {
		case i < 0:
		case f.Holds == nil:
			return f, nil
		case entries[i].IsFolder:
			inside, err := entries[i].Location().List(ctx)
			if store.UnlessMissing(err) != nil {
				return nil, err
			}
			if slices.ContainsFunc(inside, func(e store.Entry) bool { return f.Holds(e.Name()) }) {
				return f, nil
			}
		}
	}
	return Plain, nil
}

// Marks returns the format that an entry of a listing gives away, if any, and
// the folder of that table.
func Marks(entry store.Entry) (*Format, store.Location, bool) {
	folder, name := path.Split(entry.Path)
	for _, f := range formats {
		switch {
		case f.Holds == nil && name == f.Folder:
			return f, entry.Location().Join(".."), true
		case f.Holds != nil && path.Base(folder) == f.Folder && f.Holds(name):
			return f, entry.Location().Join("..", ".."), true
		}
	}
	return Plain, store.Location{}, false
}
