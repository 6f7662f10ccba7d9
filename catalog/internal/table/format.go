package table

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"flightd/internal/store"
)

// Format is a way to lay out a table in a folder.
type Format string

// The formats that can be told apart.
const (
	Plain   Format = "Parquet"
	Delta   Format = "Delta"
	Iceberg Format = "Iceberg"
	Paimon  Format = "Paimon"
	Hudi    Format = "Hudi"
)

// marker is a folder that gives a format away, if need be by a file in it.
type marker struct {
	format Format
	folder string
	holds  func(name string) bool
}

// A table that two formats describe is read by the first.
var markers = []marker{
	{Delta, "_delta_log", nil},
	{Hudi, ".hoodie", nil},
	{Paimon, "schema", func(name string) bool {
		id, ok := strings.CutPrefix(name, "schema-")
		return ok && strings.Trim(id, "0123456789") == ""
	}},
	{Iceberg, "metadata", IsIcebergMetadata},
}

// IsIcebergMetadata reports whether a name is that of an Iceberg metadata file.
func IsIcebergMetadata(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".gz"), ".metadata.json")
}

// Detect tells a folder's format, given what lies directly in it.
func Detect(ctx context.Context, entries []store.Entry) (Format, error) {
	for _, m := range markers {
		i := slices.IndexFunc(entries, func(e store.Entry) bool { return e.Name() == m.folder })
		switch {
		case i < 0:
		case m.holds == nil:
			return m.format, nil
		case entries[i].IsFolder:
			inside, err := entries[i].Location().List(ctx)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return "", err
			}
			if slices.ContainsFunc(inside, func(e store.Entry) bool { return m.holds(e.Name()) }) {
				return m.format, nil
			}
		}
	}
	return Plain, nil
}

// Marks returns the format that an entry of a listing gives away, if any, and
// the folder of that table.
func Marks(entry store.Entry) (Format, store.Location, bool) {
	folder, name := path.Split(entry.Path)
	for _, m := range markers {
		switch {
		case m.holds == nil && name == m.folder:
			return m.format, entry.Location().Join(".."), true
		case m.holds != nil && path.Base(folder) == m.folder && m.holds(name):
			return m.format, entry.Location().Join("..", ".."), true
		}
	}
	return Plain, store.Location{}, false
}
