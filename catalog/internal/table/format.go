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
	// Mirrors is set if other formats write this one beside their own, which is then read instead.
	Mirrors bool
	// NewLoader is nil for a format that is only known in order to be refused.
	NewLoader func(env *Env, root store.Location) Loader
}

func (f *Format) String() string { return f.Name }

// Plain is the format of a folder that has no other.
var Plain = &Format{Name: "Parquet"}

var formats []*Format

// Register adds a format, as the program starts. A table that two formats
// describe is read by the first, and by a mirror last.
func Register(format *Format) {
	place := slices.IndexFunc(formats, func(f *Format) bool { return f.Mirrors })
	if place < 0 || format.Mirrors {
		place = len(formats)
	}
	formats = slices.Insert(formats, place, format)
}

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
